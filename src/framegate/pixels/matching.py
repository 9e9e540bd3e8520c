"""Edges that changed between two pictures, and finding them again in another place."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from framegate.pixels.frame import Bytes
from framegate.pixels.jit import kernel, step
from framegate.pixels.regions import Flags

Floats = NDArray[np.float32]
Points = NDArray[np.float32]  # one x and y in each row

_ALIKE = 0.35  # two slopes are alike if they differ by less than this share of the first


def slopes_at(rgb: Bytes, points: Points) -> Floats:
    """Return the change of R, G and B across and down at each point, which may lie between pixels.

    A sharp edge between two colours gives their difference. Points off the picture give NaN.
    """
    slopes = np.zeros((len(points), 6), np.float32)
    _slopes_at(rgb, np.ascontiguousarray(points, np.float32), slopes)
    return slopes


def changed_edges(old: Bytes, new: Bytes, side: int, cells: Flags, least: int, most: int) -> Points:
    """List the pixels in `cells` across which the difference itself changes by more than `least`.

    If there are more than `most`, an even share of them is returned.
    """
    found = np.empty((2 * most, 2), np.float32)
    return found[: _changed_edges(old, new, side, cells, least, found)]


def likeliest_shift(
    points: Points, slopes: Floats, targets: Points, target_slopes: Floats
) -> tuple[int, int] | None:
    """Return the shift that takes most of the points to a target with a like slope."""
    if not len(points) or not len(targets):
        return None
    least = targets.min(axis=0) - points.max(axis=0)
    across, down = (targets.max(axis=0) - points.min(axis=0) - least + 1).astype(int)
    votes = np.zeros((down, across), np.uint16)
    x, y = _vote(points + least, slopes, targets, target_slopes, votes)
    return None if x < 0 else (x + int(least[0]), y + int(least[1]))


@kernel
def _slopes_at(rgb: Bytes, points: Points, slopes: Floats) -> None:
    for i in range(points.shape[0]):
        x, y = points[i, 0], points[i, 1]
        if not (0 <= x <= rgb.shape[1] - 1 and 0 <= y <= rgb.shape[0] - 1):
            for term in range(6):
                slopes[i, term] = np.nan
            continue
        left, top = int(x), int(y)
        for down in range(2):
            for across in range(2):
                weight = (1 - abs(left + across - x)) * (1 - abs(top + down - y))
                if weight > 0:
                    _add_sobel(rgb, left + across, top + down, weight / 4, slopes[i])


@step
def _add_sobel(rgb: Bytes, x: int, y: int, weight: float, out: Floats) -> None:
    left, right = max(x - 1, 0), min(x + 1, rgb.shape[1] - 1)
    above, below = max(y - 1, 0), min(y + 1, rgb.shape[0] - 1)
    for c in range(3):
        falling = np.int32(rgb[below, right, c]) - np.int32(rgb[above, left, c])
        rising = np.int32(rgb[above, right, c]) - np.int32(rgb[below, left, c])
        across = np.int32(rgb[y, right, c]) - np.int32(rgb[y, left, c])
        down = np.int32(rgb[below, x, c]) - np.int32(rgb[above, x, c])
        out[c] += weight * (2 * across + falling + rising)
        out[3 + c] += weight * (2 * down + falling - rising)


@kernel
def _changed_edges(
    old: Bytes, new: Bytes, side: int, cells: Flags, least: int, found: Points
) -> int:
    count, seen, stride = 0, 0, 1
    for cell in range(cells.size):
        row, column = cell // cells.shape[1], cell % cells.shape[1]
        if not cells[row, column]:
            continue
        for y in range(row * side, min((row + 1) * side, old.shape[0])):
            for x in range(column * side, min((column + 1) * side, old.shape[1])):
                if _unevenness(old, new, x, y) <= least:
                    continue
                seen += 1
                if seen % stride == 0:
                    found[count, 0], found[count, 1] = x, y
                    count += 1
                if count == found.shape[0]:
                    count, stride = count // 2, 2 * stride
                    for i in range(count):
                        found[i, 0], found[i, 1] = found[2 * i + 1, 0], found[2 * i + 1, 1]
    return count


@step
def _unevenness(old: Bytes, new: Bytes, x: int, y: int) -> Any:
    left, right = max(x - 1, 0), min(x + 1, old.shape[1] - 1)
    above, below = max(y - 1, 0), min(y + 1, old.shape[0] - 1)
    largest = np.int64(0)
    for channel in range(3):
        across = _change(old, new, right, y, channel) - _change(old, new, left, y, channel)
        down = _change(old, new, x, below, channel) - _change(old, new, x, above, channel)
        largest = max(largest, abs(across), abs(down))
    return largest


@step
def _change(old: Bytes, new: Bytes, x: int, y: int, channel: int) -> Any:
    return np.int64(new[y, x, channel]) - np.int64(old[y, x, channel])


@kernel
def _vote(
    points: Points, slopes: Floats, targets: Points, target_slopes: Floats, votes: Any
) -> tuple[int, int]:
    most, best_x, best_y = 0, -1, -1
    for i in range(points.shape[0]):
        allowed = 0.0
        for term in range(6):
            allowed += _ALIKE * abs(slopes[i, term])
        for j in range(targets.shape[0]):
            apart = np.float32(0)
            for term in range(6):
                apart += abs(slopes[i, term] - target_slopes[j, term])
            if apart < allowed:
                x, y = int(targets[j, 0] - points[i, 0]), int(targets[j, 1] - points[i, 1])
                votes[y, x] += 8 + int(8 * (1 - apart / allowed))
                if votes[y, x] > most:
                    most, best_x, best_y = votes[y, x], x, y
    return best_x, best_y
