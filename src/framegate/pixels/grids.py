"""Combining neighbours in an array: in its last two axes, unless another is named."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def along(
    combine: np.ufunc, grid: Array, reach: int = 1, axis: int = -1, fading: float = 1
) -> Array:
    """Combine each entry with those within `reach`. Each step away scales them by `fading`."""
    wider = grid.copy(order="K")
    target, source = wider.swapaxes(axis, -1), grid.swapaxes(axis, -1)
    for step in range(1, min(reach, source.shape[-1] - 1) + 1):
        faded = source if fading == 1 else source * fading**step
        combine(target[..., step:], faded[..., :-step], out=target[..., step:])
        combine(target[..., :-step], faded[..., step:], out=target[..., :-step])
    return wider


def around(combine: np.ufunc, grid: Array) -> Array:
    """Combine each entry with its eight neighbours."""
    return along(combine, along(combine, grid), axis=-2)


def range_around(lows: Array, highs: Array) -> Array:
    ranges: Array = around(np.maximum, highs) - around(np.minimum, lows)
    return ranges


def paired(combine: np.ufunc, grid: Array) -> Array:
    """Combine each square of 2×2 entries into one. Those at the edges may be smaller."""
    for _ in range(2):
        fewer, others = grid[..., ::2, :].copy(order="K"), grid[..., 1::2, :]
        both = fewer[..., : others.shape[-2], :]
        combine(both, others, out=both)
        grid = fewer.swapaxes(-1, -2)
    return grid


def widened(sums: Array, side: int) -> Array:
    """Turn the sums of windows with this side into those of windows twice as large."""
    before, after = side // 2, side - side // 2
    for _ in range(2):
        wider = np.zeros_like(sums)
        wider[..., before:] += sums[..., : max(sums.shape[-1] - before, 0)]
        wider[..., : max(sums.shape[-1] - after, 0)] += sums[..., after:]
        sums = wider.swapaxes(-1, -2)
    return sums
