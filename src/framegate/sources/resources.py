"""What the scenes of one run share, such as the browser."""

import threading
from collections.abc import Callable
from concurrent.futures import CancelledError
from contextlib import AbstractContextManager, ExitStack
from typing import Any, Self, cast


class SharedResources:
    """Opens each thing once, and closes all when the run ends. Any thread may use it."""

    def __init__(self) -> None:
        self._stack = ExitStack()
        self.closed = False
        self._lock = threading.Lock()
        self._open: dict[object, object] = {}
        self._opening: dict[object, threading.Lock] = {}

    def shared[Resource](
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
