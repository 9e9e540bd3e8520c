"""Settings of a whole process, which are only for framegate's own, and its memory."""

import ctypes
import gc
import os
import signal
import sys
from contextlib import suppress
from typing import NoReturn

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8  # from glibc's malloc.h


def tune_process() -> None:
    # Renderers have sessions of their own, so only an orderly end stops them. `nohup` is heeded.
    for ending in filter(None, (signal.SIGTERM, getattr(signal, "SIGHUP", None))):
        if signal.getsignal(ending) != signal.SIG_IGN:
            signal.signal(ending, signal.default_int_handler)
    # Importing makes a great many objects that live for ever; looking for cycles is in vain.
    gc.set_threshold(200_000)
    # OpenBLAS's idle threads spin. Renderers get `os.environ`, which this leaves as it is.
    os.putenv("OPENBLAS_NUM_THREADS", "1")
    _keep_frame_buffers()


def leave(status: int) -> NoReturn:
    """Exit without taking every object apart one by one, for which a short job would wait."""
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):
            stream.flush()
    os._exit(status)


def release_freed_memory() -> None:
    """Hand back what a stage has freed. The next one needs blocks of other sizes."""
    _call_glibc("malloc_trim", 0)


def _keep_frame_buffers() -> None:
    """glibc hands large blocks back to the system at once, and each frame would fault them in."""
    _call_glibc("mallopt", _M_MMAP_THRESHOLD, 32 * 2**20)
    _call_glibc("mallopt", _M_TRIM_THRESHOLD, 256 * 2**20)
    _call_glibc("mallopt", _M_ARENA_MAX, 1)


def _call_glibc(name: str, *arguments: int) -> None:
    if sys.platform == "linux":
        with suppress(AttributeError):  # other C libraries lack these functions
            getattr(ctypes.CDLL(None), name)(*arguments)
