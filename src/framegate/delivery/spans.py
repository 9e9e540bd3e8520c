"""Stretches of a clip in which viewers see one colour, or nothing move."""

from array import array
from fractions import Fraction
from statistics import median

import numpy as np

from framegate.delivery.findings import frozen_clip, note
from framegate.delivery.spool import Indices
from framegate.model.row import Finding
from framegate.model.wording import named_frames
from framegate.pixels.cells import LEVEL, Cells, greatest_difference
from framegate.pixels.sequences import runs_in

_ONE_COLOUR, _CODING_NOISE = 2 * LEVEL, 8 * LEVEL
_BLANK_AT_AN_END = 0.25  # seconds; a fade often starts or ends on a frame or two of one colour
_LEAST_FROZEN, _SHARE_FROZEN, _LONG_FROZEN = 6, 0.25, 5  # frames, of the clip, seconds
_BEYOND_OTHER_HOLDS = 3


def is_one_colour(cells: Cells) -> bool:
    return all(plane.max() - plane.min() <= _ONE_COLOUR for plane in cells)


class SpanFinder:
    """Takes each frame's cells in order. Those of a `lossy` video shimmer even when still."""

    def __init__(self, *, lossy: bool) -> None:
        self._lossy = lossy
        self._anchor: Cells | None = None
        self._blank, self._still = array("b"), array("b")

    def add(self, cells: Cells) -> None:
        most = _CODING_NOISE if self._lossy else 0
        still = self._anchor is not None and greatest_difference(cells, self._anchor, most) <= most
        self._anchor = self._anchor if still else cells
        self._still.append(still)
        self._blank.append(is_one_colour(cells))

    def findings(self, rate: Fraction) -> list[Finding]:
        count, blank = len(self._blank), np.flatnonzero(self._blank)
        if self._lossy and count > 1 and all(self._still[1:]):
            return [frozen_clip(count)]
        blanks = [
            run
            for run in runs_in(blank)
            if run.size >= _BLANK_AT_AN_END * rate or 0 < run[0] <= run[-1] < count - 1
        ]
        holds = [np.append(run[0] - 1, run) for run in runs_in(np.flatnonzero(self._still))]
        usual = median([run.size for run in holds] + [1] * (count - sum(map(len, holds))))
        long = max(
            min(_SHARE_FROZEN * count, _LONG_FROZEN * float(rate)), _BEYOND_OTHER_HOLDS * usual
        )
        frozen = [
            run for run in holds if run.size >= max(long, _LEAST_FROZEN) and run[0] not in blank
        ]
        findings = []
        if blanks and blank.size < count:
            detail = (
                f"Viewers see one flat colour {_during(blanks, rate)}. If that is not meant, "
                "check that every shot and asset is ready before its frames are captured."
            )
            findings.append(note("blank_span", detail, np.concatenate(blanks)))
        if frozen:
            detail = (
                f"Nothing moves {_during(frozen, rate)}, which is long for this clip. If that is "
                "not meant, check that the animation lasts as long as the video."
            )
            findings.append(note("frozen_span", detail, np.concatenate(frozen)))
        return findings


def _during(runs: list[Indices], rate: Fraction) -> str:
    longest = max(runs, key=len)
    start, end = (float(int(frame) / rate) for frame in (longest[0], longest[-1] + 1))
    which = "the longest " * (len(runs) > 1)
    return f"in {named_frames(np.concatenate(runs))} ({which}from {start:.2f} s to {end:.2f} s)"
