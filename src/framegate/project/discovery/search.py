"""What `init` knows about a folder, and what it has found there so far."""

import json
import math
import shlex
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path, PurePosixPath
from typing import Any

from framegate.errors import FramegateError
from framegate.golden.store import folded, label_of_file
from framegate.media.formats import read_bytes
from framegate.model.settings import Scene
from framegate.model.wording import command_line
from framegate.sources.command import with_placeholders
from framegate.sources.processes import Processes
from framegate.sources.programs import installed_chromium
from framegate.sources.resources import SharedResources
from framegate.sources.tree import visible_files

Keys = dict[str, Any]

_MOST_BYTES = 2**26  # of a file that is searched, and of what a tool prints
_USUAL_TIMEOUT = Scene().timeout
_SECONDS_PER_FRAME = 2  # a slow render on a small machine


@dataclass(frozen=True)
class Draft:
    """A scene's table, before it is written."""

    name: str
    description: str
    keys: Keys


class Search:
    def __init__(self, place: Path, resources: SharedResources, say: Callable[[str], None]) -> None:
        self.place, self.root = place, place.resolve()  # as the user wrote it, and in full
        self.resources, self.say = resources, say
        own = (n for n in visible_files(self.root) if n.isprintable() and not _is_golden(n))
        self._files = sorted(own, key=lambda name: (name.count("/"), name))
        self.drafts: list[Draft] = []
        self.left_out: dict[str, str] = {}  # what looked like a scene, and why it is not one
        self.notes: list[str] = []
        self.new_files: dict[str, str] = {}  # those that the scenes need, with their text

    def files(self, *suffixes: str) -> list[str]:
        """Return the paths that end so, in any letter case, those nearest the top first.

        What lies in a folder that was left out is left out with it.
        """
        elsewhere = tuple(f"{folder}/" for folder in self.left_out)
        ending_so = (name for name in self._files if name.lower().endswith(suffixes))
        return [name for name in ending_so if not name.startswith(elsewhere)]

    def text(self, name: str) -> str:
        """Return a file's text, or nothing if it cannot be read."""
        with suppress(FramegateError):
            return read_bytes(self.root / name, _MOST_BYTES).decode("utf-8-sig", "replace")
        return ""

    def json(self, name: str) -> dict[str, Any]:
        """Return a file's JSON object, or an empty one if it holds anything else."""
        with suppress(ValueError, RecursionError):
            if isinstance(found := json.loads(self.text(name)), dict):
                return found
        return {}

    def run(self, argv: Sequence[str], env: Mapping[str, str] = {}) -> str:
        """Run a command as a scene would, and return what it printed."""
        words = [with_placeholders(word, {}) for word in argv]
        variables = {name: with_placeholders(value, {}) for name, value in env.items()}
        processes = self.resources.shared(Processes)
        return processes.run(words, self.root, variables, _USUAL_TIMEOUT, _MOST_BYTES)

    def announce(self, purpose: str, argv: Sequence[str]) -> None:
        self.say(f"{purpose}: {shlex.join(argv)}")

    def add(self, names: Sequence[str], description: str, keys: Keys) -> None:
        """Add a scene under the first of `names` that is free, or else a numbered one."""
        taken = {folded(draft.name) for draft in self.drafts}
        numbered = (f"{names[0]}-{number}" for number in range(2, len(taken) + 3))
        name = next(n for n in (*names, *numbered) if n.strip() and folded(n) not in taken)
        # With `{scene}` in place of its own name, one command can serve all of a tool's scenes.
        if "command" in keys and name != names[0]:
            keys = keys | {"command": [names[0] if w == "{scene}" else w for w in keys["command"]]}
        self.drafts.append(Draft(name, description, keys))

    def about(self, error: FramegateError) -> str:
        """Return an error's words, with paths as the project file has them."""
        return str(error).replace(str(self.root / "_")[:-1], "")

    def point_to(self, folder: str, tool: str) -> None:
        """A project with packages of its own needs its commands to run in its own folder."""
        command = command_line("init", names=[str(self.place / folder)])
        self.left_out[folder] = f"It is a {tool} project of its own. Run: {command}"

    def note(self, words: str) -> None:
        if words not in self.notes:
            self.notes.append(words)

    def lends_chromium(self, tool: str) -> bool:
        """For a tool that has no browser yet: tell whether an installed one saves a download."""
        if program := installed_chromium():
            self.note(
                f"{tool} has no browser of its own here, so it will use {program}. "
                "On a machine without one, it downloads its own."
            )
        return bool(program)


def names_for(path: str) -> list[str]:
    """Return names for a file's or folder's scene, from short to certain."""
    place = PurePosixPath(path)
    if place.stem == "index" and place.parent.name:
        return names_for(str(place.parent))
    whole = [str(place.with_suffix("")), path] if place.name else []
    return [place.stem or "main", *(name.replace("/", "-") for name in whole)]


def as_argument(path: str) -> str:
    return f"./{path}" if path.startswith("-") else path


def video_keys(file: str, rate: Fraction, seconds: float) -> Keys:
    """Return the keys of a renderer's scene that is judged by its video alone, in one render."""
    timeout = math.ceil(seconds * rate) * _SECONDS_PER_FRAME
    slow = {"timeout": min(timeout, 1_000_000)} if timeout > _USUAL_TIMEOUT else {}
    return {"frames": file, "match": "visual", "fps": rate} | slow


def still_keys(file: str) -> Keys:
    return {"frames": file, "match": "visual", "accept": ["clip_frozen"]}


def length(seconds: float, rate: Fraction) -> str:
    return f"{round(seconds, 2):g} s at {round(float(rate), 3):g} fps"


def _is_golden(name: str) -> bool:
    *folders, file = name.split("/")
    return "goldens" in folders and label_of_file(file) is not None
