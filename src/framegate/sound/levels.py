"""What one track says by itself: its loudness by ITU-R BS.1770, and where it clips or is silent."""

import math
from collections.abc import Iterator
from contextlib import suppress

import numpy as np
from av.filter import Graph

from framegate.model.sound import Levels, Span
from framegate.sound.samples import Channels, Samples, audible_part, frame_of, peak_of, resampled
from framegate.sound.soundtrack import Soundtrack

_GATE_LUFS = -70
_RANGE_SECONDS = 3  # the window of the loudness range
_PEAK_RATE = 176_400  # true peaks are sought at this rate or above
_FULL_SCALE, _CLIPPED_RUN = 0.99995, 3
_CLIPS_APART, _LONG_SILENCE = 1.0, 2.0  # seconds
_MOST_SPANS = 100


def levels_of(sound: Soundtrack, number: int, seconds: float) -> Levels:
    """Measure a track in one pass. `seconds` is the length of the picture."""
    track = sound.tracks[number]
    meter, spans = _Meter(track.rate, track.channels), _Spans(track.rate)

    def measured() -> Iterator[Samples]:
        for block in sound.blocks(number, track.rate, track.channels):
            meter.add(block)
            spans.add(block)
            yield block

    finer_rate = track.rate * math.ceil(_PEAK_RATE / track.rate)
    # `ebur128` has a true peak too, but gives only three decimals of it and omits the last 0.1 s.
    peak = max(
        map(peak_of, resampled(measured(), track.channels, track.rate, finer_rate)), default=0
    )
    spans.close(seconds)
    loudness = meter.reading("I")
    heard = loudness is not None and loudness > _GATE_LUFS
    return Levels(
        loudness if heard else None,
        meter.reading("LRA") if heard and spans.seconds >= _RANGE_SECONDS else None,
        20 * math.log10(peak) if peak else None,
        spans.clipped,
        spans.silent,
    )


class _Meter:
    def __init__(self, rate: int, channels: Channels) -> None:
        self._rate, self._channels, self._graph = rate, channels, Graph()
        self._latest: dict[str, str] = {}
        self._graph.threads = 1
        self._graph.link_nodes(
            self._graph.add_abuffer(sample_rate=rate, format="flt", layout="+".join(channels)),
            self._graph.add("ebur128", metadata="1", framelog="quiet"),
            self._graph.add("abuffersink"),
        ).configure()

    def add(self, block: Samples) -> None:
        self._graph.push(frame_of(block, self._rate, self._channels))
        last = None
        with suppress(BlockingIOError):  # it has no more for now
            while True:
                last = self._graph.pull()
        if last is not None:
            self._latest = last.metadata

    def reading(self, name: str) -> float | None:
        value = self._latest.get(f"lavfi.r128.{name}")
        return None if value is None else float(value)


class _Spans:
    def __init__(self, rate: int) -> None:
        self.clipped: list[Span] = []
        self.silent: list[Span] = []
        self.seconds = self._last_heard = 0.0
        self._rate = rate

    def add(self, block: Samples) -> None:
        start, self.seconds = self.seconds, self.seconds + len(block) / self._rate
        if heard := audible_part(block):
            self._silent_until(start + heard[0] / self._rate)
            self._last_heard = start + heard[1] / self._rate
        if peak_of(block) >= _FULL_SCALE and len(block) >= _CLIPPED_RUN:
            full = abs(block) >= _FULL_SCALE
            runs = np.lib.stride_tricks.sliding_window_view(full, _CLIPPED_RUN, 0)
            if len(places := np.flatnonzero(np.any(np.all(runs, axis=2), axis=1))):
                first, last = places[0], places[-1] + _CLIPPED_RUN
                self._clips(start + int(first) / self._rate, start + int(last) / self._rate)

    def close(self, seconds: float) -> None:
        self._silent_until(max(seconds, self.seconds), whole=not self._last_heard)

    def _silent_until(self, end: float, *, whole: bool = False) -> None:
        if (whole or end - self._last_heard >= _LONG_SILENCE) and len(self.silent) < _MOST_SPANS:
            self.silent.append((self._last_heard, end))

    def _clips(self, start: float, end: float) -> None:
        if self.clipped and (
            start - self.clipped[-1][1] < _CLIPS_APART or len(self.clipped) == _MOST_SPANS
        ):
            start = self.clipped.pop()[0]
        self.clipped.append((start, end))
