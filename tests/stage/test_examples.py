import runpy
import subprocess
from pathlib import Path

import pytest
from browser_support import lacking, need_chromium

RUN_ALL = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "run_all.py"))


@pytest.mark.parametrize("name", ["matplotlib", "threejs"])
def test_an_example_passes_its_gate_and_its_lever_is_caught(name, tmp_path, capfd):
    if name == "threejs":
        need_chromium()
    try:
        env = RUN_ALL["prepare"](name, tmp_path)
    except (subprocess.CalledProcessError, FileNotFoundError) as error:
        lacking(f"the packages of the {name} example cannot be installed: {error}")
    RUN_ALL["examine"](name, tmp_path, env)
    assert "caught" in capfd.readouterr().out


def test_an_example_fails_if_its_change_is_not_named(tmp_path, monkeypatch):
    moved, quieter = RUN_ALL["EDITS"]["mp4"]
    monkeypatch.setitem(RUN_ALL["EDITS"], "mp4", [quieter, moved._replace(kind="sound_gain")])
    with pytest.raises(RUN_ALL["Missed"], match="did not report sound_gain"):
        RUN_ALL["examine"]("mp4", tmp_path, RUN_ALL["prepare"]("mp4", tmp_path))
    assert "BADGE_LEFT = 204" in (tmp_path / "export.py").read_text()
