"""The page around the viewer, in Chromium."""

import shlex

import pytest
from msgspec.structs import replace
from page_support import METRICS, check_of, nudged, run_of, scene

from framegate.model.comparison import MetricComparison
from framegate.model.history import History, Point
from framegate.model.outcome import Outcome
from framegate.model.results import (
    DiffResult,
    ExamResult,
    LeverOnScene,
    LeverResult,
)
from framegate.model.row import Finding, LimitCheck
from framegate.model.verdict import Problem

expect = pytest.importorskip("playwright.sync_api").expect

MARKUP = """</script><!--<script><b id=x>"'&amp; $title ${script} {{7*7}}</b>"""


def tab(page, name):
    page.get_by_role("tab", name=name).first.click()
    return page.locator("[role=tabpanel]:visible").first


def history_of(name="a", reason="new hat", why_not="resvg 1 → 2"):
    rows = [f"2027-01-0{day}-abc.json" for day in range(1, 6)]
    points = [Point(row, None, None, day, day > 0) for day, row in enumerate(rows)]
    points[2] = replace(points[2], comparable_with_previous=False, why_not=why_not)
    points[3] = replace(points[3], blessed=reason)
    return History({name: {"flat_field_deviation": points}}, rows)


def exam_of(name="a", words="add a slanted edge"):
    seen = LeverOnScene("caught", ["edge_transition_width"], 24, 310, words)
    levers = {
        "blur": LeverResult("caught", "filter", words, {name: seen}),
        words: LeverResult("missed", "setting", "no AA", {name: LeverOnScene("missed")}, words),
    }
    return ExamResult(Outcome.FAIL, run_of({name: scene()}), levers, ["flat_field_deviation"])


def test_a_passing_scene_is_built_only_when_it_is_opened(show):
    page = show(run_of({"calm": scene(), "moved": scene(nudged())}))
    expect(page.locator("h3")).to_have_text(["moved", "calm"])
    expect(page.locator("canvas")).to_have_count(3)
    assert page.locator("#scene-1 .body *").count() == 0
    page.get_by_text("calm").click()
    expect(page.locator("#scene-1 canvas")).to_have_count(3)


def test_only_scenes_near_the_screen_hold_pictures(show):
    page = show(run_of({f"s{number}": scene(nudged()) for number in range(30)}))
    expect(page.locator("#scene-0 canvas")).to_have_count(3)
    assert page.locator("#scene-29 .viewer").count() == 0
    page.locator("#scene-29").scroll_into_view_if_needed()
    expect(page.locator("#scene-29 canvas")).to_have_count(3)
    expect(page.locator("#scene-0 canvas")).to_have_count(0)


def test_the_timeline_marks_changed_faulty_and_pinned_frames(show):
    fault = Finding("frame_repeated", "fault", [12, 13, 14], "A stutter.")
    page = show(run_of({"a": scene(nudged(6), findings=[fault])}))
    for name, first, length in (("Changed: 6", 6, 1), ("Frame repeated: 12-14", 12, 3)):
        lane = page.get_by_role("img", name=name)
        whole, mark = lane.bounding_box(), lane.locator("i").bounding_box()
        frames = [24 * each / whole["width"] for each in (mark["x"] - whole["x"], mark["width"])]
        assert frames == pytest.approx([first, length], abs=0.1)
    expect(page.get_by_role("img", name="Pinned: 0, 5").locator("i")).to_have_count(2)


def test_a_regression_opens_on_its_metric_with_words_numbers_and_limit(show):
    worse = MetricComparison(
        "compared", before=0.1, after=0.25, relative_delta=1.5, verdict="regression"
    )
    run = run_of({"a": scene(limits={"flat_field_deviation": LimitCheck("kept", 0.25, max=0.5)})})
    cause = Problem("regression", Outcome.FAIL, "worse than before", scenes=["a"])
    page = show(check_of(run, cause, {"flat_field_deviation": worse}))
    first = page.locator(".metrics tbody tr:not(.family)").first
    expect(first).to_contain_text("Blotches on flat colour.")
    expect(first).to_contain_text("lower is better")
    expect(first.locator("td")).to_have_text(["0.1", "0.25", "+150%", "at most 0.5", "regression"])


def test_a_plot_names_its_peak_breaks_at_gaps_and_is_read_by_pointer_and_key(show):
    series = {"flat_field_deviation": [1, 2, float("nan"), 8, 3]}
    page = show(run_of({"a": scene(n_frames=5, series=series)}))
    panel = tab(page, "Per frame")
    caption, area = panel.locator(".caption"), panel.get_by_role("slider")
    expect(caption).to_contain_text("Worst: 8 at frame 3")
    expect(panel.locator("path.line")).to_have_count(2)
    area.hover()
    expect(caption).to_contain_text("No value at frame 2")
    area.press("ArrowLeft")
    expect(caption).to_contain_text("2 at frame 1")


