"""Where two pictures differ, cell by cell, and which cells or pixels hang together."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from framegate.pixels.frame import Bytes
from framegate.pixels.grids import along
from framegate.pixels.jit import kernel, step
from framegate.pixels.masks import gap

Flags = NDArray[np.bool_]
Labels = NDArray[np.int32]

_BLUR = (1, 4, 6, 4, 1)  # a Gaussian one pixel wide; its square sums to 256
_FLAT_RANGE = 8  # code values that are added to the local range, so that flat areas have one
_MOST_ANTIALIASING = 0.18  # other rasterisers stay under 0.10, and real changes reach 0.28


def cell_means(rgb: Bytes, side: int) -> Bytes:
    """Average each cell of side × side pixels. Those at the border may be smaller."""
    height, width = rgb.shape[:2]
    means = np.empty((-(-height // side), -(-width // side), 3), np.uint8)
    _cell_means(rgb.reshape(height, -1), side, np.empty(3 * width, np.uint32), means)
    return means


def beyond_antialiasing(old: Bytes, new: Bytes, side: int, cells: Flags) -> Flags:
    """Keep those of `cells` whose blurred difference is large against the contrast nearby."""
    kept = cells.copy()
    _drop_antialiasing(old, new, side, kept)
    return kept


def grown(cells: Flags, across: int, down: int) -> Flags:
    """Widen what is set by so many cells on each side."""
    return along(np.logical_or, along(np.logical_or, np.ascontiguousarray(cells), across), down, 0)


def connected(cells: Flags) -> tuple[Labels, int]:
    """Number the groups of touching cells from 1, and return their count too."""
    labels = np.zeros(cells.shape, np.int32)
    return labels, _label(cells, labels, np.empty(cells.size, np.int32))


def flooded(rgb: Bytes, x: int, y: int, tolerance: int, most: int) -> Labels | None:
    """List the area of one colour around a pixel, as y × width + x, unless it exceeds `most`."""
    found = np.empty(most + 4, np.int32)
    count = _flood(rgb, x, y, tolerance, np.zeros(rgb.shape[:2], np.bool_), found)
    return found[:count] if count <= most else None


@kernel
def _cell_means(lines: Bytes, side: int, sums: Any, means: Bytes) -> None:
    for row in range(means.shape[0]):
        band = lines[row * side : (row + 1) * side]
        for i in range(sums.size):
            sums[i] = 0
        for y in range(band.shape[0]):
            line = band[y]
            for i in range(sums.size):
                sums[i] += line[i]
        for column in range(means.shape[1]):
            part = sums[3 * column * side : 3 * (column + 1) * side]
            count = band.shape[0] * (part.size // 3)
            for channel in range(3):
                total = count // 2
                for x in range(part.size // 3):
                    total += int(part[3 * x + channel])
                means[row, column, channel] = total // count


@kernel
def _drop_antialiasing(old: Bytes, new: Bytes, side: int, cells: Flags) -> None:
    for row in range(cells.shape[0]):
        for column in range(cells.shape[1]):
            if cells[row, column]:
                cells[row, column] = _stands_out(old, new, column * side, row * side, side)


@step
def _stands_out(old: Bytes, new: Bytes, left: int, top: int, side: int) -> bool:
    for y in range(top, min(top + side, old.shape[0])):
        for x in range(left, min(left + side, old.shape[1])):
            for channel in range(3):
                if gap(old[y, x, channel], new[y, x, channel]) <= 2:
                    continue
                allowed = _blurred_gap(old, new, x, y, channel) / _MOST_ANTIALIASING - _FLAT_RANGE
                if allowed > 0 and (_within(old, x, y, allowed) or _within(new, x, y, allowed)):
                    return True
    return False


@step
def _blurred_gap(old: Bytes, new: Bytes, x: int, y: int, channel: int) -> float:
    total = 0
    for down in range(5):
        row = min(max(y + down - 2, 0), old.shape[0] - 1)
        for across in range(5):
            column = min(max(x + across - 2, 0), old.shape[1] - 1)
            change = np.int64(new[row, column, channel]) - np.int64(old[row, column, channel])
            total += _BLUR[down] * _BLUR[across] * int(change)
    return abs(total) / 256


@step
def _within(rgb: Bytes, x: int, y: int, allowed: float) -> bool:
    """Tell whether every channel's range in the 7×7 window is less than `allowed`."""
    for channel in range(3):
        low, high = 255.0, 0.0
        for row in range(max(y - 3, 0), min(y + 4, rgb.shape[0])):
            for column in range(max(x - 3, 0), min(x + 4, rgb.shape[1])):
                value = float(rgb[row, column, channel])
                low, high = min(low, value), max(high, value)
            if high - low >= allowed:
                return False
    return True


@kernel
def _label(cells: Flags, labels: Labels, stack: Labels) -> int:
    height, width = cells.shape
    count = 0
    for start in range(cells.size):
        if not cells[start // width, start % width] or labels[start // width, start % width]:
            continue
        count += 1
        labels[start // width, start % width], stack[0], waiting = count, start, 1
        while waiting:
            waiting -= 1
            y, x = stack[waiting] // width, stack[waiting] % width
            for row in range(max(y - 1, 0), min(y + 2, height)):
                for column in range(max(x - 1, 0), min(x + 2, width)):
                    if cells[row, column] and not labels[row, column]:
                        labels[row, column], stack[waiting] = count, row * width + column
                        waiting += 1
    return count


@kernel
def _flood(rgb: Bytes, x: int, y: int, tolerance: int, seen: Flags, found: Labels) -> int:
    height, width = seen.shape
    seen[y, x], found[0], count, done = True, y * width + x, 1, 0
    while done < count <= found.size - 4:
        at_y, at_x = found[done] // width, found[done] % width
        done += 1
        for down, across in ((0, 1), (1, 0), (0, -1), (-1, 0)):
            row, column = at_y + down, at_x + across
            if not (0 <= row < height and 0 <= column < width) or seen[row, column]:
                continue
            seen[row, column], alike = True, True
            for channel in range(3):
                alike &= gap(rgb[row, column, channel], rgb[y, x, channel]) <= tolerance
            if alike:
                found[count] = row * width + column
                count += 1
    return count
