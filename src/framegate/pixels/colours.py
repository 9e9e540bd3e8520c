"""Counting colours. A colour is packed as 0xRRGGBB."""

import threading
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from framegate.pixels.convert import Line
from framegate.pixels.frame import Bytes
from framegate.pixels.jit import kernel
from framegate.pixels.masks import RIGHT, positions, room_for_positions

Counts = NDArray[np.int64]

_scratch = threading.local()  # clearing a table of all colours costs more than a small frame


class Stretches(NamedTuple):
    """A picture as stretches of one colour along its rows. Each pixel on an edge ends one."""

    colours: NDArray[np.uint32]  # shifted left by one; the lowest bit says that it ends on an edge
    lengths: NDArray[np.uint16]


def stretches_of(rgb: Bytes, steps: Bytes, edges: Bytes) -> Stretches:
    colours, lengths = np.empty(steps.size, np.uint32), np.empty(steps.size, np.uint16)
    room = room_for_positions(rgb.shape[1])
    count = _stretches(rgb.reshape(len(rgb), -1), steps, edges, *room, colours, lengths)
    return Stretches(colours[:count], lengths[:count])


def distinct_colours(stretches: Stretches) -> tuple[int, int]:
    """Return how many colours the picture has, and how many of them lie on edges."""
    if not hasattr(_scratch, "seen"):
        _scratch.seen = np.zeros(2**19, np.uint64)
    return _distinct(stretches.colours, _scratch.seen)


class ColourCounts:
    """Pixels of each colour over many frames. Memory is touched only for colours that occur."""

    def __init__(self) -> None:
        self._page_of = np.zeros(2**20, np.uint32)  # sixteen blues share a page; page 0 stays empty
        self._pages = np.zeros((2**20 + 1, 16), np.int64)
        self._used = 0

    def add(self, stretches: Stretches) -> None:
        self._used = _tally(*stretches, self._page_of, self._pages, self._used)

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


@kernel
def _stretches(
    rgb: Bytes, steps: Bytes, edges: Bytes, flags: Bytes, found: Line, colours: Line, lengths: Line
) -> int:
    height, width = steps.shape
    count = 0
    for row in range(height):
        line, step, edge, last = rgb[row], steps[row], edges[row], -1
        for x in range(width):
            flags[x] = step[x] & RIGHT | edge[x]
        flags[width - 1] = 1
        ends = positions(flags, found)
        for index in range(ends):
            end, at = found[index], np.uint64(count + index)
            pixel = line[3 * end : 3 * end + 3]
            colours[at] = pixel[0] << 17 | pixel[1] << 9 | pixel[2] << 1 | edge[end]
            lengths[at], last = end - last, end
        count += ends
    return count


@kernel
def _distinct(colours: Line, seen: Line) -> tuple[int, int]:
    """`seen` has two bits for each colour: anywhere, and on an edge. It is left all zero again."""
    anywhere = on_edges = 0
    for colour in colours:
        word, shift = colour >> 6, np.uint64(colour & 62)
        bits = np.uint64(1 | (colour & 1) << 1)
        new = int(np.int64(bits & ~(seen[word] >> shift)))
        anywhere, on_edges = anywhere + (new & 1), on_edges + (new >> 1)
        seen[word] |= bits << shift
    for colour in colours:
        seen[colour >> 6] = 0
    return anywhere, on_edges


@kernel
def _tally(colours: Line, lengths: Line, page_of: Line, pages: Counts, used: int) -> int:
    for index in range(colours.size):
        group, blue = np.uint64(colours[index] >> 5), np.uint64(colours[index] >> 1 & 15)
        if page_of[group] == 0:
            used += 1
            page_of[group] = used
        pages[page_of[group], blue] += lengths[index]
    return used
