"""Five ways in which two pictures can differ by more than noise.

Each test gives, for each block of the picture, the difference as a share of what noise explains.
No limit grows with the difference itself beyond a fixed bound, so damage cannot excuse itself.
The constants were set on seeds 1 and 2 of `benchmarks/visual_cases.py`.
"""

from collections import deque
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from framegate.pixels.likeness import CELL, Grid, Likeness

BLOCK = 2 * CELL  # pixels a side


class Limits(NamedTuple):
    """In code values. A pair is for luma and for the other planes."""

    spot: tuple[float, float]  # where the picture is flat
    spot_of_contrast: float
    spot_of_step: float
    area: tuple[float, float]
    area_of_range: float
    stroke: tuple[float, float]
    stroke_of_range: float
    sharpness: float


CLEAN = Limits((4.0, 4.0), 0.10, 0.15, (3.5, 4.0), 0.1, (2, 2), 0.04, 1.3)
CODED = Limits((13.0, 28.0), 0.10, 0.10, (3.5, 5.0), 0.3, (1.3, 3.5), 0.025, 1.3)

_GRAIN_TO_PEAK, _MOST_GRAIN = 5.0, 22.0
_CELL_ERROR, _AREA_ERRORS = 1.0, 4.0
_MOVE_FITS, _LEAST_GAP, _MOVED_CELLS = 6.0, 900.0, 4.0
_CLEAR_GRAIN, _FITS_IN_GRAIN = 5.0, 2.4
_LEAST_DELAY, _DELAY_FITS, _LEAST_PACE, _LEAST_PACES, _MEMORY = 0.7, 0.7, 1.5, 300.0, 0.85
_LOCAL_SHARPNESS, _LEAST_SHARPNESS = 2.5, 60.0


def spot(pair: Likeness, coded: bool, grain: Grid) -> Grid:
    """A dot, a line or an edge differs by more than anti-aliasing, coding or grain explain."""
    limits = CODED if coded else CLEAN
    low_old, high_old, low_new, high_new = pair.bounds
    # The lesser contrast counts, so that what comes or goes does not raise its own limit.
    contrast = np.minimum(
        _around(np.maximum, high_old) - _around(np.minimum, low_old),
        _around(np.maximum, high_new) - _around(np.minimum, low_new),
    )
    # A wide edge may be half a pixel off, which a thin stroke's means do not show.
    step = np.minimum(_range_around(pair.mean), _range_around(pair.mean + pair.bias))
    allowed = contrast * np.float32(limits.spot_of_contrast) + step * np.float32(
        limits.spot_of_step
    )
    if coded:  # an encoder's errors spill from one channel into the others
        allowed[1:4] = allowed[1:4].max(axis=0)
    allowed += _by_plane(limits.spot, pair)
    shares = pair.peak / np.hypot(allowed, grain)
    return _pooled(np.maximum, shares.max(axis=0), 2)


def area(pair: Likeness, coded: bool) -> Grid:
    """An area has another colour on average. Its flat cells count the most."""
    low_old, high_old, low_new, high_new = pair.bounds
    ranges = np.maximum(high_old - low_old, high_new - low_new)
    if coded:
        ranges[:4] = _around(np.maximum, ranges[:4].max(axis=0))
    errors = np.square(ranges * np.float32((CODED if coded else CLEAN).area_of_range)) + np.float32(
        _CELL_ERROR**2
    )
    weights, sums = (_pooled(np.add, each, 2) for each in (1 / errors, pair.bias / errors))
    floor, shares = _by_plane((CODED if coded else CLEAN).area, pair), []
    for reach in (1, 2):  # windows of 16 pixels, then of 32
        weights, sums = _widened(weights, reach), _widened(sums, reach)
        allowed = np.sqrt(np.square(floor * weights) + _AREA_ERRORS**2 * weights + 1e-9)
        shares.append((abs(sums) / allowed).max(axis=0))
    greatest: Grid = np.maximum(*shares)
    return greatest


def stroke(pair: Likeness, coded: bool) -> Grid:
    """Thin strokes have another colour. They leave no flat area, but their cells' errors add up."""
    limits = CODED if coded else CLEAN
    low_old, high_old, low_new, high_new = pair.bounds
    ranges = np.minimum(high_old - low_old, high_new - low_new)
    edges = ranges.max(axis=0) > 24
    sums, contrasts, cells = (
        _widened(_widened(_pooled(np.add, each.astype(np.float32), 2), 1), 2) for each in (pair.bias * edges, ranges * edges, edges)
    )
    sums, floor = abs(sums), _by_plane(limits.stroke, pair) * (cells + 12)
    # Bolder or thinner anti-aliasing takes the same share of every channel's contrast.
    weight = np.minimum(((sums + floor / 2) / (contrasts + 1))[1:].min(axis=0), 0.25)
    shares: Grid = (sums / (floor + contrasts * (limits.stroke_of_range + weight))).max(axis=0)
    return shares


def move(pair: Likeness, coded: bool, grain: Grid) -> Grid:
    """Several cells fit the old picture much better once that is shifted by a pixel."""
    # What a shift leaves unexplained may lie just outside the cell.
    left = np.concatenate(
        [
            _along(np.maximum, pair.shifted_gaps[:2]),
            _along(np.maximum, pair.shifted_gaps[2:].swapaxes(1, 2)).swapaxes(1, 2),
        ]
    )
    better = np.where(grain[0] > _CLEAR_GRAIN, np.float32(_FITS_IN_GRAIN), np.float32(_MOVE_FITS))
    votes = (pair.gap / (better * left + _LEAST_GAP) * 2 - 1).clip(0, 1)
    shares: Grid = _widened(_widened(_pooled(np.add, votes, 2), 1), 2).max(axis=0) / (_MOVED_CELLS * (1 + coded))
    return shares


