"""One streaming pass over the pairs of a clip, and the findings at its end."""

from array import array
from dataclasses import dataclass
from fractions import Fraction
from typing import Self

import numpy as np

from framegate.delivery.alignment import align
from framegate.delivery.cells import (
    Activity,
    Cells,
    Signature,
    Signer,
    activity_of,
    cells_of,
    grain_of,
)
from framegate.delivery.colour import ColourJudge, Votes
from framegate.delivery.edits import Edits, edits_of
from framegate.delivery.evidence import Clips
from framegate.delivery.order import order_findings
from framegate.delivery.spool import Indices, Spool
from framegate.delivery.timing import timing_findings
from framegate.media.info import VideoInfo
from framegate.model.row import Finding
from framegate.pixels.pair import Pair


@dataclass(frozen=True)
class _SourceGlance:
    signature: Signature
    cells: Cells
    grain: float


@dataclass(frozen=True)
class Glance:
    """What is kept of one pair."""

    source: _SourceGlance | None
    delivered: Signature | None
    votes: Votes | None
    time: Fraction | None


class Inspector:
    """Finds the faults of one delivery. Without a declared `rate`, any steady rate is right."""

    def __init__(self, info: VideoInfo, size: tuple[int, int], rate: Fraction | None) -> None:
        self._info, self._rate = info, rate
        self._signer, self._colour = Signer(size), ColourJudge(info)
        self._source, self._delivered = Spool(), Spool()
        self._times, self._activity = array("d"), array("d")
        self._last_cells: Cells | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._source.close()
        self._delivered.close()

    def look(self, pair: Pair, previous: Pair | None = None) -> Glance:
        """Reduce a pair. This changes nothing, so any thread may call it in any order."""
        source = signature = votes = None
        if pair.reference:
            cells = cells_of(pair.reference)
            source = _SourceGlance(self._signer.sign(cells), cells, grain_of(pair.reference))
        if pair.delivered:
            cells = cells_of(pair.delivered)
            signature = self._signer.sign(cells)
            votes = self._colour.vote(source.cells, cells, pair.index) if source else None
        return Glance(source, signature, votes, pair.time)

    def add(self, glance: Glance) -> None:
        """Take the glances in the order of their pairs."""
        if source := glance.source:
            self._source.append(source.signature)
            before = source.cells if self._last_cells is None else self._last_cells
            self._activity.extend((*activity_of(source.cells[0], before[0]), source.grain))
            self._last_cells = source.cells
        if glance.delivered is not None:
            self._delivered.append(glance.delivered)
        if glance.votes is not None:
            self._colour.count(glance.votes)
        if glance.time is not None:
            self._times.append(float(glance.time))

    def findings(self) -> list[Finding]:
        colour = self._colour.findings()
        edits, slots = self._align(misread=any(finding.fails for finding in colour))
        timed = len(self._times) == len(self._delivered)
        times = np.asarray(self._times if timed else [], np.float64)
        return [
            *order_findings(edits, len(self._source), len(self._delivered)),
            *timing_findings(times, self._info, self._rate, slots),
            *colour,
        ]

    def _align(self, *, misread: bool) -> tuple[Edits, Indices]:
        """Return the edits, and the source frame at which each picture comes."""
        if self._last_cells is None or not self._delivered:
            nowhere = np.zeros(len(self._delivered), np.intp)
            return Edits(missing=np.arange(len(self._source)), extra=nowhere), nowhere
        activity = Activity(*np.reshape(self._activity, (len(self._source), -1)).T)
        # A GIF's palette swallows small changes, as a lossy encoder does.
        lossless = self._info.lossless and self._info.settings.get("codec") != "gif"
        cells = self._last_cells[0].size
        clips = Clips(self._source, self._delivered, activity, cells, lossless, misread)
        alignment = align(clips)
        return edits_of(clips, alignment), alignment.slot.clip(0)
