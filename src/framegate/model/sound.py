"""Sound as a bless records it, what went wrong with it, and what the review page plays."""

from collections.abc import Sequence
from typing import Annotated, Literal

from msgspec import Meta, Struct

SoundKind = Literal[
    "sound_missing", "sound_offset", "sound_drift", "sound_gain", "sound_gap", "sound_channels",
    "sound_differs",
]  # fmt: skip
Span = tuple[float, float]  # from and to, in seconds after the first picture

MOST_CHANNELS = 16


class SoundDifference(Struct, frozen=True, omit_defaults=True):
    """One cause of change between two sounds."""

    kind: SoundKind
    text: str  # a sentence, with times in seconds
    seconds: Span | None = None  # absent if it concerns the whole track
    by: float | None = None  # milliseconds later for an offset or a drift, or dB louder
    track: int = 0


class Track(Struct, frozen=True, omit_defaults=True):
    """What a file states of one track of sound."""

    codec: str
    rate: Annotated[int, Meta(ge=1)]
    channels: Annotated[tuple[str, ...], Meta(min_length=1, max_length=MOST_CHANNELS)]
    packets_sha256: str  # of its packets and their times. Decoded samples differ between CPUs
    kilobits: int = 0  # a second, on average
    turned_down: bool = False  # by LAME, as is certain at a constant bit rate


class Levels(Struct, frozen=True):
    """A figure is None if the track is too short or too faint to have it."""

    loudness: float | None
    loudness_range: float | None
    true_peak: float | None
    clipped: list[Span]
    silent: list[Span]


class SoundReport(Struct, frozen=True, omit_defaults=True):
    """The verdict on a scene's sound. `unchanged` has the blessed packets, and `same` others."""

    state: Literal["unchanged", "same", "changed", "unblessed"]
    differences: list[
        SoundDifference
    ] = []  # if it passes, those that were blessed since a revision
    detail: str | None = None  # why it could not be compared

    @property
    def passes(self) -> bool:
        return self.state in ("unchanged", "same")


class Waveform(Struct, frozen=True):
    """One of two sounds on the review page."""

    label: str  # such as "blessed", "today" or a file's name
    peaks: list[bytes]  # for each channel, the peak of each column, where 255 is full scale
    audio: bytes  # Opus in WebM, mono or stereo. Both are empty if there is no such track


class SoundReview(Struct, frozen=True):
    """One track of two sounds that differ, made ready to be drawn and played."""

    before: Waveform
    after: Waveform
    seconds: float  # the columns of both waveforms divide the time from 0 to this evenly
    playable: Span  # what `audio` holds: all of a short sound, and a part of a long one
    differences: list[SoundDifference]
    track: int = 0


def layout_name(channels: Sequence[str]) -> str:
    usual = {1: "mono", 2: "stereo", 6: "5.1", 8: "7.1"}
    return usual.get(len(channels), f"{len(channels)} channels")


def times(spans: Sequence[Span], most: int = 4) -> str:
    told = [f"from {start:.2f} s to {end:.2f} s" for start, end in spans[:most]]
    return ", ".join(told) + (" and later" if spans[most:] else "")
