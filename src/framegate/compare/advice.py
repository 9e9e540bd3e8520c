"""The command to run after a comparison."""

import re

from framegate.model.comparison import Cause, Comparison
from framegate.model.outcome import Outcome
from framegate.model.row import Row
from framegate.model.wording import bless_command

_MOST_SCENES_IN_A_COMMAND = 20
_RUN = "framegate run"


def next_step(comparison: Comparison, before: Row | None = None) -> tuple[str, str]:
    """Return a sentence and the command that it introduces, for the worst cause."""
    causes = [cause for cause in comparison.causes if cause.outcome is comparison.outcome]
    kinds = {cause.kind for cause in causes}
    if comparison.outcome is Outcome.ERROR:
        return "Mend the scenes that could not be measured, then run", "framegate check"
    if comparison.mutation is not None:
        return "To pull every lever against a fresh baseline, run", "framegate exam"
    if kinds & {"fault", "limit_broken"}:
        return "To see the frames of the last run, run", "framegate report"
    if "golden_mismatch" in kinds:
        return "If the new picture is intended, run", _bless(causes, "golden_mismatch")
    if "golden_undecided" in kinds:
        return "To record today's picture as the golden, run", _bless(causes, "golden_undecided")
    if "limit_unmeasured" in kinds:
        return "To see why it was not measured, run", "framegate report"
    if "no_baseline" in kinds:
        return "On a committed tree, file a baseline with", _RUN
    if "regression" in kinds:
        return "If this is intended, commit it and file a new baseline with", _RUN
    if kinds & {"environment_differs", "metric_refused"} and before and (sha := _commit_of(before)):
        return (
            f"If the change is intended, file a new baseline with `{_RUN}`. "
            "To measure both commits on this machine, run",
            f"framegate check --against {sha}",
        )
    if comparison.outcome is Outcome.INCONCLUSIVE:
        return "If the change is intended, commit it and file a new baseline with", _RUN
    if kinds & {"blessed_again", "scene_new"}:
        return "Once this is committed, make it the baseline with", _RUN
    return "To see each metric over time, run", "framegate history"


def _bless(causes: list[Cause], kind: str) -> str:
    """Without names, `bless` takes every scene and rewrites only those that changed."""
    scenes = {name for cause in causes if cause.kind == kind for name in cause.scenes}
    nameable = len(scenes) <= _MOST_SCENES_IN_A_COMMAND and all(map(str.isprintable, scenes))
    return bless_command(sorted(scenes) if nameable else [])


def _commit_of(row: Row) -> str | None:
    git = row.provenance.git
    commit = re.fullmatch("[0-9a-f]{7,64}", git.sha or "")
    return commit[0][:12] if commit and not git.dirty else None
