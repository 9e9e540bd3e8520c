"""Defects put into frames after the renderer. They test the checks, not a setting."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from framegate.levers.plants import PLANTS
from framegate.model.spec import FilterContext, FrameFilter
from framegate.pixels.canonical import canonical
from framegate.pixels.frame import Frame, Pixels


def box_blur(frames: Iterator[Frame], _clip: FilterContext) -> Iterator[Frame]:
    return (Frame(frame.name, partial(_blurred, frame)) for frame in frames)


def hold_every_second_frame(frames: Iterator[Frame], _clip: FilterContext) -> Iterator[Frame]:
    for held in frames:
        yield held
        if next(frames, None):
            yield held


def repeat_the_first_frame(frames: Iterator[Frame], clip: FilterContext) -> Iterator[Frame]:
    yield from [next(frames)] * clip.n_frames


def nudge_one_pixel(frames: Iterator[Frame], clip: FilterContext) -> Iterator[Frame]:
    return _in_one_frame(frames, clip, partial(_nudged, clip))


def planting(kind: str) -> FrameFilter:
    """Return the filter that plants the promised size of a small change."""

    def plant_a_small_change(frames: Iterator[Frame], clip: FilterContext) -> Iterator[Frame]:
        plant = PLANTS[kind]
        return _in_one_frame(
            frames,
            clip,
            lambda pixels: plant.planted(pixels, plant.place(pixels, clip.ignore), plant.sizes[0]),
        )

    return plant_a_small_change


def unpinned_frame(clip: FilterContext) -> int:
    """Choose a frame of which no picture is stored, so that the pins cannot tell a change in it."""
    order = [*range(clip.n_frames // 2, clip.n_frames), *range(clip.n_frames // 2)]
    return next((index for index in order if index not in clip.pinned), 0)


def _in_one_frame(
    frames: Iterator[Frame], clip: FilterContext, change: Callable[[Pixels], Pixels]
) -> Iterator[Frame]:
    target = unpinned_frame(clip)
    for index, frame in enumerate(frames):
        yield Frame(frame.name, partial(_changed, frame, change)) if index == target else frame


def _changed(frame: Frame, change: Callable[[Pixels], Pixels]) -> Pixels:
    return change(frame.load())


def _blurred(frame: Frame) -> Pixels:
    pixels = frame.load()
    wide = np.pad(pixels, ((1, 1), (1, 1), (0, 0)), "edge").astype(f"u{2 * pixels.itemsize}")
    columns = wide[:-2] + wide[1:-1] + wide[2:]
    sums = columns[:, :-2] + columns[:, 1:-1] + columns[:, 2:]
    return canonical(((sums + 4) // 9).astype(pixels.dtype))


def _nudged(clip: FilterContext, pixels: Pixels) -> Pixels:
    pixels = pixels.copy()
    watched = np.ones(pixels.shape[:2], bool)
    for x, y, width, height in clip.ignore:
        watched[y : y + height, x : x + width] = False
    places = np.flatnonzero(watched)
    place = places[len(places) // 2] if len(places) else 0
    # The last channel is alpha where there is one: colour under alpha 0 would be no change.
    pixels.reshape(-1, pixels.shape[2])[place, -1] ^= 1
    return canonical(pixels)
