"""The fixed words of a row: sides, kinds of finding, and reasons to withhold a reading."""

from typing import TYPE_CHECKING, Final, Literal, NewType, get_args

from framegate.model.sound import SoundKind

Side = Literal["render", "encode"]
Match = Literal["exact", "visual"]

# With a finding of these three groups, the difference from the source is not the encoder's damage.
Mispaired = Literal[
    "frame_missing", "frame_extra", "frame_repeated", "frame_mismatch", "frames_reordered",
    "size_mismatch", "rotation",
]  # fmt: skip
Misread = Literal["matrix_mismatch", "range_mismatch"]
Altered = Literal[
    "region_differs", "channels_swapped", "colour_lost", "tone_mismatch", "geometry_mismatch",
    "alpha_mismatch",
]  # fmt: skip
FindingKind = Literal[
    Mispaired, "rate_mismatch", "timestamp_gap", "late_start",
    Misread, "colour_untagged", "clip_blank", "clip_frozen",
    Altered, "transfer_mismatch", "alpha_flattened", "player_support", "blank_span", "frozen_span",
    SoundKind, "sound_clipped", "silent_span",
]  # fmt: skip
FINDING_KINDS: tuple[FindingKind, ...] = get_args(FindingKind)
FALSIFYING: frozenset[FindingKind] = frozenset(get_args(Literal[Mispaired, Misread, Altered]))

NO_PINS: Final = "golden_frames_undeclared"
SOURCE_DIFFERS: Final = "source_hash_differs"
BuildReason = NewType("BuildReason", str)

# The code is held to these words. A stored row may have those of another release or tool.
if TYPE_CHECKING:
    StoredFindingKind = FindingKind
    WithheldReason = (
        Literal["golden_frames_undeclared", "blessed_this_run", "source_hash_differs"]
        | FindingKind
        | BuildReason
    )
else:
    StoredFindingKind = WithheldReason = str


def golden_absent(renderer: str) -> BuildReason:
    return BuildReason(f"golden_absent_for_{renderer}_build")


def is_golden_absent(reason: WithheldReason) -> bool:
    return reason.startswith("golden_absent")


def build_unknown(renderer: str) -> BuildReason:
    return BuildReason(f"{renderer}_build_unknown")
