"""The forms in which a frame is hashed and measured."""

from collections.abc import Sequence

import numpy as np

from framegate.model.notation import Box, Colour
from framegate.pixels.frame import Bytes, Pixels
from framegate.pixels.jit import kernel


def canonical(pixels: Pixels) -> Pixels:
    """Return RGB if the picture is opaque, else RGBA with no colour under alpha 0."""
    pixels = np.require(pixels, requirements=("C", "W"))
    if pixels.shape[2] == 3:
        return pixels
    opaque = np.iinfo(pixels.dtype).max
    if pixels[0, 0, 3] == opaque:  # or else copying the colours is in vain
        colour = np.empty((*pixels.shape[:2], 3), pixels.dtype)
        if _copy_colour(pixels.reshape(-1), colour.reshape(-1)) == opaque:
            return colour
    words = pixels.view(f"<u{4 * pixels.itemsize}")  # alpha is the highest part of each
    visible: Pixels = words * (words >= 1 << 24 * pixels.itemsize)
    return visible.view(pixels.dtype)


def flatten(pixels: Pixels, matte: Colour) -> Bytes:
    """Return 8-bit RGB, with any alpha composited on `matte`."""
    pixels = np.require(pixels, requirements=("C", "W"))
    if pixels.dtype == np.uint16:
        deep, pixels = pixels, np.empty(pixels.shape, np.uint8)
        _round_to_bytes(deep.reshape(-1), pixels.reshape(-1))
    if pixels.shape[2] == 3:
        return pixels
    rgb = np.empty((*pixels.shape[:2], 3), np.uint8)
    _composite(pixels.reshape(-1), *matte, rgb.reshape(-1))
    return rgb


def blanked(pixels: Pixels, regions: Sequence[Box]) -> Pixels:
    """Return the canonical picture with `regions` painted opaque black."""
    if not regions:
        return pixels
    painted = pixels.copy()
    for x, y, width, height in regions:
        painted[y : y + height, x : x + width, :3] = 0
        painted[y : y + height, x : x + width, 3:] = np.iinfo(pixels.dtype).max
    return canonical(painted)


@kernel
def _copy_colour(rgba: Pixels, rgb: Pixels) -> int:
    """Return the bits that every alpha sample has."""
    common = np.uint16(0xFFFF)
    for i in range(rgb.size // 3):
        rgb[3 * i], rgb[3 * i + 1], rgb[3 * i + 2] = rgba[4 * i], rgba[4 * i + 1], rgba[4 * i + 2]
        common = np.uint16(common & rgba[4 * i + 3])
    return int(common)


@kernel
def _round_to_bytes(deep: Pixels, out: Bytes) -> None:
    for i in range(deep.size):
        out[i] = (np.uint32(deep[i]) * 255 + 32895) >> 16  # the nearest of deep / 257


@kernel
def _composite(rgba: Bytes, red: int, green: int, blue: int, rgb: Bytes) -> None:
    matte = (np.uint8(red), np.uint8(green), np.uint8(blue))
    for i in range(rgb.size // 3):
        alpha = rgba[4 * i + 3]
        for channel in range(3):
            mixed = np.uint16(rgba[4 * i + channel] * alpha + matte[channel] * (255 - alpha) + 127)
            rgb[3 * i + channel] = mixed // np.uint16(255)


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


def alpha_of(pixels: Pixels) -> Bytes | None:
    """Return the alpha channel at 8 bits, if there is one."""
    if pixels.shape[2] == 3:
        return None
    alpha = np.empty(pixels.shape[:2], np.uint8)
    _copy_alpha(np.require(pixels, requirements=("C", "W")).reshape(-1), alpha.reshape(-1))
    return alpha


@kernel
def _copy_alpha(rgba: Pixels, alpha: Bytes) -> None:
    for i in range(alpha.size):
        alpha[i] = rgba[4 * i + 3] >> 8 * (rgba.itemsize - 1)


def interleaved(planes: Sequence[Pixels]) -> Pixels:
    """Return the picture that has these channels. `numpy.dstack` takes six times as long."""
    if len(planes) != 3:
        return np.dstack(planes)
    rgb = np.empty((*planes[0].shape, 3), planes[0].dtype)
    _interleave(*(plane.reshape(-1) for plane in (*planes, rgb)))
    return rgb


@kernel
def _interleave(red: Pixels, green: Pixels, blue: Pixels, rgb: Pixels) -> None:
    for i in range(red.size):
        rgb[3 * i], rgb[3 * i + 1], rgb[3 * i + 2] = red[i], green[i], blue[i]
