"""`measure`: one clip, with no project."""

from collections.abc import Iterable
from fractions import Fraction
from os import PathLike, fspath
from pathlib import Path
from typing import Literal

from framegate.errors import FramegateError
from framegate.model.notation import parse_rate
from framegate.model.results import Measurement
from framegate.model.settings import Scene
from framegate.model.spec import SceneSpec
from framegate.model.wording import nearest
from framegate.panel import declarations
from framegate.panel.encode_side import PERCEPTUAL_METRICS
from framegate.pipeline.context import Progress, RunContext, ignore_progress
from framegate.pipeline.scene import judge
from framegate.sources.resources import SharedResources


def measure(
    source: str | PathLike[str],
    video: str | PathLike[str] | None = None,
    *,
    sound: str | PathLike[str] | None = None,
    fps: float | str | Fraction | None = None,
    palette: Iterable[str] = (),
    matte: str = "#000000",
    metrics: Iterable[Literal["vmaf", "cambi"]] = (),
    pictures: bool = False,
    progress: Progress = ignore_progress,
) -> Measurement:
    """Measure a folder, glob or video of frames against `video`, or against framegate's encode.

    A lossy video without a `video` is a finished file, and is measured as itself.
    `sound` is the mix that went into the video.
    `metrics` adds libvmaf's scores, and `pictures` the worst frames for a report.
    """
    scene = Scene(
        frames=fspath(source),
        video=None if video is None else fspath(video),
        sound=None if sound is None else fspath(sound),
        fps=None if fps is None else str(parse_rate(fps)),
        palette=tuple(palette.split(",") if isinstance(palette, str) else palette),
        matte=matte,
        metrics=tuple(metrics),
    )
    for name in set(scene.metrics) - PERCEPTUAL_METRICS.keys():
        raise FramegateError(
            f'"{name}" is not an optional metric. {nearest(name, PERCEPTUAL_METRICS)}'
        )
    spec = SceneSpec(Path(source).absolute().name, Path(), scene)
    with (
        SharedResources() as resources,
        (context := RunContext(resources, progress=progress)).open(spec) as clip,
    ):
        result = judge(spec, clip, context, gated=False, pictures=pictures)
    judged = Path(video).name if video else spec.name
    return Measurement(judged, result.block, declarations(), result.assets)
