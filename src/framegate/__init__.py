"""Tells you whether a commit changed or damaged the video that your code renders."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from framegate.errors import FramegateError as FramegateError

if TYPE_CHECKING:
    from framegate import compare as compare
    from framegate import golden as golden
    from framegate import mutations as mutations
    from framegate.instrument.diffing import diff as diff
    from framegate.instrument.measuring import measure as measure
    from framegate.levers.lever import Lever as Lever
    from framegate.media.stills import read_image as read_image
    from framegate.model.outcome import Outcome as Outcome
    from framegate.project.bisecting import bisect as bisect
    from framegate.project.blessing import bless as bless
    from framegate.project.checking import check as check
    from framegate.project.demonstrating import demo as demo
    from framegate.project.examining import exam as exam
    from framegate.project.pruning import prune as prune
    from framegate.project.running import run as run
    from framegate.project.starter import init as init
    from framegate.report.page import write_page as write_page

__version__ = "0.1.0"

# Names load on first use, so that `compare`, `--help` and pytest start without numpy and FFmpeg.
_HOMES = {
    "Lever": "levers.lever",
    "Outcome": "model.outcome",
    "bisect": "project.bisecting",
    "bless": "project.blessing",
    "check": "project.checking",
    "demo": "project.demonstrating",
    "diff": "instrument.diffing",
    "exam": "project.examining",
    "init": "project.starter",
    "measure": "instrument.measuring",
    "prune": "project.pruning",
    "read_image": "media.stills",
    "run": "project.running",
    "write_page": "report.page",
}
_MODULES = ("compare", "golden", "mutations")


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(f"{__name__}.{name}")
    if name in _HOMES:
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted([*globals(), *_HOMES, *_MODULES])
