"""What the scenes of one command share: renderers, memory, the cache and the progress display."""

from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from typing import TypeVar

from framegate.instrument.memory import MemoryBudget, Reserve
from framegate.model.take import Take
from framegate.pixels.frame import Frame
from framegate.sources.footage import Footage, open_footage
from framegate.sources.rendering import Studio

Progress = Callable[[str, int, int | None], None]  # what is being done, how much, and of how much
Result = TypeVar("Result")
Work = Callable[[Take, "Workbench"], Result]  # what a command does with each scene

_BYTES_PER_PIXEL = 250  # x264's lookahead and the frames in flight
_UNCOUNTED_BYTES = 2**27  # scenes that need less are never kept waiting


def ignore_progress(_label: str, _done: int, _total: int | None) -> None:
    pass


@dataclass(frozen=True)
class Workbench:
    studio: Studio
    use_cache: bool = False
    progress: Progress = ignore_progress
    reserved: Reserve = field(default_factory=lambda: MemoryBudget().reserved)

    @contextmanager
    def footage(self, take: Take, *, afresh: bool = False) -> Iterator[Footage]:
        """Open a take. `afresh` shares no process with earlier renders, like a new run."""
        studio = self.studio.shared(Studio) if afresh else self.studio
        with open_footage(take, studio) as footage:
            yield replace(footage, frames=lambda: self._watched(footage, take.name))

    def room_for(self, footage: Footage) -> AbstractContextManager[None]:
        """Wait until the machine has the memory to measure this beside the other scenes."""
        need = footage.pixels * _BYTES_PER_PIXEL
        return nullcontext() if need < _UNCOUNTED_BYTES else self.reserved(need)

    def _watched(self, footage: Footage, label: str) -> Iterator[Frame]:
        done = 0
        try:
            for frame in footage.frames():
                if self.studio.closed:
                    raise CancelledError
                self.progress(label, done, footage.count)
                yield frame
                done += 1
        finally:
            self.progress(label, done, done)
