import json
import shutil
import zipfile
from pathlib import Path

import av
import numpy as np
import pytest
from PIL import Image
from support import cli, commit, edit, files_under, write_frames, write_project, write_video
from visual_support import CHANGED, COUNT, frames

import framegate
from framegate.errors import GoldenError
from framegate.golden import Capture, bless_scene, compare_scene

GRAINY = f"""
import os, sys
import numpy as np
sys.path.insert(0, {str(Path(__file__).parents[1])!r})
from visual_support import frame

with open(os.environ["RENDERS"], "a") as renders:  # each render has the next seed
    rng = np.random.default_rng(renders.write(".") + renders.tell())

def draw(t, grain=4, change=""):
    if change == "pale":
        pale = rng.normal(100, grain, (96, 96, 1)).repeat(3, axis=2)
        pale[:, 20 + round(t * 24) : 70] += 22
        return pale.astype(np.uint8)
    index = round(t * 24)
    pixels = frame(index, change if index == {CHANGED} else None, grain=grain, rng=rng).copy()
    if change == "dice" and index in (2, 3):
        dice = rng.random((2, 4, 3)) > 0.5
        pixels[88:104, 64:96] = 255 * dice.repeat(8, 0).repeat(8, 1)
    return pixels
"""
DRAWN = f'[scenes.film]\npython = "scene.py:draw"\nduration = {COUNT / 24}\nmatch = "visual"\n'
ON_DISK = '[scenes.film]\nframes = "frames"\nfps = 24\nmatch = "visual"\n'


