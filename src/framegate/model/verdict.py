"""A scene's verdict: its problems, the worst of which is its outcome. Reports only lay them out."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Final, Literal

from msgspec import Struct, structs

from framegate.model.difference import Difference, Noise
from framegate.model.notation import Box
from framegate.model.outcome import Outcome, worst
from framegate.model.sound import SoundReport, Span
from framegate.model.vocabulary import is_golden_absent
from framegate.model.wording import bounds, counted, named_frames, one_line, shown, untold
lazy from framegate.model.delivery import DeliveryReport
lazy from framegate.model.row import FrameChange, GoldenReport, Row, SceneBlock

ProblemKind = Literal[
    # of a scene by itself
    "scene_error", "golden_mismatch", "golden_undecided", "fault", "note", "limit_broken",
    "limit_unmeasured", "delivery_changed", "delivery_worse", "delivery_unblessed",
    "sound_changed", "sound_unblessed",
    # of two rows
    "regression", "environment_differs", "scene_differs", "metric_refused", "coverage_lost",
    "picture_changed", "settings_changed", "unstable", "scene_removed", "nothing_compared",
    "scene_new", "blessed_again", "ignored_region",
    # of a lever
    "lever_not_applied", "criterion_unmet", "unexpected_movement", "lever_caught",
]  # fmt: skip
Remedy = Literal["bless", "bless_allow_worse", "prune"]
OF_THE_DELIVERY: Final = ("delivery_changed", "delivery_worse", "delivery_unblessed")

PASS, INCONCLUSIVE, FAIL = Outcome.PASS, Outcome.INCONCLUSIVE, Outcome.FAIL
_TO_FORGIVE_NOISE = (
    'To forgive such noise, give the scene match = "visual" and bless it, '
    "or use diff --match visual."
)
_LONGEST_SENTENCE = 2000
_MOST_FRAMES_TOLD, _MOST_DIFFERENCES_TOLD = 5, 12


class Problem(Struct, frozen=True):
    """One reason for an outcome. With the outcome `pass`, it is only a remark."""

    kind: ProblemKind
    outcome: Outcome
    detail: str  # one line that is safe to print
    metrics: list[str] = []
    scenes: list[str] = []
    title: str = ""  # a few words for a list, where `detail` is long
    lines: list[str] = []  # what goes under `detail`, as safe
    frames: list[int] = []
    box: Box | None = None
    remedy: Remedy | None = None  # the command that mends it, if the change was meant
    seconds: Span | None = None  # when it is, for a problem of the sound


Located = tuple[str | None, Problem]  # with the scene that it is of


def outcome_of(problems: Iterable[Problem]) -> Outcome:
    return worst([PASS, *(problem.outcome for problem in problems)])


def scene_problems(scene: SceneBlock) -> Iterator[Problem]:
    golden = scene.provenance.golden
    tripped = [name for name, cell in scene.tripwires.items() if cell.value is False]
    if golden:
        yield from golden_problems(golden, scene.provenance.fps, tripped)
    if tripped and not (golden and golden.identical is False):  # a row of another tool
        yield Problem("golden_mismatch", FAIL, "the picture is not the blessed one", tripped)
    sound = scene.provenance.sound
    if delivery := scene.provenance.delivery:
        problems = _delivery_problems(delivery, since=bool(golden and golden.blessed_since))
        told = ["tracks"] if sound and sound.state == "changed" else None  # by the sound's problem
        yield from (problem for problem in problems if problem.metrics != told)
    if sound:
        yield from sound_problems(sound, {each.kind for each in scene.findings if each.fails})
    for finding in scene.findings:
        accepted = " (accepted)" if finding.accepted else ""
        yield Problem(
            "fault" if finding.fails else "note",
            FAIL if finding.fails else PASS,
            _sentence(f"{finding.kind}{accepted}: {finding.detail}"),
            title=finding.kind.replace("_", " ").capitalize() + accepted,
            frames=finding.frames,
            box=finding.box,
            seconds=finding.seconds,
        )
    for name, limit in scene.limits.items():
        value = "not measured" if limit.value is None else shown(limit.value)
        detail = f"{shown(name)} is {value}; its limit is {bounds(limit)}"
        if limit.state == "broken":
            yield Problem("limit_broken", FAIL, detail, [name], title="A limit is broken")
        elif limit.state == "unmeasured":
            yield Problem(
                "limit_unmeasured", INCONCLUSIVE, detail, title="A limit could not be checked"
            )


def golden_problems(
    golden: GoldenReport, fps: float | None, tripped: Iterable[str] = ()
) -> Iterator[Problem]:
    changed = picture_problem(golden.changed_frames, golden.changes, None, fps, golden.differences)
    told = [changed.detail, *changed.lines] if golden.changed_frames or golden.differences else []
    if golden.blessed_since:
        detail = _sentence(f"blessed since {golden.against}: {golden.reason or 'its video'}")
        yield Problem("blessed_again", PASS, detail, title="Blessed", lines=told)
    if golden.state != "measured":
        blessable = is_golden_absent(golden.gate) if golden.gate else not golden.needs_upgrade
        yield Problem(
            "golden_undecided",
            PASS if golden.accepted else INCONCLUSIVE,
            _sentence(f"not compared with goldens. {golden.detail or golden.gate or golden.state}"),
            title="Not compared with a golden",
            lines=told,
            frames=golden.changed_frames,
            remedy="bless" if blessable else None,
        )
    elif not golden.identical:
        more = " ".join(
            filter(
                None,
                [golden.against and f"This compares today with {golden.against}.", golden.detail],
            )
        )
        detail = _sentence(f"{changed.detail.rstrip('.')}. {more}") if more else changed.detail
        yield structs.replace(changed, detail=detail, metrics=list(tripped), remedy="bless")
    else:
        if golden.detail:
            yield Problem("note", PASS, _sentence(golden.detail), title="Note")
        if golden.noise:
            yield noise_problem(golden.noise)


def sound_problems(sound: SoundReport, faults: Collection[str] = ()) -> Iterator[Problem]:
    """A kind that is among the `faults` against the mix is not told a second time."""
    if sound.state == "unblessed":
        why = (
            sound.detail or "its sound has not been blessed, so there is nothing to compare it with"
        )
        title = "Sound not blessed"
        yield Problem("sound_unblessed", INCONCLUSIVE, _sentence(why), title=title, remedy="bless")
    for each in sound.differences:
        if sound.passes:
            detail = _sentence(f"the bless accepted this: {each.text}")
            yield Problem("note", PASS, detail, title="Sound blessed", seconds=each.seconds)
        elif each.kind not in faults:
            yield Problem(
                "sound_changed",
                FAIL,
                _sentence(each.text),
                [each.kind],
                title="The sound changed",
                remedy="bless",
                seconds=each.seconds,
            )


def noise_problem(noise: Noise) -> Problem:
    detail = (
        f"noise was forgiven in {counted(noise.frames, 'frame')}, where pixels differ by up to "
        f"{counted(noise.peak, 'code value')}. At its worst, in frame {noise.frame}, it reached "
        f"{noise.share:.0%} of the limit"
    )
    title = f"Noise at {noise.share:.0%} of the limit"
    return Problem("note", PASS, detail, title=title, frames=[noise.frame], box=noise.box)


def _delivery_problems(delivery: DeliveryReport, *, since: bool) -> Iterator[Problem]:
    """`since` says that the bless is part of the change under review."""
    for change in delivery.changes:
        yield Problem(
            "delivery_worse" if change.worse else "delivery_changed",
            FAIL,
            _sentence(change.detail),
            [change.what],
            title="The video is worse" if change.worse else "The video changed",
            frames=change.frames,
            box=change.box,
            remedy="bless_allow_worse" if change.worse else "bless",
        )
    if delivery.state == "unblessed":
        detail = "its video has not been blessed, so there is nothing to compare it with"
        yield Problem(
            "delivery_unblessed", INCONCLUSIVE, detail, title="Video not blessed", remedy="bless"
        )
    if delivery.state == "better":
        gain = f"{-(delivery.loss_db or 0):.1f} dB better than the blessed one"
        yield Problem(
            "note", PASS, f"the video is {gain}; a bless would keep the gain", title="Better"
        )
    for allowed in delivery.allowed_worse if since else ():
        yield Problem(
            "note",
            PASS,
            _sentence(f"blessed with --allow-worse: {allowed}"),
            title="Blessed although worse",
        )


def picture_problem(
    frames: list[int],
    changes: list[FrameChange],
    more: str | None,
    fps: float | None = None,
    differences: Sequence[Difference] = (),
) -> Problem:
    """Word a difference between two clips. `changes` are those of some frames, or of all."""
    when = (
        f", from {frames[0] / fps:.2f} s to {(frames[-1] + 1) / fps:.2f} s"
        if frames and fps
        else ""
    )
    what = f"the picture changed in {named_frames(frames)}{when}" if frames else "the clip changed"
    if differences:
        first, *others = (_sentence(each.text) for each in differences[:_MOST_DIFFERENCES_TOLD])
        others += untold(differences, _MOST_DIFFERENCES_TOLD)
        if all(each.kind == "noise" for each in differences):
            others.append(_TO_FORGIVE_NOISE)
        title = counted(len(differences), "difference")
        box = differences[0].box
        return Problem("golden_mismatch", FAIL, first, [], [], title, others, frames, box)
    greatest = sorted(changes, key=lambda change: -change.changed_px)[:_MOST_FRAMES_TOLD]
    return Problem(
        "golden_mismatch",
        FAIL,
        _sentence(f"{what}. {more}" if more else what),
        title=f"{counted(len(frames), 'frame')} changed" if frames else "The clip changed",
        lines=[
            _change_in_words(change) for change in sorted(greatest, key=lambda each: each.index)
        ],
        frames=frames,
        box=greatest[0].bbox if greatest else None,
    )


def row_errors(row: Row) -> Iterator[Located]:
    for name, error in row.errors.items():
        first, *rest = map(_sentence, error.splitlines() or [""])
        detail = f"could not be measured: {first}"
        yield name, Problem("scene_error", Outcome.ERROR, detail, title="Not rendered", lines=rest)


def row_problems(row: Row) -> list[Problem]:
    own = ((name, each) for name, scene in row.scenes.items() for each in scene_problems(scene))
    return grouped([*row_errors(row), *own])


def grouped(problems: Iterable[Located]) -> list[Problem]:
    """Say each problem once, with all the scenes and metrics that it touches. Worst first."""
    groups: dict[object, tuple[Problem, dict[str, None], set[str]]] = {}
    for scene, problem in problems:
        key = problem.kind, problem.detail, *problem.lines, *problem.frames, problem.remedy
        _, scenes, metrics = groups.setdefault(key, (problem, {}, set()))
        scenes.update(dict.fromkeys(problem.scenes if scene is None else [scene]))
        metrics.update(problem.metrics)
    merged = (
        structs.replace(problem, scenes=list(scenes), metrics=sorted(metrics))
        for problem, scenes, metrics in groups.values()
    )
    return sorted(merged, key=lambda problem: -problem.outcome.gravity)


def per_scene(problems: Iterable[Problem]) -> dict[str, list[Problem]]:
    """Deal problems out to their scenes, in order."""
    dealt: dict[str, list[Problem]] = {}
    for problem in problems:
        for scene in problem.scenes:
            dealt.setdefault(scene, []).append(problem)
    return dealt


def _change_in_words(change: FrameChange) -> str:
    if change.shape_mismatch and not change.max_delta:
        return f"frame {change.index}: the pictures are {one_line(change.shape_mismatch)}"
    x, y, width, height = change.bbox
    return (
        f"frame {change.index}: {counted(change.changed_px, 'pixel')} changed by up to "
        f"{change.max_delta}, within {width}×{height} at ({x}, {y}); "
        f"lowest SSIM {shown(change.min_ssim_win8)}"
    )


def _sentence(text: str) -> str:
    return one_line(text, _LONGEST_SENTENCE)
