"""Seeded scenes for real renderers, and the smallest changes that a visual match must catch.

Every change is made in the scene, before it is drawn. No noise is added: it is the renderers' own.
"""

import io
import math
import re
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from random import Random

import cairosvg
import matplotlib
import mitsuba
import numpy as np
import resvg_py
import skia
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import TextPath
from naming_art import FONTS, SOLIDS, Thing, make_art, svg_of
from PIL import Image
from visual_gl import drawn

CHANGES = ("move", "tint", "dot", "line", "late")
OF_DRAWINGS = (*CHANGES, "digit", "recolour")


@dataclass(frozen=True)
class Change:
    kind: str
    frames: range
    seed: int


def _tint(random: Random):
    """Eight code values, in one channel or in several."""
    return np.array(random.sample([8, *random.choices([0, 0, 8, -8], k=2)], 3))


class Drawing:
    """Flat art, text or a plot, for resvg, Skia and cairo."""

    def __init__(self, style: str, random: Random, zoom: float, frames: int) -> None:
        art = make_art(style, random)
        if not any(thing.form in SOLIDS[:3] and not thing.is_animated for thing in art.things):
            art = replace(art, things=(replace(art.things[0], form="box"), *art.things[1:]))
        self._art, self._zoom, self.frames = art, zoom, frames
        self.moving = range(4, min(frames, 14))

    def picture(self, rasteriser: str, frame: int, change: Change | None = None):
        art = self._art
        if change and frame in change.frames:
            art = self._changed(change)
        return _rasterised(rasteriser, _with_outlines(svg_of(art, frame, self._zoom)))

    def _changed(self, change: Change):
        random, art, pixel = Random(change.seed), self._art, 1 / self._zoom
        things = list(art.things)
        still = [thing for thing in things if not thing.is_animated]
        forms = {"tint": SOLIDS[:3], "digit": ("text",)}.get(change.kind)
        things_to_change = things if change.kind == "recolour" else still
        old = random.choice([each for each in things_to_change if not forms or each.form in forms])
        colour, new = random.choice(art.palette), old
        if change.kind == "move":
            dx, dy = random.choice([(1, 0), (-1, 0), (0, 1), (0, -1)])
            dx, dy = (0, dx + dy) if old.form == "rule" else (dx, dy)  # along itself, it would stay
            new = replace(old, x=old.x + dx * pixel, y=old.y + dy * pixel)
        elif change.kind in ("tint", "recolour"):
            rgb, by = np.array(list(bytes.fromhex(old.colour[1:]))), _tint(random)
            by *= 1 if change.kind == "tint" else 8  # a thin thing has no flat area
            tinted = np.where((rgb + by > 255) | (rgb + by < 0), rgb - by, rgb + by)
            new = replace(old, colour="#" + bytes(tinted.tolist()).hex())
        elif change.kind == "digit":
            new = replace(
                old, text=old.text[:-1] + random.choice("0123456789".replace(old.text[-1], ""))
            )
        elif change.kind == "dot":
            things.append(Thing("dot", *art.spare, colour, 12 * pixel))
        elif change.kind == "line":
            things.append(Thing("rule", *art.spare, colour, 10, scale=pixel / 1.2))
        else:
            return replace(art, times=tuple(time - 1 for time in art.times))
        things[things.index(old)] = new
        return replace(art, things=tuple(things))


def _with_outlines(svg: str) -> str:
    """Text that is set differently is a change, so every rasteriser is given the same outlines."""
    svg = re.sub(
        r'<rect x="(.{1,24})" y="(.{1,24})" width="[^"]+" height="[^"]+" rx="6"/>', _card, svg
    )
    text = r'<text x="(.+?)" y="(.+?)" font-size="(.+?)" font-family="(.+?)">(.+?)</text>'
    return re.sub(text, lambda found: _outlines(*found.groups()), svg)


def _card(found: re.Match) -> str:
    """CairoSVG gives a rounded rectangle corners of another shape, which is more than noise."""
    x, y = (-float(each) - 6 for each in found.groups())
    corners = [(x, y, 0, 1), (-x, y, -1, 0), (-x, -y, 0, -1), (x, -y, 1, 0)]
    arcs = (
        f"{x + 6 * dy} {y - 6 * dx}A6 6 0 0 1 {x + 6 * dx} {y + 6 * dy}" for x, y, dx, dy in corners
    )
    return f'<path d="M{"L".join(arcs)}Z"/>'


@lru_cache(256)
def _outlines(x: str, y: str, size: str, family: str, words: str) -> str:
    font = FontProperties(fname=Path(matplotlib.get_data_path(), f"fonts/ttf/{FONTS[family]}.ttf"))
    steps = [
        "Z" if code == 79 else " MLQC"[code] + " ".join(f"{each:.3f}" for each in points)
        for points, code in TextPath((0, 0), words, float(size), font).iter_segments(simplify=False)
    ]
    return f'<path transform="translate({x} {y}) scale(1 -1)" d="{"".join(steps)}"/>'


