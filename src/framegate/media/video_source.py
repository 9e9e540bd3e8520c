"""A video that serves as the source of frames, not as their delivery."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from pathlib import Path

import numpy as np
from av import VideoFrame

from framegate.errors import FramegateError
from framegate.media.info import VideoInfo
from framegate.media.unpack import pixels_of
from framegate.media.video import Video, open_video
from framegate.pixels.frame import Frame, Pixels


def footage_of(path: Path) -> tuple[Fraction | None, str | None, Callable[[], Iterator[Frame]]]:
    """Return a video's rate, its encoder if that is lossy, and a way to read its frames."""
    with open_video(path) as video:
        info = video.info
    if info.rotation % 90:
        raise FramegateError(
            f"{path} is displayed turned by {info.rotation}°, which has no exact pixels. "
            "Remove the rotation."
        )
    # A GIF counts in hundredths of a second, too coarse to tell the rate that was meant.
    rate = None if info.settings["codec"] == "gif" else info.rate
    return rate, _lossy_encoder(info), partial(_frames, path)


def _frames(path: Path) -> Iterator[Frame]:
    with open_video(path) as video:
        for index, frame in enumerate(video.frames()):
            yield Frame(f"frame {index}", partial(_displayed, frame, video))


def _displayed(frame: VideoFrame, video: Video) -> Pixels:
    turned = np.rot90(pixels_of(frame, video.stored_format), video.info.rotation // 90)
    return np.ascontiguousarray(turned[:, ::-1] if video.info.mirrored else turned)


def _lossy_encoder(info: VideoInfo) -> str | None:
    if info.lossless:
        return None
    threads = f", threads={info.encoder_threads}" if info.encoder_threads else ""
    return f"{info.encoder_build or info.settings['codec']}{threads}"
