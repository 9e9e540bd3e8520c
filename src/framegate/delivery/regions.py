"""Following the regions that coding does not explain through a clip.

Where nothing ever moves, one picture is proof enough. Elsewhere an encoder may leave a ghost or
skip a change, so a region must be gross, or stay in its place for long.
"""

from array import array
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from framegate.changes.noise import Region
from framegate.delivery.findings import fault
from framegate.delivery.spool import Floats, Indices
from framegate.model.notation import Box
from framegate.model.row import Finding
from framegate.model.wording import counted, named_frames
from framegate.pixels.cells import LEVEL, SIDE, Cells

Flags = NDArray[np.bool_]

_MOST_IN_A_FRAME, _CROWD = 6, 4
_CLEAR = 1.3  # times what coding explains
_ALONE = 5  # the same, for a region of a single frame among moving things
_ALONE_IN_A_STILL = 1.8  # the same, where the picture is coded as a still
_REACH = 8  # cells; from this far, an encoder copies the errors of moving things
_TILE = 32  # pixels; regions in one tile are in one place
_BRIEF = 3  # frames; for fewer, an encoder may skip even a gross change
_LONG = 8  # frames with the same bounds, or three times as many in one tile
_GHOST = 28  # code values; a fainter error may linger for that long
_PART = 0.35  # of the picture's area; more is another picture
_MOST_TOLD = 3


class Sightings(NamedTuple):
    """One row for each region of each pair."""

    frame: Indices
    bounds: Indices  # left, top, right, bottom
    excess: Floats
    still: Flags  # it is clear, and the source never changes there
    lasting: Flags  # it is gross or stays in place, so motion does not explain it either
    crowded: Flags  # its picture has errors all over

    def where(self, kept: Flags) -> Sightings:
        return Sightings._make(column[kept] for column in self)

    @property
    def clear_frames(self) -> Indices:
        return self.frame[self.excess > _CLEAR]

    def partial(self, frames: Indices, size: tuple[int, int]) -> Indices:
        """Return those of `frames` in which only a part of the picture differs."""
        corners = np.zeros((2, self.frame.max(initial=frames.max(initial=0)) + 1, 2), np.intp)
        corners[0] = size
        np.minimum.at(corners[0], self.frame, self.bounds[:, :2])
        np.maximum.at(corners[1], self.frame, self.bounds[:, 2:])
        area = (corners[1] - corners[0]).prod(axis=1)[frames]
        return frames.compress(np.isin(frames, self.frame) & (area < _PART * size[0] * size[1]))


class RegionTracker:
    def __init__(self, size: tuple[int, int]) -> None:
        self._size, self._rows = size, array("f")
        self._extremes: tuple[Cells, Cells] | None = None
        self._pairs = 0

    def add_source(self, cells: Cells) -> None:
        low, high = self._extremes = self._extremes or (cells.copy(), cells.copy())
        np.minimum(low, cells, out=low)
        np.maximum(high, cells, out=high)

    def add(self, regions: Sequence[Region]) -> None:
        for box, worst, *measures in regions[:_MOST_IN_A_FRAME]:
            self._rows.extend((self._pairs, *box, *worst, *measures))
        self._pairs += 1

    def sightings(self) -> Sightings:
        rows = np.array(self._rows, np.float64).reshape(-1, 10)
        index, corner, size, worst = np.split(rows[:, :7].astype(np.intp), (1, 3, 5), axis=1)
        index, (error, excess, certain) = index[:, 0], rows[:, 7:].T
        clear, gross = excess > _CLEAR, certain > 0
        bounds, tile = np.hstack([corner, corner + size]), (corner + size // 2) // _TILE
        in_place, in_tile = _stays(bounds, index, clear), _stays(tile, index, clear)
        still = clear & (3 * self._motion_around(worst // SIDE) < error)
        still &= (in_tile > 1) | (excess > _ALONE_IN_A_STILL)
        throughout = in_tile >= max(self._pairs - self._pairs // 10, 2)
        lasts = throughout | (error > _GHOST) & ((in_place >= _LONG) | (in_tile >= 3 * _LONG))
        again = _stays(0 * tile, index, gross) >= min(_BRIEF, max(self._pairs, 2))
        alone = (excess > _ALONE) & (error > 2 * _GHOST)
        lasting = clear & lasts | gross & (again | alone)
        lasting |= (index == 0) & (excess > _ALONE_IN_A_STILL)
        covered = np.bincount(index, size.prod(axis=1)) > _PART * self._size[0] * self._size[1]
        crowded = (covered | (np.bincount(index) >= _CROWD))[index]
        # A starved encoder errs all over moving things, but not in its first picture, a still.
        lasting &= ~crowded | (clear & (index == 0)).any()
        return Sightings(index, bounds, excess, still, lasting, crowded)

    def _motion_around(self, cells: Indices) -> Floats:
        if not cells.size or not self._extremes:
            return np.zeros(len(cells))
        change = (self._extremes[1] - self._extremes[0]).max(axis=0)
        for axis in range(2):
            padded = np.pad(change, [(_REACH * (each == axis),) * 2 for each in range(2)])
            change = np.lib.stride_tricks.sliding_window_view(padded, 2 * _REACH + 1, axis).max(-1)
        return np.asarray(change[cells[:, 1], cells[:, 0]] / LEVEL)


def _stays(places: Indices, frame: Indices, clear: Flags) -> Indices:
    """Return for each sighting in how many frames on end its place is seen."""
    place = np.unique(places, axis=0, return_inverse=True)[1].ravel()
    keys = place * (frame.max(initial=0) + 3) + frame
    seen, lengths = np.unique(keys[clear]), np.zeros(keys.size, np.intp)
    run = np.cumsum(np.diff(seen, prepend=-3) > 2)  # it may go unseen for one frame
    lengths[clear] = np.bincount(run)[run][np.searchsorted(seen, keys[clear])]
    return lengths


def region_findings(proven: Sightings, all_seen: Sightings, pairs: int) -> list[Finding]:
    """Make one finding for each place, the clearest first. The last takes all that remain."""
    findings: list[Finding] = []
    while proven.frame.size:
        bounds, joined = proven.bounds[proven.excess.argmax()], np.zeros(proven.frame.size, bool)
        while (near := _touching(proven.bounds, bounds)).sum() > joined.sum():
            joined[:] = near | (len(findings) == _MOST_TOLD - 1)
            bounds = np.r_[proven.bounds[joined, :2].min(0), proven.bounds[joined, 2:].max(0)]
        left, top, right, bottom = bounds.tolist()
        frames = np.unique(all_seen.frame[_touching(all_seen.bounds, bounds)])
        findings.append(_finding((left, top, right - left, bottom - top), frames, pairs))
        proven = proven.where(~joined)
    return findings


def _touching(many: Indices, one: Indices) -> Flags:
    near = (many[:, :2] <= one[2:] + _TILE) & (many[:, 2:] >= one[:2] - _TILE)
    return np.asarray(near.all(axis=1))


def _finding(box: Box, frames: Indices, pairs: int) -> Finding:
    x, y, width, height = box
    when = f"all {counted(pairs, 'frame')}" if frames.size == pairs > 1 else named_frames(frames)
    return fault(
        "region_differs",
        f"Within {width}×{height} at ({x}, {y}), in {when}, viewers see something other than the "
        "frames show, such as a stamp, a missing layer or other text. Encode from these same "
        "frames, with no overlay; if it is meant, list the region in `ignore`.",
        frames,
        box,
    )
