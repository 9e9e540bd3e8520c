"""The smallest changes that a visual match promises to catch, planted in a scene's own frame."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from framegate.changes import boxes
from framegate.model.notation import Box
from framegate.pixels.canonical import canonical, flatten
from framegate.pixels.frame import Pixels

Window = NDArray[np.float32]  # in 8-bit code values

_SIDE = 48  # of the square in which a change is planted
_CONTRAST = 96  # code values by which a dot or a line stands out
_CLEAR_EDGE = 48  # code values


class Plant(NamedTuple):
    change: Callable[[Window, float], None]
    choice: Callable[[Window], int]  # among the squares of a picture
    sizes: tuple[float, ...]  # from the promised one down
    words: str

    def place(self, pixels: Pixels, ignore: Sequence[Box]) -> Box:
        return chosen_square(flatten(pixels, (0, 0, 0)), ignore, self.choice)

    def planted(self, pixels: Pixels, place: Box, size: float) -> Pixels:
        at, unit = boxes.slices(place), 257 ** (pixels.itemsize - 1)
        window, changed = pixels[at].astype(np.float32) / unit, pixels.copy()
        self.change(window, size)
        changed[at] = (window.clip(0, 255) * unit).round()
        return canonical(changed)


def chosen_square(picture: Pixels, ignore: Sequence[Box], choice: Callable[[Window], int]) -> Box:
    """`choice` is given the mean of the channels, for each square that is not ignored."""
    height, width = picture.shape[:2]
    across, down = min(_SIDE, width), min(_SIDE, height)
    squares = [
        (x, y, across, down)
        for y in range(0, height - down + 1, down)
        for x in range(0, width - across + 1, across)
    ]
    watched = [each for each in squares if not any(boxes.overlap(each, box) for box in ignore)]
    squares, grey = watched or squares, picture.mean(axis=2, dtype=np.float32)
    return squares[choice(np.stack([grey[boxes.slices(each)] for each in squares]))]


def _with_typical_edges(lumas: Window) -> int:
    """Of the squares with a clear edge of some height, take the middle one; else the best."""
    rows = (lumas[:, :-2] + lumas[:, 1:-1] + lumas[:, 2:]) / 3 if lumas.shape[1] > 2 else lumas
    steps = abs(rows[..., 3:] - rows[..., :-3]).max(axis=2, initial=0)
    edges = np.median(steps, axis=1)  # what half of the rows reach
    ranked, clear = np.lexsort((-steps.sum(axis=1), -edges)), int((edges >= _CLEAR_EDGE).sum())
    return int(ranked[clear // 2])


def _fairly_flat(lumas: Window) -> int:
    return int(np.argsort(lumas.std(axis=(1, 2)), kind="stable")[len(lumas) // 10])


def _typical(lumas: Window) -> int:
    return int(np.argsort(lumas.std(axis=(1, 2)), kind="stable")[len(lumas) // 2])


def _move(window: Window, pixels: float) -> None:
    window[:, 1:] += pixels * (window[:, :-1] - window[:, 1:])


def _tint(window: Window, code_values: float) -> None:
    """Blue alone, which weighs least in brightness. Where nothing shows, alpha rises instead."""
    channel = window[..., 3 if window.shape[2] == 4 and window[..., 3].mean() < 250 else 2]
    channel += code_values if channel.mean() < 128 else -code_values


def _dot(window: Window, diameter: float) -> None:
    y, x = np.indices(window.shape[:2]) - np.array(window.shape[:2])[:, None, None] // 2
    _stand_out(window, (diameter / 2 + 0.5 - np.hypot(x, y)).clip(0, min(diameter, 1)))


def _line(window: Window, width: float) -> None:
    cover = np.zeros(window.shape[:2])
    cover[len(cover) // 2] = width
    _stand_out(window, cover)


def _stand_out(window: Window, cover: NDArray[np.float64]) -> None:
    lighter = window[cover > 0, :3].mean() < 128
    window[..., :3] += cover[..., None] * (_CONTRAST if lighter else -_CONTRAST)
    window[..., 3:] += cover[..., None] * 255


PLANTS = {
    "move": Plant(_move, _with_typical_edges, (1, 0.75, 0.5, 0.25), "a move of {:g} px"),
    "tint": Plant(_tint, _fairly_flat, (8, 7, 6, 5, 4, 3, 2), "a tint of {:g} code values"),
    "dot": Plant(_dot, _typical, (6, 5, 4, 3, 2, 1), "a dot of {:g} px"),
    "line": Plant(_line, _typical, (1, 0.75, 0.5, 0.25), "a line {:g} px wide"),
}
