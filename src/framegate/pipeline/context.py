"""What the scenes of one command share: renderers, memory, the cache and the progress display."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass, field, replace

from framegate.media.clip import Clip, FrameBuffer
from framegate.model.spec import SceneSpec
from framegate.pixels.frame import Frame
from framegate.quota import free_bytes
from framegate.sources.resources import SharedResources
from framegate.sources.scene import open_scene
from framegate.tuning import release_freed_memory

Reserve = Callable[[int], AbstractContextManager[None]]


def spare_bytes() -> int:
    """Return half of what is free. The rest is left to the renderers."""
    return free_bytes() // 2


class MemoryBudget:
    def __init__(self) -> None:
        self._most = self._taken = 0
        self._changed = threading.Condition()

    @contextmanager
    def reserved(self, need: int) -> Iterator[None]:
        """Wait for room. A scene that exceeds the whole budget runs alone."""
        with self._changed:
            if self._taken and not self._most:  # a scene by itself need not wait for psutil to load
                self._most = spare_bytes()
            self._changed.wait_for(lambda: not self._taken or self._taken + need <= self._most)
            self._taken += need
        try:
            yield
        finally:
            with self._changed:
                self._taken -= need
                self._changed.notify_all()


Progress = Callable[[str, int, int | None], None]  # what is being done, how much, and of how much
type Work[Result] = Callable[[SceneSpec, RunContext], Result]  # what a command does with each scene

_BYTES_PER_PIXEL = 250  # x264's lookahead and the frames in flight
_UNCOUNTED_BYTES = 2**27  # scenes that need less are never kept waiting


def ignore_progress(_label: str, _done: int, _total: int | None) -> None:
    pass


@dataclass(frozen=True)
class RunContext:
    resources: SharedResources
    use_cache: bool = False
    progress: Progress = ignore_progress
    reserved: Reserve = field(default_factory=lambda: MemoryBudget().reserved)

    @contextmanager
    def open(self, spec: SceneSpec, *, afresh: bool = False, keep: bool = False) -> Iterator[Clip]:
        """Start the scene's one render.

        `afresh` shares no process with earlier renders. `keep` lets the frames be read again.
        """
        resources = self.resources.shared(SharedResources) if afresh else self.resources
        with ExitStack() as stack:
            clip = stack.enter_context(open_scene(spec, resources))
            kept = stack.enter_context(FrameBuffer(clip)).clip() if keep else clip
            yield self.watched(kept, spec.name)

    def watched(self, clip: Clip, label: str) -> Clip:
        """Return a clip whose reading shows progress, and stops when the run is interrupted."""
        return replace(clip, frames=lambda: self._watched(clip, label))

    @contextmanager
    def room_for(self, clip: Clip) -> Iterator[None]:
        """Wait until the machine has the memory to measure this beside the other scenes."""
        if (need := clip.pixels * _BYTES_PER_PIXEL) < _UNCOUNTED_BYTES:
            yield
            return
        with self.reserved(need):
            yield
            release_freed_memory()

    def _watched(self, clip: Clip, label: str) -> Iterator[Frame]:
        done = 0
        try:
            for frame in clip.frames():
                if self.resources.closed:
                    raise CancelledError
                self.progress(label, done, clip.count)
                yield frame
                done += 1
        finally:
            self.progress(label, done, done)
