"""What a history leads with, in the words of both the terminal and the page."""

from collections.abc import Iterator
from typing import NamedTuple

from framegate.model.history import History, Setback
from framegate.model.wording import capitalised, counted, listed, one_line, shown, untold

_MOST_LINES = 12


class Story(NamedTuple):
    """One setback, or the same one in several scenes."""

    state: str
    title: str
    summary: str  # why it happened, and whether it lasts
    lines: list[str]
    command: str


def history_headline(history: History) -> str:
    if not history.setbacks:
        if any(was_judged(history, scene) for scene in history.scenes):
            return f"Nothing got worse in {counted(len(history.rows), 'row')}"
        if len(history.rows) < 2:
            return f"The ledger has {counted(len(history.rows), 'row')}, too few to compare"
        return "Nothing was judged: no metric that can get worse has two comparable values"
    first = history.setbacks[0]
    alike = [each for each in history.setbacks if each.state == first.state]
    scenes, rows = {each.scene for each in alike}, {each.row for each in alike}
    who = shown(first.scene) if len(scenes) == 1 else counted(len(scenes), "scene")
    where = history.label(first.row).split()[0] if len(rows) == 1 else counted(len(rows), "commit")
    mended = ", and that was mended" * (first.state == "mended")
    return f"{who} got worse at {where}{mended}"


def was_judged(history: History, scene: str) -> bool:
    """Tell whether any of a scene's values could have been found worse than the one before."""
    return any(
        point.comparable_with_previous
        for metric, points in history.scenes.get(scene, {}).items()
        if history.declarations[metric].optimum.expect or isinstance(points[0].value, bool)
        for point in points
    )


def stories_of(history: History, setbacks: list[Setback]) -> list[Story]:
    """Scenes that share a cause are told together."""
    groups: dict[object, list[Setback]] = {}
    for each in setbacks:
        key = each.row, each.previous_row, each.why, each.state, each.mended_in
        groups.setdefault(key, []).append(each)
    return [_story(history, group) for group in groups.values()]


def history_notes(history: History) -> Iterator[str]:
    if history.unplaced:
        yield (
            f"git does not have the commit of {counted(len(history.unplaced), 'row')} here. Such a "
            "row is placed by when it ran. In a shallow clone, run `git fetch --unshallow`."
        )
    for name, why in history.skipped.items():
        yield one_line(f"Left out {name}: {why}.")


def _story(history: History, group: list[Setback]) -> Story:
    first = group[0]
    title = f"{listed([each.scene for each in group], 4)} got worse at {history.label(first.row)}"
    if first.mended_in:
        end = f"It was mended at {history.label(first.mended_in)}."
    elif first.state == "unknown":
        end = "Later rows are not comparable with this one, so it may still be worse."
    else:
        end = "No later row shows it mended."
    lines = [one_line(line) for line in first.lines[:_MOST_LINES]]
    lines += untold(first.lines, _MOST_LINES, None)
    if lines and first.previous_row:
        example = f", in {shown(first.scene)} for example" if group[1:] else ""
        lines.insert(0, f"Since {history.label(first.previous_row)}{example}:")
    summary = f"{capitalised(first.why).rstrip('.')}. {end}"
    return Story(first.state, title, summary, lines, first.command)
