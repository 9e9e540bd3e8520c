"""`run`: render, gate and measure the scenes, and file the row."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import partial
from os import PathLike
from pathlib import Path

from msgspec import structs

from framegate.errors import FramegateError, MutationError
from framegate.files import state_folder, write_atomically
from framegate.ledger.codec import dump_row, load_row
from framegate.ledger.git import git_state
from framegate.ledger.merge import shard_of, timings
from framegate.ledger.store import deliver_row
from framegate.levers.lever import Lever
from framegate.model.notation import timestamp
from framegate.model.results import RunResult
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
    Shard,
)
from framegate.model.spec import Encode, SceneSpec
from framegate.model.wording import by_scene
from framegate.panel import declarations
from framegate.pipeline.context import Progress, ignore_progress
from framegate.pipeline.environment import encode_keys, versions
from framegate.pipeline.exam import Unpulled, mutated_scene
from framegate.pipeline.scene import SceneResult, run_scene
from framegate.project.location import Place, last_row_path, options_to_find
from framegate.project.project import Project, load_project
from framegate.runner.dispatch import RunOptions, for_each_scene


def run(
    scenes: str | Iterable[str] = (),
    *,
    root: Place = None,
    out: str | PathLike[str] | None = None,
    mutation: str | Lever | None = None,
    shard: str | None = None,
    jobs: int | None = None,
    cluster: str | None = None,
    cache: bool = True,
    progress: Progress = ignore_progress,
) -> RunResult:
    """Run the scenes. The row goes to `out`, or else to the ledger if it is fit for it."""
    project, options = load_project(root), RunOptions(jobs, cluster, cache, progress)
    result, _ = run_project(project, scenes, options, mutation=mutation, shard=shard)
    kept = remember(project.root, result.row)
    path, notes = deliver_row(project.root, result.row, out)
    return structs.replace(result, row_path=path or kept, notes=result.notes + notes)


def run_project(
    project: Project,
    scenes: str | Iterable[str],
    options: RunOptions,
    *,
    mutation: str | Lever | None = None,
    shard: str | None = None,
    propose: bool = False,
) -> tuple[RunResult, dict[str, SceneResult]]:
    """Run the scenes, and file nothing."""
    specs, part = _share(project.select(scenes), shard, project.root)
    lever = None if mutation is None else project.lever(mutation)
    git = git_state(project.root)  # before a renderer can write anything
    notes: list[str] = []
    if lever:
        results, errors, notes = _pulled(lever, specs, options)
    else:
        results, errors = for_each_scene(partial(run_scene, propose=propose), specs, options)
    levers = project.levers | ({lever.name: lever} if lever else {})
    row = row_of({name: result.block for name, result in results.items()}, levers, git)
    row = structs.replace(row, mutation=lever.name if lever else None, shard=part, errors=errors)
    assets = {name: result.assets for name, result in results.items()}
    return RunResult(row, assets, project.root, None, notes, options_to_find(project.file)), results


def _pulled(
    lever: Lever, specs: list[SceneSpec], options: RunOptions
) -> tuple[dict[str, SceneResult], dict[str, str], list[str]]:
    specs = [spec for spec in specs if not lever.scenes or spec.name in lever.scenes]
    pulls, errors = for_each_scene(partial(mutated_scene, lever=lever), specs, options)
    results = {name: pull for name, pull in pulls.items() if isinstance(pull, SceneResult)}
    skipped = {name: pull.detail for name, pull in pulls.items() if isinstance(pull, Unpulled)}
    if not results:
        raise MutationError(
            f'the lever "{lever.name}" applied to no scene.\n{by_scene(errors or skipped)}'
        )
    notes = [f'The lever did not apply to "{name}": {why}.' for name, why in skipped.items()]
    if lever.needs_own_encode and any(spec.scene.video for spec in specs):
        notes.append(
            "This lever changes framegate's own encode, which was measured instead of your video."
        )
    return results, errors, notes


def _share(
    specs: list[SceneSpec], shard: str | None, root: Path
) -> tuple[list[SceneSpec], Shard | None]:
    if shard is None:
        return specs, None
    found = re.fullmatch(r"\s*(\d{1,9})\s*/\s*(\d{1,9})\s*", shard)
    if not found:
        raise FramegateError(f'the shard is "{shard}". Give I/N, such as 1/4.')
    part = Shard(int(found[1]), int(found[2]), [spec.name for spec in specs])
    own = set(shard_of(part.scenes, part.index, part.of, timings(root)))
    return [spec for spec in specs if spec.name in own], part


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
