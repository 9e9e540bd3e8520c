"""The page as a file: what it says without scripts, and how large it grows."""

import json
import re
from base64 import b64decode
from html import unescape
from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace
from page_support import (
    changed_picture,
    check_of,
    flat,
    noise,
    nudged,
    played,
    png,
    ramp,
    run_of,
    scene,
)

from framegate.errors import FramegateError
from framegate.media.stills import decode_image
from framegate.model.difference import Difference
from framegate.model.history import History, Point
from framegate.model.outcome import Outcome
from framegate.model.results import (
    ChangedPicture,
    DiffResult,
    ExamResult,
    Measurement,
)
from framegate.model.row import Finding, GoldenReport, LimitCheck
from framegate.model.verdict import Problem
from framegate.report.page import document
from framegate.report.page.document import write_page


@pytest.fixture
def written(tmp_path):
    def write(result, **options):
        write_page(tmp_path / "report.html", result, **options)
        return (tmp_path / "report.html").read_text("utf-8")

    return write


def static_text(html):
    body = re.sub(r"<(script|style)\b.*?</\1>", "", html, flags=re.DOTALL)
    return " ".join(unescape(re.sub("<[^>]*>", " ", body)).split())


def block(html, name):
    found = re.search(f'id="{name}">([^<]*)<', html)
    return json.loads(found[1]) if found else {}


def stored(html, number):
    return decode_image(b64decode(re.search(f'id="png-{number}">([^<]*)<', html)[1]), "stored")


def noisy(seed, index=5, size=(400, 300), at=(300, 200)):
    before = noise(seed, *size)
    after = before.copy()
    after[at[1], at[0]] ^= 1
    return changed_picture(index, before, after)


def test_the_outcome_and_every_failure_stand_in_the_static_text_worst_first(written):
    fault = Finding("frame_missing", "fault", [3], "The video lacks frame 3.")
    limit = LimitCheck("broken", 0.25, max=0.02)
    scenes = {
        "calm": scene(),
        "moved": scene(nudged()),
        "faulty": scene(findings=[fault], limits={"flat_field_deviation": limit}),
    }
    said = static_text(written(run_of(scenes, errors={"crashed": "node exited with 9"})))
    expected = [
        "1 of 4 scenes could not be run", "exit status 2", "node exited with 9",
        "1 frame changed", "The video lacks frame 3.",
        "is 0.25; its limit is at most 0.02", "calm",
    ]  # fmt: skip
    places = [said.index(words) for words in expected]
    assert places == sorted(places)


def test_a_check_says_why_it_is_inconclusive_and_what_to_run(written):
    cause = Problem("environment_differs", Outcome.INCONCLUSIVE, "x264 164 → 165", scenes=["a"])
    said = static_text(written(check_of(run_of({"a": scene()}), cause)))
    assert "The scene could not be judged" in said
    assert "x264 164 → 165 (a)" in said
    assert "Then run framegate run" in said


def test_each_verb_has_its_own_headline(written):
    run = run_of({"a": scene()})
    measured = Measurement("clip", run.row.scenes["a"], run.row.metric_declarations, scene()[1])
    headlines = {
        "The scene passed": run,
        "No faults found": measured,
        "The frame is identical": DiffResult(("a", "b"), (1, 1), True, [], []),
        "The exam stopped": ExamResult(Outcome.INCONCLUSIVE, run, stopped="it does not repeat"),
    }
    for headline, result in headlines.items():
        assert f"<h1>{headline}" in written(result)


def test_the_page_names_no_path_of_this_machine(written):
    assert "/somewhere" not in written(run_of({"a": scene(nudged())}))


def test_bless_is_offered_for_changed_and_unblessed_scenes_but_not_under_a_lever(written):
    kept, assets = scene()
    absent = GoldenReport("gated", "golden_absent_for_resvg_build")
    fresh = replace(kept, provenance=replace(kept.provenance, golden=absent)), assets
    scenes = {"-x y": scene(nudged()), "fresh": fresh, "kept": scene()}
    html = written(run_of(scenes))
    commands = [block(html, f"details-{number}").get("command") for number in range(3)]
    bless = "framegate bless --reason 'why it changed'"
    assert commands == [f"{bless} -- '-x y'", f"{bless} fresh", None]
    assert bless not in written(run_of(scenes, mutation="blur"))


def test_equal_pictures_are_stored_once(written):
    html = written(run_of({name: scene(nudged(), worst=[]) for name in "abc"}))
    assert html.count('type="image/png"') == 2


def test_a_spike_in_a_million_frames_survives_in_a_small_page(written):
    values = np.zeros(1_000_000)
    values[[123_457, 800_001, 5]] = 9, -4, np.nan
    html = written(run_of({"a": scene(n_frames=len(values), series={"spiky": values})}))
    (plot,) = block(html, "details-0")["plots"]
    high, low = (np.frombuffer(b64decode(plot[side]), "<f4") for side in ("high", "low"))
    assert (high.max(), low.min(), plot["peak_frame"]) == (9, -4, 123_457)
    assert len(html) < 200_000


def test_a_timeline_of_half_a_million_changes_stays_small(written):
    diff = DiffResult(("a", "b"), (10**6, 10**6), False, list(range(0, 10**6, 2)), [])
    assert block(written(diff), "details-0")["tracks"][0]["spans"] == [[0, 999_998]]


def test_noisy_1080p_failures_are_cropped_around_the_change_to_stay_under_25_mb(written):
    pictures = [noisy(seed, size=(1920, 1080), at=(1900, 40)) for seed in range(3)]
    html = written(run_of({f"s{n}": scene(picture) for n, picture in enumerate(pictures)}))
    assert 15e6 < len(html.encode()) < 25e6
    assert "3 pictures cropped" in static_text(html)
    for number in range(3):
        (pair,) = block(html, f"gallery-{number}")["changes"]
        before, after = (stored(html, each) for each in pair["pictures"])
        left, top = pair["origin"]
        assert np.argwhere((before != after).any(axis=2)).tolist() == [[40 - top, 1900 - left]]


