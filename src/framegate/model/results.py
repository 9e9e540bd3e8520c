"""What the verbs return."""

from pathlib import Path
from typing import Literal

from msgspec import Struct

from framegate.model.comparison import Comparison
from framegate.model.exhibits import ChangedPicture, Exhibits
from framegate.model.outcome import Outcome, worst
from framegate.model.row import Declarations, FrameChange, Row, SceneBlock


class Measurement(Struct, frozen=True):
    """One clip's panel and findings."""

    name: str
    scene: SceneBlock
    declarations: Declarations
    exhibits: Exhibits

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

    @property
    def outcome(self) -> Outcome:
        return Outcome.PASS if self.identical else Outcome.FAIL


class RunResult(Struct, frozen=True):
    row: Row
    exhibits: dict[str, Exhibits]
    root: Path
    row_path: Path | None = None
    notes: list[str] = []

    @property
    def outcome(self) -> Outcome:
        return self.row.outcome


class CheckResult(Struct, frozen=True):
    """A run and its comparison. `baseline` says which row that was with, or why there is none."""

    outcome: Outcome
    run: RunResult
    baseline: str
    comparison: Comparison | None


LeverOutcome = Literal["caught", "missed", "not_applied", "unsupported"]


class LeverOnScene(Struct, frozen=True):
    outcome: LeverOutcome
    witnesses: list[str] = []  # metrics and findings
    changed_frames: int = 0
    changed_px: int | None = None  # in the worst pinned frame
    detail: str | None = None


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


class BlessResult(Struct, frozen=True):
    scenes: dict[str, BlessedScene]
    contact_sheet: Path | None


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
