import os
import subprocess
import sys

from support import SLIDE, write_project

import framegate
from framegate.golden.store import folder_name

TESTS = """
from scene import draw

def test_slide(framegate_gate):
    framegate_gate(draw(index / 24) for index in range(12))
    framegate_gate([draw(0.0), draw(0.4)], "ends")
"""


def pytest_in(root, *arguments, **env):
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:hypothesispytest", *arguments]
    done = subprocess.run(command, cwd=root, env=os.environ | env, capture_output=True, text=True)
    return done.stdout.splitlines()[-1].split(" in ")[0], done.stdout + done.stderr


def test_each_scene_is_a_test_also_under_xdist(tmp_path):
    root = write_project(tmp_path, SLIDE + SLIDE.replace("slide", "second"))
    assert pytest_in(root, "framegate.toml")[0] == "2 failed"
    assert (
        pytest_in(root, "framegate.toml", "-n2", "--framegate-bless", "first look")[0]
        == "2 skipped"
    )
    assert pytest_in(root, "framegate.toml", "-n2")[0] == "2 passed"
    tally, said = pytest_in(root, "framegate.toml::second", FAULT="pixel3")
    assert (tally, "frame 3" in said or "frames 3" in said) == ("1 failed", True)


def test_a_worse_video_fails_the_scenes_test(tmp_path):
    from support import COMMAND, edit

    root = write_project(tmp_path, COMMAND)
    framegate.bless(root=root, reason="first look")
    edit(root / "render.py", '"23"', '"40"')
    tally, said = pytest_in(root, "framegate.toml")
    assert (tally, "dB worse" in said) == ("1 failed", True)


def test_the_fixture_gates_frames_that_a_test_makes(tmp_path):
    root = write_project(tmp_path, test_clip=TESTS)
    assert pytest_in(root)[0] == "1 failed"
    assert pytest_in(root, "--framegate-bless", "first look")[0] == "1 skipped"
    assert pytest_in(root)[0] == "1 passed"
    tally, said = pytest_in(root, FAULT="pixel3")
    assert (tally, "in frame 3, at" in said) == ("1 failed", True)
    assert (root / "test_clip_frames/.framegate/reports/test_slide.html").is_file()


def test_an_unrelated_run_loads_next_to_nothing(tmp_path):
    loaded = """
import sys
def test_it():
    assert sum(name.startswith(("framegate", "numpy")) for name in sys.modules) == 3
"""
    assert pytest_in(write_project(tmp_path, test_plain=loaded))[0] == "1 passed"


def test_the_goldens_of_a_removed_scene_fail_and_a_scene_without_any_is_skipped(tmp_path):
    framegate.bless(root=write_project(tmp_path), reason="first look")
    ungated = SLIDE.replace("slide", "other").replace("0.0, 0.25", "")
    write_project(tmp_path, ungated + 'accept = ["golden_frames_undeclared"]')
    tally, said = pytest_in(tmp_path, "framegate.toml")
    assert (tally, "framegate prune --delete" in said) == ("1 failed, 1 skipped", True)


def test_the_fixtures_goldens_keep_their_name_in_a_group_of_xdist(tmp_path):
    grouped = (
        "import pytest\nfrom scene import draw\n"
        "class TestClips:\n"
        "    @pytest.mark.parametrize('name', ['a::b@c'])\n"
        "    def test_ends(self, framegate_gate, name): framegate_gate([draw(0.0), draw(0.4)])\n"
    )
    as_xdist_3_8 = (
        "import pytest\n"
        "pytest.Function.nodeid = property(lambda test: pytest.Item.nodeid.fget(test) + '@slow')"
    )
    root = write_project(tmp_path, test_clip=grouped, conftest=as_xdist_3_8)
    assert pytest_in(root, "--framegate-bless", "first look")[0] == "1 skipped"
    (folder,) = (root / "test_clip_frames/goldens").iterdir()
    assert folder.name == folder_name("TestClips.test_ends[a.b@c]")


def test_the_fixture_forgives_noise_if_asked_and_nothing_more(tmp_path):
    tests = """
import os
from scene import draw

def test_slide(framegate_gate):
    brighter = int(os.environ.get("BRIGHTER", 0))
    framegate_gate((draw(index / 24) // 2 + brighter for index in range(4)), match="visual")
"""
    root = write_project(tmp_path, test_clip=tests)
    pytest_in(root, "--framegate-bless", "first look")
    assert [pytest_in(root, BRIGHTER=by)[0] for by in "18"] == ["1 passed", "1 failed"]
