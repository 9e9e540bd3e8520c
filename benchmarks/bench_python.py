"""An unchanged `check` of a Python function that returns 1080p arrays."""

import sys
from collections.abc import Iterator
from pathlib import Path

from harness import FRAMEGATE, Figure, cost_of

COUNT = 120
SCENE = """
import numpy as np

y, x = np.mgrid[:1080, :1920]
CARD = np.full((1080, 1920, 3), (253, 243, 221), np.uint8)
WASH = np.dstack([x * 255 // 1920, y * 255 // 1080, 127 + 120 * np.sin(x / 90 + y / 70)])
GRAIN = (WASH / 2 + np.random.default_rng(0).integers(0, 12, WASH.shape)).astype(np.uint8)
SHADES, WASH = CARD / 255, WASH.astype(np.uint8)
CANVAS = np.dstack([CARD, np.full(x.shape, 255, np.uint8)])

def on(background, t, colour):
    frame, left = background.copy(), round(300 * t)
    frame[400:700, left : left + 300, :3] = colour
    return frame

def flat(t): return on(CARD, t, (238, 64, 53))
def gradient(t): return on(WASH, t, (238, 64, 53))
def grain(t): return on(GRAIN, t, (238, 64, 53))
def floats(t): return on(SHADES, t, (0.9, 0.25, 0.2))
def sliced(t): return on(CANVAS, t, (238, 64, 53))[:, :, :3]
"""
KINDS = {
    "flat": "flat art",
    "gradient": "a gradient",
    "grain": "grain",
    "floats": "flat art as floats",
    "sliced": "flat art as a slice of RGBA",
}
# The least that any exact check must do.
PLAIN = """
import hashlib, scene
for n in range({count}):
    hashlib.sha256(scene.np.ascontiguousarray(scene.{kind}(n / 24)))
"""


def measure(work: Path) -> Iterator[Figure]:
    (work / "scene.py").write_text(SCENE)
    table = '[scenes.{0}]\npython = "scene.py:{0}"\nduration = {1}\nkeep_mb = 0\n'
    (work / "framegate.toml").write_text("".join(table.format(kind, COUNT / 24) for kind in KINDS))
    for kind, content in KINDS.items():
        if not (work / "goldens" / kind).exists():
            cost_of([*FRAMEGATE, "bless", kind, "--reason", "benchmark"], cwd=work, repeat=1)
        cost_of(check := [*FRAMEGATE, "check", kind], cwd=work, repeat=1)  # warms the cache
        ours = cost_of(check, cwd=work)
        plain = cost_of([sys.executable, "-c", PLAIN.format(count=COUNT, kind=kind)], cwd=work)
        detail = f"a loop that only draws and hashes takes {1000 * plain.seconds / COUNT:.1f} ms"
        what = f"Unchanged `check` of a 1080p `python` scene: {content}"
        yield Figure(what, 1000 * ours.seconds / COUNT, "ms a frame", detail=detail)
