"""Sound as a bless records it, what went wrong with it, and what the review page plays."""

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
    seconds: Annotated[float, Meta(ge=0, le=1e6)]  # where it ends
    packets_sha256: str  # of its packets and their times. Decoded samples differ between CPUs
    bit_rate: int = 0


class SoundReport(Struct, frozen=True, omit_defaults=True):
    """The verdict on a scene's sound. `unchanged` has the blessed packets, and `same` others."""

    state: Literal["unchanged", "same", "changed", "unblessed"]
    differences: list[SoundDifference] = []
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
