"""What the scenes of one command share: renderers, memory, the cache and the progress display."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from framegate.model.take import Take
from framegate.pixels.frame import Frame
from framegate.sources.footage import Footage, open_footage
from framegate.sources.rendering import Studio

Progress = Callable[[str, int, int | None], None]  # what is being done, how much, and of how much

_BYTES_PER_PIXEL = 250  # x264's lookahead and the frames in flight
_UNCOUNTED_BYTES = 2**27  # scenes that need less are never kept waiting


def ignore_progress(_label: str, _done: int, _total: int | None) -> None:
    pass


@dataclass(frozen=True)
class Workbench:
    studio: Studio
    use_cache: bool = False
    progress: Progress = ignore_progress

    @contextmanager
    def footage(self, take: Take, *, afresh: bool = False) -> Iterator[Footage]:
        """Open a take. `afresh` shares no process with earlier renders, like a new run."""
        studio = self.studio.shared(Studio) if afresh else self.studio
        with open_footage(take, studio) as footage:
            yield replace(footage, frames=lambda: self._watched(footage, take.name))

    @contextmanager
    def room_for(self, footage: Footage) -> Iterator[None]:
        """Wait until the machine has the memory to measure this beside the other scenes."""
        need = footage.pixels * _BYTES_PER_PIXEL
        if need < _UNCOUNTED_BYTES:
            yield
            return
        with self.studio.shared(_memory).reserved(need):
            yield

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


class MemoryBudget:
    def __init__(self, most_bytes: int) -> None:
        self._most, self._taken = most_bytes, 0
        self._changed = threading.Condition()

    @contextmanager
    def reserved(self, need: int) -> Iterator[None]:
        """A scene that exceeds the whole budget runs alone."""
        with self._changed:
            self._changed.wait_for(lambda: not self._taken or self._taken + need <= self._most)
            self._taken += need
        try:
            yield
        finally:
            with self._changed:
                self._taken -= need
                self._changed.notify_all()


@contextmanager
def _memory() -> Iterator[MemoryBudget]:
    """Budget half of what is free, and leave the rest to the renderers."""
    import psutil

    free = psutil.virtual_memory().available
    with suppress(OSError, ValueError):  # a container's limit, where there is one
        free = min(free, int(Path("/sys/fs/cgroup/memory.max").read_text()))
    yield MemoryBudget(free // 2)
