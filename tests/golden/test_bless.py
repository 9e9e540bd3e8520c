import errno
import json
import os
import shutil
from itertools import count

import pytest
from support import SLIDE, edit, files_under, slide_frames, write_project

import framegate
from framegate.golden import Capture, GoldenError, bless_scene, compare_scene

SECOND = SLIDE.replace("slide", "second")


@pytest.mark.parametrize(
    ("keys", "options", "words"),
    [
        ("", {"reason": " \t"}, "needs a reason"),
        ("", {"reason": "Why it changed "}, "needs a reason"),
        ("", {"mutation": "blur"}, "lever changed cannot be blessed"),
        ("pin = [0.0]", {}, "two pinned frames"),
        ("pin = []", {}, "two pinned frames"),
        ("pin = [0.0, 0.01]", {}, "both frame 0"),
        ("pin = [0.0, 9.0]", {}, "frames 0-11"),
        ('env = { FAULT = "frozen" }', {}, "Every frame is equal"),
        ('pin = [0.0, 0.25]\nenv = { FAULT = "frozen" }', {}, "equal pixels"),
        ('toolchain = ["{python}", "-c", "print(1); exit(1)"]', {}, "build is unknown"),
        (
            'env = { FAULT = "random" }',
            {},
            r"differ in frames 9\. In frame 9 the region is \[\d+, 1, \d+, 1\]",
        ),
    ],
)
def test_a_refusal_of_one_scene_writes_nothing_for_any(tmp_path, keys, options, words):
    root = write_project(tmp_path, SLIDE + SECOND.replace("pin = [0.0, 0.25]", keys))
    with pytest.raises(GoldenError, match=words):
        framegate.bless(**{"root": root, "reason": "first look"} | options)
    assert not (root / "goldens").exists()


def test_a_render_that_follows_pythons_hash_seed_does_not_repeat(project, monkeypatch):
    monkeypatch.delenv("PYTHONHASHSEED", raising=False)
    edit(
        project / "scene.py",
        "    return frame",
        "    frame[0, :8, 0] = list(hash('a').to_bytes(8, signed=True))\n    return frame",
    )
    with pytest.raises(GoldenError, match="does not repeat"):
        framegate.bless(root=project, reason="first look")


def test_a_render_that_equals_the_last_runs_is_not_made_twice(project):
    edit(project / "scene.py", "import os", "import os\nopen('renders', 'a').write('x')")
    framegate.bless(root=project, reason="twice")
    framegate.run(root=project)
    framegate.bless(root=project, reason="once")
    assert (project / "renders").read_text() == "xx" + "x" + "x"


def test_unchanged_pixels_are_not_rewritten_but_damaged_goldens_are(blessed):
    before = files_under(blessed)
    assert framegate.bless(root=blessed, reason="again").scenes["slide"].state == "unchanged"
    assert files_under(blessed) == before
    (blessed / "goldens/slide/f0000-python.png").unlink()
    assert framegate.bless(root=blessed, reason="mend").scenes["slide"].state == "changed"
    assert files_under(blessed).keys() == before.keys()


def test_pictures_no_longer_pinned_go_and_other_builds_stay(tmp_path):
    for build, times in (("1", [0, 0.25]), ("1-b", [0, 0.25]), ("1", [0, 0.125])):
        bless_scene(
            Capture.of("clip", slide_frames(), build=build), times=times, reason="x", root=tmp_path
        )
    pictures = sorted(path.stem for path in tmp_path.glob("goldens/clip/*.png"))
    assert pictures == ["f0000-python1", "f0000-python1-b", "f0003-python1", "f0006-python1-b"]


def test_a_later_releases_record_is_not_overwritten(blessed):
    edit(blessed / "goldens/slide/bless-python.json", '"format_version": 2', '"format_version": 3')
    with pytest.raises(GoldenError, match="Upgrade framegate"):
        framegate.bless(root=blessed, reason="again")


def test_without_pins_frames_that_differ_are_picked(tmp_path):
    first, second = slide_frames(2)
    bless_scene(Capture.of("clip", [first, second, *[first] * 9]), reason="x", root=tmp_path)
    assert compare_scene(Capture.of("clip", [first]), root=tmp_path).pinned == [0, 1]


def test_a_pin_lands_in_the_shot_that_the_timeline_shows(tmp_path):
    shots = '[scenes.film]\nshots = ["slide", "second"]\npin = [0.0, 0.75]\n'
    result = framegate.bless(
        "film", root=write_project(tmp_path, SLIDE + SECOND + shots), reason="x"
    )
    record = json.loads((tmp_path / "goldens/film/bless-python.json").read_text())
    pin = record["pinned"][1]
    assert (pin["key"], pin["shot_id"], pin["local_index"]) == ("f0018", "second", 6)
    assert len(record["frames"]) == 24
    assert framegate.read_image(result.contact_sheet).shape[1] > 2 * 64


@pytest.mark.parametrize("name", ["../../up", "a/b\\c", ".git", "CON", "<b>[red]é ", "x" * 300])
def test_a_scenes_name_stays_one_folder_inside_goldens(tmp_path, name):
    capture = Capture.of(name, slide_frames())
    bless_scene(capture, reason="x", root=tmp_path / "project")
    [folder] = {path.parent for path in tmp_path.rglob("*.png")}
    assert folder.parent == tmp_path / "project/goldens"
    assert folder.name[0] != "." and folder.name != "CON"
    assert compare_scene(capture, root=tmp_path / "project").identical


class Killed(BaseException):
    pass


@pytest.mark.parametrize("failure", [Killed(), OSError(errno.ENOSPC, "No space left on device")])
def test_stopping_at_any_file_operation_leaves_the_old_goldens_or_the_new(
    tmp_path, monkeypatch, failure
):
    old, new = Capture.of("clip", slide_frames()), Capture.of("clip", slide_frames()[::-1])
    bless_scene(old, times=[0, 0.25], reason="old", root=tmp_path / "start")
    states = []
    for allowed in count():
        root, calls = shutil.copytree(tmp_path / "start", tmp_path / str(allowed)), count()

        def failing(real, allowed=allowed, calls=calls):
            def operation(*arguments, **options):
                if next(calls) >= allowed:  # nothing works from here on, cleaning up included
                    raise failure
                return real(*arguments, **options)

            return operation

        with monkeypatch.context() as patch:
            for name in ("replace", "rename", "unlink", "rmdir", "fsync"):
                patch.setattr(os, name, failing(getattr(os, name)))
            try:
                bless_scene(new, times=[0, 0.125], reason="new", root=root)
                break
            except Killed, framegate.FramegateError:
                pass
        verdicts = [compare_scene(capture, root=root).identical for capture in (old, new)]
        assert verdicts in ([True, False], [False, True])
        states.append(verdicts[1])
        bless_scene(new, times=[0, 0.125], reason="again", root=root)
        assert len(list((root / "goldens/clip").iterdir())) == 4
    assert states == sorted(states) and set(states) == {False, True}
