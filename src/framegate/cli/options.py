"""Arguments and options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import TypedDict

import click
from click import option

PATH = click.Path(path_type=Path, readable=False)  # the library says what is wrong with one

scenes = click.argument("scenes", nargs=-1, metavar="[SCENE]...")
as_json = option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
root = option(
    "--project", "-C", "root", type=PATH,
    help="The project's file or folder. By default, the nearest framegate.toml.",
)  # fmt: skip
jobs = option(
    "--jobs",
    "-j",
    type=int,
    metavar="N",
    help="How many scenes to work on at once. By default, one for each core.",
)
cluster = option("--cluster", metavar="ADDRESS", help="Run the scenes on this Dask scheduler.")
cache = option(
    "--cache/--no-cache",
    default=True,
    help="Reuse the measurements of frames that have not changed. On by default.",
)
shard = option("--shard", metavar="I/N", help="Split the scenes into N parts, and run only part I.")
mutation = option(
    "--mutation",
    metavar="LEVER",
    help="The lever (a change made on purpose) that applies to the run.",
)
out = option(
    "--out", type=PATH, metavar="ROW", help="Save the metrics in this file, and not in ledger/."
)
report = option("--report", type=PATH, metavar="FILE", help="Write the HTML report to this file.")


class Where(TypedDict):
    """Options that a command hands to its verb as they are."""

    root: Path | None
    jobs: int | None


class Scenes(Where):
    scenes: tuple[str, ...]
    cluster: str | None


class Measuring(Scenes):
    cache: bool


def measuring(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options on how scenes are measured, none of which changes a result."""
    return jobs(cluster(cache(command)))
