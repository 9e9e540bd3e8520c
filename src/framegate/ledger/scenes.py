"""What a row says of its scenes; taking scenes out of rows, and putting them together."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from msgspec.structs import asdict, replace

from framegate.model.row import Environment, Row, SceneBlock

_PARTS = Environment.__struct_fields__


def restricted(row: Row, scenes: Collection[str]) -> Row:
    """Return the row as if only `scenes` had been run."""
    wanted = set(scenes)
    return replace(
        row,
        scenes={name: scene for name, scene in row.scenes.items() if name in wanted},
        errors={name: error for name, error in row.errors.items() if name in wanted},
    )


def environment_of(row: Row, scene: SceneBlock) -> Environment:
    """Return where a scene's numbers were made: the row's facts, overridden by its own."""
    return _overridden(row.provenance.environment, scene.provenance.environment)


def joined(rows: Sequence[Row]) -> Row:
    """Return the first row with the scenes of all. Each scene keeps its own environment."""
    environments = [asdict(row.provenance.environment) for row in rows]
    shared = {part: _agreed([each[part] for each in environments]) for part in _PARTS}
    scenes: dict[str, SceneBlock] = {}
    for row, environment in zip(rows, environments, strict=True):
        particular = Environment(**{p: _without(environment[p], shared[p]) for p in _PARTS})
        scenes |= {name: _made_in(particular, scene) for name, scene in row.scenes.items()}
    return replace(
        rows[0],
        provenance=replace(rows[0].provenance, environment=Environment(**shared)),
        scenes=scenes,
        errors={name: error for row in rows for name, error in row.errors.items()},
    )


def method_of(row: Row) -> tuple[object, ...]:
    """Return what must be equal in rows whose scenes are to be read under one heading."""
    declared = row.metric_declarations.all
    return (
        row.tool,
        {name: replace(each, sentence="", under_mutation={}) for name, each in declared.items()},
        row.provenance.render_kwargs,
        row.provenance.encode_command_source,
        row.provenance.decode_commands,
    )


def _made_in(environment: Environment, scene: SceneBlock) -> SceneBlock:
    if environment == Environment():
        return scene
    own = _overridden(environment, scene.provenance.environment)
    return replace(scene, provenance=replace(scene.provenance, environment=own))


def _overridden(general: Environment, own: Environment | None) -> Environment:
    if own is None:
        return general
    return Environment(**{part: getattr(general, part) | getattr(own, part) for part in _PARTS})


def _agreed(facts: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    return {
        key: value
        for key, value in facts[0].items()
        if all(key in other and other[key] == value for other in facts)
    }


def _without(facts: Mapping[str, Any], keys: Collection[str]) -> dict[str, Any]:
    return {key: value for key, value in facts.items() if key not in keys}
