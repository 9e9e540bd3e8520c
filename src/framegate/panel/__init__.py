"""The metrics. Each is declared beside the function that reads it from a tally of integers."""

from framegate.model.row import Declarations, Facts
from framegate.panel.encode_side import (
    ENCODE_METRICS,
    FLAT_SQUARE,
    FLAT_TOLERANCE,
    FLICKER_TOLERANCE,
    PERCEPTUAL_METRICS,
    RATE_METRICS,
    EncodeTally,
)
from framegate.panel.golden_side import GOLDEN_METRICS
from framegate.panel.metric import Metric
from framegate.panel.quality import QUALITY_METRICS
from framegate.panel.render_side import RENDER_METRICS, RenderTally
from framegate.panel.sound import SOUND_METRICS
from framegate.pixels.difference import SSIM_RADIUS
from framegate.pixels.masks import EDGE_THRESHOLD, LUMA_WEIGHTS, TRANSITION_TOLERANCE

METRICS: dict[str, Metric] = {
    **RENDER_METRICS,
    **GOLDEN_METRICS,
    **ENCODE_METRICS,
    **RATE_METRICS,
    **QUALITY_METRICS,
    **PERCEPTUAL_METRICS,
    **SOUND_METRICS,
}
TRIPWIRES = ("golden_identity",)


def declarations() -> Declarations:
    """Return the panel as a row declares it, before any lever's predictions."""
    declared = {name: metric.declaration for name, metric in METRICS.items()}
    tripwires = {name: declared.pop(name) for name in TRIPWIRES}
    return Declarations(declared, tripwires)


TOLERANCES: Facts = {
    "edge_flat_tol": TRANSITION_TOLERANCE,
    "flat_dev_tol": FLAT_TOLERANCE,
    "flicker_delta_tol": FLICKER_TOLERANCE,
    "luma_coefficients": list(LUMA_WEIGHTS),
    "ssim_radius": SSIM_RADIUS,
}


def masks_of(drawn: RenderTally, encoded: EncodeTally | None) -> dict[str, Facts]:
    """Describe each mask, with the number of pixels that it held where it was used."""
    masks: dict[str, Facts] = {
        "render_edge": {
            "operator": "central difference of full-range luma",
            "threshold": EDGE_THRESHOLD,
        },
        "edge": {"operator": "central difference of source Y", "threshold": EDGE_THRESHOLD},
        "ring": {"operator": "edge dilated 3x3, less edge"},
        "flat": {"operator": "no 4-neighbour RGB change in the square", "dilate_k": FLAT_SQUARE},
        "held": {"operator": "reference RGB equal in consecutive frames"},
    }
    masks["render_edge"]["edge_px"] = drawn.edge_px
    if encoded:
        masks["edge"]["edge_px"] = encoded.edge_px
        masks["ring"]["ring_px"] = encoded.ring_px
        masks["flat"]["flat_px"] = int(encoded.flat.sum())
        masks["held"]["held_px"] = int(encoded.flicker[0])
    return masks
