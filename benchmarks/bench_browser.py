"""The page source: the PixiJS stage's speed, and repeatability."""

import sys
from collections.abc import Iterator
from pathlib import Path

from harness import FRAMEGATE, Figure, cost_of

from framegate.sources.resources import SharedResources
from framegate.stage.pixi import PIXI
from framegate.stage.project import write_demo

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from web_support import KINDS, digests_with_delays, spec_of_kind

SCENES, RUNS = 6, 8


def measure(work: Path) -> Iterator[Figure]:
    PIXI.fetch()
    yield _stage(work / "pixi-demo")
    with SharedResources() as resources:
        yield _repeatability(work / "kinds", resources)


def _stage(folder: Path) -> Figure:
    write_demo(folder, "pixi")
    cost_of([*FRAMEGATE, "bless", "--reason", "benchmark"], cwd=folder, repeat=1)
    seconds = cost_of([*FRAMEGATE, "run"], cwd=folder).seconds
    detail = f"`framegate run` on {SCENES} scenes of 24 frames takes {seconds:.1f} s"
    what = "PixiJS scene rendered, gated and measured"
    return Figure(what, seconds / SCENES, "s", at_most=1.5, detail=detail)


def _repeatability(folder: Path, resources: SharedResources) -> Figure:
    steady = [
        kind
        for kind in KINDS
        if len(set(digests_with_delays(spec_of_kind(kind, folder), resources, RUNS))) == 1
    ]
    what = f"Kinds of page with identical pixels in {RUNS} runs, with real delays"
    return Figure(what, len(steady), "kinds", at_least=len(KINDS), detail=", ".join(steady))
