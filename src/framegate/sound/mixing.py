"""How the channels of one sound were mixed and scaled to give another."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from framegate.pixels.sequences import batches
from framegate.sound.coding import Coding
from framegate.sound.samples import AUDIBLE, Channels
from framegate.sound.spectra import (
    BIN_HZ,
    HOP,
    STRETCH,
    WINDOW,
    Spectra,
    band_powers,
    band_products,
    by_stretch,
    decibels,
    spectra_at,
)
from framegate.sound.spool import Floats, Spool, spread
from framegate.sound.timing import Timing

Matrix = NDArray[np.float64]  # a row for each new channel, and a column for each old one

_MOST_STRETCHES = 256
_KEPT_HZ = 3500  # codecs keep the waveform and the level below this, and not always above
_DELAYS = np.arange(-48, 48.1, 0.25)  # samples
_LOST_DB, _UNEVEN_DB, _LEAST_DOUBT_DB, _GREATEST_DOUBT_DB = -30, 0.6, 0.22, 1.5
_NAMES = {
    "FL": "left", "FR": "right", "FC": "centre", "LFE": "low-frequency",
    "BL": "rear left", "BR": "rear right", "SL": "surround left", "SR": "surround right",
}  # fmt: skip


@dataclass(frozen=True)
class Mixing:
    matrix: Floats  # turns the old channels into the new, their level included
    gain_db: float
    doubt_db: float  # how far coding alone may have moved that
    faults: list[str]  # clauses, such as "the left and right channels are swapped"
    delay: float  # samples by which the new sound is later than the timing says


class _Level(NamedTuple):
    gain_db: float
    doubt_db: float
    energy: float

    def is_like(self, other: "_Level") -> bool:
        return abs(self.gain_db - other.gain_db) <= _UNEVEN_DB + max(self.doubt_db, other.doubt_db)


def louder(by: float) -> str:
    return f"{abs(by):.1f} dB {'louder' if by > 0 else 'quieter'}"


def speaker(channel: str) -> str:
    return _NAMES.get(channel, channel)


def mixing_of(old: Spool, new: Spool, timing: Timing, coding: Coding) -> Mixing:
    channels, (before, after) = coding.channels, _sampled(old, new, timing, coding)
    delay, products = _in_phase(before, after)
    own = np.einsum("jwb,kwb->jk", before, before.conj()).real.astype(float)
    energies = (abs(after) ** 2).sum(axis=(1, 2), dtype=float)
    energy = float(energies.sum())
    sounding = energies > energies.max() / 1000

    def unexplained(matrix: Matrix) -> float:
        matrix = matrix * sounding[:, None]
        shared = max(float((matrix * products).sum()), 0)
        return 1 - shared**2 / (float(np.trace(matrix @ own @ matrix.T)) * energy + 1e-30)

    matrix, faults = np.eye(len(channels)), []
    rewirings = [(unexplained(each), fault, each) for fault, each in _rewirings(channels, products)]
    least = min(share for share, *_ in rewirings)
    _, fault, best = next(each for each in rewirings if each[0] <= least * 1.1 + 0.001)
    # A sound that was made afresh has no phase in common, and any rewiring fits it a little better.
    if unexplained(best) < min(unexplained(matrix) / 2, unexplained(matrix) - 0.005, 0.5):
        matrix, faults = best, [fault]
    levels = _levels(np.tensordot(matrix.astype(np.float32), before, 1), after, coding)
    known = [level for level in levels if level] or [_Level(0, 0, 1)]
    nearest = min(known, key=lambda level: abs(level.gain_db))
    even = [each for each in known if each.is_like(nearest)]
    gain, doubt, _ = np.average(even, axis=0, weights=[each.energy for each in even])
    gains = np.full(len(channels), gain)
    for index, level in enumerate(levels):
        if level and not level.is_like(nearest):
            gains[index], by = level.gain_db, level.gain_db - gain
            how = "silent" if by < _LOST_DB else louder(by)
            faults.append(f"the {speaker(channels[index])} channel is {how}")
    scaled = (matrix * 10 ** (gains[:, None] / 20)).astype(np.float32)
    return Mixing(scaled, float(gain), float(doubt), faults, delay)


def _sampled(old: Spool, new: Spool, timing: Timing, coding: Coding) -> tuple[Spectra, Spectra]:
    """Return the low bins of stretches from all over both, or all bins if the sound is high."""
    stretch = STRETCH * HOP
    end = min(new.length, old.length + int(timing.lags[-1])) - stretch - WINDOW
    starts = spread(WINDOW, end, stretch, _MOST_STRETCHES)
    places = (starts[:, None] + np.arange(0, stretch, HOP)).ravel()
    top, low = int(coding.top_hz / BIN_HZ), int(_KEPT_HZ / BIN_HZ)
    before, after = (
        np.concatenate(
            [spectra_at(sound, each)[..., :top] for each in batches(centres, 256)], axis=1
        )
        for sound, centres in ((old, places - timing.at(places)), (new, places))
    )
    for side in (before, after):
        coding.keep_bass(side)
    powers = (abs(before) ** 2).sum(axis=(0, 1))
    kept = low if powers[:low].sum() > powers.sum() / 10 else top
    return before[..., :kept], after[..., :kept]


def _in_phase(before: Spectra, after: Spectra) -> tuple[float, Matrix]:
    """Find the small delay that is left, and return the channels' products without it."""
    crossed = np.einsum("jwb,kwb->jkb", after, before.conj())
    turns = np.exp(2j * np.pi / WINDOW * np.outer(np.arange(crossed.shape[2]), _DELAYS))
    products = (crossed @ turns).real
    # Half a period of a tone looks like an inversion, and a whole one like no delay.
    nearness = 1 - 0.002 * abs(_DELAYS) / _DELAYS[-1]
    fits = np.maximum(products, -0.9 * products).max(axis=1).sum(axis=0) * nearness
    return float(_DELAYS[fits.argmax()]), products[..., fits.argmax()]


