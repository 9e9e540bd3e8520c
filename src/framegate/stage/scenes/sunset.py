"""The first shot of `multi_shot`: the sun goes down behind the mountains."""

from framegate.stage.colours import AMBER, CORAL, CREAM, INK, ORANGE, PLUM
from framegate.stage.shapes import Polygon, Shape, backdrop, disc, rosette
from framegate.stage.svg import svg_painter


def shapes(t: float) -> list[Shape]:
    sun = (168, 84 + 72 * t)
    return [
        backdrop(CORAL),
        Polygon(rosette(sun, [104, 52] * 14, 30 * t), ORANGE),
        disc(sun, 42, AMBER),
        Polygon(
            [(0, 176), (72, 108), (160, 190), (252, 124), (320, 180), (320, 240), (0, 240)], PLUM
        ),
        Polygon([(72, 108), (98, 132), (80, 128), (70, 139), (62, 127), (47, 132)], CREAM),
        Polygon([(0, 204), (104, 184), (200, 216), (320, 190), (320, 240), (0, 240)], INK),
    ]


draw = svg_painter(shapes)
