"""When frames are shown: as few marks as say it, and whether two such timings agree."""

from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from framegate.golden.capture import Capture
from framegate.golden.record import SourceTiming
from framegate.model.delivery import Marks
from framegate.model.wording import counted
lazy from framegate.media.form import times_of
lazy from framegate.media.video import open_video

_ROUNDING = 0.0011  # seconds; Matroska rounds a time, and the last frame's length, to milliseconds
_AGREEMENT = 3 * _ROUNDING  # each side's marks may be off by that, and the containers may differ


def marks_of(times: NDArray[np.float64]) -> Marks:
    """Mark a frame only where no straight line from the last mark reaches past it."""
    seconds: list[float] = times.tolist()
    marked, low, high = [0], -np.inf, np.inf
    for index in range(1, len(seconds)):
        if not low <= (seconds[index] - seconds[marked[-1]]) / (index - marked[-1]) <= high:
            marked.append(index - 1)
            low, high = -np.inf, np.inf
        elapsed, frames = seconds[index] - seconds[marked[-1]], index - marked[-1]
        low, high = (
            max(low, (elapsed - _ROUNDING) / frames),
            min(high, (elapsed + _ROUNDING) / frames),
        )
    return [(index, round(seconds[index], 6)) for index in sorted({*marked, len(seconds) - 1})]


def steady(frames: int, rate: Fraction) -> SourceTiming:
    return SourceTiming([(0, 0.0), (frames, round(float(frames / rate), 6))], "1")


def source_timing(capture: Capture) -> SourceTiming:
    """Frames that come from a video keep its times. All others follow the scene's rate."""
    count = len(capture.digests)
    if not capture.clip.videos:
        return steady(count, capture.rate)
    lengths, aspects = np.full(count, float(1 / capture.rate)), set()
    for first, path in capture.clip.videos:
        own = np.diff(times_of(path))[: max(count - first, 0)]
        lengths[first : first + len(own)] = own
        with open_video(path) as video:
            aspects.add(str(video.info.pixel_aspect))
    return SourceTiming(marks_of(np.append(0, lengths.cumsum())), " and ".join(sorted(aspects)))


def timing_change(blessed: Marks, today: Marks) -> str | None:
    """Say how the pictures' times differ, in words that follow "the video" or "the source"."""
    (frames, end), (frames_today, end_today) = blessed[-1], today[-1]
    if frames != frames_today:
        return (
            f"has {counted(frames_today, 'picture')} in {end_today:.3f} s "
            f"instead of {frames:,} in {end:.3f} s"
        )
    indices = np.arange(frames + 1)
    old, new = (np.interp(indices, *np.transpose(marks)) for marks in (blessed, today))
    if not (late := np.flatnonzero(abs(new - old) > _AGREEMENT)).size:
        return None
    first = int(late[0])
    what = "ends" if first == frames else f"shows picture {first}"
    return f"{what} at {new[first]:.3f} s instead of {old[first]:.3f} s"
