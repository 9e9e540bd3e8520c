import re
from pathlib import Path

import pytest
from browser_support import need_chromium, need_npm_file
from web_support import other_server

from framegate.commands.doctor import doctor
from framegate.commands.setup import describe_chromium, setup
from framegate.errors import FramegateError
from framegate.sources.web import browser
from framegate.sources.web.browser import find_chromium
from framegate.stage import npm
from framegate.stage.pixi import PIXI


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    need_npm_file(PIXI)
    monkeypatch.setattr(npm, "user_cache_path", lambda name: tmp_path / "cache")
    return tmp_path / "cache"


@pytest.fixture
def downloads(empty_cache, monkeypatch):
    """Playwright has no Chromium, and gets junk when it asks for one. Yield its connections."""
    need_chromium()
    monkeypatch.delenv("FRAMEGATE_CHROMIUM", raising=False)
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(empty_cache / "browsers"))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with other_server(b"not an archive") as (host, asked):
        monkeypatch.setenv("PLAYWRIGHT_DOWNLOAD_HOST", f"http://{host}")
        yield asked


@pytest.fixture
def on_path():
    return find_chromium() or pytest.skip("no Chromium is on PATH")


def test_setup_fetches_pixi_once_and_no_chromium_if_one_is_named(on_path, downloads, monkeypatch):
    monkeypatch.setenv("FRAMEGATE_CHROMIUM", on_path)
    first, second = [], []
    setup(first.append)
    setup(second.append)
    assert not downloads
    assert PIXI.version in PIXI.path.read_text("utf-8")
    assert [line for line in first if line not in second] == [f"Fetching {PIXI.release} from npm…"]


def test_setup_still_fetches_pixi_when_chromium_cannot_be_downloaded(downloads, monkeypatch):
    monkeypatch.setattr(browser, "PROGRAMS", ())
    with pytest.raises(FramegateError, match="could not download Chromium: Error"):
        setup(print)
    assert downloads
    assert PIXI.path.exists()


def test_a_chromium_on_path_serves_only_until_playwright_has_its_own(on_path, downloads):
    said = []
    setup(said.append)
    assert downloads
    assert "Playwright's version does not pin" in "".join(said)
    from playwright.sync_api import Error, sync_playwright

    with sync_playwright() as playwright, pytest.raises(Error) as missing:
        playwright.chromium.launch()
    own = Path(re.search(r"doesn't exist at (.+)", missing.value.message)[1])
    own.parent.mkdir(parents=True)
    own.symlink_to(on_path)
    assert describe_chromium().endswith("(installed by Playwright)")


def test_a_failed_fetch_quotes_npm_and_leaves_no_file(empty_cache, monkeypatch):
    monkeypatch.setenv("npm_config_offline", "true")
    monkeypatch.setenv("npm_config_cache", str(empty_cache / "npm's own"))
    with pytest.raises(FramegateError, match=r"could not fetch pixi\.js.*\n.*ENOTCACHED"):
        PIXI.fetch()
    assert not PIXI.path.exists()


def test_a_cache_that_cannot_be_written_is_an_error(empty_cache):
    empty_cache.touch()
    with pytest.raises(FramegateError, match="cannot keep"):
        PIXI.fetch()


def test_the_doctor_gives_a_remedy_for_each_thing_that_is_missing(empty_cache, monkeypatch):
    monkeypatch.delenv("FRAMEGATE_CHROMIUM", raising=False)
    monkeypatch.setenv("PATH", str(empty_cache))
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(empty_cache))
    needs = doctor()
    missing = {need.name for need in needs if not need.present}
    assert missing >= {"git", "Chromium", "npm", "PixiJS"}
    assert missing == {need.name for need in needs if need.remedy}
    assert {need.name for need in needs if need.required} - missing == {"PyAV", "x264", "resvg"}
    with pytest.raises(FramegateError, match=r"install Node\.js"):
        PIXI.fetch()
