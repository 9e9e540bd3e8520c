"""Running a renderer's processes, and ending them with their children."""

import os
import re
import signal
import subprocess
import tempfile
import threading
from collections.abc import Mapping, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, Self

lazy import psutil

from framegate.errors import FramegateError
from framegate.sources.programs import resolved

Process = subprocess.Popen[bytes]

_QUOTED_BYTES, _QUOTED_LINES = 4000, 12
_NOISE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|Traceback \(most recent call last\):?")


class Killed(FramegateError):
    """Something else killed the process, as a system that is short of memory does."""


class Processes:
    """The processes of one run. Whatever still runs when the run ends is ended too."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._running: set[Process] | None = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            running, self._running = self._running, None
        for process in running or ():
            _kill_family(process)

    def start(self, argv: Sequence[str], env: Mapping[str, str], **options: Any) -> Process:
        with self._lock:
            if self._running is None:
                raise CancelledError
            whole = {**os.environ, **env}
            try:
                process = subprocess.Popen(
                    resolved(argv, options.get("cwd", Path()), whole),
                    env=whole,
                    start_new_session=True,
                    **options,
                )
            except (OSError, ValueError) as error:
                reason = getattr(error, "strerror", error)
                absent = isinstance(error, FileNotFoundError)
                advice = " Install it, or correct the command." if absent else ""
                raise FramegateError(f'cannot start "{argv[0]}": {reason}.{advice}') from error
            self._running.add(process)
            return process

    def end(self, process: Process) -> None:
        with self._lock:
            if self._running is None or process not in self._running:
                return
            self._running.remove(process)
        _kill_family(process)

    def run(
        self,
        argv: Sequence[str],
        cwd: Path,
        env: Mapping[str, str],
        timeout: float,
        most: int = _QUOTED_BYTES,
    ) -> str:
        """Run a program to its end, and return the last `most` bytes of what it printed."""
        with tempfile.TemporaryFile() as log:
            process = self.start(
                argv, env, cwd=cwd, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )
            # Waiting with a timeout polls, which would add up to 50 ms to every command.
            watchdog = threading.Timer(timeout, self.end, [process])
            watchdog.start()
            try:
                status, overdue = process.wait(), not self._is_running(process)
            finally:
                watchdog.cancel()
                self.end(process)
            if overdue:
                raise timed_out(f'"{argv[0]}"', log)
            if status:
                raise died(f'"{argv[0]}"', status, log)
            return last_words(log, most)

    def _is_running(self, process: Process) -> bool:
        with self._lock:
            return process in (self._running or ())


def timed_out(who: str, log: IO[bytes]) -> FramegateError:
    problem = (
        f"{who} did not finish within its timeout, and was stopped. "
        "If it is just slow, raise the scene's `timeout`."
    )
    return FramegateError(problem + _quotation(log))


def died(who: str, status: int, log: IO[bytes]) -> FramegateError:
    if status >= 0:
        return FramegateError(f"{who} exited with status {status}.{_quotation(log)}")
    kind = Killed if -status == signal.SIGKILL else FramegateError
    return kind(f"{who} died of signal {-status} ({signal.strsignal(-status)}).{_quotation(log)}")


def last_words(log: IO[bytes], most: int = _QUOTED_BYTES) -> str:
    log.seek(max(log.seek(0, os.SEEK_END) - most, 0))
    return _NOISE.sub("", log.read().decode(errors="replace")).strip()


def _quotation(log: IO[bytes]) -> str:
    lines = [line for line in last_words(log).splitlines() if line.strip()][-_QUOTED_LINES:]
    return "".join([" It printed:", *(f"\n  | {line}" for line in lines)]) if lines else ""


def _kill_family(process: Process) -> None:
    """Kill the descendants, which may have left the process group, and the group's orphans."""
    if process.returncode is None:
        with suppress(psutil.Error):
            for child in psutil.Process(process.pid).children(recursive=True):
                with suppress(psutil.Error):
                    child.kill()
    if hasattr(os, "killpg"):
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.wait()
