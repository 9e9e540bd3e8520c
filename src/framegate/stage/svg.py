"""The `svg` painter: a list of shapes as an SVG document, for resvg to rasterise."""

from base64 import b64encode
from collections.abc import Callable
from html import escape

from framegate.stage.shapes import HEIGHT, WIDTH, Ellipse, Gradient, Polygon, Shape, Sprite


def svg_painter(shapes: Callable[[float], list[Shape]]) -> Callable[..., str]:
    """Turn a scene into a `draw` function that has the knobs `antialias` and `scale`."""

    def draw(t: float, antialias: bool = True, scale: int = 1) -> str:
        return _tag(
            "svg",
            "".join(_element(shape, f"shape{index}") for index, shape in enumerate(shapes(t))),
            xmlns="http://www.w3.org/2000/svg",
            width=WIDTH * scale,
            height=HEIGHT * scale,
            viewBox=f"0 0 {WIDTH} {HEIGHT}",
            shape_rendering="geometricPrecision" if antialias else "crispEdges",
            stroke_linejoin="round",
        )

    return draw


def _element(shape: Shape, name: str) -> str:
    match shape:
        case Polygon(points):
            corners = " ".join(f"{_text(x)},{_text(y)}" for x, y in points)
            return _tag("polygon", points=corners, **_paint(shape))
        case Ellipse((x, y), (across, down)):
            return _tag("ellipse", cx=x, cy=y, rx=across, ry=down, **_paint(shape))
        case Gradient((x, y), (width, height), top, bottom):
            stops = _tag("stop", stop_color=top) + _tag("stop", offset=1, stop_color=bottom)
            fade = _tag("linearGradient", stops, id=name, x2=0, y2=1)
            return fade + _tag("rect", x=x, y=y, width=width, height=height, fill=f"url(#{name})")
        case Sprite(svg, (x, y), (width, height), angle):
            return _tag(
                "image",
                href="data:image/svg+xml;base64," + b64encode(svg.encode()).decode(),
                x=-width / 2,
                y=-height / 2,
                width=width,
                height=height,
                transform=f"translate({_text(x)} {_text(y)}) rotate({_text(angle)})",
            )
    raise TypeError(f"{shape!r} is not a shape")


def _paint(shape: Polygon | Ellipse) -> dict[str, str]:
    if shape.outline is None:
        return {"fill": shape.fill}
    colour, width = shape.outline.colour, _text(shape.outline.width)
    return {"fill": shape.fill, "stroke": colour, "stroke_width": width}


def _tag(name: str, content: str = "", /, **attributes: str | float) -> str:
    pairs = (f'{key.replace("_", "-")}="{_text(value)}"' for key, value in attributes.items())
    return f"<{name} {' '.join(pairs)}>{content}</{name}>"


def _text(value: str | float) -> str:
    # Rounding hides the last bit of a sine, which differs between maths libraries.
    return escape(value) if isinstance(value, str) else f"{round(value, 3):g}"
