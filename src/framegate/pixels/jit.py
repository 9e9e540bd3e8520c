"""Compiling kernels with numba."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first use, without the GIL, and keep the machine code for the next process."""
    return cast(Function, numba.njit(nogil=True, cache=True, error_model="numpy")(function))
