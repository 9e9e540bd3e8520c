"""Choosing a few frames of a clip, and making the pictures of changed ones."""

from framegate.media.stills import encode_png
from framegate.model.results import ChangedPicture
from framegate.model.row import FrameChange
from framegate.pixels.frame import Pixels


def changed_picture(
    index: int,
    pinned: bool,
    before: Pixels | None,
    after: Pixels | None,
    change: FrameChange | None,
) -> ChangedPicture:
    old, new = (
        None if pixels is None else encode_png(pixels, fast=True) for pixels in (before, after)
    )
    return ChangedPicture(index, pinned, old, new, change)


def spread(indices: list[int], most: int) -> list[int]:
    """Pick at most `most`, evenly from the first to the last."""
    if len(indices) <= most:
        return indices
    return [indices[step * (len(indices) - 1) // (most - 1)] for step in range(most)]


class EvenSample[Item]:
    """Keeps the first item, the last, and some at even steps, which double as the stream grows."""

    def __init__(self, most_spaced: int) -> None:
        self._most_spaced = most_spaced
        self._spaced: list[Item] = []
        self._last: list[Item] = []  # unless it is on a step
        self._seen, self._step = 0, 1

    def add(self, item: Item) -> None:
        if self._seen % self._step == 0 and len(self._spaced) == self._most_spaced:
            self._spaced, self._step = self._spaced[::2], 2 * self._step
        on_a_step = self._seen % self._step == 0
        self._spaced += [item] * on_a_step
        self._seen, self._last = self._seen + 1, [item] * (not on_a_step)

    @property
    def items(self) -> list[Item]:
        return self._spaced + self._last
