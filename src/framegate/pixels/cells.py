"""The means of a picture's 4×4 cells.

Coding noise is mostly fine detail, so cell means keep far more of the content than of the noise.
"""

import numpy as np
from numpy.typing import NDArray

from framegate.pixels.jit import kernel
from framegate.pixels.planes import Plane, Planes

Cells = NDArray[np.int16]  # Y, Cb, Cr × rows × columns, in 1/LEVEL of an 8-bit code value

SIDE = 4
LEVEL = 16


def cells_of(planes: Planes) -> Cells:
    """Return the cell means. Rows and columns left over at the edges are ignored."""
    cells, form = np.empty(grid_of(planes.y.shape[::-1]), np.int16), planes.format
    _fill(planes.y, (0, 0), form.depth, cells[0])
    _fill(planes.cb, (form.shift_y, form.shift_x), form.depth, cells[1])
    _fill(planes.cr, (form.shift_y, form.shift_x), form.depth, cells[2])
    return cells


def plane_cells(plane: Plane) -> Cells:
    """Return the cell means of one 8-bit plane, such as alpha: 1 × rows × columns."""
    cells = np.empty((1, *grid_of(plane.shape[::-1])[1:]), np.int16)
    _fill(plane, (0, 0), 8, cells[0])
    return cells


@kernel
def greatest_difference(one: Cells, other: Cells, enough: int) -> int:
    """Return the most by which two cells differ, or any difference that is above `enough`."""
    greatest = np.int16(0)
    for plane in range(one.shape[0]):
        for row in range(one.shape[1]):
            a, b = one[plane, row], other[plane, row]
            for x in range(a.size):
                greatest = max(greatest, np.int16(abs(np.int16(a[x] - b[x]))))
            if greatest > enough:
                return int(greatest)
    return int(greatest)


def grid_of(size: tuple[int, ...]) -> tuple[int, int, int]:
    return 3, max(size[1] // SIDE, 1), max(size[0] // SIDE, 1)


def _fill(plane: Plane, shifts: tuple[int, int], depth: int, out: Plane) -> None:
    tall, wide = SIDE >> shifts[0], SIDE >> shifts[1]
    if plane.shape[0] < tall or plane.shape[1] < wide:
        plane = np.pad(plane, ((0, tall), (0, wide)), "edge")
    _cell_means(plane, tall, wide, depth - 8, np.empty(out.shape[1] * wide, np.int32), out)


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
