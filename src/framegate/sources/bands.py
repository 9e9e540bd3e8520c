"""Frames on their way from a `draw` function, compressed in horizontal bands.

Compressing takes longer than all else that an unchanged scene costs. Most of a frame is as it was
in the frame before, and such bands are neither compressed nor sent again.
"""

import numpy as np
from msgspec import msgpack

from framegate.pixels.frame import Frame, Pixels, pack, unpack
from framegate.threads import in_order

Bands = list[bytes | None]  # None stands for the same band of the frame before

_BAND_BYTES = 2**18


class BandWriter:
    def __init__(self) -> None:
        self._previous: Pixels = np.empty(0)

    def bands_of(self, pixels: Pixels) -> Bands:
        """`pixels` are kept until the next call, so nothing may change them."""
        previous, self._previous = self._previous, pixels
        comparable = (previous.shape, previous.dtype) == (pixels.shape, pixels.dtype)
        height = max(_BAND_BYTES // pixels[0].nbytes, 1)
        rows = [slice(top, top + height) for top in range(0, len(pixels), height)]
        changed = [
            index
            for index, band in enumerate(rows)
            if not (comparable and np.array_equal(pixels[band], previous[band]))
        ]
        views = (pixels[rows[index]] for index in changed)
        packed = dict(zip(changed, in_order(pack, views, pixels[..., 0].size), strict=True))
        return [packed.get(index) for index in range(len(rows))]


class BandReader:
    def __init__(self) -> None:
        self._previous: list[bytes] = []

    def frame_of(self, name: str, bands: Bands) -> Frame:
        self._previous = [band or self._previous[index] for index, band in enumerate(bands)]
        return Frame.in_memory(name, msgpack.encode(self._previous), _joined)


def _joined(content: bytes) -> Pixels:
    bands = [unpack(band) for band in msgpack.decode(content, type=list[bytes])]
    return np.concatenate(bands) if bands[1:] else bands[0]
