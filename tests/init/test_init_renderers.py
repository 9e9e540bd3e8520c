"""`init` on Remotion, HyperFrames and Manim projects, with stand-ins that print what those do.

examples/run_all.py does the same with the real programs.
"""

import json
import sys

import pytest
from init_support import write_files, written_scenes

import framegate
from framegate.project.discovery import manim
from framegate.project.project import load_project

COMPOSITIONS = """Bundling 98%

The following compositions are available:

Promo     24      480x270        36 (1.50 sec)
Long      29.970029970029971920x1080      900 (30.03 sec)
Poster            480x270        Still
"""
FILM = '<div data-composition-id="%s" %s></div>'


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    """Put a program on a PATH that has nothing else, so that no browser is found either."""
    (folder := tmp_path / "bin").mkdir()
    monkeypatch.setenv("PATH", str(folder))
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setattr(manim, "distributions", lambda name: [])
    for name in ("FRAMEGATE_CHROMIUM", "HYPERFRAMES_BROWSER_PATH"):
        monkeypatch.delenv(name, raising=False)

    def install(name, code=""):
        (folder / name).write_text(f"#!{sys.executable}\nimport json, os, sys\n{code}")
        (folder / name).chmod(0o755)

    return install


def remotion_project(root, **files):
    scripts = {
        "start": "remotion studio app/main.tsx",
        "build": "remotion render app/main.tsx Promo out/promo.webm --crf 20",
        "all": "remotion render Long --crf=1 && echo done",
    }
    package = {"dependencies": {"@remotion/cli": "4"}, "scripts": scripts}
    own = {"package.json": package, "app/main.tsx": "", "node_modules/@remotion/cli/x": ""}
    return write_files(root / "project", own | {"public/asset.mp4": ""} | files)


def test_remotions_compositions_share_one_bundle_and_render_as_the_project_does(tmp_path, stand_in):
    stand_in("npx", f"assert 'app/main.tsx' in sys.argv; print({COMPOSITIONS!r})")
    result = framegate.init(root := remotion_project(tmp_path))
    promo, long, poster = (scenes := written_scenes(root)).values()
    assert (list(scenes), result.left_out) == (["Promo", "Long", "Poster"], {})
    assert promo["prepare"][3:5] == ["bundle", "app/main.tsx"] == poster["prepare"][3:5]
    assert promo["command"][6:] == ["{out}/film.webm", "--crf", "20"]
    assert long["command"][6:] == ["{out}/film"]
    assert (long["fps"], long["timeout"]) == ("30000/1001", 1800)
    assert (poster["command"][3], poster["accept"]) == ("still", ["clip_frozen"])
    assert load_project(root).specs


@pytest.mark.parametrize(
    ("files", "lent"),
    [
        ({}, True),
        ({"remotion.config.ts": "// Config.setBrowserExecutable(x)"}, True),
        ({"remotion.config.ts": "Config.setBrowserExecutable(x)"}, False),
        ({"node_modules/.remotion/chrome-headless-shell/linux64/x": ""}, False),
    ],
)
def test_remotion_is_lent_a_browser_only_if_it_has_none(tmp_path, stand_in, files, lent):
    stand_in("npx", f"print({COMPOSITIONS!r})")
    stand_in("chromium-headless-shell")
    framegate.init(root := remotion_project(tmp_path, **files))
    assert ("--browser-executable={chromium}" in written_scenes(root)["Promo"]["command"]) == lent


@pytest.mark.parametrize(
    ("code", "words"), [("sys.exit('no root')", "no root"), ("", "lists no compositions")]
)
def test_a_tool_that_lists_nothing_is_an_error(tmp_path, stand_in, code, words):
    stand_in("npx", code)
    with pytest.raises(framegate.FramegateError, match=words):
        framegate.init(root := remotion_project(tmp_path))
    assert not (root / "framegate.toml").exists()


@pytest.mark.parametrize(
    "files",
    [
        {"package.json": {"devDependencies": {"@remotion/cli": "4"}}},
        {"index.html": FILM % ("main", "")},
        {"a.py": "from manim import *\nclass A(Scene): pass"},
    ],
)
def test_a_tool_that_is_not_installed_is_named(tmp_path, stand_in, files):
    with pytest.raises(framegate.FramegateError, match="is not installed"):
        framegate.init(write_files(tmp_path / "project", files))


def test_one_tool_that_is_missing_does_not_hide_the_scenes_of_another(tmp_path, stand_in):
    stand_in("npx", f"print({COMPOSITIONS!r})")
    result = framegate.init(remotion_project(tmp_path, **{"index.html": FILM % ("main", "")}))
    assert (len(result.scenes), list(result.left_out)) == (3, ["HyperFrames"])


def test_hyperframes_films_are_scenes_and_their_parts_are_not(tmp_path, stand_in):
    stand_in("npx", f"print('npm warn\\n', {json.dumps({'compositions': [{'duration': 2}]})!r})")
    files = {
        "package.json": {"scripts": {"render": "npx --yes hyperframes@0.9.84 render --fps=25"}},
        "index.html": FILM % ("main", "") + FILM % ("part", 'data-composition-src="./c/part.html"'),
        "c/part.html": FILM % ("part", ""),
        "c/spare.html": f"<template>{FILM % ('spare', '')}</template>",
        "c/short.html": FILM % ("short", 'data-duration="1"'),
        "other/index.html": FILM % ("main", ""),
    }
    framegate.init(root := write_files(tmp_path / "project", files))
    scenes = written_scenes(root)
    assert {name: scene["command"][4:-2] for name, scene in scenes.items()} == {
        "main": [],
        "short": ["--composition", "c/short.html"],
        "other": ["other"],
    }
    main = scenes["main"]
    assert (main["command"][:3], main["fps"]) == (["npm", "run", "render"], 25)
    assert main["env"]["HYPERFRAMES_NO_TELEMETRY"] == "1"


def test_manim_loads_only_files_that_may_hold_scenes(tmp_path, stand_in):
    film = {"is_base": False, "shows_something": True, "plays": True, "fps": 15, "suffix": ".mp4"}
    answers = {
        "base.py": [{"name": "Lesson", "is_base": True}],
        "one.py": [film | {"name": "Intro"}, {"name": "Bad", "is_base": False, "error": "no TeX"}],
        "two.py": [film | {"name": "Intro"}],
        "typo.py": "SyntaxError",
    }
    answer = f"{answers}[os.environ['PROBED_FILE']]"
    stand_in("manim", f"json.dump({answer}, open(os.environ['PROBE_ANSWER'], 'w'))")
    files = {
        "base.py": "import manim\nclass Lesson(manim.ThreeDScene): pass",
        "one.py": "from base import *\nclass Intro(Lesson): title = '\\pi'",
        "two.py": "from one import *\nclass Intro(Intro): pass",
        "typo.py": "class A(Scene):\n  def construct(self) pass",
        "upload.py": "from manim import *\nclass Logo(VGroup): pass",
    }
    result = framegate.init(root := write_files(tmp_path / "project", files))
    assert {name: scene["command"][2:4] for name, scene in written_scenes(root).items()} == {
        "Intro": ["one.py", "{scene}"],
        "two.Intro": ["two.py", "Intro"],
    }
    assert list(result.left_out) == ["Bad in one.py", "typo.py"]
