"""Keeping every blessed frame in one small video: lossless if that fits, or as good as fits."""

import hashlib
import io
import math
from collections.abc import Iterator
from fractions import Fraction
from itertools import chain

import av
import numpy as np
from av import VideoFrame, VideoStream

from framegate.golden.record import KeptClip
from framegate.media.clip import Clip
from framegate.media.unpack import view_of
from framegate.pixels.canonical import alpha_of, flatten
from framegate.pixels.convert import to_planes
from framegate.pixels.frame import Pixels
from framegate.pixels.planes import PlaneFormat
from framegate.threads import in_order

_BEST_CRF, _USUAL_CRF, _WORST_CRF = 12, 23, 51
_CRF_TO_HALVE, _CRF_WORTH_A_PASS = 7, 3
_LOSSLESS_OVER_USUAL = 8  # how many times larger a lossless clip of flat art is
_AIM, _WASTEFUL = 0.75, 0.3  # shares of the budget
_MOST_ATTEMPTS = 8
_BT709 = _LIMITED = 1


class Keeper:
    """Each attempt takes a pass over the frames. A caller may `offer` those that it makes."""

    def __init__(self, rate: Fraction, keep_mb: float) -> None:
        self._rate, self._keep_mb, self._budget = rate, keep_mb, keep_mb * 1e6
        self._attempts_left = _MOST_ATTEMPTS if keep_mb else 0
        self._alpha = self._deep = False
        self._crf: int | None = None  # of the next attempt; None is lossless
        self._quantiser = 0  # of an attempt without a CRF
        self._too_large = -1  # the highest CRF that did not fit
        self._fitted: int | None = None  # the CRF of the best copy so far
        self._bytes_a_frame = 0.0  # in the last attempt, if the next CRF has yet to follow from it
        self._layout = ""  # FFmpeg's pixel format, during an attempt
        self._best: tuple[KeptClip, bytes] | None = None

    def offer(self, frames: Iterator[Pixels], count: int | None) -> None:
        """Make the next attempt, if one is due. It may leave frames unread."""
        if self._bytes_a_frame and count:
            self._choose_crf(self._bytes_a_frame * count)
        if not self._attempts_left or self._bytes_a_frame:
            return
        self._attempts_left -= 1
        try:
            content = self._encoded(frames)
        except av.FFmpegError:  # such as a picture that is too large for the encoder
            self._attempts_left = 0
            return
        if content is not None:
            if self._crf is None or len(content) > _WASTEFUL * self._budget:
                self._attempts_left = 0
            digest, self._fitted = hashlib.sha256(content).hexdigest(), self._crf
            self._best = KeptClip(digest, self._crf is None, self._keep_mb), content

    def finish(self, clip: Clip, count: int) -> tuple[KeptClip, bytes] | None:
        """Return the clip and its file, unless even the coarsest encode does not fit."""
        while self._attempts_left:
            self.offer(_loaded(clip), count)
        return self._best

    def in_rgb(self, clip: Clip, quantiser: int, budget: float) -> bytes | None:
        """Return a copy in full colour, unless it outgrows the budget. Quantiser 0 is lossless."""
        self._quantiser, self._budget = quantiser, budget
        while self._crf is None and not (quantiser and (self._alpha or self._deep)):
            alpha = self._alpha
            try:
                content = self._encoded(_loaded(clip))
            except av.FFmpegError:
                return None
            if content is not None or alpha == self._alpha:
                return content
        return None

    def _choose_crf(self, size: float) -> None:
        last, self._bytes_a_frame = self._crf, 0
        if last is None:
            size /= _LOSSLESS_OVER_USUAL
        elif size > self._budget:
            self._too_large = last
        steps = math.ceil(_CRF_TO_HALVE * math.log2(size / (_AIM * self._budget)))
        lowest = max(_BEST_CRF, self._too_large + 1)
        # Grain comes back all at once below some CRF, so the estimate can be far off.
        highest = _WORST_CRF if self._fitted is None else (lowest + self._fitted) // 2
        self._crf = min(max((_USUAL_CRF if last is None else last) + steps, lowest), highest)
        if self._crf == last or self._crf > (self._fitted or math.inf) - _CRF_WORTH_A_PASS:
            self._attempts_left = 0

    def _encoded(self, frames: Iterator[Pixels]) -> bytes | None:
        """Return None, and stop early, if the file outgrows the budget or needs another format."""
        first, file = next(frames), io.BytesIO()
        self._alpha, self._deep = self._alpha or first.shape[2] == 4, first.itemsize == 2
        size = packets = 0
        with av.open(file, "w", "matroska", container_options={"fflags": "+bitexact"}) as output:
            stream = self._stream(output, first)
            for index, pixels in enumerate(chain([first], frames, [None])):
                if pixels is not None and not self._holds(pixels):
                    return None
                for packet in stream.encode(None if pixels is None else self._frame(pixels, index)):
                    size, packets = size + packet.size, packets + 1
                    output.mux(packet)
                if size > self._budget:
                    break
        size = max(size, len(file.getvalue()))
        self._bytes_a_frame = size / packets
        return file.getvalue() if size <= self._budget else None

    def _holds(self, pixels: Pixels) -> bool:
        """Tell whether this attempt's format can hold a frame, and otherwise choose the next's."""
        if self._crf is None and self._deep != (pixels.itemsize == 2):
            self._crf = _BEST_CRF  # no format keeps two depths exactly
            return False
        fits = self._alpha or pixels.shape[2] == 3
        self._alpha |= not fits
        return fits

    def _stream(self, output: av.container.OutputContainer, first: Pixels) -> VideoStream:
        height, width = first.shape[:2]
        options = {"g": "1000000"}
        if self._crf is None and (self._alpha or self._deep):
            codec, layout, options = "ffv1", "rgba64le" if self._deep else "bgra", {"coder": "1"}
        elif self._crf is None:
            codec, layout = "libx264rgb", "rgb24"
            preset = "veryfast" if self._quantiser else "ultrafast"
            options |= {"qp": str(self._quantiser), "preset": preset, "coder": "cabac"}
        elif self._alpha:
            codec, layout = "libvpx-vp9", "yuva420p"
            crf = str(self._crf * 63 // _WORST_CRF)
            options = {
                "crf": crf,
                "b": "0",
                "deadline": "realtime",
                "cpu-used": "8",
                "g": "1000000",
            }
        else:
            codec, layout = "libx264", "yuv444p" if width % 2 or height % 2 else "yuv420p"
            options |= {"crf": str(self._crf), "preset": "superfast"}
        stream = output.add_stream(codec, self._rate, options)
        assert isinstance(stream, VideoStream)
        context = stream.codec_context
        context.width, context.height, context.pix_fmt = width, height, layout
        context.thread_count, context.thread_type = 2, "FRAME"  # fixed, so that the bytes repeat
        if self._crf is not None:
            context.colorspace, context.color_range = _BT709, _LIMITED
        self._layout = layout
        return stream

    def _frame(self, pixels: Pixels, index: int) -> VideoFrame:
        height, width = pixels.shape[:2]
        if self._layout == "rgb24":
            frame = VideoFrame.from_ndarray(pixels, "rgb24")
        elif self._crf is None:
            whole = np.full(
                (height, width, 4), 0xFFFF if self._deep else 0xFF, f"u{1 + self._deep}"
            )
            whole[..., : pixels.shape[2]] = pixels
            ordered = whole if self._deep else np.ascontiguousarray(whole[..., [2, 1, 0, 3]])
            frame = VideoFrame.from_ndarray(ordered, self._layout)
        else:
            frame, shift = VideoFrame(width, height, self._layout), int("420" in self._layout)
            planes = to_planes(
                flatten(pixels[..., :3], (0, 0, 0)), PlaneFormat(shift_x=shift, shift_y=shift)
            )
            alpha = alpha_of(pixels)
            samples = planes.y, planes.cb, planes.cr, 255 if alpha is None else alpha
            for target, plane in zip(frame.planes, samples, strict=False):
                view_of(target)[:] = plane
        frame.pts, frame.time_base = index, 1 / self._rate
        return frame


def _loaded(clip: Clip) -> Iterator[Pixels]:
    return in_order(lambda frame: frame.load(), clip.frames(), clip.pixels)
