"""One metric of one scene: the reasons to refuse it, in order, and then its verdict."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from operator import attrgetter
from typing import Literal, TypedDict

from framegate.model.comparison import Direction, MetricComparison, Verdict
from framegate.model.row import Cell, Declaration, Prediction, SceneBlock, Value
from framegate.model.vocabulary import SOURCE_DIFFERS, WithheldReason

Sweep = dict[str, list[int]]  # label: [counted, of]

_HALF_A_LAST_DIGIT = 0.5e-6 + 1e-12  # a share is stored to six decimals


class SweepVerdict(TypedDict):
    state: Literal["stable", "unstable", "unknown"]
    rose: list[str]
    fell: list[str]


def readable_sweep(sweep: object) -> Sweep | None:
    """Return `sweep` if every cell is a `[counted, of]` that a measurement could give."""
    if isinstance(sweep, dict) and sweep and all(map(_possible, sweep.values())):
        return sweep
    return None


def sweep_verdict(
    before: object, after: object, *, shipped: str | None = None
) -> SweepVerdict | None:
    """Read the direction at each shared cell. Return None if neither side has a sweep."""
    if before is None and after is None:
        return None
    old, new = readable_sweep(before) or {}, readable_sweep(after) or {}
    # Cross-multiplied, so that no rounding decides a direction.
    growth = {
        label: new[label][0] * old[label][1] - old[label][0] * new[label][1]
        for label in sorted(old.keys() & new.keys())
    }
    if not growth or (shipped is not None and shipped not in growth):
        return SweepVerdict(state="unknown", rose=[], fell=[])
    rose = [label for label, grown in growth.items() if grown > 0]
    fell = [label for label, grown in growth.items() if grown < 0]
    return SweepVerdict(state="unstable" if rose and fell else "stable", rose=rose, fell=fell)


def sweep_flaw(sweep: object, shipped: str, value: float) -> str | None:
    """Say why a declared sweep cannot vouch for the value beside it."""
    if sweep is None:
        return "lacks its counts at other thresholds"
    if not (cells := readable_sweep(sweep)):
        return "has impossible counts at other thresholds"
    if shipped not in cells:
        return "lacks the count that its value comes from"
    counted, of = cells[shipped]
    if abs(counted / of - value) > _HALF_A_LAST_DIGIT:
        return "has counts that contradict its value"
    return None


def _possible(cell: object) -> bool:
    return (
        isinstance(cell, (list, tuple))
        and [type(count) for count in cell] == [int, int]
        and 0 <= cell[0] <= cell[1] != 0
    )


DECLARATION_KEYS = (
    "family", "side", "unit", "version", "reference", "optimum", "comparison_scope",
)  # fmt: skip
CROSS_CHECKED_FIELDS = ("family", "side", "comparison_scope", "reference")
SCORING_FIELDS = ("expect", "counts", "gate", "state")

GOLDEN_TRIPWIRE = "golden_identity"

_SIDE_OF_SCOPE = {"any_machine": "render", "machine": "encode"}
_DIRECTED = {"as_declared", "contrary", "regression", "improvement"}
_scoring = attrgetter(*SCORING_FIELDS)


@dataclass(frozen=True, slots=True)
class Reading:
    """A cell, with all else that its row says about it."""

    name: str
    cell: Cell
    declared: Declaration
    scene: SceneBlock


@dataclass(frozen=True, slots=True)
class Terms:
    """What holds for every metric of a scene."""

    refused_sides: frozenset[str]
    source_differs: bool
    lever: str | None = None
    lever_in_both_rows: bool = False


def direction_of(before: Value, after: Value) -> Direction:
    """Return the direction exactly: equal renders give equal numbers, so any change is real."""
    if before == after:
        return "no_change"
    return "increase" if after > before else "decrease"


def refused(refusal: str, detail: str) -> MetricComparison:
    return MetricComparison("refused", refusal=refusal, detail=detail)


def compare_metric(old: Reading, new: Reading, terms: Terms) -> MetricComparison:
    if detail := next(_disagreements(old, new, terms), None):
        return refused("declaration_changed", detail)
    scopes = {old.cell.comparison_scope, new.cell.comparison_scope}
    if not scopes <= _SIDE_OF_SCOPE.keys() or new.declared.side not in _SIDE_OF_SCOPE.values():
        return refused(
            "comparison_scope_unknown", "a row does not say whether it depends on the machine"
        )
    sides = {new.declared.side, *(_SIDE_OF_SCOPE[scope] for scope in scopes if scope)}
    if differing := sorted(sides & terms.refused_sides):
        return refused(
            "environment_differs",
            f"the rows differ in the software or machine of the {differing[0]}",
        )
    before, after = measured(old.cell), measured(new.cell)
    if before is None or after is None:
        return _not_measured(old.cell, new.cell)
    for which, reading, value in (("first", old, before), ("second", new, after)):
        grid = reading.declared.threshold_sweep
        if grid and (flaw := sweep_flaw(reading.cell.sweep, grid.shipped, value)):
            return refused("sweep_unusable", f"the {which} row {flaw}")
    return _compared(old, new, terms, before, after)


def measured(cell: Cell | None) -> Value | None:
    return cell.value if cell and cell.state == "measured" else None


def prediction_for(lever: str, *declarations: Declaration | None) -> Prediction | None:
    """Return the lever's prediction, from whichever row declares one."""
    predictions = (each.under_mutation.get(lever) for each in declarations if each)
    return next((prediction for prediction in predictions if prediction), None)


