"""The `pixi` painter: a web page that draws a scene's shapes with PixiJS."""

from collections.abc import Callable
from importlib import resources
from pathlib import Path

import msgspec

from framegate.stage.npm import NpmFile
from framegate.stage.shapes import HEIGHT, WIDTH, Shape

PIXI = NpmFile("pixi.js", "8.24.0", "dist/pixi.min.js")


def write_page(
    shapes: Callable[[float], list[Shape]], folder: Path, *, fps: float, duration: float
) -> None:
    """Write `index.html` and all that it loads."""
    frames = [shapes(index / fps) for index in range(round(duration * fps))]
    scene = {"width": WIDTH, "height": HEIGHT, "fps": fps, "frames": frames}
    (folder / "scene.json").write_bytes(msgspec.json.encode(scene))
    (folder / "pixi.min.js").write_bytes(PIXI.fetch().read_bytes())
    for name in ("index.html", "painter.js"):
        (folder / name).write_bytes((resources.files(__name__) / name).read_bytes())
