"""The page of the ledger alone: what got worse, then each scene's plots."""

from framegate.model.history import History, Setback
from framegate.model.outcome import Outcome, worst
from framegate.model.wording import counted
from framegate.report.page.readings import terms_of
from framegate.report.page.view import Details, Remark, Review, SceneView, Tone
from framegate.report.setbacks import (
    Story,
    history_headline,
    history_notes,
    stories_of,
    was_judged,
)

_OUTCOMES = {"standing": Outcome.FAIL, "unknown": Outcome.INCONCLUSIVE, "mended": Outcome.PASS}
_TONES: dict[str, Tone] = {"standing": "fail", "unknown": "inconclusive", "mended": "note"}
_LABELS = {"standing": "worse", "unknown": "was worse", "mended": "mended"}
_MOST_STORIES = 6


def history_review(history: History) -> Review:
    dealt: dict[str, list[Setback]] = {name: [] for name in history.scenes}
    for setback in history.setbacks:
        dealt.setdefault(setback.scene, []).append(setback)
    scenes = [_scene(history, name, setbacks) for name, setbacks in dealt.items()]
    scenes.sort(key=lambda scene: (-scene.outcome.gravity, not scene.remarks))
    judged = any(was_judged(history, name) for name in history.scenes)
    outcome, label = _standing(history.setbacks, judged=judged)
    review = Review("history", outcome, history_headline(history), scenes, label=label)
    review.context = [counted(len(history.rows), "row"), "in the order of their commits"]
    stories = stories_of(history, history.setbacks)
    review.remarks = [_remark(story._replace(lines=[])) for story in stories[:_MOST_STORIES]]
    if untold := len(stories[_MOST_STORIES:]):
        review.remarks.append(Remark("note", f"{untold:,} more", "Each is told with its scene."))
    review.remarks += [Remark("note", "", note) for note in history_notes(history)]
    if stories and stories[0].command:
        review.advice, review.command = "To find the exact commit, run", stories[0].command
    review.terms = terms_of(history.declarations)
    return review


def _standing(setbacks: list[Setback], *, judged: bool) -> tuple[Outcome, str]:
    if setbacks:
        return worst(_OUTCOMES[each.state] for each in setbacks), _LABELS[setbacks[0].state]
    return (Outcome.PASS, "no worse") if judged else (Outcome.INCONCLUSIVE, "not judged")


def _scene(history: History, name: str, setbacks: list[Setback]) -> SceneView:
    lines = history.scenes.get(name, {})
    outcome, label = _standing(setbacks, judged=was_judged(history, name))
    rows = {point.row for points in lines.values() for point in points}
    last = next((row for row in reversed(history.rows) if row in rows), None)
    remarks = list(map(_remark, stories_of(history, setbacks)))
    if last and last != history.rows[-1]:
        remarks.append(
            Remark("note", "Not in the newest row", f"Its last row is of {history.label(last)}.")
        )
    gist = remarks[0].title if remarks else ""
    return SceneView(
        name, outcome, gist, counted(len(rows), "row"), remarks, Details(1), label=label
    )


def _remark(story: Story) -> Remark:
    return Remark(_TONES[story.state], story.title, "\n".join(["", story.summary, *story.lines]))
