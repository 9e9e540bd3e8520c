"""What a comparison adds to that which a scene shows by itself."""

import re
from collections.abc import Iterator

from framegate.model.comparison import Cause, Comparison
from framegate.model.outcome import Outcome
from framegate.model.wording import listed
from framegate.report.page.view import Remark, Tone

_TOLD_BY_THE_SCENE = {
    "scene_error", "golden_mismatch", "fault", "limit_broken", "golden_undecided",
    "limit_unmeasured",
}  # fmt: skip
_TONES: dict[Outcome, Tone] = {
    Outcome.PASS: "note",
    Outcome.INCONCLUSIVE: "inconclusive",
    Outcome.FAIL: "fail",
    Outcome.ERROR: "error",
}


def _compared(comparison: Comparison) -> list[Cause]:
    return [cause for cause in comparison.causes if cause.kind not in _TOLD_BY_THE_SCENE]


def _remark(cause: Cause, detail: str) -> Remark:
    title = re.sub(r"^[a-z]+\b", lambda word: word[0].capitalize(), cause.detail)
    return Remark(_TONES[cause.outcome], title, detail)


def remarks_on_the_whole(comparison: Comparison) -> Iterator[Remark]:
    """Say once what decides the outcome, and what concerns no scene of this run."""
    for cause in _compared(comparison):
        if cause.outcome is not Outcome.PASS or comparison.scenes.keys().isdisjoint(cause.scenes):
            yield _remark(cause, f"in {listed(cause.scenes)}" if cause.scenes else "")
    yield from (Remark("note", "", caveat) for caveat in comparison.caveats)


def remarks_by_scene(comparison: Comparison) -> dict[str, list[Remark]]:
    remarks: dict[str, list[Remark]] = {}
    for cause in _compared(comparison):
        for scene in cause.scenes:
            remarks.setdefault(scene, []).append(_remark(cause, ""))
    return remarks
