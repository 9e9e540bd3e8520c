"""What a visual match needs to know of two pictures, for each cell of 4×4 pixels."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from framegate.pixels.frame import Bytes
from framegate.pixels.jit import kernel, step
from framegate.pixels.pooling import greatest_gaps

Grid = NDArray[np.float32]
Words = NDArray[np.int16]

CELL = 4
_MARGIN = 2  # pixels that the blur reaches
_SUMS = 7


class Likeness(NamedTuple):
    """The first four have a grid for each plane: luma, red, green, blue, and any alpha."""

    peak: Grid  # the greatest difference, after a Gaussian blur one pixel wide
    bias: Grid  # the mean difference
    mean: Grid  # of the old picture
    bounds: Bytes  # the lowest and highest old value, then the lowest and highest new one
    # Sums of squares:
    gap: Grid  # of the difference, in all channels
    shifted_gaps: Grid  # the same, with the old picture shifted by a pixel in each direction
    sharpness: Grid  # of the steps between neighbours in luma, in the old picture and in the new
    greatest: int  # difference of any sample


def planes_of(rgb: Bytes, alpha: Bytes | None) -> Bytes:
    """Split a picture into planes of whole cells, within a margin that repeats its edge."""
    height, width = rgb.shape[:2]
    rows, columns = (-(-side // CELL) * CELL + 2 * _MARGIN for side in (height, width))
    planes = np.empty((4 + (alpha is not None), rows, columns), np.uint8)
    _split(rgb.reshape(height, -1), planes)
    below, right = _MARGIN + height, _MARGIN + width
    if alpha is not None:
        planes[4, _MARGIN:below, _MARGIN:right] = alpha
    planes[:, :, :_MARGIN] = planes[:, :, _MARGIN, None]
    planes[:, :, right:] = planes[:, :, right - 1, None]
    planes[:, :_MARGIN] = planes[:, _MARGIN, None]
    planes[:, below:] = planes[:, below - 1, None]
    return planes


def likeness(old: Bytes, new: Bytes) -> Likeness:
    """Compare the results of `planes_of`."""
    planes, width = len(old), old.shape[2] - 2 * _MARGIN
    grid = (old.shape[1] - 2 * _MARGIN) // CELL, width // CELL
    peak, bias, mean = np.empty((3, planes, *grid), np.float32)
    bounds, sums = np.empty((4, planes, *grid), np.uint8), np.empty((_SUMS, *grid), np.float32)
    words, limits = np.empty((4, old.shape[2]), np.int16), np.empty((2, width), np.uint8)
    for at in range(planes):
        _differences(old[at], new[at], words, peak[at], bias[at], mean[at])
        _bounds(old[at], limits, bounds[0, at], bounds[1, at])
        _bounds(new[at], limits, bounds[2, at], bounds[3, at])
    _squared_gaps(old, new, np.empty((_SUMS, width), np.int32), sums)
    samples = [each.reshape(-1, each.shape[2], 1) for each in (old, new)]
    greatest = int(greatest_gaps(samples[0], samples[1], 256).max())
    return Likeness(peak, bias, mean, bounds, sums[0], sums[1:5], sums[5:], greatest)


@kernel
def _split(lines: Bytes, planes: Bytes) -> None:
    for y in range(len(lines)):
        line, row = lines[y], y + _MARGIN
        luma, red = planes[0, row, _MARGIN:], planes[1, row, _MARGIN:]
        green, blue = planes[2, row, _MARGIN:], planes[3, row, _MARGIN:]
        for x in range(line.size // 3):
            red[x], green[x], blue[x] = line[3 * x], line[3 * x + 1], line[3 * x + 2]
        for x in range(line.size // 3):
            luma[x] = np.uint16(54 * red[x] + 183 * green[x] + 19 * blue[x] + 128) >> 8


@step
def _gap(old: Bytes, new: Bytes, x: int) -> np.int16:
    return np.int16(np.int16(new[x]) - np.int16(old[x]))


@kernel
def _differences(old: Bytes, new: Bytes, words: Words, peak: Grid, bias: Grid, mean: Grid) -> None:
    blurred, peaks, gaps, sums = words[0], words[1], words[2], words[3]
    for band in range(len(peak)):
        words[1:] = 0
        for y in range(band * CELL, (band + 1) * CELL):
            o0, o1, o2, o3, o4 = old[y], old[y + 1], old[y + 2], old[y + 3], old[y + 4]
            n0, n1, n2, n3, n4 = new[y], new[y + 1], new[y + 2], new[y + 3], new[y + 4]
            for x in range(blurred.size):
                near = _gap(o1, n1, x) + _gap(o3, n3, x)
                total = _gap(o0, n0, x) + 4 * near + 6 * _gap(o2, n2, x) + _gap(o4, n4, x)
                blurred[x] = np.int16(total) >> 1  # halved, so that the next sum fits 16 bits
            for x in range(blurred.size - 2 * _MARGIN):
                near = blurred[x + 1] + blurred[x + 3]
                both = np.int16(blurred[x] + 4 * near + 6 * blurred[x + 2] + blurred[x + 4])
                peaks[x] = max(peaks[x], np.int16(abs(both)))
                gaps[x] += _gap(o2, n2, x + _MARGIN)
                sums[x] += o2[x + _MARGIN]
        greatest = peak[band]
        for x in range(greatest.size):
            a, b, c, d = peaks[4 * x], peaks[4 * x + 1], peaks[4 * x + 2], peaks[4 * x + 3]
            greatest[x] = np.float32(max(max(a, b), max(c, d))) * np.float32(1 / 128)
        _add_fours(gaps, 1 / CELL**2, bias[band])
        _add_fours(sums, 1 / CELL**2, mean[band])


@step
def _add_fours(columns: NDArray[Any], unit: float, cells: Grid) -> None:
    for x in range(cells.size):
        total = columns[4 * x] + columns[4 * x + 1] + columns[4 * x + 2] + columns[4 * x + 3]
        cells[x] = np.float32(np.int32(total)) * np.float32(unit)


@kernel
def _bounds(plane: Bytes, limits: Bytes, lowest: Bytes, highest: Bytes) -> None:
    low, high = limits[0], limits[1]
    for band in range(len(lowest)):
        top = band * CELL + _MARGIN
        a, b = plane[top, _MARGIN:], plane[top + 1, _MARGIN:]
        c, d = plane[top + 2, _MARGIN:], plane[top + 3, _MARGIN:]
        for x in range(low.size):
            low[x] = min(min(a[x], b[x]), min(c[x], d[x]))
            high[x] = max(max(a[x], b[x]), max(c[x], d[x]))
        least, most = lowest[band], highest[band]
        for x in range(least.size):
            least[x] = min(min(low[4 * x], low[4 * x + 1]), min(low[4 * x + 2], low[4 * x + 3]))
        for x in range(most.size):
            most[x] = max(max(high[4 * x], high[4 * x + 1]), max(high[4 * x + 2], high[4 * x + 3]))


@kernel
def _squared_gaps(old: Bytes, new: Bytes, columns: NDArray[np.int32], sums: Grid) -> None:
    left, right = _MARGIN - 1, _MARGIN + 1
    for band in range(sums.shape[1]):
        columns[:] = 0
        for y in range(band * CELL + _MARGIN, (band + 1) * CELL + _MARGIN):
            for plane in range(1, len(old)):
                before, after = old[plane], new[plane, y, _MARGIN:]
                _add_squares(before[y, _MARGIN:], after, columns[0])
                _add_squares(before[y, left:], after, columns[1])
                _add_squares(before[y, right:], after, columns[2])
                _add_squares(before[y - 1, _MARGIN:], after, columns[3])
                _add_squares(before[y + 1, _MARGIN:], after, columns[4])
            for luma, steps in ((old[0], columns[5]), (new[0], columns[6])):
                _add_squares(luma[y, _MARGIN:], luma[y, right:], steps)
                _add_squares(luma[y, _MARGIN:], luma[y + 1, _MARGIN:], steps)
        for each in range(_SUMS):
            _add_fours(columns[each], 1.0, sums[each, band])


@step
def _add_squares(one: Bytes, other: Bytes, sums: NDArray[np.int32]) -> None:
    for x in range(sums.size):
        gap = _gap(one, other, x)
        sums[x] += np.uint16(gap * gap)
