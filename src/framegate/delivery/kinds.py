"""The kinds of finding."""

from collections.abc import Iterable

from framegate.model.row import Finding

_MISPAIRED = (
    *("frame_missing", "frame_extra", "frame_repeated", "frame_mismatch", "frames_reordered"),
    *("size_mismatch", "rotation"),
)
_MISREAD = ("matrix_mismatch", "range_mismatch")

FINDING_KINDS = (
    *_MISPAIRED,
    *("rate_mismatch", "timestamp_gap", "late_start"),
    *_MISREAD,
    *("colour_untagged", "clip_blank", "clip_frozen"),
)
# With any of these, the difference between source and delivery is not the encoder's damage.
FALSIFYING = frozenset((*_MISPAIRED, *_MISREAD))


def fault(kind: str, detail: str, frames: Iterable[int] = ()) -> Finding:
    return Finding(kind, "fault", sorted(set(map(int, frames))), detail)
