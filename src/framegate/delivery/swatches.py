"""What became of each colour of some frames. Averaging its cells takes the coding noise out."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from framegate.delivery.samples import Sample
from framegate.delivery.spool import Floats, Indices
from framegate.pixels.cells import LEVEL, Cells
from framegate.pixels.jit import kernel, step

_BIN = 16 * LEVEL
_CURVED, _STEEP = 6 * LEVEL, 64 * LEVEL  # between a cell and its two opposite neighbours
_FULL_WEIGHT = 36  # cells; a backdrop counts no more than any other colour
_MOST_ROWS = 135


class Swatches(NamedTuple):
    """One row for each colour of each sample. Colours are Y, Cb and Cr in 8-bit code values."""

    due: Floats
    got: Floats
    around: Floats  # the colour 8 pixels away, towards which a blur or a starved encoder pulls
    scatter: Floats  # the variance of the error, summed over the planes
    cells: Floats
    sample: Indices
    smooth: NDArray[np.bool_]  # far from any edge, so that a blur leaves it alone

    def where(self, kept: NDArray[np.bool_]) -> Swatches:
        return Swatches._make(column[kept] for column in self)

    @property
    def weights(self) -> Floats:
        return np.sqrt(np.minimum(self.cells, _FULL_WEIGHT))

    @property
    def colours(self) -> int:
        """How many clearly different colours there are."""
        return len(np.unique(self.due // 32, axis=0))

    def mean(self, values: Floats) -> float:
        return float((self.weights * values).sum() / (self.weights.sum() + 1e-9))

    def misfit(self, expected: Floats) -> float:
        """Return the mean squared distance of the delivered colours from `expected`."""
        return self.mean(np.square(self.got - expected).sum(axis=1))

    def smeared(self) -> Floats:
        """Return the colours that a loss of detail alone would best explain these with."""
        pull, weights = self.around - self.due, self.weights[:, None]
        followed = (weights * pull * (self.got - self.due)).sum(axis=0)
        share = (followed / ((weights * pull * pull).sum(axis=0) + 1)).clip(0, 1.2)
        smeared: Floats = self.due + share * pull
        return smeared


def swatches_of(samples: Sequence[Sample]) -> Swatches:
    sums = np.zeros((len(samples), 2, 16**3, 11))
    for sample, table in zip(samples, sums, strict=True):
        _tally(*sample.cells, sample.cells[0].shape[1] // _MOST_ROWS or 1, table)
    which, smooth, _ = kept = np.nonzero(sums[..., 0])
    cells = sums[kept][:, 0]
    means = sums[kept] / cells[:, None] / LEVEL
    due, error = means[:, 1:4], means[:, 4:7]
    scatter = means[:, 7] / LEVEL - np.square(error).sum(axis=1)
    return Swatches(due, due + error, means[:, 8:] / 4, scatter, cells, which, smooth == 1)


@kernel
def _tally(due: Cells, got: Cells, stride: int, table: Floats) -> None:
    for row in range(0, due.shape[1], stride):
        for x in range(row % stride, due.shape[2], stride):
            colour = 0
            for plane in range(3):
                colour = 16 * colour + min(max(due[plane, row, x] // _BIN, 0), 15)
            sums = table[int(_is_smooth(due, row, x)), colour]
            sums[0] += 1
            for plane in range(3):
                error = got[plane, row, x] - due[plane, row, x]
                sums[1 + plane] += due[plane, row, x]
                sums[4 + plane] += error
                sums[7] += error * error
                left, right, up, down = _neighbours(due, plane, row, x, 2)
                sums[8 + plane] += left + right + up + down


@step
def _neighbours(cells: Cells, plane: int, row: int, x: int, far: int) -> tuple[int, int, int, int]:
    _, rows, columns = cells.shape
    left, right = cells[plane, row, max(x - far, 0)], cells[plane, row, min(x + far, columns - 1)]
    up, down = cells[plane, max(row - far, 0), x], cells[plane, min(row + far, rows - 1), x]
    return left, right, up, down


@step
def _is_smooth(cells: Cells, row: int, x: int) -> bool:
    for plane in range(3):
        here = 2 * cells[plane, row, x]
        for far in range(1, 3):
            left, right, up, down = _neighbours(cells, plane, row, x, far)
            if abs(left + right + up + down - 2 * here) > 2 * far * _CURVED:
                return False
            if max(abs(left - right), abs(up - down)) > _STEEP:
                return False
    return True
