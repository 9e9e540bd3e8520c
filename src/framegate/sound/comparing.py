"""Naming how one sound differs from another: each cause once, and none of its effects."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from framegate.model.sound import SoundDifference, layout_name
from framegate.sound import sentences
from framegate.sound.coding import Coding
from framegate.sound.events import Events, events_between
from framegate.sound.local import has_none, local_differences
from framegate.sound.mixing import Mixing, mixing_of
from framegate.sound.rough_timing import by_loudness, by_onset, by_pitch
from framegate.sound.samples import AUDIBLE, STEREO, Channels
from framegate.sound.soundtrack import Soundtrack
from framegate.sound.spectra import WINDOW
from framegate.sound.spool import RATE, Spool, spooled
from framegate.sound.timing import Timing, by_waveform

_LEAST_OFFSET_MS, _LEAST_DRIFT_MS = 3.5, 10
_CLOSE = RATE // 1000
_LEAST_GAIN_DB, _LEAST_ROUGH_GAIN_DB, _LEAST_CUT_OFF = 0.35, 1.0, 0.1


def differences_between(
    old: Soundtrack, new: Soundtrack, *, until: float = math.inf, new_tracks: bool = True
) -> list[SoundDifference]:
    """Compare track with track. What the old has after `until` seconds need not be in the new."""
    found = []
    count = max(len(old.tracks), len(new.tracks))
    for number in range(count if new_tracks else len(old.tracks)):
        told = _track_differences(old, new, number, until)
        found += [sentences.of_track(each, number) if count > 1 else each for each in told]
    return found


def _track_differences(
    old: Soundtrack, new: Soundtrack, number: int, until: float
) -> list[SoundDifference]:
    if number >= len(new.tracks):
        return [sentences.no_track()]
    if number >= len(old.tracks):
        return [sentences.new_track(layout_name(new.tracks[number].channels))]
    was, now = old.tracks[number], new.tracks[number]
    if was.packets_sha256 == now.packets_sha256:
        return []
    alike = len(was.channels) == len(now.channels)
    channels = was.channels if alike else STEREO
    with (
        spooled(old.blocks(number, RATE, channels), len(channels)) as before,
        spooled(
            new.blocks(number, RATE, now.channels if alike else STEREO), len(channels)
        ) as after,
    ):
        # A sound at the edge of hearing may fall on either side of it.
        if min(before.peak, after.peak) < AUDIBLE:
            if max(before.peak, after.peak) < 3 * AUDIBLE:
                return []
            return [sentences.silent() if after.peak < AUDIBLE else sentences.no_longer_silent()]
        coding, layouts = Coding.of(was, now, channels), (was.channels, now.channels)
        return _Pair(before, after, coding, layouts, until).differences()


@dataclass(frozen=True)
class _Explanation:
    timing: Timing
    mixing: Mixing
    events: Events

    @property
    def is_complete(self) -> bool:
        return not self.timing.moves and has_none(self.events)


@dataclass(frozen=True)
class _Pair:
    old: Spool
    new: Spool
    coding: Coding
    layouts: tuple[Channels, Channels]
    until: float

    def differences(self) -> list[SoundDifference]:
        best = self._best_explanation()
        found = list(_timing_faults(best.timing))
        # A timing that moves matches the two only roughly, and not at all where it jumps.
        jump = float(abs(np.diff(best.timing.lags)).max(initial=0)) / RATE
        shortest = 0.4 + min(jump, 1) if found and best.timing.moves else 0
        found += [
            *self._mixing_faults(best.mixing, best.timing),
            *local_differences(best.events, shortest),
        ]
        return found + list(self._cut_off())

    def _cut_off(self) -> Iterator[SoundDifference]:
        start, end = max(self.until, self.new.length / RATE), self.old.finish / RATE
        if end - start > _LEAST_CUT_OFF:
            yield sentences.cut_off((start, end))

    def _best_explanation(self) -> _Explanation:
        old, new = self.old, self.new
        best = self._explained(by_waveform(old, new, Timing()))
        tried, others = [best.timing], self._other_timings()
        if best.is_complete and abs(best.timing.lags[0]) > _CLOSE:  # a chord fits at several lags
            others = iter([by_onset(old, new)])
        elif best.is_complete:
            others = iter(())
        for timing in others:
            if not any(_is_close(timing, each, new.length) for each in tried):
                tried.append(timing)
                other = self._explained(timing)
                if other.events.misfit < best.events.misfit * (1 if other.is_complete else 0.7):
                    best = other
                if best.is_complete:
                    break
        timed = best.is_complete and best.timing.known_over > new.length / 2
        if not (timed or best.timing.moves) and (timing := by_pitch(old, new, best.timing)).moves:
            return self._explained(timing)
        return best

    def _other_timings(self) -> Iterator[Timing]:
        for find in (by_onset, by_loudness):
            guess = find(self.old, self.new)
            if abs(guess.lags).max() > RATE // 25:
                yield by_waveform(self.old, self.new, guess)
            yield guess

    def _explained(self, timing: Timing) -> _Explanation:
        mixing = mixing_of(self.old, self.new, timing, self.coding)
        if not timing.moves:
            timing = Timing.constant(timing.lags[0] + mixing.delay, timing.known_over)
        end = self._end(timing)
        events = events_between(self.old, self.new, timing, mixing.matrix, self.coding, end)
        return _Explanation(timing, mixing, events)

    def _end(self, timing: Timing) -> int:
        """Return where comparing stops. What a delay pushes past the end belongs to it."""
        lag, heard = int(timing.lags[-1]), self.new.length
        due = int(min(self.old.length + min(lag, 0), max(self.until * RATE, heard)))
        if abs(due - heard) <= (self.coding.last_frame + 0.001) * RATE:
            return max(min(due, heard) - WINDOW // 2, 1)
        return max(due, heard)

    def _mixing_faults(self, mixing: Mixing, timing: Timing) -> Iterator[SoundDifference]:
        counts = tuple(map(len, self.layouts))
        if counts[0] != counts[1] and max(counts) > 2:  # no level is the right one for a downmix
            was, now = map(layout_name, self.layouts)
            yield sentences.channels([f"the sound is {now}, where it was {was}"])
            return
        if mixing.faults:
            yield sentences.channels(mixing.faults)
        folded = (np.count_nonzero(mixing.matrix, axis=0) > 1).any()
        least = _LEAST_ROUGH_GAIN_DB if timing.moves or mixing.faults else _LEAST_GAIN_DB
        gains = [mixing.gain_db - each for each in self.coding.harmless_gains]
        if not folded and min(map(abs, gains)) >= max(least, mixing.doubt_db):
            yield sentences.gain(
                mixing.gain_db if gains[1:] else gains[0], upmixed=counts == (1, 2)
            )


def _is_close(one: Timing, other: Timing, length: int) -> bool:
    places = np.linspace(0, length, 256).astype(np.int64)
    return bool(
        abs(one.at(places) - other.at(places)).max() < (4 * _CLOSE if one.moves else _CLOSE)
    )


def _timing_faults(timing: Timing) -> Iterator[SoundDifference]:
    places, lags = timing.places / RATE, timing.lags * 1000 / RATE
    off = abs(lags) >= _LEAST_OFFSET_MS
    if abs(lags[-1] - lags[0]) >= _LEAST_DRIFT_MS:
        yield sentences.drift((places[0], lags[0]), (places[-1], lags[-1]))
    elif off.all() and np.ptp(lags) < _LEAST_DRIFT_MS:
        yield sentences.offset(float(np.median(lags)))
    elif off.any():
        worst = float(lags[abs(lags).argmax()])
        yield sentences.offset(worst, (places[off][0], places[off][-1]))
