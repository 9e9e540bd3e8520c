"""`exam`: pull each lever, and show that the checks see it."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from msgspec import structs

from framegate.commands.run import row_of
from framegate.compare import compare
from framegate.errors import MutationError
from framegate.ledger.git import git_state
from framegate.levers.lever import Lever
from framegate.levers.misses import advice_on_miss, why_missed
from framegate.model.comparison import Comparison
from framegate.model.outcome import Outcome
from framegate.model.results import ExamResult, LeverOnScene, LeverOutcome, LeverResult, RunResult
from framegate.model.row import Row, SceneBlock
from framegate.model.wording import by_scene
from framegate.pipeline.context import Progress, ignore_progress
from framegate.pipeline.exam import SceneExam, Unpulled, examine_scene
from framegate.project.location import Place
from framegate.project.project import load_project
from framegate.runner.dispatch import RunOptions, for_each_scene


def exam(
    levers: str | Lever | Iterable[str | Lever] = (),
    *,
    root: Place = None,
    scenes: str | Iterable[str] = (),
    jobs: int | None = None,
    cluster: str | None = None,
    cache: bool = True,
    progress: Progress = ignore_progress,
) -> ExamResult:
    """Pull the levers (by default all) on the scenes. Nothing is filed in the ledger."""
    project = load_project(root)
    wanted = [levers] if isinstance(levers, str | Lever) else list(levers)
    specs = project.select(scenes)
    has_a_video = any(spec.scene.video for spec in specs)
    matches = {None, *(spec.scene.match for spec in specs)}
    usual = [
        name
        for name, lever in project.levers.items()
        if (has_a_video or not lever.delivery) and lever.match in matches
    ]
    pulled = {lever.name: lever for lever in map(project.lever, wanted or usual)}
    if not scenes:  # a lever may name a shot that is not run by itself
        named = {name for lever in pulled.values() for name in lever.scenes}
        everywhere = not all(lever.scenes for lever in pulled.values())
        specs = project.select([*(spec.name for spec in specs if everywhere), *sorted(named)])
    # Each visual scene has noise of its own, so each must catch the small changes.
    visual = [spec.name for spec in specs if spec.scene.match == "visual" and not spec.ungated]
    pulled |= {name: replace(lever, scenes=visual) for name, lever in pulled.items() if lever.plant}
    git = git_state(project.root)
    work = partial(examine_scene, levers=list(pulled.values()))
    exams, errors = for_each_scene(work, specs, RunOptions(jobs, cluster, cache, progress))
    if errors:
        raise MutationError(by_scene(errors))
    if not (wanted or any(each.baseline.block.provenance.sound_sha256 for each in exams.values())):
        pulled = {name: lever for name, lever in pulled.items() if not lever.sound}
    row = row_of(
        {name: each.baseline.block for name, each in exams.items()}, project.levers | pulled, git
    )
    baseline = RunResult(
        row, {name: each.baseline.assets for name, each in exams.items()}, project.root
    )
    if unfit := {name: each.unfit for name, each in exams.items() if each.unfit}:
        return ExamResult(Outcome.INCONCLUSIVE, baseline, stopped=by_scene(unfit))

    comparisons = {name: _compared(lever, row, exams) for name, lever in pulled.items()}
    results = {name: _result(pulled[name], row, exams, each) for name, each in comparisons.items()}
    return ExamResult(_outcome(results), baseline, results, _unmoved(row, comparisons.values()))


def _compared(lever: Lever, row: Row, exams: dict[str, SceneExam]) -> Comparison:
    pulls = {name: each.pulls[lever.name] for name, each in exams.items()}
    after = {name: pull for name, pull in pulls.items() if isinstance(pull, SceneBlock)}
    before = {name: exams[name].controls[lever.name] for name in after}
    mutated = structs.replace(row, scenes=after, mutation=lever.name)
    return compare(structs.replace(row, scenes=before), mutated, mutation=lever.name)


def _result(
    lever: Lever, row: Row, exams: dict[str, SceneExam], comparison: Comparison
) -> LeverResult:
    scenes = {
        name: structs.replace(
            _on_scene(lever, name, each.pulls[lever.name], comparison),
            smallest=each.smallest.get(lever.name),
        )
        for name, each in exams.items()
    }
    asked = {name: each for name, each in scenes.items() if name in lever.scenes} or scenes
    outcomes = {each.outcome for each in asked.values()}
    outcome: LeverOutcome
    if comparison.outcome is Outcome.PASS:
        outcome = "caught"
    elif "missed" in outcomes or ("caught" in outcomes and not lever.scenes):
        outcome = "missed"
    else:  # a scene that the lever names has no excuse
        named = bool(lever.scenes) and set(lever.scenes) & scenes.keys()
        outcome = "not_applied" if named or "not_applied" in outcomes else "unsupported"
    declared = row.levers[lever.name]
    advice = advice_on_miss(lever, comparison) if outcome == "missed" else _advice(outcome, asked)
    return LeverResult(outcome, declared.kind, declared.what, scenes, advice)


def _on_scene(
    lever: Lever, name: str, pull: SceneBlock | Unpulled, comparison: Comparison
) -> LeverOnScene:
    if isinstance(pull, Unpulled):
        return LeverOnScene(pull.outcome, detail=pull.detail)
    scene, golden = comparison.scenes[name], pull.provenance.golden
    caught = scene.outcome is Outcome.PASS
    return LeverOnScene(
        "caught" if caught else "missed",
        scene.witnesses,
        len(golden.changed_frames) if golden else 0,
        max((change.changed_px for change in golden.changes), default=None) if golden else None,
        None if caught else why_missed(lever, scene),
    )


def _advice(outcome: LeverOutcome, scenes: dict[str, LeverOnScene]) -> str | None:
    if outcome == "caught":
        return None
    reasons = [each.detail for each in scenes.values() if each.outcome == outcome]
    reason = (reasons or [each.detail for each in scenes.values() if each.outcome != "caught"])[0]
    if outcome == "unsupported":
        return f"It applies to no scene: {reason}."
    return f"The lever had no effect: {reason}. Check that the pipeline reads what the lever sets."


def _outcome(results: dict[str, LeverResult]) -> Outcome:
    outcomes = {result.outcome for result in results.values()}
    if outcomes & {"missed", "not_applied"}:
        return Outcome.FAIL
    return Outcome.PASS if "caught" in outcomes else Outcome.INCONCLUSIVE


def _unmoved(row: Row, comparisons: Iterable[Comparison]) -> list[str]:
    moved = {
        metric
        for comparison in comparisons
        for scene in comparison.scenes.values()
        for metric, each in scene.metrics.items()
        if each.judged and each.direction != "no_change"
    }
    present = dict.fromkeys(metric for scene in row.scenes.values() for metric in scene.cells)
    return [metric for metric in present if metric not in moved]
