"""A video that serves as the source of frames, not as their delivery.

Goldens rest on these pixels, so they follow from the first video stream and its own tags alone.
"""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from pathlib import Path

import numpy as np
from av import VideoFrame

from framegate.errors import FramegateError
from framegate.media.clip import Clip, Renderer
from framegate.media.info import VideoInfo
from framegate.media.unpack import pixels_of
from framegate.media.video import Video, open_video
from framegate.pixels.frame import Frame, Pixels


def clip_of_video(path: Path) -> Clip:
    """A lossy encoder's choices shaped the pixels, so its identity is the renderer's build."""
    with open_video(path, first_stream=True) as video:
        info = video.info
    if info.rotation % 90:
        raise FramegateError(
            f"{path} is displayed turned by {info.rotation}°, which has no exact pixels. "
            "Remove the rotation."
        )
    rate = intended_rate(info)
    renderer, finished = Renderer("frames", _lossy_encoder(info)), None if info.lossless else path
    return Clip(partial(_frames, path), None, rate, renderer, rereads=True, finished=finished)


def intended_rate(info: VideoInfo) -> Fraction | None:
    """A GIF counts in hundredths of a second, too coarse to tell the rate that was meant."""
    return None if info.settings["codec"] == "gif" else info.rate


def _frames(path: Path) -> Iterator[Frame]:
    with open_video(path, first_stream=True) as video:
        for index, frame in enumerate(video.frames()):
            yield Frame(f"frame {index}", partial(_displayed, frame, video))


def _displayed(frame: VideoFrame, video: Video) -> Pixels:
    turned = np.rot90(pixels_of(frame, video.stored_format), video.info.rotation // 90)
    return np.ascontiguousarray(turned[:, ::-1] if video.info.mirrored else turned)


def _lossy_encoder(info: VideoInfo) -> str:
    if info.lossless:
        return ""
    threads = f", threads={info.encoder_threads}" if info.encoder_threads else ""
    return f"{info.encoder_build or info.settings['codec']}{threads}"
