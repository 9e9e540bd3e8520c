"""The visual match: which frames of two clips differ by more than noise."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
from msgspec import structs

from framegate.changes import boxes
from framegate.changes.sequence import changed_frames
from framegate.changes.sides import frames_at
from framegate.changes.visual_limits import BLOCK, Lateness, shares_of
from framegate.media.clip import Clip, Size
from framegate.media.locations import open_clip
from framegate.model.difference import Noise
from framegate.model.notation import Box
from framegate.pixels.canonical import alpha_of, blanked, flatten
from framegate.pixels.frame import Frame, Pixels
from framegate.pixels.likeness import Grid, likeness, planes_of
from framegate.pixels.regions import Flags
from framegate.threads import in_order

_HEADROOM = 1.3  # over the noise that a bless measured, which another render may exceed
_PASSING_CODING = 1.15  # an encoder's errors are this much greater where they last for one frame


class Tolerance(NamedTuple):
    """What is known of the noise beforehand. The rest is learnt from each pair of frames."""

    coded: bool = False  # the frames have been through a lossy encoder
    measured: float = 0  # the share of the usual limit that two renders took up at the bless


def is_coded(clip: Clip) -> bool:
    """Tell whether the frames have been through a lossy encoder."""
    videos = (open_clip(path.name, path.parent) for _, path in clip.videos)
    jpeg = any(file.suffix.lower() in (".jpg", ".jpeg") for file in clip.files)
    return bool(clip.finished) or jpeg or any(video.finished for video in videos)


class Look(NamedTuple):
    shares: Grid  # of the usual limit, for each block
    peak: int  # the greatest difference of a sample
    grainy: bool
    luma: Grid  # of the old picture's cells
    luma_gap: Grid


class VisualMatch:
    """Any thread may `look` at a pair of pictures. The looks are then added in order."""

    def __init__(self, size: Size, tolerance: Tolerance, ignore: Sequence[Box] = ()) -> None:
        self.changed: list[int] = []
        self.noise: Noise | None = None  # in the frames that did not change
        self.worst = (0.0, 0)  # the greatest share of the limit, and its frame
        self.grainy = False
        self._size, self._coded, self._ignore = size, tolerance.coded, ignore
        self._limit = max(1, _HEADROOM * tolerance.measured)
        self._blocks: Flags | None = None  # where some frame is beyond the limit
        self._lateness = Lateness()
        self._last: tuple[int, Grid] | None = None

    def look(self, old: Pixels, new: Pixels) -> Look:
        """Colour counts as far as its alpha lets it show."""
        pictures = [blanked(each, self._ignore) for each in (old, new)]
        alphas = list(map(alpha_of, pictures))
        if any(alpha is not None for alpha in alphas):
            opaque = np.full(old.shape[:2], 255, np.uint8)
            alphas = [opaque if alpha is None else alpha for alpha in alphas]
        pair = likeness(
            *map(planes_of, (flatten(each, (0, 0, 0)) for each in pictures), alphas, strict=True)
        )
        shares, grainy = shares_of(pair, coded=self._coded)
        return Look(shares, pair.greatest, grainy, pair.mean[0], pair.bias[0])

    def add(self, frames: Sequence[int], look: Look) -> None:
        """`frames` follow one another, and all show this pair of pictures."""
        shares = look.shares.copy()
        if shares.max() <= self._limit:  # or a change would be blamed on the next frames too
            np.maximum(
                shares, self._lateness.after(frames[0], look.luma, look.luma_gap), out=shares
            )
        shares /= self._limit
        last, self._last = self._last, (frames[-1], shares)
        if self._coded and len(frames) == 1:
            lasting = np.minimum(shares, last[1]) if last and last[0] == frames[0] - 1 else 0
            shares = np.maximum(shares / _PASSING_CODING, lasting)
        share = float(shares.max())
        self.worst = max(self.worst, (share, frames[0]))
        self.grainy |= look.grainy
        if share > 1:
            self.changed += frames
            self._blocks = shares > 1 if self._blocks is None else self._blocks | (shares > 1)
            return
        noise = self.noise or Noise(0, 0, -1, 0, self.box)
        if share > noise.share:
            place = self._box(shares == shares.max())
            noise = structs.replace(noise, share=round(share, 3), frame=frames[0], box=place)
        count, peak = noise.frames + len(frames), max(noise.peak, look.peak)
        self.noise = structs.replace(noise, frames=count, peak=peak)

    @property
    def box(self) -> Box:
        """Return the bounds of all that is beyond the limit."""
        return (0, 0, *self._size) if self._blocks is None else self._box(self._blocks)

    def flags(self, box: Box) -> bool:
        """Tell whether something in or beside the box is beyond the limit."""
        rows, columns = (
            slice(span.start // BLOCK, span.stop // BLOCK + 1) for span in boxes.slices(box, BLOCK)
        )
        return self._blocks is None or bool(self._blocks[rows, columns].any())

    def _box(self, blocks: Flags) -> Box:
        x, y, width, height = (BLOCK * each for each in boxes.around(*np.nonzero(blocks)[::-1]))
        return x, y, min(width, self._size[0] - x), min(height, self._size[1] - y)


def only_noise(old: Pixels, new: Pixels, tolerance: Tolerance, ignore: Sequence[Box] = ()) -> bool:
    """Judge two pictures as one frame of a clip."""
    if old.shape[:2] != new.shape[:2]:
        return False
    match = VisualMatch((new.shape[1], new.shape[0]), tolerance, ignore)
    match.add([0], match.look(old, new))
    return not match.changed


def visual_match(
    before: Clip,
    after: Clip,
    digests: tuple[Sequence[str], Sequence[str]],
    tolerance: Tolerance,
    ignore: Sequence[Box] = (),
    *,
    first_only: bool = False,
) -> VisualMatch:
    """Compare the frames whose digests differ. With `first_only`, stop at the first change."""
    match, differing = VisualMatch(after.size, tolerance, ignore), changed_frames(*digests)
    shared = min(map(len, digests)) if before.size == after.size else 0
    unpaired = [index for index in differing if index >= shared]
    # While both clips hold a picture, its first frame stands for the others.
    holds = groupby(range(shared), lambda index: (digests[0][index], digests[1][index]))
    runs = [list(run) for (old, new), run in holds if old != new and not (first_only and unpaired)]

    def look(frames: tuple[Frame, Frame]) -> Look:
        return match.look(frames[0].load(), frames[1].load())

    firsts = [run[0] for run in runs]
    pairs = zip(frames_at(before, firsts), frames_at(after, firsts), strict=True)
    for run, seen in zip(runs, in_order(look, pairs, after.pixels), strict=True):
        match.add(run, seen)
        if first_only and match.changed:
            break
    match.changed += unpaired
    return match
