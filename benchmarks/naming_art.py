"""Seeded animations made of separate things, each of which can be changed by itself."""

import math
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from random import Random

import matplotlib
import resvg_py

WIDTH, HEIGHT = 480, 270  # of the drawing; a clip is a multiple of it
FRAMES = 20
STYLES = ("flat", "gradient", "text", "plot", "lecture")
FONTS = {"DejaVu Sans": "DejaVuSans", "DejaVu Serif": "DejaVuSerif", "STIXGeneral": "STIXGeneral"}
BRIGHT = ("#e2583e", "#3ebea0", "#f2c14e", "#58a6f0", "#c678dd", "#f0f0f0", "#8fd14f")
DEEP = ("#1f77b4", "#d62728", "#2ca02c", "#7b3294", "#202020", "#c76a00")
WORDS = ("Revenue", "Damping", "Step", "Total", "Users", "Quarter", "Energy", "Frame", "Speed")
SOLIDS = ("box", "card", "disc", "star", "triangle")
EASINGS = {
    "linear": lambda t: t,
    "in": lambda t: t * t,
    "out": lambda t: 1 - (1 - t) ** 2,
    "smooth": lambda t: t * t * (3 - 2 * t),
}


@dataclass(frozen=True)
class Thing:
    form: str
    x: float
    y: float
    colour: str
    size: float
    text: str = ""
    font: str = "DejaVu Sans"
    scale: float = 1
    shown: range = range(-999, 999)
    hidden: range = range(0)
    travel: tuple[float, float] = (0, 0)
    fades_in: bool = False
    start: int = 3
    duration: int = 11
    easing: str = "linear"

    @property
    def is_animated(self) -> bool:
        return self.travel != (0, 0) or self.fades_in or self.form == "curve"

    def progress(self, frame: float) -> float:
        return EASINGS[self.easing](min(max((frame - self.start) / self.duration, 0), 1))


@dataclass(frozen=True)
class Art:
    backdrop: str
    things: tuple[Thing, ...]
    palette: tuple[str, ...]
    spare: tuple[float, float]  # a place that is empty
    times: tuple[int, ...] = field(default=tuple(range(FRAMES)))  # what each frame shows


def make_art(style: str, random: Random) -> Art:
    dark = style in ("gradient", "lecture") or (style == "flat" and random.random() < 0.5)
    palette = BRIGHT if dark else DEEP
    places = [(80 + 160 * column, y) for column in range(3) for y in (36, 100, 236)]
    random.shuffle(places)
    forms = {
        "text": ["text"] * 5 + ["rule", "card"],
        "lecture": ["text"] * 4 + ["ring", "box", "rule"],
        "plot": ["text", "text", "dot", "dot", "box", "rule", "ring"],
    }.get(style, [*random.sample(SOLIDS, 3), "ring", "dot", "text", "rule"])
    things = [_thing(form, *at, palette, random) for form, at in zip(forms, places, strict=False)]
    if style == "lecture":
        things[0] = _thing("text", *places[0], palette, random, fades_in=True, duration=6)
    pace = {"easing": random.choice(list(EASINGS))}
    if style == "plot":
        things.append(_thing("curve", 240, 170, palette, random, **pace))
    else:
        travel = random.uniform(90, 300), random.choice([0, random.uniform(-12, 12)])
        form = random.choice([*SOLIDS, "text"])
        things.append(_thing(form, 85, 168, palette, random, travel=travel, **pace))
    return Art(_backdrop(style, dark, random), tuple(things), palette, places[-1])


def png_of(art: Art, frame: int, zoom: float) -> bytes:
    return _rendered(svg_of(art, frame, zoom))


def svg_of(art: Art, frame: int, zoom: float) -> str:
    drawn = "".join(_drawn(thing, art.times[frame]) for thing in art.things)
    size = f'width="{WIDTH * zoom:.0f}" height="{HEIGHT * zoom:.0f}"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} viewBox="0 0 {WIDTH} {HEIGHT}">'
    return f"{head}{art.backdrop}{drawn}</svg>"


