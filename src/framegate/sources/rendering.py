"""The one interface between a pipeline and the instrument."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path
from typing import Any, Self, TypeVar, cast

from framegate.model.row import Facts
from framegate.model.take import Take
from framegate.pixels.frame import Frame

Resource = TypeVar("Resource")


@dataclass(frozen=True)
class Renderer:
    """Who drew the frames. Goldens are filed under `name` and `build`."""

    name: str
    build: str | None = ""  # empty if there is none to tell, None if it could not be determined
    facts: Facts = field(default_factory=dict)  # further render-side facts for the row


@dataclass(frozen=True)
class Rendering:
    """An open source. Each call of `frames` starts again from the first frame."""

    renderer: Renderer
    frames: Callable[[], Iterator[Frame]]
    count: int | None = None  # where it is known beforehand
    rate: Fraction | None = None  # where the source has one of its own
    video: Path | None = None
    knobs: frozenset[str] = frozenset()  # those that it is known to have
    takes_any_knob: bool = False  # it accepts others too, and may or may not heed them
    shots: tuple[tuple[str, int], ...] = ()  # name and length
    rereads: bool = False  # `frames` reads files again, rather than rendering again


class Studio:
    """What the scenes of one run share, such as the browser. Any thread may use it."""

    def __init__(self) -> None:
        self._stack = ExitStack()
        self.closed = False
        self._lock = threading.Lock()
        self._open: dict[object, object] = {}
        self._opening: dict[object, threading.Lock] = {}

    def shared(
        self, opener: Callable[..., AbstractContextManager[Resource]], *key: Any
    ) -> Resource:
        """Enter `opener(*key)` on first use, and keep it open until the run ends."""
        name = opener, key
        # A slow opener holds up only those who want the same thing, and never the closing.
        with self._opening.setdefault(name, threading.Lock()), ExitStack() as unless_kept:
            if not self.closed and name not in self._open:
                self._open[name] = unless_kept.enter_context(opener(*key))
                with self._lock:
                    if not self.closed:
                        self._stack.push(unless_kept.pop_all())
            if self.closed:
                raise CancelledError
            return cast(Resource, self._open[name])

    def close(self) -> None:
        with self._lock:
            self.closed = True
            self._stack.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


Source = Callable[[Take, Studio], AbstractContextManager[Rendering]]
