"""Which pixels are off the declared palette, and which two palette colours they blend."""

import threading
from collections.abc import Iterable

import numpy as np

from framegate.model.notation import Colour, hex_of
from framegate.model.row import OffPaletteColour
from framegate.pixels.colours import ColourCounts, Stretches

_LISTED = 10
_BLEND_TOLERANCE = 3


class PaletteCounter:
    """Counts over a whole clip. Frames may come from any thread, in any order."""

    def __init__(self, palette: Iterable[Colour]) -> None:
        self.palette = sorted(set(palette))
        self._packed = np.array([int.from_bytes(bytes(each)) for each in self.palette], np.int64)
        self._counts = ColourCounts() if self.palette else None
        self._lock = threading.Lock()

    def add(self, stretches: Stretches, pixels: int) -> tuple[int, int]:
        """Return how many of the frame's pixels were checked, and how many are off the palette."""
        if self._counts is None:
            return 0, 0
        with self._lock:
            before = self._counts.of(self._packed)
            self._counts.add(stretches)
            return pixels, pixels - (self._counts.of(self._packed) - before)

    def commonest_strays(self) -> list[OffPaletteColour]:
        strays: list[OffPaletteColour] = []
        for packed, count in (
            self._counts.commonest(_LISTED + len(self.palette)) if self._counts else ()
        ):
            colour = (packed >> 16, packed >> 8 & 255, packed & 255)
            if colour not in self.palette and len(strays) < _LISTED:
                strays.append(OffPaletteColour(hex_of(colour), count, self._blend_of(colour)))
        return strays

    def _blend_of(self, colour: Colour) -> tuple[str, str] | None:
        if len(self.palette) < 2:
            return None
        first, second = np.triu_indices(len(self.palette), 1)
        colours = np.array(self.palette, float)
        along, offset = colours[second] - colours[first], np.array(colour) - colours[first]
        share = ((offset * along).sum(axis=1) / (along * along).sum(axis=1)).clip(0, 1)
        misses = np.abs(offset - share[:, None] * along).max(axis=1)
        best = int(misses.argmin())
        if misses[best] > _BLEND_TOLERANCE:
            return None
        return hex_of(self.palette[first[best]]), hex_of(self.palette[second[best]])
