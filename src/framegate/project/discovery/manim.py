"""Manim: a scene for each class that Manim can render."""

import ast
import os
import re
import shutil
import tempfile
import warnings
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib import resources
from importlib.metadata import distributions
from pathlib import Path

import msgspec

from framegate.errors import FramegateError
from framegate.model.notation import parse_rate
from framegate.model.wording import listed
from framegate.project.discovery.search import (
    Search,
    as_argument,
    length,
    names_for,
    still_keys,
    video_keys,
)
from framegate.threads import cores

_IMPORTS_MANIM = re.compile(r"^[ \t]*(from|import) +manim(_\w+)?\b", re.MULTILINE)
_PROBE = "manim_probe.py"


class _Listed(msgspec.Struct):
    """A class, as the probe reports it."""

    name: str
    is_base: bool
    error: str | None = None
    shows_something: bool = False
    plays: bool = False
    only_waits: bool = False
    seconds: float = 0
    fps: float = 0
    suffix: str = ""
    can_be_seeded: bool = False


def add_scenes(search: Search) -> bool:
    """Tell whether this is a Manim project."""
    scripts = search.files(".py")
    if not any(_IMPORTS_MANIM.search(search.text(file)) for file in scripts):
        return False
    if not (files := _files_with_scenes(search, scripts)):
        return False
    program = _program(search.root)
    search.say(f"Asking Manim for the scenes in {listed(files)}, with their animations skipped")
    pool = ThreadPoolExecutor(cores())
    try:
        listings = list(pool.map(partial(_listing, search, program), files))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)  # an interrupt must not wait for Manim
    for file, listing in zip(files, listings, strict=True):
        if isinstance(listing, str):
            search.left_out[file] = f"Manim could not load it: {listing}"
            continue
        for scene in listing:
            if scene.shows_something:
                _add(search, program, file, scene)
            elif not scene.is_base:
                why = f"Manim stopped with {scene.error}" if scene.error else "It draws nothing."
                search.left_out[f"{scene.name} in {file}"] = why
    return True


def _add(search: Search, program: list[str], file: str, scene: _Listed) -> None:
    rate = parse_rate(scene.fps)
    output = "{out}/film" + scene.suffix
    # A fresh media folder keeps Manim from reusing what it rendered before a change.
    flags = ["--silent", "--media_dir", "{out}/media", "--output_file", "{out}/film"]
    flags += ["--seed", "0"] if scene.can_be_seeded else []
    keys = video_keys(output, rate, scene.seconds) if scene.plays else still_keys("{out}/film.png")
    search.add(
        [scene.name, *(f"{name}.{scene.name}" for name in names_for(file))],
        f"Manim scene in {file}, {length(scene.seconds, rate) if scene.plays else 'a still'}",
        {
            "command": [*program, "render", as_argument(file), "{scene}", *flags],
            "toolchain": [*program, "--version"],
            **keys,
            **({"accept": ["clip_frozen"]} if scene.only_waits else {}),
        },
    )


def _files_with_scenes(search: Search, scripts: list[str]) -> list[str]:
    """Loading a file runs it, so only those are loaded whose classes may descend from a scene."""
    classes = [(file, node) for file in scripts for node in _classes(search.text(file))]
    scenes: set[str] = set()
    while more := {node.name for _, node in classes if _may_be_a_scene(node, scenes)} - scenes:
        scenes |= more
    return list(dict.fromkeys(file for file, node in classes if _may_be_a_scene(node, scenes)))


def _classes(source: str) -> list[ast.ClassDef]:
    try:
        with warnings.catch_warnings(action="ignore"):  # TeX in a plain string is an invalid escape
            return [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.ClassDef)]
    except SyntaxError, ValueError, RecursionError:
        # Manim may run on a newer Python. If not, it will say what is wrong with the file.
        return _classes("class Unread(Scene): pass") if "def construct(" in source else []


def _may_be_a_scene(node: ast.ClassDef, scenes: set[str]) -> bool:
    bases = [ast.unparse(base).rpartition(".")[2] for base in node.bases]
    constructs = any(getattr(part, "name", None) == "construct" for part in node.body)
    return any(constructs or base in scenes or base.endswith(("Scene", "Slide")) for base in bases)


def _program(root: Path) -> list[str]:
    if any(distributions(name="manim")):
        return ["{python}", "-m", "manim"]
    for place in (".venv/bin", "venv/bin", ".venv/Scripts", "venv/Scripts"):
        if shutil.which("manim", path=root / place):
            return [f"{place}/manim"]
    if shutil.which("manim"):
        return ["manim"]
    raise FramegateError(
        "this is a Manim project, but Manim is not installed. "
        "Activate the environment that has it, then run `framegate init` again."
    )


def _listing(search: Search, program: list[str], file: str) -> list[_Listed] | str:
    """Return a file's scenes, or why it has none. Manim runs the probe on its own Python."""
    with tempfile.TemporaryDirectory(prefix="framegate-", ignore_cleanup_errors=True) as folder:
        probe, answer = Path(folder, _PROBE), Path(folder, "answer.json")
        probe.write_bytes((resources.files(__package__) / _PROBE).read_bytes())
        env = {
            "PROBED_FILE": file,
            "PROBE_ANSWER": os.fspath(answer),
            "PYTHONDONTWRITEBYTECODE": "1",
        }
        try:
            search.run([*program, "render", str(probe), "--silent", "--media_dir", folder], env)
            found: list[_Listed] | str = msgspec.json.decode(
                answer.read_bytes(), type=list[_Listed] | str
            )
        except (FramegateError, OSError) as error:
            return str(error)
        return found
