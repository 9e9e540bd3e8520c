"""One scene as two rows have it: which keys differ, and what became of each metric."""

from dataclasses import dataclass

from msgspec.structs import replace

from framegate.compare.keys import (
    COMMON_ENV_PATHS,
    ENCODE_ENV_PATHS,
    MASK_PARAM_PATHS,
    RENDER_ENV_PATHS,
    SCENE_KEYS,
    changed_settings,
    is_declared_change,
    mismatches,
)
from framegate.compare.lever import PulledLever
from framegate.compare.metrics import Reading, Terms, compare_metric, refused
from framegate.ledger.scenes import environment_of
from framegate.model.comparison import MetricComparison, Refusal
from framegate.model.row import Declaration, Row, SceneBlock

_SCENE_PATHS = (*((key,) for key in SCENE_KEYS), *MASK_PARAM_PATHS)
_ENVIRONMENT_PATHS = {
    "common": COMMON_ENV_PATHS,
    "render": RENDER_ENV_PATHS,
    "encode": ENCODE_ENV_PATHS,
}
# With equal pixels these cannot have moved an encoder's numbers, so a bless must not hide them.
_BESIDE_THE_PIXELS = {"scene_contract_sha256", "palette_hex"}


@dataclass(frozen=True)
class ScenePair:
    old: SceneBlock
    new: SceneBlock
    declared: dict[str, Declaration]
    environment: dict[str, list[Refusal]]  # by "common", "render" and "encode"
    refusals: list[Refusal]
    metrics: dict[str, MetricComparison]
    settings_changed: list[Refusal]
    source_differs: bool
    blessed_again: str | None
    applied: bool | None
    caveats: set[str]

    @property
    def comparable(self) -> bool:
        return not (self.refusals or self.environment["common"])

    @property
    def anything_judged(self) -> bool:
        return any(metric.judged for metric in self.metrics.values())


def pair_up(before: Row, after: Row, name: str, lever: PulledLever | None = None) -> ScenePair:
    old, new = before.scenes[name], after.scenes[name]
    places = [
        replace(row.provenance, environment=environment_of(row, scene))
        for row, scene in ((before, old), (after, new))
    ]
    encoders = [place.environment.encode_side for place in places]
    caveats: set[str] = set()
    environment = {
        side: mismatches(paths, places[0], places[1], caveats)
        for side, paths in _ENVIRONMENT_PATHS.items()
    }
    if before.tool != after.tool:
        environment["common"].insert(0, Refusal("tool", before.tool, after.tool))
    if lever:
        environment["common"] += lever.redefinitions
        environment["encode"] = [
            each for each in environment["encode"] if not is_declared_change(each, lever.exempt)
        ]
    source_differs = bool(
        mismatches([("source_pixels_sha256",)], old.provenance, new.provenance, caveats)
    )
    blessed_again = bless_between(old, new) if passes_its_golden(new) and not lever else None
    refusals = mismatches(_SCENE_PATHS, old.provenance, new.provenance, caveats)
    if blessed_again is not None and not source_differs:
        refusals = [each for each in refusals if each.key not in _BESIDE_THE_PIXELS]
    terms = Terms(
        frozenset(s for s in ("render", "encode") if environment[s] or environment["common"]),
        source_differs,
        lever.name if lever else None,
        bool(lever and lever.in_both_rows),
    )
    declared = before.metric_declarations.all, after.metric_declarations.all
    return ScenePair(
        old=old,
        new=new,
        declared=declared[0] | declared[1],
        environment=environment,
        refusals=refusals,
        metrics={} if refusals else _compare_metrics(old, new, declared, terms),
        settings_changed=changed_settings(*encoders),
        source_differs=source_differs,
        blessed_again=blessed_again,
        applied=lever.left_a_trace(old, new) if lever else None,
        caveats=caveats,
    )


def passes_its_golden(scene: SceneBlock) -> bool:
    golden = scene.provenance.golden
    return bool(golden and golden.state == "measured" and golden.identical)


def bless_between(old: SceneBlock, new: SceneBlock) -> str | None:
    """Return the reason, if the second scene has a bless record that the first did not have."""
    earlier, golden = old.provenance.golden, new.provenance.golden
    if not (golden and golden.record_sha256):
        return None
    if earlier and earlier.record_sha256 == golden.record_sha256:
        return None
    return golden.reason or "no reason recorded"


def _compare_metrics(
    old: SceneBlock,
    new: SceneBlock,
    declared: tuple[dict[str, Declaration], dict[str, Declaration]],
    terms: Terms,
) -> dict[str, MetricComparison]:
    first, second = old.cells, new.cells

    def compared(name: str) -> MetricComparison:
        if name not in first or name not in second:
            only = "first" if name in first else "second"
            return refused("metric_absent", f"only the {only} row has the metric")
        if name not in declared[0] or name not in declared[1]:
            return refused("declaration_changed", "a row has the metric but does not define it")
        return compare_metric(
            Reading(name, first[name], declared[0][name], old),
            Reading(name, second[name], declared[1][name], new),
            terms,
        )

    return {name: compared(name) for name in sorted(first.keys() | second.keys())}
