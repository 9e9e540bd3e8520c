"""A project: its folder, its scenes as takes, and its levers."""

from collections.abc import Iterable
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from msgspec import structs

from framegate.errors import FramegateError, MutationError
from framegate.golden.store import folded
from framegate.levers.builtin import LEVERS
from framegate.levers.lever import Lever
from framegate.model.settings import Scene
from framegate.model.take import Take, patched
from framegate.model.wording import nearest
from framegate.project.location import find_project_file
from framegate.project.tables import read_project_file
from framegate.project.validation import validate

_MOST_SHOTS = 1000  # in one scene, nested ones included
_DEEPEST_SHOTS = 16


@dataclass(frozen=True)
class Project:
    root: Path
    takes: dict[str, Take]
    levers: dict[str, Lever]

    def select(self, names: str | Iterable[str] = ()) -> list[Take]:
        """Without names, every scene but the shots that pin nothing: those are only parts."""
        wanted = list(dict.fromkeys([names] if isinstance(names, str) else names))
        for name in wanted:
            if name not in self.takes:
                raise FramegateError(f'there is no scene "{name}". {nearest(name, self.takes)}')
        shots = {shot for take in self.takes.values() for shot in take.scene.shots}
        whole = [
            name for name, take in self.takes.items() if name not in shots or take.scene.pin != ()
        ]
        return [self.takes[name] for name in wanted or whole]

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
        takes = _takes(file.scenes, path.parent)
        for name in file.levers.keys() & LEVERS.keys():
            raise FramegateError(f'the lever "{name}" is built in. Give yours another name.')
        own = {name: Lever(name, **structs.asdict(table)) for name, table in file.levers.items()}
    except FramegateError as error:
        raise type(error)(f"{path.name}: {error}") from error
    return Project(path.parent, takes, LEVERS | own)


def _takes(scenes: dict[str, Scene], root: Path) -> dict[str, Take]:
    if not scenes:
        raise FramegateError("it has no scene. Add a table such as [scenes.intro].")
    spellings: dict[str, str] = {}
    takes = {}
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
            takes[name] = _take(name, scenes, root, (), [])
        except FramegateError as error:
            raise FramegateError(f'scene "{name}": {error}') from error
    return takes


def _take(
    name: str, scenes: dict[str, Scene], root: Path, within: tuple[str, ...], seen: list[str]
) -> Take:
    if name not in scenes:
        raise FramegateError(f'its shot "{name}" is not a scene. {nearest(name, scenes)}')
    if name in within:
        raise FramegateError(f"its shots form a loop: {' → '.join([*within, name])}.")
    seen.append(name)
    if len(seen) > _MOST_SHOTS + 1 or len(within) > _DEEPEST_SHOTS:
        raise FramegateError(f"the limit is {_MOST_SHOTS:,} shots, nested {_DEEPEST_SHOTS} deep.")
    scene = scenes[name]
    shots = tuple(_take(shot, scenes, root, (*within, name), seen) for shot in scene.shots)
    return Take(name, root, scene, shots)
