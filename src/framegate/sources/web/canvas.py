"""A copy of a page's canvas, kept up to date from the changes that `inject/capture.js` sends."""

from binascii import a2b_base64

import numpy as np

from framegate.pixels.frame import Bytes, Frame, pack, packed_frame

_OPAQUE = np.uint32(0xFF000000)


class CanvasCopy:
    def __init__(self, width: int, height: int) -> None:
        self._words = np.zeros(width * height, "<u4")
        self.pixels: Bytes = self._words.view(np.uint8).reshape(height, width, 4)
        self._packed: bytes | None = None

    def update(self, changes: str) -> None:
        """Apply runs of four bytes: RGB and a length, or the number of unchanged pixels and 0."""
        runs = np.frombuffer(a2b_base64(changes), "<u4")
        painted = runs >> 24
        if not (is_paint := painted > 0).any():
            return
        changed = np.repeat(is_paint, np.where(is_paint, painted, runs))
        self._words[changed] = np.repeat(runs | _OPAQUE, painted)
        self._packed = None

    def frame(self, name: str) -> Frame:
        self._packed = self._packed or pack(self.pixels)
        return packed_frame(name, self._packed)
