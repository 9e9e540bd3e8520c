"""The commands that render a project."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from click import Choice, argument, command, option
from msgspec import structs

import framegate
from framegate.cli import options
from framegate.cli.output import finish, tell, tell_errors, width, with_progress
from framegate.errors import FramegateError
from framegate.files import state_folder, write_atomically
from framegate.model.outcome import Outcome
from framegate.project.location import report_path

if TYPE_CHECKING:
    from framegate.model.results import CheckResult, ExamResult, RunResult

_FIRST_BLESS = 'framegate bless --reason "first look"'
_ROWS_PLOTTED = {True: 8, False: 40}  # a page that passes is rarely opened, so it must cost little


@command()
@argument("folder", type=options.PATH, default=".")
@options.as_json
def init(folder: Path, as_json: bool) -> None:
    """Write a starter framegate.toml."""
    from framegate.report.terminal import said

    path = framegate.init(folder)
    words = f"Wrote {path}. Point its scene at your frames, then run: {_FIRST_BLESS}"
    finish(Outcome.PASS, as_json, {"project": path}, lambda: [said(words)])


@command()
@options.scenes
@option("--reason", required=True, help="What changed, and why that is right.")
@option("--mutation", hidden=True)
@options.jobs
@options.cluster
@options.root
@options.as_json
def bless(as_json: bool, **given: Any) -> None:
    """Record today's render as the golden."""
    from framegate.report.terminal import bless_view

    result = with_progress(framegate.bless, **given)
    finish(Outcome.PASS, as_json, result, lambda: bless_view(result))


@command()
@options.scenes
@options.out
@options.mutation
@options.shard
@options.means
@options.root
@options.as_json
def run(as_json: bool, **given: Any) -> None:
    """Render, gate and measure; file a ledger row."""
    from framegate.ledger.codec import dump_row
    from framegate.report.terminal_panel import run_view

    result = with_progress(framegate.run, **given)
    tell_errors(result.row.errors)
    _write_report(result, result)
    finish(
        result.outcome, as_json, as_json and dump_row(result.row), lambda: run_view(result, width())
    )


@command()
@options.scenes
@option("--against", metavar="ROW_OR_REV", help="A row, or a git revision to render here.")
@option("--junit", type=options.PATH, metavar="FILE", help="Write JUnit XML.")
@option("--summary", type=options.PATH, metavar="FILE", help="Write a Markdown summary.")
@options.shard
@options.means
@options.root
@options.as_json
def check(junit: Path | None, summary: Path | None, as_json: bool, **given: Any) -> None:
    """For CI: run, compare with the baseline, file nothing."""
    from framegate.compare.check import explained
    from framegate.report import junit as junit_xml
    from framegate.report import summary as markdown
    from framegate.report.terminal_check import check_view

    result = with_progress(framegate.check, **given)
    tell_errors(result.run.row.errors)
    _write_report(result, result.run)
    for path, text_of in ((junit, junit_xml.junit), (summary, markdown.summary)):
        if path:
            write_atomically(path, text_of(result).encode())
    document = structs.asdict(explained(result)) | {
        "baseline": result.baseline,
        "row": result.run.row,
    }
    finish(result.outcome, as_json, document, lambda: check_view(result))


@command()
@argument("levers", nargs=-1, metavar="[LEVER]...")
@option("--scene", "scenes", multiple=True, help="Examine only this scene. May be repeated.")
@options.means
@options.root
@options.as_json
def exam(as_json: bool, **given: Any) -> None:
    """Pull each lever, and show that it is noticed."""
    from framegate.report.terminal_exam import exam_view

    result = with_progress(framegate.exam, **given)
    _write_report(result, result.baseline)
    finish(result.outcome, as_json, _exam_document(result), lambda: exam_view(result, width()))


@command()
@argument("folder", type=options.PATH, default="framegate-demo")
@option("--painter", type=Choice(["svg", "pixi"]), default="svg", help="resvg, or PixiJS.")
@options.as_json
def demo(as_json: bool, **given: Any) -> None:
    """Write an example project, and try everything on it.

    FOLDER is new or empty; by default, framegate-demo.
    """
    from framegate.report.terminal_check import demo_view

    result = with_progress(framegate.demo, **given)
    _write_report(result.mishap or result.exam, result.run)
    document = {
        "outcome": result.outcome,
        "folder": result.folder,
        "row": result.run.row,
        "exam": _exam_document(result.exam),
        "report": report_path(result.run.root),
    }
    finish(result.outcome, as_json, document, lambda: demo_view(result, width()))


@command()
@argument("good")
@argument("bad")
@argument("scene", required=False)
@option("--metric", metavar="NAME", help="Follow this metric, not the pixels.")
@options.jobs
@options.root
@options.as_json
def bisect(as_json: bool, **given: Any) -> None:
    """Find the commit that changed a scene or a metric.

    GOOD is a revision that is right, and BAD a later one that is not.
    """
    from framegate.report.terminal import bisect_view

    result = with_progress(framegate.bisect, **given)
    finish(result.outcome, as_json, result, lambda: bisect_view(result))


@command()
@option("--delete", is_flag=True, help="Remove them.")
@options.root
@options.as_json
def prune(as_json: bool, **given: Any) -> None:
    """List the goldens of scenes and builds that are gone."""
    from framegate.report.terminal import prune_view

    result = with_progress(framegate.prune, **given)
    finish(Outcome.PASS, as_json, result, lambda: prune_view(result))


def _write_report(result: RunResult | CheckResult | ExamResult, run: RunResult) -> None:
    from framegate.compare.history import history

    try:
        state_folder(run.root)
        plotted = history(run.root, last=_ROWS_PLOTTED[result.outcome is Outcome.PASS])
        framegate.write_page(report_path(run.root), result, history=plotted)
    except FramegateError as error:  # the verdict stands without its page
        tell(f"no report: {error}")


def _exam_document(result: ExamResult) -> dict[str, object]:
    return {key: value for key, value in structs.asdict(result).items() if key != "baseline"}
