"""A check, and the demo that ends with one, at a terminal."""

from collections.abc import Iterator

from rich.console import RenderableType

from framegate.compare import format_comparison
from framegate.compare.check import explained
from framegate.model.results import CheckResult, DemoResult
from framegate.project.location import report_path
from framegate.report.terminal import bless_view, led_by_outcome, near, said
from framegate.report.terminal_exam import exam_view
from framegate.report.terminal_panel import run_view


def check_view(result: CheckResult) -> Iterator[RenderableType]:
    first, rest = format_comparison(explained(result)).split("\n", 1)
    context = f"Baseline: {result.baseline}\nReport: {near(report_path(result.run.root))}"
    yield led_by_outcome(result.outcome, f"{first}\n{context}\n{rest}")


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