@lru_cache(64)
def _rendered(svg: str) -> bytes:
    folder = Path(matplotlib.get_data_path(), "fonts", "ttf")
    fonts = [str(folder / f"{name}.ttf") for name in FONTS.values()]
    return bytes(resvg_py.svg_to_bytes(svg, skip_system_fonts=True, font_files=fonts))


def _thing(form: str, x: float, y: float, palette, random: Random, **more) -> Thing:
    size = random.uniform(12, 17) if form == "text" else random.uniform(11, 18)
    text = f"{random.choice(WORDS)} {random.randrange(10, 9999)}"
    x, y = x + random.uniform(-6, 6), y + random.uniform(-3, 3)
    return Thing(form, x, y, random.choice(palette), size, text, random.choice(list(FONTS)), **more)


def _backdrop(style: str, dark: bool, random: Random) -> str:
    fill = random.choice(["#000000", "#14181f"] if dark else ["#ffffff", "#fdf3dd"])
    whole = f'<rect width="{WIDTH}" height="{HEIGHT}" fill="%s"/>'
    if style == "gradient":
        far = random.choice(["#34406e", "#4a2545", "#12484a"])
        stops = f'<stop stop-color="#101828"/><stop offset="1" stop-color="{far}"/>'
        return f'<linearGradient id="g" y2="1">{stops}</linearGradient>' + whole % "url(#g)"
    if style == "plot":
        lines = [f"M{x} 0V{HEIGHT}" for x in range(20, WIDTH, 40)]
        lines += [f"M0 {y}H{WIDTH}" for y in range(15, HEIGHT, 40)]
        return whole % fill + f'<path d="{"".join(lines)}" stroke="#dcdcdc"/>'
    return whole % fill


def _drawn(thing: Thing, frame: int) -> str:
    if frame not in thing.shown or frame in thing.hidden:
        return ""
    done = thing.progress(frame)
    x, y = thing.x + done * thing.travel[0], thing.y + done * thing.travel[1]
    look = f'color="{thing.colour}" fill="{thing.colour}" opacity="{done if thing.fades_in else 1}"'
    place = f'transform="translate({x} {y}) scale({thing.scale})"'
    return f"<g {place} {look}>{_outline(thing, done)}</g>"


def _outline(thing: Thing, done: float) -> str:
    r, stroke = thing.size, 'fill="none" stroke="currentColor" stroke-width'
    box = f'<rect x="{-1.6 * r}" y="{-r}" width="{3.2 * r}" height="{2 * r}"'
    spokes = [(r * (1 - n % 2 / 2), n * math.pi / 5) for n in range(10)]
    star = [(length * math.sin(angle), -length * math.cos(angle)) for length, angle in spokes]
    wave = [(x, 22 * math.sin(x / (2 * r) + 2.5 * done)) for x in range(-180, 181, 4)]
    return {
        "box": f"{box}/>",
        "card": f'{box} rx="6"/>',
        "disc": f'<circle r="{r}"/>',
        "dot": f'<circle r="{r / 4}"/>',
        "ring": f'<circle r="{r}" {stroke}="2"/>',
        "rule": f'<path d="M{-3 * r} -2L{3 * r} 2" {stroke}="1.2"/>',
        "triangle": f'<path d="M0 {-r}L{r} {r}H{-r}Z"/>',
        "star": f'<polygon points="{_points(star)}"/>',
        "curve": f'<polyline points="{_points(wave)}" {stroke}="2"/>',
        "text": f'<text x="{-3 * r}" y="{r / 3}" font-size="{r}" font-family="{thing.font}">'
        f"{thing.text}</text>",
    }[thing.form]


def _points(points) -> str:
    return " ".join(f"{x:.2f},{y:.2f}" for x, y in points)
