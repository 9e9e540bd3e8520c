import json
import shutil

import numpy as np
import pytest
from PIL import Image
from support import SLIDE, edit, slide_frames, write_project

import framegate
from framegate.golden import Capture, GoldenError, bless_scene, compare_scene, frame_index_for


def gate(root):
    result = framegate.run(root=root)
    return result.outcome, result.row.scenes["slide"].provenance.golden


def test_the_blessed_render_passes(blessed):
    outcome, golden = gate(blessed)
    assert (outcome, golden.identical, golden.reason) == ("pass", True, "first look")
    names = sorted(path.name for path in (blessed / "goldens/slide").iterdir())
    assert names == ["bless-python.json", "clip-python.mkv", "f0000-python.png", "f0006-python.png"]


def test_one_code_value_in_an_unpinned_frame_fails_and_is_shown(blessed, monkeypatch):
    monkeypatch.setenv("FAULT", "pixel3")
    result = framegate.run(root=blessed)
    scene = result.row.scenes["slide"]
    assert (result.outcome, scene.provenance.golden.changed_frames) == ("fail", [3])
    assert scene.tripwires["golden_identity"].value is False
    [picture] = result.assets["slide"].changed
    assert (picture.pinned, picture.change.bbox) == (False, (3, 40, 1, 1))
    shutil.rmtree(blessed / ".framegate")
    assert framegate.run(root=blessed).assets["slide"].changed == [picture]
    (blessed / "goldens/slide/clip-python.mkv").unlink()
    assert framegate.run(root=blessed).assets["slide"].changed[0].before is None


def test_a_changed_pinned_frame_is_located(blessed, monkeypatch):
    monkeypatch.setenv("FAULT", "pixel6")
    [change] = gate(blessed)[1].changes
    assert (change.index, change.changed_px, change.max_delta, change.bbox) == (
        6,
        1,
        1,
        (3, 40, 1, 1),
    )


@pytest.mark.parametrize(
    ("fault", "words"), [("repeat", "missing: 3; repeated: 3"), ("swap", "reordered")]
)
def test_frames_that_are_merely_rearranged_are_called_so(blessed, monkeypatch, fault, words):
    monkeypatch.setenv("FAULT", fault)
    outcome, golden = gate(blessed)
    assert outcome == "fail"
    assert words in golden.detail


def test_a_clip_too_short_for_its_pins_fails_rather_than_errs(blessed):
    edit(blessed / "framegate.toml", "0.5", "0.125")
    outcome, golden = gate(blessed)
    assert (outcome, golden.changed_frames) == ("fail", list(range(3, 12)))


def test_another_rate_fails_though_every_frame_is_equal(tmp_path):
    bless_scene(Capture.of("clip", slide_frames(), fps=24), reason="first", root=tmp_path)
    report = compare_scene(Capture.of("clip", slide_frames(), fps=25), root=tmp_path)
    assert (report.identical, report.changed_frames) == (False, [])
    assert "25 fps instead of 24" in report.detail


@pytest.mark.parametrize(("dtype", "channel"), [(np.uint16, 0), (np.uint8, 3)])
def test_the_lowest_bit_of_sixteen_and_of_alpha_count(tmp_path, dtype, channel):
    frames = [np.dstack([each, each[..., 0]]).astype(dtype) for each in slide_frames(4)]
    assert (
        bless_scene(Capture.of("clip", frames), reason="first", root=tmp_path).gate
        == "blessed_this_run"
    )
    assert compare_scene(Capture.of("clip", frames), root=tmp_path).identical
    frames[0][5, 5, channel] ^= 1
    assert compare_scene(Capture.of("clip", frames), root=tmp_path).changes[0].max_delta == 1


def test_an_ignored_region_is_left_out_and_nothing_else_is(tmp_path, monkeypatch):
    root = write_project(tmp_path, SLIDE + "ignore = [[8, 1, 32, 1]]")
    monkeypatch.setenv("FAULT", "random")
    framegate.bless(root=root, reason="a clock runs in the corner")
    assert gate(root)[0] == "pass"
    monkeypatch.setenv("FAULT", "pixel3")
    assert gate(root)[0] == "fail"
    edit(root / "framegate.toml", "[8, 1, 32, 1]", "[0, 0, 64, 48]")
    assert gate(root)[1].state == "unavailable"


