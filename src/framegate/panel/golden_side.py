"""Family B: the golden gate's result, as readings."""

from typing import Any, NamedTuple

from framegate.model.row import Cell, GoldenReport
from framegate.panel.metric import GUARD, Metrics

GOLDEN_METRICS = Metrics("render")


class GoldenTally(NamedTuple):
    report: GoldenReport
    closest_pins: tuple[int, str, str] | None  # the pixels by which they differ, and their keys


def golden_cells(tally: GoldenTally) -> dict[str, Cell]:
    report = tally.report
    if report.state == "measured":
        return GOLDEN_METRICS.measured(tally)
    detail = report.detail if report.state == "unavailable" else None
    cells = GOLDEN_METRICS.withheld(report.state, gate=report.gate, detail=detail)
    if tally.closest_pins:  # it needs no golden
        name = pinned_min_pairwise_changed_px.__name__
        cells[name] = GOLDEN_METRICS[name].measured(tally)
    return cells


def _worst_change(tally: GoldenTally) -> dict[str, Any]:
    changes = tally.report.changes
    return {
        "changed_px": max((change.changed_px for change in changes), default=0),
        "max_delta": max((change.max_delta for change in changes), default=0),
    }


@GOLDEN_METRICS.declare(
    "B", "boolean", GUARD,
    "Every frame equals the blessed one, pixel for pixel. A visual match allows noise.",
    extras=_worst_change,
)  # fmt: skip
def golden_identity(tally: GoldenTally) -> bool | None:
    return tally.report.identical


@GOLDEN_METRICS.declare(
    "B", "ssim", GUARD,
    "How alike the least alike 7×7 patch of a pinned frame is to its golden; 1 is equal.",
    lacking="a pinned frame is missing, or is not of its golden's size", extras=_worst_change,
)  # fmt: skip
def min_ssim_win8_vs_golden(tally: GoldenTally) -> float | None:
    report = tally.report
    scores = [each.min_ssim_win8 for each in report.changes if each.min_ssim_win8 is not None]
    if len(scores) < len(set(report.pinned) & set(report.changed_frames)):
        return None
    return min(scores, default=1.0)


@GOLDEN_METRICS.declare(
    "B", "px", GUARD,
    "The fewest pixels by which two pinned frames differ. Near 0, they test one picture twice.",
    lacking="fewer than two frames are pinned",
    extras=lambda tally: {"closest_pair": tally.closest_pins[1:]},
)  # fmt: skip
def pinned_min_pairwise_changed_px(tally: GoldenTally) -> int | None:
    return tally.closest_pins[0] if tally.closest_pins else None
