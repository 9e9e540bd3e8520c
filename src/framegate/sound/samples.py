"""Blocks of samples, and what is done to a stream of them."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

import numpy as np
from av import AudioFrame, AudioResampler
from numpy.typing import NDArray

Samples = NDArray[np.float32]  # a row for each instant and a column for each channel; 1 is full
Channels = Sequence[str]  # as FFmpeg names them

BLOCK = 2**16
AUDIBLE = 10 ** (-60 / 20)  # a sound whose peaks stay below this counts as silence
STEREO = ("FL", "FR")


def samples_of(frame: AudioFrame) -> Samples:
    """Read a frame of packed floats."""
    channels = frame.layout.nb_channels
    return np.asarray(frame.to_ndarray(), np.float32).reshape(-1, channels)


def frame_of(samples: Samples, rate: int, channels: Channels) -> AudioFrame:
    packed = np.ascontiguousarray(samples).reshape(1, -1)
    frame = AudioFrame.from_ndarray(packed, "flt", "+".join(channels))
    frame.sample_rate = rate
    return frame


def peak_of(block: Samples) -> float:
    return float(max(block.max(initial=0), -block.min(initial=0)))


def audible_part(block: Samples) -> tuple[int, int] | None:
    """Return where the first audible sample is, and where the last one ends."""
    heard, channels = (abs(block) >= AUDIBLE).tobytes(), block.shape[1]
    return (heard.find(1) // channels, heard.rfind(1) // channels + 1) if 1 in heard else None


def silence(length: int, channels: int) -> Iterator[Samples]:
    for start in range(0, length, BLOCK):
        yield np.zeros((min(BLOCK, length - start), channels), np.float32)


def until(blocks: Iterable[Samples], end: float) -> Iterator[Samples]:
    """Yield the samples before `end`. The rest is read too, so that damage in it is noticed."""
    for block in blocks:
        if (kept := round(min(end, len(block)))) > 0:
            yield block[:kept]
        end -= len(block)


def resampled(
    blocks: Iterable[Samples], channels: Channels, rate: int, new_rate: int
) -> Iterator[Samples]:
    if rate == new_rate:
        yield from blocks
        return
    resampler = AudioResampler("flt", rate=new_rate)
    for frame in chain((frame_of(block, rate, channels) for block in blocks), [None]):
        yield from map(samples_of, resampler.resample(frame))


def remixed(blocks: Iterable[Samples], channels: Channels, wanted: Channels) -> Iterator[Samples]:
    """Send channels to other speakers as players do. FFmpeg would make mono 3 dB quieter."""
    if tuple(channels) == tuple(wanted):
        return iter(blocks)
    matrix = np.array(
        [[_share(one, other, channels, wanted) for other in wanted] for one in channels]
    )
    return (block @ matrix.astype(np.float32) for block in blocks)


def _share(source: str, speaker: str, channels: Channels, wanted: Channels) -> float:
    if len(channels) == 1 and speaker in STEREO:
        return 1
    if source in wanted or source.startswith("LFE"):
        return source == speaker and len(channels) > 1
    twin = {"SL": "BL", "SR": "BR", "BL": "SL", "BR": "SR"}.get(source)
    if twin in wanted:
        return speaker == twin
    side = {"L": ("FL",), "R": ("FR",)}.get(source[-1], STEREO)
    return math.sqrt(0.5) * (speaker in side)
