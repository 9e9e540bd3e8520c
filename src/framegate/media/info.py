"""What is known of a delivered video, whether it is a user's file or framegate's own encode."""

from dataclasses import dataclass, field
from fractions import Fraction
from typing import Literal, Protocol

from framegate.pixels.planes import PlaneFormat, Planes

Setting = int | float | str

_LOSSLESS_CODECS = {
    *("ffv1", "png", "apng", "gif", "qtrle", "rawvideo"),
    *("utvideo", "huffyuv", "ffvhuff", "magicyuv", "v210"),
}


@dataclass(frozen=True)
class VideoInfo:
    size: tuple[int, int]  # as stored, before any rotation
    format: PlaneFormat  # as players will read the planes
    colour: Literal["tagged", "untagged", "rgb"] = "tagged"  # where that reading comes from
    rotation: int = 0  # degrees anticlockwise, 0 to 359
    mirrored: bool = False  # left to right, after the rotation
    pixel_aspect: Fraction = Fraction(1)
    rate: Fraction | None = None
    rate_is_stated: bool = False  # by the header, not guessed from rounded timestamps
    tick: Fraction = Fraction(0)  # seconds; the container rounds timestamps to this
    audio_lead: Fraction = Fraction(0)  # seconds by which sound's warm-up may delay the picture
    encoder_build: str | None = None
    encoder_threads: int | None = None
    settings: dict[str, Setting] = field(default_factory=dict)
    file_bytes: int = 0

    @property
    def lossless(self) -> bool:
        """Whether the stream is known to return exactly the samples that its encoder got."""
        told = self.settings.get("qp") == 0 or "lossless" in self.settings
        return told or self.settings.get("codec") in _LOSSLESS_CODECS


@dataclass(frozen=True)
class Picture:
    planes: Planes
    time: Fraction | None  # seconds


class Delivery(Protocol):
    """A video that is being decoded. All but `info` are final once its pictures have been read."""

    info: VideoInfo
    stream_bytes: int
    stream_sha256: str
    file_bytes: int
