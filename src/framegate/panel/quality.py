"""Family Q: the error of every sample of every plane, as a whole and in the worst small block."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from framegate.model.delivery import BLOCK, TILES, Quality
from framegate.model.notation import Box
from framegate.model.row import Cell
from framegate.panel.metric import MINIMUM, Metrics
from framegate.pixels.blocks import add_block_errors, gather_tiles
from framegate.pixels.planes import FramePair, Plane

QUALITY_METRICS = Metrics("encode")

_MOST_PERIODS = 8
_BLEED = 4  # pixels; this far, an ignored region reaches into its neighbours' chroma
_PLANE_NAMES = ("brightness", "colour", "alpha")


class TileErrors(NamedTuple):
    """Of one frame or of a period. Each array ends in the rows and columns of the tiles."""

    frames: int
    squared: NDArray[np.float64]  # for each of the planes: mean squares, summed over the frames
    worst: NDArray[np.float64]  # the mean square of the worst block, summed over its planes
    checksums: NDArray[np.uint32]

    def then(self, later: TileErrors) -> TileErrors:
        return TileErrors(
            self.frames + later.frames,
            self.squared + later.squared,
            np.maximum(self.worst, later.worst),
            self.checksums + later.checksums,
        )


class QualityMeter:
    """Any thread may `look` at a pair. What it returns is then added in order."""

    def __init__(self, size: tuple[int, int], ignore: Sequence[Box] = ()) -> None:
        self._ignore, self._size = ignore, size
        self._periods: list[TileErrors] = []
        self._period = 1

    def look(self, pair: FramePair) -> TileErrors | None:
        if not (pair.reference and pair.delivered):
            return None
        due, got, form = pair.reference, pair.delivered, pair.reference.format
        chroma = (form.shift_x, form.shift_y)
        planes = [
            (0, due.y, got.y, (0, 0), form.depth),
            (1, due.cb, got.cb, chroma, form.depth),
            (1, due.cr, got.cr, chroma, form.depth),
            *([(2, *pair.alpha, (0, 0), 8)] if pair.alpha else []),
        ]
        grid = -(-self._size[1] // BLOCK), -(-self._size[0] // BLOCK)
        blocks, sums = np.zeros((3 if pair.alpha else 2, *grid)), np.zeros(grid, np.uint32)
        for kind, reference, delivered, shifts, depth in planes:
            both = self._watched(reference, shifts), self._watched(delivered, shifts)
            add_block_errors(*both, shifts, depth, blocks[kind], sums)
        return TileErrors(1, *gather_tiles(blocks, sums, self._size, pair.index))

    def add(self, errors: TileErrors | None) -> None:
        """Periods double in length as the clip grows, so that there are never many."""
        if errors is None:
            return
        periods = self._periods
        if len(periods) == _MOST_PERIODS and periods[-1].frames == self._period:
            periods[:] = map(TileErrors.then, periods[::2], periods[1::2], strict=True)
            self._period *= 2
        if periods and periods[-1].frames < self._period:
            periods[-1] = periods[-1].then(errors)
        else:
            periods.append(errors)

    def quality(self) -> Quality | None:
        if not self._periods:
            return None
        frames = sum(each.frames for each in self._periods)
        squared = np.sum([each.squared for each in self._periods], axis=(0, 2, 3)) / frames
        tiles = math.prod(TILES)
        return Quality(
            {
                name: round(math.sqrt(each), 6)
                for name, each in zip(_PLANE_NAMES, squared, strict=False)
            },
            self._period,
            [_line(each.squared.sum(axis=0).flat, tiles / each.frames) for each in self._periods],
            [_line(each.worst.flat) for each in self._periods],
            [
                " ".join(f"{word >> 16:04x}" for word in each.checksums.flat)
                for each in self._periods
            ],
        )

    def _watched(self, plane: Plane, shifts: tuple[int, int]) -> Plane:
        """Return the plane with zeros in the ignored regions."""
        plane = plane.copy() if self._ignore else plane
        for x, y, width, height in self._ignore:
            columns, rows = (
                slice(max(start - _BLEED, 0) >> shift, -(-(start + length + _BLEED) >> shift))
                for start, length, shift in ((x, width, shifts[0]), (y, height, shifts[1]))
            )
            plane[rows, columns] = 0
        return plane


def _line(mean_squares: Iterable[float], factor: float = 1) -> str:
    return " ".join(f"{math.sqrt(each * factor):.3g}" for each in mean_squares)


def quality_cells(quality: Quality | None) -> dict[str, Cell]:
    if quality is None:
        return QUALITY_METRICS.withheld("unavailable", detail="no frame was delivered")
    return QUALITY_METRICS.measured(quality)


@QUALITY_METRICS.declare(
    "Q", "code values", MINIMUM,
    "How far the video is from its frames, over every pixel's brightness, colour and alpha.",
    reference="lossless",
)  # fmt: skip
def whole_picture_error(quality: Quality) -> float:
    return math.hypot(*quality.planes.values())


@QUALITY_METRICS.declare(
    "Q", "code values", MINIMUM,
    "The same in the worst 16×16 block of any frame: a stamp, a smear or a glitch.",
    reference="lossless",
)  # fmt: skip
def worst_region_error(quality: Quality) -> float:
    return max(float(word) for line in quality.worst_blocks for word in line.split())
