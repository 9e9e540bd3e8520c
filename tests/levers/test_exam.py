import tomllib
from dataclasses import replace

import pytest
from support import (
    COMMAND,
    SCENE,
    SLIDE,
    cli,
    edit,
    files_under,
    slide_frames,
    write_project,
    write_video,
)

import framegate
from framegate.compare import compare
from framegate.golden import gate
from framegate.mutations import LEVERS, Lever, MutationError, Patch, mutated_row
from framegate.panel.render_side import RENDER_METRICS
from framegate.pipeline import measurements


def outcomes(root, *levers):
    result = framegate.exam(levers, root=root)
    return result.outcome, [lever.outcome for lever in result.levers.values()]


def blessed_project(root, toml, **files):
    framegate.bless(root=write_project(root, toml, **files), reason="first look")
    return root


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    return folder / "framegate-demo", cli("demo", "--json", cwd=folder, PATH="")


def test_the_demo_catches_all_ten_levers_and_every_metric_moves(demo):
    root, ended = demo
    exam = ended.json["exam"]
    assert (ended.status, len(ended.json["row"]["scenes"])) == (0, 6)
    assert {name: lever["outcome"] for name, lever in exam["levers"].items()} == {
        name: "caught"
        for name, lever in LEVERS.items()
        if not (lever.delivery or lever.plant or lever.sound)
    }
    assert (len(exam["levers"]), exam["unmoved_metrics"]) == (10, [])
    assert "FAIL" in (root / ".framegate/report.html").read_text("utf-8").upper()[:200_000]
    assert len(list((root / "ledger").iterdir())) == 1


def test_the_demo_ends_with_a_real_failing_check(demo):
    from framegate.commands.demo import _mishap

    mishap = _mishap(framegate.run(root=demo[0]), lambda *_: None)
    assert [name for name, scene in mishap.run.row.scenes.items() if scene.outcome == "fail"] == [
        "single_character"
    ]


def test_the_supersampled_demo_is_neither_better_nor_worse(demo):
    baseline, row = framegate.run(root=demo[0]).row, mutated_row("supersample", root=demo[0])
    plainly = compare(baseline, row)
    verdicts = {
        cell.verdict for scene in plainly.scenes.values() for cell in scene.metrics.values()
    }
    assert verdicts == {"changed", "gated", "unchanged"}
    assert {cause.kind for cause in plainly.causes if cause.outcome == "fail"} == {
        "golden_mismatch"
    }


def test_a_mutations_row_is_marked_compared_and_never_filed(blessed):
    framegate.run(root=blessed)
    ledger = files_under(blessed / "ledger")
    row = cli("run", "--mutation", "high_crf", "--json", cwd=blessed).json
    assert (row["mutation"], files_under(blessed / "ledger")) == ("high_crf", ledger)
    assert (
        row["scenes"]["slide"]["provenance"]["environment"]["encode_side"]["settings"]["crf"] == 40
    )
    assert cli("compare", "--mutation", "high_crf", cwd=blessed).status == 0
    with pytest.raises(framegate.FramegateError, match="in the ledger"):
        framegate.run(root=blessed, mutation="blur", out=blessed / "ledger/new.json")


def test_a_blinded_gate_misses_one_pixel(blessed, monkeypatch):
    assert outcomes(blessed, "one_pixel") == ("pass", ["caught"])
    monkeypatch.setattr(gate, "changed_frames", lambda *_: [])
    assert outcomes(blessed, "one_pixel") == ("fail", ["missed"])


def test_a_blinded_metric_misses_its_lever(blessed, monkeypatch):
    assert outcomes(blessed, "blur") == ("pass", ["caught"])
    blind = replace(RENDER_METRICS["edge_transition_width"], read=lambda _tally: 3.0)
    monkeypatch.setitem(RENDER_METRICS, "edge_transition_width", blind)
    lever = framegate.exam("blur", root=blessed, cache=False).levers["blur"]
    assert (lever.outcome, lever.scenes["slide"].detail) == (
        "missed",
        "3 kinds of metric had to move as predicted, and 2 did.\n"
        "edge_transition_width was predicted to rise, "
        "but it was 3 both with and without the lever.",
    )
    assert "Add a scene" in lever.advice


