"""What got worse along one scene's rows, and whether a later row mended it."""

from dataclasses import dataclass, field

from framegate.compare.causes import changes_in_words, with_verdict
from framegate.compare.scene_pair import ScenePair
from framegate.compare.text import magnitude, movement
from framegate.model.history import Point, Setback
from framegate.model.outcome import Outcome
from framegate.model.row import SceneBlock
from framegate.model.verdict import OF_THE_DELIVERY, Problem
from framegate.model.wording import one_line


@dataclass
class Worsening:
    """A setback whose end is not known yet: worse metrics, or else one failure of the scene."""

    row: str
    previous_row: str | None
    why: str
    lines: list[str]
    metrics: list[str] = field(default_factory=list)
    can_bisect: bool = False
    mended_in: str | None = None


class Worsenings:
    """Follows one scene from row to row. With `metrics`, only what concerns those is kept."""

    def __init__(self, metrics: frozenset[str]) -> None:
        self.found: list[Worsening] = []
        self._metrics = metrics
        self._failing: dict[tuple[str, ...], Worsening] = {}
        self._previous_row: str | None = None

    def extend(self, row: str, scene: SceneBlock, pair: ScenePair | None) -> None:
        regressions = with_verdict(pair, "regression") if pair else []
        worse = [name for name in regressions if self._wanted([name])]
        if pair and worse:
            worse.sort(key=lambda name: -magnitude(pair.metrics[name]))
            lines = [f"{name}: {movement(pair.metrics[name])}" for name in worse]
            self.found.append(Worsening(row, self._previous_row, _why(pair), lines, worse))
        problems = scene.problems
        failures = {
            _identity(problem): problem
            for problem in problems
            if problem.outcome is Outcome.FAIL and self._wanted(problem.metrics)
        }
        judged = all(problem.outcome is not Outcome.INCONCLUSIVE for problem in problems)
        for ended in self._failing.keys() - failures.keys() if judged else ():
            self._failing.pop(ended).mended_in = row
        for identity, problem in failures.items():
            told = worse and problem.kind == "delivery_worse"  # the metrics say it in full
            if identity not in self._failing:
                begun = Worsening(row, self._previous_row, problem.detail, problem.lines)
                begun.can_bisect = problem.kind in ("golden_mismatch", "sound_changed")
                self._failing[identity] = begun
                self.found += [] if told else [begun]
        self._previous_row = row

    def _wanted(self, metrics: list[str]) -> bool:
        return not self._metrics or not self._metrics.isdisjoint(metrics)


def setback_of(scene: str, worsening: Worsening, lines: dict[str, list[Point]]) -> Setback:
    """Metrics are mended once all of them are back where they were, or better, and stay so."""
    begun = scene, worsening.row, worsening.why, worsening.lines
    if not worsening.metrics:
        mended_in = worsening.mended_in
        return Setback(
            *begun, "mended" if mended_in else "standing", worsening.previous_row, mended_in
        )
    courses = [_course(lines[name], worsening.row) for name in worsening.metrics]
    unmended = [broken for recovery, broken in courses if recovery is None]
    if unmended:
        return Setback(*begun, "unknown" if all(unmended) else "standing", worsening.previous_row)
    recoveries = {recovery.row for recovery, _ in courses if recovery}
    rows = (point.row for name in worsening.metrics for point in reversed(lines[name]))
    last = next(row for row in rows if row in recoveries)
    return Setback(*begun, "mended", worsening.previous_row, last)


def _course(points: list[Point], row: str) -> tuple[Point | None, bool]:
    """Return the point from which a metric stays recovered, and whether its line then breaks."""
    start = next(place for place, point in enumerate(points) if point.row == row)
    good, recovery = points[start - 1].value, None
    rose = points[start].value > good
    for point in points[start + 1 :]:
        if not point.comparable_with_previous:
            return recovery, True
        worse = point.value > good if rose else point.value < good
        recovery = None if worse else recovery or point
    return recovery, False


def _identity(problem: Problem) -> tuple[str, ...]:
    """What stays the same for as long as one failure lasts, although its numbers move."""
    if problem.kind == "fault":
        return problem.kind, problem.title
    named = problem.kind in ("limit_broken", "sound_changed", *OF_THE_DELIVERY)
    return problem.kind, *(problem.metrics if named else ())


def _why(pair: ScenePair) -> str:
    if pair.settings_changed:
        why = f"the encoder's settings changed: {changes_in_words(pair.settings_changed)}"
    elif pair.source_differs:
        why = "the picture changed"
    else:
        why = "the frames are the same, but the video that was made of them changed"
    blessed = pair.blessed_again
    return why if blessed is None else f'{why} (blessed as "{one_line(blessed)}")'
