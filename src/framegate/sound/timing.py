"""How much later one sound plays than another, at each moment.

Many short windows each give a likeness for every lag, and the likeliest path through them is the
timing. A steady tone is alike at all lags, so it has no say, and its start or end decides.
"""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from framegate.pixels.sequences import batches
from framegate.sound.samples import AUDIBLE
from framegate.sound.spool import RATE, Floats, Places, Spool, spread

LEAST_OFFSET = 0.0044 * RATE  # some FFmpeg releases put 16 kHz Opus 4.3 ms late

_WINDOW, _REACH = 5120, 1536  # 160 ms, searched 48 ms to each side
_SIZE = _WINDOW + 2 * _REACH
_THINNED = 4  # waveforms are matched at every fourth sample, so below 8 kHz
_INAUDIBLE_BINS = 4  # below 16 Hz
_STEP = 16  # samples between the lags of a path
_MOST_WINDOWS = 2000
_ALIKE, _SLIVER = 0.5, 256

# Evidence is the logarithm of how much better one lag fits than another.
_NO_EVIDENCE, _MOST_EVIDENCE = 0.1, 3.0  # of one window
_JUMP_COST, _SLIDE_COST, _LONGEST_SLIDE = 2.0, 0.15, 4
_ENOUGH_FOR_A_SHIFT, _ENOUGH_FOR_A_LONGER_PATH, _ENOUGH_FOR_A_PATH = 0.7, 2.0, 5.0
_NEW_MATERIAL = RATE // 5


@dataclass(frozen=True)
class Timing:
    """The lag at some places of the new sound, in samples. With a single place it is constant."""

    places: Places = field(default_factory=lambda: np.zeros(1, np.int64))
    lags: Places = field(default_factory=lambda: np.zeros(1, np.int64))
    known_over: int = 0  # samples between the first evidence and the last
    confirmed: float = 0  # the share of all windows whose waveform speaks for a constant lag

    @classmethod
    def constant(cls, lag: float, known_over: int = 0, confirmed: float = 0) -> Timing:
        return cls(lags=np.array([round(lag)]), known_over=known_over, confirmed=confirmed)

    @property
    def moves(self) -> bool:
        return len(self.places) > 1

    @property
    def is_rough(self) -> bool:
        """Whether it moves enough to be a fault, and so too much for waveforms to be compared."""
        return self.moves and bool(abs(self.lags).max() >= LEAST_OFFSET)

    def at(self, places: Places) -> Places:
        return np.interp(places, self.places, self.lags).round().astype(np.int64)


