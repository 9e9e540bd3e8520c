"""Writing frames into one video within a size, exactly or at a given quantiser."""

import io
from collections.abc import Iterator
from fractions import Fraction
from itertools import chain
from typing import NamedTuple

import av
import numpy as np
from av import VideoFrame, VideoStream

from framegate.media.unpack import view_of
from framegate.pixels.canonical import alpha_of, flatten
from framegate.pixels.convert import to_planes
from framegate.pixels.frame import Pixels
from framegate.pixels.planes import PlaneFormat

WORST_QUANTISER = 51
_BT709 = _LIMITED = 1
# A constant quantiser needs no look ahead, which would double x264's time for the same size.
# Motion in whole pixels saves another fifth of it, and costs up to an eighth in size.
_QUICKLY = "b-adapt=0:weightp=0:scenecut=0:subme=0:b-pyramid=none:weightb=0"


class Attempt(NamedTuple):
    content: bytes | None  # None if it outgrew the budget
    packet_sizes: list[int]

    def size_at(self, count: int) -> float:
        """Estimate the size of so many frames. The first costs far more than the others."""
        first, *rest = self.packet_sizes
        return first + (count - 1) * (sum(rest) / len(rest) if rest else first)


class KeptEncoder:
    """It learns from each attempt whether the frames have alpha, and which depths."""

    def __init__(self, rate: Fraction) -> None:
        self._rate = rate
        self._alpha = False
        self._depths: set[int] = set()

    @property
    def can_be_exact(self) -> bool:
        """No format keeps two depths exactly."""
        return len(self._depths) < 2

    @property
    def fits_rgb24(self) -> bool:
        return not self._alpha and self._depths == {1}

    def attempt(
        self, frames: Iterator[Pixels], quantiser: int, budget: float, *, in_rgb: bool = False
    ) -> Attempt | None:
        """Quantiser 0 is exact. Return None if a frame needs another format than the first did.

        It may leave frames unread.
        """
        first, file = next(frames), io.BytesIO()
        self._learn(first)
        sizes: list[int] = []
        size, alpha = 0, self._alpha
        with av.open(file, "w", "matroska", container_options={"fflags": "+bitexact"}) as output:
            stream = self._stream(output, first, quantiser, in_rgb=in_rgb)
            layout = str(stream.codec_context.pix_fmt)
            for index, pixels in enumerate(chain([first], frames, [None])):
                frame = None
                if pixels is not None:
                    self._learn(pixels)
                    if alpha != self._alpha or not (self.can_be_exact or layout.startswith("yuv")):
                        return None
                    frame = _frame(pixels, layout)
                    frame.pts, frame.time_base = index, 1 / self._rate
                for packet in stream.encode(frame):
                    sizes.append(packet.size)
                    size += packet.size
                    output.mux(packet)
                if size > budget:
                    break
        return Attempt(file.getvalue() if max(size, file.tell()) <= budget else None, sizes)

    def _learn(self, pixels: Pixels) -> None:
        self._alpha |= pixels.shape[2] == 4
        self._depths.add(pixels.itemsize)

    def _stream(
        self, output: av.container.OutputContainer, first: Pixels, quantiser: int, *, in_rgb: bool
    ) -> VideoStream:
        height, width = first.shape[:2]
        options = {"g": "1000000", "qp": str(quantiser), "x264-params": _QUICKLY}
        if not (quantiser or self.fits_rgb24):
            codec, layout = "ffv1", "rgba64le" if first.itemsize == 2 else "bgra"
            options = {"coder": "1"}
        elif in_rgb or not quantiser:
            codec, layout = "libx264rgb", "rgb24"
            options |= {"preset": "superfast" if quantiser else "ultrafast", "coder": "cabac"}
        elif self._alpha:
            codec, layout = "libvpx-vp9", "yuva420p"
            options = {"crf": str(quantiser * 63 // WORST_QUANTISER), "b": "0", "g": "1000000"}
            options |= {"deadline": "realtime", "cpu-used": "8"}
        else:
            codec, layout = "libx264", "yuv444p" if width % 2 or height % 2 else "yuv420p"
            options |= {"preset": "superfast"}
        stream = output.add_stream(codec, self._rate, options)
        assert isinstance(stream, VideoStream)
        context = stream.codec_context
        context.width, context.height, context.pix_fmt = width, height, layout
        context.thread_count, context.thread_type = 2, "FRAME"  # fixed, so that the bytes repeat
        if layout.startswith("yuv"):
            context.colorspace, context.color_range = _BT709, _LIMITED
        return stream


def _frame(pixels: Pixels, layout: str) -> VideoFrame:
    height, width = pixels.shape[:2]
    if layout == "rgb24":
        return VideoFrame.from_ndarray(pixels, layout)
    if not layout.startswith("yuv"):
        whole = np.full((height, width, 4), np.iinfo(pixels.dtype).max, pixels.dtype)
        whole[..., : pixels.shape[2]] = pixels
        ordered = np.ascontiguousarray(whole[..., [2, 1, 0, 3]]) if layout == "bgra" else whole
        return VideoFrame.from_ndarray(ordered, layout)
    frame, shift = VideoFrame(width, height, layout), int("420" in layout)
    rgb, alpha = flatten(pixels[..., :3], (0, 0, 0)), alpha_of(pixels)
    planes = to_planes(rgb, PlaneFormat(shift_x=shift, shift_y=shift))
    samples = planes.y, planes.cb, planes.cr, 255 if alpha is None else alpha
    for target, plane in zip(frame.planes, samples, strict=False):
        view_of(target)[:] = plane
    return frame
