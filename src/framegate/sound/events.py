"""Where two sounds still differ once their timing, level and channels are matched.

Codecs keep the power of each band, and add noise only where a louder sound hides it. So a band
differs if it is much stronger on one side than anything near it on the other, and is not hidden.
"""

from dataclasses import dataclass
from enum import IntFlag, auto
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from framegate.pixels.grids import along
from framegate.sound.coding import Coding
from framegate.sound.distortion import distorted
from framegate.sound.samples import AUDIBLE
from framegate.sound.spectra import (
    BAND_HZ,
    BIN_HZ,
    HOP,
    STRETCH,
    Spectra,
    band_powers,
    band_products,
    bands_below,
    by_stretch,
    spectra_at,
)
from framegate.sound.spool import Floats, Spool
from framegate.sound.timing import Timing

Marks = NDArray[np.uint8]
Flags = NDArray[np.bool_]

_WINDOWS_A_BATCH, _MARGIN = 512, STRETCH
_WAVEFORM_BANDS = bands_below(2000)
_WAVEFORM_BINS = int(BAND_HZ[_WAVEFORM_BANDS] / BIN_HZ)
_FLOOR = AUDIBLE**2
_SPLASH_BANDS, _HIGHEST_SPLASH_HZ = 4, 12500
_SPLASH_REACH = 8  # windows, which outlast a codec's echo
_FAINTEST_SPLASH = 10**-3.6  # in each band, as a share of the loudest sound nearby
_FAINTEST_COARSE_SPLASH = 10**-2.7  # starved AAC makes faint clicks of its own
_BANDS = np.arange(len(BAND_HZ) - 1)
# How much of one band's power counts towards hiding noise in another.
_SPREAD = (0.5 ** abs(_BANDS - _BANDS[:, None]) + 0.002 + 0.1 / 1.5**_BANDS).astype(np.float32)


class Mark(IntFlag):
    """What is said of each window of 8 ms."""

    SILENCED = auto()
    QUIET = auto()  # the new sound is far below the old, or both are silent
    ADDED = auto()
    LOST = auto()
    UNLIKE = auto()  # as strong as before, but another waveform
    BRIEF = auto()  # this very window shows it, and not only its stretch
    DISTORTED = auto()


class _Tolerance(NamedTuple):
    """What a band's power may be, as shares of the other side's."""

    same: float  # of the same band
    beside: float  # of the next band
    hidden: float  # of all that could hide it
    hidden_if_coarse: float
    reach: int  # for how many windows or stretches a sound hides noise
    fading: float  # with each of them
    steady: float  # how much less a steady sound hides, since codecs keep it better


_BRIEF = _Tolerance(
    same=8, beside=2, hidden=0.2, hidden_if_coarse=0.55, reach=7, fading=0.6, steady=0.85
)
_LASTING = _Tolerance(
    same=4, beside=0.3, hidden=0.02, hidden_if_coarse=0.2, reach=1, fading=0.1, steady=0
)


@dataclass(frozen=True)
class Events:
    marks: Marks
    powers: Floats  # of the old sound and of the new, by stretch and by band
    misfit: float  # how far apart the two are in all, to choose between timings

    @cached_property
    def stretch_marks(self) -> Marks:
        return np.asarray(np.bitwise_or.reduce(self.marks.reshape(-1, STRETCH), axis=1))

    @property
    def differing(self) -> Marks:
        return self.marks & ~np.uint8(Mark.QUIET)


