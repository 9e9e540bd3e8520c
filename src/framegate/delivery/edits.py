"""Reading an alignment: which edits are causes, and which only their effects."""

from copy import deepcopy
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from framegate.delivery.alignment import Alignment
from framegate.delivery.evidence import Clips
from framegate.delivery.spool import Floats, Indices, closest, paired_distances
from framegate.pixels.sequences import runs_in

_SEARCH_BUDGET = 5_000_000  # pairs of signatures; searching everything would be quadratic
_FAR_BETTER = 8


def _none() -> Indices:
    return np.empty(0, np.intp)


@dataclass(frozen=True)
class Edits:
    """Source indices. `extra` has one for each extra picture: the frame at which it comes."""

    missing: Indices = field(default_factory=_none)
    extra: Indices = field(default_factory=_none)
    repeated: Indices = field(default_factory=_none)
    mismatched: Indices = field(default_factory=_none)
    reordered: Indices = field(default_factory=_none)
    order: Literal["text", "reverse"] | None = None

    def __bool__(self) -> bool:
        kinds = self.missing, self.extra, self.repeated, self.mismatched, self.reordered
        return any(frames.size for frames in kinds)


def edits_of(clips: Clips, alignment: Alignment) -> Edits:
    frames = np.arange(len(clips.source))
    skipped = np.setdiff1d(frames, alignment.slot[~alignment.inserted])
    if not (alignment.wrong | alignment.inserted).any():
        return Edits(missing=skipped)
    equal_counts = len(clips.source) == len(clips.delivered)
    if equal_counts and (edits := _whole_clip_reordered(clips, alignment)) is not None:
        return edits
    alignment = _searched_everywhere(clips, alignment)
    edits = _single_edits(clips, alignment, skipped)
    return _without_effects(edits, alignment) if equal_counts else edits


def _whole_clip_reordered(clips: Clips, alignment: Alignment) -> Edits | None:
    """Try the orders that mistakes produce: file names sorted as text, and backwards."""
    frames = np.arange(len(clips.source))

    def misfit(order: Indices) -> float:
        between = paired_distances(clips.delivered, frames, clips.source, order)
        return float(np.maximum(between - alignment.residual * ~alignment.foreign, 0).sum())

    from_zero, from_one = (np.argsort((frames + first).astype(str)) for first in (0, 1))
    misfits = list(map(misfit, orders := [from_zero, from_one, frames[::-1]]))
    best = int(np.argmin(misfits))
    if misfits[best] >= misfit(frames) / 10:
        return None
    return Edits(reordered=frames[orders[best] != frames], order="text" if best < 2 else "reverse")


