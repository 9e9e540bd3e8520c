"""The commands that work on rows alone."""

import os
import sys
import webbrowser
from pathlib import Path

from click import argument, command, option
from click.exceptions import Exit

import framegate
from framegate.cli import options
from framegate.cli.output import finish, print_bytes, tell, tell_errors, width
from framegate.errors import ComparisonError, FramegateError
from framegate.model.outcome import Outcome
from framegate.model.wording import counted
from framegate.project.location import find_root, last_row_path, report_path
lazy from framegate.compare import format_comparison
lazy from framegate.compare.history import history as history_of
lazy from framegate.ledger.codec import dump_row, load_row
lazy from framegate.ledger.merge import merge as merged
lazy from framegate.ledger.store import deliver_row, read_ledger
lazy from framegate.model.results import RunResult
lazy from framegate.report.history import history_csv, history_table
lazy from framegate.report.terminal import led_by_outcome, said
lazy from framegate.report.terminal_panel import run_view


@command()
@argument("before", type=options.PATH, required=False)
@argument("after", type=options.PATH, required=False)
@options.mutation
@options.root
@options.as_json
def compare(
    before: Path | None, after: Path | None, mutation: str | None, root: Path | None, as_json: bool
) -> None:
    """Say whether one run's numbers are worse than another's.

    BEFORE and AFTER are rows: the files that `run` writes. By default they are the ledger's rows
    of the two latest commits.
    """
    if before and not after:
        raise ComparisonError("give two rows to compare, or none to compare the ledger's last two.")
    paths = [before, after] if before and after else _default_rows(find_root(root), mutation)
    result = framegate.compare.compare(load_row(paths[0]), load_row(paths[1]), mutation=mutation)
    finish(
        result.outcome,
        as_json,
        result,
        lambda: [led_by_outcome(result.outcome, format_comparison(result))],
    )


@command()
@options.scenes
@option("--metric", multiple=True, metavar="NAME", help="Only this metric. May be repeated.")
@option("--csv", is_flag=True, help="Print CSV.")
@options.report
@options.root
@options.as_json
def history(
    scenes: tuple[str, ...],
    metric: tuple[str, ...],
    csv: bool,
    report: Path | None,
    root: Path | None,
    as_json: bool,
) -> None:
    """Show what got worse at which commit, and plot each metric."""
    result = history_of(find_root(root), scenes, metric)
    outcome = Outcome.PASS if result.rows else Outcome.INCONCLUSIVE
    if report:
        framegate.write_page(report, result)
    if csv and not as_json:
        print_bytes(history_csv(result).encode())
        raise Exit(outcome.exit_status)
    finish(outcome, as_json, result, lambda: [history_table(result)])


@command()
@argument("rows", nargs=-1, required=True, type=options.PATH, metavar="ROW...")
@options.out
@options.root
@options.as_json
def merge(rows: tuple[Path, ...], out: Path | None, root: Path | None, as_json: bool) -> None:
    """Join the rows that `run --shard` wrote into one."""
    row, folder = merged([load_row(path) for path in rows]), find_root(root)
    tell_errors(row.errors)
    result = RunResult(row, {}, folder, *deliver_row(folder, row, out))
    finish(result.outcome, as_json, dump_row(row), lambda: run_view(result, width()))


@command()
@option(
    "--open/--no-open", "open_it", default=True, help="Open it, at a terminal or with BROWSER set."
)
@options.root
@options.as_json
def report(open_it: bool, root: Path | None, as_json: bool) -> None:
    """Open the review page of the last run, check or exam."""
    path = report_path(find_root(root))
    if not path.is_file():
        raise FramegateError("there is no report yet. Run `framegate check` first.")
    if open_it and (sys.stdout.isatty() or "BROWSER" in os.environ):
        webbrowser.open(path.as_uri())
    finish(Outcome.PASS, as_json, {"report": path}, lambda: [said(str(path))])


def _default_rows(root: Path, mutation: str | None) -> list[Path]:
    ledger = read_ledger(root, last=2)
    for name, why in ledger.skipped.items():
        tell(f'left out "{name}": {why}')
    rows = list(ledger.rows)
    if mutation is None:
        if len(rows) < 2:
            raise ComparisonError(
                f"the ledger has {counted(len(rows), 'row')} of committed work, and needs two. "
                "Commit your changes and run `framegate run` to add one, or name two rows."
            )
        tell(f"comparing {rows[0].name} with {rows[1].name}")
        return rows
    plain, mutated = last_row_path(root), last_row_path(root, mutation)
    baselines = [plain] if plain.is_file() else rows[-1:]
    if not baselines or not mutated.is_file():
        raise ComparisonError(
            "name two rows, or first make them with `framegate run` "
            "and `framegate run --mutation LEVER`."
        )
    return [*baselines, mutated]
