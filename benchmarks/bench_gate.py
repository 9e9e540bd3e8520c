"""What the kept clip adds to a bless, and what a failure adds to a check."""

import os
import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from clips import Clip, clip, encode, flattened, repeated
from harness import FRAMEGATE, Cost, Figure, cost_of
from PIL import Image, ImageDraw

BLESS = [*FRAMEGATE, "bless", "--reason", "benchmark"]


def measure(work: Path) -> Iterator[Figure]:
    short = clip(work)
    clips = {
        "flat art, 2 s": short,
        "flat art, 20 s": repeated(short, 10),
        "film, 2 s": clip(work, "film"),
    }
    peaks = []
    for name, source in clips.items():
        root = work / "project"
        timed = partial(cost_of, cwd=root, repeat=3 if source.count < 100 else 1)
        for scene, keys in (("frames alone", ""), ("with a video", 'video = "v.mp4"')):
            bless = partial(timed, BLESS) if keys else partial(timed, BLESS, repeat=5)
            without, kept = (
                bless(before=partial(_set_up, root, source, f"{keys}\nkeep_mb = {mb}"))
                for mb in (0, 1)
            )
            what = f"`bless` with a kept clip, beside one without: {name}, {scene}"
            yield _ratio(what, kept, without, 1.5)
        check = [*FRAMEGATE, "check", "--no-cache"]
        passing = timed(check)
        _stamp(root / "frames")
        encode(flattened(root / "frames"), root / "new.mp4", "libx264", "yuv420p", crf="23").rename(
            root / "v.mp4"
        )
        failing = timed(check, status=1)
        yield _ratio(f"A failing `check` beside a passing one: {name}", failing, passing)
        peaks.append(failing.peak_mb)
    detail = f"{peaks[0]:.0f} MB at a tenth of the length"
    yield Figure("Peak memory of a failing `check` at 1080p", peaks[1], "MB", detail=detail)


def _set_up(root: Path, source: Clip, keys: str) -> None:
    shutil.rmtree(root, ignore_errors=True)
    shutil.copytree(source.frames, root / "frames", copy_function=os.link)
    os.link(source.video, root / "v.mp4")
    (root / "framegate.toml").write_text(f'[scenes.film]\nframes = "frames"\n{keys}\n')


def _stamp(frames: Path) -> None:
    """Put a disc in the last quarter of the frames."""
    files = sorted(frames.iterdir())
    for file in files[3 * len(files) // 4 :]:
        picture = Image.open(file).copy()
        ImageDraw.Draw(picture).ellipse((100, 100, 220, 220), "magenta")
        file.unlink()  # it is a link to the shared clip's frame
        picture.save(file, compress_level=1)


def _ratio(what: str, cost: Cost, beside: Cost, at_most: float | None = None) -> Figure:
    detail = f"{cost.seconds:.1f} s against {beside.seconds:.1f} s"
    return Figure(what, cost.seconds / beside.seconds, "× as long", at_most=at_most, detail=detail)
