"""The ledger row. It also describes rows written by `an.bench`, whose other fields are skipped."""

from typing import Any, Literal

from msgspec import Struct, structs

from framegate.model.delivery import DeliveryReport
from framegate.model.difference import Difference, Noise
from framegate.model.notation import Box
from framegate.model.outcome import Outcome
from framegate.model.sound import SoundReport, Span
from framegate.model.verdict import (
    Problem,
    golden_problems,
    grouped,
    outcome_of,
    row_problems,
    scene_problems,
)
from framegate.model.vocabulary import Side, StoredFindingKind, WithheldReason

SCHEMA_VERSION = 1
TOOL = "framegate"
UNKNOWN_BUILD = "unknown"

State = Literal["measured", "gated", "unavailable"]
Value = bool | int | float
Facts = dict[str, Any]  # open-ended JSON, compared only for equality


class Record(Struct, frozen=True, omit_defaults=True):
    """Stored data. A field at its default is left out of the JSON."""


class Prediction(Record, frozen=True):
    """What a lever will do to a metric. `not_applicable` means that it must not move."""

    expect: Literal["increase", "decrease", "no_change", "not_applicable"] | None
    counts: bool
    gate: WithheldReason | None = None
    state: str | None = None


class Optimum(Record, frozen=True):
    kind: Literal["one_sided", "interior", "guard"]
    expect: Literal["minimize", "maximize"] | None


class SweepGrid(Record, frozen=True):
    grid: dict[str, list[int]]
    shipped: str


class Declaration(Record, frozen=True):
    """What a metric means. `version` rises whenever its numbers change."""

    family: str
    side: str
    unit: str
    optimum: Optimum
    comparison_scope: str | None = None
    reference: str | None = None
    version: int | None = None
    sentence: str = ""
    threshold_sweep: SweepGrid | None = None
    under_mutation: dict[str, Prediction] = {}


class Declarations(Record, frozen=True):
    metrics: dict[str, Declaration]
    tripwires: dict[str, Declaration]

    @property
    def all(self) -> dict[str, Declaration]:
        return self.tripwires | self.metrics


class Cell(Record, frozen=True):
    """One reading of one metric in one scene."""

    state: State
    value: Value | None
    gate: WithheldReason | None = None
    detail: str | None = None
    family: str | None = None
    side: str | None = None
    comparison_scope: str | None = None
    reference: str | None = None
    sweep: Any = None  # {label: [counted, of]}; an impossible one is refused, not unreadable
    median: float | None = None
    frames_measured: int | None = None
    changed_px: int | None = None
    max_delta: int | None = None
    closest_pair: tuple[str, str] | None = None
    under_mutation: dict[str, Prediction] | None = None  # only `an.bench` repeats these


class Finding(Record, frozen=True):
    """Something wrong with the clip or its delivery. `frames` are source indices."""

    kind: StoredFindingKind
    severity: Literal["fault", "note"]
    frames: list[int]
    detail: str
    accepted: bool = False
    box: Box | None = None  # where it concerns a part of the picture
    seconds: Span | None = None  # when it is, where it concerns a part of the sound
    by: float | None = None  # as in `SoundDifference`

    @property
    def fails(self) -> bool:
        return self.severity == "fault" and not self.accepted


class LimitCheck(Record, frozen=True):
    state: Literal["kept", "broken", "unmeasured"]
    value: Value | None
    min: float | None = None
    max: float | None = None


class FrameChange(Record, frozen=True):
    """How one frame differs from its golden. Frames of two sizes have no window."""

    index: int
    changed_px: int
    max_delta: int
    bbox: Box
    min_ssim_win8: float | None = None
    worst_window: Box | None = None
    shape_mismatch: str | None = None


