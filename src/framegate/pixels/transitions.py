"""How wide the transitions between colours are."""

import numpy as np
from numpy.typing import NDArray

from framegate.pixels.convert import Line
from framegate.pixels.frame import Bytes
from framegate.pixels.jit import kernel
from framegate.pixels.masks import FAR_BELOW, FAR_RIGHT, positions, room_for_positions

Histogram = NDArray[np.int64]


def run_lengths(steps: Bytes) -> tuple[Histogram, Histogram]:
    """Count, by length, the runs of interior pixels in a transition: along rows, along columns."""
    height, width = steps.shape
    across, down = np.zeros(width + 1, np.int64), np.zeros(height + 1, np.int64)
    _runs_across(steps, np.zeros(width + 1, np.uint8), *room_for_positions(width), across)
    inside, started = np.zeros(width, np.uint8), np.zeros(width, np.uint32)
    _runs_down(steps, inside, started, *room_for_positions(width), down)
    return across, down


@kernel
def _runs_across(steps: Bytes, inside: Bytes, flags: Bytes, found: Line, counts: Histogram) -> None:
    width = steps.shape[1]
    for row in range(steps.shape[0]):
        line = steps[row]
        for x in range(width - 2):
            inside[x + 1] = (line[x] | line[x + 1]) & FAR_RIGHT != 0
        for x in range(width):
            flags[x] = inside[x] ^ inside[x + 1]
        for run in range(positions(flags, found) // 2):
            counts[found[2 * run + 1] - found[2 * run]] += 1


@kernel
def _runs_down(
    steps: Bytes, inside: Bytes, started: Line, flags: Bytes, found: Line, counts: Histogram
) -> None:
    height, width = steps.shape
    for row in range(1, height):
        above, here = steps[row - 1], steps[row]
        wanted = np.uint8(FAR_BELOW if row < height - 1 else 0)  # the border ends every run
        for x in range(width):
            now = (above[x] | here[x]) & wanted != 0
            flags[x], inside[x] = inside[x] ^ now, now
        for index in range(positions(flags, found)):
            column = found[index]
            counts[np.uint32(row - started[column])] += 1 - inside[column]
            started[column] = row
