"""Making the video in which the review page plays two clips, and their difference, in step."""

import io
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import zip_longest

import av
import numpy as np

from framegate.media.clip import Clip, Size
from framegate.media.unpack import frame_of
from framegate.model.notation import Box
from framegate.model.playback import Playback
from framegate.pixels.canonical import blanked, flatten
from framegate.pixels.convert import to_planes
from framegate.pixels.difference import widened
from framegate.pixels.frame import Bytes, Frame, Pixels
from framegate.pixels.planes import PlaneFormat, Planes
from framegate.pixels.pooling import greatest_gaps, shrink_into
from framegate.threads import in_order, with_previous

MOST_BYTES = 4_000_000
_AIMED_SHARE = 0.6  # of `MOST_BYTES`, since an encoder that sees each frame once overshoots
_MOST_PANEL_PIXELS = 960 * 540
_FRAMES_AT_FULL_SIZE = 150  # a longer clip gets smaller panels, to bound its time and bytes
_HELD_FRAME_COST = 0.2  # of a frame in which something moves
_LONGEST_SIDE = 1280  # three panels must stay within what a phone decodes
_FASTEST_RATE = Fraction(240)  # WebM counts time in milliseconds
_BLOCK = 16  # panels are whole blocks, so that the codec smears none into the next
_NUMBER_BITS = 8
_BLACK_AND_WHITE = np.array([16, 235], np.uint8)
_MATTE = (160, 160, 160)
_FAINTEST_GREY = 128
_CODING_NOISE = 32  # code values by which a lossy copy may be off without anything having changed
_BT709 = _LIMITED = 1
_SRGB = 13

_Side = tuple[Frame | None, str | None]  # a frame and its digest, until the clip has ended
_Pair = tuple[_Side, _Side]


def playback_of(
    before: Clip,
    after: Clip,
    *,
    rate: Fraction,
    digests: tuple[Sequence[str], Sequence[str]],
    ignore: Sequence[Box] = (),
    approximate: bool = False,
) -> Playback | None:
    """Read each clip once. There is nothing to play for stills."""
    lengths = len(digests[0]), len(digests[1])
    if max(lengths) < 2 or not min(lengths):
        return None
    width, height = map(max, before.size, after.size, strict=True)
    least_delta = _CODING_NOISE if approximate else 1
    panels = _Panels((width, height), _dot(width, height, digests), ignore, least_delta)
    old, new = (
        zip(clip.frames(), known, strict=False)
        for clip, known in zip((before, after), digests, strict=True)
    )
    pairs = with_previous(zip_longest(old, new, fillvalue=(None, None)))
    rate = min(rate, _FASTEST_RATE)
    stacks = in_order(panels.unless_held, pairs, 2 * width * height)
    video = _encoded(stacks, panels.stacked_size, rate, max(lengths))
    sizes = before.size, after.size
    return Playback(
        video, float(rate), lengths, sizes, panels.dot, _FAINTEST_GREY, least_delta, approximate
    )


def playback_alone(clip: Clip, rate: Fraction, digests: Sequence[str]) -> Playback | None:
    """Return a picture that did not change, for sound to be played with."""
    return playback_of(clip, clip, rate=rate, digests=(digests, digests))


def _dot(width: int, height: int, digests: tuple[Sequence[str], Sequence[str]]) -> int:
    """A small clip is doubled, so that each of its pixels keeps a colour of its own."""
    moments = with_previous(zip_longest(*digests))
    cost = sum(_HELD_FRAME_COST if now == last else 1 for now, last in moments)
    room = _MOST_PANEL_PIXELS * min(1, math.sqrt(_FRAMES_AT_FULL_SIZE / cost))
    shrinkage = max(math.sqrt(width * height / room), max(width, height) / _LONGEST_SIDE)
    return 1 if shrinkage <= 0.25 else 2 * math.ceil(shrinkage)


