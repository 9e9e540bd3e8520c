"""The visual match: which frames of two clips differ by more than noise."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import numpy as np
from msgspec import structs

from framegate.changes import boxes
from framegate.changes.sequence import changed_frames
from framegate.changes.sides import frames_at
from framegate.changes.visual_tests import BLOCK, Lateness, shares_of
from framegate.media.clip import Clip, Size
from framegate.media.locations import open_clip
from framegate.model.difference import Noise
from framegate.model.notation import Box
from framegate.pixels.canonical import alpha_of, blanked, flatten
from framegate.pixels.frame import Frame, Pixels
from framegate.pixels.likeness import Grid, likeness, planes_of
from framegate.pixels.regions import Flags
from framegate.threads import in_order

_BLACK = 0, 0, 0
_HEADROOM = 1.3  # over the noise that a bless measured, which another render may exceed


class Tolerance(NamedTuple):
    """What is known of the noise beforehand. The rest is learnt from each pair of frames."""

    coded: bool = False  # the frames have been through a lossy encoder
    measured: float = 0  # the share of the usual limit that two renders took up at the bless

    @property
    def limit(self) -> float:
        return max(1, _HEADROOM * self.measured)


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


def look_at(old: Pixels, new: Pixels, *, coded: bool) -> Look:
    """Compare two pictures of one size. Colour counts as far as its alpha lets it show."""
    alphas = alpha_of(old), alpha_of(new)
    if (alphas[0] is None) != (alphas[1] is None):
        opaque = np.full(old.shape[:2], 255, np.uint8)
        alphas = (opaque, alphas[1]) if alphas[0] is None else (alphas[0], opaque)
    pair = likeness(
        planes_of(flatten(old, _BLACK), alphas[0]), planes_of(flatten(new, _BLACK), alphas[1])
    )
    shares, grainy = shares_of(pair, coded=coded)
    return Look(shares, pair.greatest, grainy, pair.mean[0], pair.bias[0])


@dataclass
class VisualMatch:
    size: Size
    changed: list[int]  # a frame that only one side has is changed
    noise: Noise | None = None  # in the other frames
    blocks: Flags | None = None  # where some frame is beyond the limit
    worst: tuple[float, int] = (0, 0)  # the greatest share of the limit, and its frame
    grainy: bool = False

    def add(self, frames: list[int], look: Look) -> None:
        share = float(look.shares.max())
        self.worst = max(self.worst, (share, frames[0]))
        self.grainy |= look.grainy
        if share > 1:
            self.changed += frames
            beyond = look.shares > 1
            self.blocks = beyond if self.blocks is None else self.blocks | beyond
            return
        so_far = self.noise or Noise(0, 0, -1, 0, (0, 0, 0, 0))
        if share > so_far.share:
            so_far = Noise(
                so_far.frames,
                so_far.peak,
                round(share, 3),
                frames[0],
                self._box(look.shares >= share),
            )
        self.noise = structs.replace(
            so_far, frames=so_far.frames + len(frames), peak=max(so_far.peak, look.peak)
        )

    @property
    def box(self) -> Box:
        """Return the bounds of all that is beyond the limit."""
        return (0, 0, *self.size) if self.blocks is None else self._box(self.blocks)

    def flags(self, box: Box) -> bool:
        """Tell whether something in or beside the box is beyond the limit."""
        rows, columns = (
            slice(span.start // BLOCK, span.stop // BLOCK + 1) for span in boxes.slices(box, BLOCK)
        )
        return self.blocks is None or bool(self.blocks[rows, columns].any())

    def _box(self, blocks: Flags) -> Box:
        x, y, width, height = (BLOCK * each for each in boxes.around(*np.nonzero(blocks)[::-1]))
        return x, y, min(width, self.size[0] - x), min(height, self.size[1] - y)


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
    shared = min(map(len, digests))
    differing = changed_frames(*digests)
    match = VisualMatch(after.size, [index for index in differing if index >= shared])
    if before.size != after.size:
        return VisualMatch(after.size, differing)
    if first_only and match.changed:
        return match
    # While both clips hold a picture, its first frame stands for the others.
    runs = [
        [index for _, index in run]
        for _, run in groupby(
            enumerate(index for index in differing if index < shared),
            lambda each: (each[1] - each[0], digests[0][each[1]], digests[1][each[1]]),
        )
    ]

    def look(frames: tuple[Frame, Frame]) -> Look:
        old, new = (blanked(frame.load(), ignore) for frame in frames)
        return look_at(old, new, coded=tolerance.coded)

    firsts, lateness = [run[0] for run in runs], Lateness()
    pairs = zip(frames_at(before, firsts), frames_at(after, firsts), strict=True)
    for run, seen in zip(runs, in_order(look, pairs, after.pixels), strict=True):
        shares = np.maximum(seen.shares, lateness.after(run[0], seen.luma, seen.luma_gap))
        shares /= tolerance.limit
        match.add(run, seen._replace(shares=shares))
        if first_only and match.changed:
            break
    match.changed.sort()
    return match
