"""A project: its folder, its scenes, and its levers."""

from collections.abc import Iterable
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import msgspec
from msgspec import structs

from framegate.errors import FramegateError, MutationError
from framegate.golden.store import folded
from framegate.levers.builtin import LEVERS
from framegate.levers.lever import Lever
from framegate.model.notation import parse_colour, parse_rate
from framegate.model.settings import Scene
from framegate.model.spec import SceneSpec, patched
from framegate.model.vocabulary import FINDING_KINDS, NO_PINS
from framegate.model.wording import nearest
from framegate.panel import METRICS
from framegate.panel.encode_side import PERCEPTUAL_METRICS
from framegate.project.location import find_project_file
from framegate.project.tables import SOURCE_KEYS, read_project_file

_MOST_SHOTS = 1000  # in one scene, nested ones included
_DEEPEST_SHOTS = 16


@dataclass(frozen=True)
class Project:
    root: Path
    specs: dict[str, SceneSpec]
    levers: dict[str, Lever]
    file: Path

    def select(self, names: str | Iterable[str] = ()) -> list[SceneSpec]:
        """Without names, every scene but the shots that pin nothing: those are only parts."""
        wanted = list(dict.fromkeys([names] if isinstance(names, str) else names))
        for name in wanted:
            if name not in self.specs:
                raise FramegateError(f'there is no scene "{name}". {nearest(name, self.specs)}')
        shots = {shot for spec in self.specs.values() for shot in spec.scene.shots}
        whole = [
            name for name, spec in self.specs.items() if name not in shots or spec.scene.pin != ()
        ]
        return [self.specs[name] for name in wanted or whole]

    def lever(self, wanted: str | Lever) -> Lever:
        """Return a lever that is about to be pulled, having checked that it can be."""
        if isinstance(wanted, Lever):
            lever = wanted
        elif wanted in self.levers:
            lever = self.levers[wanted]
        else:
            raise MutationError(f'there is no lever "{wanted}". {nearest(wanted, self.levers)}')
        try:
            self.select(lever.scenes)
            if lever.patch:
                patched((self.root / lever.patch.file).read_bytes(), lever.patch)
        except (OSError, ValueError) as error:
            raise MutationError(
                f'lever "{lever.name}": cannot read the file to patch: {error}.'
            ) from error
        except FramegateError as error:
            raise MutationError(f'lever "{lever.name}": {error}') from error
        return lever


def load_project(place: str | PathLike[str] | None = None) -> Project:
    path = find_project_file(place)
    file = read_project_file(path)
    try:
        specs = _specs(file.scenes, path.parent)
        for name in file.levers.keys() & LEVERS.keys():
            raise FramegateError(f'the lever "{name}" is built in. Give yours another name.')
        own = {name: Lever(name, **structs.asdict(table)) for name, table in file.levers.items()}
    except FramegateError as error:
        raise type(error)(f"{path.name}: {error}") from error
    return Project(path.parent, specs, LEVERS | own, path)


def _specs(scenes: dict[str, Scene], root: Path) -> dict[str, SceneSpec]:
    if not scenes:
        raise FramegateError("it has no scene. Add a table such as [scenes.intro].")
    spellings: dict[str, str] = {}
    specs = {}
    for name, scene in scenes.items():
        try:
            twin = spellings.setdefault(folded(name), name)
            if twin != name or not name.strip():
                raise FramegateError(
                    f'its goldens would share a folder with those of "{twin}" on some systems.'
                    if name.strip()
                    else "it needs a name."
                )
            validate(scene)
            specs[name] = _spec(name, scenes, root, (), [])
        except FramegateError as error:
            raise FramegateError(f'scene "{name}": {error}') from error
    return specs


def _spec(
    name: str, scenes: dict[str, Scene], root: Path, within: tuple[str, ...], seen: list[str]
) -> SceneSpec:
    if name not in scenes:
        raise FramegateError(f'its shot "{name}" is not a scene. {nearest(name, scenes)}')
    if name in within:
        raise FramegateError(f"its shots form a loop: {' → '.join([*within, name])}.")
    seen.append(name)
    if len(seen) > _MOST_SHOTS + 1 or len(within) > _DEEPEST_SHOTS:
        raise FramegateError(f"the limit is {_MOST_SHOTS:,} shots, nested {_DEEPEST_SHOTS} deep.")
    scene = scenes[name]
    shots = tuple(_spec(shot, scenes, root, (*within, name), seen) for shot in scene.shots)
    return SceneSpec(name, root, scene, shots)


_ACCEPTABLE = (*FINDING_KINDS, NO_PINS)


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
        "{out}" in (text or "")
        for text in (scene.frames, scene.video, scene.sound, scene.page, scene.root)
    ):
        raise FramegateError("{out} is the folder that a `command` writes to, and there is none.")
    if scene.prepare and not scene.command:
        raise FramegateError("`prepare` runs before a `command`, and this scene has none.")
