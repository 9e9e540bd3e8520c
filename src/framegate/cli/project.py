"""The commands that render a project."""

from pathlib import Path
from typing import Literal, Unpack

from click import Choice, argument, command, option
from msgspec import structs

import framegate
from framegate.cli import options
from framegate.cli.output import finish, progress, tell, tell_errors, width
from framegate.errors import FramegateError
from framegate.files import discard, state_folder, write_atomically
from framegate.model.outcome import Outcome
from framegate.project.location import find_root, options_to_find, proposal_path, report_path
lazy from framegate.compare.history import history
lazy from framegate.ledger.codec import dump_row
lazy from framegate.model.results import CheckResult, ExamResult, RunResult
lazy from framegate.report import ci
lazy from framegate.report.terminal import bisect_view, bless_view, prune_view
lazy from framegate.report.terminal_check import check_view, demo_view, exam_view
lazy from framegate.report.terminal_init import init_view
lazy from framegate.report.terminal_panel import run_view

_ROWS_PLOTTED = {True: 8, False: 40}  # a page that passes is rarely opened, so it must cost little


@command()
@argument("folder", type=options.PATH, default=".")
@option("--ci", type=Choice(["github"]), help="Also write a workflow that checks pull requests.")
@options.as_json
def init(folder: Path, ci: Literal["github"] | None, as_json: bool) -> None:
    """Find your project's scenes, and write framegate.toml.

    It knows Remotion, Manim and HyperFrames projects, and otherwise looks for animated web pages,
    Lottie files, folders of frames and videos. It runs the project's code to list its scenes, and
    overwrites no file. FOLDER is the project's folder; by default, the current one.
    """
    result = framegate.init(folder, ci=ci, say=tell)
    to_find = options_to_find(result.project.resolve())
    finish(result.outcome, as_json, result, lambda: init_view(result, to_find))


@command()
@options.scenes
@option("--reason", required=True, help="What changed, and why that is right.")
@option("--allow-worse", is_flag=True, help="Accept a video that is worse than the blessed one.")
@option(
    "--from",
    "proposal",
    type=options.PATH,
    metavar="FILE",
    help="Accept what a check rendered elsewhere, from its proposal.zip.",
)
@option("--mutation", hidden=True)
@options.jobs
@options.cluster
@options.root
@options.as_json
def bless(
    reason: str,
    allow_worse: bool,
    proposal: Path | None,
    mutation: str | None,
    as_json: bool,
    **given: Unpack[options.Scenes],
) -> None:
    """Accept how the scenes look and sound today.

    This writes goldens/, which you commit. Later checks compare with it.
    """
    with progress() as shown:
        result = framegate.bless(
            reason=reason,
            allow_worse=allow_worse,
            proposal=proposal,
            mutation=mutation,
            progress=shown,
            **given,
        )
    finish(result.outcome, as_json, result, lambda: bless_view(result))


@command()
@options.scenes
@options.out
@options.mutation
@options.shard
@options.measuring
@options.root
@options.as_json
def run(
    out: Path | None,
    mutation: str | None,
    shard: str | None,
    as_json: bool,
    **given: Unpack[options.Measuring],
) -> None:
    """Check the scenes, and save their metrics in ledger/."""
    discard(report_path(find_root(given["root"])))
    with progress() as shown:
        result = framegate.run(out=out, mutation=mutation, shard=shard, progress=shown, **given)
    tell_errors(result.row.errors)
    _write_report(result, result)
    finish(
        result.outcome, as_json, as_json and dump_row(result.row), lambda: run_view(result, width())
    )


