"""Windows' way to find a program, tried on files that are named as they are there."""

import pytest

from framegate.errors import FramegateError
from framegate.sources import programs


@pytest.fixture
def on_windows(tmp_path, monkeypatch):
    for name in ("node/npx", "node/npx.cmd", "late/npx.exe", "project/tools/draw.exe"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    env = {"Path": f'"{tmp_path}/node";{tmp_path}/late', "PATHEXT": ".COM;.EXE;.CMD;"}

    def resolved(*argv):
        with monkeypatch.context() as patch:
            patch.setattr(programs.sys, "platform", "win32")
            return programs.resolved(argv, tmp_path / "project", env)

    return resolved


@pytest.mark.parametrize(
    ("name", "found"),
    [
        ("npx", "node/npx.cmd"),
        ("npx.exe", "late/npx.exe"),
        ("tools/draw", "project/tools/draw.exe"),
    ],
)
def test_a_program_is_found_as_the_shell_finds_it(on_windows, tmp_path, name, found):
    assert on_windows(name, "a b") == [str(tmp_path / found), "a b"]


def test_a_program_that_is_nowhere_keeps_its_name(on_windows):
    assert on_windows("absent") == ["absent"]


def test_an_argument_cannot_become_a_command_of_a_batch_file(on_windows):
    assert on_windows("tools/draw", "a&b")[1] == "a&b"
    with pytest.raises(FramegateError, match="batch file"):
        on_windows("npx", "a&b")
