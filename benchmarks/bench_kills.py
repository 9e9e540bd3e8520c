"""`bless` and `run`, killed at random moments. Each must leave the old state or the new, whole."""

import os
import random
import shutil
import subprocess
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from harness import FRAMEGATE, Figure, cost_of

import framegate
from framegate.compare import load_row

KILLS = 100
SCENE = """
import os, numpy
def draw(t):
    frame = numpy.full((48, 64, 3), 240, numpy.uint8)
    frame[10:30, round(t * 48) :][:, :12] = int(os.environ["SHADE"]), 40, 90
    return frame
"""
NAMES = "abcd"


def measure(work: Path) -> Iterator[Figure]:
    start, root = work / "before-kill", work / "killed"
    shutil.rmtree(start, ignore_errors=True)
    start.mkdir()
    (start / "scene.py").write_text(SCENE)
    (start / "framegate.toml").write_text(
        '[defaults]\npython = "scene.py:draw"\nduration = 0.5\n'
        + "".join(f"[scenes.{name}]\n" for name in NAMES)
    )
    for command in (["bless", "--reason", "old"], ["run"]):
        cost_of([*FRAMEGATE, *command], cwd=start, env={"SHADE": "10"}, repeat=1)
    chance = random.Random(0)
    for command, watched, state_of in (
        (["bless", "--reason", "new"], "goldens/a", _goldens),
        (["run"], "ledger", _ledger),
    ):
        began = time.monotonic()
        with _started(command, start, root, root / watched):
            writing = time.monotonic()
        ended = time.monotonic()
        states: Counter[str] = Counter()
        for attempt in range(KILLS):
            # Writing takes a small part of the time, so every second kill waits for it to begin.
            late = attempt % 2
            with _started(command, start, root, root / watched if late else None) as process:
                time.sleep(
                    chance.random() ** 2 * (ended - writing)
                    if late
                    else chance.uniform(0, ended - began)
                )
                process.kill()
            states[state_of(root)] += 1
        detail = ", ".join(f"{count} {state}" for state, count in sorted(states.items()))
        yield Figure(
            f"`{command[0]}` killed at random: whole afterwards",
            KILLS - states["broken"],
            f"of {KILLS}",
            KILLS,
            detail=detail,
        )


def _started(command: list[str], start: Path, root: Path, watched: Path | None) -> subprocess.Popen:
    """Start the command in a fresh copy, and return once it has touched `watched`."""
    shutil.rmtree(root, ignore_errors=True)
    shutil.copytree(start, root)
    untouched = watched and watched.stat().st_mtime_ns
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    env = os.environ | {"SHADE": "200"}
    process = subprocess.Popen([*FRAMEGATE, *command], cwd=root, env=env, **quiet)
    while watched and watched.stat().st_mtime_ns == untouched and process.poll() is None:
        time.sleep(0.0002)
    return process


def _goldens(root: Path) -> str:
    """Each scene must pass its gate with exactly one of the two renders."""
    from framegate.golden import Capture, compare_scene

    namespace: dict = {}
    exec(SCENE, namespace)
    passing = {name: [] for name in NAMES}
    for state, shade in (("old", "10"), ("new", "200")):
        os.environ["SHADE"] = shade
        frames = [namespace["draw"](index / 24) for index in range(12)]
        for name in NAMES:
            passing[name] += [state] * bool(
                compare_scene(Capture.of(name, frames), root=root).identical
            )
    if any(len(states) != 1 for states in passing.values()):
        return "broken"
    return " and ".join(sorted({states[0] for states in passing.values()}, reverse=True))


def _ledger(root: Path) -> str:
    try:
        rows = [load_row(path) for path in root.glob("ledger/*.json")]
        load_row(root / ".framegate/last-run.json")
    except framegate.FramegateError:
        return "broken"
    return {1: "old", 2: "new"}.get(len(rows), "broken")
