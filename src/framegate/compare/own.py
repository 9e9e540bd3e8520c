"""What a row shows by itself, whatever it is compared with."""

from collections.abc import Iterator

from framegate.model.comparison import Cause
from framegate.model.outcome import Outcome
from framegate.model.row import LimitCheck, Row, SceneBlock
from framegate.model.wording import bounds, named_frames, one_line, shown


def scene_errors(row: Row) -> Iterator[tuple[str, Cause]]:
    for name, error in row.errors.items():
        yield name, Cause("scene_error", Outcome.ERROR, f"could not be measured: {one_line(error)}")


def own_failures(scene: SceneBlock) -> Iterator[Cause]:
    golden = scene.provenance.golden
    tripped = [name for name, cell in scene.tripwires.items() if cell.value is False]
    if tripped or (golden and golden.outcome is Outcome.FAIL):
        frames = golden.changed_frames if golden else []
        where = f" ({named_frames(frames)})" if frames else ""
        yield Cause(
            "golden_mismatch", Outcome.FAIL, f"the picture is not the blessed one{where}", tripped
        )
    for finding in scene.findings:
        if finding.fails:
            yield Cause("fault", Outcome.FAIL, one_line(f"{finding.kind}: {finding.detail}"))
    for name, limit in scene.limits.items():
        if limit.state == "broken":
            yield Cause("limit_broken", Outcome.FAIL, _limit_in_words(name, limit), [name])


def own_doubts(scene: SceneBlock) -> Iterator[Cause]:
    """Yield what keeps `check` from passing a scene, though it says nothing about two rows."""
    golden = scene.provenance.golden
    if golden and golden.outcome is Outcome.INCONCLUSIVE:
        why = one_line(golden.detail or golden.gate or golden.state)
        yield Cause("golden_undecided", Outcome.INCONCLUSIVE, f"no golden verdict: {why}")
    for name, limit in scene.limits.items():
        if limit.state == "unmeasured":
            yield Cause("limit_unmeasured", Outcome.INCONCLUSIVE, _limit_in_words(name, limit))


def _limit_in_words(name: str, limit: LimitCheck) -> str:
    value = "not measured" if limit.value is None else shown(limit.value)
    return f"{shown(name)} is {value}; its limit is {bounds(limit)}"