def test_every_failing_scene_gets_a_picture_before_any_gets_two(written, monkeypatch):
    monkeypatch.setattr(document, "MOST_BYTES", 300_000)
    scenes = {f"s{n}": scene(noisy(n), noisy(n + 10, index=6), worst=[]) for n in range(5)}
    html = written(run_of(scenes))
    galleries = [block(html, f"gallery-{number}") for number in range(5)]
    assert [(len(each["changes"]), each["left_out"]) for each in galleries] == [(1, 1)] * 5
    assert "5 pictures left out" in static_text(html)


def test_the_picture_that_changed_most_comes_first(written):
    html = written(run_of({"a": scene(nudged(2), changed_picture(9, ramp(), ramp() + 1))}))
    assert [pair["frame"] for pair in block(html, "gallery-0")["changes"]] == [9, 2]


def test_the_pictures_of_differences_come_in_their_order_and_are_cropped_to_them(
    written, monkeypatch
):
    monkeypatch.setattr(document, "MOST_BYTES", 300_000)
    faint = changed_picture(9, noise(1, 400, 300), noise(2, 400, 300))
    differences = [Difference("appeared", (2, 2), (10, 20, 6, 6), "a dot appeared", 2, 2)]
    html = written(run_of({"a": scene(faint, noisy(3, 2), golden={"differences": differences})}))
    first = block(html, "gallery-0")["changes"][0]
    assert (first["frame"], first["crop"][:2]) == (2, [0, 0])


def test_many_videos_stay_under_25_mb_and_leave_every_scene_a_picture(written):
    heavy = replace(played([flat(0)] * 2, [flat(9)] * 2), video=bytes(4_000_000))
    html = written(run_of({f"s{n}": scene(nudged(), playback=heavy) for n in range(8)}))
    galleries = [block(html, f"gallery-{number}") for number in range(8)]
    assert len(html.encode()) < 25e6
    assert [("playback" in each, each["unplayed"]) for each in galleries[1:3]] == [
        (True, False),
        (False, True),
    ]
    assert all(each["changes"] for each in galleries)
    assert "6 videos left out" in static_text(html)


def test_a_video_that_was_given_up_is_said_to_be_left_out(written):
    given_up = replace(played([flat(0)] * 2, [flat(9)] * 2), video=b"")
    assert "1 video left out" in static_text(written(run_of({"a": scene(playback=given_up)})))


def test_only_a_page_with_a_video_may_load_media(written):
    playback = played([flat(0)] * 2, [flat(9)] * 2)
    assert "media-src 'none';" in written(run_of({"a": scene(nudged())}))
    assert "media-src blob:;" in written(run_of({"a": scene(nudged(), playback=playback)}))


def test_pictures_of_two_sizes_can_be_cropped(written, monkeypatch):
    monkeypatch.setattr(document, "MOST_BYTES", 200_000)
    picture = ChangedPicture(0, True, png(noise(1, 20, 10)), png(noise(2, 400, 300)), None)
    html = written(run_of({"a": scene(picture)}))
    small, large = (stored(html, n) for n in block(html, "gallery-0")["changes"][0]["pictures"])
    assert np.array_equal(small, noise(1, 20, 10))
    assert np.array_equal(large, noise(2, 400, 300)[: len(large), : large.shape[1]])


def test_a_frame_too_large_for_a_canvas_is_cropped_however_well_it_compresses(written):
    picture = ChangedPicture(0, True, None, png(np.zeros((3000, 4000, 3), np.uint8)), None)
    height, width, _ = stored(written(run_of({"a": scene(picture, worst=[])})), 0).shape
    assert 9e6 < width * height <= 4096 * 2304


def test_floods_of_text_stay_under_25_mb_and_keep_the_last_line(written):
    errors = {f"s{n}": ("<" * 999 + "\n") * 20 + "the last line" for n in range(1200)}
    html = written(run_of({}, errors=errors))
    assert len(html.encode()) < 25e6
    assert re.search(r"14,\d+ characters left out …\n(&lt;|\n)+the last line", html)
    assert re.search(r"[\d,]+ scenes left out", html)


def test_a_long_ledger_is_cut_to_its_latest_rows(written):
    rows = [f"{number}.json" for number in range(5000)]
    points = [Point(row, None, None, number, number > 0) for number, row in enumerate(rows)]
    html = written(run_of({"a": scene()}), history=History({"a": {"size": points}}, rows))
    values = np.frombuffer(b64decode(block(html, "trends-0")["trends"][0]["values"]), "<f8")
    assert values.tolist() == list(range(4800, 5000))


def test_an_unwritable_path_is_an_error_that_names_it(tmp_path):
    with pytest.raises(FramegateError, match=re.escape(f"cannot write {tmp_path}")):
        write_page(tmp_path, run_of({"a": scene()}))


def test_a_plot_points_at_a_dip_when_that_is_what_stands_out(written):
    html = written(run_of({"a": scene(n_frames=5, series={"psnr_y": [40, 41, 12, 40, 42]})}))
    (plot,) = block(html, "details-0")["plots"]
    assert (plot["peak_frame"], plot["dips"]) == (2, True)


def test_a_diff_names_its_sides_by_what_tells_them_apart(written):
    names = str(Path("films/old/intro")), str(Path("films/older/intro"))
    html = written(DiffResult(names, (1, 1), False, [0], []))
    assert block(html, "details-0")["sides"] == [name[len("films/") :] for name in names]