def _searched_everywhere(clips: Clips, alignment: Alignment) -> Alignment:
    """Look for the worst-fitting pictures in the whole source, not only near their place."""
    worst = np.sort(np.argsort(-alignment.residual)[: _SEARCH_BUDGET // len(clips.source)])
    found, residual = closest(clips.delivered, worst, clips.source, np.arange(len(clips.source)))
    better = (residual + clips.cells) * _FAR_BETTER < alignment.residual[worst]
    far, revised = worst[better], deepcopy(alignment)
    revised.nearest[far], revised.tolerance[far] = found[better], residual[better] + 1
    revised.foreign[far], revised.wrong[far] = False, ~alignment.inserted[far]
    return revised


def _single_edits(clips: Clips, alignment: Alignment, skipped: Indices) -> Edits:
    slot, wrong = alignment.slot, alignment.wrong
    strays = np.flatnonzero(wrong | alignment.inserted)
    absent = np.union1d(skipped, slot[wrong])
    moved, their_frames = _moved(clips, alignment, strays, absent)
    if np.array_equal(np.sort(their_frames), slot[strays]) and not alignment.inserted.any():
        return Edits(missing=skipped, reordered=slot[strays])
    echoes = _echoes(clips, alignment, strays)
    no_echo = ~np.isin(moved, echoes)
    moved, their_frames = moved[no_echo], their_frames[no_echo]
    swapped = _swapped(clips, alignment, np.flatnonzero(wrong))
    moved = np.union1d(moved, swapped)
    displaced = np.union1d(their_frames, alignment.nearest[swapped])
    reordered = np.union1d(displaced, slot[moved[wrong[moved]]])
    rest = np.setdiff1d(strays, moved)
    inserted = rest[~wrong[rest]]
    before, after = (_apart(clips, alignment, inserted, slot[inserted] + on) for on in (0, 1))
    return Edits(
        missing=np.setdiff1d(skipped, reordered),
        extra=np.maximum(slot[inserted] + (after < before), 0),
        repeated=np.setdiff1d(_stalled(clips, alignment, echoes[wrong[echoes]]), reordered),
        mismatched=np.setdiff1d(slot[np.setdiff1d(rest[wrong[rest]], echoes)], reordered),
        reordered=reordered,
    )


def _apart(clips: Clips, alignment: Alignment, pictures: Indices, frames: Indices) -> Floats:
    """Return how far the frame that each picture shows is from another; within 1 they are alike."""
    frames = frames.clip(0, len(clips.source) - 1)
    apart = paired_distances(clips.source, alignment.nearest[pictures], clips.source, frames)
    return np.where(alignment.foreign[pictures], np.inf, apart / alignment.tolerance[pictures])


def _echoes(clips: Clips, alignment: Alignment, strays: Indices) -> Indices:
    """Return the strays that are stuck on the frame before their run, or the one after it."""
    runs = runs_in(strays)
    lengths = [run.size for run in runs]
    before = np.array([alignment.slot[run[0]] - alignment.wrong[run[0]] for run in runs])
    after = np.array([alignment.slot[run[-1]] + 1 for run in runs])
    last_shown = np.array([alignment.nearest[run[0] - 1] if run[0] else 0 for run in runs])
    starts = np.cumsum([0, *lengths[:-1]])
    stuck = np.zeros(len(runs), bool)
    for neighbours in (before, last_shown, after):
        shown = _apart(clips, alignment, strays, neighbours.repeat(lengths)) <= 1
        stuck |= np.logical_and.reduceat(shown, starts)
    return strays[stuck.repeat(lengths)]


def _stalled(clips: Clips, alignment: Alignment, echoes: Indices) -> Indices:
    """Return the frames that echoes hide. In slow motion, a stall is noticed only some way in."""
    same_as_last = np.append(False, np.diff(alignment.nearest) == 0) & ~alignment.inserted
    stall = np.cumsum(~same_as_last)
    last_echo = np.full(stall[-1] + 1, -1)
    last_echo[stall[echoes]] = echoes
    leading = np.flatnonzero(same_as_last & (np.arange(stall.size) < last_echo[stall]))
    hiding = leading[_apart(clips, alignment, leading, alignment.slot[leading]) > 0]
    return alignment.slot[np.union1d(echoes, hiding)]


def _moved(
    clips: Clips, alignment: Alignment, strays: Indices, absent: Indices
) -> tuple[Indices, Indices]:
    """Return the strays that show a frame which is absent from its own place, and those frames."""
    strays = strays[~alignment.foreign[strays]]
    shown = alignment.nearest[strays]
    apart = np.where(np.isin(shown, absent), 0, np.inf)
    unsure = np.flatnonzero(apart)[: _SEARCH_BUDGET // (absent.size + 1)]
    shown[unsure], apart[unsure] = closest(clips.source, shown[unsure], clips.source, absent)
    moved = (apart <= alignment.tolerance[strays]) & (shown != alignment.slot[strays])
    return strays[moved], shown[moved]


def _swapped(clips: Clips, alignment: Alignment, wrong: Indices) -> Indices:
    """Return the wrong pictures whose own frame is shown in the place of the one that they show."""
    wrong = wrong[~alignment.foreign[wrong]]
    last = alignment.slot.size - 1
    partners = np.searchsorted(alignment.slot, alignment.nearest[wrong]).clip(0, last)
    mutual = (alignment.nearest[partners] == alignment.slot[wrong]) & ~alignment.foreign[partners]
    apart = paired_distances(
        clips.source, alignment.slot[wrong], clips.source, alignment.slot[partners]
    )
    return wrong.compress(mutual & (apart > 0))


def _without_effects(edits: Edits, alignment: Alignment) -> Edits:
    """At equal counts, edits come in pairs. Drop the halves that merely follow from the others."""
    leftovers = np.concatenate([edits.missing, edits.extra, edits.repeated])
    if edits.reordered.size and edits.reordered.size >= np.unique(leftovers).size:
        return Edits(mismatched=edits.mismatched, reordered=np.union1d(edits.reordered, leftovers))
    last = alignment.slot.size - 1
    pushed_out = edits.missing > alignment.slot[-1]
    if edits.extra.size and pushed_out.any():
        return replace(edits, missing=edits.missing[~pushed_out])
    if edits.missing.size:
        return replace(edits, extra=edits.extra[edits.extra < last])
    return edits
