"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Scenes = Annotated[list[str] | None, Argument(help="Scenes; by default all.", show_default=False)]
AsJson = Annotated[bool, Option("--json", help="Print one JSON document.")]
Root = Annotated[
    Path | None,
    Option(
        "--project",
        "-C",
        metavar="PATH",
        help="The project's file or folder; by default the nearest one.",
    ),
]
Jobs = Annotated[
    int | None,
    Option("--jobs", "-j", metavar="N", help="Scenes at once; by default one for each core."),
]
Cluster = Annotated[
    str | None, Option(metavar="ADDRESS", help="Run the scenes on this Dask scheduler.")
]
Cache = Annotated[bool, Option(help="Reuse the measurements of unchanged pixels.")]
ShardOf = Annotated[
    str | None, Option("--shard", metavar="I/N", help="Run only this part of the scenes.")
]
Mutation = Annotated[str | None, Option(metavar="LEVER", help="The lever that is pulled.")]
ReportFile = Annotated[
    Path | None, Option("--report", metavar="FILE", help="Write the review page here.")
]
