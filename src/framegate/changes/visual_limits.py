"""Six ways in which two pictures can differ by more than noise.

Each gives, for each block of the picture, the difference as a share of what noise explains. No
limit grows with the difference itself beyond a fixed bound, so damage cannot excuse itself. The
constants were set on seeds 1 to 3 of `benchmarks/visual_cases.py`.
"""

from collections import deque
from typing import NamedTuple

import numpy as np

from framegate.pixels.grids import Array, along, around, paired, range_around, widened
from framegate.pixels.likeness import CELL, Grid, Likeness

BLOCK = 2 * CELL  # pixels a side


class Limits(NamedTuple):
    """Pairs are in code values, for luma and for the other planes, where the picture is flat."""

    spot: tuple[float, float]
    spot_of_contrast: float
    spot_of_step: float  # the share of a wide edge's height that is added to it
    area: tuple[float, float]
    error_of_range: float  # by how much of its range a cell's mean is usually off
    stroke: tuple[float, float]
    stroke_of_range: float
    moved_gap: float  # the least squared difference of a cell that has moved


_CLEAN = Limits((4, 4), 0.09, 0.17, (3.5, 4), 0.1, (2, 2), 0.04, 900)
_CODED = Limits((11, 23), 0.08, 0.12, (3.6, 6.2), 0.3, (1.25, 3.4), 0.026, 2700)

_LOW_STEP, _SPOT_OF_LOW_STEP = 36, 0.25
_SPECK, _LINE_CELLS = (28, 54), 9
_GRAIN_OF_QUARTILE, _MOST_GRAIN, _CLEAR_GRAIN = 6, 26, 5
_STANDARD_ERRORS, _WIDER_AREA = 4, 0.8
_EDGE, _MOST_BOLDER, _FEW_CELLS = 24, 0.25, 12
_BETTER_FIT, _FIT_BY_CHANCE, _VOTE_IN_GRAIN = 9, 1.9, 1.9
_MOVED_CELLS = 9
_SHARPER_PART, _SHARPER_WHOLE = 2.5, 1.3  # ratios of the squared steps between neighbours
_FAINT_STEPS_IN_A_PART, _FAINT_STEPS = 60, 2  # squared, for each pixel
_LEAST_DELAY, _DELAY_FITS = 0.7, 0.7  # frames; a correlation
_LEAST_PACE, _LEAST_PACES, _MEMORY = 1.5, 300, 0.85
_NOTHING: Grid = np.zeros((1, 1), np.float32)


def shares_of(pair: Likeness, *, coded: bool) -> tuple[Grid, bool]:
    """Return each block's greatest share, and whether the pictures have grain."""
    limits, grain = _CODED if coded else _CLEAN, grain_of(pair)
    tests = spot(pair, limits, grain), area(pair, limits), stroke(pair, limits)
    shares = np.maximum.reduce([*tests, move(pair, limits, grain), sharpness(pair)])
    return shares, bool(grain.mean() > _CLEAR_GRAIN / 2)


def spot(pair: Likeness, limits: Limits, grain: Grid) -> Grid:
    """A dot, a line or an edge differs by more than anti-aliasing, coding or grain explain."""
    low_old, high_old, low_new, high_new = pair.bounds
    # The lesser contrast counts, so that what comes or goes does not raise its own limit.
    contrast = np.minimum(range_around(low_old, high_old), range_around(low_new, high_new))
    # A long edge may be partly a pixel off. Thin strokes make only a low step between blocks.
    old, new = (paired(np.add, means) / 4 for means in (pair.mean, pair.mean + pair.bias))
    steps = np.minimum(range_around(old, old), range_around(new, new)).astype(np.uint8)
    step = np.minimum(_for_cells(steps, 2, pair), contrast)
    allowed = contrast * np.float32(limits.spot_of_contrast) + step * np.float32(
        limits.spot_of_step
    )
    if limits is _CODED:  # an encoder's errors spill from one channel into the others
        allowed[1:4] = allowed[1:4].max(axis=0)
    else:  # texture is filtered differently, and most of all on faces that are seen edge on
        allowed += np.minimum(step.max(axis=0), _LOW_STEP) * np.float32(_SPOT_OF_LOW_STEP)
    allowed += _by_plane(limits.spot, pair)
    allowed = np.sqrt(allowed * allowed + grain * grain)
    if limits is _CLEAN:
        return paired(np.maximum, (pair.peak / allowed).max(axis=0))
    # An encoder leaves specks of what moved, so a faint difference must be as long as a line.
    strong = (pair.peak / np.maximum(allowed, _by_plane(_SPECK, pair))).max(axis=0)
    faint = (2.5 * (pair.peak / allowed).max(axis=0) - 2).clip(0, 1)
    shares: Grid = np.maximum(
        paired(np.maximum, strong), _windows(paired(np.add, faint)) / _LINE_CELLS
    )
    return shares


