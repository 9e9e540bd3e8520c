"""What is installed, what is missing, and how to get it."""

import shutil
from collections.abc import Callable
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version

from msgspec import Struct
lazy import av
lazy import av.filter

from framegate.commands.setup import describe_chromium
from framegate.errors import FramegateError
from framegate.files import drafted
from framegate.sources.web.browser import GET_CHROMIUM, GET_PLAYWRIGHT
from framegate.stage.npm import GET_NPM
from framegate.stage.pixi import PIXI
lazy from framegate.pixels import jit

_GET_WHEEL = "pip install --force-reinstall --only-binary :all: av"


class Need(Struct, frozen=True):
    name: str
    present: bool
    required: bool
    detail: str  # which one was found, or what its absence means
    remedy: str  # empty if it is present


def doctor() -> list[Need]:
    return [
        _need("PyAV", _pyav, _GET_WHEEL, required=True),
        _need("x264", _x264, _GET_WHEEL, required=True),
        _need("libvmaf", _libvmaf, _GET_WHEEL),
        _need("resvg", lambda: _package("resvg_py", "SVG"), "pip install resvg_py", required=True),
        _need("numba cache", _numba_cache, "set NUMBA_CACHE_DIR to a folder that can be written"),
        _need("git", lambda: _program("git", "history, `--against` and `bisect`"), "install git"),
        _need("Playwright", lambda: _package("playwright", "web pages"), GET_PLAYWRIGHT),
        _need("Chromium", describe_chromium, GET_CHROMIUM),
        _need("npm", lambda: _program("npm", "fetching PixiJS"), GET_NPM),
        _need("PixiJS", _pixi, "framegate setup"),
        _need("Dask", lambda: _package("distributed", "clusters"), "pip install distributed"),
    ]


def _need(name: str, probe: Callable[[], str], remedy: str, *, required: bool = False) -> Need:
    try:
        return Need(name, True, required, probe(), "")
    except (FramegateError, ImportError) as error:
        return Need(name, False, required, str(error), remedy)


def _package(name: str, purpose: str) -> str:
    try:
        return f"{name} {version(name)}"
    except PackageNotFoundError:
        raise FramegateError(f"not installed; needed for {purpose}") from None


def _program(name: str, purpose: str) -> str:
    if found := shutil.which(name):
        return found
    raise FramegateError(f"not on PATH; needed for {purpose}")


def _pyav() -> str:
    return f"{av.__version__}, with FFmpeg {av.ffmpeg_version_info}"


def _x264() -> str:
    if "libx264" not in av.codecs_available:
        raise FramegateError("not in this build of PyAV; needed for encoding")
    return "in PyAV"


def _libvmaf() -> str:
    if "libvmaf" not in av.filter.filters_available:
        raise FramegateError("not in this build of PyAV; needed for VMAF and CAMBI")
    return "in PyAV"


def _numba_cache() -> str:
    for folder in jit.cache_folders(jit.__file__):  # most kernels live beside that file
        with suppress(FramegateError), drafted(folder / "trial", b"", durable=False):
            return str(folder)
    raise FramegateError("no folder can be written, so every run compiles anew")


def _pixi() -> str:
    if not PIXI.path.exists():
        raise FramegateError("not fetched yet; needed for the pixi painter")
    return f"{PIXI.version} ({PIXI.path})"
