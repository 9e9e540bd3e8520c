"""The `python` source: a function from time to an array, an image or SVG text."""

import time
from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import Any

from framegate.errors import FramegateError
from framegate.media.clip import Clip, Renderer, once
from framegate.media.stills import image_frame
from framegate.model.notation import DEFAULT_RATE
from framegate.model.spec import SceneSpec
from framegate.pixels.frame import Frame
from framegate.sources import python_host
from framegate.sources.bands import BandReader, Bands
from framegate.sources.child_process import ChildProcess
from framegate.sources.processes import Processes, died
from framegate.sources.python_host import FORKS, Done, Failed, Ready, Request
from framegate.sources.resources import SharedResources
from framegate.sources.svg_pool import with_svg_drawn


@contextmanager
def open_python(spec: SceneSpec, resources: SharedResources) -> Iterator[Clip]:
    request = Request(spec.root, spec.scene.python or "", spec.frame_times(), spec.scene.knobs)
    idle = resources.shared(_idle_hosts, tuple(spec.scene.env.items()))
    with closing(_answers(spec, request, resources, idle)) as answers:
        ready: Ready = next(answers)
        yield Clip(
            once(_frames(with_svg_drawn((each.picture for each in answers), spec, resources))),
            len(request.times),
            spec.declared_rate or DEFAULT_RATE,
            Renderer("resvg", ready.resvg_build) if ready.resvg_build else Renderer("python"),
            knobs=ready.knobs,
            takes_any_knob=ready.takes_any_knob,
        )


def _frames(pictures: Iterator[Bands | bytes]) -> Iterator[Frame]:
    reader = BandReader()
    for index, picture in enumerate(pictures):
        name = f"frame {index}"
        yield (
            image_frame(name, picture)
            if isinstance(picture, bytes)
            else reader.frame_of(name, picture)
        )


def _asked(host: ChildProcess, request: Request, timeout: float) -> Iterator[Any]:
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
def _idle_hosts(_env: object) -> Iterator[list[ChildProcess]]:
    """Starting Python and numpy takes longer than most small scenes, so hosts are used again."""
    idle: list[ChildProcess] = []
    try:
        yield idle
    finally:
        while idle:
            idle.pop().close()


def _answers(
    spec: SceneSpec, request: Request, resources: SharedResources, idle: list[ChildProcess]
) -> Generator[Any]:
    try:
        host = idle.pop()
    except IndexError:
        host = ChildProcess(python_host.__name__, resources.shared(Processes), spec.scene.env)
    with ExitStack() as stack:
        stack.callback(host.close)
        answers = _asked(host, request, spec.scene.timeout)
        while not isinstance(answer := next(answers), Done):
            if isinstance(answer, Failed):
                raise FramegateError(answer.message)
            yield answer
        if FORKS and next(answers) is None:
            stack.pop_all()
            idle.append(host)
