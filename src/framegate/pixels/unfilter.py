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
    if kind == _PAETH and _repeats_above(deltas, above, channels, row):
        up, out = above[channels:], row[channels:]
        for x in range(deltas.size):
            out[x] = up[x]
        return
    # The pixel to the left stays in registers. In RGB, `last` is blue once more.
    last = np.uint64(channels - 1)
    red, green, blue, alpha = row[0], row[1], row[2], row[last]
    for pixel in range(deltas.size // channels):
        at = np.uint64(pixel * channels)
        red = _restored(kind, red, deltas, above, at, channels, row)
        green = _restored(kind, green, deltas, above, at + np.uint64(1), channels, row)
        blue = _restored(kind, blue, deltas, above, at + np.uint64(2), channels, row)
        if channels == 4:
            alpha = _restored(kind, alpha, deltas, above, at + last, channels, row)


@step
def _restored(
    kind: int, left: Any, deltas: Bytes, above: Bytes, at: Any, channels: int, row: Bytes
) -> Any:
    here = at + np.uint64(channels)
    if kind == _PAETH:
        left = np.uint8(_paeth(np.int32(left), np.int32(above[here]), np.int32(above[at])))
    elif kind == _AVERAGE:
        left = np.uint8(left + above[here] >> 1)
    row[here] = sample = np.uint8(deltas[at] + left)
    return sample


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