@lru_cache(64)
def _rasterised(rasteriser: str, svg: str):
    if rasteriser == "Skia":
        surface = skia.Surface(*map(int, re.findall(r'"(\d+)"', svg)[:2]))
        skia.SVGDOM.MakeFromStream(skia.MemoryStream(svg.encode(), True)).render(
            surface.getCanvas()
        )
        return surface.toarray(colorType=skia.kRGBA_8888_ColorType)[..., :3].copy()
    png = cairosvg.svg2png(svg) if rasteriser == "cairo" else resvg_py.svg_to_bytes(svg)
    return np.asarray(Image.open(io.BytesIO(bytes(png))).convert("RGB"))


@dataclass(frozen=True)
class _Box:
    centre: tuple[float, float, float]
    half: float
    turn: float
    colour: tuple[float, float, float]


class Solids:
    """Textured boxes on a textured floor, with a flat card in front of the camera."""

    def __init__(self, random: Random, size: tuple[int, int], frames: int, samples: int) -> None:
        self.frames, self.moving = frames, range(frames)
        self._size, self._samples = size, samples
        self._texture = _texture(random)
        self._boxes = [
            _Box(
                (x + random.uniform(-0.2, 0.2), half, random.uniform(-0.8, 0.8)),
                half,
                random.uniform(0.2, 1.3),
                tuple(random.uniform(0.45, 1) for _ in range(3)),
            )
            for x in (-1.7, 0, 1.7)
            for half in [random.uniform(0.35, 0.55)]
        ]
        self._sky, self._card = (np.array(random.choices(range(40, 200), k=3)) for _ in range(2))
        self._spin = random.choice([0.02, 0.05, 0.1])

    def picture(self, driver: str, frame: int, change: Change | None = None):
        kind = change.kind if change and frame in change.frames else None
        random, (width, height) = Random(change and change.seed), self._size
        parts = [self._overlay([(0, 0), (width, 0), (width, height), (0, height)], self._sky, 0.99)]
        floor = [(-4, 0, -3), (4, 0, -3), (4, 0, 3), (-4, 0, 3)]
        parts.append(self._face(np.array(floor), (0.8, 0.8, 0.8), 3))
        moved = random.randrange(3)
        for number, box in enumerate(self._boxes):
            turn = box.turn + self._spin * (frame - (kind == "late")) * (number == 1)
            for corners, light in _faces(box, turn):
                face = self._face(corners, np.array(box.colour) * light, 0.5)
                face[:, 0] += face[:, 3] * 2 / width * (kind == "move" and number == moved)
                parts.append(face)
        x, y = width * 0.06, height * 0.06
        card = self._card + _tint(random) * (kind == "tint")
        parts.append(self._overlay([(x, y), (x + 48, y), (x + 48, y + 32), (x, y + 32)], card))
        x, y = random.uniform(0.3, 0.8) * width, random.uniform(0.1, 0.9) * height
        if kind == "dot":
            around = np.arange(12) * math.tau / 12
            parts.append(self._overlay(np.c_[x + 3 * np.cos(around), y + 3 * np.sin(around)], 255))
        if kind == "line":
            parts.append(self._overlay([(x, y), (x + 40, y + 3), (x + 40, y + 4), (x, y + 1)], 255))
        return drawn(driver, np.concatenate(parts), self._texture, self._size, self._samples)

    def _face(self, corners, colour, repeats: float):
        pitch = 0.4
        x, y, z = (corners - (0, 2.6, 5.2)).T
        y, z = y * math.cos(pitch) - z * math.sin(pitch), y * math.sin(pitch) + z * math.cos(pitch)
        place = np.c_[1.6 * x, 1.6 * y * self._size[0] / self._size[1], -z - 2, -z]
        texels = np.array([(0, 0, 1), (repeats, 0, 1), (repeats, repeats, 1), (0, repeats, 1)])
        return np.c_[place, np.tile(colour, (4, 1)), texels][[0, 1, 2, 0, 2, 3]]

    def _overlay(self, corners, colour, depth: float = -0.9):
        x, y = (np.array(corners) / self._size * 2 - 1).T
        rows = np.zeros((len(x), 10))
        rows[:, 0], rows[:, 1], rows[:, 2:4], rows[:, 4:7] = (
            x,
            -y,
            (depth, 1),
            np.array(colour) / 255,
        )
        return rows[[at for last in range(2, len(x)) for at in (0, last - 1, last)]]


def _faces(box: _Box, turn: float):
    cos, sin = math.cos(turn), math.sin(turn)
    rotation = np.array([(cos, 0, sin), (0, 1, 0), (-sin, 0, cos)])
    for axis in range(3):
        for side in (-1, 1):
            square = [(side, -1, -1), (side, 1, -1), (side, 1, 1), (side, -1, 1)]
            corners = np.roll(square, axis, axis=1) @ rotation.T
            light = 0.65 + 0.35 * corners.mean(axis=0) @ (0.5, 0.7, 0.5)
            yield corners * box.half + box.centre, light