def test_a_crf_that_never_reaches_the_encoder_is_not_applied(blessed, monkeypatch):
    real = measurements.OwnEncode
    monkeypatch.setattr(
        measurements, "OwnEncode", lambda size, rate, crf: real(size, rate, min(crf, 30))
    )
    assert outcomes(blessed, "high_crf") == ("fail", ["not_applied"])


@pytest.mark.parametrize(
    ("signature", "expected"),
    [
        ("t", ("inconclusive", ["unsupported", "unsupported"])),
        ("t, **knobs", ("inconclusive", ["unsupported", "unsupported"])),
        ("t, antialias=True, scale=1", ("fail", ["not_applied", "not_applied"])),
    ],
)
def test_a_knob_that_is_absent_is_told_from_one_that_does_nothing(tmp_path, signature, expected):
    deaf = SCENE.replace("def draw", "def paint") + f"\ndef draw({signature}):\n    return paint(t)"
    assert (
        outcomes(blessed_project(tmp_path, SLIDE, scene=deaf), "disabled_aa", "supersample")
        == expected
    )


@pytest.mark.parametrize("fault", ["unblessed", "pixel3", "random"])
def test_an_unfit_baseline_stops_the_exam(tmp_path, monkeypatch, fault):
    root = write_project(tmp_path, SLIDE + "ignore = [[0, 0, 64, 2]]")
    if fault != "unblessed":
        framegate.bless(root=root, reason="first look")
    monkeypatch.setenv("FAULT", fault)
    result = framegate.exam(root=root)
    assert (result.outcome, result.levers) == ("inconclusive", {})
    assert {
        "unblessed": "could not be compared",
        "pixel3": "differs from its",
        "random": "different pixels",
    }[fault] in result.stopped


def test_users_levers_of_each_kind_leave_their_files_alone(tmp_path):
    levers = """
[levers.knob]
knobs = { antialias = false }
expect = { edge_transition_width = "decrease" }
[levers.env]
env = { FAULT = "pixel3" }
[levers.patch]
patch = { file = "scene.py", old = "(20, 160, 70)", new = "(20, 160, 90)" }
scenes = ["slide"]
[levers.wrong]
knobs = { antialias = false }
expect = { edge_transition_width = "increase" }
[levers.idle]
env = { UNREAD = "1" }
"""
    root = blessed_project(tmp_path, SLIDE + levers)
    before = files_under(root)
    expected = ["caught", "caught", "caught", "missed", "not_applied"]
    assert outcomes(root, "knob", "env", "patch", "wrong", "idle") == ("fail", expected)
    assert files_under(root) == before


def test_following_the_advice_on_a_missed_lever_gets_it_caught(tmp_path):
    root = blessed_project(tmp_path, COMMAND)
    wrong = Lever("wrong", "encode", args=["40"], expect={"whole_picture_error": "decrease"})
    slight = Lever("slight", "encode", args=["22"])
    missed = framegate.exam([wrong, slight], root=root).levers
    assert "predicted to fall, but it rose" in missed["wrong"].scenes["slide"].detail
    assert [lever.outcome for lever in missed.values()] == ["missed"] * 2
    expect = tomllib.loads(missed["wrong"].advice.partition("write ")[2].partition(" in its")[0])
    write_project(root, COMMAND + missed["slight"].advice.partition("could have: ")[2])
    mended = framegate.exam([replace(wrong, expect=expect), slight], root=root)
    assert (mended.outcome, mended.baseline.outcome) == ("pass", "pass")


