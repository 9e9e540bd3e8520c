"""The failing check in the README is what framegate prints."""

import re
from pathlib import Path

from support import cli, edit, write_project

README = Path(__file__).parents[2] / "README.md"
PROJECT = '[scenes.intro]\npython = "scene.py:draw"\nduration = 2.0\n'
INTRO = """
def draw(t):
    return f'''<svg xmlns="http://www.w3.org/2000/svg" width="320" height="180">
      <rect width="320" height="180" fill="#fdf3dd"/>
      <rect x="40" y="20" width="120" height="24" fill="#22303c"/>
      <circle cx="{60 + 100 * t}" cy="120" r="30" fill="#ee4035"/>
    </svg>'''
"""


def test_the_readmes_failing_check_is_real(tmp_path):
    write_project(tmp_path, PROJECT, scene=INTRO)
    assert cli("bless", "--reason", "first look", cwd=tmp_path).status == 0
    edit(tmp_path / "scene.py", 'x="40"', 'x="52"')
    edit(tmp_path / "scene.py", "#ee4035", "#f37736")
    [shown] = re.findall(
        r"^```text\n(.*?)^```", README.read_text("utf-8"), re.DOTALL | re.MULTILINE
    )
    ended = cli("check", cwd=tmp_path)
    assert (ended.status, ended.out[: len(shown)]) == (1, shown), ended.out
    assert "Report:" in shown
