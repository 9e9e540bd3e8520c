"""One decoded track in a temporary file, so that any stretch of it can be read again."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import IO

import numpy as np
from numpy.typing import NDArray

from framegate.files import writing
from framegate.sound.samples import Samples, audible_part, peak_of

RATE = 32000  # all sound is compared at this rate

Floats = NDArray[np.float32]
Places = NDArray[np.int64]  # samples since the start

_LONGEST_READ = 2**19
_BYTES_IN_MEMORY = 2**22


class Spool:
    def __init__(self, file: IO[bytes], blocks: Iterable[Samples], channels: int) -> None:
        self._file, self.channels = file, channels
        self.length, self.peak = 0, 0.0
        self.onset = self.finish = 0  # of what is audible
        for block in blocks:
            if heard := audible_part(block):
                self.onset = self.onset if self.finish else self.length + heard[0]
                self.finish = self.length + heard[1]
            self.length, self.peak = self.length + len(block), max(self.peak, peak_of(block))
            with writing(tempfile.gettempdir()):
                file.write(np.ascontiguousarray(block).data)

    def read(self, start: int, length: int) -> Floats:
        """Return a row for each channel, with silence before the start and after the end."""
        first, last = max(start, 0), min(start + length, self.length)
        rows = np.zeros((self.channels, length), np.float32)
        if first < last:
            self._file.seek(first * self.channels * 4)
            stored = np.frombuffer(self._file.read((last - first) * self.channels * 4), np.float32)
            rows[:, first - start : last - start] = stored.reshape(-1, self.channels).T
        return rows

    def windows(self, starts: Places, length: int) -> Floats:
        """Return an array of channels, windows and samples."""
        first, reach = int(starts.min()), int(np.ptp(starts)) + length
        if reach > max(min(_LONGEST_READ, 4 * length * len(starts)), length):
            halves = np.array_split(starts, 2)
            return np.concatenate([self.windows(half, length) for half in halves], axis=1)
        rows = self.read(first, reach)
        return np.lib.stride_tricks.sliding_window_view(rows, length, axis=1)[:, starts - first]


@contextmanager
def spooled(blocks: Iterable[Samples], channels: int) -> Iterator[Spool]:
    with tempfile.SpooledTemporaryFile(_BYTES_IN_MEMORY) as file:
        yield Spool(file, blocks, channels)


def spread(first: int, last: int, step: int, most: int) -> Places:
    """Return places from `first` to `last`, about `step` apart unless that makes too many."""
    count = min(max(-(-(last - first) // step), 0) + 1, most)
    return np.linspace(first, max(last, first), count).astype(np.int64)
