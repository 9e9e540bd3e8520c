"""Counting colours. A colour is packed as 0xRRGGBB."""

import threading
from collections import Counter
from heapq import nlargest
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from framegate.pixels.convert import Line
from framegate.pixels.frame import Bytes
from framegate.pixels.jit import kernel, step
from framegate.pixels.masks import RIGHT, positions, room_for_positions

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
    """Pixels of each colour over many frames, in a table small enough to stay near the cache."""

    def __init__(self) -> None:
        self._remainders = np.zeros(2**24, np.uint16)
        self._carries: Counter[int] = Counter()  # how often a colour's entry has overflowed

    def add(self, stretches: Stretches) -> None:
        carried = np.empty_like(stretches.colours)
        self._carries.update(carried[: _tally(*stretches, self._remainders, carried)].tolist())

    def of(self, colour: int) -> int:
        return self._carries[colour] << 16 | self._remainders.item(colour)

    def commonest(self, most: int) -> list[tuple[int, int]]:
        """Return colours with their counts, commonest first; the lower colour wins a tie."""
        rivals = set(self._carries)
        if len(rivals) < most:
            # The highest entries lie in the rows with the highest peaks.
            rows = self._remainders.reshape(2**12, -1)
            for row in _highest(rows.max(axis=1), most):
                rivals.update(row << 12 | column for column in _highest(rows[row], most))
        return [(each, self.of(each)) for each in nlargest(most, sorted(rivals), self.of)]


def _highest(counts: NDArray[np.uint16], most: int) -> list[int]:
    """Return the places of the highest counts above zero. The earlier one wins a tie."""
    return [int(at) for at in np.argsort(~counts, kind="stable")[:most] if counts[at]]


@kernel
def _stretches(
    rgb: Bytes, steps: Bytes, edges: Bytes, flags: Bytes, found: Line, colours: Line, lengths: Line
) -> int:
    height, width = steps.shape
    count = 0
    for row in range(height):
        line, ways, edge, last = rgb[row], steps[row], edges[row], -1
        breaks = np.uint16(0)
        for x in range(width):
            flags[x] = ways[x] & RIGHT | edge[x]
            breaks = np.uint16(breaks + flags[x])
        if breaks > width // 2:  # grain or a gradient: each pixel by itself is done sooner
            each_colour, each_length = colours[count:], lengths[count:]
            for x in range(width):
                each_colour[x], each_length[x] = _packed(line, x, edge), 1
            count += width
            continue
        flags[width - 1] = 1
        ends = positions(flags, found)
        for index in range(ends):
            end, at = found[index], np.uint64(count + index)
            colours[at] = _packed(line, end, edge)
            lengths[at], last = end - last, end
        count += ends
    return count


@step
def _packed(line: Bytes, x: int, edge: Bytes) -> Any:
    return np.uint32(line[3 * x] << 17 | line[3 * x + 1] << 9 | line[3 * x + 2] << 1 | edge[x])


@kernel
def _distinct(colours: Line, seen: Line) -> tuple[int, int]:
    """`seen` has two bits for each colour: off edges, and on one. It is left all zero again."""
    anywhere = on_edges = 0
    for colour in colours:
        word, bit = seen[colour >> 6], np.uint64(1) << np.uint64(colour & 63)
        if not word & bit:
            seen[colour >> 6] = word | bit
            anywhere += not word >> np.uint64(colour & 62) & np.uint64(3)
            on_edges += int(colour & 1)
    if colours.size > seen.size // 4:
        seen[:] = 0
    else:
        for colour in colours:
            seen[colour >> 6] = 0
    return anywhere, on_edges


@kernel
def _tally(colours: Line, lengths: Line, remainders: Line, carried: Line) -> int:
    """List the colours whose entries overflow, and return their number."""
    count = 0
    for index in range(colours.size):
        colour = np.uint32(colours[index] >> 1)
        remainders[colour] = total = remainders[colour] + lengths[index]
        if total >> 16:
            carried[count] = colour
            count += 1
    return count
