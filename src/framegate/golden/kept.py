"""Keeping every blessed frame in one small video: lossless if that fits, or as good as fits."""

import hashlib
import math
from bisect import bisect_left
from collections import deque
from collections.abc import Iterator
from fractions import Fraction
from itertools import islice

import av
import numpy as np

from framegate.golden.kept_encoder import WORST_QUANTISER, Attempt, KeptEncoder
from framegate.golden.record import KeptClip
from framegate.media.clip import Clip
from framegate.pixels.frame import Pixels
from framegate.threads import in_order

_BEST_QUANTISER = 12
_STEPS_TO_HALVE, _STEPS_WORTH_A_PASS = 7, 3
_AIM, _WASTEFUL = 0.7, 0.25  # shares of the budget
_MOST_ATTEMPTS = 8
_SAMPLED_FRAMES = 5  # a key frame, and one group of the others
_BAND, _BANDS_APART = 64, 4  # a sample has one band of rows in so many


class Keeper:
    """Each attempt takes a pass over the frames. A caller may `offer` those that it makes."""

    def __init__(self, rate: Fraction, keep_mb: float) -> None:
        self._encoder, self._keep_mb, self._budget = KeptEncoder(rate), keep_mb, keep_mb * 1e6
        self._attempts_left = _MOST_ATTEMPTS if keep_mb else 0
        self._quantiser = 0  # of the next attempt; 0 is lossless
        self._too_large = 0  # the highest quantiser that did not fit
        self._fitted: int | None = None  # the quantiser of the best copy so far
        self._last: Attempt | None = None  # if the next quantiser has yet to follow from it
        self._sample: deque[Pixels] = deque(maxlen=_SAMPLED_FRAMES)
        self._sampled_share = 1.0  # of the rows
        self._best: tuple[KeptClip, bytes] | None = None

    def offer(self, frames: Iterator[Pixels], count: int | None) -> None:
        """Make the next attempt, if one is due. It may leave frames unread."""
        try:
            if self._attempts_left and self._last and count:
                self._choose_quantiser(self._last, count)
            if self._attempts_left and not self._last:
                self._attempts_left -= 1
                self._attempt(frames if self._quantiser else map(self._sampled, frames))
        except av.FFmpegError:  # such as a picture that is too large for the encoder
            self._attempts_left = 0

    def finish(self, clip: Clip, count: int) -> tuple[KeptClip, bytes] | None:
        """Return the clip and its file, unless even the coarsest encode does not fit."""
        while self._attempts_left:
            self.offer(pixels_of(clip), count)
        return self._best

    def _attempt(self, frames: Iterator[Pixels]) -> None:
        self._last = self._encoder.attempt(frames, self._quantiser, self._budget)
        if not self._encoder.can_be_exact:
            self._quantiser = self._quantiser or _BEST_QUANTISER
        if self._last and (content := self._last.content):
            if not self._quantiser or len(content) > _WASTEFUL * self._budget:
                self._attempts_left = 0
            self._best = kept(content, self._keep_mb, lossless=not self._quantiser)
            self._fitted = self._quantiser
        elif self._last and not self._quantiser:
            deque(islice(frames, _SAMPLED_FRAMES - len(self._sample)), maxlen=0)

    def _sampled(self, pixels: Pixels) -> Pixels:
        """The frames at which a lossless clip runs out of room show what a lossy one will cost."""
        rows = np.arange(len(pixels))
        if len(rows) > 2 * _BANDS_APART * _BAND:
            rows = rows[rows // _BAND % _BANDS_APART == _BANDS_APART // 2]
        self._sample.append(pixels[rows])
        self._sampled_share = len(rows) / len(pixels)
        return pixels

    def _choose_quantiser(self, attempt: Attempt, count: int) -> None:
        last, self._last = self._quantiser, None
        if not last:
            choices = range(_BEST_QUANTISER, WORST_QUANTISER + 1, _STEPS_WORTH_A_PASS)
            fits = bisect_left(choices[:-1], True, key=lambda each: self._would_fit(each, count))
            self._quantiser = choices[fits]
            return
        if attempt.content is None:
            self._too_large = last
        size = max(attempt.size_at(count), self._budget if attempt.content is None else 0)
        steps = math.ceil(_STEPS_TO_HALVE * math.log2(size / (_AIM * self._budget)))
        lowest = max(_BEST_QUANTISER, self._too_large + 1)
        # Grain comes back all at once below some quantiser, so the estimate can be far off.
        highest = WORST_QUANTISER if self._fitted is None else (lowest + self._fitted) // 2
        self._quantiser = min(max(last + steps, lowest), highest)
        gains_little = self._quantiser > (self._fitted or math.inf) - _STEPS_WORTH_A_PASS
        if self._quantiser == last or gains_little:
            self._attempts_left = 0

    def _would_fit(self, quantiser: int, count: int) -> bool:
        probe = self._encoder.attempt(iter(self._sample), quantiser, math.inf)
        return bool(probe and probe.size_at(count) <= _AIM * self._budget * self._sampled_share)


def kept(content: bytes, keep_mb: float, *, lossless: bool) -> tuple[KeptClip, bytes]:
    return KeptClip(hashlib.sha256(content).hexdigest(), lossless, keep_mb), content


def pixels_of(clip: Clip) -> Iterator[Pixels]:
    return in_order(lambda frame: frame.load(), clip.frames(), clip.pixels)
