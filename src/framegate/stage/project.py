"""The demo: an ordinary project whose scenes are the reference stage's."""

import json
import re
from importlib import import_module, resources
from pathlib import Path
from typing import Literal, NamedTuple, get_args

from framegate.errors import FramegateError
from framegate.files import write_atomically

Painter = Literal["svg", "pixi"]
SIGNATURE = "# The framegate demo, drawn by the {painter} painter."
FPS = 24


class Drawn(NamedTuple):
    """A scene that has a file of its own. One without pins is only a shot of another."""

    name: str
    duration: float
    pin: list[float]


DRAWN = (
    Drawn("aa_probe", 1.0, [0.0, 0.5]),
    Drawn("graded_field", 1.0, [0.0, 0.5]),
    Drawn("saturated_outline", 1.0, [0.0, 0.5]),
    Drawn("single_character", 1.0, [0.0, 0.5]),
    Drawn("sprite", 1.0, [0.0, 0.5]),
    Drawn("sunset", 0.5, []),
    Drawn("moonrise", 0.5, []),
)
SHOTS = ["sunset", "moonrise"]


def write_demo(folder: Path, painter: Painter) -> None:
    """Write the demo project. In a folder that holds it already, edited files stay as they are."""
    project_file = folder / "framegate.toml"
    try:
        if _may_write(project_file, painter):
            write_atomically(project_file, _project_text(painter).encode())
        for scene in DRAWN:
            copy = folder / "scenes" / f"{scene.name}.py"
            if not copy.exists():
                original = resources.files("framegate.stage.scenes") / copy.name
                write_atomically(copy, original.read_bytes())
        if not (folder / ".gitignore").exists():
            write_atomically(folder / ".gitignore", b"__pycache__/\n")
    except OSError as error:
        raise FramegateError(f"cannot write the demo in {folder}: {error.strerror}.") from error


def _may_write(project_file: Path, painter: Painter) -> bool:
    """Say whether the project file is to be written; refuse a folder that is not the demo's."""
    folder = project_file.parent
    if not folder.exists() or not any(folder.iterdir()):
        return True
    text = project_file.read_text("utf-8", "replace") if project_file.exists() else ""
    for former in get_args(Painter):
        if SIGNATURE.format(painter=former) not in text:
            continue
        if former != painter and text != _project_text(former):
            raise FramegateError(
                f"{project_file} is an edited demo for the {former} painter. "
                f"Name another folder for the {painter} one."
            )
        return bool(former != painter)
    raise FramegateError(f"{folder} holds other files. Name a new or empty folder for the demo.")


def _project_text(painter: Painter) -> str:
    defaults: dict[str, object] = {"fps": FPS}
    if painter == "pixi":
        defaults["size"] = [320, 240]
    tables = [
        SIGNATURE.format(painter=painter) + "\n"
        "# Change something in scenes/, then see what `framegate check` makes of it.\n",
        _table("defaults", defaults) + "knobs = { antialias = true, scale = 1 }\n",
        *(_scene_table(scene, painter) for scene in DRAWN if scene.pin),
        _table(
            "scenes.multi_shot", {"shots": SHOTS, "pin": [0.25, 0.75], "palette": _palette(*SHOTS)}
        ),
        "# Shots without pins are parts of multi_shot, and are not run by themselves.",
        *(_scene_table(scene, painter) for scene in DRAWN if not scene.pin),
    ]
    return "\n".join(tables)


def _scene_table(scene: Drawn, painter: Painter) -> str:
    file = f"scenes/{scene.name}.py"
    keys: dict[str, object]
    if painter == "svg":
        keys = {"python": f"{file}:draw"}
    else:
        build = ["{python}", "-m", "framegate.stage.pixi", file, "{out}"]
        timing = ["--fps={fps}", "--duration={duration}"]
        keys = {"command": build + timing, "page": "{out}/index.html"}
    keys |= {"duration": scene.duration, "pin": scene.pin}
    if scene.pin:
        keys["palette"] = _palette(scene.name)
    return _table(f"scenes.{scene.name}", keys)


def _table(name: str, keys: dict[str, object]) -> str:
    return f"[{name}]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in keys.items())


def _palette(*scenes: str) -> list[str]:
    """Return the colours that the scenes' first frames name, sprites included."""
    shapes = [import_module(f"framegate.stage.scenes.{name}").shapes(0) for name in scenes]
    return list(dict.fromkeys(re.findall(r"#[0-9a-f]{6}", repr(shapes))))