@command()
@options.scenes
@option(
    "--against",
    metavar="ROW_OR_REV",
    help="Also compare with a git revision, or with a file that `run` saved.",
)
@option("--junit", type=options.PATH, metavar="FILE", help="Write the results as JUnit XML.")
@option(
    "--summary", type=options.PATH, metavar="FILE", help="Add a summary in Markdown to this file."
)
@option("--verbose", "-v", is_flag=True, help="Show every metric too.")
@options.shard
@options.measuring
@options.root
@options.as_json
def check(
    against: str | None,
    junit: Path | None,
    summary: Path | None,
    verbose: bool,
    shard: str | None,
    as_json: bool,
    **given: Unpack[options.Measuring],
) -> None:
    """Render the scenes, and compare them with what you blessed."""
    root = find_root(given["root"])
    discard(report_path(root), proposal_path(root), junit, summary and ci.earlier_summary(summary))
    with progress() as shown:
        result = framegate.check(against=against, shard=shard, progress=shown, **given)
    tell_errors(result.run.row.errors)
    _write_report(result, result.run)
    if junit:
        write_atomically(junit, ci.junit(result).encode())
    if summary:
        ci.write_summary(summary, result)
    document = structs.asdict(result.comparison) | {
        "baseline": result.baseline,
        "row": result.run.row,
        "proposal": result.proposal,
    }
    finish(
        result.outcome, as_json, document, lambda: check_view(result, width() if verbose else None)
    )


@command()
@argument("levers", nargs=-1, metavar="[LEVER]...")
@option(
    "--scene",
    "scenes",
    multiple=True,
    metavar="NAME",
    help="Examine only this scene. May be repeated.",
)
@options.measuring
@options.root
@options.as_json
def exam(levers: tuple[str, ...], as_json: bool, **given: Unpack[options.Measuring]) -> None:
    """Damage the scenes on purpose, to show that the checks notice.

    A LEVER is one kind of damage. By default, all that apply are tried. Your files are not changed.
    """
    discard(report_path(find_root(given["root"])))
    with progress() as shown:
        result = framegate.exam(levers, progress=shown, **given)
    _write_report(result, result.baseline)
    finish(result.outcome, as_json, _exam_document(result), lambda: exam_view(result, width()))


@command()
@argument("folder", type=options.PATH, default="framegate-demo")
@option(
    "--painter",
    type=Choice(["svg", "pixi"]),
    default="svg",
    help="Draw the scenes as SVG, or with PixiJS in Chromium.",
)
@options.as_json
def demo(folder: Path, painter: Literal["svg", "pixi"], as_json: bool) -> None:
    """Write an example project, and try everything on it.

    FOLDER must be new or empty. By default, it is framegate-demo.
    """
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


@command()
@argument("good")
@argument("bad")
@argument("scene", required=False)
@option(
    "--metric",
    metavar="NAME",
    help="Find where this metric got worse, not where the picture changed.",
)
@options.jobs
@options.root
@options.as_json
def bisect(
    good: str,
    bad: str,
    scene: str | None,
    metric: str | None,
    as_json: bool,
    **given: Unpack[options.Where],
) -> None:
    """Find the commit that changed a scene or a metric.

    GOOD is a git revision that is right, and BAD is a later one that is wrong.
    """
    with progress() as shown:
        result = framegate.bisect(good, bad, scene, metric=metric, progress=shown, **given)
    finish(result.outcome, as_json, result, lambda: bisect_view(result))


@command()
@option("--delete", is_flag=True, help="Delete the goldens that are listed.")
@option("--keep-builds", is_flag=True, help="Keep the goldens of other versions of a renderer.")
@options.root
@options.as_json
def prune(delete: bool, keep_builds: bool, root: Path | None, as_json: bool) -> None:
    """List the goldens of removed scenes and old renderers."""
    with progress() as shown:
        result = framegate.prune(root=root, delete=delete, keep_builds=keep_builds, progress=shown)
    finish(result.outcome, as_json, result, lambda: prune_view(result))


def _write_report(result: RunResult | CheckResult | ExamResult, run: RunResult) -> None:
    try:
        state_folder(run.root)
        plotted = history(run.root, last=_ROWS_PLOTTED[result.outcome is Outcome.PASS], today=run)
        framegate.write_page(report_path(run.root), result, history=plotted)
    except FramegateError as error:  # the verdict stands without its page
        tell(f"the report could not be written: {error}")


def _exam_document(result: ExamResult) -> dict[str, object]:
    return {key: value for key, value in structs.asdict(result).items() if key != "baseline"}
