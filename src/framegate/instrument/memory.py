"""The memory that the scenes of one command may take together."""

import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

Reserve = Callable[[int], AbstractContextManager[None]]


def spare_bytes() -> int:
    """Return half of what is free. The rest is left to the renderers."""
    import psutil

    free = psutil.virtual_memory().available
    with suppress(OSError, ValueError):  # a container's limit, where there is one
        free = min(free, int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return free // 2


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
