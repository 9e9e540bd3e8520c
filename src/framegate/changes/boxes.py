"""Arithmetic on boxes."""

from collections.abc import Iterable, Sequence
from typing import Any

from numpy.typing import NDArray

from framegate.model.notation import Box


def around(xs: NDArray[Any], ys: NDArray[Any]) -> Box:
    left, top = int(xs.min()), int(ys.min())
    return left, top, int(xs.max()) - left + 1, int(ys.max()) - top + 1


def union(boxes: Iterable[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*((x, y, x + w, y + h) for x, y, w, h in boxes), strict=True)
    return min(lefts), min(tops), max(rights) - min(lefts), max(bottoms) - min(tops)


def centre(box: Box) -> tuple[int, int]:
    return box[0] + box[2] // 2, box[1] + box[3] // 2


def area[Length: (int, float)](box: Sequence[Length]) -> Length:
    return box[2] * box[3]


def distance(a: Box, b: Box) -> int:
    """Return the gap between two boxes, which is 0 if they touch or overlap."""
    return max(0, *(-length for length in _shared_sides(a, b)))


def are_near(a: Box, b: Box) -> bool:
    """Tell whether two boxes are as close as the words of a line, or the lines of a text."""
    return distance(a, b) <= min(a[3], b[3], max(a[2], b[2]))


def overlap(a: Sequence[float], b: Sequence[float]) -> float:
    """Return the share of all that the two boxes cover which both of them cover."""
    width, height = _shared_sides(a, b)
    shared = max(width, 0) * max(height, 0)
    return shared / (area(a) + area(b) - shared)


def slices(box: Box, margin: int = 0) -> tuple[slice, slice]:
    x, y, width, height = box
    return (
        slice(max(y - margin, 0), y + height + margin),
        slice(max(x - margin, 0), x + width + margin),
    )


def _shared_sides[Length: (int, float)](
    a: Sequence[Length], b: Sequence[Length]
) -> tuple[Length, Length]:
    return (
        min(a[0] + a[2], b[0] + b[2]) - max(a[0], b[0]),
        min(a[1] + a[3], b[1] + b[3]) - max(a[1], b[1]),
    )
