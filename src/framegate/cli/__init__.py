"""The command line: parse, call, print. Its heavy imports are lazy, so that it starts fast."""

import signal
import traceback

import click

from framegate import __version__
from framegate.cli import clips, machine, project, rows
from framegate.cli.output import complain
from framegate.errors import FORESEEN, message_of
from framegate.model.outcome import Outcome
from framegate.tuning import leave, tune_process


class _InOrderOfUse(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group(
    cls=_InOrderOfUse,
    commands=[
        *(project.init, project.bless, project.check, rows.report, clips.diff, clips.measure),
        *(project.run, rows.compare, rows.history, project.bisect, project.exam),
        *(project.prune, rows.merge, project.demo),
        *(machine.doctor, machine.setup, machine.schema, machine.completion),
    ],
    epilog="Exit status: 0 passed, 1 failed, 2 error, 3 something could not be judged.",
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__, message="%(prog)s %(version)s")
def app() -> None:
    """Find out whether a commit changed or damaged the videos that your code renders.

    In your project, start with init, bless and check.
    """


def main() -> None:
    tune_process()
    leave(_status())


def _status() -> int:
    """Status 1 is a verdict, so nothing else may end with it, as it would in click or Python."""
    try:
        return app(prog_name="framegate", standalone_mode=False, windows_expand_args=False) or 0
    except click.Abort:
        return 128 + signal.SIGINT
    except click.ClickException as error:
        error.show()
    except FORESEEN as error:
        complain(message_of(error))
    except Exception:
        traceback.print_exc()
        complain("this is a bug in framegate. Please report it, with the lines above.")
    return Outcome.ERROR.exit_status
