"""Resolving supersampled frames."""

import numpy as np

from framegate.pixels.frame import Pixels
from framegate.pixels.jit import kernel


def block_mean(pixels: Pixels, factor: int) -> Pixels:
    """Average each factor × factor block, rounding halves up. Colour is weighted by alpha."""
    height, width, channels = pixels.shape
    resolved = np.empty((height // factor, width // factor, channels), pixels.dtype)
    _block_mean(pixels, factor, resolved)
    return resolved


@kernel
def _block_mean(pixels: Pixels, factor: int, resolved: Pixels) -> None:
    height, width, channels = resolved.shape
    for row in range(height):
        for x in range(width):
            red = green = blue = weights = 0
            for line in range(row * factor, (row + 1) * factor):
                for column in range(x * factor, (x + 1) * factor):
                    pixel = pixels[np.uint64(line), np.uint64(column)]
                    weight = int(pixel[3]) if channels == 4 else 1
                    red, green = red + weight * pixel[0], green + weight * pixel[1]
                    blue, weights = blue + weight * pixel[2], weights + weight
            for channel, total in enumerate((red, green, blue)):
                resolved[row, x, channel] = total / max(weights, 1) + 0.5
            if channels == 4:
                resolved[row, x, 3] = weights / factor**2 + 0.5
