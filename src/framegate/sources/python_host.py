"""The process in which users' `draw` functions run, so that a crash or a hang ends only it.

It reads one `Request` after another and answers each with `Ready`, the frames
and `Done`, or with `Failed`. Where forking is safe, each request gets a fresh copy of the process.
"""

import gc
import importlib
import importlib.util
import inspect
import os
import sys
import time
import traceback
from collections.abc import Callable, Iterator
from importlib import machinery
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, NamedTuple

from framegate.errors import FramegateError
from framegate.media.arrays import ArrayReader
from framegate.media.svg import RESVG_BUILD, is_for_another_process, png_of_svg
from framegate.model.wording import nearest
from framegate.sources.bands import Bands, BandWriter
from framegate.sources.child_process import Caller

FORKS = sys.platform == "linux"
_BATCH_SECONDS = 0.01  # waking the caller for each frame costs as much as drawing a small one


class Request(NamedTuple):
    root: Path
    target: str
    times: list[float]
    knobs: dict[str, Any]


class Ready(NamedTuple):
    knobs: frozenset[str]
    takes_any_knob: bool
    resvg_build: str | None  # if the first frame was SVG


class Drawn(NamedTuple):
    picture: Bands | bytes | str  # bytes are a PNG, and a string is SVG that is still to be drawn


class Failed(NamedTuple):
    message: str


class Done(NamedTuple):
    pass


def serve() -> None:
    caller = Caller()
    # What numpy and imagecodecs load on first use is loaded once here, rather than in every fork.
    BandWriter().bands_of(ArrayReader().read([[0]]))
    reseed = importlib.import_module("numpy.random").seed
    gc.freeze()  # or a fork's first collection would copy every page that holds an object
    for request in caller.messages:
        if not FORKS or (child := os.fork()) == 0:
            reseed()  # as in a new process
            _answer(request, caller)
            os._exit(0)
        if status := os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]):
            _die_alike(status)
        caller.send([None])  # idle again


def _die_alike(status: int) -> None:
    if status < 0:
        os.kill(os.getpid(), -status)
    os._exit(abs(status))


def _answer(request: Request, caller: Caller) -> None:
    batch: list[object] = []
    due = time.monotonic() + _BATCH_SECONDS
    try:
        for message in _messages(request):
            batch.append(message)
            if time.monotonic() > due:
                caller.send(batch)
                batch, due = [], time.monotonic() + _BATCH_SECONDS
    except BaseException as error:  # a scene may also call sys.exit
        batch.append(Failed(_described(error, request.root)))
    caller.send(batch)


def _messages(request: Request) -> Iterator[Ready | Drawn | Done]:
    os.chdir(request.root)
    draw = _function(request.root, request.target)
    parameters = list(inspect.signature(draw).parameters.values())[1:]
    named = {
        each.name
        for each in parameters
        if each.kind in (each.KEYWORD_ONLY, each.POSITIONAL_OR_KEYWORD)
    }
    takes_any = any(each.kind is each.VAR_KEYWORD for each in parameters)
    # A knob in [defaults] reaches every scene, also those that have no use for it.
    knobs = {name: value for name, value in request.knobs.items() if takes_any or name in named}
    reader, writer = ArrayReader(), BandWriter()
    for index, t in enumerate(request.times):
        try:
            drawn = draw(t, **knobs)
            is_svg = isinstance(drawn, str)
            picture = _svg_or_png(drawn) if is_svg else writer.bands_of(reader.read(drawn))
        except Exception as error:
            raise FramegateError(f"frame {index}: {_described(error, request.root)}") from error
        if index == 0:
            yield Ready(frozenset(named), takes_any, RESVG_BUILD if is_svg else None)
        yield Drawn(picture)
    yield Done()


def _svg_or_png(svg: str) -> str | bytes:
    plain = str.__str__(svg)  # a subclass could not be unpickled elsewhere
    return plain if is_for_another_process(plain) else png_of_svg(plain)


def _function(root: Path, target: str) -> Callable[..., Any]:
    place, _, name = (part.strip() for part in target.rpartition(":"))
    _import_sources_afresh(root)
    sys.path.insert(0, str(root))
    is_file = place.lower().endswith(".py")
    module = _module_at(root / place) if is_file else importlib.import_module(place)
    found: Callable[..., Any] | None = getattr(module, name, None)
    if not callable(found):
        known = [key for key, value in vars(module).items() if callable(value)]
        raise FramegateError(f'{place} has no function "{name}". {nearest(name, known)}')
    return found


def _module_at(file: Path) -> ModuleType:
    if not file.is_file():
        raise FramegateError(f"{file} does not exist. Check the path in `python`.")
    sys.path.insert(0, str(file.parent))
    name = file.stem if file.stem not in sys.modules else f"scene_{file.stem}"
    loader: Any = _SourceOnly(name, str(file))  # the stubs ask for a method that Python dropped
    spec = importlib.util.spec_from_file_location(name, file, loader=loader)
    assert spec
    assert spec.loader
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


class _SourceOnly(machinery.SourceFileLoader):
    """Python trusts bytecode whose source has the same size and second, and would miss an edit."""

    def get_code(self, fullname: str) -> CodeType:
        return compile(self.get_data(self.path), self.path, "exec", dont_inherit=True)


def _import_sources_afresh(root: Path) -> None:
    """The loader itself is changed, since an editable install has a finder of its own."""
    usual = machinery.SourceFileLoader.get_code

    def get_code(loader: Any, fullname: str) -> CodeType | None:
        return (_SourceOnly.get_code if _is_users(loader.path, root) else usual)(loader, fullname)

    machinery.SourceFileLoader.get_code = get_code  # type: ignore[assignment, method-assign]


def _is_users(path: str, root: Path) -> bool:
    return Path(path).is_relative_to(root) and "site-packages" not in Path(path).parts


def _described(error: BaseException, root: Path) -> str:
    """Say what was raised, and on which line of the user's code."""
    if isinstance(error, FramegateError):
        return str(error)
    own = [
        line for line in traceback.extract_tb(error.__traceback__) if _is_users(line.filename, root)
    ]
    where = f" ({Path(own[-1].filename).relative_to(root)}, line {own[-1].lineno})" if own else ""
    return f"{type(error).__name__}: {str(error)[:2000]}{where}"
