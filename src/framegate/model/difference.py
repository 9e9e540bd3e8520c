"""One cause of change between two clips, in words and numbers."""

from typing import Literal

from msgspec import Struct, field

from framegate.model.notation import Box

DifferenceKind = Literal[
    "moved", "resized", "recoloured", "appeared", "vanished", "retimed", "reordered", "noise",
    "redrawn",
]  # fmt: skip


class Difference(Struct, frozen=True, omit_defaults=True):
    kind: DifferenceKind
    frames: tuple[int, int]  # the first and the last, in the new clip
    box: Box
    text: str  # a sentence, with times in seconds
    worst_frame: int  # the frame of the new clip that shows it best
    worst_frame_before: int  # the frame of the old clip to hold that one beside
    by: tuple[float, float] | float | None = None  # pixels moved, a factor, or frames later
    old_colour: str | None = field(default=None, name="from")
    new_colour: str | None = field(default=None, name="to")


class Noise(Struct, frozen=True):
    """What a visual match forgave."""

    frames: int  # how many differ by noise alone
    peak: int  # the greatest difference of a sample, in code values
    share: float  # how near the noise came to the limit, which is 1
    frame: int  # where it came nearest
    box: Box
