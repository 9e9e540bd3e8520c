"""A check, an exam and the demo that shows both, at a terminal."""

from collections import Counter
from collections.abc import Iterator

from msgspec.structs import replace
from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from framegate.compare import format_comparison
from framegate.model.outcome import Outcome
from framegate.model.results import CheckResult, DemoResult, ExamResult, LeverOutcome, LeverResult
from framegate.model.verdict import Problem
from framegate.model.wording import counted, listed
from framegate.project.location import report_path
from framegate.report.terminal import (
    MOST_COLUMNS,
    bless_view,
    headline,
    in_tables,
    led_by_outcome,
    near,
    said,
    table,
)
from framegate.report.terminal_panel import panels_of, run_view, tally
from framegate.report.text import BLESS_A_PROPOSAL, LEVER_KINDS, compared_with, smallest_caught


def check_text(result: CheckResult, *, verbose: bool = False) -> str:
    outcomes = (scene.outcome for scene in result.comparison.scenes.values())
    counts = tally(result.outcome, outcomes, result.run.row)
    heading = f"{result.outcome.upper()}: {counts}\n{compared_with(result)}"
    return format_comparison(result.comparison, heading=heading, verbose=verbose)


def check_view(result: CheckResult, width: int | None = None) -> Iterator[RenderableType]:
    """With a `width`, every metric is shown too."""
    yield led_by_outcome(result.outcome, check_text(_without_errors(result), verbose=bool(width)))
    yield from panels_of(result.run.row, width) if width else ()
    if (page := report_path(result.run.root)).exists():
        yield said(f"\nReport: {near(page)}")
    if result.proposal:
        advice = f"To bless this render on another machine, copy {near(result.proposal)} there"
        yield said(f"{advice} and run:\n  {BLESS_A_PROPOSAL}", "dim")


def _without_errors(result: CheckResult) -> CheckResult:
    """Only name the scenes whose errors went to standard error."""
    if not (names := list(result.run.row.errors)):
        return result
    told = Problem("scene_error", Outcome.ERROR, "could not be run; see the error above", [], names)
    others = [cause for cause in result.problems if cause.kind != "scene_error"]
    return replace(result, comparison=replace(result.comparison, causes=[told, *others]))


def demo_view(result: DemoResult, width: int) -> Iterator[RenderableType]:
    steps = {
        "framegate bless: accept today's frames as the right ones": bless_view(result.blessed),
        "framegate run: compare a new render with them, and measure it": run_view(
            result.run, width
        ),
        "framegate exam: break the scenes on purpose, to show that the checks notice": exam_view(
            result.exam, width
        ),
    }
    if result.mishap:
        steps["framegate check: on a copy in which the owl's beak grew"] = check_view(result.mishap)
    for title, view in steps.items():
        yield said(f"── {title}\n", "bold cyan")
        yield from (*view, "")
    yield said(
        f"The project is in {near(result.folder)}. Edit a scene there, and run `framegate check`."
    )
    yield said(f"See what changed: {near(report_path(result.run.root))}", "bold")


_STYLES: dict[LeverOutcome, str] = {
    "caught": "green",
    "missed": "red",
    "not_applied": "yellow",
    "unsupported": "dim",
}
_LEVER_WIDTH, _COLUMN_WIDTH = 16, 13
_MOST_MISSES = 4


def exam_view(result: ExamResult, width: int) -> Iterator[RenderableType]:
    if result.stopped:
        yield headline(result.outcome, "the exam stopped before it pulled a lever")
        yield said(result.stopped)
        yield said("Every scene must first pass, and render the same twice. Run: framegate check")
        return
    outcomes = Counter(lever.outcome for lever in result.levers.values())
    counts = ", ".join(f"{outcomes[each]} {_spaced(each)}" for each in _STYLES if outcomes[each])
    yield headline(result.outcome, f"{counted(len(result.levers), 'lever')}: {counts}")
    for grid in _grids(result, width):
        yield from ("", grid)
    yield ""
    for name, lever in sorted(result.levers.items(), key=lambda item: item[1].outcome != "caught"):
        yield from _account(name, lever)
    if result.unmoved_metrics:
        yield said(f"\nNo lever moved these metrics: {', '.join(result.unmoved_metrics)}.", "dim")


def _spaced(outcome: LeverOutcome) -> str:
    return outcome.replace("_", " ")


def _grids(result: ExamResult, width: int) -> Iterator[Table]:
    scenes = list(result.baseline.row.scenes)
    if len(scenes) > MOST_COLUMNS:
        grid = table("scenes per lever", *map(_spaced, _STYLES))
        for name, lever in result.levers.items():
            counts = Counter(scene.outcome for scene in lever.scenes.values())
            grid.add_row(said(name), *(str(counts[each]) for each in _STYLES))
        yield grid
        return
    for some in in_tables(scenes, (width - _LEVER_WIDTH) // _COLUMN_WIDTH):
        grid = table("lever", *some)
        for name, lever in result.levers.items():
            outcomes = (lever.scenes[scene].outcome for scene in some)
            grid.add_row(said(name), *(Text(_spaced(each), _STYLES[each]) for each in outcomes))
        yield grid


def _account(name: str, lever: LeverResult) -> Iterator[Text]:
    outcome = (_spaced(lever.outcome), _STYLES[lever.outcome])
    yield Text.assemble(
        said(name, "bold"), " ", outcome, said(f": {lever.what} ({LEVER_KINDS[lever.kind]})")
    )
    caught = [scene for scene in lever.scenes.values() if scene.outcome == "caught"]
    if witnesses := dict.fromkeys(witness for scene in caught for witness in scene.witnesses):
        yield said(f"  Seen by {', '.join(witnesses)}", "dim")
    yield from (said(f"  {sentence}") for sentence in smallest_caught(lever))
    if lever.outcome == "missed":
        misses: dict[str, list[str]] = {}
        for scene, each in lever.scenes.items():
            if each.outcome == "missed":
                misses.setdefault(each.detail or "", []).append(scene)
        for detail, scenes in list(misses.items())[:_MOST_MISSES]:
            yield said(f"  In {listed(scenes)}:")
            yield from (said(f"    {line}") for line in detail.splitlines())
        if untold := sum(map(len, list(misses.values())[_MOST_MISSES:])):
            yield said(f"  … and in {counted(untold, 'more scene')}; the report has them all")
    if lever.advice:
        yield said(f"  {lever.advice}")
