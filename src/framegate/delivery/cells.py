"""Reducing a picture to the means of its 4×4 cells, and those to a short signature.

Coding noise is mostly fine detail, so cell means keep far more of the motion than of the noise.
The signature is a count sketch: a sum of cells with random signs in each of its slots. It keeps
the squared distance between any two pictures to within a few per cent, however small the object
that moved.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from framegate.pixels.jit import kernel
from framegate.pixels.planes import Plane, Planes

Cells = NDArray[np.int16]  # Y, Cb, Cr × rows × columns, in 1/LEVEL of an 8-bit code value
Signature = NDArray[np.int32]

SIDE = 4
LEVEL = 16
SLOTS = 1021  # a prime, so that no picture width lines its rows up on the same slots
_WEIGHTS = (2, 1, 1)  # chroma counts for less: converters site and filter it differently
SIGNATURE_UNIT = _WEIGHTS[0] * LEVEL  # what one luma code in one cell adds to a slot
_GRAIN_ROWS = 16


class Activity(NamedTuple):
    """What makes source frames hard to code, with one value for each frame."""

    moving_cells: NDArray[np.float64]  # cells that differ from the frame before
    detail: NDArray[np.float64]  # squared differences between neighbouring cells, summed
    moving_detail: NDArray[np.float64]  # the same for moving cells alone
    grain: NDArray[np.float64]  # the mean squared difference between neighbouring pixels


def cells_of(planes: Planes) -> Cells:
    """Return the cell means. Rows and columns left over at the edges are ignored."""
    cells = np.empty(_grid_of(planes.y.shape[::-1]), np.int16)
    form = planes.format
    shifts = [(0, 0)] + [(form.shift_y, form.shift_x)] * 2
    for plane, (down, across), out in zip((planes.y, planes.cb, planes.cr), shifts, cells):  # noqa: B905
        tall, wide = SIDE >> down, SIDE >> across
        if plane.shape[0] < tall or plane.shape[1] < wide:
            plane = np.pad(plane, ((0, tall), (0, wide)), "edge")
        columns = np.empty(out.shape[1] * wide, np.int32)
        _cell_means(plane, tall, wide, form.depth - 8, columns, out)
    return cells


def activity_of(cells: Cells, before: Cells) -> list[float]:
    """Return the first three fields of `Activity`, with the planes weighed as in a signature."""
    moving = detail = moving_detail = 0
    for weight, plane, earlier in zip(_WEIGHTS, cells, before, strict=True):
        counts = _activity(plane, earlier)
        moving = max(moving, counts[0])
        detail += counts[1] * weight**2
        moving_detail += counts[2] * weight**2
    return [moving, detail / SIGNATURE_UNIT**2, moving_detail / SIGNATURE_UNIT**2]


def grain_of(planes: Planes) -> float:
    rows = planes.y[:: len(planes.y) // _GRAIN_ROWS + 1].astype(np.int64).reshape(-1)
    steps = (rows[1:] - rows[:-1]) >> planes.format.depth - 8
    return float(steps @ steps) / rows.size


def _grid_of(size: tuple[int, ...]) -> tuple[int, int, int]:
    return 3, max(size[1] // SIDE, 1), max(size[0] // SIDE, 1)


class Signer:
    def __init__(self, size: tuple[int, int]) -> None:
        # Unlike the newer generators, RandomState gives the same numbers in every numpy.
        coins = np.random.RandomState(0).randint(0, 2, _grid_of(size), np.int8)
        self.cells = coins[0].size
        self._signs = ((2 * coins - 1) * np.array(_WEIGHTS, np.int8)[:, None, None]).reshape(-1)

    def sign(self, cells: Cells) -> Signature:
        signature = np.zeros(SLOTS, np.int32)
        _fold(cells.reshape(-1), self._signs, signature)
        return signature


@kernel
def _cell_means(plane: Plane, tall: int, wide: int, down: int, columns: Plane, out: Plane) -> None:
    for row in range(out.shape[0]):
        top, means = row * tall, out[row]
        a, b, c, d = plane[top], plane[top + 1], plane[top + tall - 2], plane[top + tall - 1]
        for x in range(columns.size):
            columns[x] = a[x] + b[x] + c[x] + d[x]
        if wide == 4:
            for x in range(means.size):
                left, right = columns[4 * x] + columns[4 * x + 1], columns[4 * x + 2]
                means[x] = np.int32(left + right + columns[4 * x + 3]) >> down
        else:
            for x in range(means.size):
                means[x] = np.int32(2 * (columns[2 * x] + columns[2 * x + 1])) >> down


@kernel
def _activity(plane: Plane, before: Plane) -> tuple[int, int, int]:
    moving = detail = moving_detail = 0
    for row in range(plane.shape[0]):
        here, above, earlier = plane[row], plane[max(row - 1, 0)], before[row]
        moving += here[0] != earlier[0]
        for x in range(here.size - 1):
            across, down = np.int32(here[x + 1] - here[x]), np.int32(here[x + 1] - above[x + 1])
            edge: Any = np.int32(across * across + down * down)
            moved = here[x + 1] != earlier[x + 1]
            moving += moved
            detail += edge
            moving_detail += edge if moved else 0
    return moving, detail, moving_detail


@kernel
def _fold(cells: Cells, signs: NDArray[np.int8], signature: Signature) -> None:
    for start in range(0, cells.size, SLOTS):
        part, part_signs = cells[start : start + SLOTS], signs[start : start + SLOTS]
        for slot in range(part.size):
            signature[slot] += part[slot] * part_signs[slot]
