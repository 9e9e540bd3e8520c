import pytest
from hypothesis import given
from hypothesis import strategies as st
from row_factory import ENCODE, document, edited, row

from framegate.compare import compare
from framegate.errors import ComparisonError, FramegateError
from framegate.ledger.codec import row_from
from framegate.ledger.merge import merge, shard_of, timings
from framegate.ledger.store import file_row

SCENES = ["a", "b", "c"]


def shard(index, scenes, edits=None, of=2):
    marked = {"shard": {"index": index, "of": of, "scenes": SCENES}}
    return row_from(edited(document(scenes), marked | (edits or {})))


def test_merged_shards_equal_a_plain_run_in_any_order():
    parts = [shard(3, [], of=3), shard(2, ["b"], of=3), shard(1, ["a", "c"], of=3)]
    assert merge(parts) == merge(parts[::-1]) == row(SCENES)


def test_each_scene_keeps_the_machine_that_ran_it():
    merged = merge([shard(1, ["a", "c"]), shard(2, ["b"], {f"{ENCODE}/isa": "neon"})])
    outcomes = {name: s.outcome for name, s in compare(row(SCENES), merged).scenes.items()}
    assert outcomes == {"a": "pass", "b": "inconclusive", "c": "pass"}


def test_a_scene_that_crashed_stays_an_error():
    merged = merge([shard(1, ["a", "c"]), shard(2, [], {"errors": {"b": "crashed"}})])
    assert (merged.errors, merged.outcome) == ({"b": "crashed"}, "error")


@pytest.mark.parametrize(
    ("others", "message"),
    [
        ([], "shard 2 of 2 is missing"),
        ([shard(2, ["b"]), shard(2, ["b"])], "shard 2 of 2 is repeated"),
        ([shard(2, ["b"]), shard(7, [])], "no shard 7"),
        ([row(["b"])], "only shards"),
        ([shard(2, ["b"], of=3)], "numbers of shards"),
        ([shard(2, ["b"], {"provenance/git/sha": "b" * 40})], "different commits"),
        ([shard(2, ["b"], {"provenance/git/dirty": True})], "uncommitted"),
        ([shard(2, ["b"], {"mutation": "blur"})], "different levers"),
        (
            [shard(2, ["b"], {"metric_declarations/metrics/ssim/version": 2})],
            "versions of framegate",
        ),
        ([shard(2, ["b"], {"shard/scenes": ["a", "b"]})], "lists of scenes"),
        ([shard(2, [])], "b should be in exactly one shard"),
        ([shard(2, ["b", "c"])], "c should be in exactly one shard"),
    ],
)
def test_shards_that_make_no_whole_are_refused(others, message):
    with pytest.raises(ComparisonError, match=message):
        merge([shard(1, ["a", "c"]), *others])


@given(st.dictionaries(st.text(max_size=3), st.floats(0.01, 100), min_size=1), st.integers(1, 6))
def test_shards_hold_each_scene_once_and_differ_by_at_most_the_longest(seconds, of):
    shards = [shard_of(seconds, index, of, seconds) for index in range(1, of + 1)]
    assert sorted(name for names in shards for name in names) == sorted(seconds)
    loads = [sum(seconds[name] for name in names) for names in shards]
    assert max(loads) - min(loads) <= max(seconds.values()) + 1e-9
    assert shard_of(reversed(seconds), 1, of, seconds) == shards[0][::-1]


def test_scenes_without_timings_are_dealt_evenly():
    assert [shard_of("abcde", index, 2, {}) for index in (1, 2)] == [list("ace"), list("bd")]


@pytest.mark.parametrize("index", [0, 3])
def test_a_shard_outside_the_range_is_refused(index):
    with pytest.raises(FramegateError, match="no shard"):
        shard_of(SCENES, index, 2, {})


def test_timings_come_from_the_newest_clean_row_that_has_the_scene(tmp_path):
    file_row(tmp_path, row(["a", "b"]))
    for day, seconds, dirty in ((2, 5.0, False), (3, 9.0, True)):
        later = document(["a"], time=f"2030-01-0{day}", dirty=dirty)
        file_row(tmp_path, row_from(edited(later, {"scenes/a/provenance/wall_seconds": seconds})))
    assert timings(tmp_path) == {"a": 5.0, "b": 1.0}
