"""Undoing PNG's row filters for 8-bit RGB and RGBA."""

from typing import Any

import numpy as np

from framegate.pixels.frame import Bytes
from framegate.pixels.jit import kernel, step

_NONE, _SUB, _UP, _AVERAGE, _PAETH = range(5)
_RUN = 96  # bytes: a whole number of pixels of either size


@kernel
def unfilter(filtered: Bytes, channels: int, rows: Bytes) -> bool:
    """Fill all `rows` but the first, which is zero. Return whether every row's filter is valid.

    Each row of `filtered` starts with its filter's number.
    """
    for index in range(filtered.shape[0]):
        kind, deltas, above, row = (
            filtered[index, 0],
            filtered[index, 1:],
            rows[index],
            rows[index + 1],
        )
        if kind > _PAETH:
            return False
        if kind in (_NONE, _UP):
            kept = np.uint8(255 * (kind == _UP))
            for x in range(row.size):
                row[x] = deltas[x] + (above[x] & kept)
        else:
            _predicted_row(kind, deltas, above, channels, row)
    return True


@step
def _predicted_row(kind: int, deltas: Bytes, above: Bytes, channels: int, row: Bytes) -> None:
    for x in range(channels):
        row[x] = deltas[x] + (0 if kind == _SUB else above[x] >> (kind == _AVERAGE))
    for start in range(channels, row.size, _RUN):
        end = min(start + _RUN, row.size)
        before = start - channels
        _predicted_run(kind, deltas[start:end], above[before:end], channels, row[before:end])


@step
def _predicted_run(kind: int, deltas: Bytes, above: Bytes, channels: int, row: Bytes) -> None:
    """`above` and `row` start one pixel before `deltas`."""
    up, out = above[channels:], row[channels:]
    if kind == _PAETH and _repeats_above(deltas, above, channels, row):
        for x in range(deltas.size):
            out[x] = up[x]
    elif kind == _PAETH:
        for x in range(deltas.size):
            out[x] = deltas[x] + _paeth(np.int32(row[x]), np.int32(up[x]), np.int32(above[x]))
    elif kind == _SUB:
        for x in range(deltas.size):
            out[x] = deltas[x] + row[x]
    else:
        for x in range(deltas.size):
            out[x] = deltas[x] + (row[x] + up[x] >> 1)


@step
def _repeats_above(deltas: Bytes, above: Bytes, channels: int, row: Bytes) -> bool:
    """Where left equals upper left, Paeth predicts the pixel above: most of any flat picture."""
    differing = np.uint8(0)
    for x in range(channels):
        differing = np.uint8(differing | row[x] ^ above[x])
    for x in range(deltas.size):
        differing = np.uint8(differing | deltas[x])
    return not differing


@step
def _paeth(left: Any, up: Any, corner: Any) -> Any:
    threshold = 3 * corner - left - up
    low, high = min(left, up), max(left, up)
    middle = low if high <= threshold else corner
    return high if threshold <= low else middle
