"""A Python process of framegate's own, which exchanges pickled messages with its caller."""

import os
import pickle
import queue
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator, Mapping
from concurrent.futures import CancelledError
from contextlib import suppress
from typing import IO, Any

from framegate.sources.processes import Processes, died, timed_out

_MESSAGES_AHEAD = 4
_GONE = sentinel("_GONE")


class ChildProcess:
    """Runs a module's `serve()`, which talks through `Caller`. What it prints goes to `log`."""

    def __init__(self, module: str, processes: Processes, env: Mapping[str, str]) -> None:
        self._processes = processes
        self.log = tempfile.TemporaryFile()  # noqa: SIM115 (closed by `close`)
        self._process = processes.start(
            (sys.executable, "-P", "-c", f"from {module} import serve; serve()"),
            {"PYTHONUNBUFFERED": "1", **env},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self.log,
        )
        assert self._process.stdin and self._process.stdout
        self._requests, self._answers = self._process.stdin, self._process.stdout
        self._inbox: queue.Queue[Any] = queue.Queue(_MESSAGES_AHEAD)
        self.closed = False
        threading.Thread(target=self._listen, daemon=True).start()

    def send(self, message: object) -> None:
        with suppress(OSError, ValueError):  # `receive` reports that it is gone
            _send(message, self._requests)

    def receive(self, who: str, timeout: float | None = None) -> Any:
        """Wait for its next message. `who` names it in errors."""
        try:
            message = _GONE if self.closed else self._inbox.get(timeout=timeout)
        except queue.Empty:
            raise timed_out(who, self.log) from None
        if self.closed:
            raise CancelledError
        if message is _GONE:
            self._processes.end(self._process)
            raise died(who, self._process.wait(), self.log)
        return message

    def hang_up(self) -> None:
        """Say that no more is coming, so that it can tidy up and leave."""
        with suppress(OSError):
            self._requests.close()

    def wait(self, seconds: float) -> None:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(seconds)

    def close(self) -> None:
        self.closed = True
        self._processes.end(self._process)
        with suppress(queue.Empty):
            while True:  # lets the listener reach the end of the pipe
                self._inbox.get_nowait()
        with suppress(queue.Full):
            self._inbox.put_nowait(_GONE)  # wakes a thread that waits in `receive`
        self.hang_up()
        self.log.close()

    def _listen(self) -> None:
        with self._answers:
            try:
                for message in _received(self._answers):
                    if self.closed:
                        break
                    self._inbox.put(message)
            finally:
                self._inbox.put(_GONE)


class Caller:
    """The child's end. It takes over the standard streams, so that no `print` can garble them."""

    def __init__(self) -> None:
        self.messages = _received(os.fdopen(os.dup(0), "rb"))
        self._answers = os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)

    def send(self, message: object) -> None:
        _send(message, self._answers)


def _send(message: object, pipe: IO[bytes]) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()


def _received(pipe: IO[bytes]) -> Iterator[Any]:
    with suppress(EOFError, pickle.UnpicklingError):  # the other end may die within a message
        while True:
            yield pickle.load(pipe)
