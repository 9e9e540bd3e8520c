"""HyperFrames: a scene for each composition that is a film of its own."""

import json
import os
import posixpath
import re
import shutil
from itertools import pairwise
from pathlib import Path

from framegate.errors import FramegateError
from framegate.model.notation import parse_rate
from framegate.project.discovery import npm
from framegate.project.discovery.markup import Markup
from framegate.project.discovery.search import Search, as_argument, length, names_for, video_keys

_QUIET = {"HYPERFRAMES_NO_TELEMETRY": "1", "HYPERFRAMES_NO_UPDATE_CHECK": "1"}
_BROWSER_VARIABLES = ("HYPERFRAMES_BROWSER_PATH", "PRODUCER_HEADLESS_SHELL_PATH")
_USUAL_RATE = 30
_OWN_FLAGS = ("-o", "--output", "-c", "--composition")
# `hyperframes init` installs nothing, and pins the version in the scripts of package.json.
_PINNED_VERSION = "require('./package.json').scripts.render.match(/hyperframes@(\\S+)/)[1]"


def add_scenes(search: Search) -> bool:
    """Tell whether this is a HyperFrames project."""
    films = _films(search)
    for file, (folder, _) in list(films.items()):
        if folder and (search.root / folder / "package.json").exists():
            search.point_to(folder, "HyperFrames")
            del films[file]
    if not films:
        return False
    program, flags, scripted = _program(search)
    render = ["npm", "run", "render", "--"] if scripted else [*program, "render"]
    pinned = scripted and re.search(r"@\d", program[-1])
    toolchain = ["node", "--print", _PINNED_VERSION] if pinned else [*program, "--version"]
    lent = not _has_a_browser() and search.lends_chromium("HyperFrames")
    env = _QUIET | ({"HYPERFRAMES_BROWSER_PATH": "{chromium}"} if lent else {})
    output = "{out}/film." + (_option(flags, "--format") or "mp4")
    for file, (folder, root) in films.items():
        place = [as_argument(folder)] if folder else []
        if file == posixpath.join(folder, "index.html"):
            seconds = _seconds(search, [*program, "compositions", *place, "--json"])
        else:  # HyperFrames lists only what index.html shows
            stated = re.fullmatch(r"\d+(\.\d+)?", root.get("data-duration", ""))
            seconds = float(stated[0]) if stated else 0
            place += ["--composition", as_argument(posixpath.relpath(file, folder or "."))]
        rate = parse_rate(_option(flags, "--fps", "-f") or root.get("data-fps") or _USUAL_RATE)
        keys = {"command": [*render, *place, "--output", output], "toolchain": toolchain}
        search.add(
            [root["data-composition-id"] or "main", *names_for(file)],
            f"HyperFrames composition in {file}, {length(seconds, rate)}",
            keys | video_keys(output, rate, seconds) | {"env": env},
        )
    return True


def _films(search: Search) -> dict[str, tuple[str, dict[str, str]]]:
    """Return each film's file, with its project's folder and its root element's attributes."""
    texts = ((file, search.text(file)) for file in search.files(".html"))
    marked = {file: Markup(text) for file, text in texts if "data-composition-id" in text}
    folders = [posixpath.dirname(f) for f in marked if posixpath.basename(f) == "index.html"]
    films, parts = {}, set()
    for file, markup in marked.items():
        around = [each for each in folders if not each or file.startswith(each + "/")]
        for folder in around[-1:]:
            for element in markup.having("data-composition-src"):
                parts.add(
                    posixpath.normpath(posixpath.join(folder, element["data-composition-src"]))
                )
            for root in markup.having("data-composition-id", templates=False)[:1]:
                films[file] = folder, root
    return {file: film for file, film in films.items() if file not in parts}


def _program(search: Search) -> tuple[list[str], list[str], bool]:
    """Return how to start HyperFrames, the flags of the script `render`, and whether to use it."""
    package = search.json("package.json")
    installed = npm.is_installed_for(search.root, "hyperframes")
    if npm.depends_on(package, "hyperframes") and not installed:
        raise npm.not_installed("HyperFrames", "npm install")
    own = [*npm.NPX, "hyperframes"] if installed else ["hyperframes"]
    words = dict(npm.plain_scripts(package)).get("render", [])
    if "render" in words:
        program, flags = words[: words.index("render")], words[words.index("render") + 1 :]
        if program and re.fullmatch(r"hyperframes(@\S+)?", program[-1]):
            only_flags = not flags or flags[0].startswith("-")
            scripted = only_flags and not _option(flags, *_OWN_FLAGS)
            return program if program[1:] else own, flags if scripted else [], scripted
    if not installed and not shutil.which("hyperframes"):
        raise npm.not_installed("HyperFrames", "npm install --save-dev hyperframes")
    return own, [], False


def _option(flags: list[str], *names: str) -> str | None:
    words = [part for flag in flags for part in flag.split("=", 1)]
    return next((value for name, value in pairwise(words) if name in names), None)


def _seconds(search: Search, listing: list[str]) -> float:
    search.announce("Asking HyperFrames for its compositions", listing)
    try:
        printed = search.run(listing, _QUIET)
        listed, _ = json.JSONDecoder().raw_decode(printed, printed.index("{"))
        return float(listed["compositions"][0]["duration"])
    except FramegateError as error:
        raise FramegateError(f"HyperFrames could not list its compositions: {error}") from error
    except (ValueError, LookupError, TypeError) as error:
        raise FramegateError(f"HyperFrames listed no composition: {printed[-500:]}") from error


def _has_a_browser() -> bool:
    downloads = (Path.home() / ".cache" / "hyperframes" / "chrome").glob("*/*/*")
    return any(map(os.environ.get, _BROWSER_VARIABLES)) or any(downloads)
