"""Choosing and cropping the pairs that the review page shows of a delivery."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from heapq import nlargest
from operator import itemgetter
from typing import get_args

import numpy as np

from framegate.changes.noise import BLOCK, Region
from framegate.media.stills import encode_png
from framegate.model.notation import Box
from framegate.model.results import WorstFrame
from framegate.model.row import Finding
from framegate.model.vocabulary import FALSIFYING, Mispaired, Misread
from framegate.pixels.cells import SIDE, cells_of
from framegate.pixels.convert import to_rgb
from framegate.pixels.crop import cropped
from framegate.pixels.frame import Bytes
from framegate.pixels.planes import FramePair, Planes

_KEPT = 2
_CROP = (320, 180)
_OF_COLOUR = {*get_args(Misread), "channels_swapped", "colour_lost", "tone_mismatch"}


Source = Callable[[], tuple[Bytes, Planes]]  # decodes a frame again, as RGB and as planes


@dataclass(frozen=True)
class _Kept:
    index: int
    source: Source
    delivered: Planes

    def pair(self) -> FramePair:
        return FramePair(self.index, *self.source(), self.delivered, None)


class PictureChooser:
    """A render cannot be read again, so the few pairs that may show a fault are kept in passing."""

    def __init__(self) -> None:
        self._worst: list[tuple[float, _Kept]] = []
        self._onsets: list[tuple[float, _Kept]] = []
        self._regions: list[tuple[float, _Kept]] = []
        self._recent: deque[float] = deque(maxlen=3)
        self._last: Planes | None = None
        self._cut_off: list[_Kept] = []

    def add(
        self, pair: FramePair, source: Source | None, error: float, regions: Sequence[Region]
    ) -> None:
        """`error` is the pair's mean squared error."""
        if not (source and pair.delivered):
            if source and self._last and not self._cut_off:
                self._cut_off = [_Kept(pair.index, source, self._last)]
            return
        kept = _Kept(pair.index, source, pair.delivered)
        jump = error / (max(self._recent) + 0.01) if self._recent else np.inf
        self._worst = nlargest(_KEPT, [*self._worst, (error, kept)], itemgetter(0))
        self._onsets = nlargest(_KEPT + 1, [*self._onsets, (jump, kept)], itemgetter(0))
        if regions:
            self._regions = [max([*self._regions, (regions[0].excess, kept)], key=itemgetter(0))]
        self._recent.append(error)
        self._last = pair.delivered

    def pictures(self, findings: Sequence[Finding]) -> list[WorstFrame]:
        """Show each fault of the picture, or else where the damage is worst."""
        faults = [each for each in findings if each.kind in FALSIFYING]
        if not faults:
            pairs = (kept.pair() for _, kept in self._worst)
            return [_picture(pair, _worst_block(pair)) for pair in pairs]
        return [picture for each in faults if (picture := self._showing(each))]

    def _showing(self, finding: Finding) -> WorstFrame | None:
        kept = [pair for _, pair in self._regions + self._worst + self._onsets] + self._cut_off
        caption = finding.kind.replace("_", " ")
        if finding.kind in get_args(Mispaired):
            kept.sort(key=lambda pair: pair.index)
            caption += ": this frame, and what viewers see at its time"
        # An extra picture first hides the frame after the one that it doubles.
        frames = {frame + (finding.kind == "frame_extra") for frame in finding.frames}
        pair = next((each.pair() for each in kept if each.index in frames or not frames), None)
        if pair is None:
            return None
        around = _worst_block(pair, flat=finding.kind in _OF_COLOUR, within=finding.box)
        whole = finding.kind == "geometry_mismatch" and "flipped" in finding.detail
        return _picture(pair, None if whole else around, caption=caption)


def _worst_block(
    pair: FramePair, *, flat: bool = False, within: Box | None = None
) -> tuple[int, int]:
    """Return the middle of the block that differs most; if `flat`, in its mean colour."""
    assert pair.reference and pair.delivered
    errors = cells_of(pair.delivered).astype(np.int32) - cells_of(pair.reference)
    if within:
        x, y, width, height = (each // SIDE for each in within)
        inside = np.zeros(errors.shape[1:], bool)
        inside[y : y + height + 1, x : x + width + 1] = True
        errors *= inside
    blocks = errors if flat else abs(errors)
    for axis in (1, 2):
        blocks = np.add.reduceat(blocks, range(0, blocks.shape[axis], BLOCK), axis)
    row, column = divmod(int(abs(blocks).sum(axis=0).argmax()), blocks.shape[2])
    return (2 * column + 1) * BLOCK * SIDE // 2, (2 * row + 1) * BLOCK * SIDE // 2


def _picture(pair: FramePair, around: tuple[int, int] | None, **caption: str) -> WorstFrame:
    assert pair.rgb is not None and pair.delivered
    height, width = pair.delivered.y.shape
    x, y, across, down = 0, 0, width, height
    if around:
        (x, across), (y, down) = map(_span, around, _CROP, (width, height), strict=True)
    crops = (
        pair.rgb[y : y + down, x : x + across],
        to_rgb(cropped(pair.delivered, (x, y, across, down))),
    )
    source, shown = (encode_png(pixels, fast=True) for pixels in crops)
    return WorstFrame(pair.index, (x, y, across, down), source, shown, **caption)


def _span(middle: int, most: int, whole: int) -> tuple[int, int]:
    """Centre a crop. It starts on an even sample, where chroma does too."""
    length = min(most, whole)
    return min(max(middle - length // 2, 0), whole - length) // 2 * 2, length
