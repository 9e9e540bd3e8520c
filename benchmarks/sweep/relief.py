"""A camera that pans over a shaded map, under a panel. Every pixel of the map changes."""

import numpy as np

WIDTH, HEIGHT = 320, 180
SHIFT = 0
_LAND = np.array(
    [(18, 52, 96), (38, 98, 148), (214, 200, 150), (96, 150, 82), (110, 96, 72), (240, 240, 244)]
)


def _map():
    y, x = np.ogrid[:HEIGHT, : WIDTH * 5 // 4]
    y, x = (y / HEIGHT).astype(np.float32), (x / HEIGHT).astype(np.float32)
    height = sum(np.sin(k * x + k * k) * np.cos(0.8 * k * y + k) / k**0.7 for k in (3, 7, 16, 37))
    level = np.linspace(0, len(_LAND) - 1, 256)
    colours = np.stack([np.interp(level, range(len(_LAND)), each) for each in _LAND.T], axis=1)
    colours[::16] *= 0.6  # contour lines
    return colours.astype(np.uint8)[(128 + 125 * height).clip(0, 255).astype(np.uint8)]


_MAP = _map()


def draw(t):
    left, unit = round(t * WIDTH / 10), HEIGHT // 36
    frame = _MAP[:, left : left + WIDTH].copy()
    frame[26 * unit : 34 * unit, 2 * unit : 30 * unit] = (250, 248, 240)
    start = (4 + SHIFT) * unit
    frame[28 * unit : 32 * unit, start : start + round((4 + 6 * t) * unit)] = (200, 40, 90)
    return frame
