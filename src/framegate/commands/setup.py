"""Fetching what web pages and the `pixi` painter need."""

import subprocess
import sys
from collections.abc import Callable

from framegate.errors import FramegateError
from framegate.sources.web.browser import (
    NoChromiumError,
    launched,
    named_chromium,
    require_playwright,
)
from framegate.stage.pixi import PIXI


def setup(say: Callable[[str], None]) -> None:
    """Install what is missing. One part's failure does not keep the other from being installed."""
    failures = []
    for install in (_install_chromium, _install_pixi):
        try:
            install(say)
        except FramegateError as error:
            failures.append(str(error))
    if failures:
        raise FramegateError("\n".join(failures))


def describe_chromium() -> str:
    """Start the Chromium that a scene would get, and say which it is."""
    named = named_chromium()
    with launched(named) as chromium:
        origin = chromium.program or "installed by Playwright"
        unpinned = "" if chromium.program == named else ", which Playwright's version does not pin"
        return f"{chromium.browser.version} ({origin}{unpinned})"


def _install_chromium(say: Callable[[str], None]) -> None:
    """Get Playwright's own even if PATH has one, since the system may update that at any time."""
    failure = None if named_chromium() else _download_chromium(say)
    try:
        found = describe_chromium()
    except NoChromiumError as error:
        raise FramegateError(
            f"{failure or error}\nInstall your system's package (on Debian, "
            "chromium-headless-shell), or set FRAMEGATE_CHROMIUM."
        ) from error
    if failure:
        say(failure)
    say(f"Chromium {found} is ready.")


def _download_chromium(say: Callable[[str], None]) -> str | None:
    """Return what went wrong, if anything. Playwright downloads nothing that it has already."""
    require_playwright()
    say("Getting the Chromium that belongs to this version of Playwright…")
    command = [sys.executable, "-m", "playwright", "install", "--only-shell", "chromium"]
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False)
    if not done.returncode:
        return None
    lines = done.stdout.decode(errors="replace").splitlines()
    cause = next((line for line in lines if line.startswith("Error")), "\n".join(lines[-5:]))
    return f"Playwright could not download Chromium: {cause}"


def _install_pixi(say: Callable[[str], None]) -> None:
    if not PIXI.path.exists():
        say(f"Fetching {PIXI.release} from npm…")
    say(f"PixiJS {PIXI.version} is ready in {PIXI.fetch().parent}.")
