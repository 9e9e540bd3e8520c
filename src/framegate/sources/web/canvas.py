"""A copy of a page's canvas, kept up to date from the changes that `inject/capture.js` sends."""

from binascii import a2b_base64
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from framegate.pixels.frame import Frame, Stored, pack, unpack

_OPAQUE = np.uint32(0xFF000000)


class CanvasCopy:
    """It works on a thread of its own, while the browser draws the next frame."""

    def __init__(self, width: int, height: int) -> None:
        self._words = np.zeros(width * height, "<u4")
        self._pixels = self._words.view(np.uint8).reshape(height, width, 4)
        self._packed = b""
        self._thread = ThreadPoolExecutor(1, "framegate-canvas")

    def frame_after(self, changes: str, name: str) -> Frame:
        packed = self._thread.submit(self._apply, changes)
        return Frame.stored_as(name, Stored(packed.result, unpack))

    def _apply(self, changes: str) -> bytes:
        """Each run has four bytes: RGB and a length, or the number of unchanged pixels and 0."""
        runs = np.frombuffer(a2b_base64(changes), "<u4")
        painted = runs >> 24
        if (is_paint := painted > 0).any():
            changed = np.repeat(is_paint, np.where(is_paint, painted, runs))
            self._words[changed] = np.repeat(runs | _OPAQUE, painted)
            self._packed = pack(self._pixels)
        return self._packed