class GoldenReport(Struct, frozen=True):
    """The golden gate's result for one scene."""

    state: State
    gate: WithheldReason | None = None
    identical: bool | None = None
    detail: str | None = None
    changed_frames: list[int] = []
    changes: list[FrameChange] = []  # the changed frames that are pinned
    pinned: list[int] = []
    record_sha256: str | None = None
    reason: str | None = None
    accepted: bool = False  # the scene pins nothing, and says that it means to
    differences: list[Difference] = []
    against: str | None = None  # the revision that `differences` are from, if not the goldens
    needs_upgrade: bool = False  # a later release wrote the record, so no bless can mend it
    blessed_since: bool = False  # the goldens are newer than that revision
    noise: Noise | None = None  # what a visual match forgave; `identical` disregards it

    @property
    def outcome(self) -> Outcome:
        return outcome_of(golden_problems(self, None))

    def noting(self, sentence: str) -> GoldenReport:
        return structs.replace(self, detail=" ".join(filter(None, [self.detail, sentence])))


class Environment(Record, frozen=True):
    """Where numbers were made. A scene's facts override the row's, key by key."""

    render_side: Facts = {}
    encode_side: Facts = {}
    versions: dict[str, str] = {}


class OffPaletteColour(Record, frozen=True):
    hex: str
    count: int
    blend_of: tuple[str, str] | None


class SceneProvenance(Record, frozen=True):
    scene_contract_sha256: str | None = None
    source_pixels_sha256: str | None = None
    video_sha256: str | None = None  # of the video packets
    sound_sha256: str | None = None  # of the sound's packets and their times
    resolution: tuple[int, int] | None = None
    fps: int | float | None = None
    n_frames: int | None = None
    shot_order: list[str] | None = None
    palette_hex: list[str] | None = None
    tolerances: Facts | None = None
    masks: dict[str, Facts] | None = None
    off_palette_top_colours: list[OffPaletteColour] = []
    ignore: list[Box] = []
    golden: GoldenReport | None = None
    delivery: DeliveryReport | None = None
    sound: SoundReport | None = None
    environment: Environment | None = None
    wall_seconds: float | None = None


class SceneBlock(Struct, frozen=True):
    metrics: dict[str, Cell]
    tripwires: dict[str, Cell]
    provenance: SceneProvenance
    findings: list[Finding] = []
    limits: dict[str, LimitCheck] = {}

    @property
    def cells(self) -> dict[str, Cell]:
        return self.metrics | self.tripwires

    @property
    def problems(self) -> list[Problem]:
        return grouped((None, problem) for problem in scene_problems(self))

    @property
    def outcome(self) -> Outcome:
        return outcome_of(scene_problems(self))


class Criterion(Record, frozen=True):
    """What a scene must show for a lever to be caught."""

    kind: Literal["families", "every_prediction", "finding", "check_fails"]
    families: int | None = None
    finding: StoredFindingKind | None = None


class LeverDeclaration(Record, frozen=True):
    """A lever as a row records it. Its predictions stand in the metrics' declarations."""

    side: Side
    kind: Literal["setting", "filter"]
    what: str
    change: Facts  # exactly what is changed, so that two levers cannot pass for each other
    criterion: Criterion
    scenes: list[str] = []  # all of these must catch it; if there are none, any one may


class GitState(Struct, frozen=True):
    sha: str | None = None
    branch: str | None = None
    dirty: bool | None = None


class RowProvenance(Record, frozen=True):
    git: GitState
    environment: Environment
    render_kwargs: Any = None
    encode_command_source: Any = None
    decode_commands: Any = None


class Shard(Record, frozen=True):
    """Part `index` (from 1) of `of`. `scenes` are those of all the parts together."""

    index: int
    of: int
    scenes: list[str]


class Row(Record, frozen=True):
    schema_version: int
    tool: str
    provenance: RowProvenance
    metric_declarations: Declarations
    scenes: dict[str, SceneBlock]
    generated_at: str | None = None
    mutations: list[str] = []  # the levers that are declared
    levers: dict[str, LeverDeclaration] = {}
    mutation: str | None = None  # the lever that was pulled
    unmarked: bool = False  # its tool does not say whether one was
    shard: Shard | None = None
    errors: dict[str, str] = {}  # scenes that could not be rendered or read

    @property
    def outcome(self) -> Outcome:
        """Judge the row by itself. One without scenes is no evidence."""
        return (
            outcome_of(row_problems(self)) if self.scenes or self.errors else Outcome.INCONCLUSIVE
        )
