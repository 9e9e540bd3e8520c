"""Timing where waveforms cannot find it: a long way off, at another speed, or in a steady tone."""

import numpy as np

from framegate.pixels.sequences import batches
from framegate.sound.samples import AUDIBLE
from framegate.sound.spectra import WINDOW, band_powers, bands_below, spectra_at
from framegate.sound.spool import RATE, Floats, Places, Spool, spread
from framegate.sound.timing import Timing, likeliest

_BANDS = bands_below(5500)
_OUTLINE_POINTS, _GREATEST_STRETCH = 2048, 0.1
_STEP, _STEPS_MATCHED, _STEPS_SEARCHED = 128, 96, 128  # 4 ms; 0.4 s; 0.5 s to each side
_MOST_STRETCHES = 160
_PITCH_WINDOW, _PITCH_HOP, _PITCH_PLACES = 8192, 2048, 24
_EDGE = RATE // 4
_LEAST_DRIFT = 0.012 * RATE


def by_loudness(old: Spool, new: Spool) -> Timing:
    """Match how the loudness of each band rises and falls: over the whole, and then in detail."""
    line = _best_line(old, new)
    matched = _STEPS_MATCHED * _STEP
    starts = spread(0, new.length - matched, matched // 2, _MOST_STRETCHES)
    places = starts + matched // 2
    lags = line.at(places) // _STEP * _STEP
    likeness = [_likeness(old, new, *each) for each in zip(starts, lags, strict=True)]
    return likeliest(places, line, np.array(likeness), _STEP, noise=0.05)


def by_onset(old: Spool, new: Spool) -> Timing:
    """Match the starts of their first sounds."""
    return Timing.constant(_edges(new)[0] - _edges(old)[0])


def onset_lags(old: Spool, new: Spool) -> Places:
    """Return how much later the first sound starts, for each channel that has a part in it."""
    before, after = (each.read(old.onset, _EDGE) for each in (old, new))
    peaks = abs(before).max(axis=1)
    return np.asarray((_rise(after) - _rise(before))[peaks >= peaks.max() / 30])


def by_edges(old: Spool, new: Spool) -> Timing:
    """Match the ends of their last sounds as well."""
    places = _edges(new)
    lags = places - _edges(old)
    plausible = np.ptp(lags) <= _GREATEST_STRETCH * np.ptp(places)
    return Timing(places, lags) if plausible else Timing.constant(lags[0])


def _edges(sound: Spool) -> Places:
    """Return where it starts and ends, past any codec's echo."""
    first, last = (
        abs(sound.read(at, _EDGE)).max(axis=0) for at in (sound.onset, sound.finish - _EDGE)
    )
    rise, fall = _rise(np.stack([first, last[::-1]]))
    return np.array([sound.onset + rise, max(sound.finish - fall, sound.onset + rise + 1)])


def _rise(rows: Floats) -> Places:
    return np.asarray(np.argmax(abs(rows) >= abs(rows).max(axis=1, keepdims=True) / 3, axis=1))


def by_pitch(old: Spool, new: Spool, timing: Timing) -> Timing:
    """Return a drift if the strongest tone is higher or lower throughout, and else `timing`."""
    length = _PITCH_WINDOW + _PITCH_HOP
    starts = spread(0, min(old.length, new.length) - length, _PITCH_HOP, _PITCH_PLACES)
    before, after = _pitches(old, starts - timing.at(starts)), _pitches(new, starts)
    stretches = (before / after - 1)[~np.isnan(before + after)]
    if len(stretches) < _PITCH_PLACES // 3:
        return timing
    stretch = float(np.median(stretches))
    agreed = np.mean(abs(stretches - stretch) <= abs(stretch) / 3) >= 0.6
    if not agreed or abs(stretch) > _GREATEST_STRETCH or abs(stretch) * new.length < _LEAST_DRIFT:
        return timing
    ends = np.array([0, new.length])
    return Timing(ends, (ends * stretch / (1 + stretch)).astype(np.int64))


def _pitches(sound: Spool, starts: Places) -> Floats:
    """Measure the strongest tone by how far its phase turns. It is NaN in silence."""
    windows = sound.windows(starts, _PITCH_WINDOW + _PITCH_HOP)
    each = np.arange(len(starts))
    windows = windows[windows.var(axis=2).argmax(axis=0), each]
    windows -= windows.mean(axis=1, keepdims=True)
    first, second = (
        np.fft.rfft(part * np.hanning(_PITCH_WINDOW))
        for part in (windows[:, :_PITCH_WINDOW], windows[:, _PITCH_HOP:])
    )
    bins = abs(first * second)[:, 4:].argmax(axis=1) + 4
    turn = 2 * np.pi * _PITCH_HOP / _PITCH_WINDOW
    beyond = np.angle(second[each, bins] * first[each, bins].conj() * np.exp(-1j * turn * bins))
    return np.where(windows.std(axis=1) > AUDIBLE, bins + beyond / turn, np.nan)


def _levels(sound: Spool, places: Places) -> Floats:
    """Return a row for each place, on a scale that lets quiet bands count too."""
    powers = [band_powers(spectra_at(sound, each)).sum(axis=0) for each in batches(places, 512)]
    levels: Floats = np.concatenate(powers)[:, :_BANDS] ** 0.25
    return levels


def _outline(sound: Spool, windows_a_point: int) -> Floats:
    span = windows_a_point * WINDOW
    offsets = np.arange(windows_a_point) * WINDOW
    points = [
        _levels(sound, (batch[:, None] + offsets).ravel()).reshape(len(batch), -1, _BANDS).mean(1)
        for batch in batches(np.arange(0, sound.length, span), max(512 // windows_a_point, 1))
    ]
    outline = np.concatenate(points)
    centred: Floats = outline - outline.mean(axis=0)
    return centred


def _best_line(old: Spool, new: Spool) -> Timing:
    """Try every shift at every speed, on outlines of a bounded length."""
    windows_a_point = max(old.length, new.length) // WINDOW // _OUTLINE_POINTS + 1
    before, after = _outline(old, windows_a_point), _outline(new, windows_a_point)
    size = 1 << int(len(after) + len(before) * (1 + _GREATEST_STRETCH) + 1).bit_length()
    heard = np.fft.rfft(after, size, axis=0)
    most = int(_GREATEST_STRETCH * len(before) / 2)
    lines = []
    for longer in range(-2 * most, 2 * most + 1, 2):
        points = np.linspace(0, len(before) - 1, len(before) + longer).round().astype(int)
        stretched = np.fft.rfft(before[points], size, axis=0)
        fits = np.fft.irfft((heard * stretched.conj()).sum(axis=1), size)
        shift = (int(fits.argmax()) + len(after)) % size - len(after)
        shift += size * (shift < -len(points))
        lines.append((fits.max() / len(points) ** 0.5 * (0.95 if longer else 1), shift, longer))
    _, shift, longer = max(lines)
    span = windows_a_point * WINDOW
    if not longer:
        return Timing.constant(shift * span)
    places = np.array([shift, shift + len(before) + longer]) * span
    return Timing(places, np.array([shift, shift + longer]) * span)


def _likeness(old: Spool, new: Spool, start: int, lag: int) -> Floats:
    heard = _levels(new, start + _STEP * np.arange(_STEPS_MATCHED))
    steps = np.arange(-_STEPS_SEARCHED, _STEPS_MATCHED + _STEPS_SEARCHED)
    sought = np.lib.stride_tricks.sliding_window_view(
        _levels(old, start - lag + _STEP * steps), _STEPS_MATCHED, axis=0
    )[::-1]

    def changes(levels: Floats) -> tuple[Floats, Floats]:
        """Return them with an energy in which the ripple of a steady sound counts little."""
        moved = levels - levels.mean(axis=-1, keepdims=True)
        energy, whole = (np.einsum("...bn,...bn->...", each, each) for each in (moved, levels))
        return moved, energy + 0.002 * whole + 1e-2

    (new_changes, new_energy), (old_changes, old_energy) = changes(heard.T), changes(sought)
    products = np.einsum("lbn,bn->l", old_changes, new_changes).clip(0)
    likeness: Floats = products**2 / (old_energy * new_energy)
    return likeness
