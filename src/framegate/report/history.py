"""The ledger's history as CSV and as sparklines."""

import csv
import io
from collections.abc import Iterator

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from framegate.model.history import History, Point
from framegate.model.wording import counted, one_line, shown, untold
from framegate.report.setbacks import history_headline, history_notes, stories_of
from framegate.report.text import number, printable

_COLUMNS = (
    "scene", "metric", "row", "commit", "time", "value", "comparable_with_previous", "why_not",
    "blessed", "verdict",
)  # fmt: skip
_FORMULA_STARTS = ("=", "+", "-", "@")
_BARS, _BREAK = "▁▂▃▄▅▆▇█", "┊"
_MOST_POINTS, _MOST_STORIES = 16, 10
_STYLES = {"standing": "red", "unknown": "yellow", "mended": "dim"}


def history_csv(history: History) -> str:
    """One line a point. True and false are 1 and 0, so that they can be plotted."""
    output = io.StringIO()
    writer = csv.writer(output, lineterminator="\n")
    writer.writerow(_COLUMNS)
    for scene, lines in history.scenes.items():
        for metric, points in lines.items():
            writer.writerows(
                [
                    *map(_as_text, (scene, metric, point.row, point.commit, point.time)),
                    point.value + 0,
                    int(point.comparable_with_previous),
                    *map(_as_text, (point.why_not, point.blessed, point.verdict)),
                ]
                for point in points
            )
    return output.getvalue()


def history_table(history: History) -> RenderableType:
    parts: list[RenderableType] = list(_lead(history)) if history.scenes else []
    for scene, lines in history.scenes.items():
        recent = {metric: points[-_MOST_POINTS:] for metric, points in lines.items()}
        parts += [Text(shown(scene), "bold"), _table(recent), *_events(history, recent), Text()]
    if history.scenes:
        cut = f" (the last {_MOST_POINTS} are drawn, and --csv has all)"
        extent = counted(len(history.rows), "row") + (cut if history.rows[_MOST_POINTS:] else "")
        key = f"Values on the two sides of {_BREAK} are not comparable."
        parts.append(Text(f"{extent}, from the oldest commit to the newest. {key}"))
    elif history.rows:
        parts.append(Text("No row in the ledger has a value for these scenes and metrics."))
    else:
        parts.append(
            Text("There is no history yet. Commit your changes, then run `framegate run`.")
        )
    return Group(*parts, *(Text(note, "yellow") for note in history_notes(history)))


def _lead(history: History) -> Iterator[Text]:
    yield Text(history_headline(history) + ".", "bold")
    stories = stories_of(history, history.setbacks)
    for story in stories[:_MOST_STORIES]:
        yield Text(f"\n{story.title}", _STYLES[story.state])
        yield from (Text(f"    {line}") for line in (story.summary, *story.lines))
        if story.command:
            yield Text(f"    To find the exact commit, run: {story.command}")
    yield from (Text(f"\n{line}") for line in untold(stories, _MOST_STORIES))
    yield Text()


def _as_text(text: str | None) -> str:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe leads."""
    cell = printable(text or "")
    return f"'{cell}" if cell.lstrip().startswith(_FORMULA_STARTS) else cell


def _table(lines: dict[str, list[Point]]) -> Table:
    table = Table(box=None, header_style="dim")
    table.add_column("metric", overflow="fold")
    table.add_column("first", justify="right", no_wrap=True)
    table.add_column("", overflow="fold")
    table.add_column("last", justify="right", no_wrap=True)
    for metric, points in lines.items():
        first, last = number(points[0].value), number(points[-1].value)
        table.add_row(Text(shown(metric)), first, _sparkline(points), last)
    return table


def _sparkline(points: list[Point]) -> Text:
    low, high = min(point.value for point in points), max(point.value for point in points)
    line = Text()
    for position, point in enumerate(points):
        if position and not point.comparable_with_previous:
            line.append(_BREAK, "dim")
        height = (point.value - low) / (high - low) if high > low else 0
        bar = _BARS[round(height * (len(_BARS) - 1))]
        blessed = "cyan" if point.blessed is not None else ""
        line.append(bar, "red" if point.verdict == "regression" else blessed)
    return line


def _events(history: History, lines: dict[str, list[Point]]) -> Iterator[Text]:
    """Tell each bless and each break once, however many metrics it touches."""
    events: dict[str, dict[str, str]] = {}
    for points in lines.values():
        for point in points:
            if point.blessed is not None:
                events.setdefault(point.row, {})[f"blessed: {point.blessed}"] = "cyan"
            if point.why_not:
                events.setdefault(point.row, {})[f"{_BREAK} {point.why_not}"] = "dim"
    for row in history.rows:
        for what, style in events.get(row, {}).items():
            yield Text(f" {shown(history.label(row))}: {one_line(what)}", style)
