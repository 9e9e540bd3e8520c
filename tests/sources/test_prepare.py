import pytest
from support import COMMAND, edit, write_project

import framegate

PREPARE = """
import shutil, sys
print("ran", file=open("prepared.log", "a"))
shutil.copy("render.py", sys.argv[1])
shutil.copy("scene.py", sys.argv[1])
"""
SHARED = COMMAND.replace("scenes.slide", "defaults").replace("render.py", "{prepared}/render.py")
SHARED += 'prepare = ["{python}", "bundle.py", "{prepared}"]\n[scenes.a]\n[scenes.b]\n'


@pytest.fixture
def root(tmp_path):
    return write_project(tmp_path, SHARED, bundle=PREPARE)


def test_scenes_share_one_run_of_the_step(root):
    assert list(framegate.run(root=root, jobs=2).row.scenes) == ["a", "b"]
    assert (root / "prepared.log").read_text() == "ran\n"


def test_a_step_that_fails_is_each_scenes_error_and_is_not_tried_again(root):
    edit(root / "bundle.py", 'shutil.copy("render.py", sys.argv[1])', "sys.exit('no entry')")
    errors = framegate.run(root=root, jobs=1).row.errors
    assert ["`prepare`" in error and "no entry" in error for error in errors.values()] == [True] * 2
    assert (root / "prepared.log").read_text() == "ran\n"


def test_the_variables_of_a_command_take_placeholders(root, monkeypatch):
    monkeypatch.setenv("FRAMEGATE_CHROMIUM", "true")
    edit(root / "framegate.toml", "[scenes.a]", '[scenes.a]\nenv = { BROWSER = "{chromium}" }')
    edit(root / "bundle.py", '"ran"', '__import__("os").environ["BROWSER"]')
    framegate.run("a", root=root)
    assert (root / "prepared.log").read_text().endswith("/true\n")
