"""Jobs as processes. Small frames spend much of their time in Python, where threads take turns.

A worker does one scene at a time. The progress display and the memory budget stay with the caller.
"""

import threading
import time
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from queue import SimpleQueue
from typing import Any, NamedTuple, cast

from framegate.errors import FORESEEN
from framegate.model.spec import SceneSpec
from framegate.pipeline.context import RunContext, Work, spare_bytes
from framegate.sources.child_process import Caller, ChildProcess
from framegate.sources.processes import Processes
from framegate.sources.resources import SharedResources
from framegate.threads import cores
from framegate.tuning import leave, tune_process

SCENES_WORTH_WORKERS = 32  # with fewer, starting the workers costs more than it gains
_BYTES_PER_JOB = 256 * 2**20  # a worker with its libraries and a small scene
_SECONDS_BETWEEN_REPORTS = 0.2
_SECONDS_TO_LEAVE = 5


class _Order(NamedTuple):
    work: Work[object]
    spec: SceneSpec
    use_cache: bool


class _Report(NamedTuple):
    label: str
    done: int
    total: int | None


class _Needs(NamedTuple):
    """The worker waits for an answer, unless it now needs nothing."""

    bytes: int


class _Finished(NamedTuple):
    result: object


def default_jobs() -> int:
    return max(min(cores(), spare_bytes() // _BYTES_PER_JOB), 1)


def in_a_worker[Result](work: Work[Result], spec: SceneSpec, context: RunContext) -> Result:
    """Do `work` in a process that has no other scene, and return or raise what it did."""
    if any(each.scene.page for each in spec.with_shots()):
        return work(spec, context)  # the run's one browser is here
    with context.resources.shared(_crew, context.resources.shared(Processes)).hired() as worker:
        if worker is None:
            return work(spec, context)
        worker.send(_Order(work, spec, context.use_cache))
        outcome = _attend(worker, context)
    if isinstance(outcome, Exception):
        raise outcome
    return cast(Result, outcome)


def _attend(worker: ChildProcess, context: RunContext) -> object:
    with ExitStack() as memory:
        while True:
            match worker.receive("framegate's worker"):
                case _Report(label, done, total):
                    context.progress(label, done, total)
                case _Needs(0):
                    memory.close()
                case _Needs(need):
                    memory.enter_context(context.reserved(need))
                    worker.send("granted")
                case _Finished(result):
                    return result


class _Crew:
    def __init__(self, processes: Processes) -> None:
        self._processes = processes
        self._idle: list[ChildProcess | None] = [
            None
        ]  # None is this process, which needs no starting
        self.members: list[ChildProcess] = []

    @contextmanager
    def hired(self) -> Iterator[ChildProcess | None]:
        """A worker is hired again only if its last scene came to an orderly end."""
        try:
            worker = self._idle.pop()
        except IndexError:
            self.members.append(worker := ChildProcess(__name__, self._processes, {}))
        try:
            yield worker
        except BaseException:
            if worker:
                _dismiss([worker])
            raise
        finally:
            if not (worker and worker.closed):
                self._idle.append(worker)


@contextmanager
def _crew(processes: Processes) -> Iterator[_Crew]:
    crew = _Crew(processes)
    try:
        yield crew
    finally:
        _dismiss(crew.members)


def _dismiss(workers: list[ChildProcess]) -> None:
    """Let the workers end their renderers and remove their temporary files, then end them."""
    for worker in workers:
        worker.hang_up()
    deadline = time.monotonic() + _SECONDS_TO_LEAVE
    for worker in workers:
        worker.wait(deadline - time.monotonic())
        worker.close()


def serve() -> None:
    """Be a worker, until the caller hangs up or dies."""
    tune_process()
    with SharedResources() as resources:
        _Desk(Caller(), resources).fulfil_orders()
    leave(0)


class _Desk:
    """The caller's context, as a worker reaches it."""

    def __init__(self, caller: Caller, resources: SharedResources) -> None:
        self._caller, self._resources = caller, resources
        self._inbox: SimpleQueue[Any] = SimpleQueue()
        self._next_report = 0.0
        threading.Thread(target=self._listen, daemon=True).start()

    def fulfil_orders(self) -> None:
        for work, spec, use_cache in iter(self._inbox.get, None):
            context = RunContext(self._resources, use_cache, self._report, self._reserved)
            try:
                outcome = work(spec, context)
            except FORESEEN as error:
                outcome = error
            self._caller.send(_Finished(outcome))

    def _listen(self) -> None:
        for message in self._caller.messages:
            self._inbox.put(message)
        self._resources.close()  # interrupts the scene
        self._inbox.put(None)

    def _report(self, label: str, done: int, total: int | None) -> None:
        if done == total or time.monotonic() > self._next_report:
            self._next_report = time.monotonic() + _SECONDS_BETWEEN_REPORTS
            self._caller.send(_Report(label, done, total))

    @contextmanager
    def _reserved(self, need: int) -> Iterator[None]:
        self._caller.send(_Needs(need))
        if self._inbox.get() is None:
            raise CancelledError
        try:
            yield
        finally:
            self._caller.send(_Needs(0))
