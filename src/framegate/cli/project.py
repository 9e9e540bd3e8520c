"""The commands that render a project."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from msgspec import structs
from typer import Argument, Option

import framegate
from framegate.cli.options import AsJson, Cache, Cluster, Jobs, Mutation, Root, Scenes, ShardOf
from framegate.cli.output import finish, progress, tell, tell_errors, width
from framegate.errors import FramegateError
from framegate.files import state_folder, write_atomically
from framegate.model.outcome import Outcome
from framegate.project.location import report_path

if TYPE_CHECKING:
    from framegate.model.results import CheckResult, ExamResult, RunResult

_FIRST_BLESS = 'framegate bless --reason "first look"'
_ROWS_PLOTTED = {True: 8, False: 40}  # a page that passes is rarely opened, so it must cost little


def init(
    folder: Annotated[Path, Argument(help="Where to write it.")] = Path(), as_json: AsJson = False
) -> None:
    """Write a starter framegate.toml."""
    from framegate.report.terminal import said

    path = framegate.init(folder)
    words = f"Wrote {path}. Point its scene at your frames, then run: {_FIRST_BLESS}"
    finish(Outcome.PASS, as_json, {"project": path}, lambda: [said(words)])


def bless(
    reason: Annotated[str, Option(help="What changed, and why that is right.")],
    scenes: Scenes = None,
    mutation: Annotated[str | None, Option(hidden=True)] = None,
    jobs: Jobs = None,
    cluster: Cluster = None,
    root: Root = None,
    as_json: AsJson = False,
) -> None:
    """Record today's render as the golden."""
    from framegate.report.terminal import bless_view

    with progress() as shown:
        result = framegate.bless(
            scenes or (),
            reason=reason,
            root=root,
            mutation=mutation,
            jobs=jobs,
            cluster=cluster,
            progress=shown,
        )
    finish(Outcome.PASS, as_json, result, lambda: bless_view(result))


def run(
    scenes: Scenes = None,
    out: Annotated[
        Path | None, Option(metavar="ROW", help="Write the row here, not in the ledger.")
    ] = None,
    mutation: Mutation = None,
    shard: ShardOf = None,
    jobs: Jobs = None,
    cluster: Cluster = None,
    cache: Cache = True,
    root: Root = None,
    as_json: AsJson = False,
) -> None:
    """Render, gate and measure; file a ledger row."""
    from framegate.ledger.codec import dump_row
    from framegate.report.terminal_panel import run_view

    with progress() as shown:
        result = framegate.run(
            scenes or (), root=root, out=out, mutation=mutation, shard=shard,
            jobs=jobs, cluster=cluster, cache=cache, progress=shown,
        )  # fmt: skip
    tell_errors(result.row.errors)
    _write_report(result, result)
    finish(
        result.outcome, as_json, as_json and dump_row(result.row), lambda: run_view(result, width())
    )


def check(
    scenes: Scenes = None,
    against: Annotated[
        str | None, Option(metavar="ROW_OR_REV", help="A row, or a git revision to render here.")
    ] = None,
    junit: Annotated[Path | None, Option(metavar="FILE", help="Write JUnit XML.")] = None,
    summary: Annotated[
        Path | None, Option(metavar="FILE", help="Write a Markdown summary.")
    ] = None,
    shard: ShardOf = None,
    jobs: Jobs = None,
    cluster: Cluster = None,
    cache: Cache = True,
    root: Root = None,
    as_json: AsJson = False,
) -> None:
    """For CI: run, compare with the baseline, file nothing."""
    from framegate.compare.check import explained
    from framegate.report import junit as junit_xml
    from framegate.report import summary as markdown
    from framegate.report.terminal_check import check_view

    with progress() as shown:
        result = framegate.check(
            scenes or (), root=root, against=against, shard=shard,
            jobs=jobs, cluster=cluster, cache=cache, progress=shown,
        )  # fmt: skip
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


def exam(
    levers: Annotated[
        list[str] | None, Argument(help="Levers; by default all.", show_default=False)
    ] = None,
    scene: Annotated[
        list[str] | None, Option(help="Examine only this scene. May be repeated.")
    ] = None,
    jobs: Jobs = None,
    cluster: Cluster = None,
    cache: Cache = True,
    root: Root = None,
    as_json: AsJson = False,
) -> None:
    """Pull each lever, and show that it is noticed."""
    from framegate.report.terminal_exam import exam_view

    with progress() as shown:
        result = framegate.exam(
            levers or (),
            root=root,
            scenes=scene or (),
            jobs=jobs,
            cluster=cluster,
            cache=cache,
            progress=shown,
        )
    _write_report(result, result.baseline)
    finish(result.outcome, as_json, _exam_document(result), lambda: exam_view(result, width()))


def demo(
    folder: Annotated[Path, Argument(help="A new or empty folder.")] = Path("framegate-demo"),
    painter: Annotated[
        Literal["svg", "pixi"], Option(help="resvg, or PixiJS in Chromium.")
    ] = "svg",
    as_json: AsJson = False,
) -> None:
    """Write an example project, and try everything on it."""
    from framegate.report.terminal_check import demo_view

    with progress() as shown:
        result = framegate.demo(folder, painter=painter, progress=shown)
    _write_report(result.mishap or result.exam, result.run)
    document = {
        "outcome": result.outcome,
        "folder": result.folder,
        "row": result.run.row,
        "exam": _exam_document(result.exam),
        "report": report_path(result.run.root),
    }
    finish(result.outcome, as_json, document, lambda: demo_view(result, width()))


def bisect(
    good: Annotated[str, Argument(help="A revision that is right.")],
    bad: Annotated[str, Argument(help="A later one that is not.")],
    scene: Annotated[str | None, Argument(help="The scene; by default any.")] = None,
    metric: Annotated[
        str | None, Option(metavar="NAME", help="Follow this metric, not the pixels.")
    ] = None,
    jobs: Jobs = None,
    root: Root = None,
    as_json: AsJson = False,
) -> None:
    """Find the commit that changed a scene or a metric."""
    from framegate.report.terminal import bisect_view

    with progress() as shown:
        result = framegate.bisect(
            good, bad, scene, metric=metric, root=root, jobs=jobs, progress=shown
        )
    finish(result.outcome, as_json, result, lambda: bisect_view(result))


def prune(
    delete: Annotated[bool, Option("--delete", help="Remove them.")] = False,
    root: Root = None,
    as_json: AsJson = False,
) -> None:
    """List the goldens of scenes and builds that are gone."""
    from framegate.report.terminal import prune_view

    with progress() as shown:
        result = framegate.prune(root=root, delete=delete, progress=shown)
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
