"""Remotion: a scene for each composition, all rendered from one bundle."""

import posixpath
import re
from collections.abc import Iterator
from itertools import takewhile
from typing import Any

from framegate.errors import FramegateError
from framegate.model.notation import parse_rate
from framegate.project.discovery import npm
from framegate.project.discovery.search import Search, length, still_keys, video_keys

_REMOTION = [*npm.NPX, "remotion"]
_TOOLCHAIN = ["node", "--print", "require('remotion/package.json').version"]
# A row of `remotion compositions`. A rate of over eight characters runs into the size beside it.
_ROW = re.compile(
    r"^(?P<id>\S+) +(?:(?P<fps>[\d.]{1,8}) *[\d.]+x[\d.]+ *\d+ \((?P<seconds>[\d.]+) sec\)"
    r"|[\d.]+x[\d.]+ *Still)\s*$",
    re.MULTILINE,
)
_OTHER_OUTPUT = ("--output", "--sequence", "--frames", "--separate-audio-to")


def add_scenes(search: Search) -> bool:
    """Tell whether this is a Remotion project."""
    package = search.json("package.json")
    if not _uses_remotion(package):
        _point_out_near_misses(search, package)
        return False
    if not npm.is_installed_for(search.root, "@remotion/cli"):
        raise npm.not_installed("Remotion", "npm install")
    calls = list(_calls(package))
    entry = [word for _, words, _ in calls for word in words[:1] if _is_entry(search, word)][:1]
    lent = not _has_a_browser(search) and search.lends_chromium("Remotion")
    browser = ["--browser-executable={chromium}"] if lent else []
    listing = [*_REMOTION, "compositions", *entry, "--log=info", *browser]
    search.announce("Asking Remotion for its compositions", listing)
    try:
        rows = list(_ROW.finditer(search.run(listing)))
    except FramegateError as error:
        raise FramegateError(f"Remotion could not list its compositions: {error}") from error
    if not rows:
        raise FramegateError("Remotion lists no compositions. Register one, then try again.")
    shared = {
        "prepare": [*_REMOTION, "bundle", *entry, "--out-dir", "{prepared}"],
        "toolchain": _TOOLCHAIN,
    }
    for row in rows:
        if row["fps"]:
            rate, seconds = parse_rate(row["fps"]), float(row["seconds"])
            suffix, flags = _as_shipped(calls, row["id"], {each["id"] for each in rows})
            command = ["render", "{prepared}", "{scene}", "{out}/film" + suffix, *flags]
            # Without a suffix, Remotion adds the one for the codec that the project has set.
            keys, what = video_keys("{out}/film.*", rate, seconds), length(seconds, rate)
        else:
            command = ["still", "{prepared}", "{scene}", "{out}/still.png", "--image-format=png"]
            keys, what = still_keys("{out}/still.png"), "a still"
        keys = shared | {"command": [*_REMOTION, *command, *browser]} | keys
        search.add([row["id"]], f"Remotion composition, {what}", keys)
    return True


def _uses_remotion(package: dict[str, Any]) -> bool:
    """An app that only embeds Remotion's player has nothing to render."""
    return npm.depends_on(package, "@remotion/cli")


def _point_out_near_misses(search: Search, package: dict[str, Any]) -> None:
    if npm.depends_on(package, "@remotion/renderer"):
        search.left_out["Remotion"] = "To list its compositions, install @remotion/cli."
    for file in search.files("/package.json"):
        if _uses_remotion(search.json(file)):
            search.point_to(posixpath.dirname(file), "Remotion")


def _calls(package: dict[str, Any]) -> Iterator[tuple[str, list[str], list[str]]]:
    """Yield the verb, the leading arguments and the flags of each script that runs Remotion."""
    for _, words in npm.plain_scripts(package):
        if "remotion" in words[:-1]:
            verb, *rest = words[words.index("remotion") + 1 :]
            arguments = list(takewhile(lambda word: not word.startswith("-"), rest))
            yield verb, arguments, rest[len(arguments) :]


def _is_entry(search: Search, word: str) -> bool:
    return bool(re.search(r"\.m?[jt]sx?$", word)) and (search.root / word).is_file()


def _as_shipped(
    calls: list[tuple[str, list[str], list[str]]], composition: str, known: set[str]
) -> tuple[str, list[str]]:
    """Return the file's suffix and the flags with which the project's own script renders this."""
    renders = [
        (arguments, flags)
        for verb, arguments, flags in calls
        if verb == "render" and not any(w in known or w.startswith(_OTHER_OUTPUT) for w in flags)
    ]
    own = [call for call in renders if composition in call[0]]
    for arguments, flags in own or [call for call in renders if known.isdisjoint(call[0])]:
        found = re.search(r"\.(mp4|mov|mkv|webm|gif)$", " ".join(arguments), re.IGNORECASE)
        return found[0] if found else "", flags
    return "", []


def _has_a_browser(search: Search) -> bool:
    configs = (search.text(f"remotion.config.{suffix}") for suffix in ("ts", "js"))
    chosen = re.search(r"^[^/\n]*setBrowserExecutable", "\n".join(configs), re.MULTILINE)
    downloads = (search.root / "node_modules" / ".remotion").glob("*/*/*")
    return bool(chosen) or "--browser-executable" in search.text("package.json") or any(downloads)
