"""Following changed regions through the frames, and naming them in a few of those."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from framegate.changes import boxes
from framegate.changes.naming import Name, name_regions
from framegate.changes.regions import FrameRegions, Layer, Region
from framegate.model.notation import Box
from framegate.pixels.regions import Flags
from framegate.threads import in_order

_MOST_TRACKS = 200  # further regions share one
_NAMINGS_AT_FIRST, _FRAMES_PER_NAMING = 24, 4  # naming a frame costs as much as reading several
_FARTHEST_STEP = 0.1  # of the picture's width, from one frame to the next
_STEADY = 3  # frames


class Sighting(NamedTuple):
    name: Name
    weight: float


@dataclass(eq=False)
class Track:
    first: int
    last: int
    region: Region  # as last seen
    cells: Flags  # all that it has touched
    box: Box
    worst_frame: int
    weight: float = 0  # in the worst frame
    peak: int = 0
    faint: bool = True
    certain: bool = False
    sightings: list[Sighting] = field(default_factory=list)
    age: int = 0  # the different pictures that it has been seen in
    named_at: int = 0
    heaviest_named: float = 0
    steady_since: int = 0
    stood_still: bool = False
    at_rest: bool = False  # its last two frames differ in the same way

    @property
    def layer(self) -> Layer:
        return self.region.layer

    @property
    def is_due(self) -> bool:
        """Name it when it is new, has doubled its age, or has grown by half."""
        return self.age > 2 * self.named_at or self.region.weight > 1.5 * self.heaviest_named

    @property
    def may_be_ghost(self) -> bool:
        """Coding errs most where things move, so a doubtful region counts only if it stays."""
        stays = self.last - self.first >= _STEADY and boxes.overlap(self.box, self.region.box) > 0.5
        return not (self.certain or stays)

    def extend(self, frames: range, region: Region) -> None:
        if region.box != self.region.box or not self.age:
            self.steady_since = frames[0]
        self.stood_still |= frames[-1] + 1 - self.steady_since >= _STEADY
        self.at_rest = len(frames) > 1 or (self.age > 0 and region.weight == self.region.weight)
        if region.weight > self.weight:
            self.weight, self.worst_frame = region.weight, frames[0]
        self.last, self.region, self.age = frames[-1], region, self.age + 1
        self.cells |= region.cells
        self.box, self.peak = boxes.union([self.box, region.box]), max(self.peak, region.peak)
        self.faint &= region.faint
        self.certain |= region.certain


_ToName = tuple[FrameRegions, dict[Track, Region]]


def tracks_of(seen: Iterable[tuple[range, FrameRegions]], pixels: int) -> list[Track]:
    """Follow regions through runs of frames, each of which shows one pair of pictures.

    Which frames are named never depends on a name, so other threads can work those out.
    """
    tracker = _Tracker()

    def chosen() -> Iterator[_ToName]:
        for frames, found in seen:
            yield from tracker.add(frames, found)
        yield from tracker.choose_last()

    for own, names in in_order(lambda each: (each[1], name_regions(each[0])), chosen(), pixels):
        for track, region in own.items():
            track.sightings.append(Sighting(names[region], region.weight))
    return tracker.tracks


class _Tracker:
    def __init__(self) -> None:
        self.tracks: list[Track] = []
        self._live: list[Track] = []  # those of the frames added last
        self._gathering: dict[Layer, Track] = {}
        self._previous: _ToName | None = None  # unless it was chosen
        self._namings = float(_NAMINGS_AT_FIRST)

    def add(self, frames: range, found: FrameRegions) -> Iterator[_ToName]:
        """Take in a run of frames. Yield it, or the run before, if that is to be named."""
        local = [region for region in found.regions if region.layer == "local"]
        recent = [track for track in self._live if frames[0] - track.last <= 1]
        links = _links(recent, local, frames[0], found.old.shape[1])
        if any(track not in links for track in self._live):
            yield from self.choose_last()
        for region in found.regions:
            if region not in links.values():
                links[self._track_for(region, frames[0])] = region
        shared = [track for track, region in links.items() if [*links.values()].count(region) > 1]
        for track, region in links.items():
            if track in shared:
                track.last = frames[-1]
            else:
                track.extend(frames, region)
        self._live = [track for track in links if track.layer == "local"]
        own = {t: region for t, region in links.items() if t.layer != "noise" and t not in shared}
        self._previous = found, own
        self._namings = min(self._namings + len(frames) / _FRAMES_PER_NAMING, _NAMINGS_AT_FIRST)
        if any(track.is_due for track in own):
            yield from self.choose_last()

    def choose_last(self) -> Iterator[_ToName]:
        """Yield the run that was added last, if the budget allows."""
        last, self._previous = self._previous, None
        if last and last[1] and self._namings >= 1:
            self._namings -= 1
            for track, region in last[1].items():
                track.named_at = track.age
                track.heaviest_named = max(track.heaviest_named, region.weight)
            yield last

    def _track_for(self, region: Region, frame: int) -> Track:
        """Noise has one track, and so has all that comes after too many others."""
        layer, crowded = region.layer, len(self.tracks) >= _MOST_TRACKS
        known = self._gathering.get(layer)
        if known and (layer == "noise" or crowded or (layer != "local" and frame - known.last < 2)):
            return known
        track = Track(frame, frame, region, np.zeros_like(region.cells), region.box, frame)
        self.tracks.append(track)
        if layer != "local" or crowded:
            self._gathering[layer] = track
        return track


def _links(
    tracks: Sequence[Track], regions: Sequence[Region], frame: int, width: int
) -> dict[Track, Region]:
    """Continue each track with the likest region. Tracks that run into each other share one."""
    pairs = [
        (-boxes.overlap(track.region.box, region.box), apart, track, region)
        for track in tracks
        for region in regions
        if (apart := boxes.distance(track.region.box, region.box)) <= _FARTHEST_STEP * width
    ]
    links: dict[Track, Region] = {}
    for unlikeness, apart, track, region in sorted(pairs, key=lambda pair: pair[:2]):
        steady = frame - track.steady_since >= _STEADY
        taken = region in links.values()
        if track in links or (taken and (apart or not steady)):
            continue
        change = max(region.weight / track.region.weight, track.region.weight / region.weight)
        if taken or -unlikeness > 0.25 or change < (1.5 if steady else 4) or not (steady or apart):
            links[track] = region
    return links
