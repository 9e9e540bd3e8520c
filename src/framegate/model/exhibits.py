"""What the review page shows beyond the row. Pictures are PNG files."""

from msgspec import Struct

from framegate.model.notation import Box
from framegate.model.row import FrameChange


class ChangedPicture(Struct, frozen=True):
    """A changed frame. `before` and `change` are absent when its blessed pixels are gone."""

    index: int
    pinned: bool
    before: bytes | None
    after: bytes | None  # absent when the clip no longer has this frame
    change: FrameChange | None


class WorstFrame(Struct, frozen=True):
    """A frame that the delivery damaged most, cropped to `region`, where the damage is worst."""

    index: int
    region: Box
    source: bytes
    delivered: bytes


class Exhibits(Struct, frozen=True):
    series: dict[str, bytes] = {}  # per metric, `array("f")` with one value a frame; NaN for none
    changed: list[ChangedPicture] = []
    worst: list[WorstFrame] = []
