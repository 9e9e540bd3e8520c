"""One render of a scene, known by the digests of its frames, and which of them are pinned."""

from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate, combinations, islice
from typing import Self

import numpy as np
from msgspec import Struct

from framegate.errors import FramegateError, GoldenError
from framegate.media.arrays import ArrayReader
from framegate.media.clip import Clip, Renderer
from framegate.model.notation import DEFAULT_RATE, Box, parse_match, parse_rate
from framegate.model.vocabulary import Match
from framegate.pixels.canonical import blanked, canonical
from framegate.pixels.difference import changed_pixels
from framegate.pixels.frame import Pixels, pack, packed_frame, pixels_sha256, unpack

_CANDIDATES, _FAIR_SHARE = 8, 0.25  # for pins that the scene leaves open


def gate_digest(pixels: Pixels, ignore: Sequence[Box]) -> str:
    """Hash canonical pixels as the gate sees them."""
    return pixels_sha256(blanked(pixels, ignore))


@dataclass(frozen=True)
class Capture:
    scene: str
    clip: Clip
    rate: Fraction
    digests: list[str]  # each frame's `gate_digest`
    ignore: tuple[Box, ...] = ()
    match: Match = "exact"

    @classmethod
    def of(
        cls,
        scene: str,
        frames: Iterable[object],
        *,
        fps: float | str | Fraction = DEFAULT_RATE,
        renderer: str = "python",
        build: str | None = "",
        ignore: Iterable[Box] = (),
        match: Match = "exact",
    ) -> Self:
        """Capture arrays or PIL images. They are kept in memory, compressed."""
        regions = tuple((x, y, width, height) for x, y, width, height in ignore)
        kept, digests, sizes = [], [], set()
        for index, pixels in enumerate(map(canonical, map(ArrayReader().read, frames))):
            kept.append(packed_frame(f"frame {index}", pack(pixels)))
            digests.append(gate_digest(pixels, regions))
            sizes.add((pixels.shape[1], pixels.shape[0]))
        if len(sizes) != 1:
            raise FramegateError("a clip needs at least one frame, and all of one size.")
        clip = Clip(kept.__iter__, len(kept), None, Renderer(renderer, build), True, sizes.pop())
        return cls(scene, clip, parse_rate(fps), digests, regions, parse_match(match))

    @property
    def label(self) -> str:
        """The renderer and its build, under which the goldens are filed."""
        return self.clip.renderer.name + (self.clip.renderer.build or "")

    @property
    def timeline(self) -> tuple[tuple[str, int], ...]:
        return self.clip.shots or ((self.scene, len(self.digests)),)

    def pictures(self, indices: Collection[int]) -> Iterator[tuple[int, Pixels]]:
        """Load some frames again, in order. The clip must be one that `rereads`."""
        for index, frame in enumerate(islice(self.clip.frames(), max(indices, default=-1) + 1)):
            if index in indices:
                yield index, frame.load()


class FrameRef(Struct, frozen=True):
    key: str
    time: float
    index: int
    shot_id: str
    local_index: int


def frame_key(index: int) -> str:
    return f"f{index:04d}"


def frame_index_for(time: float, *, fps: float | Fraction, n_frames: int) -> int:
    """Return the frame nearest to `time`."""
    index = round(time * fps)  # truncating would turn 5.999… into frame 5
    if time < 0 or index >= n_frames:
        last = float((n_frames - 1) / fps)
        raise GoldenError(
            f"the pin {time:g} s is frame {index}, but the clip has frames 0-{n_frames - 1}. "
            f"Pin a time from 0 to {last:.3f} s."
        )
    return index


def resolve_frames(capture: Capture, times: Sequence[float] | None) -> list[FrameRef]:
    """Place pinned times on the whole timeline. Without times, pick frames that differ."""
    if times is None:
        times = [float(index / capture.rate) for index in _telling_frames(capture)]
    names, lengths = zip(*capture.timeline, strict=True)
    starts = [0, *accumulate(lengths)]
    pins: dict[int, FrameRef] = {}
    for time in times:
        index = frame_index_for(time, fps=capture.rate, n_frames=len(capture.digests))
        if index in pins:
            raise GoldenError(
                f"the pins {pins[index].time:g} s and {time:g} s are both frame {index}. Move one."
            )
        shot = bisect_right(starts, index) - 1
        pins[index] = FrameRef(frame_key(index), time, index, names[shot], index - starts[shot])
    return [pins[index] for index in sorted(pins)]


def closest_pair(packed: Mapping[int, bytes]) -> tuple[int, str, str] | None:
    """Return the fewest pixels by which two of these frames differ, and their keys."""
    gaps = (
        (
            changed_pixels(unpack(packed[one]), unpack(packed[other])),
            frame_key(one),
            frame_key(other),
        )
        for one, other in combinations(sorted(packed), 2)
    )
    return min(gaps, default=None)


def _telling_frames(capture: Capture) -> list[int]:
    """Pick a frame from the start, the middle and the end. All differ, and show something."""
    digests, picked = capture.digests, dict[str, int]()
    count, middle = len(digests), len(digests) // 2
    showing = _showing_something(capture)
    for order in (range(count), [*range(middle, count), *range(middle)], range(count)[::-1]):
        unlike = [index for index in order if digests[index] not in picked]
        for index in [*(index for index in unlike if index in showing), *unlike][:1]:
            picked[digests[index]] = index
    return sorted(picked.values())


def _showing_something(capture: Capture) -> set[int]:
    """Of some frames across the clip, return those with a fair share of the most detail."""
    last = len(capture.digests) - 1
    spaced = {round(last * step / _CANDIDATES) for step in range(_CANDIDATES + 1)}
    detail = {}
    for index, pixels in capture.pictures({*spaced, len(capture.digests) // 2}):
        rows = pixels[::4].astype(np.int32)
        detail[index] = int(np.abs(np.diff(rows, axis=1)).sum()) >> 8 * (pixels.itemsize - 1)
    return {index for index, own in detail.items() if own >= _FAIR_SHARE * max(detail.values())}
