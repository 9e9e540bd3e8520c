"""All that a reviewer is given of two clips that differ: words, pictures and a playback."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from msgspec import structs

from framegate.changes.differences import differences
from framegate.changes.pictures import changed_picture
from framegate.changes.playback import playback_of
from framegate.changes.sides import frames_at
from framegate.changes.visual import VisualMatch
from framegate.media.clip import Clip
from framegate.model.difference import Difference
from framegate.model.notation import Box
from framegate.model.playback import Playback
from framegate.model.results import ChangedPicture
from framegate.pixels.canonical import blanked
from framegate.pixels.difference import frame_change

_MOST_PICTURES = 12


class Changes(NamedTuple):
    differences: list[Difference]
    pictures: list[ChangedPicture]
    playback: Playback | None


def changes_between(
    before: Clip,
    after: Clip,
    *,
    rate: Fraction,
    digests: tuple[Sequence[str], Sequence[str]],
    ignore: Sequence[Box] = (),
    approximate: bool = False,
    pictures: bool = True,
    visual: VisualMatch | None = None,
) -> Changes:
    """Both clips must reread. `approximate` says that `before` is a lossy copy.

    Given a `visual` match, only what that found is named.
    """
    found = differences(
        before,
        after,
        rate=rate,
        digests=digests,
        ignore=ignore,
        approximate=approximate,
        visual=visual,
    )
    named = [_with_element(difference, after) for difference in found]
    if not (named and pictures):
        return Changes(named, [], None)
    shown = [
        structs.replace(each, approximate=approximate)
        for each in _pictures(before, after, named, ignore)
    ]
    playback = playback_of(
        before, after, rate=rate, digests=digests, ignore=ignore, approximate=approximate
    )
    return Changes(named, shown, playback)


def _with_element(difference: Difference, clip: Clip) -> Difference:
    whole_frame = difference.box[2:] == clip.size
    if whole_frame or not (
        clip.element_at and (element := clip.element_at(difference.worst_frame, difference.box))
    ):
        return difference
    return structs.replace(difference, text=f"{difference.text} ({element})")


def _pictures(
    before: Clip, after: Clip, named: list[Difference], ignore: Sequence[Box]
) -> Iterator[ChangedPicture]:
    """Yield each difference's worst frame, beside the old frame that corresponds to it."""
    pairs = sorted({(each.worst_frame, each.worst_frame_before) for each in named[:_MOST_PICTURES]})
    news, olds = (sorted(set(side)) for side in zip(*pairs, strict=True))
    kept = {at: frame.compact() for at, frame in zip(olds, frames_at(before, olds), strict=True)}
    for index, frame in zip(news, frames_at(after, news), strict=True):
        new = frame.load()
        for earlier in (old_index for new_index, old_index in pairs if new_index == index):
            old = kept[earlier].load()
            change = frame_change(index, blanked(old, ignore), blanked(new, ignore))
            picture = changed_picture(index, False, old, new, change)
            yield structs.replace(picture, index_before=None if earlier == index else earlier)
