"""The `python` source: a function from time to an array, an image or SVG text."""

import time
from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing, contextmanager
from itertools import count
from typing import Any

from framegate.errors import FramegateError
from framegate.media.stills import image_frame
from framegate.model.notation import DEFAULT_RATE
from framegate.model.take import Take
from framegate.pixels.frame import Frame
from framegate.pixels.packing import packed_frame
from framegate.sources import python_host
from framegate.sources.processes import Processes, died
from framegate.sources.python_host import FORKS, Done, Failed, Ready, Request
from framegate.sources.rendering import Renderer, Rendering, Studio
from framegate.sources.servant import Servant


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
    return (image_frame if drawn.is_png else packed_frame)(f"frame {index}", drawn.data)


def _asked(host: Servant, request: Request, timeout: float) -> Iterator[Any]:
    """Yield the answers. Only time spent waiting for them counts toward the timeout."""
    host.log.seek(0)
    host.log.truncate()
    host.send(request)
    done = False
    while True:
        started = time.monotonic()
        answers = host.receive(request.target, max(timeout, 0))
        timeout -= time.monotonic() - started
        for answer in answers:
            if answer is None and not done:  # the fork is gone, and said nothing
                raise died(request.target, 0, host.log)
            done = isinstance(answer, Done)
            yield answer


@contextmanager
def _idle_hosts(_env: object) -> Iterator[list[Servant]]:
    """Starting Python and numpy takes longer than most small scenes, so hosts are used again."""
    idle: list[Servant] = []
    try:
        yield idle
    finally:
        while idle:
            idle.pop().close()


def _answers(
    take: Take, request: Request, studio: Studio, idle: list[Servant]
) -> Generator[Any, None, None]:
    try:
        host = idle.pop()
    except IndexError:
        host = Servant(python_host.__name__, studio.shared(Processes), take.scene.env)
    with ExitStack() as stack:
        stack.callback(host.close)
        answers = _asked(host, request, take.scene.timeout)
        while not isinstance(answer := next(answers), Done):
            if isinstance(answer, Failed):
                raise FramegateError(answer.message)
            yield answer
        if FORKS and next(answers) is None:
            stack.pop_all()
            idle.append(host)