def test_the_three_absences_have_three_gates(project):
    toml = project / "framegate.toml"
    assert (gate(project)[0], gate(project)[1].gate) == (
        "inconclusive",
        "golden_absent_for_python_build",
    )
    toml.write_text(SLIDE + 'toolchain = ["no-such-program"]')
    assert (gate(project)[0], gate(project)[1].gate) == ("inconclusive", "python_build_unknown")
    toml.write_text(SLIDE.replace("0.0, 0.25", ""))
    assert (gate(project)[0], gate(project)[1].gate) == ("inconclusive", "golden_frames_undeclared")
    toml.write_text(toml.read_text() + 'accept = ["golden_frames_undeclared"]')
    assert gate(project)[0] == "pass"


def test_a_new_build_says_whether_its_pixels_equal_the_old_ones(tmp_path):
    bless_scene(Capture.of("clip", slide_frames(), build="1"), reason="first", root=tmp_path)
    same, other = (Capture.of("clip", slide_frames(count), build="2") for count in (12, 11))
    assert "made with 1. The pixels are the same" in compare_scene(same, root=tmp_path).detail
    assert "made with 1. The pixels differ" in compare_scene(other, root=tmp_path).detail


def _edit_record(folder, **fields):
    record = folder / "bless-python.json"
    record.write_text(json.dumps(json.loads(record.read_text()) | fields))


DAMAGE = {
    "no record": lambda folder: (folder / "bless-python.json").unlink(),
    "no picture": lambda folder: (folder / "f0006-python.png").unlink(),
    "cut picture": lambda folder: (folder / "f0006-python.png").write_bytes(b"\x89PNG"),
    "swapped picture": lambda folder: shutil.copy(
        folder / "f0006-python.png", folder / "f0000-python.png"
    ),
    "conflict": lambda folder: (folder / "bless-python.json").write_text("<<<<<<< HEAD"),
    "future": lambda folder: _edit_record(folder, format_version=3),
    "a later part": lambda folder: _edit_record(folder, smell={}),
    "endless": lambda folder: _edit_record(folder, frames=["0" * 64 + " x9999999"]),
    "no pins": lambda folder: _edit_record(folder, pinned=[]),
    "no digests": lambda folder: _edit_record(folder, frames=[]),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_damaged_goldens_are_never_a_pass(tmp_path, damage):
    capture = Capture.of("clip", slide_frames())
    bless_scene(capture, times=[0, 0.25], reason="first", root=tmp_path)
    DAMAGE[damage](tmp_path / "goldens/clip")
    report = compare_scene(capture, root=tmp_path)
    assert (report.state, report.outcome) == ("unavailable", "inconclusive")


def test_a_change_fails_even_while_a_picture_is_missing(blessed, monkeypatch):
    (blessed / "goldens/slide/f0006-python.png").unlink()
    monkeypatch.setenv("FAULT", "pixel6")
    result = framegate.run(root=blessed)
    assert result.outcome == "fail"
    assert result.row.scenes["slide"].metrics["min_ssim_win8_vs_golden"].state == "unavailable"


def test_other_file_bytes_with_the_same_content_pass(blessed):
    before = gate(blessed)[1]
    picture, record = (
        blessed / "goldens/slide" / name for name in ("f0000-python.png", "bless-python.json")
    )
    Image.open(picture).convert("RGBA").save(picture, compress_level=0)
    record.write_bytes(b"\xef\xbb\xbf" + record.read_bytes().replace(b"\n", b"\r\n"))
    assert gate(blessed) == ("pass", before)


def test_goldens_written_during_the_run_are_no_pass(blessed):
    touch = "import os; os.utime('goldens/slide/bless-python.json')\n"
    (blessed / "scene.py").write_text(touch + (blessed / "scene.py").read_text())
    assert gate(blessed)[1].gate == "blessed_this_run"


def test_a_pin_names_the_nearest_frame_and_none_past_the_end():
    assert frame_index_for(0.58, fps=50, n_frames=30) == 29
    with pytest.raises(GoldenError, match="frames 0-11"):
        frame_index_for(0.5, fps=24, n_frames=12)
