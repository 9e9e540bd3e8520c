"""The metrics. Each is declared beside the function that reads it from a tally of integers."""

from framegate.model.row import Declarations
from framegate.panel.encode_side import ENCODE_METRICS, RATE_METRICS
from framegate.panel.golden_side import GOLDEN_METRICS
from framegate.panel.metric import Metric
from framegate.panel.perceptual import PERCEPTUAL_METRICS
from framegate.panel.render_side import RENDER_METRICS

METRICS: dict[str, Metric] = {
    **RENDER_METRICS,
    **GOLDEN_METRICS,
    **ENCODE_METRICS,
    **RATE_METRICS,
    **PERCEPTUAL_METRICS,
}
TRIPWIRES = ("golden_identity",)


def declarations() -> Declarations:
    """Return the panel as a row declares it, before any lever's predictions."""
    declared = {name: metric.declaration for name, metric in METRICS.items()}
    tripwires = {name: declared.pop(name) for name in TRIPWIRES}
    return Declarations(declared, tripwires)