def area(pair: Likeness, limits: Limits) -> Grid:
    """An area has another colour on average. Its flat cells count the most."""
    low_old, high_old, low_new, high_new = pair.bounds
    ranges = np.maximum(high_old - low_old, high_new - low_new)
    if limits is _CODED:  # colour bleeds from every edge nearby
        ranges[:4] = around(np.maximum, ranges[:4].max(axis=0))
    certainty = 1 / (np.square(ranges * np.float32(limits.error_of_range)) + 1)
    weights, sums = paired(np.add, certainty), paired(np.add, pair.bias * certainty)
    floor, shares = _by_plane(limits.area, pair), []
    for reach in (1, 2):  # windows of 16 pixels, then of 32
        weights, sums = widened(weights, reach), widened(sums, reach)
        allowed = np.sqrt(np.square(floor * weights) + _STANDARD_ERRORS**2 * weights + 1e-9)
        shares.append((abs(sums) / allowed).max(axis=0))
        floor = floor * np.float32(_WIDER_AREA)
    greatest: Grid = np.maximum(*shares)
    return greatest


def stroke(pair: Likeness, limits: Limits) -> Grid:
    """Thin strokes have another colour. They leave no flat area, but their cells' errors add up."""
    low_old, high_old, low_new, high_new = pair.bounds
    ranges = np.minimum(high_old - low_old, high_new - low_new)
    edges = (ranges.max(axis=0) > _EDGE).astype(np.float32)
    near = [_windows(paired(np.add, each)) for each in (pair.bias * edges, ranges * edges, edges)]
    far = [widened(widened(each, 4), 8) for each in near]  # 128 pixels, for a long curve
    shares = _tinted(pair, limits, near)
    return np.where(shares > 0.5, np.maximum(shares, _tinted(pair, limits, far)), shares)


def _tinted(pair: Likeness, limits: Limits, totals: list[Grid]) -> Grid:
    sums, contrasts, cells = totals
    sums, floor = abs(sums), _by_plane(limits.stroke, pair) * (cells + _FEW_CELLS)
    # Bolder or thinner anti-aliasing takes the same share of every channel's contrast.
    bolder = np.minimum(((sums + floor / 2) / (contrasts + 1))[1:].min(axis=0), _MOST_BOLDER)
    shares: Grid = (sums / (floor + contrasts * (limits.stroke_of_range + bolder))).max(axis=0)
    return shares


def move(pair: Likeness, limits: Limits, grain: Grid) -> Grid:
    """Several cells fit the old picture much better once that is shifted by a pixel."""
    # What a shift leaves unexplained may lie just outside the cell.
    across, down = pair.shifted_gaps[:2], pair.shifted_gaps[2:].swapaxes(1, 2)
    left = np.concatenate([along(np.maximum, across), along(np.maximum, down).swapaxes(1, 2)])
    votes = (2 * pair.gap / (_BETTER_FIT * left + limits.moved_gap) - 1).clip(0, 1)
    # No shift fits grain. But the cells of an edge that moved fit clearly better than by chance.
    if (grainy := grain[0] > _CLEAR_GRAIN).any():
        fits = pair.gap / (left + limits.moved_gap / _BETTER_FIT)
        votes = np.where(grainy, (fits - _FIT_BY_CHANCE).clip(0, 1) * _VOTE_IN_GRAIN, votes)
    # The wider window takes in a thing's two sides.
    shares: Grid = widened(_windows(paired(np.add, votes)), 4).max(axis=0) / _MOVED_CELLS
    return shares


