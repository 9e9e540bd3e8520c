"""Results for a person at a terminal. Users' text is always `Text`, and so never markup."""

import math
import os
from collections.abc import Iterator
from pathlib import Path

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from framegate.model.outcome import Outcome
from framegate.model.results import BisectResult, BlessResult, DiffResult, PruneResult
from framegate.model.row import FrameChange
from framegate.model.wording import counted, spans
from framegate.report.text import number, printable

STYLES = {
    Outcome.PASS: "bold green",
    Outcome.INCONCLUSIVE: "bold yellow",
    Outcome.FAIL: "bold red",
    Outcome.ERROR: "bold red",
}
MOST_COLUMNS = 12  # with more scenes, a table of them is left to the report
_MOST_LISTED = 10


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


def change_in_words(change: FrameChange) -> str:
    if change.shape_mismatch and not change.max_delta:
        return f"frame {change.index}: the pictures are {change.shape_mismatch}"
    x, y, width, height = change.bbox
    return (
        f"frame {change.index}: {counted(change.changed_px, 'pixel')} changed by up to "
        f"{change.max_delta}, within {width}×{height} at ({x}, {y}); "
        f"lowest SSIM {number(change.min_ssim_win8)}"
    )


def diff_view(result: DiffResult) -> Iterator[RenderableType]:
    frames = counted(max(result.n_frames), "frame")
    if result.identical:
        yield headline(result.outcome, f"{frames} identical")
        return
    changed = result.changed_frames
    yield headline(result.outcome, f"{len(changed):,} of {frames} changed: {spans(changed)}")
    if result.detail:
        yield said(result.detail)
    worst = sorted(result.changes, key=lambda change: -change.changed_px)[:_MOST_LISTED]
    for change in sorted(worst, key=lambda change: change.index):
        yield said(f"  {change_in_words(change)}")
    if rest := len(result.changes) - len(worst):
        yield said(f"  … and {rest:,} more; --json lists them all", "dim")


def bless_view(result: BlessResult) -> Iterator[RenderableType]:
    scenes = table("scene", "goldens", "frames", "pinned")
    for name, scene in result.scenes.items():
        scenes.add_row(said(name), scene.state, f"{scene.n_frames:,}", spans(scene.pinned))
    written = sum(scene.state != "unchanged" for scene in result.scenes.values())
    yield said(f"Blessed {counted(written, 'scene')}." if written else "Nothing changed.", "bold")
    yield scenes
    if result.contact_sheet:
        yield said(f"Look at the pinned frames, then commit goldens/: {near(result.contact_sheet)}")


def bisect_view(result: BisectResult) -> Iterator[RenderableType]:
    if not result.commit:
        yield headline(result.outcome, "nothing changed for the worse between the two commits")
        return
    yield said(f"First bad commit: {result.commit} {result.subject}", "bold")
    for name, words in result.scenes.items():
        yield said(f"  {name}: {words}")
    if result.skipped:
        others = ", ".join(commit[:7] for commit in result.skipped)
        yield said(f"These could not be rendered, and any may be the true one: {others}", "yellow")
    yield said(f"{counted(result.rendered, 'commit')} rendered.", "dim")


def prune_view(result: PruneResult) -> Iterator[RenderableType]:
    for path, why in result.stale.items():
        yield said(f"{path}: {why}")
    for name, error in result.unchecked.items():
        yield said(f'Left the builds of "{name}" alone: {error}', "yellow")
    files = counted(len(result.stale), "file")
    if not result.stale:
        yield said("Nothing to prune.")
    elif result.deleted:
        yield said(f"Removed {files}.")
    else:
        yield said(
            f"If no other machine needs them, remove the {files} with: framegate prune --delete"
        )
