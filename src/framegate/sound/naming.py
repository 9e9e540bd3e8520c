"""Naming how one track differs from another: each cause once, and none of its effects."""

from collections.abc import Iterator

import numpy as np

from framegate.model.sound import SoundDifference, layout_name
from framegate.sound import sentences
from framegate.sound.coding import Coding
from framegate.sound.events import Events, Mark
from framegate.sound.explaining import Explanation, SoundPair
from framegate.sound.local import WINDOWS_A_SECOND, local_differences
from framegate.sound.samples import AUDIBLE, Channels
from framegate.sound.skew import in_step
from framegate.sound.spectra import BAND_HZ, STRETCH, bands_below, decibels
from framegate.sound.spool import RATE
from framegate.sound.timing import LEAST_OFFSET, Timing

_LEAST_DRIFT = RATE // 100
_LEAST_GAIN_DB, _LEAST_ROUGH_GAIN_DB = 0.28, 1.0
_LEAST_TONE_DB, _FAINTEST_TONE = 3.0, 10**-3.5  # the second is a share of the whole power
_COARSE_TONE_DB, _COARSE_FAINTEST_TONE = 4.0, 10**-2.5
_LEAST_CUT_OFF, _LEAST_BESIDE_A_DRIFT = 0.1, 0.4  # seconds
_AUDIBLE_SPEED = 0.005  # a sound that is this much faster or slower has another pitch
_LEAST_EDIT, _LONGEST_EDIT = RATE // 20, RATE
_LEAST_REPLACED = 6  # windows


def named(pair: SoundPair, was: Channels, now: Channels) -> list[SoundDifference]:
    with in_step(pair, pair.best_explanation()) as (moved, best, skews):
        found = _edit(moved, best.timing) or _causes(moved, best, was, now)
    if skews:
        lags = {name: skew * 1000 / RATE for name, skew in skews.items()}
        found = [sentences.out_of_step(lags), *found]
    start, end = max(pair.until, pair.new.length / RATE), pair.old.finish / RATE
    return found + [sentences.cut_off((start, end))] * (end - start > _LEAST_CUT_OFF)


def _causes(
    pair: SoundPair, best: Explanation, was: Channels, now: Channels
) -> list[SoundDifference]:
    timing, events = best.timing, best.events
    late = list(_timing_faults(timing))
    if len(was) != len(now) and max(len(was), len(now)) > 2:  # downmixes differ in their levels
        clause = f"the sound is {layout_name(now)}, where it was {layout_name(was)}"
        return [*late, sentences.channels([clause])]
    mixed = list(_mixing_faults(best, pair.coding, upmixed=len(was) < len(now)))
    moved = float(abs(timing.lags[-1] - timing.lags[0]))
    one_way = timing.moves and moved >= 0.8 * np.ptp(timing.lags)
    if one_way and moved > _AUDIBLE_SPEED * np.ptp(timing.places) > _LEAST_DRIFT:
        return late
    rewired = np.count_nonzero(best.mixing.matrix) > np.count_nonzero(np.diag(best.mixing.matrix))
    if _is_mostly_unlike(events):
        return (late if one_way else []) or (mixed if rewired else []) or [sentences.another()]
    if not timing.is_rough and (tone := _tone(events, pair.coding)):
        return [*late, *(mixed if rewired else []), tone]
    # A timing that moves matches the two only roughly, and not at all where it jumps.
    jump = float(abs(np.diff(timing.lags)).max(initial=0)) / RATE
    shortest = _LEAST_BESIDE_A_DRIFT + min(jump, 1) if timing.is_rough else 0
    return [*late, *mixed, *local_differences(events, pair.coding, shortest)]


def _timing_faults(timing: Timing) -> Iterator[SoundDifference]:
    places, lags = timing.places / RATE, timing.lags * 1000 / RATE
    off = abs(timing.lags) >= LEAST_OFFSET
    if abs(timing.lags[-1] - timing.lags[0]) >= _LEAST_DRIFT:
        yield sentences.drift((places[0], lags[0]), (places[-1], lags[-1]))
    elif off.all() and np.ptp(timing.lags) < _LEAST_DRIFT:
        yield sentences.offset(float(np.median(lags)))
    elif off.any():
        worst = float(lags[abs(lags).argmax()])
        yield sentences.offset(worst, (places[off][0], places[off][-1]))


