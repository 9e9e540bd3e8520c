"""A comparison in words: the outcome, each cause once, and the command to run next."""

from collections import Counter
from collections.abc import Iterable, Iterator

from framegate.model.comparison import Comparison, MetricComparison
from framegate.model.outcome import Outcome
from framegate.model.verdict import Problem
from framegate.model.wording import counted, listed, percent, shown, untold

_MOST_CAUSES = 30
_REFUSALS = {"environment_differs", "scene_differs", "metric_refused"}
_SIZED = {"regression", "unstable", "unexpected_movement"}
_MARKS = {Outcome.ERROR: "!", Outcome.FAIL: "✗", Outcome.INCONCLUSIVE: "?", Outcome.PASS: "·"}


def format_comparison(comparison: Comparison, *, heading: str = "", verbose: bool = True) -> str:
    """Return plain text that is safe to print. Only `verbose` lists what merely moved."""
    causes = sorted(comparison.causes, key=lambda cause: cause.kind not in _REFUSALS)
    if len(causes) > _MOST_CAUSES:  # refusals must not crowd out a failure
        causes = comparison.causes
    told = [line for cause in causes[:_MOST_CAUSES] for line in _cause_lines(comparison, cause)]
    told += untold(causes, _MOST_CAUSES)
    paragraphs = [
        [heading or headline(comparison)],
        told,
        [
            line
            for title, lines in other_movement(comparison, verbose=verbose)
            for line in _under(title, lines)
        ],
        [f"Note: {caveat}." for caveat in comparison.caveats],
        [f"{comparison.advice}:", f"  {comparison.next_command}"] * bool(comparison.next_command),
    ]
    return "\n\n".join("\n".join(lines) for lines in paragraphs if lines)


def headline(comparison: Comparison) -> str:
    scenes = comparison.scenes.values()
    verdicts = Counter(m.verdict for scene in scenes for m in scene.metrics.values() if m.judged)
    extent, among = (
        f"{counted(verdicts.total(), 'value')} compared",
        counted(len(scenes), "scene"),
    )
    if comparison.mutation is not None:
        caught = f"caught in {len(comparison.criterion_met_on)} of {among}"
        summary = f"lever {shown(comparison.mutation)} {caught}; {extent}"
    elif not scenes:
        summary = "the two rows have no scene in common"
    else:
        moved = [counted(verdicts[v], v) for v in ("regression", "improvement") if verdicts[v]]
        moved += [f"{verdicts[v]:,} {v}" for v in ("changed", "unstable") if verdicts[v]]
        summary = f"{extent} in {among}"
        if verdicts:
            summary += f": {', '.join(moved) or 'none changed'}"
        if blessed := sum(scene.blessed_again is not None for scene in scenes):
            summary += f"; {counted(blessed, 'scene')} blessed again"
    return f"{comparison.outcome.upper()}: {summary}"


def movement(metric: MetricComparison) -> str:
    """Write a change with its size: `0.4 → 3.6 (+800%)`."""
    text = f"{shown(metric.before)} → {shown(metric.after)}"
    return f"{text} ({percent(metric.relative_delta)})" if metric.relative_delta else text


def particulars(comparison: Comparison, cause: Problem, scenes: Iterable[str]) -> list[str]:
    """Return the lines that go under a cause: the size of each movement, or the metrics' names."""
    if cause.kind in _SIZED:
        return _largest_moves(comparison, cause.kind, scenes)
    named = cause.metrics and not cause.title  # a problem of one scene names its own
    return [listed(cause.metrics, 4)] if named else cause.lines


def _cause_lines(comparison: Comparison, cause: Problem) -> list[str]:
    where = f"{listed(cause.scenes)}: " if cause.scenes else ""
    title = f"{_MARKS[cause.outcome]} {where}{cause.detail}"
    return _under(title, particulars(comparison, cause, cause.scenes))


def _under(title: str, lines: list[str]) -> list[str]:
    return [title, *(f"    {line}" for line in lines)]


def other_movement(comparison: Comparison, *, verbose: bool) -> Iterator[tuple[str, list[str]]]:
    """Yield what moved without deciding the outcome, as titles with their lines."""
    titles = {
        "improvement": "Better",
        "changed": "Changed, neither better nor worse",
        "contrary": "Moved against the prediction",
    }
    for verdict, title in titles.items():
        told = verbose or verdict != "changed"
        if told and (lines := _largest_moves(comparison, verdict, comparison.scenes)):
            yield f"{title}:", lines


def _largest_moves(comparison: Comparison, verdict: str, scenes: Iterable[str]) -> list[str]:
    """Give each metric one line, from the scene in which it moved most."""
    moves: dict[str, dict[str, MetricComparison]] = {}
    for scene in scenes:
        for name, metric in comparison.scenes[scene].metrics.items():
            if metric.verdict == verdict:
                moves.setdefault(shown(name), {})[scene] = metric
    width = max(map(len, moves), default=0)
    lines = []
    for name, by_scene in sorted(moves.items()):
        scene, metric = max(by_scene.items(), key=lambda item: magnitude(item[1]))
        others = f", where it moved most of {len(by_scene):,} scenes" if len(by_scene) > 1 else ""
        lines.append(f"{name:<{width}}  {movement(metric)} in {shown(scene)}{others}")
    return lines


def magnitude(metric: MetricComparison) -> float:
    return float("inf") if metric.relative_delta is None else abs(metric.relative_delta)