def _rewirings(channels: Channels, products: Matrix) -> Iterator[tuple[str, Matrix]]:
    """Yield the usual mistakes, the simplest first."""
    count, names = len(channels), [speaker(each) for each in channels]
    same = np.eye(count)
    yield "the sound is inverted", -same
    if count == 1:
        return
    for index, name in enumerate(names):
        yield f"the {name} channel is inverted", same * np.where(np.arange(count) == index, -1, 1)
    for one, other in combinations(range(count), 2):
        swapped = same.copy()
        swapped[[one, other]] = same[[other, one]]
        yield f"the {names[one]} and {names[other]} channels are swapped", swapped
    yield "the channels are folded to mono", np.full((count, count), 1 / count)
    for index, name in enumerate(names):
        yield f"every speaker plays the {name} channel", same[[index] * count]
    if count > 2:
        yield "the channels are in another order", same[products.argmax(axis=1)]


def _levels(before: Spectra, after: Spectra, coding: Coding) -> list[_Level | None]:
    """Measure each channel's gain, unless the channel is too faint to tell."""
    old, new, shared = (
        by_stretch(each)
        for each in (band_powers(before), band_powers(after), band_products(before, after))
    )
    was, now = old.sum(axis=2), new.sum(axis=2)
    heard = (was > was.max(axis=0) / 100) & (was > max(was.max() / 1000, AUDIBLE**2 / 10))
    heard &= now.max(axis=0) > was.max(axis=0) * (now.max() / (was.max() + 1e-20)) / 1000
    return [
        _level(old[channel, where], new[channel, where], shared[channel, where], coding)
        if where.any()
        else None
        for channel, where in enumerate(heard)
    ]


def _level(old: Floats, new: Floats, shared: Spectra, coding: Coding) -> _Level:
    """Each has a row for each stretch and a column for each band.

    The median stretch decides, so that a gap or a stray cue does not pass for a gain. Coarse
    coding moves a band's level, so the bands whose waveform is best kept count most.
    """
    was = old.sum(axis=1)
    ratios = decibels(new.sum(axis=1) / was)
    middle = np.quantile(ratios, 0.5, weights=was**0.25, method="inverted_cdf")
    usual = abs(ratios - middle) < 1.5
    before, after, both = (each[usual].astype(float) for each in (old, new, abs(shared)))
    before, after, both = (each.sum(axis=0) + 1e-20 for each in (before, after, both))
    doubts = (-decibels(both**2 / (before * after))).clip(0, _GREATEST_DOUBT_DB)
    weights = (before > before.max() / 30) * before**0.5 / (doubts + 0.02) ** 2
    gain, doubt = (np.average(each, weights=weights) for each in (decibels(after / before), doubts))
    cells = decibels(new[usual] + 1e-20) - decibels(old[usual] + 1e-20)
    shares = old[usual] / before * weights / weights.sum()
    scatter = np.linalg.norm(shares * (cells - gain))
    if coding.coarse and coding.moves_levels:
        # In a steady tone or a few short sounds, the error may all go into the level.
        lower, upper = np.quantile(was[usual], [0.25, 0.75])
        steady = upper < 1.1 * lower and before.max() > before.sum() * 0.4
        doubt = max(doubt, doubt**0.5 * max(2 * steady, 6 * np.linalg.norm(shares)))
    bias = doubt * (0.8 if coding.moves_levels else 0.2)
    return _Level(float(gain), float(_LEAST_DOUBT_DB + bias + 2 * scatter), float(was.sum()))
