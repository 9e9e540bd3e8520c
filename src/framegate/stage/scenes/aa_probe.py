"""Slanted and turning bars: edges that anti-aliasing reaches."""

from framegate.stage.colours import AMBER, CORAL, CREAM, INK, SKY, TEAL
from framegate.stage.shapes import Shape, around, backdrop, bar, disc
from framegate.stage.svg import svg_painter

HUB = (160, 120)
COLOURS = [CORAL, AMBER, TEAL, SKY]


def shapes(t: float) -> list[Shape]:
    stripes = [
        bar((index * 40 - 120 + 24 * t, 120), (18, 320), COLOURS[index % 4], angle=24)
        for index in range(14)
    ]
    angles = [7 + index * 30 + 40 * t for index in range(12)]
    spokes = [
        bar(around(HUB, 52, angle), (9, 52), COLOURS[index % 4], angle)
        for index, angle in enumerate(angles)
    ]
    wheel: list[Shape] = [disc(HUB, 98, CREAM), disc(HUB, 91, INK), *spokes, disc(HUB, 13, CREAM)]
    return [backdrop(CREAM), *stripes, *wheel]


draw = svg_painter(shapes)
