"""Reducing a picture's cells to a short signature.

The signature is a count sketch: a sum of cells with random signs in each of its slots. It keeps
the squared distance between any two pictures to within a few per cent, however small the object
that moved.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from framegate.pixels.cells import LEVEL, Cells, grid_of
from framegate.pixels.jit import kernel
from framegate.pixels.planes import Plane, Planes

Signature = NDArray[np.int32]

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


class Signer:
    def __init__(self, size: tuple[int, int]) -> None:
        # Unlike the newer generators, RandomState gives the same numbers in every numpy.
        coins = np.random.RandomState(0).randint(0, 2, grid_of(size), dtype=np.int8)
        self.cells = coins[0].size
        self._signs = ((2 * coins - 1) * np.array(_WEIGHTS, np.int8)[:, None, None]).reshape(-1)

    def sign(self, cells: Cells) -> Signature:
        signature = np.zeros(SLOTS, np.int32)
        _fold(cells.reshape(-1), self._signs, signature)
        return signature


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
