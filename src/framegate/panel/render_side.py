"""Families A and H: what the renderer drew, before any encoder."""

import threading
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from framegate.model.notation import Colour, hex_of
from framegate.model.row import OffPaletteColour
from framegate.panel.metric import GUARD, INTERIOR, Metrics, ratio
from framegate.pixels.colours import ColourCounts, Stretches, distinct_colours, stretches_of
from framegate.pixels.damage import summed_change
from framegate.pixels.frame import Bytes
from framegate.pixels.masks import Histogram, edge_mask, run_lengths

_LISTED = 10
_BLEND_TOLERANCE = 3


class PaletteCounter:
    """Counts over a whole clip. Frames may come from any thread, in any order."""

    def __init__(self, palette: Iterable[Colour]) -> None:
        self.palette = sorted(set(palette))
        self._packed = [int.from_bytes(bytes(each)) for each in self.palette]
        self._counts = ColourCounts() if self.palette else None
        self._on_palette = 0
        self._lock = threading.Lock()

    def add(self, stretches: Stretches, pixels: int) -> tuple[int, int]:
        """Return how many of the frame's pixels were checked, and how many are off the palette."""
        if self._counts is None:
            return 0, 0
        with self._lock:
            self._counts.add(stretches)
            before, self._on_palette = self._on_palette, sum(map(self._counts.of, self._packed))
            return pixels, pixels - (self._on_palette - before)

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


RENDER_METRICS = Metrics("render")
_NO_TRANSITIONS = "no two neighbouring pixels differ enough to form a transition"


class RenderTally(NamedTuple):
    frames: int
    pixels: int
    runs_across: Histogram
    runs_down: Histogram
    colours: int
    edge_px: int
    edge_colours: int
    frames_with_edges: int
    palette_checked_px: int
    off_palette_px: int
    frame_pairs: int = 0
    repeats: int = 0
    motion: int = 0
    change_in_motion: int = 0


def tally_picture(rgb: Bytes, steps: Bytes, luma: Bytes, palette: PaletteCounter) -> RenderTally:
    """Tally what one frame shows by itself."""
    edges = edge_mask(luma)
    stretches = stretches_of(rgb, steps, edges)
    colours, edge_colours = distinct_colours(stretches)
    return RenderTally(
        1,
        luma.size,
        *run_lengths(steps),
        colours,
        int(np.count_nonzero(edges)),
        edge_colours,
        int(edge_colours > 0),
        *palette.add(stretches, luma.size),
    )


class Motion:
    """Adds to each frame's tally how it moved from the frame before. Frames come in order."""

    def __init__(self) -> None:
        self._previous: tuple[str, Bytes] | None = None
        self._motion: int | None = None

    def follow(self, tally: RenderTally, digest: str, luma: Bytes) -> RenderTally:
        previous, self._previous = self._previous, (digest, luma)
        if previous is None:
            return tally
        motion = summed_change(previous[1], luma)
        change = 0 if self._motion is None else abs(motion - self._motion)
        self._motion = motion
        repeats = int(digest == previous[0])
        return tally._replace(
            frame_pairs=1, repeats=repeats, motion=motion, change_in_motion=change
        )


def quantile(histogram: Histogram, share: float) -> float | None:
    """Interpolate linearly between the two nearest values, as `numpy.quantile` does."""
    up_to = histogram.cumsum()
    if not up_to[-1]:
        return None
    rank = (int(up_to[-1]) - 1) * share
    below, above = up_to.searchsorted((int(rank), min(int(rank) + 1, up_to[-1] - 1)), "right")
    return float(below + (above - below) * (rank - int(rank)))


def _trimmed_mean(histogram: Histogram) -> float | None:
    """Drop a tenth of the runs at each end, so that lines along an edge do not dominate."""
    up_to = histogram.cumsum()
    runs = int(up_to[-1])
    cut = runs // 10
    # The sum of the kept lengths is, for each length, the number of kept runs that exceed it.
    longer = runs - cut - np.minimum(np.maximum(up_to, cut), runs - cut)
    return ratio(int(longer.sum()), runs - 2 * cut)


@RENDER_METRICS.declare(
    "A", "px", INTERIOR,
    "How many pixels an edge takes to pass from one colour to the next, along rows. "
    "Near 2 is a staircase; much wider is blur.",
    lacking=_NO_TRANSITIONS, digits=4,
    extras=lambda tally: {"median": quantile(tally.runs_across, 0.5)},
)  # fmt: skip
def edge_transition_width(tally: RenderTally) -> float | None:
    return _trimmed_mean(tally.runs_across)


@RENDER_METRICS.declare(
    "A", "px", INTERIOR,
    "How many pixels an edge takes to pass from one colour to the next, along columns.",
    lacking=_NO_TRANSITIONS, digits=4,
    extras=lambda tally: {"median": quantile(tally.runs_down, 0.5)},
)  # fmt: skip
def edge_transition_height(tally: RenderTally) -> float | None:
    return _trimmed_mean(tally.runs_down)


@RENDER_METRICS.declare(
    "A", "fraction", GUARD,
    "The share of pixels that are not exactly a colour of the palette.",
    lacking="no palette is declared",
)  # fmt: skip
def off_palette_pixel_fraction(tally: RenderTally) -> float | None:
    return ratio(tally.off_palette_px, tally.palette_checked_px)


@RENDER_METRICS.declare("A", "colours", GUARD, "How many colours a frame has.", digits=4)
def frame_distinct_colours(tally: RenderTally) -> float | None:
    return ratio(tally.colours, tally.frames)


@RENDER_METRICS.declare(
    "A", "colours", GUARD,
    "How many colours lie on a frame's edges. Anti-aliasing makes most of them.",
    lacking="no frame has an edge", digits=4,
    extras=lambda tally: {"frames_measured": tally.frames_with_edges},
)  # fmt: skip
def edge_masked_distinct_colours(tally: RenderTally) -> float | None:
    return ratio(tally.edge_colours, tally.frames_with_edges)


@RENDER_METRICS.declare(
    "H", "fraction", GUARD,
    "The share of frames that repeat the frame before.",
    lacking="there is only one frame",
)  # fmt: skip
def repeated_frame_fraction(tally: RenderTally) -> float | None:
    return ratio(tally.repeats, tally.frame_pairs)


@RENDER_METRICS.declare(
    "H", "ratio", GUARD,
    "How unevenly the picture moves: 0 is steady, and near 2 is every second frame held.",
    lacking="nothing moves",
)  # fmt: skip
def motion_judder(tally: RenderTally) -> float | None:
    return ratio(tally.change_in_motion, tally.motion)
