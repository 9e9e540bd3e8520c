"""A picture as a video codec holds it."""

from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from framegate.model.take import Matrix

Plane = NDArray[Any]  # two dimensions, C-contiguous; uint8 at depth 8, else uint16


@dataclass(frozen=True)
class PlaneFormat:
    matrix: Matrix = "bt709"
    full_range: bool = False
    depth: int = 8
    shift_x: int = 1  # chroma has one sample for every 2**shift luma samples, rounded up
    shift_y: int = 1


@dataclass(frozen=True)
class Planes:
    y: Plane
    cb: Plane
    cr: Plane
    format: PlaneFormat
