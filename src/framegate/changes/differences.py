"""Naming what differs between two clips."""

import tempfile
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import partial

import numpy as np

from framegate.changes import boxes, sentences
from framegate.changes.causes import Cause, cause_of, merged
from framegate.changes.comparison import ClipPair
from framegate.changes.retiming import Retiming, fit_retiming
from framegate.changes.sequence import changed_frames
from framegate.changes.sides import Side
from framegate.changes.sketches import Sketches
from framegate.changes.timing import TimeEdit, time_edits
from framegate.changes.tracks import Track
from framegate.changes.visual import Tolerance, VisualMatch, is_coded, visual_match
from framegate.files import writing
from framegate.media.clip import Clip, Size
from framegate.model.difference import Difference, DifferenceKind, Noise
from framegate.model.notation import Box, hex_of
from framegate.pixels.matching_frames import Indices

_Digests = tuple[Sequence[str], Sequence[str]]

MOST_CHANGES = 20  # of content, and as many retimed regions
_TAIL = 3  # frames over which a change may set in or die away too faintly to be found
_MOST_FITTED = 40  # tracks that are tried for a retiming


def differences(
    before: Clip,
    after: Clip,
    *,
    rate: Fraction,
    digests: _Digests,
    ignore: Sequence[Box] = (),
    approximate: bool = False,
    visual: VisualMatch | None = None,
) -> list[Difference]:
    """List the changes of content, the greatest first, then those of timing, then any noise.

    Both clips must reread. `digests` identify each side's true frames outside `ignore`, and the
    list is empty only if they are equal. With `approximate`, the pixels of `before` are a lossy
    copy of those frames, and only what coding cannot explain is named. Given a `visual` match, the
    list leaves out whatever that forgave.
    """
    if list(digests[0]) == list(digests[1]):
        return []
    if visual:
        return _beyond_noise(before, after, rate, digests, ignore, visual)
    if approximate:
        return _named(before, after, rate, digests, ignore, coded=True, approximate=True)
    return _with_noise(before, after, rate, digests, ignore)


def _beyond_noise(
    before: Clip,
    after: Clip,
    rate: Fraction,
    digests: _Digests,
    ignore: Sequence[Box],
    match: VisualMatch,
) -> list[Difference]:
    """Name only what a visual match found. The frames that it forgave count as unchanged."""
    if not match.changed:
        return []
    (old, new), changed = digests, set(match.changed)
    judged = old, [digest if at in changed else old[at] for at, digest in enumerate(new)]
    rough = is_coded(before) or is_coded(after) or match.grainy
    named = _named(before, after, rate, judged, ignore, coded=rough)
    return [each for each in named if _is_among(each, match)] or [_unnamed(match, rate)]


def _with_noise(
    before: Clip, after: Clip, rate: Fraction, digests: _Digests, ignore: Sequence[Box]
) -> list[Difference]:
    """Name everything, but call it all noise only if a visual match would pass it."""
    coded = is_coded(before) or is_coded(after)
    against = partial(visual_match, before, after, digests, Tolerance(coded), ignore)
    match = against(first_only=True)
    rough, noise = coded or match.grainy, None if match.changed else match.noise
    if noise and rough:
        return [_of_noise(noise, digests, rate, after)]
    named = _named(before, after, rate, digests, ignore, coded=rough)
    kinds = [each.kind for each in named]
    if noise and kinds != ["noise"] and {"noise", "redrawn"} & set(kinds):
        return [_of_noise(noise, digests, rate, after)]
    if match.changed and set(kinds) <= {"noise"}:
        return [_unnamed(against(), rate)]
    return named


def _is_among(difference: Difference, match: VisualMatch) -> bool:
    first, last = difference.frames
    during = difference.kind == "retimed" or any(first <= at <= last for at in match.changed)
    return difference.kind != "noise" and during and match.flags(difference.box)


def _unnamed(match: VisualMatch, rate: Fraction) -> Difference:
    first, last, worst = match.changed[0], match.changed[-1], match.worst[1]
    text = sentences.of_more_than_noise(match.box, first, last, rate)
    return Difference("redrawn", (first, last), match.box, text, worst, worst)


def _of_noise(noise: Noise, digests: _Digests, rate: Fraction, after: Clip) -> Difference:
    differing = changed_frames(*digests)
    first, last = differing[0], differing[-1]
    text = sentences.of_noise(noise.peak, first, last, rate)
    return Difference("noise", (first, last), (0, 0, *after.size), text, noise.frame, noise.frame)


def _named(
    before: Clip,
    after: Clip,
    rate: Fraction,
    digests: _Digests,
    ignore: Sequence[Box],
    *,
    coded: bool,
    approximate: bool = False,
) -> list[Difference]:
    numbers: dict[str, int] = {}
    old, new = (
        Side(clip, np.array([numbers.setdefault(each, len(numbers)) for each in own]), ignore)
        for clip, own in zip((before, after), digests, strict=True)
    )
    if before.size != after.size:
        return [_other_size(before.size, after.size, len(old), len(new))]
    with writing(tempfile.gettempdir()):
        file = tempfile.TemporaryFile()  # noqa: SIM115
    with file:
        pair = ClipPair(old, new, Sketches(file, new, len(old) + len(new)), coded)
        partners, tracks = pair.compare()
        edits = list(time_edits(old.pictures, partners))
        causes = merged(_causes(pair, partners, tracks, edits))
    return _listed(pair, partners, causes, edits, approximate, rate)


