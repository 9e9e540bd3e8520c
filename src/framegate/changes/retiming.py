"""Telling whether one region shows the old pictures at other times."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from framegate.changes import boxes
from framegate.changes.regions import cell_side
from framegate.changes.sides import Side
from framegate.changes.sketches import Sketches
from framegate.changes.tracks import Track
from framegate.pixels.matching_frames import Indices
from framegate.pixels.regions import Flags

Reals = NDArray[np.float64]

_MOST_FRAMES = 200  # of a longer window, only so many are looked at
_LEAST_MARGIN = 30  # frames
_RELUCTANCE = 0.0002  # what an offset of one frame costs, against the greatest difference


class Retiming(NamedTuple):
    by: float  # the greatest offset in frames, beyond that of the whole picture
    worst_left: float  # what stays unexplained in the worst frame, as a share of the difference
    left: float  # the same over all frames, forgiving a place between two old ones
    left_in_place: float  # and not forgiving that
    left_of_step: float  # what stays unexplained, against one frame's worth of the old motion
    passes_through: bool  # in the old clip something comes and goes again here


def fit_retiming(
    track: Track, old: Side, new: Side, partners: Indices, sketches: Sketches
) -> Retiming | None:
    """Find the moment of the old clip, even between frames, that each new frame is most like."""
    margin = max(_LEAST_MARGIN, (track.last - track.first) // 2)
    frames = _sketched(new, track.first - margin, track.last + margin, sketches)
    frames = frames[sketches.rows(old, partners[frames]) >= 0]
    own = (frames >= track.first) & (frames <= track.last)
    if not own.any():
        return None
    shown = partners[frames].tolist()
    moments = _sketched(old, min(shown) - 2, max(shown) + 2, sketches)
    cells = _cells_of(track, new, sketches)
    shown, path, expected = (
        _cut_out(sketches, side, indices, cells)
        for side, indices in ((new, frames), (old, moments), (old, partners[frames]))
    )
    spread_shown, spread_path, spread_expected = map(_spread, (shown, path, expected))
    differences = _squares(spread_shown - spread_expected)
    if len(moments) < 2 or not differences[own].any() or not _both_move(shown, expected):
        return None
    shares, residues = _projections(spread_shown, spread_path)
    offsets = partners[frames, None] - (moments[:-1] + shares * np.diff(moments))
    chosen = _rising_path(residues + _RELUCTANCE * differences.max() * abs(offsets))
    # The frames on each side must fit too, or a thing that blinks would pass for one that is late.
    around = np.flatnonzero(np.convolve(own, [1, 1, 1])[1:-1])
    steps = chosen[own]
    at = np.flatnonzero(own), steps
    between = path[steps] + shares[at][:, None, None, None] * (path[steps + 1] - path[steps])
    return Retiming(
        float(offsets[at][abs(offsets[at]).argmax()]),
        float(residues[around, chosen[around]].max() / differences[own].max()),
        float(residues[at].sum() / differences[own].sum()),
        float(_squares(shown[own] - between).sum() / _squares((shown - expected)[own]).sum()),
        float(residues[at].sum() / (_squares(np.diff(spread_path, axis=0))[steps].sum() + 1)),
        _comes_and_goes(expected[around]),
    )


def _sketched(side: Side, first: int, last: int, sketches: Sketches) -> Indices:
    frames = np.arange(max(first, 0), min(last + 1, len(side)))
    frames = frames[sketches.rows(side, frames) >= 0]
    return frames[:: len(frames) // _MOST_FRAMES + 1]


def _cells_of(track: Track, new: Side, sketches: Sketches) -> Flags:
    """Mark the cells of a sketch that the track has touched."""
    side, (width, height) = cell_side(*new.clip.size), new.clip.size
    rows, columns = np.nonzero(track.cells)
    cells = np.zeros(sketches.shape, bool)
    for down in (0, side - 1):
        for across in (0, side - 1):
            ys, xs = (rows * side + down).clip(max=height - 1), columns * side + across
            cells[ys // sketches.side, xs.clip(max=width - 1) // sketches.side] = True
    return cells


def _cut_out(sketches: Sketches, side: Side, frames: Indices, cells: Flags) -> Reals:
    rows, columns = boxes.slices(boxes.around(*np.nonzero(cells)[::-1]))
    table = sketches.table().reshape(-1, *sketches.shape, 3)[:, rows, columns]
    return np.multiply(table[sketches.rows(side, frames)], cells[rows, columns, None], dtype=float)


def _spread(pictures: Reals) -> Reals:
    """Sum along rows and along columns, so that pictures differ by how far things are apart."""
    sums = (pictures.sum(axis=axis).cumsum(axis=1) for axis in (1, 2))
    height, width = pictures.shape[1:3]
    both_ways = pictures.cumsum(axis=1).cumsum(axis=2) / np.sqrt(min(width, height))
    return np.hstack([each.reshape(len(pictures), -1) for each in (*sums, both_ways)])


def _squares(differences: Reals) -> Reals:
    return np.asarray(np.square(differences).reshape(len(differences), -1).sum(axis=1))


def _both_move(shown: Reals, expected: Reals) -> bool:
    """What never comes has vanished, although each new frame looks like an early old one."""
    new, old = (float(np.ptp(each, axis=0).sum()) for each in (shown, expected))
    return min(new, old) > 0.5 * max(new, old)


def _comes_and_goes(pictures: Reals) -> bool:
    return bool(abs(np.diff(pictures, axis=0)).sum() > 1.2 * np.ptp(pictures, axis=0).sum())


def _projections(points: Reals, path: Reals) -> tuple[Reals, Reals]:
    """For each point and each step of the path: how far along it is nearest, and how near."""
    points, path = points - path[0], path - path[0]
    starts, steps = path[:-1], np.diff(path, axis=0)
    along = np.einsum("ik,jk->ij", points, steps) - (starts * steps).sum(axis=1)
    shares = (along / np.maximum(_squares(steps), 1)).clip(0, 1)
    apart = (
        _squares(points)[:, None] - 2 * np.einsum("ik,jk->ij", points, starts) + _squares(starts)
    )
    return shares, (apart - 2 * shares * along + shares**2 * _squares(steps)).clip(0)


def _rising_path(costs: Reals) -> Indices:
    """Return the cheapest choice of a column for each row that never goes back."""
    totals = costs.copy()
    for row in range(1, len(totals)):
        totals[row] += np.minimum.accumulate(totals[row - 1])
    columns = [int(totals[-1].argmin())]
    for earlier in totals[-2::-1]:
        columns.append(int(earlier[: columns[-1] + 1].argmin()))
    return np.array(columns[::-1])
