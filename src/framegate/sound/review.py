"""Two sounds that differ, made ready for the review page."""

import math
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from framegate.model.sound import SoundDifference, SoundReview, Span, Waveform
from framegate.sound.encoding import OPUS_RATE, opus_of
from framegate.sound.samples import STEREO, Samples, remixed, until
from framegate.sound.soundtrack import Soundtrack
from framegate.sound.spool import Floats

_MOST_COLUMNS, _MOST_REVIEWS = 2000, 2
_LONGEST_PLAYED, _PLAYED_BEFORE = 120, 10  # seconds: in all, and before the first difference
_BITS_A_CHANNEL = 32_000


def reviews_of(
    old: Soundtrack,
    new: Soundtrack,
    differences: Sequence[SoundDifference],
    labels: tuple[str, str],
    seconds: float,
) -> list[SoundReview]:
    """Return one for each of the first tracks that differ. `seconds` is the picture's length."""
    reviews = []
    for number in sorted({each.track for each in differences})[:_MOST_REVIEWS]:
        own = [each for each in differences if each.track == number]
        first = min(each.seconds[0] if each.seconds else 0 for each in own)
        start = max(first - _PLAYED_BEFORE, 0) if seconds > _LONGEST_PLAYED else 0
        sides = [_Side(sound, number, (start, start + _LONGEST_PLAYED)) for sound in (old, new)]
        length = max(seconds, *(side.seconds for side in sides))
        before, after = (
            side.drawn(label, length) for side, label in zip(sides, labels, strict=True)
        )
        playable = start, min(start + _LONGEST_PLAYED, length)
        reviews.append(SoundReview(before, after, length, playable, own, number))
    return reviews


class _Side:
    """Its length is known only at the end, so its columns are merged whenever they grow many."""

    def __init__(self, sound: Soundtrack, number: int, played: Span) -> None:
        self._audio, self._length, self._step = b"", 0, OPUS_RATE // 2000
        self._peaks: Floats | None = None
        if number < len(sound.tracks):
            channels = sound.tracks[number].channels
            self._peaks = np.zeros((4 * _MOST_COLUMNS, len(channels)), np.float32)
            blocks = self._noted(sound.blocks(number, OPUS_RATE, channels))
            start, end = (round(time * OPUS_RATE) for time in played)
            heard = channels if len(channels) == 1 else STEREO
            part = remixed(_after(until(blocks, end), start), channels, heard)
            self._audio = opus_of([(part, heard)], _BITS_A_CHANNEL)

    @property
    def seconds(self) -> float:
        return self._length / OPUS_RATE

    def drawn(self, label: str, seconds: float) -> Waveform:
        if self._peaks is None:
            return Waveform(label, [], b"")
        count = min(_MOST_COLUMNS, math.ceil(seconds * 500))
        edges = np.linspace(0, seconds * OPUS_RATE / self._step, count + 1).astype(int)
        padded = np.pad(self._peaks, ((0, 1), (0, 0)))
        columns = np.maximum.reduceat(padded, edges.clip(0, len(self._peaks)))[:-1]
        peaks = (columns.T.clip(0, 1) * 255).round().astype(np.uint8)
        return Waveform(label, [channel.tobytes() for channel in peaks], self._audio)

    def _noted(self, blocks: Iterable[Samples]) -> Iterator[Samples]:
        peaks = self._peaks
        assert peaks is not None
        for block in filter(len, blocks):
            start, self._length = self._length, self._length + len(block)
            while self._length > len(peaks) * self._step:
                half = len(peaks) // 2
                peaks[:half], peaks[half:] = np.maximum(peaks[::2], peaks[1::2]), 0
                self._step *= 2
            first = start // self._step
            edges = (np.arange(first * self._step, self._length, self._step) - start).clip(0)
            columns = peaks[first : first + len(edges)]
            np.maximum(columns, np.maximum.reduceat(abs(block), edges), out=columns)
            yield block


def _after(blocks: Iterable[Samples], start: int) -> Iterator[Samples]:
    for block in blocks:
        if start < len(block):
            yield block[max(start, 0) :]
        start -= len(block)
