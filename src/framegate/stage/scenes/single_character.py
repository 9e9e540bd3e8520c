"""A small owl that mostly holds still, and blinks."""

from framegate.stage.colours import AMBER, CREAM, INK, NAVY, ORANGE, PLUM, TEAL
from framegate.stage.shapes import Ellipse, Outline, Polygon, Shape, backdrop, bar, disc, placed
from framegate.stage.svg import svg_painter

OWL = (160, 124)
PEN = Outline(INK, 3)
BLINK, HALF_BLINK = 0.5, 0.125  # seconds


def shapes(t: float) -> list[Shape]:
    x, y = OWL
    openness = min(1, abs(t - BLINK) / HALF_BLINK)
    glance = -3 if t < BLINK else 3
    figure: list[Shape] = []
    for side in (-1, 1):
        ear = [(side * 10, -42), (side * 35, -60), (side * 33, -24)]
        figure.append(Polygon(placed(ear, OWL), PLUM, PEN))
    figure += [Ellipse(OWL, (40, 50), ORANGE, PEN), Ellipse((x, y + 24), (22, 21), CREAM)]
    for side in (-1, 1):
        figure += [
            Ellipse((x + side * 35, y + 16), (10, 25), PLUM, PEN),
            Ellipse((x + side * 13, y + 50), (8, 5), AMBER, PEN),
            *eye(x + side * 17, y - 17, openness, glance),
        ]
    beak = Polygon(placed([(-6, -6), (6, -6), (0, 7)], OWL), AMBER, PEN)
    perch = [bar((150, 180), (360, 11), INK, -4), bar((252, 157), (62, 6), INK, -36)]
    return [backdrop(NAVY), disc((160, 116), 88, TEAL), *perch, *figure, beak]


def eye(x: float, y: float, openness: float, glance: float) -> list[Shape]:
    lid = disc((x, y), 15, AMBER, PEN)
    if openness == 0:
        return [lid, bar((x, y), (28, 3), INK)]
    white = Ellipse((x, y), (13.5, 13.5 * openness), CREAM)
    return [lid, white, Ellipse((x + glance, y), (6.5, 6.5 * openness), INK)]


draw = svg_painter(shapes)
