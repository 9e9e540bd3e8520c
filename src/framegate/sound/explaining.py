"""Searching for the timing and the mixing that explain most of one sound by another."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from framegate.pixels.sequences import spans_of
from framegate.sound.coding import Coding
from framegate.sound.events import Events, Mark, events_between
from framegate.sound.mixing import Mixing, mixing_of
from framegate.sound.rough_timing import by_edges, by_loudness, by_onset, by_pitch
from framegate.sound.spectra import STRETCH, WINDOW
from framegate.sound.spool import RATE, Spool
from framegate.sound.timing import Timing, by_waveform

_CLOSE = RATE // 1000
_WITHIN_REACH = RATE // 25  # of a search by waveform that starts from no lag
_CLEARLY_BETTER = 0.7  # of the misfit


@dataclass(frozen=True)
class Explanation:
    timing: Timing
    mixing: Mixing
    events: Events

    @property
    def is_complete(self) -> bool:
        return not self.timing.moves and not self.events.differing.any()

    @property
    def only_ends_early(self) -> bool:
        """Whether all is explained up to where the new sound falls silent for good."""
        marks = self.events.marks
        last_heard = np.flatnonzero(marks & Mark.QUIET == 0).max(initial=0)
        before = self.events.differing[: max(last_heard - 2 * STRETCH, 0)]
        cut = (marks[last_heard:] & Mark.SILENCED).any()
        return bool(cut and len(before) and not before.any() and not self.timing.moves)

    def is_better_than(self, other: Explanation) -> bool:
        enough = 1 if self.is_complete else _CLEARLY_BETTER
        return self.events.misfit < other.events.misfit * enough


@dataclass(frozen=True)
class SoundPair:
    old: Spool
    new: Spool
    coding: Coding
    until: float  # what the old sound has after this many seconds need not be in the new

    def best_explanation(self) -> Explanation:
        old, new = self.old, self.new
        best = self.explained(by_waveform(old, new, Timing()))
        tried = [best.timing]
        for timing in self._other_timings(best):
            if not any(_is_close(timing, each, new.length) for each in tried):
                tried.append(timing)
                other = self.explained(timing)
                best = other if other.is_better_than(best) else best
                if best.is_complete and not best.mixing.faults:
                    break
        timed = best.is_complete and best.timing.known_over > new.length / 2
        if not (timed or best.timing.moves) and (timing := by_pitch(old, new, best.timing)).moves:
            return self.explained(timing)
        return best

    def explained(self, timing: Timing) -> Explanation:
        mixing = mixing_of(self.old, self.new, timing, self.coding)
        if not timing.moves:
            timing = replace(timing, lags=timing.lags + round(mixing.delay))
        end = self._end(timing)
        events = events_between(self.old, self.new, timing, mixing.matrix, self.coding, end)
        return Explanation(timing, mixing, events)

    def _other_timings(self, first: Explanation) -> Iterator[Timing]:
        if first.only_ends_early:  # the rest of a steady tone would fit at any other time too
            return
        if not first.is_complete:
            for find in (by_onset, by_loudness):
                guess = find(self.old, self.new)
                if abs(guess.lags).max() > _WITHIN_REACH:
                    yield by_waveform(self.old, self.new, guess)
                yield guess
            # A tone that was cut short would pass for a faster one, and differs in one place only.
            altered = first.events.marks & (Mark.ADDED | Mark.UNLIKE) > 0
            widely = len(spans_of(altered, bridge=2 * STRETCH)) > 1 or altered.sum() > 4 * STRETCH
            # Steady noise fits at any speed, so its edges must not overrule its waveform.
            if widely and first.timing.confirmed < 0.5:
                yield by_edges(self.old, self.new)
        elif abs(first.timing.lags[0]) > _CLOSE:  # a chord fits at several lags
            yield by_onset(self.old, self.new)

    def _end(self, timing: Timing) -> int:
        """Return where comparing stops. What a delay pushes past the end belongs to it."""
        lag, heard = int(timing.lags[-1]), self.new.length
        due = int(min(self.old.length + min(lag, 0), max(self.until * RATE, heard)))
        if abs(due - heard) <= (self.coding.last_frame + 0.001) * RATE:
            return max(min(due, heard) - WINDOW // 2, 1)
        return max(due, heard)


def _is_close(one: Timing, other: Timing, length: int) -> bool:
    places = np.linspace(0, length, 256).astype(np.int64)
    apart = abs(one.at(places) - other.at(places)).max()
    return bool(apart < (4 * _CLOSE if one.moves else _CLOSE))
