"""How the channels of one sound were mixed and scaled to give another."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from framegate.pixels.sequences import batches
from framegate.sound.coding import Coding
from framegate.sound.gain import Level, channel_levels, common_level
from framegate.sound.samples import Channels
from framegate.sound.spectra import (
    BIN_HZ,
    HOP,
    STRETCH,
    WINDOW,
    Spectra,
    band_powers,
    by_stretch,
    spectra_at,
)
from framegate.sound.spool import Floats, Spool, spread
from framegate.sound.timing import Timing

Matrix = NDArray[np.float64]  # a row for each new channel, and a column for each old one

_MOST_STRETCHES = 256
_KEPT_HZ = 3500  # codecs keep the waveform and the level below this, and not always above
_DELAYS = np.arange(-48, 48.1, 0.25)  # samples
_LOST_DB = -30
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


def louder(by: float) -> str:
    return f"{abs(by):.1f} dB {'louder' if by > 0 else 'quieter'}"


def speaker(channel: str) -> str:
    return _NAMES.get(channel, channel)


def mixing_of(old: Spool, new: Spool, timing: Timing, coding: Coding) -> Mixing:
    channels, (before, after) = coding.channels, _sampled(old, new, timing, coding)
    was, now = _evened(before, after)
    delay, products = _in_phase(was, now)
    own = np.einsum("jwb,kwb->jk", was, was.conj()).real.astype(float)
    energies = (abs(now) ** 2).sum(axis=(1, 2), dtype=float)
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
    levels = channel_levels(np.tensordot(matrix.astype(np.float32), before, 1), after, coding)
    known = [level for level in levels if level] or [Level(0, 1)]
    nearest = min(known, key=lambda level: abs(level.gain_db))
    gain, doubt = common_level([each for each in known if each.is_like(nearest)])
    gains = np.full(len(channels), gain)
    for index, level in enumerate(levels):
        if level and not level.is_like(nearest):
            gains[index], by = level.gain_db, level.gain_db - gain
            how = "silent" if by < _LOST_DB else louder(by)
            faults.append(f"the {speaker(channels[index])} channel is {how}")
    scaled = (matrix * 10 ** (gains[:, None] / 20)).astype(np.float32)
    return Mixing(scaled, gain, doubt, faults, delay)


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


def _evened(before: Spectra, after: Spectra) -> tuple[Spectra, Spectra]:
    """Give each stretch that sounds the same say, so that one loud cue cannot decide the wiring."""
    was, now = (by_stretch(band_powers(each)).sum(axis=(0, 2)) for each in (before, after))
    powers = was / (was.max() + 1e-20) + now / (now.max() + 1e-20)
    scales = np.repeat((powers + 0.02) ** -0.5, STRETCH)[:, None]
    return before * scales, after * scales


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
