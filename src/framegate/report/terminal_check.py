"""A check, an exam and the demo that shows both, at a terminal."""

from collections import Counter
from collections.abc import Iterator

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from framegate.compare import format_comparison
from framegate.model.outcome import Outcome
from framegate.model.results import CheckResult, DemoResult, ExamResult, LeverOutcome, LeverResult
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
from framegate.report.text import LEVER_KINDS, PROPOSAL_ADVICE


def check_text(result: CheckResult, *, verbose: bool = False) -> str:
    outcomes = Counter(scene.outcome for scene in result.comparison.scenes.values())
    outcomes[Outcome.ERROR] += len(result.run.row.errors)
    heading = f"{result.outcome.upper()}: {tally(outcomes)}\nHeld to: {result.baseline}"
    return format_comparison(result.comparison, heading=heading, verbose=verbose)


def check_view(result: CheckResult, width: int | None = None) -> Iterator[RenderableType]:
    """With a `width`, every metric is shown too."""
    yield led_by_outcome(result.outcome, check_text(result, verbose=bool(width)))
    yield from panels_of(result.run.row, width) if width else ()
    if (page := report_path(result.run.root)).exists():
        yield said(f"\nReport: {near(page)}")
    if result.proposal:
        yield said(f"Proposal: {near(result.proposal)}. {PROPOSAL_ADVICE}", "dim")


def demo_view(result: DemoResult, width: int) -> Iterator[RenderableType]:
    steps = {
        "framegate bless: record the pixels": bless_view(result.blessed),
        "framegate run: gate and measure them": run_view(result.run, width),
        "framegate exam: prove that the checks can fail": exam_view(result.exam, width),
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
        yield headline(result.outcome, "no lever was pulled, since the baseline is unfit")
        yield said(result.stopped)
        yield said("The exam needs a render that repeats and passes its gate. Run: framegate run")
        return
    outcomes = Counter(lever.outcome for lever in result.levers.values())
    tally = ", ".join(f"{outcomes[each]} {each}" for each in _STYLES if outcomes[each])
    yield headline(result.outcome, f"{counted(len(result.levers), 'lever')}: {tally}")
    for grid in _grids(result, width):
        yield from ("", grid)
    yield ""
    for name, lever in result.levers.items():
        yield from _account(name, lever)
    if result.unmoved_metrics:
        yield said(f"\nNo lever moved: {', '.join(result.unmoved_metrics)}.", "dim")


def _grids(result: ExamResult, width: int) -> Iterator[Table]:
    scenes = list(result.baseline.row.scenes)
    if len(scenes) > MOST_COLUMNS:
        grid = table("scenes per lever", *_STYLES)
        for name, lever in result.levers.items():
            counts = Counter(scene.outcome for scene in lever.scenes.values())
            grid.add_row(said(name), *(str(counts[each]) for each in _STYLES))
        yield grid
        return
    for some in in_tables(scenes, (width - _LEVER_WIDTH) // _COLUMN_WIDTH):
        grid = table("lever", *some)
        for name, lever in result.levers.items():
            outcomes = (lever.scenes[scene].outcome for scene in some)
            grid.add_row(said(name), *(Text(outcome, _STYLES[outcome]) for outcome in outcomes))
        yield grid


def _account(name: str, lever: LeverResult) -> Iterator[Text]:
    outcome = (lever.outcome, _STYLES[lever.outcome])
    yield Text.assemble(
        said(name, "bold"), " ", outcome, said(f": {lever.what} ({LEVER_KINDS[lever.kind]})")
    )
    caught = [scene for scene in lever.scenes.values() if scene.outcome == "caught"]
    if witnesses := dict.fromkeys(witness for scene in caught for witness in scene.witnesses):
        yield said(f"  witnesses: {', '.join(witnesses)}", "dim")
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
