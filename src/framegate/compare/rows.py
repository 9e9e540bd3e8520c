"""Two whole rows: the scenes' causes gathered into one outcome."""

from collections.abc import Iterator, Mapping
from typing import Any

from msgspec.structs import replace

from framegate.compare.advice import next_step
from framegate.compare.causes import own_failures, plain_causes, refusal_causes
from framegate.compare.criterion import evidence_of, lever_causes, unexpected_movement
from framegate.compare.lever import PulledLever, pulled_lever
from framegate.compare.scene_pair import ScenePair, pair_up, passes_its_golden
from framegate.errors import ComparisonError
from framegate.ledger.codec import check_readings, row_from
from framegate.model.comparison import Comparison, SceneComparison
from framegate.model.outcome import Outcome, worst
from framegate.model.row import Row
from framegate.model.verdict import Located, Problem, grouped, row_errors
from framegate.model.wording import one_line, shown

_NOTHING_COMPARED = Problem("nothing_compared", Outcome.INCONCLUSIVE, "nothing could be compared")


def compare(
    before: Row | Mapping[str, Any], after: Row | Mapping[str, Any], *, mutation: str | None = None
) -> Comparison:
    """Judge whether `after` is worse; or, given a `mutation`, whether that lever was caught."""
    first, second = _checked(before, "the first row"), _checked(after, "the second row")
    if first.mutation is not None:
        raise ComparisonError(
            f'the first row was made with the lever "{shown(first.mutation)}" pulled, so it is '
            "no baseline. Give a row without a lever first, and this one second."
        )
    lever = None if mutation is None else pulled_lever(first, second, mutation)
    pairs = {
        name: pair_up(first, second, name, lever)
        for name in sorted(first.scenes.keys() & second.scenes.keys())
    }
    comparison = _under(lever, first, second, pairs) if lever else _plain(first, second, pairs)
    mismatches = (m for pair in pairs.values() for side in pair.environment.values() for m in side)
    advice, command = next_step(comparison, first)
    return replace(
        comparison,
        environment_refusals=list({repr(each): each for each in mismatches}.values()),
        caveats=sorted(_caveats(first, second, pairs, lever)),
        new_scenes=_new(first, second),
        removed_scenes=_removed(first, second),
        advice=advice,
        next_command=command,
    )


def _plain(before: Row, after: Row, pairs: dict[str, ScenePair]) -> Comparison:
    located: list[Located] = [*row_errors(after), *_unpaired(before, after)]
    scenes, anything_judged = {}, False
    for name, pair in pairs.items():
        causes = plain_causes(pair)
        located += [(name, cause) for cause in causes]
        # A scene that was blessed again has been compared with its golden, if with nothing else.
        judged = pair.anything_judged or pair.blessed_again is not None
        anything_judged |= judged
        floor = Outcome.PASS if judged else Outcome.INCONCLUSIVE
        scenes[name] = _scene(pair, worst([floor, *(cause.outcome for cause in causes)]))
    anything_judged |= any(passes_its_golden(after.scenes[name]) for name in _new(before, after))
    if not anything_judged and all(cause.outcome is Outcome.PASS for _, cause in located):
        located.append((None, _NOTHING_COMPARED))
    outcome = worst([Outcome.PASS, *(cause.outcome for _, cause in located)])
    return Comparison(outcome, None, [], scenes, causes=grouped(located))


def _under(lever: PulledLever, before: Row, after: Row, pairs: dict[str, ScenePair]) -> Comparison:
    evidence = {name: evidence_of(before, after, name, pair, lever) for name, pair in pairs.items()}
    scenes = {}
    deciding: list[Located] = [*row_errors(after)]
    for name, pair in pairs.items():
        moved = list(unexpected_movement(pair))
        deciding += [(name, cause) for cause in moved]
        if evidence[name].met:
            outcome = Outcome.FAIL if moved else Outcome.PASS
        else:
            outcome = Outcome.FAIL if pair.anything_judged else Outcome.INCONCLUSIVE
        scenes[name] = replace(_scene(pair, outcome), witnesses=evidence[name].witnesses)
    if any(scene.outcome is not Outcome.INCONCLUSIVE for scene in scenes.values()):
        deciding += lever_causes(lever, pairs, evidence)
    else:
        deciding.append((None, _NOTHING_COMPARED))
    refusals = [(name, cause) for name, pair in pairs.items() for cause in refusal_causes(pair)]
    return Comparison(
        worst(cause.outcome for _, cause in deciding),
        lever.name,
        [],
        scenes,
        criterion_met_on=[name for name in pairs if evidence[name].met],
        causes=grouped([*deciding, *refusals]),
    )


def _checked(row: Row | Mapping[str, Any], what: str) -> Row:
    if not isinstance(row, Row):
        return row_from(row, what)
    check_readings(row, what)
    return row


def _scene(pair: ScenePair, outcome: Outcome) -> SceneComparison:
    return SceneComparison(
        outcome=outcome,
        comparable=pair.comparable,
        refusals=pair.refusals,
        metrics=pair.metrics,
        blessed_again=pair.blessed_again,
        applied=pair.applied,
        settings_changed=pair.settings_changed,
    )


def _new(before: Row, after: Row) -> list[str]:
    return sorted(after.scenes.keys() - before.scenes.keys())


def _removed(before: Row, after: Row) -> list[str]:
    return sorted(before.scenes.keys() - after.scenes.keys() - after.errors.keys())


def _unpaired(before: Row, after: Row) -> Iterator[Located]:
    for name in _new(before, after):
        scene = after.scenes[name]
        golden = scene.provenance.golden
        reason = f", and was blessed: {one_line(golden.reason)}" if golden and golden.reason else ""
        yield name, Problem("scene_new", Outcome.PASS, f"this scene is new{reason}")
        yield from ((name, cause) for cause in own_failures(scene))
    for name in _removed(before, after):
        yield (
            name,
            Problem(
                "scene_removed",
                Outcome.INCONCLUSIVE,
                "the first row has this scene, but the second does not",
            ),
        )


def _caveats(
    before: Row, after: Row, pairs: dict[str, ScenePair], lever: PulledLever | None
) -> set[str]:
    caveats = {caveat for pair in pairs.values() for caveat in pair.caveats}
    for pair in pairs.values():
        caveats.update(
            f"{shown(name)} could not be compared at other thresholds"
            for name, metric in pair.metrics.items()
            if metric.sweep == "unknown"
        )
    if lever and not lever.in_both_rows:
        caveats.add(
            "only one row has the lever, so its predictions may have been made after its results"
        )
    if not lever and after.mutation is not None:
        caveats.add(f"the second row was made with the lever {shown(after.mutation)} pulled")
    for which, row in (("first", before), ("second", after)):
        if row.shard:
            caveats.add(f"the {which} row is only shard {row.shard.index} of {row.shard.of}")
    return caveats
