"""Pairing frames with pictures, of which one may stand for several frames that are alike."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import chain, pairwise

from framegate.media.info import Picture
from framegate.pixels.cells import LEVEL, cells_of, greatest_difference
from framegate.pixels.planes import Planes

_ALIKE = 8 * LEVEL  # writers also merge frames that only their palette makes equal


def paired[Source](
    frames: Iterator[Source],
    planes_of: Callable[[Source], Planes],
    pictures: Iterator[Picture],
    rate: Fraction | None,
) -> Iterator[tuple[Source | None, Picture | None]]:
    """Repeat a picture that stays for several periods of `rate`, while the source holds too."""
    frame = next(frames, None)
    for picture, following in pairwise(chain(pictures, [None])):
        assert picture
        yield frame, picture
        first, frame = frame, next(frames, None)
        if first is None or picture.time is None or not rate:
            continue
        end = following.time if following else picture.time + (picture.duration or 0)
        periods = round(((end or 0) - picture.time) * rate)
        held = cells_of(planes_of(first)) if periods > 1 else None
        for period in range(1, periods):
            if frame is None or held is None:
                break
            if greatest_difference(held, cells_of(planes_of(frame)), _ALIKE) > _ALIKE:
                break
            time = picture.time + ((end or 0) - picture.time) * period / periods
            left = picture.duration and (end or 0) - time
            yield frame, replace(picture, time=time, duration=left)
            frame = next(frames, None)
    if frame is not None:
        yield from ((each, None) for each in chain([frame], frames))
