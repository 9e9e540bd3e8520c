"""The ways in which pipelines bring a picture to another size."""

from collections.abc import Callable
from functools import partial

import numpy as np
lazy from PIL import Image

from framegate.pixels.frame import Bytes

Size = tuple[int, int]
Fit = Callable[[Bytes, Size], Bytes]


def unchanged(picture: Bytes, _size: Size) -> Bytes:
    return picture


def _scaled(picture: Bytes, size: Size, turns: int = 0) -> Bytes:
    turned = Image.fromarray(np.ascontiguousarray(np.rot90(picture, turns)))
    return np.array(turned.resize(size, Image.Resampling.BICUBIC))


def _placed(picture: Bytes, size: Size, share: float) -> Bytes:
    """Crop, or pad with black. `share` of what is cut or added lies above and to the left."""
    placed = np.zeros((*size[::-1], *picture.shape[2:]), np.uint8)
    shared = np.minimum(picture.shape[:2], placed.shape[:2])
    source, target = (
        tuple(
            slice(start := int((side - kept) * share), start + kept)
            for side, kept in zip(each.shape, shared, strict=False)
        )
        for each in (picture, placed)
    )
    placed[target] = picture[source]
    return placed


def _in_proportion(picture: Bytes, size: Size, choose: Callable[[float, float], float]) -> Bytes:
    height, width = picture.shape[:2]
    factor = choose(size[0] / width, size[1] / height)
    scaled = _scaled(picture, (max(round(width * factor), 1), max(round(height * factor), 1)))
    return _placed(scaled, size, 0.5)


FITS: list[Fit] = [
    *(partial(_scaled, turns=turns) for turns in range(4)),
    *(partial(_placed, share=share) for share in (0, 0.5)),
    partial(_in_proportion, choose=min),  # with bars
    partial(_in_proportion, choose=max),  # filling the screen
]