def _mixing_faults(
    best: Explanation, coding: Coding, *, upmixed: bool
) -> Iterator[SoundDifference]:
    mixing = best.mixing
    if mixing.faults:
        yield sentences.channels(mixing.faults)
    folded = (np.count_nonzero(mixing.matrix, axis=0) > 1).any()
    least = _LEAST_ROUGH_GAIN_DB if best.timing.moves or mixing.faults else _LEAST_GAIN_DB
    gains = [mixing.gain_db - each for each in coding.harmless_gains]
    if not folded and min(map(abs, gains)) >= max(least, mixing.doubt_db):
        yield sentences.gain(mixing.gain_db if gains[1:] else gains[0], upmixed=upmixed)


def _edit(pair: SoundPair, timing: Timing) -> list[SoundDifference]:
    """Name a passage that was replaced by a longer or a shorter one, and so moved the rest."""
    first, last = int(timing.lags[0]), int(timing.lags[-1])
    on_either = np.minimum(abs(timing.lags - first), abs(timing.lags - last)) < _LEAST_DRIFT
    if abs(last - first) < _LEAST_EDIT or len(timing.lags) < 4 or on_either.mean() < 0.85:
        return []
    stop = timing.places[np.argmax(abs(timing.lags - last) < _LEAST_DRIFT)]
    start = timing.places[(timing.places < stop) & (abs(timing.lags - first) < _LEAST_DRIFT)].max(
        initial=0
    )
    if stop - start > _LONGEST_EDIT + abs(last - first):  # it may as well have drifted
        return []
    # A join adds only silence, or takes away less than a codec's frame.
    if last > first and not _has_new_material(pair, first, last):
        return []
    offset = list(_timing_faults(Timing.constant(first)))
    return [*offset, sentences.edited((start / RATE, stop / RATE), (last - first) * 1000 / RATE)]


def _has_new_material(pair: SoundPair, *lags: int) -> bool:
    """Tell whether something is heard that fits the old sound at neither lag."""
    marks = [pair.explained(Timing.constant(lag)).events.marks for lag in lags]
    one, other = (each[: min(map(len, marks))] for each in marks)
    unlike = Mark.ADDED | Mark.LOST
    heard = (one & unlike > 0) & (other & unlike > 0) & ((one | other) & Mark.QUIET == 0)
    brief = np.count_nonzero(heard & (one & other & Mark.BRIEF > 0))
    return bool(brief > _LEAST_REPLACED or np.count_nonzero(heard) > 2 * STRETCH)


def _is_mostly_unlike(events: Events) -> bool:
    """Tell whether most of a sound of some length has another waveform."""
    heard = events.powers.sum(axis=2).min(axis=0) > 10 * AUDIBLE**2
    unlike = (events.stretch_marks & (Mark.UNLIKE | Mark.SILENCED) == Mark.UNLIKE)[heard]
    return len(unlike) * STRETCH > WINDOWS_A_SECOND and bool(unlike.mean() > 0.6)


def _tone(events: Events, coding: Coding) -> SoundDifference | None:
    """Name a band that is stronger or weaker most of the time, as a filter or a hum makes it."""
    least, faintest = _LEAST_TONE_DB, _FAINTEST_TONE
    if coding.coarse:
        least, faintest = _COARSE_TONE_DB, _COARSE_FAINTEST_TONE
    totals = events.powers.sum(axis=2)
    heard = totals.min(axis=0) > np.maximum(totals.max() / 300, 10 * AUDIBLE**2)
    if np.count_nonzero(heard) * STRETCH < WINDOWS_A_SECOND:
        return None
    bands = bands_below(coding.top_hz) - 1  # a codec may have cut off those above
    was, now = events.powers[:, heard, :bands] + totals[:, heard, None] * faintest + AUDIBLE**2 / 10
    # Each stretch's own level is left out, so that a passage at another level is no change of tone.
    ratios = decibels(now / was) - decibels(now.sum(axis=1) / was.sum(axis=1))[:, None]
    lower, upper = np.quantile(ratios, [0.35, 0.65], axis=0)
    changes = np.maximum(lower, 0) + np.minimum(upper, 0)
    band = int(abs(changes).argmax())
    if abs(changes[band]) < least:
        return None
    return sentences.tone(float(np.sqrt(BAND_HZ[band] * BAND_HZ[band + 1])), more=changes[band] > 0)
