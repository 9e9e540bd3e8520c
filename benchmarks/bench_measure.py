"""`measure`, `diff` and `run` beside their peers, and their memory."""

import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import peers
from clips import PALETTE, UHD, Clip, clip, lossless, repeated
from harness import FRAMEGATE, Cost, Figure, cost_of

_SHARE_OF_FINDINGS = """
import sys, time
import framegate
from framegate.delivery.inspector import Inspector

spent = []
def timed(method):
    def call(*arguments):
        started = time.thread_time()
        result = method(*arguments)
        spent.append(time.thread_time() - started)
        return result
    return call

for name in ("look", "add", "findings"):
    setattr(Inspector, name, timed(getattr(Inspector, name)))
framegate.measure(*sys.argv[1:])
print(100 * sum(spent) / (time.process_time() - sum(spent)))
"""


def measure(work: Path) -> Iterator[Figure]:
    short = clip(work)
    long = repeated(short, 10)
    yield from _beside_an(work, short)
    yield from _beside_libvmaf(work, short, long)
    added = subprocess.check_output(
        [sys.executable, "-c", _SHARE_OF_FINDINGS, long.frames, long.video]
    )
    yield Figure(
        "What alignment and findings add to `measure`", float(added), "% of CPU time", at_most=15
    )
    yield from _beside_odiff(work, repeated(short, 5))
    yield from _beside_x264(work, short, long)


def _measuring(source: Clip, **options) -> Cost:
    command = [*FRAMEGATE, "measure", source.frames, source.video, "--palette", PALETTE]
    return cost_of(command, **options)


def _faster(
    what: str, ours: Cost, theirs: Cost, frames: int, at_least: float | None = None
) -> Figure:
    each = " against ".join(f"{1000 * cost.seconds / frames:,.1f}" for cost in (ours, theirs))
    detail = f"{each} ms a frame, {frames:,} frames, {ours.peak_mb:.0f} MB"
    return Figure(what, theirs.seconds / ours.seconds, "× as fast", at_least, detail=detail)


def _beside_an(work: Path, short: Clip) -> Iterator[Figure]:
    def an(source: Clip) -> Cost:
        return cost_of([*peers.an_command(work), source.frames, source.video, PALETTE], repeat=1)

    _measuring(short, repeat=1)  # compiles the kernels
    ours, theirs = _measuring(short), an(short)
    yield _faster("`measure` at 1080p, beside `an`", ours, theirs, short.count, 50)
    small = clip(work, size=(320, 180), count=24)
    detail = f"`an`: {an(small).seconds:.2f} s"
    yield Figure(
        "`measure`, one second at 320×180",
        _measuring(small).seconds,
        "s",
        at_most=1.5,
        detail=detail,
    )
    cache = work / "kernels"
    cold = _measuring(
        small, env={"NUMBA_CACHE_DIR": str(cache)}, before=lambda: shutil.rmtree(cache, True)
    )
    yield Figure(
        "The same, the first time", cold.seconds, "s", at_most=10, detail="kernels compile"
    )


def _beside_libvmaf(work: Path, short: Clip, long: Clip) -> Iterator[Figure]:
    def beside(what: str, source: Clip, at_least: float | None = None, frames: Path | None = None):
        repeat = 11 if source is short else 3  # one second is too brief for three to settle
        ours = _measuring(Clip(frames or source.frames, source.video, source.count), repeat=repeat)
        theirs = cost_of([*peers.SELF, "libvmaf", source.frames, source.video], repeat=repeat)
        return _faster(
            f"`measure` beside libvmaf: {what}", ours, theirs, source.count, at_least
        ), ours

    brief, brief_cost = beside("flat art, 2 s", short, 2)
    lengthy, lengthy_cost = beside("flat art, 20 s", long, 2)
    yield from (brief, lengthy)
    yield _memory("`measure` at 1080p", brief_cost, lengthy_cost, 500)
    for content in ("film", "noise", "alpha"):
        yield beside(content, repeated(clip(work, content, count=24), 5), 1.5)[0]
    deep = repeated(clip(work, pix_fmt="yuv420p10le"), 3)
    yield beside("10-bit video", deep)[0]
    thrice = repeated(short, 3)
    yield beside("a lossless video as the source", thrice, 1.5, lossless(thrice))[0]
    yield beside("64×48", repeated(clip(work, size=(64, 48), count=200), 10), 0.5)[0]
    large = clip(work, size=UHD, count=12)
    figure, longer = beside("4K", repeated(large, 10))
    yield from (figure, _memory("`measure` at 4K", _measuring(large, repeat=1), longer, 1500))


def _memory(what: str, short: Cost, long: Cost, at_most: float) -> Figure:
    detail = f"{short.peak_mb:.0f} MB at a tenth of the length"
    return Figure(f"Peak memory of {what}", long.peak_mb, "MB", at_most=at_most, detail=detail)


def _beside_odiff(work: Path, first: Clip) -> Iterator[Figure]:
    copy = work / "copy"
    shutil.copytree(first.frames, copy, dirs_exist_ok=True)
    early, other = (repeated(clip(work, start=start), 5).frames for start in (1, 100))
    for what, second, status, at_least in (
        ("equal", copy, 0, 4),
        ("one frame early", early, 1, 2),
        ("every shape elsewhere in every frame", other, 1, 2),
    ):
        ours = cost_of([*FRAMEGATE, "diff", first.frames, second], status=status)
        theirs = cost_of([*peers.odiff_command(work), first.frames, second])
        yield _faster(f"`diff` beside odiff at 1080p: {what}", ours, theirs, first.count, at_least)


def _beside_x264(work: Path, short: Clip, long: Clip) -> Iterator[Figure]:
    def running(source: Clip) -> Cost:
        project = work / "own-encode"
        project.mkdir(exist_ok=True)
        (project / "framegate.toml").write_text(f"[scenes.clip]\nframes = '{source.frames}'\n")
        cost_of([*FRAMEGATE, "bless", "--reason", "benchmark"], cwd=project, repeat=1)
        return cost_of([*FRAMEGATE, "run", "--no-cache"], cwd=project)

    ours = running(long)
    alone = float(subprocess.check_output([*peers.SELF, "x264", long.frames]))
    detail = f"{ours.seconds:.1f} s against {alone:.1f} s inside the encoder, {long.count} frames"
    yield Figure(
        "`run` with its own encode, beside x264",
        ours.seconds / alone,
        "× as long",
        at_most=1.25,
        detail=detail,
    )
    yield _memory("`run` at 1080p", running(short), ours, 650)
    encoder = cost_of([*peers.SELF, "x264_streaming", long.video], repeat=1)
    yield Figure("Peak memory of that x264 alone", encoder.peak_mb, "MB")
