"""`check`: hold today's render to what was blessed, and file nothing."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from os import PathLike, fspath
from pathlib import Path

from msgspec import structs

from framegate.commands.run import remember, run_project
from framegate.compare import compare, load_row, restricted
from framegate.compare.advice import next_step
from framegate.errors import FramegateError
from framegate.files import discard, state_folder, write_atomically
from framegate.golden.proposal import dump_proposal
from framegate.golden.store import orphaned_folders
from framegate.ledger.git import resolve_revision
from framegate.model.comparison import Comparison, SceneComparison
from framegate.model.results import CheckResult, RunResult
from framegate.model.row import Row, SceneBlock
from framegate.model.verdict import INCONCLUSIVE, PASS, Problem, grouped, outcome_of, per_scene
from framegate.model.wording import one_line
from framegate.pipeline.context import Progress, ignore_progress
from framegate.pipeline.scene import SceneResult
from framegate.project.location import Place, proposal_path
from framegate.project.project import Project, load_project
from framegate.project.revision import with_revision
from framegate.runner.dispatch import RunOptions

GOLDENS = "the goldens"
_NOTHING_COMPARED = Problem(
    "nothing_compared",
    INCONCLUSIVE,
    "nothing was compared: no scene that ran has goldens, a blessed video or a limit",
    title="Nothing was compared",
)


def check(
    scenes: str | Iterable[str] = (),
    *,
    root: Place = None,
    against: str | PathLike[str] | None = None,
    shard: str | None = None,
    jobs: int | None = None,
    cluster: str | None = None,
    cache: bool = True,
    progress: Progress = ignore_progress,
) -> CheckResult:
    """Judge today's render. `against` adds a row's file, or a git revision to render here."""
    project, options = load_project(root), RunOptions(jobs, cluster, cache, progress)
    named = [scenes] if isinstance(scenes, str) else list(scenes)
    row, baseline, given = None, GOLDENS, None if against is None else fspath(against)
    discard(proposal_path(project.root))
    with ExitStack() as stack:
        if given is not None and (Path(given).is_file() or given.lower().endswith(".json")):
            row, baseline = load_row(given), f"{GOLDENS} and the row {given}"
        elif given is not None:
            commit = resolve_revision(project.root, given)
            project = stack.enter_context(with_revision(project, commit))
            # The revision's folder exists on this machine only.
            options, baseline = replace(options, cluster=None), f"{GOLDENS} and commit {commit[:7]}"
        run, results = run_project(project, named, options, shard=shard, propose=True)
    remember(project.root, run.row)
    if row and (named or shard):  # the other scenes are not missed
        row = restricted(row, {*run.row.scenes, *run.row.errors})
    more = [*_refusals(results), *([] if named else removed_scenes(project))]
    result = judged(run, baseline, row, more)
    return structs.replace(result, proposal=_write_proposal(project.root, results))


def judged(
    run: RunResult, baseline: str = GOLDENS, row: Row | None = None, more: Sequence[Problem] = ()
) -> CheckResult:
    """Gather a run's own problems, those against an earlier `row`, and any `more`."""
    rows = compare(row, run.row) if row else Comparison(PASS, None, [], {})
    problems = grouped((None, problem) for problem in (*rows.causes, *run.problems, *more))
    compared = row or any(map(_was_compared, run.row.scenes.values()))
    if outcome_of(problems) is PASS and not compared:
        problems.insert(0, _NOTHING_COMPARED)
    own, bare = per_scene(problems), SceneComparison(PASS, True, [], {})
    scenes = {
        name: structs.replace(rows.scenes.get(name, bare), outcome=outcome_of(own.get(name, ())))
        for name in run.row.scenes
    }
    whole = structs.replace(rows, outcome=outcome_of(problems), causes=problems, scenes=scenes)
    passed = whole.outcome is PASS
    advice, command = ("", "") if passed else next_step(whole, row, run.project_options)
    return CheckResult(run, baseline, structs.replace(whole, advice=advice, next_command=command))


def removed_scenes(project: Project) -> list[Problem]:
    """A scene that vanished from the project may have vanished for viewers."""
    names = [folder.name for folder in orphaned_folders(project.root, project.specs)]
    detail = "it has goldens, but the project has no such scene any more"
    problem = Problem("scene_removed", INCONCLUSIVE, detail, [], names, "Removed", remedy="prune")
    return [problem] if names else []


def _was_compared(scene: SceneBlock) -> bool:
    golden, delivery = scene.provenance.golden, scene.provenance.delivery
    sound = scene.provenance.sound
    return bool((golden and golden.state == "measured") or delivery or sound or scene.limits)


def _refusals(results: dict[str, SceneResult]) -> Iterator[Problem]:
    for name, result in results.items():
        if result.not_proposed:
            detail = one_line(f"a bless would be refused: {result.not_proposed}", 1000)
            yield Problem("golden_undecided", INCONCLUSIVE, detail, [], [name], "Cannot be blessed")


def _write_proposal(root: Path, results: dict[str, SceneResult]) -> Path | None:
    if blessings := [result.proposal for result in results.values() if result.proposal]:
        with suppress(FramegateError):  # the verdict stands without it
            state_folder(root)
            write_atomically(proposal_path(root), dump_proposal(blessings), durable=False)
            return proposal_path(root)
    return None
