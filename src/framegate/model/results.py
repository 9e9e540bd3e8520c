"""What the verbs return."""

from pathlib import Path
from typing import Literal

from msgspec import Struct, structs

from framegate.model.comparison import Comparison
from framegate.model.difference import Difference, Noise
from framegate.model.notation import Box
from framegate.model.outcome import Outcome, worst
from framegate.model.playback import Playback
from framegate.model.row import Declarations, FrameChange, Row, SceneBlock
from framegate.model.sound import SoundReport, SoundReview
from framegate.model.verdict import (
    Problem,
    noise_problem,
    outcome_of,
    picture_problem,
    row_problems,
    sound_problems,
)


class ChangedPicture(Struct, frozen=True):
    """A changed frame. `before` and `change` are absent when its blessed pixels are gone."""

    index: int
    pinned: bool
    before: bytes | None
    after: bytes | None  # absent when the clip no longer has this frame
    change: FrameChange | None
    index_before: int | None = None  # the frame that `before` shows, where that is another
    approximate: bool = False  # `before` is from a lossy copy

    @property
    def old_index(self) -> int:
        return self.index if self.index_before is None else self.index_before


class WorstFrame(Struct, frozen=True):
    """A frame that the delivery damaged most, cropped to `region`, where the damage is worst."""

    index: int
    region: Box
    source: bytes
    delivered: bytes
    caption: str = "where the video differs most from its frames"


class ReportAssets(Struct, frozen=True):
    """What the review page shows beyond the row. Pictures are PNG files."""

    series: dict[str, bytes] = {}  # per metric, `array("f")` with one value a frame; NaN for none
    changed: list[ChangedPicture] = []
    worst: list[WorstFrame] = []
    playback: Playback | None = None
    sounds: list[SoundReview] = []


class Measurement(Struct, frozen=True):
    """One clip's panel and findings."""

    name: str
    scene: SceneBlock
    declarations: Declarations
    assets: ReportAssets

    @property
    def problems(self) -> list[Problem]:
        return self.scene.problems

    @property
    def outcome(self) -> Outcome:
        return self.scene.outcome


class DiffResult(Struct, frozen=True):
    """Two clips compared on decoded pixels. A frame that only one has counts as changed."""

    names: tuple[str, str]
    n_frames: tuple[int, int]
    identical: bool
    changed_frames: list[int]
    changes: list[FrameChange]
    detail: str | None = None
    pictures: list[ChangedPicture] = []
    differences: list[Difference] = []
    playback: Playback | None = None
    noise: Noise | None = None  # what a visual match forgave; `identical` disregards it
    sounds: list[SoundReview] = []
    sound: SoundReport | None = None  # of two videos that have any; `identical` disregards it

    @property
    def problems(self) -> list[Problem]:
        heard = sound_problems(self.sound) if self.sound else ()
        return [*self._picture_problems(), *(structs.replace(each, remedy=None) for each in heard)]

    def _picture_problems(self) -> list[Problem]:
        if self.identical:
            return [noise_problem(self.noise)] if self.noise else []
        changed = picture_problem(
            self.changed_frames, self.changes, self.detail, None, self.differences
        )
        return [changed]

    @property
    def outcome(self) -> Outcome:
        return outcome_of(self.problems)


class RunResult(Struct, frozen=True):
    row: Row
    assets: dict[str, ReportAssets]
    root: Path
    row_path: Path | None = None
    notes: list[str] = []
    project_options: list[str] = []  # with which a command finds the project from here

    @property
    def problems(self) -> list[Problem]:
        return row_problems(self.row)

    @property
    def outcome(self) -> Outcome:
        return self.row.outcome


class CheckResult(Struct, frozen=True):
    """A run and its verdict. `baseline` says what it was held to."""

    run: RunResult
    baseline: str
    comparison: Comparison  # its causes are all the problems: the run's own too
    proposal: Path | None = None  # the goldens that a bless would write

    @property
    def problems(self) -> list[Problem]:
        return self.comparison.causes

    @property
    def outcome(self) -> Outcome:
        return self.comparison.outcome


LeverOutcome = Literal["caught", "missed", "not_applied", "unsupported"]


class LeverOnScene(Struct, frozen=True):
    outcome: LeverOutcome
    witnesses: list[str] = []  # metrics and findings
    changed_frames: int = 0
    changed_px: int | None = None  # in the worst pinned frame
    detail: str | None = None
    smallest: str | None = None  # in a visual scene, the least such change that was caught


class LeverResult(Struct, frozen=True):
    outcome: LeverOutcome
    kind: Literal["setting", "filter"]
    what: str
    scenes: dict[str, LeverOnScene]
    advice: str | None = None  # what to do when it was not caught


class ExamResult(Struct, frozen=True):
    """`stopped` gives the cause when the baseline was unfit, and then no lever was pulled."""

    outcome: Outcome
    baseline: RunResult
    levers: dict[str, LeverResult] = {}
    unmoved_metrics: list[str] = []
    stopped: str | None = None


class BlessedScene(Struct, frozen=True):
    state: Literal["new", "changed", "unchanged"]
    pinned: list[int]
    n_frames: int
    kept: Literal["lossless", "lossy", "none"] = "none"  # the clip of all its frames
    accepts: list[str] = []  # what changes in its delivery


class BlessResult(Struct, frozen=True):
    scenes: dict[str, BlessedScene]
    contact_sheet: Path | None
    outcome: Outcome = Outcome.PASS  # a refusal raises


class BisectResult(Struct, frozen=True):
    """`commit` is None if nothing differs. Any of the `skipped` before it may be the true one."""

    commit: str | None
    subject: str = ""
    scenes: dict[str, str] = {}  # what happened to each
    skipped: list[str] = []  # they could not be rendered
    rendered: int = 0

    @property
    def outcome(self) -> Outcome:
        return Outcome.PASS if self.commit and not self.skipped else Outcome.INCONCLUSIVE


class PruneResult(Struct, frozen=True):
    stale: dict[str, str]  # paths in the project, and why
    deleted: bool
    unchecked: dict[str, str] = {}  # scenes whose build could not be learnt, and why
    outcome: Outcome = Outcome.PASS


class FoundScene(Struct, frozen=True):
    name: str
    description: str
    runs: list[str]  # what a render of it runs, as one would type it


class InitResult(Struct, frozen=True):
    project: Path
    written: list[Path] = []
    scenes: list[FoundScene] = []
    left_out: dict[str, str] = {}  # what looked like a scene, and why it is not one
    notes: list[str] = []
    outcome: Outcome = Outcome.PASS


class DemoResult(Struct, frozen=True):
    """`mishap` is a check of the demo with a detail changed; None once that scene is edited."""

    folder: Path
    blessed: BlessResult
    run: RunResult
    exam: ExamResult
    mishap: CheckResult | None

    @property
    def outcome(self) -> Outcome:
        overlooked = self.mishap and self.mishap.outcome is not Outcome.FAIL
        return Outcome.FAIL if overlooked else worst([self.run.outcome, self.exam.outcome])