def _listed(
    pair: ClipPair,
    partners: Indices,
    causes: list[Cause],
    edits: list[TimeEdit],
    approximate: bool,
    rate: Fraction,
) -> list[Difference]:
    causes = [each for each in causes if not (approximate and each.name.kind == "noise")]
    # Frames that were added at the end have no old picture from which they were redrawn.
    added = min(
        (each.first for each in edits if each.manner == "ends" and each.by > 0),
        default=len(partners),
    )
    told = [each for each in causes if each.name.kind != "redrawn" or each.first < added]
    named = [_of_cause(cause, partners, rate) for cause in told]
    if (unseen := _unseen(pair, partners, causes, edits)) and (approximate or not named):
        kind: DifferenceKind = "redrawn" if approximate else "noise"
        named.append(_of_unseen(kind, unseen, pair.new.clip.size, partners, rate))
    content = [each for each in named if each.kind not in ("retimed", "noise")]
    return [
        *_at_most(content, "redrawn", rate),
        *(_of_edit(edit, pair, partners, rate) for edit in edits),
        *_at_most([each for each in named if each.kind == "retimed"], "retimed", rate),
        *(each for each in named if each.kind == "noise"),
    ]


def _causes(
    pair: ClipPair, partners: Indices, tracks: list[Track], edits: list[TimeEdit]
) -> Iterator[Cause]:
    for number, track in enumerate(sorted(tracks, key=lambda each: -each.weight)):
        fit = None
        lasts = track.at_rest and track.last == len(partners) - 1  # no timing explains that
        if number < _MOST_FITTED and track.layer != "noise" and not lasts:
            fit = fit_retiming(track, pair.old, pair.new, partners, pair.sketches)
        if not (fit and any(_comes_of(edit, track, fit) for edit in edits)):
            yield cause_of(track, fit)


def _comes_of(edit: TimeEdit, track: Track, fit: Retiming) -> bool:
    """At another pace, the new frames show moments that lie between the old ones."""
    margin = max(4, len(edit.at) // 2)
    during = edit.at[0] - margin <= track.first and track.last <= edit.at[-1] + margin
    return during and (fit.left_of_step < 0.3 or fit.left < 0.2)


def _of_cause(cause: Cause, partners: Indices, rate: Fraction) -> Difference:
    name, worst = cause.name, cause.worst_frame
    colours = map(hex_of, name.colours or ())
    frames, text = (cause.first, cause.last), sentences.of_cause(cause, rate)
    return Difference(
        name.kind, frames, cause.box, text, worst, int(partners[worst]), name.by, *colours
    )


def _of_edit(edit: TimeEdit, pair: ClipPair, partners: Indices, rate: Fraction) -> Difference:
    """The worst frame is held beside what the old clip shows at that same time."""
    worst = min(edit.at[-1] if edit.manner in ("held", "cut") else edit.first, len(partners) - 1)
    if edit.manner in ("shifted", "paced"):
        frames = np.arange(edit.first, edit.last + 1)
        worst = int(frames[abs(frames - partners[frames]).argmax()])
    last = len(pair.old) - 1
    beside, size = last if edit.manner == "ends" else min(worst, last), pair.new.clip.size
    kind: DifferenceKind = "reordered" if edit.manner == "reordered" else "retimed"
    by = edit.by if kind == "retimed" else None
    text = sentences.of_time_edit(edit, rate)
    return Difference(kind, (edit.first, edit.last), (0, 0, *size), text, worst, beside, by)


def _unseen(
    pair: ClipPair, partners: Indices, causes: list[Cause], edits: list[TimeEdit]
) -> list[int]:
    """Return the frames whose digests differ although nothing was named in or near them."""
    unseen = pair.old.pictures[partners] != pair.new.pictures
    spans = [(each.first, each.last) for each in causes]
    for first, last in spans + [(each.at[0], each.at[-1]) for each in edits]:
        unseen[max(first - _TAIL, 0) : last + 1 + _TAIL] = False
    return np.flatnonzero(unseen).tolist()


def _of_unseen(
    kind: DifferenceKind, frames: list[int], size: Size, partners: Indices, rate: Fraction
) -> Difference:
    first, last = frames[0], frames[-1]
    text = sentences.of_unseen(kind, first, last, rate)
    return Difference(kind, (first, last), (0, 0, *size), text, first, int(partners[first]))


def _at_most(named: list[Difference], kind: DifferenceKind, rate: Fraction) -> list[Difference]:
    """The last entry that is allowed stands for all further ones, as one of this `kind`."""
    if len(named) <= MOST_CHANGES:
        return named
    told, rest = named[: MOST_CHANGES - 1], named[MOST_CHANGES - 1 :]
    frames = min(each.frames[0] for each in rest), max(each.frames[1] for each in rest)
    text = f"{len(rest)} more areas were {kind}, {sentences.when(*frames, rate)}"
    box, worst = boxes.union(each.box for each in rest), rest[0]
    return [*told, Difference(kind, frames, box, text, worst.worst_frame, worst.worst_frame_before)]


def _other_size(old: Size, new: Size, old_count: int, new_count: int) -> Difference:
    """Pictures of two sizes are not compared any further."""
    text = f"the whole picture was resized from {old[0]}×{old[1]} to {new[0]}×{new[1]}"
    text += f", and has {new_count:,} frames instead of {old_count:,}" * (old_count != new_count)
    factor, middle = (new[0] * new[1] / (old[0] * old[1])) ** 0.5, min(old_count, new_count) // 2
    return Difference(
        "resized", (0, new_count - 1), (0, 0, *new), text, middle, middle, round(factor, 3)
    )
