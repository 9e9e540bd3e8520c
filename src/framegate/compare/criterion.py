"""Whether the checks caught a pulled lever."""

from collections.abc import Iterator
from dataclasses import dataclass

from framegate.compare.causes import with_verdict
from framegate.compare.lever import REQUIRED_FAMILIES, PulledLever
from framegate.compare.metrics import prediction_for
from framegate.compare.scene_pair import ScenePair, pair_up
from framegate.model.outcome import Outcome
from framegate.model.row import Row, SceneBlock
from framegate.model.verdict import Located, Problem
from framegate.model.vocabulary import FindingKind
from framegate.model.wording import counted, listed, shown

_EDGE_FAMILY = "A"


@dataclass(frozen=True)
class LeverEvidence:
    """What one scene showed of the lever."""

    met: bool
    witnesses: list[str]
    summary: str


def evidence_of(
    before: Row, after: Row, name: str, pair: ScenePair, lever: PulledLever
) -> LeverEvidence:
    if not pair.applied:
        return LeverEvidence(False, [], "the lever changed nothing")
    if pair.environment["common"]:
        return LeverEvidence(False, [], "the rows are not comparable")
    if lever.declared.criterion.kind == "finding" and lever.declared.criterion.finding:
        return _by_finding(pair, lever.declared.criterion.finding)
    if lever.declared.criterion.kind == "check_fails":
        return _by_failing_check(pair_up(before, after, name))
    earlier = before.metric_declarations.all
    counting = {
        metric
        for metric, declared in pair.declared.items()
        if (said := prediction_for(lever.name, declared, earlier.get(metric))) and said.counts
    }
    witnesses = [metric for metric in with_verdict(pair, "as_declared") if metric in counting]
    if lever.declared.criterion.kind == "every_prediction":
        if missed := sorted(counting.difference(witnesses)):
            return LeverEvidence(False, witnesses, f"{listed(missed)} did not move as predicted")
        return LeverEvidence(
            bool(witnesses), witnesses, counted(len(witnesses), "prediction") + " held"
        )
    families = sorted({pair.declared[metric].family for metric in witnesses})
    needed = max(lever.declared.criterion.families or REQUIRED_FAMILIES, 1)
    if len(families) < needed and _hides_its_edges(pair, counting):
        return _by_failing_check(pair_up(before, after, name))
    summary = f"{counted(len(families), 'kind')} of metric moved as predicted ({needed} needed)"
    return LeverEvidence(len(families) >= needed, witnesses, summary)


def _hides_its_edges(pair: ScenePair, counting: set[str]) -> bool:
    """Coding noise reads as wide edges, so a change of a lossy video's edges can go either way."""
    made = pair.old.provenance.environment
    lossy = made and made.render_side.get("lossy")
    return bool(lossy) and any(pair.declared[name].family == _EDGE_FAMILY for name in counting)


def unexpected_movement(pair: ScenePair) -> Iterator[Problem]:
    if moved := with_verdict(pair, "unexpected_movement"):
        detail = "these moved, although the lever was predicted to leave them alone"
        yield Problem("unexpected_movement", Outcome.FAIL, detail, moved)


def lever_causes(
    lever: PulledLever, pairs: dict[str, ScenePair], evidence: dict[str, LeverEvidence]
) -> Iterator[Located]:
    """Yield whether the lever was caught: by all the scenes that it names, or else by any."""
    if lever.not_pulled:
        detail = f"the second row was made with {lever.not_pulled}"
        yield None, Problem("lever_not_applied", Outcome.FAIL, detail)
        return
    if not any(pair.applied for pair in pairs.values()):
        trace = "the frames" if lever.declared.side == "render" else "only the video"
        detail = f"the lever should change {trace}, and did that in no scene"
        yield None, Problem("lever_not_applied", Outcome.FAIL, detail)
        return
    met = [name for name in evidence if evidence[name].met]
    for name in met:
        detail = f"caught: {evidence[name].summary}"
        yield name, Problem("lever_caught", Outcome.PASS, detail, evidence[name].witnesses)
    for name in lever.declared.scenes or ([] if met else list(evidence)):
        if name not in evidence or not evidence[name].met:
            why = evidence[name].summary if name in evidence else "the scene is not in both rows"
            yield name, Problem("criterion_unmet", Outcome.FAIL, f"missed: {why}")


def _by_finding(pair: ScenePair, kind: FindingKind) -> LeverEvidence:
    if any(each.kind == kind and each.severity == "fault" for each in pair.old.findings):
        return LeverEvidence(False, [], f"the first row has the fault {shown(kind)} too")
    if any(each.kind == kind and each.fails for each in pair.new.findings):
        return LeverEvidence(True, [kind], f"the fault {shown(kind)} appeared")
    return LeverEvidence(False, [], f"the fault {shown(kind)} did not appear, or is accepted")


def _by_failing_check(plain: ScenePair) -> LeverEvidence:
    """The verdict is the one that `check` gives. What already failed is no sign of the lever."""
    new = _failures(plain.new) - _failures(plain.old)
    if plain.new.provenance.delivery is None:  # then only the rows can show a worse encode
        new |= {("regression", metric) for metric in with_verdict(plain, "regression")}
    summary = "a check fails" if new else "nothing new fails a check"
    return LeverEvidence(bool(new), sorted({witness for _, witness in new}), summary)


def _failures(scene: SceneBlock) -> set[tuple[str, str]]:
    faults = {("fault", str(finding.kind)) for finding in scene.findings if finding.fails}
    others = (
        each for each in scene.problems if each.outcome is Outcome.FAIL and each.kind != "fault"
    )
    return faults | {(each.kind, name) for each in others for name in each.metrics or [each.kind]}
