"""Compiling kernels with numba, and keeping the machine code for the next process."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import CodeType
from typing import Any, cast

import numba
import numpy as np
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys


class _ForgivingCache(FunctionCache):  # type: ignore[misc]
    """numba's cache raises on a damaged file or a full disk, where compiling would do."""

    def _index_key(self, signature: object, codegen: object) -> object:
        """numba looks at the kernel's own file alone, but compiles in what it takes from others."""
        taken = repr([_file_sha256(__file__), *_compiled_in(self._py_func)])
        return super()._index_key(signature, codegen), hashlib.sha256(taken.encode()).hexdigest()

    def load_overload(self, signature: object, context: object) -> object:
        try:
            # numba would first load its whole compiler, which takes longer than most jobs.
            rtsys.initialize(context)
            return self._load_overload(signature, context)
        except Exception:  # unpickling a damaged file can raise anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: object, compiled: object) -> None:
        with suppress(Exception):
            super().save_overload(signature, compiled)


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile on first use, to run without the GIL."""
    compiled = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True)(function)
    with suppress(RuntimeError):  # raised when no folder is writable
        compiled._cache = _ForgivingCache(function)
    return cast(Function, compiled)


def step[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that only kernels call. It is cached as part of them."""
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "_nrt": False}
    return cast(Function, numba.njit(error_model="numpy", forceinline=True, **options)(function))


def _compiled_in(function: Any) -> Iterator[object]:
    """Yield the files of the steps that a function calls, and the constants that they all read."""
    codes = [function.__code__]
    for code in codes:
        codes += [inner for inner in code.co_consts if isinstance(inner, CodeType)]
        for value in map(function.__globals__.get, code.co_names):
            if (called := getattr(value, "py_func", function)) is not function:
                yield _file_sha256(called.__code__.co_filename)
                yield from _compiled_in(called)
            elif isinstance(value, int | float | tuple | np.generic | np.ndarray):
                yield value.tolist() if isinstance(value, np.ndarray) else value


@cache
def _file_sha256(name: str) -> str:
    return hashlib.sha256(Path(name).read_bytes()).hexdigest()
