"""`init` on web pages and Lottie files, in a real browser."""

import shutil
from pathlib import Path

import pytest
from browser_support import lacking, need_chromium
from init_support import write_files, written_scenes
from support import edit

import framegate
from framegate.project.discovery import Search, pages

STYLE = """body { margin: 0; width: 96px; height: 64px }
i { display: block; height: 9px; background: red; animation: grow %s linear }
@keyframes grow { from { width: 0 } to { width: 96px } }"""


@pytest.fixture(autouse=True)
def _short_trials(monkeypatch):
    need_chromium()
    monkeypatch.setattr(pages, "_TRIAL_SECONDS", 4)
    monkeypatch.setattr(pages, "_ENDLESS_SECONDS", 2)


def test_pages_that_move_become_scenes_as_long_as_they_move(tmp_path):
    files = {
        "hero/index.html": '<link rel="stylesheet" href="../bar.css"><i></i>',
        "bar.css": STYLE % "1s",
        "loop/index.html": '<link rel="stylesheet" href="/loop.css"><i></i>',
        "loop/loop.css": STYLE % "1s infinite",
        "unused.html": f"<style>{STYLE % '1s'}</style>",
        "broken.html": "<script>requestAnimationFrame(missing)</script>",
        "plain.html": "<p>Text",
    }
    result = framegate.init(write_files(tmp_path, files))
    common = {"size": [96, 64], "fps": 30}
    assert written_scenes(tmp_path) == {
        "loop": common | {"page": "loop/index.html", "duration": 2},
        "hero": common | {"page": "hero/index.html", "root": ".", "duration": 1.5},
    }
    assert list(result.left_out) == ["broken.html", "unused.html"]
    assert "loop/index.html keeps moving" in result.notes[0]


def test_a_page_may_reach_the_hosts_that_it_loads_from_but_not_those_it_links_to(tmp_path):
    files = {
        "a.html": '<a href="https://link.test/"></a><script type="module" src="a.js"></script>'
        '<script type="importmap">{"imports": {"x": "https://map.test/x.js"}}</script>',
        "a.js": 'import y from "//localhost:9/y.js"; const ns = "http://name.test/svg"',
    }
    search = Search(write_files(tmp_path, files), None, print)
    assert pages._with_what_it_loads(search, "a.html")[1] == {"map.test", "localhost:9"}


def test_a_lottie_file_goes_from_init_to_a_caught_change(tmp_path):
    if not shutil.which("npm"):
        lacking("npm is not installed")
    (file := tmp_path / "art" / "a #1 & b.json").parent.mkdir()
    shutil.copy(Path(__file__).parents[1] / "web/pages/square.json", file)
    edit(file, '"op": 24, "w"', '"op": 6, "w"')
    assert [scene.name for scene in framegate.init(tmp_path).scenes] == ["a #1 & b"]
    framegate.bless(root=tmp_path, reason="first look")
    edit(file, "#dc143c", "#ffffff")
    assert framegate.check(root=tmp_path).outcome == "fail"
