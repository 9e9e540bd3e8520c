"""What `init` found, wrote and will run."""

from collections.abc import Iterator, Sequence

from rich.text import Text

from framegate.model.results import InitResult
from framegate.model.wording import command_line, counted, untold
from framegate.report.terminal import near, said

_MOST_LISTED = 30


def init_view(result: InitResult, options: Sequence[str]) -> Iterator[Text]:
    """`options` are what a command that is run from here needs to find the project."""
    if result.scenes:
        width = max(len(scene.name) for scene in result.scenes[:_MOST_LISTED])
        found = [f"{scene.name:{width}}  {scene.description}" for scene in result.scenes]
        yield from _section(f"Found {counted(len(found), 'scene')}:", found)
    runs = dict.fromkeys(command for scene in result.scenes for command in scene.runs)
    yield from _section("To render them, framegate will run:", list(runs))
    reasons = [f"{what}: {why}" for what, why in result.left_out.items()]
    yield from _section("These were left out, and will not be checked:", reasons, "yellow")
    yield from (said(f"Note: {note}") for note in result.notes)
    yield said(f"Wrote {', '.join(map(near, result.written))}.")
    bless = command_line("bless", *options, "--reason", "first look")
    if result.scenes:
        yield said(f"Next, accept how the scenes look and sound today: {bless}")
    elif result.project in result.written:
        yield said(f"No scene was found. Describe one in that file, then run: {bless}", "yellow")


def _section(heading: str, lines: list[str], style: str = "bold") -> Iterator[Text]:
    if lines:
        yield said(heading, style)
        more = untold(lines, _MOST_LISTED, "the project file has them all")
        yield from (said(f"  {line}") for line in [*lines[:_MOST_LISTED], *more])
        yield said("")
