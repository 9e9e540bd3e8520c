import tomllib

import msgspec
import pytest

from framegate.errors import FramegateError
from framegate.model.settings import ProjectFile
from framegate.stage.project import write_demo


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def project_in(folder):
    return msgspec.convert(tomllib.loads((folder / "framegate.toml").read_text()), ProjectFile)


@pytest.mark.parametrize("painter", ["svg", "pixi"])
def test_the_demo_has_six_pinned_scenes_and_shots_that_sort_against_their_order(painter, tmp_path):
    write_demo(tmp_path / "new" / "demo", painter)
    scenes = project_in(tmp_path / "new" / "demo").scenes
    assert sum(bool(scene.pin and scene.palette) for scene in scenes.values()) == 6
    first, second = scenes["multi_shot"].shots
    assert first > second
    assert scenes["multi_shot"].pin[1] > scenes[first].duration


def test_a_folder_with_other_files_is_refused_untouched(tmp_path):
    (tmp_path / "framegate.toml").write_text("[scenes.mine]")
    before = contents(tmp_path)
    with pytest.raises(FramegateError, match="holds other files"):
        write_demo(tmp_path, "svg")
    with pytest.raises(FramegateError, match="cannot write the demo"):
        write_demo(tmp_path / "framegate.toml", "svg")
    assert contents(tmp_path) == before


def test_writing_again_restores_what_is_missing_and_keeps_edits(tmp_path):
    write_demo(tmp_path, "svg")
    for edited in (tmp_path / "framegate.toml", tmp_path / "scenes" / "sprite.py"):
        edited.write_text(edited.read_text() + "# mine\n")
    before = contents(tmp_path)
    (tmp_path / "scenes" / "sunset.py").unlink()
    write_demo(tmp_path, "svg")
    with pytest.raises(FramegateError, match="edited demo for the svg painter"):
        write_demo(tmp_path, "pixi")
    assert contents(tmp_path) == before


def test_an_unedited_demo_can_change_its_painter(tmp_path):
    write_demo(tmp_path, "svg")
    write_demo(tmp_path, "pixi")
    assert project_in(tmp_path).scenes["sprite"].page
