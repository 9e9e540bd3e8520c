"""Results for a person at a terminal. Users' text is always `Text`, and so never markup."""

import math
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from framegate.model.outcome import Outcome
from framegate.model.results import BisectResult, BlessResult, DiffResult, PruneResult
from framegate.model.verdict import Problem
from framegate.model.wording import counted, spans
from framegate.report.text import diff_headline, printable

STYLES = {
    Outcome.PASS: "bold green",
    Outcome.INCONCLUSIVE: "bold yellow",
    Outcome.FAIL: "bold red",
    Outcome.ERROR: "bold red",
}
MOST_COLUMNS = 12  # with more scenes, a table of them is left to the report
_PROBLEM_STYLES = {outcome: style.removeprefix("bold ") for outcome, style in STYLES.items()}
_PROBLEM_STYLES[Outcome.PASS] = "dim"


def said(words: str, style: str = "") -> Text:
    return Text(printable(words), style)


def headline(outcome: Outcome, words: str) -> Text:
    return Text.assemble((f"{outcome.upper()}:", STYLES[outcome]), " ", printable(words))


def led_by_outcome(outcome: Outcome, words: str) -> Text:
    """Colour the outcome with which plain text begins."""
    text = said(words)
    text.stylize(STYLES[outcome], 0, words.find(":") + 1)
    return text


def near(path: Path) -> str:
    """Write a path as seen from the current folder, unless that is longer."""
    absolute = path.absolute()
    relative = os.path.relpath(absolute) if absolute.drive == Path.cwd().drive else str(absolute)
    return min(relative, str(absolute), key=len)


def table(*headings: str) -> Table:
    plain = Table(box=None, pad_edge=False, header_style="bold")
    for heading in headings:
        plain.add_column(said(heading), overflow="fold")
    return plain


def in_tables(columns: list[str], fitting: int) -> list[list[str]]:
    """Share columns evenly among as few tables as hold them."""
    tables = math.ceil(len(columns) / max(fitting, 1))
    each = math.ceil(len(columns) / tables)
    return [columns[start : start + each] for start in range(0, len(columns), each)]


def problem_lines(problems: Iterable[Problem]) -> Iterator[Text]:
    for problem in problems:
        yield said(f"  {problem.detail}", _PROBLEM_STYLES[problem.outcome])
        yield from (said(f"    {line}") for line in problem.lines)


def diff_view(result: DiffResult) -> Iterator[RenderableType]:
    yield headline(result.outcome, diff_headline(result))
    yield from problem_lines(result.problems)


def bless_view(result: BlessResult) -> Iterator[RenderableType]:
    scenes = table("scene", "goldens", "frames", "frames saved as PNG", "copy of the clip")
    for name, scene in result.scenes.items():
        scenes.add_row(
            said(name), scene.state, f"{scene.n_frames:,}", spans(scene.pinned), scene.kept
        )
    written = sum(scene.state != "unchanged" for scene in result.scenes.values())
    yield said(
        f"Blessed {counted(written, 'scene')}."
        if written
        else "Nothing changed, so the goldens stay as they are.",
        "bold",
    )
    yield scenes
    for name, scene in result.scenes.items():
        yield from (said(f"Accepted for {name}: {each}") for each in scene.accepts)
    if result.contact_sheet and written:
        yield said(f"Check the frames in {near(result.contact_sheet)}, then commit goldens/.")


def bisect_view(result: BisectResult) -> Iterator[RenderableType]:
    if not result.commit:
        yield headline(result.outcome, "the two commits render the same, or no worse")
        return
    yield said(f"First bad commit: {result.commit} {result.subject}", "bold")
    for name, words in result.scenes.items():
        yield said(f"  {name}: {words}")
    if result.skipped:
        others = ", ".join(commit[:7] for commit in result.skipped)
        yield said(
            f"These could not be rendered, so the change may be in one of them: {others}", "yellow"
        )
    yield said(f"{counted(result.rendered, 'commit')} rendered.", "dim")


def prune_view(result: PruneResult) -> Iterator[RenderableType]:
    for path, why in result.stale.items():
        yield said(f"{path}: {why}")
    for name, error in result.unchecked.items():
        yield said(
            f'Kept all goldens of "{name}", since it could not be rendered: {error}', "yellow"
        )
    files = counted(len(result.stale), "file")
    if not result.stale:
        yield said("Nothing to prune.")
    elif result.deleted:
        yield said(f"Removed {files}.")
    else:
        yield said(
            f"If no other machine needs them, remove the {files} with: framegate prune --delete"
        )