@pytest.fixture(autouse=True)
def seeds(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("RENDERS", str(tmp_path_factory.mktemp("seeds") / "renders"))


def bless(root, **options):
    return framegate.bless(root=root, reason="meant", **options).scenes["film"]


def check(root, **options):
    result = framegate.check(root=root, **options)
    said = " | ".join(line for each in result.problems for line in (each.detail, *each.lines))
    return result.outcome, said


def record_of(root):
    return json.loads(next(root.glob("goldens/film/bless-*.json")).read_text())


def on_disk(root, keys="", pictures=None):
    write_frames(root / "frames", pictures or frames())
    return write_project(root, ON_DISK + keys)


def test_a_render_that_does_not_repeat_is_blessed_passes_and_still_shows_a_change(tmp_path):
    root = write_project(tmp_path / "here", DRAWN, scene=GRAINY)
    bless(root)
    assert 0.2 < record_of(root)["noise"]["share"] < 1
    clone = shutil.copytree(root, tmp_path / "clone", ignore=shutil.ignore_patterns(".framegate"))
    passed = cli("check", cwd=clone)
    assert passed.status == 0 and "of the limit" in passed.out
    goldens = files_under(clone / "goldens")
    assert bless(clone).state == "unchanged" and files_under(clone / "goldens") == goldens
    write_project(clone, DRAWN + 'knobs = { change = "dot" }', scene=GRAINY)
    outcome, said = check(clone)
    assert outcome == "fail" and f"in frame {CHANGED}" in said and "(163, 73)" in said
    bless(root, proposal=clone / ".framegate/proposal.zip")
    write_project(root, DRAWN + 'knobs = { change = "dot" }', scene=GRAINY)
    assert check(root)[0] == "pass"


@pytest.mark.parametrize(
    ("knobs", "told"),
    [
        ('grain = 8, change = "pale"', r"would hide a move of 1 px in frame \d, within the region"),
        ("grain = 25", r"frames 0-9, within"),
        ('change = "dice"', r"frames 2.3, .*\[[456]\d, [678]\d, "),
    ],
)
def test_noise_that_would_hide_a_change_is_refused_with_its_region_and_frames(
    tmp_path, knobs, told
):
    root = write_project(tmp_path, f"{DRAWN}knobs = {{ {knobs} }}", scene=GRAINY)
    with pytest.raises(GoldenError, match=told):
        bless(root)
    assert not (root / "goldens").exists()


def test_the_exam_plants_the_smallest_changes_on_the_scenes_own_noise(tmp_path):
    root = write_project(tmp_path, DRAWN, scene=GRAINY)
    bless(root)
    exam = framegate.exam(root=root)
    assert (
        exam.stopped is None
        and exam.levers["blur"].outcome == "caught"
        and "one_pixel" not in exam.levers
    )
    least = {
        kind: exam.levers[f"small_{kind}"].scenes["film"]
        for kind in ("move", "tint", "dot", "line")
    }
    assert {each.outcome for each in least.values()} == {"caught"}
    assert least["tint"].smallest in [f"a tint of {size} code values" for size in (3, 4, 5)]
    assert least["dot"].smallest in ("a dot of 2 px", "a dot of 3 px")
    assert least["move"].smallest.startswith("a move of")


def test_the_exam_fails_for_a_visual_scene_that_hides_a_change_although_another_sees_it(tmp_path):
    root = on_disk(tmp_path, '[scenes.soft]\nframes = "soft"\nmatch = "visual"\n')
    write_frames(
        root / "soft",
        [
            np.full((64, 64, 3), 20 * at, np.uint8) + np.arange(64, dtype=np.uint8)[:, None]
            for at in range(6)
        ],
    )
    bless(root)
    lever = framegate.exam("small_move", root=root).levers["small_move"]
    assert (lever.outcome, lever.scenes["film"].outcome) == ("missed", "caught")


def test_noise_is_no_trace_of_a_lever_that_changes_nothing(tmp_path):
    root = write_project(tmp_path, DRAWN + '[levers.idle]\nenv = { UNREAD = "1" }', scene=GRAINY)
    bless(root)
    assert framegate.exam("idle", root=root).levers["idle"].outcome == "not_applied"


def test_another_build_is_held_to_the_latest_clip(tmp_path):
    build = 'toolchain = ["{python}", "-c", "print(%d)"]\n'
    bless(on_disk(tmp_path, build % 1))
    assert check(on_disk(tmp_path, build % 2, frames(fine=9)))[0] == "pass"
    outcome, said = check(on_disk(tmp_path, build % 2, frames("move", fine=9)))
    assert outcome == "fail" and "moved 1 px right" in said


def test_a_lossy_video_alone_keeps_its_own_stream_and_passes_another_run(tmp_path):
    root = write_project(tmp_path, ON_DISK.replace('"frames"', '"film.mp4"') + "keep_mb = 0")
    video = write_video(root / "film.mp4", frames(), crf="20")
    assert bless(root).kept == "lossless"
    assert next(root.glob("goldens/film/clip-*")).stat().st_size < 1.2 * video.stat().st_size
    write_video(video, frames(), crf="20", preset="fast")
    assert check(root)[0] == "pass"
    write_video(video, frames(), crf="23")
    outcome, said = check(root)
    assert outcome == "fail" and "more coarsely than the blessed one (crf 20 → 23" in said
    write_video(video, frames("digit"), crf="20", preset="fast")
    assert check(root)[0] == "fail"


def test_frames_cannot_earn_an_encoders_leniency_by_turning_lossy(tmp_path):
    bless(on_disk(tmp_path))
    for file in (tmp_path / "frames").iterdir():
        Image.open(file).save(file.with_suffix(".jpg"), quality=55, subsampling=0)
        file.unlink()
    assert check(tmp_path)[0] == "fail"
    write_frames(tmp_path / "plain", frames())
    assert framegate.diff(tmp_path / "plain", tmp_path / "frames", match="visual").outcome == "pass"


def test_the_video_is_held_closely_when_its_frames_differ_only_by_noise(tmp_path):
    def made(crf, **drawing):
        write_video(tmp_path / "film.mp4", frames(**drawing), crf=crf)
        return on_disk(tmp_path, 'video = "film.mp4"', frames(**drawing))

    bless(made("20", grain=2))
    goldens = files_under(tmp_path / "goldens")
    for _ in range(2):  # the second check reads the cache
        assert check(made("20", grain=2, seed=1))[0] == "pass"
    assert bless(tmp_path).state == "unchanged" and files_under(tmp_path / "goldens") == goldens
    result = framegate.check(root=made("24", grain=2, seed=2))
    assert [each.kind for each in result.problems if each.outcome == "fail"] == ["delivery_worse"]
    assert result.run.row.scenes["film"].provenance.delivery.same_picture


def test_without_its_clip_a_visual_scene_is_undecided_unless_the_pixels_are_equal(tmp_path):
    bless(on_disk(tmp_path))
    next(tmp_path.glob("goldens/film/clip-*")).write_bytes(b"damaged")
    assert check(tmp_path)[0] == "pass"
    outcome, said = check(on_disk(tmp_path, pictures=frames(fine=9)))
    assert outcome == "inconclusive" and "not the clip that was blessed" in said
    assert bless(tmp_path).state == "changed"


def test_a_lossy_clip_of_an_exact_bless_is_no_reference(tmp_path):
    grainy = frames(grain=4)
    write_frames(tmp_path / "frames", grainy)
    bless(write_project(tmp_path, ON_DISK.replace("visual", "exact") + "keep_mb = 0.02"))
    shutil.rmtree(tmp_path / ".framegate")
    write_frames(tmp_path / "frames", frames(grain=4, seed=1))
    outcome, said = check(tmp_path)
    assert outcome == "fail" and "pinned frames differ only by noise" in said
    outcome, said = check(on_disk(tmp_path, "keep_mb = 0.02", frames(grain=4, seed=1)))
    assert outcome == "inconclusive" and "not blessed for a visual match" in said
    bless(tmp_path)
    assert check(on_disk(tmp_path, "keep_mb = 0.02", grainy))[0] == "pass"


def smooth_frames():
    y, x = np.mgrid[:112, :192]
    waves = [
        128 + 90 * np.sin((x + 2 * at) / 9 + np.sin(y / 7))[..., None] * (1, 0.7, 0.4)
        for at in range(COUNT)
    ]
    return [each.round().astype(np.uint8) for each in waves]


def test_a_proposal_whose_lossy_clip_is_not_its_pins_is_refused(tmp_path):
    archives = []
    for name, pictures in (("true", smooth_frames()), ("false", smooth_frames()[::-1])):
        framegate.check(root=on_disk(tmp_path / name, "keep_mb = 0.001", pictures))
        with zipfile.ZipFile(tmp_path / name / ".framegate/proposal.zip") as archive:
            archives.append(
                {
                    Path(each).suffix * each.endswith(("json", "mkv")) or each: (
                        each,
                        archive.read(each),
                    )
                    for each in archive.namelist()
                }
            )
    true, false = archives
    record = json.loads(true[".json"][1]) | {"clip": json.loads(false[".json"][1])["clip"]}
    forged = true | {".json": (true[".json"][0], json.dumps(record)), ".mkv": false[".mkv"]}
    with zipfile.ZipFile(tmp_path / "forged.zip", "w") as archive:
        for name, content in forged.values():
            archive.writestr(name, content)
    with pytest.raises(GoldenError, match="does not hold the frames"):
        bless(tmp_path / "true", proposal=tmp_path / "forged.zip")


def test_beyond_the_budget_a_smaller_clip_is_kept_only_if_it_is_faithful(tmp_path, monkeypatch):
    smooth = smooth_frames()
    with monkeypatch.context() as patch:
        patch.setattr("framegate.golden.faithful._QUANTISERS", (40,))
        assert bless(on_disk(tmp_path / "coarse", "keep_mb = 0.001", smooth)).kept == "lossless"
    assert bless(on_disk(tmp_path, "keep_mb = 0.001", smooth)).kept == "lossy"
    assert check(on_disk(tmp_path, "keep_mb = 0.001", [each + 1 for each in smooth]))[0] == "pass"
    assert check(on_disk(tmp_path, "keep_mb = 0.001", [each + 8 for each in smooth]))[0] == "fail"


def test_an_ignored_region_is_left_out_of_a_visual_match(tmp_path):
    keys = "ignore = [[150, 60, 30, 30]]"
    bless(on_disk(tmp_path, keys))
    assert check(on_disk(tmp_path, keys, frames("dot", fine=9)))[0] == "pass"
    assert check(on_disk(tmp_path, keys, frames("line", fine=9)))[0] == "fail"


def test_against_a_revision_noise_passes_and_a_change_fails_without_goldens(tmp_path):
    root = write_project(tmp_path, DRAWN, scene=GRAINY)
    commit(root, "first")
    assert check(root, against="HEAD")[0] == "pass"
    edit(root / "scene.py", 'change=""', 'change="line"')
    assert check(root, against="HEAD")[0] == "fail"


def test_a_proposal_for_another_match_is_refused(tmp_path):
    on_disk(tmp_path)
    framegate.check(root=tmp_path)
    proposal = shutil.copy(tmp_path / ".framegate/proposal.zip", tmp_path)
    assert any(name.endswith(".mkv") for name in zipfile.ZipFile(proposal).namelist())
    edit(tmp_path / "framegate.toml", "visual", "exact")
    with pytest.raises(GoldenError, match="another `match`"):
        bless(tmp_path, proposal=proposal)


def test_captured_arrays_take_the_match_too(tmp_path):
    bless_scene(Capture.of("film", frames(), match="visual"), reason="meant", root=tmp_path)
    reports = [
        compare_scene(Capture.of("film", frames(change, fine=9), match="visual"), root=tmp_path)
        for change in (None, "tint")
    ]
    assert [(each.outcome, each.changed_frames) for each in reports] == [
        ("pass", []),
        ("fail", [CHANGED]),
    ]


def test_frames_that_only_one_side_has_are_changed(tmp_path):
    bless(on_disk(tmp_path))
    result = framegate.check(root=on_disk(tmp_path, pictures=[*frames(fine=9), frames()[-1]]))
    assert result.run.row.scenes["film"].provenance.golden.changed_frames == [COUNT]


def test_a_stream_that_its_container_trims_is_not_kept_as_it_is(tmp_path):
    whole = write_video(tmp_path / "whole.mp4", frames(), crf="20")
    with av.open(whole) as source, av.open(tmp_path / "film.mp4", "w") as trimmed:
        stream = trimmed.add_stream_from_template(source.streams[0])
        for packet in filter(lambda packet: packet.size, source.demux()):
            early = round(2 / 24 / packet.time_base)  # an edit list then hides two frames
            packet.pts, packet.dts, packet.stream = packet.pts - early, packet.dts - early, stream
            trimmed.mux(packet)
    bless(write_project(tmp_path, ON_DISK.replace('"frames"', '"film.mp4"')))
    kept = next(tmp_path.glob("goldens/film/clip-*"))
    assert framegate.diff(kept, tmp_path / "film.mp4").identical
