"""Words and numbers as every report writes them."""

import re
from collections import Counter

from framegate.model.outcome import Outcome
from framegate.model.row import Value
from framegate.model.wording import (
    PLACEHOLDER_REASON,
    command_line,
    counted,
    listed,
    one_line,
    shown,
)
lazy from framegate.model.results import CheckResult, DiffResult, LeverResult

FAMILY_NAMES = {
    "A": "Edges and colours",
    "B": "Against the goldens",
    "C": "Edges after encoding",
    "D": "Flat colour after encoding",
    "E": "Flicker",
    "F": "Size",
    "G": "Ringing",
    "H": "Motion",
    "Q": "Every pixel after encoding",
    "V": "Perceptual scores",
    "sound": "Sound",
}
LEVER_KINDS = {"setting": "a real setting", "filter": "a planted defect"}
BETTER = {"minimize": "lower is better", "maximize": "higher is better", None: ""}
BLESS_A_PROPOSAL = command_line("bless", "--from", "proposal.zip", "--reason", PLACEHOLDER_REASON)
_HAPPENED = {
    Outcome.PASS: "passed",
    Outcome.INCONCLUSIVE: "could not be judged",
    Outcome.FAIL: "failed",
    Outcome.ERROR: "could not be run",
}
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Spell out the characters that would steer a terminal or break an XML parser."""
    return _CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def number(value: Value | None) -> str:
    if value is None:
        return "–"
    if isinstance(value, bool):
        return "yes" if value else "no"
    return shown(value)


def scenes_headline(outcome: Outcome, counts: Counter[Outcome]) -> str:
    """Say how many scenes ended in `outcome`, and in any other way short of a pass."""
    if not (whole := counts.total()):
        return "no scene was run"
    if not counts[outcome]:
        undecided = "nothing failed, but not everything could be compared"
        return "the comparison failed" if outcome is Outcome.FAIL else undecided
    others = [
        f"{counts[each]:,} {_HAPPENED[each]}"
        for each in (Outcome.FAIL, Outcome.INCONCLUSIVE)
        if counts[each] and each is not outcome
    ]
    first = f"{share(counts[outcome], whole, 'scene')} {_HAPPENED[outcome]}"
    return ", ".join([first, *others[:-1], *(f"and {last}" for last in others[-1:])])


def share(part: int, whole: int, noun: str) -> str:
    if part < whole:
        return f"{part:,} of {counted(whole, noun)}"
    return f"all {counted(whole, noun)}" if whole > 1 else f"the {noun}"


def diff_headline(diff: DiffResult) -> str:
    whole = max(diff.n_frames)
    sound = diff.sound and ("the sound is the same" if diff.sound.passes else "the sound changed")
    if not diff.identical:
        frames = f"{len(diff.changed_frames):,} of {counted(whole, 'frame')} changed"
        return f"{frames}, and {sound}" if sound else frames
    same = "the same apart from noise" if diff.noise else "identical"
    frames = f"{share(whole, whole, 'frame')} {'are' if whole > 1 else 'is'} {same}"
    if diff.sound and not diff.sound.passes:
        return f"{sound}, although {frames}"
    return f"{frames}, and {sound}" if sound else frames


def compared_with(check: CheckResult) -> str:
    """Say what a check was compared with. A sound that passes would otherwise go unmentioned."""
    reports = (scene.provenance.sound for scene in check.run.row.scenes.values())
    passed = sum(bool(report and report.passes) for report in reports)
    sound = f" The sound is as blessed in {counted(passed, 'scene')}." if passed else ""
    return f"Compared with {one_line(check.baseline, 1000)}.{sound}"


def smallest_caught(lever: LeverResult) -> list[str]:
    """Say how slight a change each scene with a visual match still fails on."""
    scenes: dict[str, list[str]] = {}
    for name, each in lever.scenes.items():
        if each.smallest:
            scenes.setdefault(each.smallest, []).append(name)
    return [
        f"The smallest change caught in {listed(names)} is {size}."
        for size, names in scenes.items()
    ]
