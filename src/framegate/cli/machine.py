"""The commands about this machine and this installation."""

from typing import Annotated, Literal

import msgspec
from typer import Argument

from framegate.cli.options import AsJson
from framegate.cli.output import finish, print_json, tell
from framegate.model.outcome import Outcome


def doctor(as_json: AsJson = False) -> None:
    """Say what is present, what is missing and how to get it."""
    from framegate.report.terminal import said, table
    from framegate.stage.doctor import doctor

    needs = doctor()
    listing = table("", "part", "detail")
    for need in needs:
        status = (
            said("ok", "green")
            if need.present
            else said("missing", "red" if need.required else "yellow")
        )
        remedy = f"\nTo get it: {need.remedy}" if need.remedy else ""
        listing.add_row(status, need.name, said(need.detail + remedy))
    usable = all(need.present for need in needs if need.required)
    finish(Outcome.PASS if usable else Outcome.FAIL, as_json, {"needs": needs}, lambda: [listing])


def setup(as_json: AsJson = False) -> None:
    """Install PixiJS, and Chromium if none is found."""
    from framegate.stage.setup import setup

    setup(tell)
    finish(Outcome.PASS, as_json, {"outcome": Outcome.PASS}, list)


def schema(
    of: Annotated[
        Literal["project", "row"], Argument(help="framegate.toml, or a ledger row.")
    ] = "project",
) -> None:
    """Print a JSON Schema."""
    from framegate.model.row import Row
    from framegate.model.settings import ProjectFile

    generated = msgspec.json.schema(ProjectFile if of == "project" else Row)
    print_json({"$schema": "https://json-schema.org/draft/2020-12/schema", **generated})
