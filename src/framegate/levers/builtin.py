"""The built-in levers. A prediction is never edited to fit a result."""

from framegate.levers import filters
from framegate.levers.lever import Expectation, Lever
from framegate.levers.plants import PLANTS
from framegate.model.row import Criterion
from framegate.model.spec import DeliveryDamage, Encode, SoundDamage
from framegate.model.vocabulary import FindingKind

_EDGES_AND_COLOURS = (
    "edge_transition_width",
    "edge_transition_height",
    "off_palette_pixel_fraction",
    "frame_distinct_colours",
    "edge_masked_distinct_colours",
)
_SIZES = ("video_stream_bytes", "file_bytes")
_CODING_ERRORS = (
    "coded_luma_edge_error",
    "chroma_edge_dY",
    "chroma_edge_dCr",
    "flat_field_deviation",
    "flat_field_p99_dev",
    "encode_flicker_on_held_pixels",
    "encode_ringing_excess",
    "ring_band_mae",
    "whole_picture_error",
    "worst_region_error",
)
_A_B_AND_F = ("edge_transition_width", "min_ssim_win8_vs_golden", "video_stream_bytes")
_B_AND_H = ("golden_identity", "repeated_frame_fraction")
_SLANTED_EDGES = "Add a scene with slanted or curved edges between flat colours."
_STEADY_MOTION = "Add a scene that moves on every frame."


def _all(way: Expectation, *metrics: str) -> dict[str, Expectation]:
    return dict.fromkeys(metrics, way)


def _edges(edges: Expectation, sizes: Expectation) -> dict[str, Expectation]:
    return (
        _all(edges, *_EDGES_AND_COLOURS)
        | _all(sizes, *_SIZES)
        | _all("decrease", "golden_identity", "min_ssim_win8_vs_golden")
        | _all(
            "gated", "pinned_min_pairwise_changed_px", "repeated_frame_fraction", "motion_judder"
        )
    )


def _families(count: int) -> Criterion:
    return Criterion("families", families=count)


def _finding(kind: FindingKind) -> Criterion:
    return Criterion("finding", finding=kind)


_LEVERS = (
    Lever(
        "high_crf",
        "encode",
        "Raise x264's CRF from 23 to 40",
        encode=Encode(crf=40),
        expect=_all("increase", *_CODING_ERRORS)
        | _all("decrease", "chroma_edge_dCr_over_dY", "psnr_y", *_SIZES),
        witnesses=(
            "coded_luma_edge_error",
            "flat_field_deviation",
            "encode_flicker_on_held_pixels",
            "video_stream_bytes",
        ),
        criterion=_families(3),
        advice="Add a scene with sharp edges that move over flat colour.",
    ),
    Lever(
        "disabled_aa",
        "render",
        "Turn the renderer's anti-aliasing off",
        knobs={"antialias": False},
        only_where_supported=True,
        expect=_edges("decrease", sizes="increase"),
        witnesses=_A_B_AND_F,
        criterion=_families(3),
        advice=_SLANTED_EDGES,
    ),
    Lever(
        "supersample",
        "render",
        "Render twice as large, and average each 2×2 block",
        supersample=2,
        match="exact",  # it is another anti-aliasing
        only_where_supported=True,
        expect=_edges("increase", sizes="decrease"),
        witnesses=_A_B_AND_F,
        criterion=_families(3),
        advice=_SLANTED_EDGES,
    ),
    Lever(
        "blur",
        "render",
        "Blur every frame with a 3×3 box",
        frame_filter=filters.box_blur,
        expect=_edges("increase", sizes="decrease"),
        witnesses=_A_B_AND_F,
        criterion=_families(3),
        advice=_SLANTED_EDGES,
    ),
    Lever(
        "step_hz",
        "render",
        "Hold every second frame",
        frame_filter=filters.hold_every_second_frame,
        expect=_all("decrease", "golden_identity")
        | _all("increase", "repeated_frame_fraction", "motion_judder"),
        witnesses=_B_AND_H,
        criterion=_families(2),
        advice=_STEADY_MOTION,
    ),
    Lever(
        "one_pixel",
        "render",
        "Change one pixel of one unpinned frame by one code value",
        frame_filter=filters.nudge_one_pixel,
        match="exact",
        expect={"golden_identity": "decrease"},
        criterion=_families(1),
        advice="Check that `ignore` leaves something to the gate.",
    ),
    Lever(
        "frozen",
        "render",
        "Show the first frame throughout",
        frame_filter=filters.repeat_the_first_frame,
        expect=_all("decrease", "golden_identity", "pinned_min_pairwise_changed_px")
        | _all("increase", "repeated_frame_fraction"),
        witnesses=_B_AND_H,
        criterion=_families(2),
        advice=_STEADY_MOTION,
    ),
    Lever(
        "wrong_matrix",
        "encode",
        "Encode BT.601 planes, and tag them BT.709",
        encode=Encode(matrix="bt601"),
        criterion=_finding("matrix_mismatch"),
        advice="A matrix shows only in flat, saturated colour, and not in thin lines or text. "
        "Add a scene with a patch of it.",
    ),
    Lever(
        "wrong_range",
        "encode",
        "Encode full-range planes, and tag them limited",
        encode=Encode(full_range=True),
        criterion=_finding("range_mismatch"),
        advice="Add a scene with a flat patch that is very dark or very light.",
    ),
    Lever(
        "dropped_frame",
        "encode",
        "Leave the middle frame out of the encode",
        encode=Encode(drop_middle_frame=True),
        criterion=_finding("frame_missing"),
        advice="Check that no scene accepts `frame_missing`.",
    ),
)

_DAMAGE: dict[DeliveryDamage, tuple[str, str]] = {
    "worse": ("worse_video", "Encode the scene's own video again at CRF 45"),
    "stamp": ("stamped_video", "Stamp a block on the scene's own video"),
    "retag": ("retagged_video", "Tag the scene's own video with another transfer curve"),
}
_ON_THE_DELIVERY = (
    Lever(
        name + "_after_bless" * after_bless,
        "encode",
        what + ", after a change of picture was blessed" * after_bless,
        delivery=damage,
        after_bless=after_bless,
        advice="Check what the scene accepts and ignores.",
    )
    for damage, (name, what) in _DAMAGE.items()
    for after_bless in (False, True)
)
_ON_THE_SOUND = (
    Lever("muted_sound", "encode", "Silence the scene's own sound", sound=SoundDamage(gain=0)),
    Lever(
        "late_sound",
        "encode",
        "Delay the scene's own sound by 21 ms, as a lost AAC delay does",
        sound=SoundDamage(delay=0.021),
    ),
    Lever(
        "quiet_sound",
        "encode",
        "Turn the scene's own sound down by 3 dB",
        sound=SoundDamage(gain=0.708),
        expect=_all("decrease", "loudness_lufs", "true_peak_dbtp"),
        witnesses=(),
    ),
)
_SMALL_CHANGES = (
    Lever(
        f"small_{kind}",
        "render",
        f"Plant {plant.words.format(plant.sizes[0])} in one unpinned frame",
        frame_filter=filters.planting(kind),
        match="visual",
        plant=kind,
        expect={"golden_identity": "decrease"},
        criterion=_families(1),
        advice="The scene's noise or texture hides it. Use more samples or a finer encode.",
    )
    for kind, plant in PLANTS.items()
)
LEVERS: dict[str, Lever] = {
    lever.name: lever for lever in (*_LEVERS, *_ON_THE_DELIVERY, *_ON_THE_SOUND, *_SMALL_CHANGES)
}