@dataclass(frozen=True)
class _Panels:
    covered: Size  # by either clip
    dot: int
    ignore: Sequence[Box]
    least_delta: int

    @property
    def stacked_size(self) -> Size:
        width, height = (
            _BLOCK * math.ceil(2 * side / (self.dot * _BLOCK)) for side in self.covered
        )
        return max(width, _NUMBER_BITS * _BLOCK), 3 * height + _BLOCK

    def unless_held(self, pairs: tuple[_Pair, _Pair | None]) -> Planes | None:
        """Return nothing where both clips stand still. Digests are blind to ignored regions."""
        now, last = ([digest for _, digest in pair or ()] for pair in pairs)
        return None if now == last and not self.ignore else self._stacked(pairs[0])

    def _stacked(self, pair: _Pair) -> Planes:
        (old_frame, old_digest), (new_frame, new_digest) = pair
        width, height = self.stacked_size
        stack = np.zeros((height, width, 3), np.uint8)
        old_panel, new_panel, difference = np.split(stack[:-_BLOCK], 3)
        new = self._draw(new_frame, new_panel)
        if old_digest == new_digest and not self.ignore:
            old_panel[:] = new_panel
        else:
            old = self._draw(old_frame, old_panel)
            if old is not None and new is not None and old_digest != new_digest:
                _double_into(self._greys(old, new)[..., None], difference)
        return to_planes(stack, PlaneFormat())

    def _draw(self, frame: Frame | None, panel: Bytes) -> Pixels | None:
        if frame is None:
            return None
        pixels = frame.load()
        rgb = flatten(pixels, _MATTE)
        if self.dot == 1:
            _double_into(rgb, panel)
        else:
            shrink_into(rgb, self.dot // 2, panel)
        return pixels

    def _greys(self, old: Pixels, new: Pixels) -> Bytes:
        """What only one picture covers differs fully."""
        shared = tuple(map(slice, map(min, old.shape[:2], new.shape[:2], strict=True)))
        a, b = (blanked(np.ascontiguousarray(each[shared]), self.ignore) for each in (old, new))
        gaps = greatest_gaps(widened(a, b), widened(b, a), self.dot)
        if gaps.dtype == np.uint16:
            gaps = np.ceil(gaps / 257).astype(np.uint8)
        deltas = np.zeros([-(-side // self.dot) for side in self.covered[::-1]], np.uint8)
        for height, width, _ in (old.shape, new.shape):
            deltas[: -(-height // self.dot), : -(-width // self.dot)] = 255
        deltas[: gaps.shape[0], : gaps.shape[1]] = gaps
        greys = np.zeros(256, np.uint8)
        marked = np.log(np.arange(self.least_delta, 256)) / np.log(255)
        greys[self.least_delta :] = np.rint(_FAINTEST_GREY + (255 - _FAINTEST_GREY) * marked)
        return greys.take(deltas)


def _double_into(picture: Bytes, panel: Bytes) -> None:
    wide = np.broadcast_to(picture, (*picture.shape[:2], 3)).repeat(2, axis=1)
    for row in range(2):
        panel[row : 2 * len(wide) : 2, : wide.shape[1]] = wide


def _write_number(index: int, stack: Planes) -> None:
    squares = _BLACK_AND_WHITE[index >> np.arange(_NUMBER_BITS) & 1].repeat(_BLOCK)
    stack.y[-_BLOCK:, : squares.size] = squares


def _encoded(stacks: Iterator[Planes | None], size: Size, rate: Fraction, n_frames: int) -> bytes:
    """VP9, since not every Chromium has H.264. Frequent key frames keep a step back quick."""
    file = io.BytesIO()
    bit_rate = max(1000, min(int(8 * _AIMED_SHARE * MOST_BYTES * rate / n_frames), 10**8))
    options = {"deadline": "realtime", "cpu-used": "8", "lag-in-frames": "0", "qmin": "12"}
    options |= dict.fromkeys(("b", "minrate", "maxrate"), str(bit_rate))
    options["bufsize"] = str(MOST_BYTES * 2)  # in bits, so a quarter of the file
    with av.open(file, "w", "webm", container_options={"fflags": "+bitexact"}) as container:
        stream = container.add_stream("libvpx-vp9", rate, options)
        codec = stream.codec_context
        codec.width, codec.height = size
        codec.pix_fmt, codec.thread_count = "yuv420p", 1
        codec.colorspace = codec.color_primaries = _BT709
        codec.color_trc, codec.color_range = _SRGB, _LIMITED
        codec.gop_size = min(max(30, n_frames // 20), 600)
        shown = None
        for index, stack in enumerate(stacks):
            shown = stack or shown
            assert shown is not None
            _write_number(index, shown)
            container.mux(stream.encode(frame_of(shown, index, 1 / rate)))
            if file.tell() > MOST_BYTES:
                return b""
        container.mux(stream.encode(None))
    return file.getvalue() if file.getbuffer().nbytes <= MOST_BYTES else b""
