"""Short spectra, and their power in bands that widen as the ear's do."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from framegate.sound.spool import RATE, Floats, Places, Spool

Spectra = NDArray[np.complex64]  # channels, windows and bins

WINDOW, HOP = 512, 256  # 16 ms and 8 ms
STRETCH = 16  # windows, which make 128 ms
BIN_HZ = RATE / WINDOW
_EDGES = np.array([1, 3, 5, 7, 9, 12, 15, 19, 24, 30, 37, 46, 57, 70, 88, 108, 128, 160, 200, 248])
BAND_HZ = _EDGES * BIN_HZ  # where each band starts, and where the last ends
_BINS = np.arange(WINDOW // 2 + 1)[:, None]
_IN_BAND = ((_EDGES[:-1] <= _BINS) & (_EDGES[1:] > _BINS)).astype(np.float32)
_PARTS_IN_BAND = np.repeat(_IN_BAND, 2, axis=0)  # for real and imaginary parts side by side
_HANN = np.hanning(WINDOW + 1)[:-1]
# Scaled so that the power of all bands adds up to the mean square of the samples.
_TAPER = (_HANN * (2 / (_HANN**2).sum()) ** 0.5).astype(np.float32)


def spectra_at(sound: Spool, centres: Places) -> Spectra:
    return spectra_of(sound.windows(centres - WINDOW // 2, WINDOW))


def spectra_of(windows: Floats) -> Spectra:
    """The windows are overwritten."""
    windows *= _TAPER
    spectra = np.asarray(np.fft.rfft(windows, norm="ortho"), np.complex64)
    spectra[..., 1] += spectra[..., 0] / 2  # a constant offset is not heard, and Opus removes it
    spectra[..., 0] = 0
    return spectra


def band_powers(spectra: Spectra) -> Floats:
    parts = np.square(np.ascontiguousarray(spectra).view(np.float32))
    powers: Floats = parts @ _PARTS_IN_BAND[: parts.shape[-1]]
    return powers


def band_products(one: Spectra, other: Spectra) -> Spectra:
    """Return the cross-spectrum of each band."""
    products: Spectra = (one * other.conj()) @ _IN_BAND[: one.shape[-1]]
    return products


def by_stretch(values: NDArray[Any]) -> NDArray[Any]:
    """Average the windows of each stretch."""
    means: NDArray[Any] = values.reshape(len(values), -1, STRETCH, values.shape[2]).mean(axis=2)
    return means


def bands_below(hertz: float) -> int:
    return int(np.searchsorted(BAND_HZ[1:], hertz, side="right"))


def decibels(power: Any) -> Any:
    return 10 * np.log10(np.maximum(power, 1e-20))
