"""An SVG sprite: nearly blind to multisampling, and sensitive to scale."""

from framegate.stage.colours import AMBER, CORAL, CREAM, INK, SKY
from framegate.stage.shapes import Shape, Sprite, backdrop, disc, wave
from framegate.stage.svg import svg_painter

BALLOON = f"""<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 120 170">
  <g stroke="{INK}" stroke-width="2.5" stroke-linejoin="round">
    <path d="M46 122 51 146M74 122 69 146M60 122V146" stroke-width="1.5"/>
    <path d="M60 5C-6 5-14 72 45 118H75C134 72 126 5 60 5Z" fill="{CORAL}"/>
    <path d="M60 5C16 5 12 72 51 118H69C108 72 104 5 60 5Z" fill="{CREAM}"/>
    <path d="M60 5C42 5 40 72 57 118H63C80 72 78 5 60 5Z" fill="{CORAL}"/>
    <path d="M43 117H77L74 126H46Z" fill="{AMBER}"/>
    <path d="M47 145H73L70 164H50Z" fill="{AMBER}"/>
    <path d="M48 151H72M49 157H71" stroke-width="1"/>
  </g>
</svg>"""
CLOUD = f"""<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 100 44">
  <path d="M14 42A12 12 0 0 1 17 18A22 22 0 0 1 58 15A15 15 0 0 1 82 22A10 10 0 1 1 86 42Z"
        fill="{CREAM}"/>
</svg>"""


def shapes(t: float) -> list[Shape]:
    return [
        backdrop(SKY),
        disc((272, 44), 20, AMBER),
        Sprite(CLOUD, (62 - 10 * t, 66), (75, 33)),
        Sprite(CLOUD, (258 - 22 * t, 176), (100, 44)),
        Sprite(CLOUD, (64 - 16 * t, 200), (50, 22)),
        Sprite(BALLOON, (152 + 10 * t, 128 - 16 * t), (120, 170), angle=4 * wave(t + 0.1)),
    ]


draw = svg_painter(shapes)
