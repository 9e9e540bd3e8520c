"""Finding where one sound is the other with its peaks flattened, as clipping or overdrive does.

Distortion can be fainter than a codec's noise, and lie in the same bands. But it follows the
waveform, which coding noise does not, and so it is found by how well clipping predicts it.
"""

import numpy as np
from numpy.typing import NDArray

from framegate.sound.samples import AUDIBLE
from framegate.sound.spectra import (
    BAND_HZ,
    HOP,
    STRETCH,
    WINDOW,
    band_products,
    bands_below,
    spectra_of,
)
from framegate.sound.spool import Floats

Flags = NDArray[np.bool_]

_CEILINGS, _SUSPECTED_CEILING = (0.2, 0.5), 0.3  # shares of a stretch's peak
_LEAST_SHARE, _SUSPECTED_SHARE = 0.008, 0.002  # of the sound's power
_LEAST_PREDICTED = 0.06  # of all that differs
_LEAST_EVIDENCE = 0.001  # the two shares multiplied
_LEAST_WINDOWS = 6  # codecs do flatten the first peak of a knock
_THINNED = 3  # clipping treats each sample by itself, so a part of them shows it as well
_FLOOR = 10 * AUDIBLE**2
_BANDS = bands_below(8000)
_WIDTHS = np.diff(BAND_HZ)[:_BANDS]


def distorted(old: Floats, new: Floats) -> Flags:
    """Each has a row for each channel. Tell of each stretch whether either side is distorted."""
    stretches = np.stack([old, new]).reshape(2, len(old), -1, STRETCH * HOP)
    found = _suspected(stretches)
    if found.any():
        clean, other = stretches[found], stretches[::-1][found]
        found[found] = np.any([_is_clipped(clean, other, each) for each in _CEILINGS], axis=0)
    return np.asarray(found.any(axis=(0, 1)))


def _suspected(stretches: Floats) -> Flags:
    """Take a quick look at the samples, with each side as the clean one. Few stretches are left."""
    windows = stretches.reshape(*stretches.shape[:3], -1, WINDOW)
    clean = np.ascontiguousarray(windows[..., ::_THINNED])
    other, bent = clean[::-1], _clipped(clean, _SUSPECTED_CEILING)
    power = np.vecdot(clean, clean) + _FLOOR / 1000
    linear = np.vecdot(bent, clean) / power
    shared = (np.vecdot(bent, other) - linear * np.vecdot(clean, other)).sum(axis=3).clip(0)
    bend = (np.vecdot(bent, bent) - power * linear**2 + power / 10**5).sum(axis=3)
    whole = (power[::-1] + _FLOOR * clean.shape[-1]).sum(axis=3)
    return np.asarray(shared**2 > _SUSPECTED_SHARE * bend * whole)


def _is_clipped(clean: Floats, other: Floats, ceiling: float) -> Flags:
    """Each row is a stretch. What a change of each band's level or phase explains is left out."""
    before, after = (_windows(each) for each in (clean, other))
    spectra = spectra_of(np.stack([before, after, _clipped(before, ceiling)]))
    products = band_products(spectra[:, None], spectra).mean(axis=3, dtype=complex)[..., :_BANDS]
    rest = (products - products[:, :1] * products[:1] / (products[0, 0] + 1e-20)).real
    differing, bend, shared = rest[1, 1].clip(1e-20), rest[2, 2].clip(1e-20), rest[1, 2]
    # A codec's noise gathers in a few bands, and those must not drown what the others show.
    density = differing / _WIDTHS
    weights = 1 / (density + density.max(axis=1, keepdims=True) / 100)
    fit = np.vecdot(shared, weights).clip(0)
    strength = fit / np.vecdot(bend, weights)
    share = strength**2 * bend.sum(axis=1) / (other.var(axis=1) + _FLOOR)
    predicted = strength * fit / np.vecdot(differing, weights)
    peaks = abs(before).max(axis=2)
    lasts = (peaks > ceiling * peaks.max(axis=1, keepdims=True)).sum(axis=1) >= _LEAST_WINDOWS
    enough = (share > _LEAST_SHARE) & (predicted > _LEAST_PREDICTED)
    return np.asarray(lasts & enough & (share * predicted > _LEAST_EVIDENCE))


def _windows(stretches: Floats) -> Floats:
    return np.lib.stride_tricks.sliding_window_view(stretches, WINDOW, axis=1)[:, ::HOP]


def _clipped(windows: Floats, ceiling: float) -> Floats:
    """The last two axes hold a stretch."""
    top = ceiling * abs(windows).max(axis=(-2, -1), keepdims=True)
    clipped: Floats = windows.clip(-top, top)
    return clipped
