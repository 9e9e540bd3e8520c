"""A scene's gate, findings and panel, at a terminal."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from framegate.model.outcome import Outcome
from framegate.model.results import Measurement, RunResult
from framegate.model.row import Cell, Declaration, Declarations, Row, SceneBlock
from framegate.model.wording import counted, why_withheld
from framegate.report.terminal import (
    MOST_COLUMNS,
    STYLES,
    headline,
    in_tables,
    near,
    problem_lines,
    said,
    table,
)
from framegate.report.text import BETTER, FAMILY_NAMES, number, scenes_headline
lazy from framegate.compare.advice import mending_command

_NAME_WIDTH, _COLUMN_WIDTH = 34, 11
_WRITTEN_UNITS = ("px", "dB", "bytes", "LUFS", "LU", "dBTP")


def measurement_view(result: Measurement) -> Iterator[RenderableType]:
    faults = sum(finding.fails for finding in result.scene.findings)
    verdict = counted(faults, "fault") if faults else "no fault found"
    yield headline(result.outcome, f"{verdict} in {result.name} ({_form(result.scene)})")
    yield from problem_lines(result.problems)
    yield ""
    declared = {
        name: each for name, each in _in_order(result.declarations).items() if each.family != "B"
    }
    yield _explained(result.scene, declared)


def run_view(result: RunResult, width: int) -> Iterator[RenderableType]:
    row = result.row
    outcomes = (scene.outcome for scene in row.scenes.values())
    under = f", with the lever {row.mutation} pulled" if row.mutation else ""
    yield headline(result.outcome, tally(result.outcome, outcomes, row) + under)
    for name, scene in row.scenes.items():
        if scene.outcome is not Outcome.PASS or scene.problems or len(row.scenes) <= MOST_COLUMNS:
            mark = (f"{scene.outcome:<5}", STYLES[scene.outcome])
            yield Text.assemble(mark, " ", said(name, "bold"), f": {_form(scene)}")
            yield from problem_lines(scene.problems)
    yield from panels_of(row, width)
    yield ""
    yield from map(said, result.notes)
    if result.row_path:
        yield said(f"These numbers are saved in {near(result.row_path)}")
    if not row.mutation and (command := mending_command(result.problems, result.project_options)):
        yield said(f"If today's render is what you meant, run: {command}")


def tally(outcome: Outcome, outcomes: Iterable[Outcome], row: Row) -> str:
    """`outcomes` are those of the row's scenes that ran."""
    return scenes_headline(outcome, Counter([*outcomes, *[Outcome.ERROR] * len(row.errors)]))


def panels_of(row: Row, width: int) -> Iterator[RenderableType]:
    for panel in _panels(row.scenes, _in_order(row.metric_declarations), width):
        yield from ("", panel)


def _form(scene: SceneBlock) -> str:
    facts = scene.provenance
    width, height = facts.resolution or (0, 0)
    return f"{counted(facts.n_frames or 0, 'frame')} of {width}×{height} at {facts.fps:g} fps"


def _in_order(declarations: Declarations) -> dict[str, Declaration]:
    return dict(sorted(declarations.all.items(), key=lambda item: item[1].family))


def _panels(
    scenes: Mapping[str, SceneBlock], declared: dict[str, Declaration], width: int
) -> Iterator[Table]:
    if len(scenes) == 1:
        yield _explained(next(iter(scenes.values())), declared)
    elif 1 < len(scenes) <= MOST_COLUMNS:
        for some in in_tables(list(scenes), (width - _NAME_WIDTH) // _COLUMN_WIDTH):
            yield _side_by_side({name: scenes[name] for name in some}, declared)


def _explained(scene: SceneBlock, declared: dict[str, Declaration]) -> Table:
    panel, cells = table("metric", "value", "meaning"), scene.cells
    panel.columns[0].no_wrap, panel.columns[1].justify = True, "right"
    for name in _by_family(panel, {name: each for name, each in declared.items() if name in cells}):
        cell, each = cells[name], declared[name]
        unit = f" {each.unit}" if each.unit in _WRITTEN_UNITS and cell.value is not None else ""
        better = BETTER[each.optimum.expect]
        meaning = f"{each.sentence} {better.capitalize()}." if better else each.sentence
        if cell.value is None:
            meaning = f"Not measured: {why_withheld(cell.gate) or cell.detail}"
        panel.add_row(f"  {name}", _value(cell, each) + unit, said(meaning, "dim"))
    return panel


def _side_by_side(scenes: dict[str, SceneBlock], declared: dict[str, Declaration]) -> Table:
    panel, cells = (
        table("metric (↓ lower is better)", *scenes),
        [scene.cells for scene in scenes.values()],
    )
    panel.columns[0].no_wrap = True
    for column in panel.columns[1:]:
        column.justify = "right"
    present = {name: each for name, each in declared.items() if any(name in own for own in cells)}
    for name in _by_family(panel, present):
        arrow = " ↓" if declared[name].optimum.expect == "minimize" else ""
        panel.add_row(f"  {name}{arrow}", *(_value(own.get(name), declared[name]) for own in cells))
    return panel


def _by_family(panel: Table, declared: dict[str, Declaration]) -> Iterator[str]:
    """Yield the metrics' names, adding a heading to the table before each family."""
    for family, names in groupby(declared, lambda name: declared[name].family):
        panel.add_row(said(FAMILY_NAMES.get(family, family), "cyan"))
        yield from names


def _value(cell: Cell | None, declared: Declaration) -> str:
    value = cell.value if cell else None
    if not isinstance(value, float):
        return number(value)
    if declared.unit == "fraction":
        return f"{value:.2%}" if value >= 0.001 or not value else f"{value:.4%}"
    return number(value if declared.unit == "ssim" else round(value, 3))
