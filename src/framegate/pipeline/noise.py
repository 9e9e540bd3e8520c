"""The noise between two renders of a visual scene, which must not be able to hide a change."""

import numpy as np

from framegate.changes.sides import frames_at
from framegate.changes.visual import Tolerance, only_noise, visual_match
from framegate.errors import GoldenError
from framegate.golden.capture import Capture
from framegate.golden.faithful import opened
from framegate.golden.gate import tolerance_of
from framegate.golden.record import BlessedNoise, BlessRecord
from framegate.levers.plants import PLANTS, chosen_square
from framegate.model.notation import Box
from framegate.model.wording import named_frames
from framegate.pixels.canonical import flatten
from framegate.pixels.frame import Pixels

_REMEDY = (
    "Seed what is random, use more samples or a finer encode, or list the region under `ignore`."
)


def noise_between(record: BlessRecord, kept_clip: bytes, second: Capture) -> BlessedNoise:
    """Hold a second render to new goldens, as a check will, and return how near it came."""
    coded, digests = tolerance_of(record, second).coded, (record.digests, second.digests)
    with opened(kept_clip, record.size) as kept:
        match = visual_match(kept, second.clip, digests, Tolerance(coded), second.ignore)
        if match.changed:
            raise GoldenError(
                f"two renders differ by more than noise in {named_frames(match.changed)}, within "
                f"{_region(match.box)}. A match that forgave this would hide real changes. "
                + _REMEDY
            )
        if match.noise:
            frame = match.noise.frame
            old, new = (next(frames_at(clip, [frame])).load() for clip in (kept, second.clip))
            _require_visible_changes(old, new, Tolerance(coded, match.noise.share), second, frame)
    return BlessedNoise(coded, match.noise.share if match.noise else 0)


def _require_visible_changes(
    old: Pixels, new: Pixels, tolerance: Tolerance, capture: Capture, frame: int
) -> None:
    """Plant the smallest changes where the noise is greatest; a move, where there are edges."""
    ignore, widest = capture.ignore, tolerance._replace(measured=1)
    gaps = abs(np.subtract(flatten(old, (0, 0, 0)), flatten(new, (0, 0, 0)), dtype=np.int16))
    noisiest = chosen_square(gaps, ignore, lambda squares: int(squares.mean(axis=(1, 2)).argmax()))
    for kind, plant in PLANTS.items():
        place, size = plant.place(new, ignore) if kind == "move" else noisiest, plant.sizes[0]
        hidden = only_noise(old, plant.planted(new, place, size), tolerance, ignore)
        if hidden and not only_noise(old, plant.planted(old, place, size), widest, ignore):
            raise GoldenError(
                f"the noise between two renders would hide {plant.words.format(size)} in frame "
                f"{frame}, within {_region(place)}. {_REMEDY}"
            )


def _region(box: Box) -> str:
    return f"the region {list(box)} (x, y, width, height)"
