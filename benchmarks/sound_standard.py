"""The cases of EBU Tech 3341 and 3342 that can be synthesised and concern framegate's metrics.

Cases 7 and 8 of Tech 3341, and 5 and 6 of Tech 3342, are recordings. Cases 9 to 14 of Tech 3341
test momentary and short-term loudness, which framegate does not report.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from sound_art import RATE


class Standard(NamedTuple):
    name: str
    samples: Callable[[], np.ndarray]
    figure: str  # a field of `Levels`
    least: float
    most: float


def tones(*parts):
    """Each part is a level in dBFS, or one for each channel, and its seconds at 1 kHz."""
    pieces = []
    for level, seconds in parts:
        tone = np.sin(2 * np.pi * 1000 * np.arange(round(seconds * RATE)) / RATE)
        pieces.append(tone[:, None] * 10 ** (np.resize(level, max(np.size(level), 2)) / 20))
    return np.concatenate(pieces)


def _faded(mono):
    ramp = np.linspace(0, 1, RATE // 100)
    mono[: len(ramp)] *= ramp
    mono[-len(ramp) :] *= ramp[::-1]
    return np.stack([mono, mono], axis=1)


def _peak(period, height, degrees):
    return _faded(height * np.sin(2 * np.pi * np.arange(RATE) / period + np.radians(degrees)))


def _burst(offset):
    """One tall period within a tone, made at four times the rate and sampled at an offset."""
    tone = 0.5 * np.sin(2 * np.pi * np.arange(24 * 2000) / 24)
    spectrum = np.fft.rfft(np.concatenate([tone, np.sin(2 * np.pi * np.arange(16) / 16), tone]))
    spectrum[len(spectrum) // 4 :] = 0
    return _faded(np.fft.irfft(spectrum)[offset::4].copy())


_LOUDNESS = {
    1: ([(-23, 20)], -23),
    2: ([(-33, 20)], -33),
    3: ([(-36, 10), (-23, 60), (-36, 10)], -23),
    4: ([(-72, 10), (-36, 10), (-23, 60), (-36, 10), (-72, 10)], -23),
    5: ([(-26, 20), (-20, 20.1), (-26, 20)], -23),
    6: ([((-28, -28, -24, -30, -30), 20)], -23),
    "6-in-5.1": ([((-28, -28, -24, -np.inf, -30, -30), 20)], -23),
}
_PEAKS = {
    15: (4, 0.5, 0),
    16: (4, 0.5, 45),
    17: (6, 0.5, 60),
    18: (8, 0.5, 67.5),
    19: (4, 1.41, 45),
}
_RANGES = {
    1: ((-20, -30), 10),
    2: ((-20, -15), 5),
    3: ((-40, -20), 20),
    4: ((-50, -35, -20, -35, -50), 15),
    "1-repeated": ((-20, -30) * 2, 10),  # repeating a signal must leave its range alone
}
STANDARDS = [
    *(
        Standard(f"3341-{case}", partial(tones, *parts), "loudness", due - 0.1, due + 0.1)
        for case, (parts, due) in _LOUDNESS.items()
    ),
    *(
        Standard(f"3341-{case}", partial(_peak, *wave), "true_peak", due - 0.4, due + 0.2)
        for case, wave in _PEAKS.items()
        for due in [3 if wave[1] > 1 else -6]
    ),
    *(Standard(f"3341-{20 + at}", partial(_burst, at), "true_peak", -0.4, 0.2) for at in range(4)),
    *(
        Standard(
            f"3342-{case}",
            partial(tones, *((level, 20) for level in levels)),
            "loudness_range",
            due - 1,
            due + 1,
        )
        for case, (levels, due) in _RANGES.items()
    ),
]
