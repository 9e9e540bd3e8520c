"""Drawing a scene's SVG frames on all cores. resvg holds Python's lock, so it takes processes."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from typing import Self

from framegate.errors import FramegateError
from framegate.model.spec import SceneSpec
from framegate.sources import svg_host
from framegate.sources.child_process import ChildProcess
from framegate.sources.processes import Processes
from framegate.sources.resources import SharedResources
from framegate.threads import cores

_FRAMES_AHEAD = 24  # enough to keep the cores busy while the measuring starts
_CHARACTERS_AHEAD = 2**25


def with_svg_drawn[Other](
    pictures: Iterable[str | Other], spec: SceneSpec, resources: SharedResources
) -> Iterator[bytes | Other]:
    """Replace each SVG text by its PNG. One that equals the text before it is not drawn again."""
    env = tuple(spec.scene.env.items())
    pending: deque[tuple[int, Future[bytes]]] = deque()
    last = None
    try:
        for index, picture in enumerate(pictures):
            if not isinstance(picture, str):
                while pending:
                    yield pending.popleft()[1].result()
                yield picture
                continue
            if picture != last:
                pool = resources.shared(_Pool, resources.shared(Processes), env)
                last, png = picture, pool.submit(picture, f"frame {index}", spec.scene.timeout)
            pending.append((len(picture), png))
            while pending and _is_due(pending):
                yield pending.popleft()[1].result()
        while pending:
            yield pending.popleft()[1].result()
    finally:
        for _, png in pending:
            png.cancel()


def _is_due(pending: deque[tuple[int, Future[bytes]]]) -> bool:
    full = len(pending) > max(_FRAMES_AHEAD, cores())
    return full or pending[0][1].done() or sum(size for size, _ in pending) > _CHARACTERS_AHEAD


class _Pool:
    """One process for each core at most, shared by all scenes and started when needed."""

    def __init__(self, processes: Processes, env: tuple[tuple[str, str], ...]) -> None:
        self._start = partial(ChildProcess, svg_host.__name__, processes, dict(env))
        self._threads = ThreadPoolExecutor(cores(), "framegate-svg")
        self._idle: list[ChildProcess] = []
        self._all: list[ChildProcess] = []

    def submit(self, svg: str, name: str, timeout: float) -> Future[bytes]:
        return self._threads.submit(self._drawn, svg, name, timeout)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for host in self._all:
            host.close()

    def _drawn(self, svg: str, name: str, timeout: float) -> bytes:
        try:
            host = self._idle.pop()
        except IndexError:
            self._all.append(host := self._start())
        with ExitStack() as unless_it_answers:
            unless_it_answers.callback(host.close)
            host.send(svg)
            answer: bytes | str = host.receive(f"resvg, drawing {name},", timeout)
            unless_it_answers.pop_all()
        self._idle.append(host)
        if isinstance(answer, str):
            raise FramegateError(f"{name}: {answer}")
        return answer
