"""One streaming pass over the pairs of a clip, and the findings at its end."""

from array import array
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Self

import numpy as np

from framegate.changes.noise import Region, unexplained, with_ignored
from framegate.changes.pictures import EvenSample
from framegate.delivery.alignment import align
from framegate.delivery.alpha import flattened_note, on_their_backdrop
from framegate.delivery.causes import Observed, causes
from framegate.delivery.colour import ColourJudge, Votes, untagged_notes
from framegate.delivery.edits import Edits, edits_of
from framegate.delivery.evidence import Clips
from framegate.delivery.order import order_findings
from framegate.delivery.regions import RegionTracker
from framegate.delivery.samples import Sample
from framegate.delivery.signature import Activity, Signature, Signer, activity_of, grain_of
from framegate.delivery.spans import SpanFinder, is_one_colour
from framegate.delivery.spool import Indices, Spool, paired_distances
from framegate.delivery.timing import timing_findings
from framegate.media.info import VideoInfo
from framegate.model.notation import DEFAULT_RATE, Box, Colour
from framegate.model.row import Finding
from framegate.pixels.cells import LEVEL, Cells, cells_of, greatest_difference
from framegate.pixels.planes import FramePair, Plane, Planes

_MOST_SAMPLED = 4
_NEVER_ENOUGH = 2**15  # above any difference of cells, so that the greatest one is found
_PALETTE_ERROR = 32  # code values by which a GIF's palette may move a flat colour


@dataclass
class Glance:
    """What is needed of one pair."""

    time: Fraction | None
    cells: Cells | None = None  # the source's, as are the next two
    source: Signature | None = None
    grain: float = 0
    delivered: Signature | None = None
    sample: Sample | None = None  # the rest is there if both sides are
    votes: Votes | None = None
    blank: bool = False
    regions: list[Region] = field(default_factory=list)
    backdrop: Colour | None = None  # what transparent frames were flattened on


