"""Checks of 1080p pages and SVG, beside plain loops that only draw the frames."""

import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil
from harness import FRAMEGATE, Figure, cost_of

SCENES = Path(__file__).parent / "drawn"
PEER = [sys.executable, Path(__file__).parent / "drawn_peers.py"]
CHECK = [*FRAMEGATE, "check"]
SECONDS, FPS = 6, 30
ROWS = (
    ("ticker.html", "DOM page, always moving", 4),
    ("slides.html", "DOM page, still half of the time", 4),
    ("chart.html", "2D canvas page", 4),
    ("shards.html", "WebGL page", 4),
    ("orbits.py", "SVG scene", 1.6),
)


def measure(work: Path) -> Iterator[Figure]:
    for name, what, target in ROWS:
        scene = _blessed(work / Path(name).stem, name)
        ours = cost_of(CHECK, cwd=scene.parent)
        peer = cost_of([*PEER, scene, SECONDS * FPS, FPS], repeat=1)
        loop = "resvg_py" if scene.suffix == ".py" else "Playwright screenshots"
        yield Figure(
            f"Unchanged check of a 1080p {what}, against a loop of {loop}",
            peer.seconds / ours.seconds,
            "×",
            at_least=target,
            detail=f"{ours.seconds:.1f} s against {peer.seconds:.1f} s for {SECONDS * FPS} frames",
        )
        together = f"{_peak_of_all_mb(scene.parent):.0f} MB with all the processes that it starts"
        yield Figure("Its peak memory", ours.peak_mb, "MB", at_most=500, detail=together)
        if name == "ticker.html":
            yield from _failing(scene, ours.seconds)


def _blessed(folder: Path, name: str) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    source = f'python = "{name}:draw"' if name.endswith(".py") else f'page = "{name}"'
    keys = f"{source}\nsize = [1920, 1080]\nduration = {SECONDS}\nfps = {FPS}\n"
    (folder / "framegate.toml").write_text(f"[scenes.scene]\n{keys}")
    shutil.copy(SCENES / name, folder)
    for command in ([*FRAMEGATE, "bless", "--reason", "benchmark"], CHECK):  # it fills the cache
        cost_of(command, cwd=folder, repeat=1)
    return folder / name


def _failing(page: Path, passing: float) -> Iterator[Figure]:
    blessed, prices = page.read_text(), iter(range(20, 99))

    def edit() -> None:  # each time in a new way, or the cache would know the frames
        page.write_text(blessed.replace("$19", f"${next(prices)}"))

    cost = cost_of(CHECK, cwd=page.parent, status=1, before=edit)
    what = "A failing check of that page, with naming and the review page, against a passing one"
    detail = f"{cost.seconds:.1f} s against {passing:.1f} s; every frame changed"
    yield Figure(what, cost.seconds / passing, "×", at_most=2, detail=detail)
    yield Figure("Its peak memory", cost.peak_mb, "MB", at_most=650, detail="with the own encode")


def _peak_of_all_mb(folder: Path) -> float:
    """Sum the proportional set sizes, so that memory that processes share is counted once."""
    check, peak = psutil.Popen(CHECK, cwd=folder, stdout=subprocess.DEVNULL), 0
    while check.poll() is None:
        with suppress(psutil.Error):
            family = [check, *check.children(recursive=True)]
            peak = max(peak, sum(each.memory_full_info().pss for each in family))
        time.sleep(0.2)
    return peak / 2**20
