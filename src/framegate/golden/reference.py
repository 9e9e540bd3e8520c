"""What a render is held to: a bless record, and as many of its pixels as can be had."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import repeat
from pathlib import Path

from framegate.cache import BlessedPixels
from framegate.errors import GoldenError
from framegate.golden.capture import Capture
from framegate.golden.record import BlessRecord, PinnedFrame
from framegate.golden.store import Goldens, blessed_builds, scene_folder
from framegate.media.clip import Clip, Size
from framegate.media.locations import open_clip
from framegate.pixels.canonical import canonical
from framegate.pixels.frame import Frame, Pixels


@dataclass(frozen=True)
class Blessed:
    """One build's goldens."""

    record: BlessRecord
    goldens: Goldens
    cache: BlessedPixels

    def pinned(self, pin: PinnedFrame) -> Pixels:
        return self.goldens.picture(self.record, pin)

    def exact(self, index: int) -> Pixels | None:
        """Return a frame from a pin or the cache."""
        for digest in self.record.digests[index : index + 1]:
            if (pixels := self.cache.get(digest)) is not None:
                return pixels
            for pin in self.record.pinned:
                if pin.sha256 == digest:
                    try:
                        return self.pinned(pin)
                    except GoldenError:
                        return None
        return None

    def clip(self) -> tuple[Clip, bool]:
        """Return every frame, and whether some are only approximate."""
        record = self.record
        pinned = {pin.sha256 for pin in record.pinned}
        cached = all(digest in pinned or self.cache.has(digest) for digest in set(record.digests))
        kept = None
        if not cached:
            kept = self._kept()
        frames = partial(self._frames, kept)
        clip = Clip(frames, len(record.digests), record.rate, rereads=True, size=record.size)
        return clip, bool(kept and record.clip and not record.clip.lossless)

    def clip_to_match(self) -> Clip:
        """Return the kept clip alone, so that no machine's cache can sway a visual match."""
        record = self.record
        if not (record.clip and (record.clip.lossless or record.noise)):
            raise GoldenError(
                "The goldens were not blessed for a visual match. Bless the scene again."
            )
        return self._kept()

    def _kept(self) -> Clip:
        if not self.record.clip:
            raise GoldenError("The goldens keep no clip.")
        return open_kept(self.goldens.clip_file(self.record.clip), self.record.size)

    def _frames(self, kept: Clip | None) -> Iterator[Frame]:
        copies = kept.frames() if kept else repeat(None)
        for index, copy in zip(range(len(self.record.digests)), copies, strict=False):
            yield Frame(f"frame {index}", partial(self._best, index, copy))

    def _best(self, index: int, copy: Frame | None) -> Pixels:
        lossless = copy and self.record.clip and self.record.clip.lossless
        if not lossless and (pixels := self.exact(index)) is not None:
            return pixels
        if copy is None:
            raise GoldenError(f"The cache has lost frame {index}.")
        return copy.load()


@dataclass(frozen=True)
class Rendered:
    """A render that stands in for goldens, such as another revision's."""

    record: BlessRecord
    capture: Capture

    def pinned(self, pin: PinnedFrame) -> Pixels:
        return next(self.capture.pictures([pin.index]))[1]

    def exact(self, index: int) -> Pixels | None:
        return next((pixels for _, pixels in self.capture.pictures([index])), None)

    def clip(self) -> tuple[Clip, bool]:
        return self.capture.clip, False

    def clip_to_match(self) -> Clip:
        return self.capture.clip


Reference = Blessed | Rendered


def open_kept(path: Path, size: Size) -> Clip:
    clip = open_clip(path.name, path.parent)
    frames = clip.frames
    return replace(clip, frames=lambda: (frame.then(canonical) for frame in frames()), size=size)


def references_for(root: Path, scene: str, label: str) -> list[Blessed]:
    """Return this build's goldens or, if it has none, those of the others, the latest first."""
    folder, cache = scene_folder(root, scene), BlessedPixels(root)
    own = Goldens(folder, label)
    builds = [(own, record)] if (record := own.record()) else blessed_builds(folder)
    return [Blessed(record, goldens, cache) for goldens, record in builds]