class Inspector:
    """Finds the faults of one delivery. Without a declared `rate`, any steady rate is right."""

    def __init__(
        self,
        info: VideoInfo,
        rate: Fraction | None,
        matte: Colour = (0, 0, 0),
        ignore: Sequence[Box] = (),
    ) -> None:
        self._info, self._rate, self._matte, self._ignore = info, rate, matte, ignore
        self._signer, self._colour = Signer(info.size), ColourJudge(info)
        self._source, self._delivered = Spool(), Spool()
        self._sampler, self._regions = EvenSample[Sample](_MOST_SAMPLED), RegionTracker(info.size)
        self._spans = SpanFinder(lossy=False)
        self._times, self._activity, self._changes = array("d"), array("d"), array("d")
        self._blank = array("b")
        self._before: Cells | None = None
        self._backdrops: Counter[Colour] = Counter()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._source.close()
        self._delivered.close()

    def look(self, pair: FramePair, source_alpha: Plane | None = None) -> Glance:
        """Reduce a pair. This changes nothing, so any thread may call it in any order."""
        glance = Glance(pair.time)
        due = cells_of(pair.reference) if pair.reference else None
        got = cells_of(pair.delivered) if pair.delivered else None
        if pair.reference and pair.delivered and due is not None and got is not None:
            if source_alpha is not None and self._lost_its_alpha(pair):
                due, glance.backdrop = on_their_backdrop(
                    due, got, source_alpha, self._matte, self._info
                )
            self._compare(glance, pair, (pair.reference, pair.delivered), (due, got))
        if pair.reference and due is not None:
            glance.cells, glance.grain = due, grain_of(pair.reference)
            glance.source = self._sign(due)
        if got is not None:
            glance.delivered = self._sign(got)
        return glance

    def _lost_its_alpha(self, pair: FramePair) -> bool:
        """FFmpeg gives every picture with a palette an alpha plane."""
        return not pair.alpha or (self._info.paletted and pair.alpha[1].min() == 255)

    def _compare(
        self,
        glance: Glance,
        pair: FramePair,
        planes: tuple[Planes, Planes],
        cells: tuple[Cells, Cells],
    ) -> None:
        due, got = cells[0], with_ignored(*cells, self._ignore)
        luma = planes[0].y, planes[1].y
        glance.sample = Sample(pair.index, (due, got), luma, planes[0].format.depth, pair.alpha)
        glance.votes, glance.blank = self._colour.vote(due, got, pair.index), is_one_colour(got)
        slack = _PALETTE_ERROR * self._info.paletted
        glance.regions = unexplained(*planes, slack=slack, cells=(due, got))

    def _sign(self, cells: Cells) -> Signature:
        grey = np.broadcast_to(np.int16(128 * LEVEL), cells.shape)
        return self._signer.sign(with_ignored(grey, cells, self._ignore))

    def add(self, glance: Glance) -> None:
        """Take the glances in the order of their pairs."""
        if glance.source is not None and glance.cells is not None:
            before, self._before = (
                glance.cells if self._before is None else self._before,
                glance.cells,
            )
            self._source.append(glance.source)
            self._activity.extend([*activity_of(glance.cells, before), glance.grain])
            self._changes.append(greatest_difference(glance.cells, before, _NEVER_ENOUGH) / LEVEL)
            self._regions.add_source(glance.cells)
            self._spans.add(glance.cells)
        if glance.delivered is not None:
            self._delivered.append(glance.delivered)
        if glance.votes is not None:
            self._colour.count(glance.votes)
        if glance.sample:
            self._sampler.add(glance.sample)
            self._regions.add(glance.regions)
            self._blank.append(glance.blank)
        if glance.backdrop:
            self._backdrops[glance.backdrop] += 1
        if glance.time is not None:
            self._times.append(float(glance.time))

    def findings(self, last_duration: Fraction | None = None) -> list[Finding]:
        """`last_duration` is how long the last picture stays, where the file says so."""
        edits, shown, slots = self._judge_pictures()
        timed = len(self._times) == len(self._delivered)
        times = np.asarray(self._times if timed else [], np.float64)
        findings = [
            *order_findings(edits, len(self._source), len(self._delivered)),
            *timing_findings(times, self._info, self._rate, slots, last_duration),
            *shown,
        ]
        if all(each.kind != "matrix_mismatch" for each in shown):
            findings += untagged_notes(self._info)
        if self._backdrops:
            [(commonest, _)] = self._backdrops.most_common(1)
            findings.append(flattened_note(commonest, self._matte))
        return findings

    def span_notes(self) -> list[Finding]:
        return self._spans.findings(self._rate or self._info.rate or DEFAULT_RATE)

    def _judge_pictures(self) -> tuple[Edits, list[Finding], Indices]:
        """Return the edits, the faults of the pictures, and the frame at which each comes."""
        if not self._source or not self._delivered:
            nowhere = np.zeros(len(self._delivered), np.intp)
            return Edits(missing=np.arange(len(self._source)), extra=nowhere), [], nowhere
        activity = Activity(*np.reshape(self._activity, (len(self._source), -1)).T)
        cells, pairs = self._signer.cells, np.arange(len(self._blank))
        distance = paired_distances(self._source, pairs, self._delivered, pairs)
        # A GIF's palette swallows small changes as a lossy encoder does, and so does a filter.
        unfiltered = bool(np.median(distance) < 4 * cells)
        lossless = self._info.lossless and not self._info.paletted and unfiltered
        clips = Clips(
            self._source, self._delivered, activity, cells, lossless, self._colour.suspicious
        )
        alignment = align(clips)
        edits, shown = causes(
            Observed(
                self._info,
                self._matte,
                self._ignore,
                len(self._source) == len(self._delivered),
                lossless,
                alignment,
                edits_of(clips, alignment),
                distance,
                np.array(self._blank, bool),
                activity,
                np.cumsum(self._changes),
                self._sampler.items,
                self._regions.sightings(),
                self._colour,
            )
        )
        return edits, shown, alignment.slot.clip(0)
