"""What an encoder did to a picture, as integer sums and counts."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from framegate.pixels.convert import (
    Line,
    Weights,
    chroma_row,
    clamped,
    component,
    forward_weights,
    inverse_weights,
    rgb_line,
)
from framegate.pixels.frame import Bytes
from framegate.pixels.jit import kernel, step
from framegate.pixels.masks import dilated, distance, gap, positions, room_for_positions
from framegate.pixels.planes import Plane, Planes

Counts = NDArray[np.int64]

FLAT_SQUARES = (1, 3, 5)
FLICKER_TOLERANCES = (1, 2, 3, 4)
_HELD_AND_TOLERANCES = (0, *FLICKER_TOLERANCES)
_GROUP = 16  # bins
_DOUBLING_TAPS = (-7, 62, 223, -22)  # bicubic (B=0, C=0.6) a quarter before a sample, of 256


class LumaErrors(NamedTuple):
    """In code values at the planes' own depth."""

    edge_px: int
    on_edges: int
    ring_px: int
    on_ring: int
    overshoot_on_ring: int
    squared: int


def luma_errors(reference: Plane, delivered: Plane, edges: Bytes) -> LumaErrors:
    return LumaErrors(*_luma_errors(reference, delivered, edges, dilated(edges)))


def cr_error_on_edges(rgb: Bytes, delivered: Planes, edges: Bytes) -> int:
    """Sum |delivered Cr − source Cr| on edges, both at full resolution."""
    format, (height, width) = delivered.format, edges.shape
    room = np.empty(width + 4, np.int32), *room_for_positions(width)
    weights = forward_weights(format)[2]
    return _cr_error(rgb.reshape(height, -1), weights, format.depth, delivered.cr, edges, room)


