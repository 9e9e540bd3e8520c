"""The command line: parse, call, print. Commands import what they need, so that it starts fast."""

import sys
import traceback
from typing import Annotated

import typer

from framegate import __version__
from framegate.cli import clips, machine, project, rows
from framegate.cli.output import complain
from framegate.errors import FORESEEN, message_of
from framegate.model.outcome import Outcome
from framegate.tuning import tune_process

app = typer.Typer(
    help="Did this commit change or damage the video, and could this check have noticed?",
    epilog="Exit status: 0 pass, 1 fail, 2 could not do it, 3 inconclusive.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    *(project.demo, project.init, project.bless, project.run, project.check, project.exam),
    *(clips.measure, clips.diff),
    *(rows.compare, rows.report, rows.history, project.bisect, project.prune, rows.merge),
    *(machine.doctor, machine.setup, machine.schema),
):
    app.command()(command)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"framegate {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    _version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    pass


def main() -> None:
    tune_process()
    try:
        app(prog_name="framegate")
    except FORESEEN as error:
        complain(message_of(error))
        sys.exit(Outcome.ERROR.exit_status)
    except Exception:  # Python's own status for this, 1, would read as a verdict
        traceback.print_exc()
        complain("this is a fault in framegate. Please report it, with the lines above.")
        sys.exit(Outcome.ERROR.exit_status)
