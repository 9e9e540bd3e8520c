import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from row_factory import REMOVE, document, edited, row, values

from framegate.errors import FramegateError
from framegate.ledger.codec import load_row, row_from
from framegate.ledger.store import file_row, latest_rows, read_ledger

UNFILEABLE = [
    {"mutation": "blur"},
    {"shard": {"index": 1, "of": 2, "scenes": ["logo", "intro"]}},
    {"errors": {"intro": "crashed"}},
]


def with_bytes(count):
    return row_from(edited(document(), values(bytes=count)))


def put(root, name, content):
    (root / "ledger").mkdir(exist_ok=True)
    (root / "ledger" / name).write_text(json.dumps(content, sort_keys=True))


@pytest.mark.parametrize(
    ("options", "name"),
    [
        ({}, "2030-01-01-aaaaaaa.json"),
        ({"dirty": True}, "2030-01-01-aaaaaaa-dirty.json"),
        ({"sha": None, "dirty": None}, "2030-01-01-nogit.json"),
        ({"sha": "../../x"}, "2030-01-01-nogit.json"),
        ({"time": "2030-01-01T23:00:00-05:00"}, "2030-01-02-aaaaaaa.json"),
    ],
)
def test_a_row_is_named_for_its_utc_date_and_commit(tmp_path, options, name):
    assert file_row(tmp_path, row(**options)) == tmp_path / "ledger" / name


def test_a_repeat_that_differs_only_in_time_is_not_filed_again(tmp_path):
    first = file_row(tmp_path, row())
    later = document(time="2030-01-01T13:00:00Z")
    repeat = row_from(edited(later, {"scenes/logo/provenance/wall_seconds": 9.0}))
    assert file_row(tmp_path, repeat) == first
    assert [load_row(path) for path in first.parent.iterdir()] == [row()]


def test_returning_to_earlier_numbers_files_a_newest_row(tmp_path):
    for count in (1, 2, 1):
        file_row(tmp_path, with_bytes(count))
    assert [load_row(path) for path in latest_rows(root=tmp_path)] == [with_bytes(2), with_bytes(1)]


def test_runs_at_once_never_replace_each_other(tmp_path):
    rows = [with_bytes(count) for count in range(16)]
    with ThreadPoolExecutor(8) as pool:
        paths = list(pool.map(lambda each: file_row(tmp_path, each), rows))
    assert [load_row(path) for path in paths] == rows
    assert sorted(paths) == sorted((tmp_path / "ledger").iterdir())


@pytest.mark.parametrize("edits", UNFILEABLE)
def test_mutations_shards_and_errors_neither_enter_the_ledger_nor_count_in_it(tmp_path, edits):
    with pytest.raises(FramegateError, match="cannot enter the ledger"):
        file_row(tmp_path, row_from(edited(document(), edits)))
    put(tmp_path, "2030-01-01-aaaaaaa.json", edited(document(), edits))
    ledger = read_ledger(tmp_path)
    assert (ledger.rows, list(ledger.skipped)) == ({}, ["2030-01-01-aaaaaaa.json"])


def test_two_commits_of_one_day_are_ordered_by_time_not_by_name(tmp_path):
    file_row(tmp_path, row(sha="c" * 40, time="2030-01-01T08:00:00Z"))
    earlier = file_row(tmp_path, row(sha="f" * 40, time="2030-01-01T12:00:00+03:00"))
    later = file_row(tmp_path, row(sha="b" * 40, time="2030-01-01T10:00:00Z"))
    assert latest_rows(root=tmp_path) == [earlier, later]


def test_a_row_without_a_readable_time_sorts_first(tmp_path):
    dated = file_row(tmp_path, row())
    put(tmp_path, "2031-01-01-bbbbbbb.json", document(time="soon"))
    put(tmp_path, "2032-01-01-ccccccc.json", edited(document(), {"generated_at": REMOVE}))
    names = [path.name for path in latest_rows(root=tmp_path, count=9)]
    assert names == ["2031-01-01-bbbbbbb.json", "2032-01-01-ccccccc.json", dated.name]


def test_dirty_rows_are_left_out_whatever_their_names_and_nogit_rows_count(tmp_path):
    clean = file_row(tmp_path, row(sha=None, dirty=None))
    file_row(tmp_path, row(dirty=True))
    put(tmp_path, "2030-01-01-bbbbbbb.json", document(dirty=True))
    put(tmp_path, "2030-01-01-ccccccc-dirty.json", document())
    assert latest_rows(root=tmp_path) == [clean]


def test_bad_and_stray_files_are_mentioned_and_break_nothing(tmp_path):
    good = file_row(tmp_path, row())
    (good.parent / "2031-01-01-bbbbbbb.json").write_text('{"generated_at": "2031-01-01", "a')
    (good.parent / "notes.txt").write_text("hello")
    (good.parent / "folder.json").mkdir()
    (good.parent / ".gitkeep").touch()
    ledger = read_ledger(tmp_path, last=2)
    assert list(ledger.rows) == [good]
    assert sorted(ledger.skipped) == ["2031-01-01-bbbbbbb.json", "folder.json", "notes.txt"]


def test_an_editors_backup_of_a_row_is_no_row(tmp_path):
    put(tmp_path, "2030-01-01-aaaaaaa.json.orig", document())
    assert latest_rows(root=tmp_path) == []
