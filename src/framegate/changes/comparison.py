"""Reading two clips side by side: aligning them, and tracking the regions that differ."""

from collections.abc import Iterator, Set
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from framegate.changes.alignment import (
    Stretch,
    pair_by_digests,
    pair_by_sketches,
    pair_shuffled,
    with_displaced,
)
from framegate.changes.regions import FrameRegions, find_regions
from framegate.changes.sides import Side, frames_at
from framegate.changes.sketches import Sketches
from framegate.changes.tracks import Track, tracks_of
from framegate.pixels.frame import Bytes, Frame
from framegate.pixels.matching_frames import Indices
from framegate.threads import in_order

_CODED_SLACK = 2  # code values by which coding moves the mean of a sketch's cell


@dataclass(frozen=True)
class ClipPair:
    old: Side
    new: Side
    sketches: Sketches
    coded: bool  # a lossy encoder has been at one side

    def compare(self) -> tuple[Indices, list[Track]]:
        """Return each new frame's old one, and the tracks of what differs between them.

        Most changes leave the timing alone. Where the digests allow that, the first reading tracks
        as well as sketches, and is the only one unless the sketches then pair the frames otherwise.
        """
        if (shuffled := pair_shuffled(self.old, self.new)) is not None:
            return shuffled, []
        guess, stretches = pair_by_digests(self.old, self.new)
        tracks = None
        if self._may_be_in_step(guess, stretches):
            tracks = self._track(guess, {index for each in stretches for index in each.new})
        partners = self._aligned(guess, stretches)
        if tracks is None or (self.old.pictures[partners] != self.old.pictures[guess]).any():
            tracks = self._track(partners, set())
        return partners, tracks

    def _may_be_in_step(self, guess: Indices, stretches: list[Stretch]) -> bool:
        """Where most differing pictures are old ones from another time, the guess is wrong."""
        differing = self.new.pictures[self.old.pictures[guess] != self.new.pictures]
        displaced = np.isin(differing, self.old.pictures).sum() > len(differing) / 2
        return not displaced and all(len(each.old) == len(each.new) for each in stretches)

    def _aligned(self, guess: Indices, stretches: list[Stretch]) -> Indices:
        self.sketches.complete(self.old, (index for each in stretches for index in each.old))
        self.sketches.complete(self.new, (index for each in stretches for index in each.new))
        partners, slack = guess.copy(), _CODED_SLACK * self.coded
        for each in stretches:
            paired = pair_by_sketches(self.old, self.new, each, self.sketches, slack)
            partners[each.new.start : each.new.stop] = paired
        return with_displaced(self.old, self.new, partners)

    def _track(self, partners: Indices, to_sketch: Set[int]) -> list[Track]:
        old, new = self.old.pictures[partners], self.new.pictures
        starts = np.flatnonzero(np.diff(old, prepend=-1) | np.diff(new, prepend=-1)).tolist()
        runs = [
            range(start, end)
            for start, end in pairwise([*starts, len(new)])
            if old[start] != new[start] or start in to_sketch or end - 1 in to_sketch
        ]

        def seen() -> Iterator[tuple[range, FrameRegions]]:
            looks = self._looks(runs, partners, to_sketch)
            for run, (found, drawn) in zip(runs, looks, strict=True):
                for side, index, sketch in zip(
                    (self.old, self.new), (partners[run[0]], run[0]), drawn, strict=False
                ):
                    self.sketches.keep(side, index, sketch)
                if found:
                    yield run, found

        return tracks_of(seen(), self.new.clip.pixels)

    def _looks(
        self, runs: list[range], partners: Indices, to_sketch: Set[int]
    ) -> Iterator[tuple[FrameRegions | None, list[Bytes]]]:
        def look(item: tuple[int, Frame, Frame]) -> tuple[FrameRegions | None, list[Bytes]]:
            index, old, new = item
            pictures = self.old.rgb(old), self.new.rgb(new)
            differs = self.old.pictures[partners[index]] != self.new.pictures[index]
            found = find_regions(*pictures, coded=self.coded) if differs else None
            return found, [self.sketches.draw(each) for each in pictures if to_sketch]

        firsts = [run[0] for run in runs]
        frames = frames_at(self.old.clip, partners[firsts]), frames_at(self.new.clip, firsts)
        return in_order(look, zip(firsts, *frames, strict=True), self.new.clip.pixels)
