"""Saturated fills with dark outlines: where an encoder damages colour."""

from framegate.stage.colours import AMBER, CORAL, CREAM, INK, NAVY, ORANGE, PLUM, SKY, TEAL
from framegate.stage.shapes import Outline, Point, Polygon, Shape, backdrop, disc, rosette, wave
from framegate.stage.svg import svg_painter

PEN = Outline(INK, 4)


def shapes(t: float) -> list[Shape]:
    def bobbing(x: float, y: float, phase: float) -> Point:
        return x, y + 7 * wave(t + phase)

    turn = 72 * t
    return [
        backdrop(AMBER),
        Polygon(rosette(bobbing(56, 60, 0.1), [38] * 3, -12 - turn), TEAL, PEN),
        Polygon(rosette(bobbing(264, 58, 0.35), [34] * 6, 10 - turn), PLUM, PEN),
        Polygon(rosette(bobbing(262, 182, 0.6), [36] * 4, 20 + turn), SKY, PEN),
        disc(bobbing(56, 180, 0.85), 31, ORANGE, PEN),
        disc(bobbing(56, 180, 0.85), 14, NAVY, PEN),
        Polygon(rosette((160, 120), [76, 50] * 10, turn / 2), CORAL, PEN),
        Polygon(rosette((160, 120), [36, 16] * 5, -turn), CREAM, PEN),
    ]


draw = svg_painter(shapes)
