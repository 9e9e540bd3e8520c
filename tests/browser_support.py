"""For tests that need Chromium or npm: without them they skip, and say why.

Where FRAMEGATE_REQUIRE_BROWSER=1, they fail instead.
"""

import os
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import pytest

from framegate.commands.setup import describe_chromium
from framegate.errors import FramegateError
from framegate.sources.web.browser import LAUNCH_ARGV, find_chromium
from framegate.stage.npm import NpmFile


def lacking(reason):
    if os.environ.get("FRAMEGATE_REQUIRE_BROWSER") == "1":
        pytest.fail(reason, pytrace=False)
    pytest.skip(reason)


@cache
def _why_no_chromium():
    try:
        describe_chromium()
    except FramegateError as error:
        return str(error)
    return None


def need_chromium():
    if reason := _why_no_chromium():
        lacking(reason)


def need_npm_file(file: NpmFile) -> Path:
    try:
        return file.fetch()
    except FramegateError as error:
        return lacking(str(error))


@contextmanager
def plain_browser(argv=LAUNCH_ARGV):
    """Yield a synchronous Playwright browser, on the real clock."""
    need_chromium()
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_chromium(), args=argv)
