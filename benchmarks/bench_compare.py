"""`compare` and `--help` as whole processes, and how `compare` grows with a row."""

import time
from collections.abc import Iterator
from pathlib import Path

from harness import FRAMEGATE, Figure, cost_of
from msgspec.structs import replace

from framegate.compare import compare, format_comparison, load_row
from framegate.ledger.codec import dump_row

_PROJECT = '[scenes.slide]\npython = "slide.py:draw"\nduration = 0.5\npalette = ["#fff"]\n'
_SCENE = """
import numpy as np

def draw(t):
    frame = np.full((48, 64, 3), 255, np.uint8)
    frame[12:30, round(72 * t) : round(72 * t) + 12] = (168, 50, 73)
    return frame
"""


def measure(work: Path) -> Iterator[Figure]:
    rows = _rows_of(work, (6, 100, 1000, 10_000))
    started = cost_of([*FRAMEGATE, "--help"], repeat=5)
    yield Figure("`--help`, as a process", started.seconds, "s", at_most=0.4)
    small = cost_of([*FRAMEGATE, "compare", rows[6], rows[6]], repeat=5)
    yield Figure("`compare` of 6 scenes, as a process", small.seconds, "s", at_most=0.4)
    large = cost_of([*FRAMEGATE, "compare", rows[1000], rows[1000]])
    size = f"rows of {rows[1000].stat().st_size / 1e6:.1f} MB; peak memory {large.peak_mb:.0f} MB"
    yield Figure("`compare` of 1,000 scenes, as a process", large.seconds, "s", detail=size)
    larger = cost_of([*FRAMEGATE, "compare", rows[10_000], rows[10_000]])
    yield Figure(
        "The same for 10,000 scenes",
        larger.seconds / large.seconds,
        "× as long",
        at_most=15,
        detail=f"10 is linear; peak memory {larger.peak_mb:.0f} MB",
    )
    yield Figure(
        "`compare` through Python, 1,000 scenes beside 100",
        _cpu_seconds(rows[1000]) / _cpu_seconds(rows[100]),
        "× as long",
        at_most=15,
        detail="CPU time without start-up, under Python's default garbage collector",
    )


def _rows_of(work: Path, counts: tuple[int, ...]) -> dict[int, Path]:
    """Measure one real scene, and repeat its block to make rows of each size."""
    (work / "framegate.toml").write_text(_PROJECT)
    (work / "slide.py").write_text(_SCENE)
    for command in (["bless", "--reason", "benchmark"], ["run", "--out", "one.json"]):
        cost_of([*FRAMEGATE, *command], cwd=work, repeat=1)
    row = load_row(work / "one.json")
    paths = {count: work / f"{count}.json" for count in counts}
    for count, path in paths.items():
        scenes = {f"scene{number}": row.scenes["slide"] for number in range(count)}
        path.write_bytes(dump_row(replace(row, scenes=scenes)))
    return paths


def _cpu_seconds(path: Path) -> float:
    def once() -> float:
        started = time.process_time()
        format_comparison(compare(load_row(path), load_row(path)))
        return time.process_time() - started

    return min(once() for _ in range(3))