def test_history_breaks_between_incomparable_rows_and_gives_the_reason_of_a_bless(show):
    page = show(run_of({"a": scene()}), history_of())
    panel = tab(page, "History")
    lines = [line.get_attribute("d") for line in panel.locator("path.line").all()]
    assert [line.count("L") + 1 for line in lines] == [2, 3]
    expect(panel.locator(".area .bless")).to_have_count(1)
    expect(panel.locator(".blesses")).to_have_text("2027-01-04-abc: new hat")
    for said in ("Blessed: new hat", "Not comparable: resvg 1 → 2"):
        panel.get_by_role("slider").press("ArrowLeft")
        expect(panel.locator(".caption")).to_contain_text(said)


def test_the_exam_lists_missed_levers_first_and_opens_the_evidence_of_the_others(show):
    page = show(exam_of())
    expect(page.locator("h1")).to_have_text("1 of 2 levers went uncaught")
    expect(page.locator("#exam .badge")).to_have_text(["missed", "caught"])
    evidence = page.get_by_text("Seen by edge_transition_width. 24 frames changed. 310 pixels")
    expect(evidence).to_be_hidden()
    page.get_by_text("Caught in 1 scene").click()
    expect(evidence).to_be_visible()


def test_copy_puts_the_scenes_bless_command_on_the_clipboard(show):
    page = show(
        run_of({MARKUP: scene(nudged())}), permissions=["clipboard-read", "clipboard-write"]
    )
    page.get_by_role("button", name="Copy").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    words = shlex.split(page.evaluate("navigator.clipboard.readText()"))
    assert words == ["framegate", "bless", "--reason", "why it changed", MARKUP]


def test_keys_act_on_the_scene_in_view_and_not_on_the_edge_of_the_last(show):
    scenes = {name: scene(nudged()) for name in ("first", "second", "third")}
    page = show(run_of(scenes), permissions=["clipboard-read", "clipboard-write"])
    page.locator("#scene-0").get_by_role("button", name="Copy").focus()
    expect(page.locator("#scene-1 canvas").first).to_be_attached()
    page.evaluate(
        "scrollBy(0, document.querySelector('#scene-1').getBoundingClientRect().top - 160)"
    )
    expect(page.locator(".current h3")).to_have_text("second")
    page.keyboard.press("c")
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()").endswith(" second")


def test_without_a_clipboard_copy_selects_the_command(show):
    page = show(run_of({"a": scene(nudged())}))
    page.evaluate("delete Navigator.prototype.clipboard")
    page.get_by_role("button", name="Copy").click()
    assert page.evaluate("String(getSelection())").startswith("framegate bless")


def test_keys_walk_open_and_filter_the_scenes(show):
    page = show(run_of({"moved": scene(nudged()), "calm": scene(), "jolt": scene()}))
    for key, name in zip("jjjk", ("moved", "calm", "jolt", "calm"), strict=True):
        page.keyboard.press(key)
        expect(page.locator("summary:focus h3")).to_have_text(name)
    page.keyboard.press("Enter")
    page.locator("#scene-1").get_by_role("tab", name="Delivery").press("ArrowRight")
    expect(page.locator("#scene-1 .metrics")).to_be_visible()
    page.keyboard.type("/jolt")
    expect(page.locator("h3:visible")).to_have_text(["jolt"])
    page.keyboard.type("?")
    expect(page.get_by_text("No scene matches.")).to_be_visible()
    page.keyboard.press("Enter")
    page.keyboard.press("?")
    expect(page.get_by_role("dialog")).to_be_visible()
    page.get_by_role("button", name="Close").click()
    expect(page.get_by_role("dialog")).to_be_hidden()


