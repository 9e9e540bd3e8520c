"""The commands that need no project."""

from pathlib import Path
from typing import Annotated, Any

import msgspec
from typer import Argument, Option

import framegate
from framegate.cli.options import AsJson, ReportFile
from framegate.cli.output import finish, progress

Clip = Annotated[str, Argument(help="An image, a folder of frames, a glob or a video.")]


def measure(
    source: Clip,
    video: Annotated[
        str | None, Argument(help="The delivery; by default framegate's own encode.")
    ] = None,
    fps: Annotated[
        str | None, Option(metavar="RATE", help="The intended rate: 24, 29.97, 30000/1001.")
    ] = None,
    palette: Annotated[str, Option(metavar="'#rrggbb,…'", help="The intended colours.")] = "",
    matte: Annotated[
        str, Option(metavar="'#rrggbb'", help="What shows through transparency.")
    ] = "#000000",
    metric: Annotated[
        list[str] | None, Option(metavar="vmaf|cambi", help="Add one of libvmaf's scores.")
    ] = None,
    report: ReportFile = None,
    as_json: AsJson = False,
) -> None:
    """Measure one clip, and name its delivery's faults."""
    from framegate.report.terminal_panel import measurement_view

    extras: Any = metric or ()
    with progress() as shown:
        result = framegate.measure(
            source, video, fps=fps, palette=palette.replace(",", " ").split(), matte=matte,
            metrics=extras, pictures=report is not None, progress=shown,
        )  # fmt: skip
    _write(report, result)
    finish(result.outcome, as_json, result.scene, lambda: measurement_view(result))


def diff(first: Clip, second: Clip, report: ReportFile = None, as_json: AsJson = False) -> None:
    """Compare two clips on decoded pixels, exactly."""
    from framegate.report.terminal import diff_view

    with progress() as shown:
        result = framegate.diff(first, second, pictures=report is not None, progress=shown)
    _write(report, result)
    document = msgspec.structs.asdict(result) | {"outcome": result.outcome}
    del document["pictures"]
    finish(result.outcome, as_json, document, lambda: diff_view(result))


def _write(report: Path | None, result: Any) -> None:
    if report:
        framegate.write_page(report, result)
