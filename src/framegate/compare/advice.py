"""The command to run after a check or a comparison."""

import re
from collections.abc import Iterable, Sequence

from framegate.model.comparison import Comparison
from framegate.model.outcome import Outcome
from framegate.model.row import Row
from framegate.model.verdict import Problem
from framegate.model.wording import PLACEHOLDER_REASON, command_line

_MOST_SCENES_IN_A_COMMAND = 20


def next_step(
    comparison: Comparison, before: Row | None = None, project: Sequence[str] = ()
) -> tuple[str, str]:
    """Return a sentence and the command that it introduces. `project` has options to add."""
    advice, verb, *options = _step(comparison, before)
    if verb == "bless":
        return advice, mending_command(comparison.causes, project)
    return advice, command_line(verb, *options, *project)


def mending_command(
    problems: list[Problem], project: Sequence[str] = (), scenes: Iterable[str] = ()
) -> str:
    """Return the command that accepts what was meant, if there is one, for `scenes` or all."""
    remedies = {problem.remedy for problem in problems}
    blessable = [each for each in problems if each.remedy in ("bless", "bless_allow_worse")]
    names = sorted(scenes or {name for problem in blessable for name in problem.scenes})
    # Without names, `bless` takes every scene and rewrites only those that changed.
    nameable = len(names) <= _MOST_SCENES_IN_A_COMMAND and all(map(str.isprintable, names))
    options = [
        "--reason",
        PLACEHOLDER_REASON,
        *["--allow-worse"] * ("bless_allow_worse" in remedies),
    ]
    commands = [command_line("bless", *options, *project, names=names if nameable else [])] * bool(
        blessable
    )
    commands += [command_line("prune", "--delete", "--keep-builds", *project)] * (
        "prune" in remedies
    )
    return " && ".join(commands)


def _step(comparison: Comparison, before: Row | None) -> tuple[str, ...]:
    """Return a sentence, a verb and its options."""
    troubles = [cause for cause in comparison.causes if cause.outcome is not Outcome.PASS]
    kinds = {cause.kind for cause in comparison.causes if cause.outcome is comparison.outcome}
    if comparison.outcome is Outcome.ERROR:
        return "Fix the scenes that could not be run, then run", "check"
    if comparison.mutation is not None:
        return "To try every lever on today's render, run", "exam"
    # A scene's own problems have titles. Where one has no remedy, no command makes it pass.
    if any(cause.title and not cause.remedy for cause in troubles):
        return (
            "A bless cannot accept this, so its cause must be fixed. To see the details, run",
            "report",
        )
    if any(cause.remedy for cause in troubles):
        reason = " this with your own reason" * any(cause.remedy != "prune" for cause in troubles)
        return f"If the change is what you meant, run{reason}", "bless"
    if kinds & {"environment_differs", "metric_refused"} and before and (sha := _commit_of(before)):
        return "To render both commits on this machine, run", "check", "--against", sha
    if troubles:
        return "If the change is intended, commit it and add its numbers to the history with", "run"
    if kinds & {"blessed_again", "scene_new"}:
        return "Once this is committed, add it to the history with", "run"
    return "To see each metric over time, run", "history"


def _commit_of(row: Row) -> str | None:
    git = row.provenance.git
    commit = re.fullmatch("[0-9a-f]{7,64}", git.sha or "")
    return commit[0][:12] if commit and not git.dirty else None
