"""Naming what differs at certain times: gaps, passages at another level, and anything else."""

from collections.abc import Iterator

import numpy as np

from framegate.model.sound import SoundDifference, Span
from framegate.pixels.grids import along
from framegate.pixels.sequences import spans_of
from framegate.sound import sentences
from framegate.sound.coding import Coding
from framegate.sound.events import Events, Mark, Marks
from framegate.sound.samples import AUDIBLE
from framegate.sound.spectra import HOP, STRETCH, bands_below, decibels
from framegate.sound.spool import RATE

WINDOWS_A_SECOND = RATE // HOP
_LEAST_GAIN_DB, _LEAST_STEADY_GAIN_DB, _LEAST_STRETCHES = 1.8, 4.0, 3
_STEADY = 1.25  # the most power of three stretches in a row, against the least
_LEVEL_BANDS = bands_below(4500)
_ALTERED = Mark.UNLIKE | Mark.SILENCED
_MOST_TOLD = 20  # of one kind


def local_differences(events: Events, coding: Coding, shortest: float) -> list[SoundDifference]:
    """Leave out those that last no more than `shortest` seconds."""
    unnamed, least = events.differing, shortest * WINDOWS_A_SECOND
    gaps, passages, others = [], [], []

    def name_effects(start: int, stop: int) -> None:
        unnamed[max(start - 2 * STRETCH, 0) : stop + 2 * STRETCH] = 0

    for start, stop, silenced in _gaps(events.marks):
        name_effects(start, stop)
        if silenced > least:
            gaps.append(sentences.gap(seconds_of(start, stop)))
    for start, stop, by in _other_levels(events, coding):
        name_effects(start, stop)
        if stop - start > least:
            passages.append(sentences.gain(by, seconds_of(start, stop)))
    for start, stop in spans_of(unnamed > 0, bridge=2 * STRETCH):
        if np.count_nonzero(unnamed[start:stop]) > least:
            mark = Mark(int(np.bitwise_or.reduce(unnamed[start:stop])))
            brief = np.flatnonzero(unnamed[start:stop] & Mark.BRIEF) + start
            # Single windows place a click more finely than the stretches around it do.
            if len(brief) and stop - start <= 2 * STRETCH:
                start, stop = brief[0], brief[-1] + 1
            others.append(sentences.differs(seconds_of(start, stop), mark))
    return [
        each for kind in (gaps, passages, others) for each in sentences.at_most(kind, _MOST_TOLD)
    ]


def seconds_of(start: int, stop: int) -> Span:
    return max(start - 0.5, 0) / WINDOWS_A_SECOND, (stop - 0.5) / WINDOWS_A_SECOND


def _gaps(marks: Marks) -> Iterator[tuple[int, int, int]]:
    """Yield each with the number of windows that it silenced. A pause within it does not end it."""
    for start, stop in spans_of(marks & Mark.QUIET > 0):
        silenced = np.flatnonzero(marks[start:stop] & Mark.SILENCED) + start
        if len(silenced):
            yield max(silenced[0] - 1, start), min(silenced[-1] + 2, stop), len(silenced)


def _other_levels(events: Events, coding: Coding) -> Iterator[tuple[int, int, float]]:
    """Yield passages that are louder or quieter, and otherwise the same."""
    was, now = events.powers[..., :_LEVEL_BANDS].sum(axis=2)
    heard = np.flatnonzero((np.minimum(was, now) > 10 * AUDIBLE**2) & (was > was.max() / 1000))
    ratios = decibels(now[heard] / was[heard])
    # In a steady sound a coarse codec repeats its error, and so can move the level for seconds.
    steady = along(np.maximum, was) < _STEADY * along(np.minimum, was)
    doubtful = along(np.logical_or, steady)[heard] & coding.coarse & coding.moves_levels
    least = np.where(doubtful, _LEAST_STEADY_GAIN_DB, _LEAST_GAIN_DB)
    for sign in (1, -1):
        for start, stop in spans_of(sign * ratios > least):
            first, last = heard[start] * STRETCH, (heard[stop - 1] + 1) * STRETCH
            altered = events.stretch_marks[first // STRETCH : last // STRETCH] & _ALTERED
            if stop - start >= _LEAST_STRETCHES and np.mean(altered > 0) < 0.3:
                yield first, last, float(np.median(ratios[start:stop]))
