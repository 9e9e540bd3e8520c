"""Telling coding noise from a real difference between a picture and a lossy copy of it.

Coding error is small, has no bias, and follows detail. How small is learnt from the pair itself,
but only in detailed blocks where the copy resembles the reference, so that a real difference
cannot raise its own threshold. Errors are those of 4×4 cells, in 8-bit code values. The constants
were set on the cases of `benchmarks/delivery_cases.py`.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from framegate.model.notation import Box
from framegate.pixels.cells import LEVEL, SIDE, Cells, cells_of
from framegate.pixels.jit import kernel, step
from framegate.pixels.planes import Planes

Grid = NDArray[np.float32]

BLOCK = 4  # cells a side
_PEAK, _BIAS, _SQUARED, _MEAN, _VARIANCE, _KEPT = range(6)  # error, reference, the copy's variance

_DETAILED = (36.0, 9.0, 9.0)  # the least variance of a block that shows how coarse the coding is
_RESEMBLES = 0.6  # the most squared error of such a block, as a share of its variance
_QUANTILE = 0.7
_ENOUGH_BLOCKS, _MUCH_DETAIL = 8, 32
_SMEARED = 0.65  # the most of the variance that is left by an encoder which is starved of bits
_LEVEL_WITHOUT_DETAIL, _LEVEL_WITHOUT_LIKENESS = 4.0, 12.0

_MOST_REGIONS = 16
_WINDOW, _SMEAR = 20, 20  # samples each way that are tested for a blur, and that reach into them
_SIGMAS = (0.8, 1.3, 2.0, 3.0, 4.5, 7.0)


class Region(NamedTuple):
    """A part of the picture that differs by more than the coding of a still picture explains.

    Where things move, an encoder may leave a ghost or skip a small change. A caller that cannot
    rule out motion there should trust only the regions that are `certain`.
    """

    box: Box
    worst: tuple[int, int]  # x and y of the pixel around which it differs most
    error: float  # there, in code values
    excess: float  # that error over what coding explains; above 1
    certain: bool  # not even motion explains it


def unexplained(
    reference: Planes,
    copy: Planes,
    *,
    ignore: Sequence[Box] = (),
    slack: float = 0,
    cells: tuple[Cells, Cells] | None = None,
) -> list[Region]:
    """Return the regions that neither coding nor a blur explains, the clearest first.

    Both pictures have one size and format. `slack` is a further error to allow everywhere, as for
    a palette. `cells` are those of the two pictures, if the caller has them already.
    """
    due, got = cells or (cells_of(reference), cells_of(copy))
    got = with_ignored(due, got, ignore)
    blocks = np.empty((6, len(due), *block_grid(due)), np.float32)
    _measure_blocks(due, got, np.empty((6, blocks.shape[3] * BLOCK), np.float32), blocks)
    excess = np.zeros((2, *blocks.shape[1:]), np.float32)
    if _weigh_blocks(blocks, slack, np.empty(512, np.int64), excess) <= 1:
        return []
    found = _gather(due, got, excess)
    regions = []
    for row in found[np.argsort(-found[:, 0], kind="stable")[:_MOST_REGIONS]].tolist():
        left, top, right, bottom, x, y = (int(cell) * SIDE for cell in row[4:])
        worst = x + SIDE // 2, y + SIDE // 2
        if not _is_blurred(reference, copy, int(row[3]), worst):
            height, width = reference.y.shape
            box = left, top, min(right + SIDE, width) - left, min(bottom + SIDE, height) - top
            regions.append(Region(box, worst, row[2], row[0], row[1] > 1))
    return regions


def block_grid(cells: Cells) -> tuple[int, int]:
    """Return the rows and columns of the blocks that cover these cells."""
    return -(-cells.shape[1] // BLOCK), -(-cells.shape[2] // BLOCK)


def with_ignored(reference: Cells, copy: Cells, ignore: Sequence[Box]) -> Cells:
    """Return `copy` with the reference's cells in these boxes, and as far as they bleed."""
    copy = copy.copy() if ignore else copy
    for x, y, width, height in ignore:
        rows, columns = (
            slice(max(start // SIDE - 2, 0), -(-(start + length) // SIDE) + 2)
            for start, length in ((y, height), (x, width))
        )
        copy[:, rows, columns] = reference[:, rows, columns]
    return copy


def _is_blurred(reference: Planes, copy: Planes, plane: int, at: tuple[int, int]) -> bool:
    """Tell whether the copy around a pixel is the reference, softened or sharpened."""
    form = reference.format
    x, y = (at[0] >> form.shift_x, at[1] >> form.shift_y) if plane else at
    windows = []
    for planes, reach in ((reference, _WINDOW + _SMEAR), (copy, _WINDOW)):
        samples, steps = (planes.y, planes.cb, planes.cr)[plane], np.arange(-reach, reach)
        rows = (y + steps).clip(0, len(samples) - 1)
        windows.append(samples[rows].take(x + steps, axis=1, mode="clip").astype(np.float32))
    wide, got = windows
    due, blurs = wide[_SMEAR:-_SMEAR, _SMEAR:-_SMEAR], _blurs()
    smears = _pooled(blurs @ wide @ blurs.transpose(0, 2, 1) - due)
    error = _pooled(got - due)
    shares = ((smears * error).sum(axis=1) / ((smears * smears).sum(axis=1) + 1)).clip(-2, 1.2)
    left = float(np.square(error - shares[:, None] * smears).mean(axis=1).min())
    # What has vanished also fits a wide blur, but leaves no smear in the copy.
    return left < 0.3 * float(np.square(error).mean()) and left < 0.6 * float(_pooled(got).var())


def _pooled(windows: Grid) -> Grid:
    """Return the means of 2×2 samples, in one line for each window."""
    lines = windows[..., ::2, :] + windows[..., 1::2, :]
    means: Grid = (lines[..., ::2] + lines[..., 1::2]) * np.float32(0.25)
    return means.reshape(*windows.shape[:-2], -1)


@cache
def _blurs() -> Grid:
    apart = np.arange(2 * _WINDOW)[:, None] + _SMEAR - np.arange(2 * (_WINDOW + _SMEAR))
    weights = np.exp(-0.5 * np.square(apart / np.array(_SIGMAS)[:, None, None])).round(6)
    return np.asarray(weights / weights.sum(axis=2, keepdims=True), np.float32)


@kernel
def _measure_blocks(reference: Cells, copy: Cells, columns: Grid, blocks: Grid) -> None:
    """A block that the picture's edge cuts short repeats its last row and column."""
    planes, rows, width = reference.shape
    peak, bias, squared, mean, power = columns[0], columns[1], columns[2], columns[3], columns[4]
    kept, unit, middle = columns[_KEPT], np.float32(1 / LEVEL), np.float32(128)
    for plane in range(planes):
        for band in range(blocks.shape[2]):
            columns[:] = 0
            for line in range(band * BLOCK, (band + 1) * BLOCK):
                due, got = reference[plane, min(line, rows - 1)], copy[plane, min(line, rows - 1)]
                for x in range(width):
                    error = (np.float32(got[x]) - np.float32(due[x])) * unit
                    peak[x] = max(peak[x], abs(error))
                    bias[x] += error
                    squared[x] += error * error
                for x in range(width):
                    value = np.float32(due[x]) * unit - middle
                    mean[x] += value
                    power[x] += value * value
                for x in range(width):
                    value = np.float32(got[x]) * unit - middle
                    kept[x] += value * value
            for each in range(6):
                sums, out = columns[each], blocks[each, plane, band]
                sums[width:] = sums[width - 1]
                for x in range(out.size):
                    a, b, c, d = sums[4 * x], sums[4 * x + 1], sums[4 * x + 2], sums[4 * x + 3]
                    out[x] = max(max(a, b), max(c, d)) if each == _PEAK else (a + b + c + d) / 16
            means, variances = blocks[_MEAN, plane, band], blocks[_VARIANCE, plane, band]
            biases, copied = blocks[_BIAS, plane, band], blocks[_KEPT, plane, band]
            for x in range(means.size):
                variances[x] = max(variances[x] - means[x] * means[x], 0)
                copied[x] -= (means[x] + biases[x]) * (means[x] + biases[x])


@step
def _level(blocks: Grid, plane: int, counts: NDArray[np.int64]) -> float:
    """Return the peak error of a typical detailed block, or -1 if too few have detail."""
    detailed = alike = 0
    for quarter in range(counts.size):
        counts[quarter] = 0
    for row in range(blocks.shape[2]):
        for x in range(blocks.shape[3]):
            variance = blocks[_VARIANCE, plane, row, x]
            if variance > _DETAILED[plane]:
                detailed += 1
                if blocks[_SQUARED, plane, row, x] < _RESEMBLES * variance:
                    alike += 1
                    counts[min(int(4 * blocks[_PEAK, plane, row, x]), counts.size - 1)] += 1
    if 4 * alike < detailed:
        return _LEVEL_WITHOUT_LIKENESS if detailed >= _ENOUGH_BLOCKS else -1.0
    quarter, below = 0, counts[0]
    while below < _QUANTILE * alike:
        quarter += 1
        below += counts[quarter]
    return quarter / 4 if alike >= _ENOUGH_BLOCKS or quarter > 4 * _LEVEL_WITHOUT_DETAIL else -1.0


@step
def _starved_level(blocks: Grid) -> float:
    """Return the usual peak error if much detail is smeared and none added, and otherwise 0."""
    detailed = 0
    variance = kept = bias = contrast = peaks = 0.0
    for row in range(blocks.shape[2]):
        for x in range(blocks.shape[3]):
            bias += blocks[_BIAS, 0, row, x]
            here = blocks[_VARIANCE, 0, row, x]
            if here > _DETAILED[0]:
                detailed += 1
                variance += here
                contrast += np.sqrt(here)
                kept += blocks[_KEPT, 0, row, x]
                peaks += blocks[_PEAK, 0, row, x] ** 2
    starved = detailed >= _MUCH_DETAIL and kept < _SMEARED * variance and 4 * abs(bias) < contrast
    return float(np.sqrt(peaks / detailed)) if starved else 0.0


@kernel
def _weigh_blocks(blocks: Grid, slack: float, counts: NDArray[np.int64], excess: Grid) -> float:
    """Divide each error by what a still and a moving picture explain. Return the greatest."""
    greatest = 0.0
    luma = _level(blocks, 0, counts)
    chroma = max(_level(blocks, 1, counts), _level(blocks, 2, counts))
    if luma < 0:
        luma = max(chroma, _LEVEL_WITHOUT_DETAIL)
    starved = _starved_level(blocks)
    luma = max(luma, starved)
    for plane in range(3):
        level = max(luma, chroma) if plane else max(luma, chroma / 2)
        still_peak, still_bias = slack + 9 + 2 * level, slack + 3.5 + 0.8 * level
        moving_peak = slack + min(20 + 16 * level, 75 + 1.5 * level + starved)
        moving_bias = slack + min(7 + 5 * level, 26 + 0.5 * level)
        for row in range(blocks.shape[2]):
            for x in range(blocks.shape[3]):
                peak, bias = blocks[_PEAK, plane, row, x], abs(blocks[_BIAS, plane, row, x])
                if peak > still_peak or bias > still_bias:
                    detail = min(np.sqrt(blocks[_VARIANCE, plane, row, x]) / 3, 2 * level)
                    still = max(peak / (still_peak + detail), bias / (still_bias + detail / 4))
                    excess[0, plane, row, x] = still
                    excess[1, plane, row, x] = max(peak / moving_peak, bias / moving_bias)
                    greatest = max(greatest, still)
    return greatest


def _gather(reference: Cells, copy: Cells, excess: Grid) -> NDArray[np.float64]:
    """Join the neighbouring blocks that are in excess, and return a row for each region.

    It holds both excesses, the error, its plane, and in cells the bounds and the worst place.
    """
    rows, columns = (waiting := (excess[0] > 1).any(axis=0)).shape
    found = np.zeros(((rows + 1) // 2 * ((columns + 1) // 2), 10))
    return found[: _join(reference, copy, excess, waiting, np.empty(waiting.size, np.int64), found)]


@kernel
def _join(
    reference: Cells,
    copy: Cells,
    excess: Grid,
    waiting: NDArray[np.bool_],
    stack: NDArray[np.int64],
    found: NDArray[np.float64],
) -> int:
    (_, planes, rows, columns), count = excess.shape, 0
    for start in range(rows * columns):
        if not waiting[start // columns, start % columns]:
            continue
        region, stack[0], depth = found[count], start, 1
        region[4] = region[5] = np.inf
        waiting[start // columns, start % columns] = False
        count += 1
        while depth:
            depth -= 1
            row, x = divmod(stack[depth], columns)
            for plane in range(planes):
                if excess[0, plane, row, x] > 1:
                    _grow(region, reference, copy, excess, plane, row, x)
            for near in range(max(row - 1, 0), min(row + 2, rows)):
                for beside in range(max(x - 1, 0), min(x + 2, columns)):
                    if waiting[near, beside]:
                        waiting[near, beside], stack[depth] = False, near * columns + beside
                        depth += 1
    return count


@step
def _grow(
    region: NDArray[np.float64],
    reference: Cells,
    copy: Cells,
    excess: Grid,
    plane: int,
    row: int,
    x: int,
) -> None:
    """Add to a region those cells of a block that have over a third of its peak error."""
    lines = range(row * BLOCK, min((row + 1) * BLOCK, reference.shape[1]))
    columns = range(x * BLOCK, min((x + 1) * BLOCK, reference.shape[2]))
    peak = worst_x = worst_y = 0
    for line in lines:
        for column in columns:
            error = abs(copy[plane, line, column] - reference[plane, line, column])
            if error > peak:
                peak, worst_x, worst_y = error, column, line
    for line in lines:
        for column in columns:
            if 3 * abs(copy[plane, line, column] - reference[plane, line, column]) > peak:
                region[4], region[5] = min(region[4], column), min(region[5], line)
                region[6], region[7] = max(region[6], column), max(region[7], line)
    region[1] = max(region[1], excess[1, plane, row, x])
    if excess[0, plane, row, x] > region[0]:
        region[0], region[2], region[3] = excess[0, plane, row, x], peak / LEVEL, plane
        region[8], region[9] = worst_x, worst_y
