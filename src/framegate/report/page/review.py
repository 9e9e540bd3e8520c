"""What the page says about each kind of result."""

from collections import Counter
from collections.abc import Iterator

from framegate.compare.advice import mending_command
from framegate.model.comparison import Comparison
from framegate.model.history import History
from framegate.model.outcome import Outcome
from framegate.model.results import (
    CheckResult,
    DiffResult,
    ExamResult,
    LeverOnScene,
    LeverOutcome,
    LeverResult,
    Measurement,
    ReportAssets,
    RunResult,
)
from framegate.model.verdict import per_scene
from framegate.model.wording import capitalised, counted, listed
from framegate.report.page.history import history_review
from framegate.report.page.readings import terms_of, words
from framegate.report.page.scenes import diffed_scene, measured_scene, remark_of, scene_view
from framegate.report.page.view import LeverView, Remark, Review, SceneView, Tone, Trials
from framegate.report.text import (
    LEVER_KINDS,
    diff_headline,
    scenes_headline,
    share,
    smallest_caught,
)

Result = RunResult | CheckResult | ExamResult | DiffResult | Measurement | History

_LEVER_TONES: dict[LeverOutcome, Tone] = {
    "missed": "fail",
    "not_applied": "inconclusive",
    "caught": "pass",
    "unsupported": "note",
}


def review_of(result: Result) -> Review:
    match result:
        case RunResult():
            return _run(result)
        case CheckResult():
            return _check(result)
        case ExamResult():
            return _exam(result)
        case DiffResult():
            headline = capitalised(diff_headline(result))
            return Review("diff", result.outcome, headline, [diffed_scene(result)])
        case Measurement():
            return _measure(result)
        case History():
            return history_review(result)


def _measure(result: Measurement) -> Review:
    faults = sum(finding.fails for finding in result.scene.findings)
    headline = f"{counted(faults, 'fault') if faults else 'No faults'} found in {result.name}"
    declared = result.declarations.all
    scene = measured_scene(result.name, result.scene, result.assets, result.problems, declared)
    return Review("measure", result.outcome, headline, [scene], terms=terms_of(declared))


def _run(run: RunResult, comparison: Comparison | None = None) -> Review:
    compared = comparison.scenes if comparison else {}
    problems = per_scene(comparison.causes if comparison else run.problems)
    scenes = [scene_view(name, problems[name]) for name in run.row.errors]
    declared = run.row.metric_declarations.all
    for name, block in run.row.scenes.items():
        assets, own = run.assets.get(name, ReportAssets()), problems.get(name, [])
        # What a lever damaged on purpose is nothing to accept.
        command = "" if run.row.mutation else mending_command(own, run.project_options, [name])
        scenes.append(
            measured_scene(name, block, assets, own, declared, compared.get(name), command)
        )
    scenes.sort(key=lambda scene: -scene.outcome.gravity)
    review = Review("run", run.outcome, _headline(run.outcome, scenes), scenes)
    review.context = list(_context(run))
    review.remarks = [Remark("note", "", note) for note in run.notes]
    review.terms = terms_of(declared)
    return review


def _context(run: RunResult) -> Iterator[str]:
    git = run.row.provenance.git
    yield run.root.name
    if git.sha:
        branch = f" on {git.branch}" if git.branch else ""
        yield git.sha[:7] + branch + (", with uncommitted changes" if git.dirty else "")
    if run.row.generated_at:
        yield run.row.generated_at[:16].replace("T", " ") + " UTC"
    if run.row.mutation:
        yield f"lever pulled: {run.row.mutation}"
    if run.row.shard:
        yield f"shard {run.row.shard.index} of {run.row.shard.of}"


def _headline(outcome: Outcome, scenes: list[SceneView]) -> str:
    return capitalised(scenes_headline(outcome, Counter(scene.outcome for scene in scenes)))


def _check(check: CheckResult) -> Review:
    whole = check.comparison
    review = _run(check.run, whole)
    review.verb, review.outcome = "check", check.outcome
    review.headline = _headline(check.outcome, review.scenes)
    review.context.append(f"compared with {check.baseline}")
    cards = {scene.name for scene in review.scenes}
    review.remarks[:0] = [
        remark_of(cause, f"({listed(cause.scenes)})" if cause.scenes else "")
        for cause in whole.causes
        if cards.isdisjoint(cause.scenes) or not (cause.title or cause.outcome is Outcome.PASS)
    ] + [Remark("note", "", caveat) for caveat in whole.caveats]
    offered = {scene.details.command for scene in review.scenes if scene.details}
    if (
        check.outcome is not Outcome.PASS
        and whole.next_command not in offered
        and not whole.next_command.startswith("framegate report")
    ):
        review.advice, review.command = whole.advice, whole.next_command
    return review


def _exam(exam: ExamResult) -> Review:
    review = _run(exam.baseline)
    review.verb, review.outcome = "exam", exam.outcome
    ranked = sorted(exam.levers.items(), key=lambda item: list(_LEVER_TONES).index(item[1].outcome))
    review.levers = [_lever(name, lever) for name, lever in ranked]
    pulled = [lever for lever in exam.levers.values() if lever.outcome != "unsupported"]
    escaped = sum(lever.outcome != "caught" for lever in pulled)
    if exam.stopped:
        review.headline = "The exam stopped before it pulled a lever"
        review.remarks.insert(
            0,
            Remark(
                "inconclusive",
                "Every scene must first pass, and render the same twice",
                exam.stopped,
            ),
        )
    elif not pulled:
        review.headline = "No lever could be pulled"
    elif escaped:
        review.headline = capitalised(f"{share(escaped, len(pulled), 'lever')} went uncaught")
    else:
        review.headline = "Every lever that was pulled was caught"
    if exam.unmoved_metrics:
        review.remarks.append(
            Remark("note", "Metrics that no lever moved", ", ".join(exam.unmoved_metrics))
        )
    return review


def _lever(name: str, lever: LeverResult) -> LeverView:
    trials = []
    for outcome, tone in _LEVER_TONES.items():
        scenes = {
            key: _evidence(each) for key, each in lever.scenes.items() if each.outcome == outcome
        }
        # One scene is enough to catch a lever, and then the others' misses are no trouble.
        harmless = lever.outcome == "caught" != outcome
        trials += [Trials("note" if harmless else tone, words(outcome), scenes)] if scenes else []
    trials.sort(key=lambda each: each.outcome != words(lever.outcome))
    what = f"{lever.what} ({LEVER_KINDS[lever.kind]})"
    tone, smallest = _LEVER_TONES[lever.outcome], smallest_caught(lever)
    return LeverView(name, tone, words(lever.outcome), what, lever.advice or "", trials, smallest)


def _evidence(trial: LeverOnScene) -> str:
    seen = [
        trial.smallest and f"It catches {trial.smallest}.",
        trial.witnesses and f"Seen by {', '.join(trial.witnesses)}.",
        trial.changed_frames and f"{counted(trial.changed_frames, 'frame')} changed.",
        trial.changed_px
        and f"{counted(trial.changed_px, 'pixel')} changed in the worst pinned frame.",
    ]
    return "\n".join(filter(None, [trial.detail, " ".join(each for each in seen if each)]))
