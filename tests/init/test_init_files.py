"""`init` on frames and videos, and on nothing."""

import re

import pytest
from init_support import write_files, written_scenes
from support import cli, files_under, slide_frames, write_frames, write_video

import framegate
from framegate.project.project import load_project


def test_frames_and_videos_go_from_init_to_a_caught_change(tmp_path):
    frames = slide_frames()
    write_frames(tmp_path / "out/intro_frames", frames)
    write_video(tmp_path / "out/intro.mp4", frames, rate=30)
    write_frames(tmp_path / "loose", frames[:5])
    write_video(tmp_path / 'Clip [1] "é".MP4', frames[::-1][:8], rate="30000/1001")
    before = files_under(tmp_path)
    ended = cli("init", cwd=tmp_path)
    assert (ended.status, "Found 3 scenes" in ended.out) == (0, True)
    assert [name for name, _ in files_under(tmp_path).items() ^ before.items()] == [
        "framegate.toml"
    ]
    assert written_scenes(tmp_path) == {
        "intro": {"frames": "out/intro_frames", "video": "out/intro.mp4", "fps": 30},
        "loose": {"frames": "loose", "fps": 24},
        'Clip [1] "é"': {"frames": 'Clip [1] "é".MP4', "match": "visual", "fps": "30000/1001"},
    }
    framegate.bless(root=tmp_path, reason="first look")
    assert framegate.check(root=tmp_path).outcome == "pass"
    write_frames(tmp_path / "loose", frames[1:6])
    assert framegate.check(root=tmp_path).outcome == "fail"
    (tmp_path / "framegate.toml").unlink()
    again = framegate.init(tmp_path)
    assert (len(again.scenes), again.left_out) == (3, {})  # the goldens are no scenes


def test_assets_and_installed_files_are_no_scenes_and_broken_files_are_named(tmp_path):
    frames = slide_frames(4)
    for folder in ("a/Take", "b/take", "node_modules/x", ".cache", "gap"):
        write_frames(tmp_path / folder, frames)
    (tmp_path / "gap/frame_001.png").unlink()
    write_frames(tmp_path / "figures", [frame[: 20 + n] for n, frame in enumerate(frames)])
    write_files(tmp_path, {"cut.mp4": "version https://git-lfs", "data.json": [1], "a.html": "<p>"})
    result = framegate.init(tmp_path)
    assert [scene.name for scene in result.scenes] == ["Take", "b-take"]
    assert list(result.left_out) == ["gap", "cut.mp4"]
    assert "#   gap: gap has no frame 1" in result.project.read_text("utf-8")


def test_nothing_is_written_if_all_that_was_found_is_unusable(tmp_path):
    files = {
        "video/package.json": {"dependencies": {"@remotion/cli": "4"}},
        "film/package.json": {},
        "film/index.html": '<div data-composition-id="main">',
    }
    write_frames(write_files(tmp_path, files) / "video/public", slide_frames(3))
    ended = cli("init", cwd=tmp_path)
    assert (ended.status, "Run: framegate init video" in ended.err) == (2, True)
    assert "Run: framegate init film" in ended.err
    assert not (tmp_path / "framegate.toml").exists()


def test_an_empty_folder_gets_examples_that_load_but_no_scene(tmp_path):
    assert "No scene was found" in cli("init", "new", cwd=tmp_path).out
    file = tmp_path / "new/framegate.toml"
    with pytest.raises(framegate.FramegateError, match="no scene"):
        load_project(file)
    file.write_text(edited := re.sub(r"(?m)^# (?=\[|\w+ =)", "", file.read_text()))
    assert list(load_project(file).specs) == ["intro", "logo", "plot", "hero"]
    with pytest.raises(framegate.FramegateError, match="exists already"):
        framegate.init(file.parent)
    assert file.read_text() == edited
