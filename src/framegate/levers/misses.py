"""Why a lever was missed, and what would make the exam catch it."""

from collections.abc import Iterable, Iterator

from framegate.compare.text import movement
from framegate.levers.lever import Lever
from framegate.model.comparison import Comparison, MetricComparison, SceneComparison
from framegate.model.row import Criterion
from framegate.model.wording import counted, listed, shown
from framegate.panel import METRICS

_PREDICTED = {"increase": "rise", "decrease": "fall"}
_MOVED = {"increase": "rose", "decrease": "fell"}


def why_missed(lever: Lever, scene: SceneComparison) -> str:
    """Return a line for each prediction that failed in a scene, with both of its values."""
    criterion = lever.declaration({}).criterion
    lines = [
        *_unmet(criterion, scene),
        *(_surprise(lever, name, metric) for name, metric in _failed(lever, scene)),
    ]
    return "\n".join(lines) or "The results with and without the lever could not be compared."


def advice_on_miss(lever: Lever, comparison: Comparison) -> str:
    """A built-in lever needs a scene that suits it. For any other, the numbers say what to do."""
    if lever.advice:
        return lever.advice
    missed = {name: each for name, each in comparison.scenes.items() if each.outcome != "pass"}
    if not missed:
        return "Check the names in the lever's `scenes`."
    nearest = min(missed, key=lambda name: len(list(_failed(lever, missed[name]))))
    scene = missed[nearest]
    mends = [_on_prediction(lever, *each, scene) for each in _failed(lever, scene)]
    return " ".join(dict.fromkeys(mends)) or _on_passing(lever, nearest, scene)


def _failed(lever: Lever, scene: SceneComparison) -> Iterator[tuple[str, MetricComparison]]:
    for name, metric in scene.metrics.items():
        predicted = lever.prediction(name) if name in METRICS else None
        counts = predicted and predicted.counts and metric.verdict != "as_declared"
        if counts or metric.verdict == "unexpected_movement":
            yield name, metric


def _unmet(criterion: Criterion, scene: SceneComparison) -> Iterator[str]:
    if criterion.kind == "families":
        seen = len({METRICS[name].declaration.family for name in scene.witnesses})
        if seen < (needed := criterion.families or 0):
            kinds = counted(needed, "kind")
            yield f"{kinds} of metric had to move as predicted, and {seen or 'none'} did."
    elif criterion.kind == "finding" and not scene.witnesses:
        yield f"The lever was predicted to cause the fault {criterion.finding}, but none was found."
    elif criterion.kind == "check_fails" and not scene.witnesses:
        yield "The lever was predicted to fail the check, but nothing new failed."


def _surprise(lever: Lever, name: str, metric: MetricComparison) -> str:
    predicted = _PREDICTED.get(lever.expect.get(name, ""), "stay the same")
    if metric.state != "compared":
        happened = f"it was not measured ({(metric.detail or metric.gate or '').rstrip('.')})"
    elif metric.verdict == "unstable":
        happened = f"it rose at some thresholds and fell at others: {movement(metric)}"
    elif metric.direction in _MOVED:
        happened = f"it {_MOVED[metric.direction]}: {movement(metric)}"
    else:
        happened = f"it was {shown(metric.before)} both with and without the lever"
    return f"{name} was predicted to {predicted}, but {happened}."


def _on_prediction(
    lever: Lever, name: str, metric: MetricComparison, scene: SceneComparison
) -> str:
    if metric.verdict == "unexpected_movement" and name not in lever.expect:
        return 'The lever changes more than the encode. Give it side = "render".'
    if metric.verdict in ("contrary", "unexpected_movement"):
        return (
            "If the lever makes the change that you meant, "
            f'write {name} = "{metric.direction}" in its `expect`.'
        )
    if metric.state != "compared":
        return f"Give the scene what {name} needs to be measured, or take it out of `expect`."
    others = _moved(each for each in scene.metrics.items() if each[0] != name)
    instead = [f'{other} = "{each.direction}"' for other, each in others[:3]]
    otherwise = f"predict a metric that moved: {listed(instead)}" if others else "remove `expect`"
    return f"{name} does not show this change. Add a scene in which it would, or {otherwise}."


def _on_passing(lever: Lever, scene_name: str, scene: SceneComparison) -> str:
    """Advise on a change that the check lets through."""
    moved = [each for each in _moved(scene.metrics.items()) if not _improved(*each)]
    if lever.side == "render":
        advice = (
            "The frames changed, and the check let that pass. "
            "Look at the scene's `ignore`, `match` and `accept`"
        )
    else:
        advice = "The video changed too little to fail the check. Make the lever stronger"
    if not moved:
        return f"{advice}."
    name, metric = moved[0]
    bound = "max" if metric.direction == "increase" else "min"
    halfway = round(((metric.before or 0) + (metric.after or 0)) / 2, 7)
    return (
        f"{advice}, or add a limit that it breaks. {name} went {movement(metric)}, "
        f"so {shown(scene_name)} could have: limits = {{ {name} = {{ {bound} = {halfway} }} }}"
    )


def _improved(name: str, metric: MetricComparison) -> bool:
    """A limit should not forbid a gain."""
    wanted = "minimize" if metric.direction == "decrease" else "maximize"
    return METRICS[name].declaration.optimum.expect == wanted


def _moved(
    metrics: Iterable[tuple[str, MetricComparison]],
) -> list[tuple[str, MetricComparison]]:
    """Return the numbers that moved one way, the greatest change first."""
    moved = [
        (name, metric)
        for name, metric in metrics
        if metric.judged and metric.delta and metric.sweep != "unstable"
    ]
    return sorted(moved, key=lambda item: -abs(item[1].relative_delta or 0))
