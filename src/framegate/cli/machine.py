"""The commands about this machine and this installation."""

import msgspec
from click import Choice, argument, command, get_current_context
lazy from click.shell_completion import shell_complete

from framegate.cli import options
from framegate.cli.output import finish, print_json, tell
from framegate.model.outcome import Outcome
lazy from framegate.commands.doctor import doctor as list_needs
lazy from framegate.commands.setup import setup as install
lazy from framegate.model.row import Row
lazy from framegate.model.settings import ProjectFile
lazy from framegate.report.terminal import said, table


@command()
@options.as_json
def doctor(as_json: bool) -> None:
    """Say what this machine lacks, and how to get it."""
    needs = list_needs()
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


@command()
@options.as_json
def setup(as_json: bool) -> None:
    """Install Chromium for web pages, and PixiJS for the demo."""
    install(tell)
    finish(Outcome.PASS, as_json, {"outcome": Outcome.PASS}, list)


@command()
@argument("of", type=Choice(["project", "row"]), default="project")
def schema(of: str) -> None:
    """Print the JSON Schema of framegate.toml or of a ledger file."""
    generated = msgspec.json.schema(ProjectFile if of == "project" else Row)
    print_json({"$schema": "https://json-schema.org/draft/2020-12/schema", **generated})


@command()
@argument("shell", type=Choice(["bash", "zsh", "fish"]))
def completion(shell: str) -> None:
    """Print a script for tab completion in your shell.

    In bash or zsh, load it with: eval "$(framegate completion bash)"
    """
    program = get_current_context().find_root().command
    shell_complete(program, {}, "framegate", "_FRAMEGATE_COMPLETE", f"{shell}_source")
