"""What a scene is made of. Lengths are pixels from the top left; angles are degrees clockwise."""

import math
from collections.abc import Iterable

from msgspec import Struct

WIDTH, HEIGHT = 320, 240
Point = tuple[float, float]


class Outline(Struct, frozen=True):
    """A stroke centred on a shape's edge, with round corners."""

    colour: str
    width: float


class Polygon(Struct, frozen=True, tag=True):
    points: list[Point]
    fill: str
    outline: Outline | None = None


class Ellipse(Struct, frozen=True, tag=True):
    centre: Point
    radii: Point
    fill: str
    outline: Outline | None = None


class Gradient(Struct, frozen=True, tag=True):
    """An upright rectangle that fades from the colour `top` to the colour `bottom`."""

    corner: Point
    size: Point
    top: str
    bottom: str


class Sprite(Struct, frozen=True, tag=True):
    """An SVG document with a `viewBox`, drawn as one picture."""

    svg: str
    centre: Point
    size: Point
    angle: float = 0


Shape = Polygon | Ellipse | Gradient | Sprite


def placed(points: Iterable[Point], centre: Point, angle: float = 0) -> list[Point]:
    """Turn `points` about the origin, then move the origin to `centre`."""
    cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    return [(centre[0] + x * cos - y * sin, centre[1] + x * sin + y * cos) for x, y in points]


def around(centre: Point, distance: float, angle: float) -> Point:
    """Return the point at `distance` from `centre`; angle 0 is straight up."""
    return placed([(0, -distance)], centre, angle)[0]


def wave(turns: float) -> float:
    """Swing between -1 and 1, once in each turn."""
    return math.sin(math.tau * turns)


def bar(centre: Point, size: Point, fill: str, angle: float = 0) -> Polygon:
    x, y = size[0] / 2, size[1] / 2
    return Polygon(placed([(-x, -y), (x, -y), (x, y), (-x, y)], centre, angle), fill)


def backdrop(fill: str) -> Polygon:
    return bar((WIDTH / 2, HEIGHT / 2), (WIDTH, HEIGHT), fill)


def disc(centre: Point, radius: float, fill: str, outline: Outline | None = None) -> Ellipse:
    return Ellipse(centre, (radius, radius), fill, outline)


def rosette(centre: Point, radii: list[float], angle: float = 0) -> list[Point]:
    """Return corners spaced evenly around `centre`: `[9] * 6` is a hexagon, `[9, 4] * 5` a star."""
    step = 360 / len(radii)
    return [around(centre, radius, angle + index * step) for index, radius in enumerate(radii)]
