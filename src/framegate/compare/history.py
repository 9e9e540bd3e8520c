"""Each metric over the ledger, broken wherever `compare` would not judge two neighbours."""

from collections.abc import Collection, Iterator
from pathlib import Path

from msgspec.structs import replace

from framegate.compare.causes import changes_in_words
from framegate.compare.metrics import measured
from framegate.compare.scene_pair import ScenePair, bless_between, pair_up
from framegate.compare.setbacks import Worsening, Worsenings, setback_of
from framegate.errors import FramegateError
from framegate.ledger.index import Index
from framegate.model.history import TODAY, History, Point, Setback
from framegate.model.results import RunResult
from framegate.model.row import Declaration, Row
from framegate.model.wording import command_line, nearest, one_line, shown

_STATES = ("mended", "unknown", "standing")


def history(
    root: Path,
    scenes: Collection[str] = (),
    metrics: Collection[str] = (),
    *,
    last: int | None = None,
    today: RunResult | None = None,
) -> History:
    """Read the clean rows, or the `last` few, by commit. By default, all scenes and metrics.

    `today` ends the history, unless its row is among those read or was made with a lever.
    """
    index = Index(root)
    entries = index.by_commit()
    recent = entries[-last:] if last else entries
    lines = _Lines(scenes, metrics)
    commits: dict[str, str] = {}
    for entry, row in index.rows(recent):
        lines.extend(row, entry.path.name)
        if entry.commit:
            commits[entry.path.name] = entry.commit
    if today and not today.row.mutation and today.row_path not in [each.path for each in recent]:
        lines.extend(today.row, TODAY)
    if lines.rows:
        _require_known("scene", scenes, lines.known_scenes)
        _require_known("metric", metrics, lines.declarations)
    found = {scene: dict(sorted(each.items())) for scene, each in lines.points.items() if each}
    places = {row: place for place, row in enumerate(lines.rows)}
    labels = {
        name: f'{name} "{one_line(each.subject, 72)}"' for name, each in index.commits.items()
    }
    return History(
        dict(sorted(found.items())),
        lines.rows,
        {name: declared.unit for name, declared in lines.declarations.items()},
        index.skipped,
        sorted(
            _setbacks(lines, index, commits),
            key=lambda each: (-_STATES.index(each.state), -places[each.row], each.scene),
        ),
        {row: labels.get(name, name) for row, name in commits.items()},
        [row for row, name in commits.items() if name not in labels],
        len(entries) - len(recent),
        {name: replace(each, under_mutation={}) for name, each in lines.declarations.items()},
    )


class _Lines:
    """The points so far. Of the rows, only each scene's latest block is kept in memory."""

    def __init__(self, scenes: Collection[str], metrics: Collection[str]) -> None:
        self.rows: list[str] = []
        self.known_scenes: set[str] = set()
        self.declarations: dict[str, Declaration] = {}
        self.points: dict[str, dict[str, list[Point]]] = {}
        self.worsenings: dict[str, Worsenings] = {}
        self._scenes, self._metrics = scenes, frozenset(metrics)
        self._latest: dict[str, Row] = {}
        self._unmarked_bless: dict[tuple[str, str], str] = {}

    def extend(self, row: Row, file_name: str) -> None:
        self.rows.append(file_name)
        self.declarations |= row.metric_declarations.all
        self.known_scenes.update(row.scenes)
        for scene in row.scenes:
            if not self._scenes or scene in self._scenes:
                self._extend_scene(scene, row, file_name)

    def _extend_scene(self, scene: str, row: Row, file_name: str) -> None:
        earlier = self._latest.get(scene)
        pair = pair_up(earlier, row, scene) if earlier else None
        blessed = bless_between(pair.old, pair.new) if pair else None
        self._latest[scene] = replace(row, scenes={scene: row.scenes[scene]})
        worsenings = self.worsenings.setdefault(scene, Worsenings(self._metrics))
        worsenings.extend(file_name, row.scenes[scene], pair)
        lines = self.points.setdefault(scene, {})
        for metric, cell in row.scenes[scene].cells.items():
            if self._metrics and metric not in self._metrics:
                continue
            if blessed is not None:
                self._unmarked_bless[scene, metric] = blessed
            if (value := measured(cell)) is None:
                continue
            continues = pair and metric in lines
            why_not = _why_not(pair, metric) if pair and continues else None
            comparable = bool(continues) and why_not is None
            point = Point(
                row=file_name,
                commit=row.provenance.git.sha,
                time=row.generated_at,
                value=value,
                comparable_with_previous=comparable,
                why_not=why_not,
                blessed=self._unmarked_bless.pop((scene, metric), None),
                verdict=pair.metrics[metric].verdict if pair and comparable else None,
            )
            lines.setdefault(metric, []).append(point)


def _setbacks(lines: _Lines, index: Index, commits: dict[str, str]) -> Iterator[Setback]:
    for scene, worsenings in lines.worsenings.items():
        for each in worsenings.found:
            good, bad = (commits.get(row or "", "") for row in (each.previous_row, each.row))
            first, second = index.commits.get(good), index.commits.get(bad)
            apart = first and second and second.place - first.place > 1
            command = _bisect_command(scene, each, good, bad) if apart else ""
            yield replace(setback_of(scene, each, lines.points[scene]), command=command)


def _bisect_command(scene: str, worsening: Worsening, good: str, bad: str) -> str:
    if not scene.isprintable() or not (worsening.metrics or worsening.can_bisect):
        return ""
    options = ["--metric", one_line(worsening.metrics[0])] if worsening.metrics else []
    return command_line("bisect", *options, names=[good, bad, scene])


def _why_not(pair: ScenePair, metric: str) -> str | None:
    compared = pair.metrics.get(metric)
    if compared and compared.judged:
        return None
    if compared and compared.verdict == "gated":
        return "the picture changed"
    if compared and (compared.state == "not_measured" or compared.refusal == "metric_absent"):
        return "the row before did not measure it"
    if compared and compared.refusal != "environment_differs":
        return compared.detail
    if not compared:
        return changes_in_words(pair.refusals)
    sides = pair.environment
    own = sides["common"] + sides.get(pair.declared[metric].side, [])
    return changes_in_words(own or sides["render"] + sides["encode"])


def _require_known(kind: str, names: Collection[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            hint = one_line(nearest(name, known))
            raise FramegateError(f'no row in the ledger has the {kind} "{shown(name)}". {hint}')
