"""A gradient and a flat field, with a boat that moves by fractions of a pixel."""

from framegate.stage.colours import AMBER, CORAL, CREAM, INK, NAVY, ORANGE, PLUM
from framegate.stage.shapes import WIDTH, Gradient, Polygon, Shape, backdrop, bar, disc, placed
from framegate.stage.svg import svg_painter

HORIZON = 156


def shapes(t: float) -> list[Shape]:
    boat = (96 + 9 * t, 182)  # three eighths of a pixel a frame
    glints = [bar((226, HORIZON + 7 + 8 * row), (56 - 14 * row, 2), AMBER) for row in range(4)]
    return [
        backdrop(NAVY),
        Gradient((0, 0), (WIDTH, HORIZON), top=PLUM, bottom=ORANGE),
        disc((226, 122), 26, AMBER),
        *glints,
        Polygon(placed([(-1, -84), (-1, -4), (-40, -4)], boat), CREAM),
        Polygon(placed([(4, -68), (32, -4), (4, -4)], boat), AMBER),
        Polygon(placed([(-1, -93), (-1, -85), (-16, -89)], boat), INK),
        Polygon(placed([(-44, 0), (42, 0), (28, 15), (-34, 15)], boat), CORAL),
    ]


draw = svg_painter(shapes)
