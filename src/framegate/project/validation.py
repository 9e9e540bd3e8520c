"""What a scene's keys must say together. All of it is checked before anything renders."""

import msgspec

from framegate.delivery import FINDING_KINDS
from framegate.errors import FramegateError
from framegate.golden.gate import GATE_UNDECLARED
from framegate.model.notation import parse_colour, parse_rate
from framegate.model.settings import Scene
from framegate.model.wording import nearest
from framegate.panel import METRICS
from framegate.panel.perceptual import PERCEPTUAL_METRICS
from framegate.project.tables import SOURCE_KEYS

_ACCEPTABLE = (*FINDING_KINDS, GATE_UNDECLARED)


def validate(scene: Scene) -> None:
    _validate_source(scene)
    if b"\\u0000" in msgspec.json.encode(scene):
        raise FramegateError("it holds a NUL character, which no path or argument can.")
    if scene.fps is not None:
        parse_rate(scene.fps)
    for colour in (scene.matte, *scene.palette):
        parse_colour(colour)
    for kind in scene.accept:
        if kind not in _ACCEPTABLE:
            raise FramegateError(f'accept: "{kind}" is not a finding. {nearest(kind, _ACCEPTABLE)}')
    for metric, limit in scene.limits.items():
        if metric not in METRICS:
            raise FramegateError(f'limits: "{metric}" is not a metric. {nearest(metric, METRICS)}')
        if metric in PERCEPTUAL_METRICS and metric not in scene.metrics:
            raise FramegateError(f'a limit on {metric} needs: metrics = ["{metric}"]')
        bounds = [bound for bound in (limit.min, limit.max) if bound is not None]
        if not bounds or bounds != sorted(bounds):
            raise FramegateError(f"the limit on {metric} needs a `min`, a `max`, or both in order.")


def _validate_source(scene: Scene) -> None:
    sources = [key for key in SOURCE_KEYS if getattr(scene, key)]
    if scene.command and not sources:
        raise FramegateError('say where the command leaves its frames: frames = "{out}"')
    if len(sources) != 1:
        has = " and ".join(sources) or "none"
        raise FramegateError(f"it needs exactly one of {', '.join(SOURCE_KEYS)}, and has {has}.")
    if (scene.python or scene.page) and scene.duration is None:
        raise FramegateError("it needs a `duration`, in seconds.")
    if scene.python and not all(scene.python.rpartition(":")):
        raise FramegateError(f'python is "{scene.python}". Name a function: "scene.py:draw"')
    words = [isinstance(part, str) for part in scene.command]
    if (any(words) and not all(words)) or () in scene.command:
        raise FramegateError("command must be one list of arguments, or a list of such lists.")
    if not scene.command and any(
        "{out}" in (text or "") for text in (scene.frames, scene.video, scene.page)
    ):
        raise FramegateError("{out} is the folder that a `command` writes to, and there is none.")
