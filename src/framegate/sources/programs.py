"""Finding the program that a command names."""

import os
import re
import shutil
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from framegate.errors import FramegateError
lazy from framegate.sources.web.browser import named_chromium

_HEADLESS_SHELLS = ("chromium-headless-shell", "chrome-headless-shell")
_BATCH_SYNTAX = re.compile(r"[&|<>^\r\n]")


def resolved(argv: Sequence[str], cwd: Path, env: Mapping[str, str]) -> list[str]:
    """Name the program that a shell in `cwd`, with this `env`, would start.

    POSIX does that by itself. Windows tries only `.exe`, which misses `npx.cmd`, and searches from
    the caller's folder along the caller's PATH.
    """
    if sys.platform != "win32":
        return list(argv)
    variables = {name.upper(): value for name, value in env.items()}
    suffixes = variables.get("PATHEXT", ".COM;.EXE;.BAT;.CMD").lower().split(";")
    name, *arguments = argv
    names = [name] if name.lower().endswith(tuple(filter(None, suffixes))) else []
    names += [name + suffix for suffix in suffixes if suffix]
    folders = [""] if re.search(r"[/\\]", name) else ["", *variables.get("PATH", "").split(";")]
    candidates = (cwd / folder.strip('"') / each for folder in folders for each in names)
    program = str(next(filter(os.path.isfile, candidates), name))
    if program.lower().endswith((".bat", ".cmd")):
        for argument in filter(_BATCH_SYNTAX.search, arguments):
            raise FramegateError(
                f'"{name}" is a batch file, so Windows would run part of the argument {argument!r} '
                "as a command. Remove & | < > ^ from it, or pass the value in `env` or in a file."
            )
    return [program, *arguments]


def installed_chromium(setting: str | None = None) -> str:
    """Return the value of `{chromium}`. If it is empty, a renderer uses a browser of its own."""
    return named_chromium(setting) or next(filter(None, map(shutil.which, _HEADLESS_SHELLS)), "")