def events_between(
    old: Spool, new: Spool, timing: Timing, matrix: Floats, coding: Coding, end: int
) -> Events:
    """Compare up to the sample `end`. `matrix` turns the old channels into the new."""
    marks, powers, misfit = [], [], 0.0
    top, inner = bands_below(coding.top_hz), slice(_MARGIN, -_MARGIN)
    rewired = (matrix != np.diag(np.diag(matrix))).any()
    scales = 1 if rewired else np.diag(matrix)[:, None, None] ** 2
    start = 3 * HOP if timing.lags[0] < -HOP // 4 else 0  # an early sound has lost its opening
    count = -(-end // (HOP * STRETCH)) * STRETCH
    for first in range(0, count, _WINDOWS_A_BATCH):
        places = HOP * np.arange(first - _MARGIN, min(first + _WINDOWS_A_BATCH, count) + _MARGIN)
        was, now = spectra_at(old, places - timing.at(places)), spectra_at(new, places)
        if rewired:
            was = np.tensordot(matrix, was, 1).astype(np.complex64)
        for side in (was, now):
            coding.keep_bass(side)
            side[:, (places < start) | (places > end)] = 0
        before, after = band_powers(was) * scales, band_powers(now)
        coarse = _coarsely_coded(before, after, coding)
        brief = _excesses(before, after, top - 1, _BRIEF, coding, coarse)
        brief |= _marked(_thumps(after, before), Mark.ADDED) | _marked(
            _thumps(before, after), Mark.LOST
        )
        brief |= _marked(_splashes(before, after, coding), Mark.ADDED)
        brief[places > end - 3 * HOP] &= ~np.uint8(Mark.LOST)  # encoders starve their last frame
        brief |= _marked(brief > 0, Mark.BRIEF) | _silences(before, after, coding)
        stretches = by_stretch(before), by_stretch(after)
        coarse = np.asarray(coarse.reshape(-1, STRETCH).any(axis=1))
        lasting = _excesses(*stretches, top, _LASTING, coding, coarse)
        if not timing.is_rough:
            lasting |= _unlike(_shared(was, now) * scales, *stretches, coarse)
        marks.append((brief | np.repeat(lasting, STRETCH))[inner])
        if not timing.moves:
            at, length = HOP * first, HOP * len(marks[-1])
            expected = matrix @ old.read(at - int(timing.lags[0]), length)
            heard = new.read(at, length)
            for samples in (expected, heard):
                samples[:, : max(start - at, 0)] = samples[:, max(end - at, 0) :] = 0
            _mark_distortion(marks[-1], expected, heard)
        powers.append(np.stack(stretches)[:, :, 1:-1].sum(axis=1))
        apart = (np.sqrt(np.sqrt(before[..., :top])) - np.sqrt(np.sqrt(after[..., :top]))) ** 2
        # No timing explains the silence that is put in at a join.
        weights = np.where(brief & Mark.SILENCED, 0.1, 1)
        misfit += float((apart.sum(axis=(0, 2)) * weights)[inner].sum())
    return Events(np.concatenate(marks), np.concatenate(powers, axis=1), misfit)


def _marked(where: Flags, mark: Mark) -> Marks:
    return where.astype(np.uint8) * np.uint8(mark)


def _mark_distortion(marks: Marks, old: Floats, new: Floats) -> None:
    if (stretches := distorted(old, new)).any():
        marks |= np.repeat(_marked(stretches, Mark.DISTORTED), STRETCH)
        # The flat top of a clipped bass note is silent in every band, but it is no gap.
        powers = np.square(new).sum(axis=0).reshape(-1, STRETCH, HOP).mean(axis=2)
        held = powers > powers.mean(axis=1, keepdims=True) / 2
        held &= along(np.logical_or, stretches)[:, None]
        marks[held.ravel()] &= ~np.uint8(Mark.SILENCED)


def _silences(before: Floats, after: Floats, coding: Coding) -> Marks:
    top = bands_below(min(coding.top_hz, coding.unsmeared_hz))
    was, now = before[..., :top].sum(axis=(0, 2)), after.sum(axis=(0, 2))
    nearby = along(np.maximum, before.sum(axis=(0, 2)), 7, 0, 0.8)
    quiet = now < was / 4 + _FLOOR
    lost = quiet & (was > nearby / 25) & (was > 4 * _FLOOR)
    # A single faint window beside a loud sound may be a codec's echo of it.
    sure = lost & ((was > nearby / 4) | np.roll(lost, 1) | np.roll(lost, -1))
    if coding.old_is_smeared:  # the last frame of a sound may be an echo too, and nearly as loud
        sure &= along(np.minimum, before.sum(axis=(0, 2)), 2) > nearby / 100
    # A starved encoder can itself lose 10 dB for a moment.
    return _marked(sure & (now < was / 16), Mark.SILENCED) | _marked(quiet, Mark.QUIET)


def _coarsely_coded(before: Floats, after: Floats, coding: Coding) -> Flags:
    """Codecs garble the start of a sudden sound at any bit rate."""
    if coding.coarse or not coding.lossy:
        return np.full(before.shape[1], coding.coarse)
    both = np.minimum(before, after).sum(axis=0)
    sudden = (both - 4 * np.roll(both, 2, axis=0)).clip(0).sum(axis=1) > both.sum(axis=1) / 4
    return along(np.logical_or, sudden, 4)


def _excesses(
    before: Floats, after: Floats, top: int, within: _Tolerance, coding: Coding, coarse: Flags
) -> Marks:
    hidden = np.where(coarse, within.hidden_if_coarse, within.hidden).astype(np.float32)
    in_old, in_new = map(bands_below, coding.ceilings_hz)
    # Coarse coding can empty or fill any one band for a moment, whereas a click covers several.
    forgiven = coding.coarse and within is _BRIEF
    added, lost = (
        np.count_nonzero(_exceeds(one, other, top, within, hidden)[..., :bands], axis=2).max(axis=0)
        > forgiven
        for one, other, bands in ((after, before, in_old), (before, after, in_new))
    )
    return _marked(added, Mark.ADDED) | _marked(lost, Mark.LOST)


def _exceeds(one: Floats, other: Floats, top: int, within: _Tolerance, hidden: Floats) -> Flags:
    near = along(np.maximum, other, 1, 1, within.fading)
    allowed = along(np.maximum, near, 1, 2, within.beside / within.same) * within.same
    spread = other.max(axis=0) @ _SPREAD
    steady = along(np.minimum, spread, within.reach, 0)
    hiding = along(np.maximum, spread, within.reach, 0, within.fading)
    hiding *= 1 - within.steady * np.square(np.square(steady / (hiding + 1e-20)))
    allowed += (hiding + _FLOOR / within.hidden) * hidden[:, None]
    # Codecs keep the highest bands only roughly, and so those are taken to be like the ones below.
    allowed[..., top:] += 4 * np.maximum(allowed[..., top - 1], allowed[..., top - 2])[..., None]
    return one > allowed


def _thumps(one: Floats, other: Floats) -> Flags:
    """Find a click in noise, which stands out in no one low band, but does in all together."""
    low, other_low = (each[..., :_WAVEFORM_BANDS].sum(axis=(0, 2)) for each in (one, other))
    allowed = 6 * other_low + 0.1 * other.sum(axis=(0, 2))
    return np.asarray(low > along(np.maximum, allowed, _BRIEF.reach, 0, _BRIEF.fading) + 4 * _FLOOR)


def _splashes(before: Floats, after: Floats, coding: Coding) -> Flags:
    """Find a faint click or hiss beside a loud tone. Codecs leave empty bands empty."""
    was, now = before.sum(axis=0), after.sum(axis=0)
    near = along(np.maximum, along(np.maximum, was, _SPLASH_REACH, 0))
    loudest = along(np.maximum, was.sum(axis=1), _SPLASH_REACH)[:, None]
    starved = coding.coarse and coding.moves_levels
    faintest = _FAINTEST_COARSE_SPLASH if starved else _FAINTEST_SPLASH
    filled = now > np.maximum(16 * near, loudest * faintest + _FLOOR / 4)
    bands = bands_below(min(coding.ceilings_hz[0], _HIGHEST_SPLASH_HZ))
    return np.asarray(np.count_nonzero(filled[:, :bands], axis=1) >= _SPLASH_BANDS)


def _shared(was: Spectra, now: Spectra) -> Floats:
    products = band_products(was[..., :_WAVEFORM_BINS], now[..., :_WAVEFORM_BINS])
    shared: Floats = abs(by_stretch(products[..., :_WAVEFORM_BANDS])) ** 2
    return shared


def _unlike(shared: Floats, before: Floats, after: Floats, coarse: Flags) -> Marks:
    """Mark where low bands have another waveform, as a wrong note or a soft stray cue gives."""
    was, now = before[..., :_WAVEFORM_BANDS], after[..., :_WAVEFORM_BANDS]
    alike, least = np.where(coarse, 0.5, 0.8)[:, None], np.where(coarse, 0.05, 0.02)
    unshared = np.maximum(was, now) * (1 - shared / (was * now * alike + 1e-30))
    loudest = along(np.maximum, np.maximum(before, after).sum(axis=2).max(axis=0), 1, 0, 0.5)
    unlike = unshared.clip(0).sum(axis=2) > loudest * least + 4 * _FLOOR
    return _marked(unlike.any(axis=0), Mark.UNLIKE)