def test_the_theme_follows_the_system_until_it_is_switched(show):
    page = show(run_of({"a": scene()}), color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(17, 18, 21)")
    page.get_by_role("button", name="Dark").click()
    expect(page.locator("body")).to_have_css("background-color", "rgb(245, 245, 243)")
    page.keyboard.press("t")
    expect(page.locator("body")).to_have_css("background-color", "rgb(17, 18, 21)")


def test_nothing_is_wider_than_a_phone(show):
    name, phone = "long" * 30, {"viewport": {"width": 360, "height": 700}, "has_touch": True}
    page = show(run_of({name: scene(*map(nudged, range(6)))}), history_of(name), **phone)
    for title in ("Changes", "Delivery", "Metrics", "Per frame", "History"):
        tab(page, title)
        assert page.evaluate("document.documentElement.scrollWidth") == 360, title
    assert show(exam_of(name), **phone).evaluate("document.documentElement.scrollWidth") == 360


def test_markup_in_names_reasons_details_and_errors_stays_text(show):
    metrics = {name: replace(each, sentence=MARKUP, unit=MARKUP) for name, each in METRICS.items()}
    faulty = scene(nudged(), findings=[Finding("late_start", "fault", [0], MARKUP)])
    run = run_of({MARKUP: faulty}, metrics=metrics, notes=[MARKUP], errors={"b": MARKUP})
    cause = Problem("blessed_again", Outcome.FAIL, MARKUP, scenes=[MARKUP])
    page = show(check_of(run, cause), history_of(MARKUP, MARKUP, MARKUP))
    for place in ("#verdict", "#scene-0 .remarks", "#scene-1 h3", "#scene-1 .remarks"):
        expect(page.locator(place)).to_contain_text(MARKUP)
    for title in ("Metrics", "Per frame", "History"):
        expect(tab(page, title)).to_contain_text(MARKUP)

    exam = show(exam_of(MARKUP, MARKUP))
    for place in (".trials strong", ".advice", "#exam code", "tr + tr small", ".trials.pass span"):
        expect(exam.locator(place).first).to_contain_text(MARKUP)

    diff = show(DiffResult((MARKUP, "b"), (1, 1), False, [0], [], MARKUP, [nudged(0)]))
    expect(diff.locator("figcaption").first).to_have_text(MARKUP)
    assert [each.locator("b").count() for each in (page, exam, diff)] == [0, 0, 0]


def test_control_characters_and_undecodable_names_are_spelled_out(show):
    page = show(DiffResult(("a\udcff\u202e", "b"), (1, 1), False, [0], [], None, [nudged(0)]))
    for place in ("h3", "figcaption"):
        expect(page.locator(place).first).to_contain_text("a\\udcff\\u202e")


def test_the_policy_runs_no_script_but_the_pages_own(show, browser, tmp_path):
    show(run_of({"a": scene()}))
    html = (tmp_path / "report.html").read_text("utf-8")
    altered = tmp_path / "altered.html"
    altered.write_text(
        html.replace("<main>", "<script>document.title='ran'</script><main>"), "utf-8"
    )
    with browser.new_page() as page:
        page.goto(altered.as_uri())
        assert page.title() == "PASS · The scene passed"


def test_the_headline_counts_failures_beside_errors_and_the_filter_reads_only_names(show):
    scenes = {"moved": scene(nudged()), "jolt": scene(nudged()), "bypass": scene(), "a": scene()}
    page = show(run_of(scenes, errors={"b": "no such file"}))
    expect(page.locator("h1")).to_have_text("1 of 5 scenes could not be run, and 2 failed")
    page.get_by_role("searchbox").fill("pass")
    expect(page.locator("h3:visible")).to_have_text(["bypass"])


def test_a_plot_rests_on_its_worst_frame_although_a_good_one_stands_out_more(show):
    series = dict.fromkeys(METRICS, (0, 7, 8, 7, 7))
    panel = tab(show(run_of({"a": scene(n_frames=5, series=series)})), "Per frame")
    expect(panel.locator(".caption")).to_contain_text(
        ["Lowest: 0 at frame 0", "Worst: 8 at frame 2"]
    )


@pytest.mark.parametrize("width", [360, 1200])
def test_the_one_miss_among_a_hundred_scenes_is_on_the_first_screen(show, width):
    names = [f"chapter_{number}" for number in range(100)]
    trials = dict.fromkeys(names, LeverOnScene("caught", ["edge_transition_width"]))
    miss = {"chapter_97": LeverOnScene("missed", detail="It was to rise, but it fell: 3 → 2.")}
    levers = {f"lever_{n}": LeverResult("caught", "filter", "Blur", trials) for n in range(16)}
    levers["jagged"] = LeverResult("missed", "setting", "No AA", trials | miss, "Add an edge.")
    exam = ExamResult(Outcome.FAIL, run_of(dict.fromkeys(names, scene(worst=[]))), levers)
    page = show(exam, viewport={"width": width, "height": 700})
    for words in ("it fell: 3 → 2", "Add an edge."):
        expect(page.get_by_text(words)).to_be_in_viewport(ratio=1)
    page.get_by_text("Caught in 99 scenes").click()
    assert page.evaluate("document.documentElement.scrollWidth") == width
    page.get_by_role("searchbox").fill("chapter_42")
    expect(page.locator(".trials strong:visible")).to_have_text(["chapter_42"])
