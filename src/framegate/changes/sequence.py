"""How two sequences of frames differ, from their digests."""

from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest

from framegate.model.wording import counted, spans


def changed_frames(before: Sequence[str], after: Sequence[str]) -> list[int]:
    """A frame that only one side has counts as changed."""
    return [index for index, (old, new) in enumerate(zip_longest(before, after)) if old != new]


def rearrangement(before: Sequence[str], after: Sequence[str]) -> str | None:
    """Say so if the second sequence has another length, or shows nothing that the first lacks."""
    lengths = f"{counted(len(after), 'frame')} instead of {len(before):,}"
    if before == after:
        return None
    if not set(after) <= set(before):
        return None if len(before) == len(after) else f"There are {lengths}."
    if Counter(before) == Counter(after):
        backwards = " so that they play backwards" * (list(before) == list(after)[::-1])
        return f"No picture changed: the same frames are reordered{backwards}."
    lost, gained = _surplus(before, after), _surplus(after, before)
    parts = [f"missing: {spans(lost)}"] * bool(lost) + [f"repeated: {spans(gained)}"] * bool(gained)
    summary = "" if len(before) == len(after) else f" ({lengths})"
    return f"Every picture is one of the old ones{summary}. Frames {'; '.join(parts)}."


def _surplus(digests: Sequence[str], others: Sequence[str]) -> list[int]:
    """Return the indices of the frames that find no partner among `others`."""
    partners, unmatched = Counter(others), []
    for index, digest in enumerate(digests):
        partners[digest] -= 1
        if partners[digest] < 0:
            unmatched.append(index)
    return unmatched
