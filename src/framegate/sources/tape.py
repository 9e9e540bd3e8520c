"""Remembering rendered frames, so that a second look need not render them again."""

from collections.abc import Callable, Iterator
from itertools import count, islice

from framegate.pixels.frame import Frame

_BUDGET = 48 * 2**20
_OVERHEAD = 600  # bytes of Python objects for each frame


class Tape:
    """Keeps a clip's compressed frames while they fit a fixed budget. Beyond it, renders again."""

    def __init__(self, render: Callable[[], Iterator[Frame]]) -> None:
        self._render = render
        self._live: Iterator[Frame] | None = render()
        self._kept: list[Frame] = []
        self._room = _BUDGET

    def frames(self) -> Iterator[Frame]:
        for index in count():
            if index < len(self._kept):
                yield self._kept[index]
            elif self._live is None:
                yield from islice(self._render(), index, None)
                return
            elif self._room < 0:
                rest, self._live, self._kept = self._live, None, []
                yield from rest
                return
            elif frame := next(self._live, None):
                self._kept.append(frame)
                self._room -= frame.held_bytes + _OVERHEAD
                yield frame
            else:
                return
