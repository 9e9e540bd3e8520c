"""A small scene with real kinds of noise, and the smallest changes that must show through it."""

import numpy as np
from PIL import Image, ImageDraw, ImageFont

SIZE, COUNT, CHANGED = (192, 112), 10, 6
CHANGES = ("move", "tint", "dot", "line", "digit", "late")


def frame(index, change=None, *, fine=4, grain=0, rng=None, pace=3.0):
    """`fine` samples a side are averaged, as one rasteriser or another would."""
    image = Image.new("RGB", (SIZE[0] * fine, SIZE[1] * fine), (60, 72, 100))
    pen, time = ImageDraw.Draw(image), index - (change == "late")

    def at(left, top, right, bottom):
        return [
            round(fine * each) - cut
            for each, cut in zip((left, top, right, bottom), (0, 0, 1, 1), strict=True)
        ]

    pen.rectangle(at(12, 12, 60, 48), (200, 90, 68 + 8 * (change == "tint")))
    pen.ellipse(at(20 + pace * time, 60.3, 44 + pace * time, 84.3), (70, 190, 160))
    left = 90.3 + (change == "move")
    pen.ellipse(at(left, 14.6, left + 30, 40.6), (230, 200, 90))
    if change == "dot":
        pen.ellipse(at(160, 70, 166, 76), (200, 200, 200))
    if change == "line":
        pen.rectangle(at(130, 96, 180, 97), (200, 200, 200))
    image = image.reduce(fine)
    words = "1,286" if change == "digit" else "1,280"
    ImageDraw.Draw(image).text((132, 18), words, (240, 240, 240), ImageFont.load_default(13))
    pixels = np.asarray(image)
    if grain:
        noise = rng.normal(0, grain, (*pixels.shape[:2], 1))
        pixels = (pixels + noise).round().clip(0, 255).astype(np.uint8)
    return pixels


def frames(change=None, *, seed=0, **drawing):
    """The change is in one frame only."""
    rng = np.random.default_rng(seed)
    return [frame(at, change if at == CHANGED else None, rng=rng, **drawing) for at in range(COUNT)]