def _texture(random: Random):
    """Tiles, with a mottle at several scales."""
    rng, side = np.random.default_rng(random.getrandbits(32)), 256
    mottle = sum(
        np.asarray(Image.fromarray(rng.normal(size=(n, n)).astype("f")).resize((side, side), 3))
        for n in (8, 32, 128)
    )
    rows, columns = np.indices((side, side)) // random.choice([16, 32, 64])
    level = (
        140 + random.choice([0, 30, 70]) * ((rows + columns) % 2) + random.uniform(6, 18) * mottle
    )
    return np.ascontiguousarray((level[..., None] * rng.uniform(0.8, 1, 3)).clip(0, 255), np.uint8)


class Traced:
    """Balls on a textured floor under a lamp and a sky, for a path tracer."""

    SIZE = 240, 136

    def __init__(self, random: Random, frames: int) -> None:
        mitsuba.set_variant("scalar_rgb")
        self.frames, self.moving = frames, range(frames)
        self._texture = (_texture(random) / 255).astype("f") ** 2.2
        self._colours = [[random.uniform(0.1, 0.8) for _ in range(3)] for _ in range(3)]
        self._card = np.array(random.choices(range(60, 200), k=3))
        self._samples = random.choice([16, 32, 64])
        self._filter = random.choice(["gaussian", "box"])
        self._lamp = random.uniform(6, 12)

    def picture(self, seed: int, frame: int, change: Change | None = None):
        kind = change.kind if change and frame in change.frames else None
        return self._traced(seed + frame, frame, kind, change.seed if kind else 0)

    @lru_cache(16)  # noqa: B019 (a scene lives as long as the program)
    def _traced(self, seed: int, frame: int, kind: str | None, choice: int):
        random, to = Random(choice), mitsuba.ScalarTransform4f
        pixel, moved = 6 / self.SIZE[0], random.randrange(3)  # the camera sees six units across
        view = to().look_at([0, 3, 6], [0, 0.4, 0], [0, 1, 0])
        film = {"type": "hdrfilm", "width": self.SIZE[0], "height": self.SIZE[1]}
        floor = {"type": "bitmap", "bitmap": mitsuba.Bitmap(self._texture), "raw": True}
        scene = {
            "type": "scene",
            "integrator": {"type": "path", "max_depth": 4},
            "camera": {
                "type": "orthographic",
                "to_world": view.scale([3, 3, 1]),
                "film": film | {"rfilter": {"type": self._filter}},
            },
            "sky": {"type": "constant", "radiance": _rgb([0.35, 0.4, 0.5])},
            "lamp": _glowing(to().look_at([3, 5, 2], [0, 0, 0], [0, 1, 0]), [self._lamp] * 3),
            "floor": {
                "type": "rectangle",
                "to_world": to().rotate([1, 0, 0], -90).scale([4, 3, 1]),
                "bsdf": {"type": "diffuse", "reflectance": floor},
            },
        }
        for number, colour in enumerate(self._colours):
            x = 1.7 * (number - 1) + pixel * (kind == "move" and number == moved)
            x += 2 * pixel * (frame - (kind == "late")) * (number == 1)
            bsdf = {"type": "diffuse", "reflectance": _rgb(colour)}
            scene[f"ball{number}"] = {
                "type": "sphere",
                "center": [x, 0.6, 0],
                "radius": 0.6,
                "bsdf": bsdf,
            }

        def in_front(x: float, y: float, width: float, height: float):
            place = view.translate([x * pixel, y * pixel, 0.5]).rotate([0, 1, 0], 180)
            return place.scale([width * pixel / 2, height * pixel / 2, 1])

        card = (self._card + _tint(random) * (kind == "tint")) / 255
        scene["card"] = _glowing(in_front(85, 45, 48, 32), (card**2.2).tolist())
        x, y = random.uniform(-90, 40), random.uniform(-55, 55)
        if kind == "dot":
            scene["dot"] = _glowing(in_front(x, y, 6, 6), [1, 1, 1]) | {"type": "disk"}
        if kind == "line":
            scene["line"] = _glowing(in_front(x, y, 40, 1), [1, 1, 1])
        light = np.array(mitsuba.render(mitsuba.load_dict(scene), seed=seed, spp=self._samples))
        return (255 * light.clip(0, 1) ** (1 / 2.2)).round().astype(np.uint8)


def _rgb(value):
    return {"type": "rgb", "value": value}


def _glowing(place, radiance):
    emitter = {"type": "area", "radiance": _rgb(radiance)}
    black = {"type": "diffuse", "reflectance": _rgb([0, 0, 0])}
    return {"type": "rectangle", "to_world": place, "emitter": emitter, "bsdf": black}
