"""Assembling scenes' blocks into a row, and keeping the last one."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from msgspec import structs

from framegate.errors import FramegateError
from framegate.files import state_folder, write_atomically
from framegate.instrument.environment import encode_keys, versions
from framegate.ledger.codec import dump_row, load_row
from framegate.levers.lever import Lever
from framegate.model.notation import timestamp
from framegate.model.row import (
    SCHEMA_VERSION,
    TOOL,
    Declaration,
    Declarations,
    Environment,
    Facts,
    GitState,
    Row,
    RowProvenance,
    SceneBlock,
)
from framegate.model.take import Encode
from framegate.panel import declarations
from framegate.project.location import last_row_path


def row_of(scenes: Mapping[str, SceneBlock], levers: Mapping[str, Lever], git: GitState) -> Row:
    panel = declarations()
    return Row(
        SCHEMA_VERSION,
        TOOL,
        RowProvenance(git, Environment(versions=versions())),
        Declarations(_predicted(panel.metrics, levers), _predicted(panel.tripwires, levers)),
        dict(scenes),
        timestamp(),
        list(levers),
        {name: lever.declaration(_exempt(lever)) for name, lever in levers.items()},
    )


def remember(root: Path, row: Row) -> Path | None:
    """Keep the row in `.framegate`. A project that cannot be written can still be checked."""
    with suppress(FramegateError):
        state_folder(root)
        write_atomically(path := last_row_path(root, row.mutation), dump_row(row), durable=False)
        return path
    return None


def last_source_digests(root: Path) -> dict[str, str]:
    with suppress(FramegateError):
        scenes = load_row(last_row_path(root)).scenes
        return {name: scene.provenance.source_pixels_sha256 or "" for name, scene in scenes.items()}
    return {}


def _predicted(
    panel: dict[str, Declaration], levers: Mapping[str, Lever]
) -> dict[str, Declaration]:
    return {
        metric: structs.replace(
            declared,
            under_mutation={
                name: said for name, lever in levers.items() if (said := lever.prediction(metric))
            },
        )
        for metric, declared in panel.items()
    }


def _exempt(lever: Lever) -> Facts:
    plain, pulled = encode_keys(Encode()), encode_keys(lever.encode or Encode())
    return {key: value for key, value in pulled.items() if value != plain[key]}