def _disagreements(old: Reading, new: Reading, terms: Terms) -> Iterator[str]:
    for key in DECLARATION_KEYS:
        if getattr(old.declared, key) != getattr(new.declared, key):
            yield f"the rows define the metric with a different {key.replace('_', ' ')}"
    grids = old.declared.threshold_sweep, new.declared.threshold_sweep
    if grids[0] and grids[1] and grids[0].shipped != grids[1].shipped:
        yield "the rows define the metric with a different threshold"
    if terms.lever is not None and terms.lever_in_both_rows:
        first, second = (prediction_for(terms.lever, each.declared) for each in (old, new))
        if (first and _scoring(first)) != (second and _scoring(second)):
            yield "the rows predict different things of the lever"
    for which, reading in (("first", old), ("second", new)):
        for fact in _stated_twice_and_unequal(reading):
            yield f"the {which} row disagrees with itself on {fact}, so it has been edited"
    if {type(measured(old.cell)), type(measured(new.cell))} in ({bool, int}, {bool, float}):
        yield "it is a number in one row and true or false in the other"


def _stated_twice_and_unequal(reading: Reading) -> Iterator[str]:
    cell, declared, scene = reading.cell, reading.declared, reading.scene
    for field in CROSS_CHECKED_FIELDS:
        if getattr(cell, field) not in (None, getattr(declared, field)):
            yield f"the {field}"
    if cell.under_mutation is not None and cell.under_mutation != declared.under_mutation:
        yield "a prediction"
    limit = scene.limits.get(reading.name)
    if limit and limit.value != measured(cell):
        yield "the value that its limit was held to"
    golden = scene.provenance.golden
    if reading.name == GOLDEN_TRIPWIRE and golden and cell.state == "measured":
        identical = golden.identical and not golden.changed_frames
        if golden.state != "measured" or identical != cell.value:
            yield "the golden gate"


def _not_measured(old: Cell, new: Cell) -> MetricComparison:
    before, after = measured(old), measured(new)
    absent = new if after is None else old
    return MetricComparison(
        "not_measured",
        coverage="lost" if before is not None else "still_absent" if after is None else "gained",
        before=before,
        after=after,
        gate=absent.gate,
        detail=absent.detail,
    )


def _compared(
    old: Reading, new: Reading, terms: Terms, before: Value, after: Value
) -> MetricComparison:
    direction = direction_of(before, after)
    if terms.lever is None:
        verdict, withheld_by = _plain_verdict(new.declared, direction, terms.source_differs)
    else:
        prediction = prediction_for(terms.lever, new.declared, old.declared)
        verdict, withheld_by = _predicted_verdict(prediction, direction)
    grid = new.declared.threshold_sweep or old.declared.threshold_sweep
    sweep = sweep_verdict(old.cell.sweep, new.cell.sweep, shipped=grid.shipped if grid else None)
    if sweep and sweep["state"] == "unstable" and verdict in _DIRECTED:
        verdict = "unstable"
    delta = None if isinstance(before, bool) else after - before
    relative = delta / abs(before) if delta is not None and before else math.inf
    return MetricComparison(
        "compared",
        before=before,
        after=after,
        delta=delta and _without_float_noise(delta),
        relative_delta=_without_float_noise(relative) if math.isfinite(relative) else None,
        direction=direction,
        verdict=verdict,
        gate=withheld_by,
        sweep=sweep["state"] if sweep else None,
    )


def _without_float_noise(number: float) -> float:
    return number if isinstance(number, int) else float(f"{number:.10g}")


def _plain_verdict(
    declared: Declaration, direction: Direction, source_differs: bool
) -> tuple[Verdict, WithheldReason | None]:
    if source_differs and declared.side == "encode" and declared.reference != "none":
        return "gated", SOURCE_DIFFERS  # its mask moved, so the number says nothing of the encoder
    if direction == "no_change":
        return "unchanged", None
    if declared.optimum.kind != "one_sided" or declared.optimum.expect is None:
        return "changed", None
    better = "decrease" if declared.optimum.expect == "minimize" else "increase"
    return "improvement" if direction == better else "regression", None


def _predicted_verdict(
    prediction: Prediction | None, direction: Direction
) -> tuple[Verdict, WithheldReason | None]:
    if prediction is None:
        return "no_prediction", None
    if prediction.expect is None or prediction.state == "gated":
        return "gated", prediction.gate
    if prediction.expect in ("no_change", "not_applicable"):
        return "as_declared" if direction == "no_change" else "unexpected_movement", None
    if direction == "no_change":
        return "did_not_move", None
    return "as_declared" if direction == prediction.expect else "contrary", None