def sharpness(pair: Likeness) -> Grid:
    """The picture, or a part of it, is blurred, jagged or grainy where the other is not."""
    blocks = paired(np.add, pair.sharpness)
    old, new = _windows(blocks) + _FAINT_STEPS_IN_A_PART * (4 * BLOCK) ** 2
    parts: Grid = abs(np.log(new / old)) / np.float32(np.log(_SHARPER_PART))
    before, after = blocks.mean(axis=(1, 2)) + _FAINT_STEPS * BLOCK**2
    whole = abs(np.log(after / before)) / np.log(_SHARPER_WHOLE)
    # A change of the whole is placed where it shows most.
    return parts * np.float32(max(1, whole / max(parts.max(), 1e-6)))


class Lateness:
    """Slow motion that is a frame late differs little, but just as time itself would make it."""

    def __init__(self) -> None:
        self._recent: deque[tuple[int, Grid, Grid]] = deque(maxlen=3)
        self._sums = _NOTHING

    def after(self, frame: int, luma: Grid, gap: Grid) -> Grid:
        self._recent.append((frame, luma, gap))
        if len(self._recent) < 3 or self._recent[0][0] != frame - 2:
            self._sums = _NOTHING
            return _NOTHING
        # The middle frame's own grain is in its gap, so it must stay out of the pace.
        pace, gap = (luma - self._recent[0][1]) / 2, self._recent[1][2]
        pace *= abs(pace) >= _LEAST_PACE
        products = np.stack([gap * pace, pace * pace, gap * gap * (pace != 0)])
        self._sums = self._sums * np.float32(_MEMORY) + paired(np.add, products)
        pull, paces, energy = _windows(self._sums)
        frames, fit = abs(pull) / (paces + _LEAST_PACES), abs(pull) / np.sqrt(paces * energy + 1)
        shares: Grid = np.minimum(frames / _LEAST_DELAY, fit / _DELAY_FITS)
        return shares


def grain_of(pair: Likeness) -> Grid:
    """Return how far grain may reach. It covers whole areas, and both pictures must have it."""
    low_old, high_old, low_new, high_new = pair.bounds[:, :, ::2, ::2]
    own = np.minimum(high_old - low_old, high_new - low_new)
    levels = np.minimum(pair.peak[:, ::2, ::2], own * np.float32(0.25))
    planes, rows, columns = levels.shape
    whole = np.pad(levels, ((0, 0), (0, -rows % 4), (0, -columns % 4)), "symmetric")
    squares = whole.reshape(planes, -(-rows // 4), 4, -1, 4).transpose(0, 1, 3, 2, 4)
    quartile = np.sort(squares.reshape(*squares.shape[:3], 16))[..., 4]
    reach = np.minimum(around(np.maximum, quartile) * _GRAIN_OF_QUARTILE, _MOST_GRAIN)
    return _for_cells(reach, 8, pair)


def _for_cells(grid: Array, side: int, pair: Likeness) -> Array:
    """Spread each entry over a square of cells."""
    _, rows, columns = pair.peak.shape
    return grid.repeat(side, axis=2).repeat(side, axis=1)[:, :rows, :columns]


def _windows(blocks: Grid) -> Grid:
    """Add up the 32×32 pixels around each block."""
    return widened(widened(blocks, 1), 2)


def _by_plane(limits: tuple[float, float], pair: Likeness) -> Grid:
    return np.array([limits[0], *[limits[1]] * (len(pair.peak) - 1)], np.float32)[:, None, None]
