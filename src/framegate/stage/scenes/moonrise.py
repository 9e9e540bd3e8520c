"""The second shot of `multi_shot`: the moon comes up over the pines."""

from framegate.stage.colours import AMBER, CREAM, INK, NAVY, TEAL
from framegate.stage.shapes import Polygon, Shape, backdrop, disc, placed, rosette, wave
from framegate.stage.svg import svg_painter

STARS = [(30, 34), (84, 70), (122, 26), (226, 30), (262, 78), (296, 36)]
PINES = [(26, 204), (68, 192), (112, 208), (236, 206), (286, 194)]
PINE = [(0, -78), (15, -46), (7, -46), (22, -16), (12, -16), (27, 14)]


def shapes(t: float) -> list[Shape]:
    x, y = 172, 124 - 80 * t
    stars = [
        Polygon(rosette(star, [8 + 3 * wave(2 * t + index / 3), 2.5] * 4), AMBER)
        for index, star in enumerate(STARS)
    ]
    pine = PINE + [(-across, down) for across, down in reversed(PINE[1:])]
    return [
        backdrop(NAVY),
        *stars,
        disc((x, y), 38, CREAM),
        disc((x + 17, y - 10), 32, NAVY),
        *(Polygon(placed(pine, foot), TEAL) for foot in PINES),
        Polygon([(0, 208), (70, 198), (170, 218), (320, 200), (320, 240), (0, 240)], INK),
    ]


draw = svg_painter(shapes)
