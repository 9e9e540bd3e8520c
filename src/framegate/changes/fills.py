"""What the colours of a region tell: that it was recoloured, or that a filled shape has grown."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from framegate.changes import boxes
from framegate.changes.regions import FrameRegions, Region
from framegate.model.notation import Box, Colour
from framegate.pixels.frame import Bytes
from framegate.pixels.matching_frames import Indices
from framegate.pixels.regions import flooded

Samples = NDArray[np.int16]

_MOST_CELLS = 1500  # of a large region, only so many are looked at
_LARGEST_SHAPE = 0.3  # of the picture; a larger area of one colour is the background
_NEIGHBOURS = ((-2, 0), (2, 0), (0, -2), (0, 2))


class Shape(NamedTuple):
    """An area of one colour."""

    box: Box
    pixels: Indices  # as y × width + x
    is_round: bool

    @property
    def fullness(self) -> float:
        return len(self.pixels) / boxes.area(self.box)


@dataclass(frozen=True)
class ChangedPixels:
    frame: FrameRegions
    xs: Indices
    ys: Indices
    old: Samples
    new: Samples

    @cached_property
    def gaps(self) -> Samples:
        return _largest(self.new - self.old)

    @cached_property
    def core(self) -> Indices:
        """The pixels that changed fully, unlike those that an edge only passes through."""
        usual = np.median(self.gaps)
        plateau = np.flatnonzero(
            abs(self.gaps - usual) <= usual * (0.2 if self.frame.coded else 0.1)
        )
        if len(plateau) > 0.6 * len(self.gaps):
            return plateau
        return np.flatnonzero(self.gaps >= 0.9 * np.percentile(self.gaps, 98))

    @cached_property
    def middle(self) -> int:
        """A pixel of the core with its typical colours."""
        both = np.hstack([self.old[self.core], self.new[self.core]])
        return int(self.core[abs(both - np.median(both, axis=0)).sum(axis=1).argmin()])

    def colour(self, samples: Samples) -> Colour:
        red, green, blue = samples[self.middle].tolist()
        return red, green, blue

    def is_uniform(self, samples: Samples) -> bool:
        spread = _largest(samples[self.core] - samples[self.middle])
        return bool(np.median(spread) <= max(8 if self.frame.coded else 2, self.gaps.max() / 8))


def changed_pixels(frame: FrameRegions, region: Region) -> ChangedPixels:
    height, width = frame.old.shape[:2]
    cells = np.argwhere(region.cells) * frame.side
    cells = cells[:: len(cells) // _MOST_CELLS + 1]
    within = np.argwhere(np.ones((frame.side, frame.side)))
    ys, xs = np.minimum(cells[:, None] + within, (height - 1, width - 1)).reshape(-1, 2).T
    old, new = frame.old[ys, xs].astype(np.int16), frame.new[ys, xs].astype(np.int16)
    gaps = _largest(new - old)
    at = gaps >= max(1, np.percentile(gaps, 90) / 8, gaps.max() / 20)
    return ChangedPixels(frame, xs[at], ys[at], old[at], new[at])


def is_recoloured(pixels: ChangedPixels) -> bool:
    """All pixels went the same way, and neither colour carries on into unchanged pixels."""
    change = (pixels.new - pixels.old).astype(np.float32)
    way, lengths = change[pixels.middle], np.linalg.norm(change, axis=1)
    along = change @ way > 0.8 * lengths * np.linalg.norm(way)
    weights = lengths.clip(max=np.linalg.norm(way))
    if np.average(along, weights=weights) < (0.75 if pixels.frame.coded else 0.92):
        return False
    uniform = pixels.is_uniform(pixels.old) or pixels.is_uniform(pixels.new)
    return uniform and _carries_on(pixels) < 0.1


def resized_shape(pixels: ChangedPixels) -> tuple[Shape, Shape] | None:
    """Return a filled shape as it was and as it is, if it is the same apart from its size."""
    frame = pixels.frame
    for grew, (own, other) in ((True, (frame.new, frame.old)), (False, (frame.old, frame.new))):
        larger = shape_at(pixels, own)
        if not larger:
            continue
        colour = own[pixels.ys[pixels.middle], pixels.xs[pixels.middle]].astype(np.int16)
        kept = larger.pixels[
            _largest(other.reshape(-1, 3)[larger.pixels] - colour) <= _leeway(pixels)
        ]
        smaller = _shape(other, int(kept[len(kept) // 2]), _leeway(pixels)) if kept.size else None
        if smaller and _differ_only_in_size(smaller, larger) and _accounts_for(pixels, larger):
            return (smaller, larger) if grew else (larger, smaller)
    return None


def shape_at(pixels: ChangedPixels, rgb: Bytes) -> Shape | None:
    """Return the shape that the change is part of in one picture, unless it is the background."""
    seed = pixels.ys[pixels.middle] * rgb.shape[1] + pixels.xs[pixels.middle]
    return _shape(rgb, int(seed), _leeway(pixels))


def _largest(differences: Samples) -> Samples:
    red, green, blue = abs(differences).T
    return np.asarray(np.maximum(np.maximum(red, green), blue))


def _leeway(pixels: ChangedPixels) -> int:
    return int(pixels.gaps[pixels.middle]) // 2


def _shape(rgb: Bytes, seed: int, tolerance: int) -> Shape | None:
    height, width = rgb.shape[:2]
    y, x = divmod(seed, width)
    found = flooded(rgb, x, y, tolerance, int(_LARGEST_SHAPE * width * height))
    if found is None:
        return None
    ys, xs = np.divmod(found, width)
    radius = np.hypot(xs - xs.mean(), ys - ys.mean()).max()
    is_round = bool(radius < 1.02 * np.sqrt(len(found) / np.pi) + 0.3)
    return Shape(boxes.around(xs, ys), found.astype(np.int64), is_round)


def _differ_only_in_size(smaller: Shape, larger: Shape) -> bool:
    growth = np.subtract(larger.box[2:], smaller.box[2:])
    solid = min(smaller.box[2:]) >= 5 and smaller.fullness > 0.6
    alike = abs(smaller.fullness - larger.fullness) < 0.04 + 0.5 / min(smaller.box[2:])
    return bool(solid and alike and growth.min() >= 0 and growth.max() >= 3)


def _accounts_for(pixels: ChangedPixels, shape: Shape) -> bool:
    x, y, width, height = shape.box
    inside = (abs(pixels.xs - x - width / 2) <= width / 2 + 2) & (
        abs(pixels.ys - y - height / 2) <= height / 2 + 2
    )
    return bool(inside.mean() > 0.9)


def _carries_on(pixels: ChangedPixels) -> float:
    """Return the share of the core's unchanged neighbours that have its old or its new colour."""
    frame, core = pixels.frame, pixels.core
    height, width = frame.old.shape[:2]
    gap = int(pixels.gaps[pixels.middle])
    near = max(gap / 5, 3)
    outside = same = 0
    for dx, dy in _NEIGHBOURS:
        at = (pixels.ys[core] + dy).clip(0, height - 1), (pixels.xs[core] + dx).clip(0, width - 1)
        old, new = frame.old[at].astype(np.int16), frame.new[at].astype(np.int16)
        unchanged = _largest(new - old) < gap / 4
        apart = np.minimum(_largest(old - pixels.old[core]), _largest(new - pixels.new[core]))
        outside += int(unchanged.sum())
        same += int((unchanged & (apart <= near)).sum())
    return same / max(outside, 1)
