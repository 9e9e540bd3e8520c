import shutil
from pathlib import Path

from support import COMMAND, write_project

import framegate

CHIME = Path(__file__).parents[2] / "examples" / "manim" / "chime.wav"
FRAMES_ONLY = COMMAND.replace('video = "{out}/*.mp4"', 'sound = "chime.wav"')


def test_a_sound_beside_frames_in_out_is_an_input(tmp_path):
    shutil.copy(CHIME, write_project(tmp_path, FRAMES_ONLY))
    assert framegate.run(root=tmp_path).row.errors == {}


def test_a_sound_that_a_command_left_from_an_earlier_render_is_an_error(tmp_path):
    shutil.copy(CHIME, write_project(tmp_path, FRAMES_ONLY.replace("{out}", "out")))
    assert "did not write chime.wav" in framegate.run(root=tmp_path).row.errors["slide"]
