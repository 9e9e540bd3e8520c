"""The commands that need no project."""

from pathlib import Path
from typing import Literal

import msgspec
from click import argument, command, option

import framegate
from framegate.cli import options
from framegate.cli.output import finish, progress
from framegate.model.vocabulary import Match
lazy from framegate.report.terminal import diff_view
lazy from framegate.report.terminal_panel import measurement_view


@command()
@argument("source")
@argument("video", required=False)
@option("--sound", metavar="FILE", help="The mix that went into the video, to hold its sound to.")
@option("--fps", metavar="RATE", help="The intended rate: 24, 29.97, 30000/1001.")
@option("--palette", default="", metavar="'#rrggbb,…'", help="The intended colours.")
@option("--matte", default="#000000", metavar="'#rrggbb'", help="What shows through transparency.")
@option("--metric", "metrics", multiple=True, metavar="vmaf|cambi", help="Add libvmaf's score.")
@options.report
@options.as_json
def measure(
    source: str,
    video: str | None,
    sound: str | None,
    fps: str | None,
    palette: str,
    matte: str,
    metrics: tuple[Literal["vmaf", "cambi"], ...],
    report: Path | None,
    as_json: bool,
) -> None:
    """Measure a video or its frames, and name any faults.

    SOURCE is an image, a folder of frames, a glob or a video. VIDEO is its delivery. Without
    one, a lossy video is checked as a finished file, and anything else is held to framegate's own
    encode of it.
    """
    with progress() as shown:
        result = framegate.measure(
            source, video, fps=fps, palette=palette.replace(",", " ").split(), matte=matte,
            sound=sound, metrics=metrics, pictures=report is not None, progress=shown,
        )  # fmt: skip
    if report:
        framegate.write_page(report, result)
    finish(result.outcome, as_json, result.scene, lambda: measurement_view(result))


@command()
@argument("first")
@argument("second")
@option("--match", default="exact", metavar="exact|visual", help="A visual match forgives noise.")
@options.report
@options.as_json
def diff(first: str, second: str, match: Match, report: Path | None, as_json: bool) -> None:
    """Say what differs between two images, folders or videos.

    Each is an image, a folder of frames, a glob or a video.
    The sound of two videos is compared too.
    """
    with progress() as shown:
        result = framegate.diff(
            first, second, match=match, pictures=report is not None, progress=shown
        )
    if report:
        framegate.write_page(report, result)
    document = msgspec.structs.asdict(result) | {"outcome": result.outcome}
    del document["pictures"], document["playback"], document["sounds"]
    document["differences"] = [
        *result.differences,
        *(result.sound.differences if result.sound else ()),
    ]
    finish(result.outcome, as_json, document, lambda: diff_view(result))