def rgb_errors(
    now: tuple[Planes, Planes], before: tuple[Planes, Planes] | None, changed: Bytes
) -> tuple[Counts, Counts]:
    """Compare (reference, delivered) in RGB, with each other and with the frame before.

    Return a histogram of the deviation in each flat mask, and the number of held pixels followed
    by how many of them moved by each tolerance or more.
    """
    planes = tuple((each.y, each.cb, each.cr) for each in (*now, *(before or now)))
    width, near = changed.shape[1], dilated(changed)
    tables, flicker = np.zeros((4, 1024 + 16), np.uint32), np.zeros(5, np.int64)
    lines = np.empty((5, 3, width), np.uint8)
    bins = np.zeros(-(-width // _GROUP) * _GROUP, np.uint16)
    weights, masks = inverse_weights(now[0].format), (changed, near, dilated(near))
    _rgb_errors(planes, 4 if before else 2, weights, masks, lines, bins, tables, flicker)
    by_largest_square = tables.sum(axis=0, dtype=np.int64)[256:1024].reshape(3, 256)
    return by_largest_square[::-1].cumsum(axis=0)[::-1], flicker


@kernel
def summed_change(first: Bytes, second: Bytes) -> int:
    total = 0
    for row in range(first.shape[0]):
        a, b, in_row = first[row], second[row], np.uint32(0)
        for x in range(a.size):
            in_row = np.uint32(in_row + np.uint8(gap(a[x], b[x])))
        total += int(in_row)
    return total


@kernel
def _luma_errors(
    reference: Plane, delivered: Plane, edges: Bytes, around: Bytes
) -> tuple[int, ...]:
    edge_px = on_edges = ring_px = on_ring = overshoot = squared = 0
    for row in range(edges.shape[0]):
        # 32-bit sums vectorise twice as wide, and 128 squares of 12-bit errors fit them.
        for start in range(0, edges.shape[1], 128 if reference.itemsize > 1 else 2**14):
            stop = start + (128 if reference.itemsize > 1 else 2**14)
            want, got = reference[row, start:stop], delivered[row, start:stop]
            edge, near = edges[row, start:stop], around[row, start:stop]
            a = b = c = d = e = f = np.int32(0)
            for x in range(edge.size):
                signed = np.int32(np.int32(got[x]) - np.int32(want[x]))
                error, ring = np.int32(abs(signed)), np.int32(near[x] ^ edge[x])
                a, b = np.int32(a + edge[x]), np.int32(b + edge[x] * error)
                c, d = np.int32(c + ring), np.int32(d + ring * error)
                e, f = np.int32(e + ring * max(signed, np.int32(0))), np.int32(f + error * error)
            edge_px, on_edges, ring_px = edge_px + int(a), on_edges + int(b), ring_px + int(c)
            on_ring, overshoot, squared = on_ring + int(d), overshoot + int(e), squared + int(f)
    return edge_px, on_edges, ring_px, on_ring, overshoot, squared


@step
def _tall_chroma_line(chroma: Plane, row: int, edges: Bytes, tall: Line) -> None:
    """Bring chroma to the height of `edges`, bicubically and centre-sited. Pad it by two."""
    last, width = chroma.shape[0] - 1, chroma.shape[1]
    centre = chroma_row(edges, chroma, row)
    toward = 0 if last + 1 == edges.shape[0] else 2 * (row & 1) - 1
    far, near = chroma[clamped(centre + 2 * toward, last)], chroma[clamped(centre + toward, last)]
    here, behind = chroma[centre], chroma[clamped(centre - toward, last)]
    a, b, c, d = _DOUBLING_TAPS
    for x in range(width):
        tall[x + 2] = a * far[x] + b * near[x] + c * here[x] + d * behind[x]
    tall[0] = tall[1] = tall[2]
    tall[width + 2] = tall[width + 3] = tall[width + 1]


@kernel
def _cr_error(
    rgb: Bytes, weights: Weights, depth: int, cr: Plane, edges: Bytes, room: tuple[Line, ...]
) -> int:
    (tall, flags, found), (height, width) = room, edges.shape
    total, top, halved = 0, (1 << depth) - 1, cr.shape[1] < width
    a, b, c, d = _DOUBLING_TAPS
    for row in range(1, height - 1):
        line, edge = rgb[row], edges[row]
        for x in range(width):
            flags[x] = edge[x]
        count = positions(flags, found)
        if count:
            _tall_chroma_line(cr, row, edges, tall)
        for x in found[:count]:
            at, toward = (x >> halved) + 2, (2 * (x & 1) - 1) * halved
            wide = a * tall[at + 2 * toward] + b * tall[at + toward] + c * tall[at]
            delivered = clamped(np.int32(wide + d * tall[at - toward] + 2**15) >> 16, top)
            total += abs(delivered - component(line, x, weights, depth))
    return total


@kernel
def _rgb_errors(
    planes: tuple[tuple[Plane, ...], ...],
    pictures: int,
    weights: Weights,
    masks: tuple[Bytes, Bytes, Bytes],
    lines: Bytes,
    bins: Line,
    tables: Plane,
    flicker: Counts,
) -> None:
    height, width = masks[0].shape
    reference, delivered, old_reference, old_delivered = lines[0], lines[1], lines[2], lines[3]
    moved = lines[4, 0]
    for row in range(height):
        for picture in range(pictures):
            rgb_line(planes[picture], row, weights, lines[picture])
        changed, near, around = masks[0][row], masks[1][row], masks[2][row]
        for x in range(width):
            flatness = 3 - changed[x] - near[x] - around[x]
            bins[x] = np.uint16(flatness * 256) + distance(reference, x, delivered, x)
        _count_bins(bins, tables)
        if pictures == 2:
            continue
        for x in range(width):
            held = distance(reference, x, old_reference, x) == 0
            shift = min(distance(delivered, x, old_delivered, x), np.uint8(254))
            moved[x] = (shift + 1) * held  # 0 where the pixel is not held
        for index, tolerance in enumerate(_HELD_AND_TOLERANCES):
            count, least = np.uint16(0), np.uint8(tolerance)
            for x in range(width):
                count = np.uint16(count + (moved[x] > least))
            flicker[index] += count


@step
def _count_bins(bins: Line, tables: Plane) -> None:
    """Neighbours mostly share a bin: whole groups count at once, and the rest in four tables."""
    words = bins.view(np.uint64)
    for group in range(bins.size // _GROUP):
        at, first = _GROUP // 4 * group, bins[_GROUP * group]
        same = np.uint64(first) * np.uint64(0x0001_0001_0001_0001)
        if words[at] ^ same | words[at + 1] ^ same | words[at + 2] ^ same | words[at + 3] ^ same:
            for x in range(_GROUP):
                tables[x & 3, bins[_GROUP * group + x]] += 1
        else:
            tables[group & 3, first] += _GROUP