def test_a_pipelines_own_video_is_examined_through_its_arguments_and_framegates_encode(tmp_path):
    root = blessed_project(tmp_path, COMMAND)
    crf = Lever("crf", "encode", args=["40"], expect={"coded_luma_edge_error": "increase"})
    mislabelled = Lever("mislabelled", "render", args=["40"])
    result = framegate.exam([crf, "high_crf", "frozen", mislabelled], root=root)
    assert [lever.outcome for lever in result.levers.values()] == ["caught"] * 3 + ["not_applied"]
    assert 'side = "encode"' in result.levers["mislabelled"].advice


def test_a_lever_does_not_overwrite_frames_in_the_project(tmp_path):
    root = blessed_project(tmp_path, COMMAND.replace("{out}", "out"))
    before = files_under(root / "out")
    assert outcomes(root, Lever("swap", env={"FAULT": "swap"})) == ("pass", ["caught"])
    assert files_under(root / "out") == before


@pytest.mark.parametrize(
    ("lever", "words"),
    [
        ("blurr", 'Did you mean "blur"'),
        (Lever("p", patch=Patch("scene.py", "nowhere", "")), "occurs 0 times"),
        (Lever("p", patch=Patch("scene.py", "import ", "")), "occurs 2 times"),
        (Lever("p", patch=Patch("gone.py", "x", "")), "cannot read"),
        (Lever("p", patch=Patch("../outside.txt", "x", "y")), "inside the project"),
        (Lever("p", env={"UNREAD": "1"}), "applied to no scene"),
        (Lever("p", env={"A": "1"}, scenes=["slid"]), 'Did you mean "slide"'),
    ],
)
def test_a_lever_that_cannot_be_pulled_is_an_error(project, lever, words):
    (project.parent / "outside.txt").write_text("x")
    with pytest.raises(MutationError, match=words):
        mutated_row(lever, root=project)
    assert (project.parent / "outside.txt").read_text() == "x"


def test_a_patch_matches_a_file_with_windows_line_ends(blessed):
    edit(blessed / "scene.py", "\n", "\r\n")
    patch = Patch("scene.py", "else 1\n", "else 1\n    index += 1\n")
    assert outcomes(blessed, Lever("early", patch=patch)) == ("pass", ["caught"])


def test_a_users_knob_reaches_a_command_that_does_not_declare_it(tmp_path):
    root = blessed_project(tmp_path, COMMAND)
    knobs = "**__import__('json').loads(__import__('os').environ['FRAMEGATE_KNOBS'])"
    edit(root / "render.py", "draw(index / 24)", f"draw(index / 24, {knobs})")
    levers = Lever("jagged", knobs={"antialias": False}), Lever("idle", knobs={"scale": 1})
    assert outcomes(root, *levers, "disabled_aa") == (
        "fail",
        ["caught", "not_applied", "unsupported"],
    )


def lossy_project(root, frames):
    write_project(root, '[scenes.slide]\nframes = "film.mp4"\nmatch = "visual"')
    write_video(root / "film.mp4", frames, crf="23")
    framegate.bless(root=root, reason="first look")
    return root


def test_a_blur_of_a_lossy_video_is_caught_by_the_check_where_edges_cannot_show_it(
    tmp_path, monkeypatch
):
    root = lossy_project(tmp_path, slide_frames())
    blind = replace(RENDER_METRICS["edge_transition_width"], read=lambda _tally: 3.0)
    monkeypatch.setitem(RENDER_METRICS, "edge_transition_width", blind)
    lever = framegate.exam("blur", root=root, cache=False).levers["blur"]
    assert (lever.outcome, lever.scenes["slide"].witnesses) == ("caught", ["golden_identity"])


def test_a_wrong_matrix_does_not_apply_to_a_scene_without_colour(tmp_path):
    greys = [frame[..., [1, 1, 1]] for frame in slide_frames()]
    result = framegate.exam(["wrong_matrix", "frozen"], root=lossy_project(tmp_path, greys))
    lever = result.levers["wrong_matrix"]
    assert (result.outcome, lever.outcome) == ("pass", "unsupported")
    assert "only greys" in lever.advice
