"""The `python` source: a function from time to an array, an image or SVG text."""

import pickle
import queue
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from itertools import count
from typing import Any

from framegate.errors import FramegateError
from framegate.media.stills import decode_image
from framegate.model.notation import DEFAULT_RATE
from framegate.model.take import Take
from framegate.pixels.frame import Frame
from framegate.pixels.packing import packed_frame
from framegate.sources.processes import Processes, died, timed_out
from framegate.sources.python_host import FORKS, Done, Failed, Ready, Request
from framegate.sources.rendering import Renderer, Rendering, Studio

_HOST = (sys.executable, "-P", "-c", "from framegate.sources.python_host import serve; serve()")
_FRAMES_AHEAD = 4


@contextmanager
def open_python(take: Take, studio: Studio) -> Iterator[Rendering]:
    request = Request(take.root, take.scene.python or "", take.frame_times(), take.scene.knobs)
    idle = studio.shared(_idle_hosts, tuple(take.scene.env.items()))

    with ExitStack() as stack:

        def start() -> tuple[Ready, Iterator[Frame]]:
            answers = stack.enter_context(closing(_answers(take, request, studio, idle)))
            return next(answers), map(_frame, count(), answers)

        ready, first_pass = start()
        unused = [first_pass]
        yield Rendering(
            Renderer("resvg", ready.resvg_build) if ready.resvg_build else Renderer("python"),
            lambda: unused.pop() if unused else start()[1],
            len(request.times),
            take.declared_rate or DEFAULT_RATE,
            knobs=ready.knobs,
            takes_any_knob=ready.takes_any_knob,
        )


def _frame(index: int, drawn: Any) -> Frame:
    name = f"frame {index}"
    if not drawn.is_png:
        return packed_frame(name, drawn.data)
    return Frame(name, partial(decode_image, drawn.data, name), True, len(drawn.data))


class _Host:
    def __init__(self, processes: Processes, env: dict[str, str]) -> None:
        self._processes = processes
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 (closed by `close`)
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": self._log}
        self._process = processes.start(_HOST, {"PYTHONUNBUFFERED": "1"} | env, **pipes)
        self._inbox: queue.Queue[Any] = queue.Queue(_FRAMES_AHEAD)
        self._closed = False
        threading.Thread(target=self._listen, daemon=True).start()

    def ask(self, request: Request, timeout: float) -> Iterator[Any]:
        """Yield the answers. Only time spent waiting for them counts toward the timeout."""
        assert self._process.stdin
        self._log.seek(0)
        self._log.truncate()
        with suppress(OSError):  # a dead host is reported below
            pickle.dump(request, self._process.stdin)
            self._process.stdin.flush()
        done = False
        while True:
            started = time.monotonic()
            try:
                answer = self._inbox.get(timeout=max(timeout, 0))
            except queue.Empty:
                raise timed_out(request.target, self._log) from None
            timeout -= time.monotonic() - started
            if isinstance(answer, Exception):
                self._processes.end(self._process)
                raise died(request.target, self._process.wait(), self._log)
            if answer is None and not done:  # the fork is gone, and said nothing
                raise died(request.target, 0, self._log)
            done = isinstance(answer, Done)
            yield answer

    def close(self) -> None:
        self._closed = True
        self._processes.end(self._process)
        with suppress(queue.Empty):
            while True:  # lets the listener reach the end of the pipe
                self._inbox.get_nowait()
        with suppress(OSError):
            assert self._process.stdin
            self._process.stdin.close()
        self._log.close()

    def _listen(self) -> None:
        assert self._process.stdout
        with self._process.stdout as answers:
            try:
                while not self._closed:
                    self._inbox.put(pickle.load(answers))
            except (EOFError, pickle.UnpicklingError) as error:
                self._inbox.put(error)


@contextmanager
def _idle_hosts(_env: object) -> Iterator[list[_Host]]:
    """Starting Python and numpy takes longer than most small scenes, so hosts are used again."""
    idle: list[_Host] = []
    try:
        yield idle
    finally:
        while idle:
            idle.pop().close()


def _answers(
    take: Take, request: Request, studio: Studio, idle: list[_Host]
) -> Generator[Any, None, None]:
    try:
        host = idle.pop()
    except IndexError:
        host = _Host(studio.shared(Processes), take.scene.env)
    with ExitStack() as stack:
        stack.callback(host.close)
        answers = host.ask(request, take.scene.timeout)
        while not isinstance(answer := next(answers), Done):
            if isinstance(answer, Failed):
                raise FramegateError(answer.message)
            yield answer
        if FORKS and next(answers) is None:
            stack.pop_all()
            idle.append(host)
