"""Counting colours. A colour is packed as 0xRRGGBB."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from framegate.pixels.convert import Line
from framegate.pixels.frame import Bytes
from framegate.pixels.jit import kernel, step
from framegate.pixels.masks import RIGHT, positions, room_for_positions

Counts = NDArray[np.int64]


def distinct_colours(rgb: Bytes, steps: Bytes, edges: Bytes) -> tuple[int, int]:
    """Return how many colours the picture has, and how many of them lie on `edges`."""
    lines, room = rgb.reshape(len(rgb), -1), room_for_positions(rgb.shape[1])
    seen = np.zeros(2**18, np.uint64)
    on_edges = _count_unseen(lines, edges, 1, False, *room, seen)
    # Every stretch of one colour ends at a step, or at the end of its line.
    return on_edges + _count_unseen(lines, steps, RIGHT, True, *room, seen), on_edges


class ColourCounts:
    """Pixels of each colour over many frames. Memory is touched only for colours that occur."""

    def __init__(self) -> None:
        self._page_of = np.zeros(2**20, np.uint32)  # sixteen blues share a page; page 0 stays empty
        self._pages = np.zeros((2**20 + 1, 16), np.int64)
        self._used = 0

    def add(self, rgb: Bytes, steps: Bytes) -> None:
        lines, room = rgb.reshape(len(rgb), -1), room_for_positions(rgb.shape[1])
        self._used = _tally(lines, steps, *room, self._page_of, self._pages, self._used)

    def of(self, colours: Counts) -> int:
        return int(self._pages[self._page_of[colours >> 4], colours & 15].sum())

    def commonest(self, most: int) -> list[tuple[int, int]]:
        """Return colours with their counts, commonest first; the lower colour wins a tie."""
        best: list[tuple[int, int]] = []
        occupied = np.flatnonzero(self._page_of)
        for start in range(0, len(occupied), 2**14):
            groups = occupied[start : start + 2**14]
            counts = self._pages[self._page_of[groups]].ravel()
            floor = best[-1][1] if len(best) == most else 0
            rivals = np.flatnonzero(counts > floor)
            top = rivals[np.argsort(-counts[rivals], kind="stable")[:most]]
            best += [(int(groups[at >> 4] << 4 | at & 15), int(counts[at])) for at in top]
            best = sorted(best, key=lambda entry: -entry[1])[:most]
        return best


@step
def _packed(line: Bytes, x: Any) -> Any:
    red, green, blue = (
        line[np.uint64(3 * x)],
        line[np.uint64(3 * x + 1)],
        line[np.uint64(3 * x + 2)],
    )
    return np.uint64(red << 16 | green << 8 | blue)


@step
def _marked(marks: Bytes, bit: int, with_last: bool, flags: Bytes, found: Line) -> int:
    for x in range(marks.size):
        flags[x] = marks[x] & np.uint8(bit) != 0
    flags[marks.size - 1] |= with_last
    return positions(flags, found)


@kernel
def _count_unseen(
    rgb: Bytes, marks: Bytes, bit: int, with_last: bool, flags: Bytes, found: Line, seen: Line
) -> int:
    unseen = 0
    for row in range(marks.shape[0]):
        line = rgb[row]
        for index in range(_marked(marks[row], bit, with_last, flags, found)):
            colour = _packed(line, found[index])
            word, flag = colour >> np.uint64(6), np.uint64(1) << (colour & np.uint64(63))
            unseen += seen[word] & flag == 0
            seen[word] |= flag
    return unseen


@kernel
def _tally(
    rgb: Bytes, steps: Bytes, flags: Bytes, found: Line, page_of: Line, pages: Counts, used: int
) -> int:
    for row in range(steps.shape[0]):
        line, last = rgb[row], -1
        for index in range(_marked(steps[row], RIGHT, True, flags, found)):
            colour = _packed(line, found[index])
            group = colour >> np.uint64(4)
            if page_of[group] == 0:
                used += 1
                page_of[group] = used
            pages[page_of[group], colour & np.uint64(15)] += found[index] - last
            last = found[index]
    return used
