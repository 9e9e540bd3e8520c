"""Kernels: functions that are compiled on first use, and kept as machine code for later runs."""

import hashlib
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from types import CodeType
from typing import Any, cast

import numpy as np
lazy from platformdirs import user_cache_path

from framegate.errors import FramegateError
from framegate.files import write_atomically
from framegate.pixels import machine_code

_LAYOUT = 0x503  # numpy's flags: C order, Fortran order, aligned and writable
_lock = threading.Lock()


class _Compiled:
    def __init__(self, function: Callable[..., Any], **options: bool) -> None:
        self.function, self._options = function, options
        self._entries: dict[object, Callable[[tuple[object, ...]], Any]] = {}

    def __call__(self, *arguments: object) -> Any:
        kinds = tuple(map(_kind, arguments))
        return (self._entries.get(kinds) or self._entry(kinds, arguments))(arguments)

    @cached_property
    def _dispatcher(self) -> Any:
        return machine_code.dispatcher_of(self.function, **self._options)

    @property
    def _numba_type_(self) -> Any:
        """numba asks this of a global that the function being compiled calls."""
        return self._dispatcher._numba_type_

    def _entry(self, kinds: object, arguments: tuple[object, ...]) -> Callable[..., Any]:
        with _lock:
            if kinds not in self._entries:
                self._entries[kinds] = machine_code.loaded(self._code(kinds, arguments))
            return self._entries[kinds]

    def _code(self, kinds: object, arguments: tuple[object, ...]) -> bytes:
        """A file opens with a digest of its sources and its code, so a stale or torn one fails."""
        function, settings = self.function, _numba_settings()
        variant = repr((kinds, sys.version, machine_code.compiler_and_processor(), settings))
        name = f"{function.__module__}.{function.__name__}-{_sha256(variant.encode())[:16]}.o"
        source = function.__code__.co_filename
        sources = repr([*map(_file_sha256, (__file__, machine_code.__file__)), *_taken(function)])

        def sealed(code: bytes) -> bytes:
            return _sha256(sources.encode() + code).encode() + code

        for folder in cache_folders(source):
            with suppress(OSError):
                if (content := (folder / name).read_bytes()) == sealed(content[64:]):
                    return content[64:]
        code = machine_code.compiled(self._dispatcher, arguments)
        for folder in cache_folders(source):
            with suppress(FramegateError):
                write_atomically(folder / name, sealed(code), durable=False)
                break
        return code


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile on first use, to run without the GIL. Callers pass every argument, by position."""
    return cast(Function, _Compiled(function, nogil=True))


def step[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that only kernels call. It is kept as part of them."""
    return cast(Function, _Compiled(function, forceinline=True, no_cpython_wrapper=True))


def cache_folders(source_file: str) -> Iterator[Path]:
    """Yield where the kernels of a file may be kept, the preferred place first."""
    if named := os.environ.get("NUMBA_CACHE_DIR"):
        yield Path(named)
        return
    yield Path(source_file).with_name("__pycache__")
    yield user_cache_path("framegate") / "kernels"


def _kind(value: object) -> object:
    """Values of one kind have one type in numba, and so can be given to the same machine code."""
    if isinstance(value, np.ndarray):
        return value.dtype, value.ndim, value.flags.num & _LAYOUT
    return (type(value), *map(_kind, value)) if isinstance(value, tuple) else type(value)


def _numba_settings() -> list[tuple[str, str]]:
    names = (name for name in os.environ if name.startswith("NUMBA_") and name != "NUMBA_CACHE_DIR")
    return sorted((name, os.environ[name]) for name in names)


def _taken(function: Callable[..., Any]) -> Iterator[object]:
    """Yield the files of a function and of the steps that it calls, and the constants they read."""
    yield _file_sha256(function.__code__.co_filename)
    codes = [function.__code__]
    for code in codes:
        codes += [inner for inner in code.co_consts if isinstance(inner, CodeType)]
        for value in map(function.__globals__.get, code.co_names):
            if isinstance(value, _Compiled) and value.function is not function:
                yield from _taken(value.function)
            elif isinstance(value, int | float | tuple | np.generic | np.ndarray):
                yield value.tolist() if isinstance(value, np.ndarray) else value


@cache
def _file_sha256(name: str) -> str:
    return _sha256(Path(name).read_bytes())


def _sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
