"""How much louder one channel has become, and how far coding alone could explain that.

A codec moves the level of what it codes roughly, by 2 dB at worst, but not of what it codes well.
So the gain is read from the moments and bands whose waveform was best kept.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from framegate.sound.coding import Coding
from framegate.sound.samples import AUDIBLE
from framegate.sound.spectra import (
    STRETCH,
    Spectra,
    band_powers,
    band_products,
    by_stretch,
    decibels,
)
from framegate.sound.spool import Floats

_MOMENT = 4  # windows, which make about one frame of a codec
_WELL_KEPT = 0.002  # a share of noise. Less than this tells the level no better
_UNEVEN_DB, _USUAL_DB = 0.6, 1.5
_LEAST_DOUBT_DB, _GREATEST_BIAS_DB = 0.15, 2.5


class Level(NamedTuple):
    gain_db: float
    doubt_db: float

    def is_like(self, other: Level) -> bool:
        return abs(self.gain_db - other.gain_db) <= _UNEVEN_DB + max(self.doubt_db, other.doubt_db)


def channel_levels(before: Spectra, after: Spectra, coding: Coding) -> list[Level | None]:
    """Measure each channel's gain, unless the channel is too faint to tell."""
    cells = band_powers(before), band_powers(after), band_products(before, after)
    was, now = (by_stretch(each).sum(axis=2) for each in cells[:2])
    heard = (was > np.maximum(was.max(axis=0) / 100, AUDIBLE**2 / 10)) & (
        was.max(axis=0) > was.max() / 1000
    )
    heard &= now.max(axis=0) > was.max(axis=0) * (now.max() / (was.max() + 1e-20)) / 1000
    old, new, shared = (
        each.reshape(*was.shape, STRETCH // _MOMENT, _MOMENT, -1).mean(axis=3) for each in cells
    )
    return [
        _level(old[channel, where], new[channel, where], abs(shared[channel, where]), coding)
        if where.any()
        else None
        for channel, where in enumerate(heard)
    ]


def common_level(levels: list[Level]) -> Level:
    """Average the levels of channels that agree. The surest counts most."""
    gain, doubt = np.average(levels, axis=0, weights=[each.doubt_db**-4 for each in levels])
    return Level(float(gain), float(doubt))


def _level(old: Floats, new: Floats, shared: Floats, coding: Coding) -> Level:
    """Each has an entry for each stretch, each moment in it and each band."""
    old, new, shared = (each.astype(float) + 1e-20 for each in (old, new, shared))
    noise = (1 - shared**2 / (old * new)).clip(0)
    shares = old / old.sum(axis=2, keepdims=True)
    telling = _usual(old, new, noise)[:, None, None] & (shares > 0.01)
    telling &= old > old[telling].max() / 1000
    noise, shares, ratios = noise[telling], shares[telling], decibels(new / old)[telling]
    weights = (noise + _WELL_KEPT) ** -2
    weights /= weights.sum()
    lower, gain, upper = _quantiles(ratios, weights, [0.25, 0.5, 0.75])
    # A quantiser drops small values, and so makes noise quieter by about the error that it adds.
    # In a bare tone, which has a whole moment's power, nearly all the error can go into the level.
    bias = weights @ (noise * (9 + 40 * shares**2 if coding.moves_levels else 2))
    scatter = 2 * (upper - lower) * np.linalg.norm(weights)
    return Level(float(gain), float(_LEAST_DOUBT_DB + min(bias + scatter, _GREATEST_BIAS_DB)))


def _usual(old: Floats, new: Floats, noise: Floats) -> NDArray[np.bool_]:
    """Choose the stretches whose gain is usual, so that a local fault does not pass for a gain.

    Where many stretches have one gain and many another, the lesser change is that of the whole.
    """
    was, now, noisy = (each.sum(axis=(1, 2)) for each in (old, new, new * noise))
    ratios = decibels(now / was)
    usual = _quantiles(ratios, was**0.25 / (noisy / now + 0.05), [0.2, 0.5, 0.8])
    middle, least = usual[1], min(usual, key=abs)
    whole = least if abs(middle - least) > _USUAL_DB else middle
    return np.asarray(abs(ratios - whole) < _USUAL_DB)


def _quantiles(values: Floats, weights: NDArray[Any], shares: list[float]) -> NDArray[Any]:
    return np.quantile(values, shares, weights=weights, method="inverted_cdf")