def sharpness(pair: Likeness, coded: bool) -> Grid:
    """The picture, or a part of it, is blurred, jagged or grainy where the other is not."""
    blocks = _pooled(np.add, pair.sharpness, 2)
    old, new = _widened(_widened(blocks, 1), 2) + _LEAST_SHARPNESS * (4 * BLOCK) ** 2
    local: Grid = abs(np.log(new / old)) / np.float32(np.log(_LOCAL_SHARPNESS))
    before, after = blocks.mean(axis=(1, 2)) + 2 * BLOCK**2
    whole = abs(np.log(after / before)) / np.log((CODED if coded else CLEAN).sharpness)
    return local * max(1, whole / max(local.max(), 1e-6))


def shares_of(pair: Likeness, *, coded: bool) -> tuple[Grid, bool]:
    """Return each block's greatest share, and whether the pictures have grain."""
    grain = _grain(pair)
    tests = (
        spot(pair, coded, grain),
        area(pair, coded),
        stroke(pair, coded),
        move(pair, coded, grain),
        sharpness(pair, coded),
    )
    return np.maximum.reduce(tests), bool(grain.mean() > CLEAN.spot[0] / 2)


class Lateness:
    """Slow motion that is a frame late differs little, but always as time itself would make it."""

    def __init__(self) -> None:
        self._recent: deque[tuple[int, Grid, Grid]] = deque(maxlen=3)
        self._sums: Grid | float = 0.0

    def after(self, frame: int, luma: Grid, gap: Grid) -> Grid:
        self._recent.append((frame, luma, gap))
        if len(self._recent) < 3 or self._recent[0][0] != frame - 2:
            self._sums = 0.0
            return np.zeros((1, 1), np.float32)
        # The middle frame's own grain is in its gap, so it must stay out of the pace.
        pace, gap = (luma - self._recent[0][1]) / 2, self._recent[1][2]
        pace *= abs(pace) >= _LEAST_PACE
        products = np.stack([gap * pace, pace * pace, gap * gap * (pace != 0)])
        self._sums = self._sums * _MEMORY + _pooled(np.add, products, 2)
        pull, paces, energy = _widened(_widened(self._sums, 1), 2)
        frames, fit = abs(pull) / (paces + _LEAST_PACES), abs(pull) / np.sqrt(paces * energy + 1)
        shares: Grid = np.minimum(frames / _LEAST_DELAY, fit / _DELAY_FITS)
        return shares


def _grain(pair: Likeness) -> Grid:
    """Return how far grain may reach. It covers whole areas, and both pictures must have it."""
    low_old, high_old, low_new, high_new = pair.bounds[:, :, ::2, ::2]
    own = np.minimum(high_old - low_old, high_new - low_new)
    levels = np.minimum(pair.peak[:, ::2, ::2], own * np.float32(0.25))
    planes, rows, columns = levels.shape
    whole = np.pad(levels, ((0, 0), (0, -rows % 4), (0, -columns % 4)), "symmetric")
    squares = whole.reshape(planes, -(-rows // 4), 4, -1, 4).transpose(0, 1, 3, 2, 4)
    quartile = np.sort(squares.reshape(*squares.shape[:3], 16))[..., 4]
    reach = np.minimum(_around(np.maximum, quartile) * _GRAIN_TO_PEAK, _MOST_GRAIN)
    _, rows, columns = pair.peak.shape
    for_cells: Grid = reach.repeat(8, axis=1).repeat(8, axis=2)
    return for_cells[:, :rows, :columns]


def _by_plane(limits: tuple[float, float], pair: Likeness) -> Grid:
    return np.array([limits[0], *[limits[1]] * (len(pair.peak) - 1)], np.float32)[:, None, None]


def _range_around(grid: Grid) -> Grid:
    ranges: Grid = _around(np.maximum, grid) - _around(np.minimum, grid)
    return ranges


def _around(combine: np.ufunc, grid: NDArray[Any]) -> NDArray[Any]:
    """Combine each entry with its eight neighbours."""
    return _along(combine, _along(combine, grid).swapaxes(-1, -2)).swapaxes(-1, -2)


def _along(combine: np.ufunc, grid: NDArray[Any]) -> NDArray[Any]:
    """Combine each entry with its two neighbours along the last axis."""
    wider = grid.copy(order="K")
    combine(wider[..., 1:], grid[..., :-1], out=wider[..., 1:])
    combine(wider[..., :-1], grid[..., 1:], out=wider[..., :-1])
    return wider


def _pooled(combine: np.ufunc, grid: Grid, side: int) -> Grid:
    """Combine the entries of each square. Those at the edges may be smaller."""
    for _ in range(2):
        fewer = grid[..., ::side, :].copy(order="K")
        for start in range(1, side):
            rest = grid[..., start::side, :]
            combine(fewer[..., : rest.shape[-2], :], rest, out=fewer[..., : rest.shape[-2], :])
        grid = fewer.swapaxes(-1, -2)
    return grid


def _widened(sums: Grid, reach: int) -> Grid:
    """Double each window of `reach` blocks a side, about its middle."""
    before, after = reach // 2, reach - reach // 2
    for _ in range(2):
        wider = np.zeros_like(sums)
        wider[..., before:] += sums[..., : max(sums.shape[-1] - before, 0)]
        wider[..., : max(sums.shape[-1] - after, 0)] += sums[..., after:]
        sums = wider.swapaxes(-1, -2)
    return sums
