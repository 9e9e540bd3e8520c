"""Every command with every source, beside the passing `check` of the same scene.

Each runs once. The passing check has a warm cache, `run` is the first after the bless, and a
failing check has never seen its frames. Python and pytest each have a passing and a failing figure.
"""

import shutil
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from harness import FRAMEGATE, Cost, Figure, cost_of
from sweep_projects import Project, Size, project, rendered, with_sound

SMALL, HD = (320, 180), (1920, 1080)
SOURCES = {
    "folder": "A folder of frames",
    "video": "A video as frames",
    "command": "A command with a video",
    "arrays": "Python arrays",
    "svg": "Python SVG",
    "page": "A page",
    "shots": "Shots",
}
LONG_SECONDS, LONG_FPS = 180, 24
BLESS, CHECK = [*FRAMEGATE, "bless", "--reason", "benchmark"], [*FRAMEGATE, "check"]
_CALL = "import framegate, sys; sys.exit(['pass', 'fail'].index(framegate.check().outcome.value))"
CHECKS = {
    "check": CHECK,
    "Python": [sys.executable, "-c", _CALL],
    "pytest": [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "framegate.toml"],
}


def measure(work: Path) -> Iterator[Figure]:
    _costs(work, project(work, "command", SMALL))  # compiles the kernels
    for size in (SMALL, HD):
        for source, what in SOURCES.items():
            scene = project(work, source, size)
            costs = _costs(work, scene)
            if source in ("folder", "video", "command"):
                costs |= _costs_without_a_project(work, source, size)
            yield _figure(f"{what}, {size[0]}×{size[1]}", scene, costs)
    yield from _three_minutes(work)


def _costs(work: Path, scene: Project) -> dict[str, Cost]:
    folder = _fresh_copy(scene.blessed, work / "project")
    once = partial(cost_of, cwd=folder, repeat=1)
    _git(folder, "init")
    costs = {"bless": once(BLESS)}
    _commit(folder)
    costs["run"] = once([*FRAMEGATE, "run"])
    costs |= {name: once(command) for name, command in CHECKS.items()}
    costs["exam"] = once([*FRAMEGATE, "exam"], status=(0, 1))
    warm = _fresh_copy(folder / ".framegate", work / "warm")
    shutil.copytree(scene.edited, folder, dirs_exist_ok=True)
    _commit(folder)
    for name, command in CHECKS.items():
        _fresh_copy(warm, folder / ".framegate")  # or the cache would know the edited frames
        costs[f"failing {name}"] = once(command, status=1)
    once([*FRAMEGATE, "run"], status=1)
    for name in ("compare", "history"):
        costs[name] = once([*FRAMEGATE, name], status=(0, 1))
    costs["bisect"] = once([*FRAMEGATE, "bisect", "HEAD~", "HEAD"], status=(0, 1))
    return costs


def _costs_without_a_project(work: Path, source: str, size: Size) -> dict[str, Cost]:
    old, new = (rendered(work, size, shift) for shift in (0, 1))
    if source == "command":
        command = [*FRAMEGATE, "measure", old / "frames", old / "film.mp4"]
        return {"measure": cost_of(command, repeat=1)}
    name, match = ("frames", "exact") if source == "folder" else ("film.mp4", "visual")
    diff = [*FRAMEGATE, "diff", "--match", match, old / name, new / name]
    return {
        "measure": cost_of([*FRAMEGATE, "measure", old / name], repeat=1),
        "diff": cost_of(diff, status=1, repeat=1),
    }


def _figure(what: str, scene: Project, costs: dict[str, Cost]) -> Figure:
    check, peer = costs["check"], cost_of(scene.peer_command, cwd=scene.blessed, repeat=1)
    times = {name: f"{cost.seconds / check.seconds:.1f}" for name, cost in costs.items()}
    commands = ("bless", "run", "exam", "measure", "diff", "bisect", "compare", "history")
    ratios = [
        f"failing {times['failing check']}",
        *(f"{way} {times[way]} and {times[f'failing {way}']}" for way in ("Python", "pytest")),
        *(f"{name} {times[name]}" for name in commands if name in times),
    ]
    largest = max(costs, key=lambda name: costs[name].peak_mb)
    detail = (
        f"{check.seconds:.1f} s, {check.peak_mb:.0f} MB. Times that: {', '.join(ratios)}. "
        f"At most {costs[largest].peak_mb:.0f} MB ({largest})"
    )
    return Figure(
        f"{what}: `check` beside {scene.peer}",
        check.seconds / peer.seconds,
        "× as long",
        detail=detail,
    )


def _three_minutes(work: Path) -> Iterator[Figure]:
    def costs(seconds: int) -> dict[str, Cost]:
        blessed, edited = (with_sound(work, HD, LONG_FPS, seconds, shift) for shift in (0, 1))
        for name in ("goldens", ".framegate"):
            shutil.rmtree(blessed / name, ignore_errors=True)
        shutil.rmtree(edited / ".framegate", ignore_errors=True)
        bless = cost_of(BLESS, cwd=blessed, repeat=1)
        _fresh_copy(blessed / "goldens", edited / "goldens")
        return {
            "`bless`": bless,
            "`check --no-cache`": cost_of([*CHECK, "--no-cache"], cwd=blessed, repeat=1),
            "A failing `check`": cost_of(CHECK, cwd=edited, status=1, repeat=1),
        }

    tenth = costs(LONG_SECONDS // 10)
    for name, cost in costs(LONG_SECONDS).items():
        yield Figure(
            f"{name} of three minutes with sound, 1080p at {LONG_FPS} fps: peak memory",
            cost.peak_mb,
            "MB",
            at_most=500,
            detail=f"{tenth[name].peak_mb:.0f} MB at a tenth of the length; "
            f"{cost.seconds:.0f} s, which is {cost.seconds / tenth[name].seconds:.1f} × as long",
        )


def _fresh_copy(source: Path, target: Path) -> Path:
    shutil.rmtree(target, ignore_errors=True)
    return shutil.copytree(source, target)


def _commit(folder: Path) -> None:
    _git(folder, "add", "--all")
    _git(folder, "commit", "--message", "Benchmark")


def _git(folder: Path, *arguments: str) -> None:
    settings = ("user.name=Benchmark", "user.email=benchmark@example.com", "core.compression=0")
    options = [word for setting in settings for word in ("-c", setting)]
    subprocess.run(["git", *options, *arguments], cwd=folder, check=True, capture_output=True)