def by_waveform(old: Spool, new: Spool, guess: Timing) -> Timing:
    """Return the timing near `guess` that fits the waveforms best."""
    starts = spread(0, new.length - _WINDOW, _WINDOW // 2, _MOST_WINDOWS)
    places = starts + _WINDOW // 2
    likeness = np.concatenate(
        [
            _likeness(old, new, batch, guess.at(batch + _WINDOW // 2) // _STEP * _STEP)
            for batch in batches(starts, 32)
        ]
    )
    return likeliest(places, guess, likeness, _STEP, noise=0.01)


def likeliest(places: Places, guess: Timing, likeness: Floats, step: int, noise: float) -> Timing:
    """`likeness` has a row for each place, from 0 to 1, with the lag of `guess` in its middle."""
    fit = -np.log(1 - likeness.clip(0, 1) + noise)
    evidence = (fit - fit.max(axis=1, keepdims=True) + _NO_EVIDENCE).clip(-_MOST_EVIDENCE, 0)
    telling = (evidence.min(axis=1) < -0.5) & (likeness.max(axis=1) > 0.3)
    if not telling.any():
        return guess
    places, fit, evidence = places[telling], fit[telling], evidence[telling]
    rows, middle = np.arange(len(places)), likeness.shape[1] // 2
    lowest = guess.at(places) // step - middle  # the lag of each row's first column, in steps
    path = _best_path(evidence, lowest)

    def column_at(lag: int) -> NDArray[np.int64]:
        return np.asarray(np.clip(lag - lowest, 0, 2 * middle))

    def support(lag: int, table: Floats = evidence) -> float:
        column = column_at(lag)
        return float(np.where(column == lag - lowest, table[rows, column], table.min(axis=1)).sum())

    lags, known_over = lowest + path, int(np.ptp(places))
    sure = (evidence[rows, path] > -0.3) & (likeness[telling][rows, path] > 0.3)
    common = np.argsort(-np.bincount(lags - lags.min()))[:8] + lags.min()
    steady = max(map(int, common), key=support)
    # A cut at the start or the end of a tone also moves one of its edges, but never lengthens it.
    enough = (
        _ENOUGH_FOR_A_LONGER_PATH if lags[-1] - lags[0] > RATE / 100 / step else _ENOUGH_FOR_A_PATH
    )
    if evidence[rows, path].sum() - support(steady) > enough and sure.sum() > 1:
        moving = Timing(places[sure], lags[sure] * step, known_over)
        if not _only_repeats(moving):
            return moving
        steady = int(lags[sure][0])
    steady = max(range(steady - 4, steady + 5), key=lambda lag: support(lag, fit))
    guessed = int(np.median(lowest)) + middle
    gained = support(steady) - support(guessed)
    # Where only one end of a tone has moved, the tone was cut and not shifted.
    shifted = gained > _ENOUGH_FOR_A_SHIFT and (gained > -support(steady) / 2 or gained > 20)
    lag = steady if shifted else guessed
    confirmed = np.count_nonzero(sure & (abs(lags - lag) <= 1)) / len(likeness)
    return Timing.constant(lag * step, known_over, float(confirmed))


def _only_repeats(timing: Timing) -> bool:
    """Tell whether the sound jumps back once, and then ends before it comes to anything new."""
    on_time = abs(timing.lags - timing.lags[0]) < RATE // 250
    jump = timing.lags[-1] - timing.lags[0]
    if jump < RATE // 20 or np.ptp(timing.lags[~on_time]) > RATE // 100:
        return False
    played = timing.places - timing.lags
    return bool(played[~on_time].max() <= played[on_time].max() + _NEW_MATERIAL)


def _best_path(evidence: Floats, lowest: Places) -> NDArray[np.int64]:
    """Return a column for each row, by Viterbi's method. A lag may slide a little, or jump."""
    width = evidence.shape[1]
    slides = np.arange(-_LONGEST_SLIDE, _LONGEST_SLIDE + 1)
    costs = _SLIDE_COST * abs(slides)
    near, columns = np.arange(width)[:, None] + slides, np.arange(width)
    total = evidence[0].astype(float)
    came_from = np.zeros(evidence.shape, np.int16)
    for row in range(1, len(evidence)):
        sources = (near + lowest[row] - lowest[row - 1]).clip(-1, width)
        slid = np.append(total, -np.inf)[sources] - costs
        choice = slid.argmax(axis=1)
        best, jumped = slid[columns, choice], total.max() - _JUMP_COST
        came_from[row] = np.where(best >= jumped, sources[columns, choice], total.argmax())
        total = np.maximum(best, jumped) + evidence[row]
    path = np.full(len(evidence), total.argmax())
    for row in range(len(evidence) - 1, 0, -1):
        path[row - 1] = came_from[row, path[row]]
    return path


def _likeness(old: Spool, new: Spool, starts: Places, lags: Places) -> Floats:
    """Match each window's loudest channel with the same old one, or else with any other."""
    heard, sought = new.windows(starts - _REACH, _SIZE), old.windows(starts - lags - _REACH, _SIZE)
    window = heard[..., _REACH:-_REACH]
    power = np.einsum("cwn,cwn->cw", window, window) / _WINDOW
    # A sliver of a sound at a window's edge would match anywhere.
    middle = window[..., _SLIVER:-_SLIVER]
    inner = np.einsum("cwn,cwn->w", middle, middle) / _WINDOW
    telling = (power.max(axis=0) > AUDIBLE**2) & (inner > power.sum(axis=0) / 2)
    loudest, left = power.argmax(axis=0), np.flatnonzero(telling)
    likeness = np.zeros((len(starts), 2 * _REACH // _STEP + 1), np.float32)
    for turn in range(old.channels):
        if len(left):
            channel = loudest[left]
            found = _correlated(heard[channel, left], sought[(channel + turn) % old.channels, left])
            better = found.max(axis=1) > likeness[left].max(axis=1)
            likeness[left[better]] = found[better]
            left = left[likeness[left].max(axis=1) < _ALIKE]
    return likeness


def _correlated(heard: Floats, sought: Floats) -> Floats:
    """Return the share of each window's energy that the old sound explains, at each lag.

    The signals are made analytic first, which leaves out phase and polarity.
    """
    size, window, lags = _SIZE // _THINNED, _WINDOW // _THINNED, 2 * _REACH // _THINNED + 1
    # Fading the top out widens the peaks, so that none falls between two lags.
    fade = np.cos(np.linspace(0, np.pi / 2, size, dtype=np.float32)) ** 2
    fade[:_INAUDIBLE_BINS] = 0
    new, old = (np.fft.rfft(each, norm="ortho")[:, :size] * fade for each in (heard, sought))
    cut = np.fft.ifft(new, norm="ortho")[:, lags // 2 :][:, :window]
    new = np.fft.fft(cut, size, norm="ortho")
    products = np.fft.ifft(old * new.conj(), norm="forward")[:, :lags]
    running = np.cumsum(abs(np.fft.ifft(old, norm="ortho")) ** 2, axis=1, dtype=float)
    running = np.pad(running, ((0, 0), (1, 0)))
    energies = running[:, window:] - running[:, :lags] + 1e-6 * running[:, -1:]
    shares = abs(products) ** 2 / (energies * (abs(new) ** 2).sum(axis=1, keepdims=True) + 1e-30)
    each = _STEP // _THINNED
    padded = np.pad(shares[:, ::-1], ((0, 0), (each // 2, each // 2 - 1)))
    pooled: Floats = padded.reshape(len(shares), -1, each).max(axis=2).astype(np.float32)
    return pooled
