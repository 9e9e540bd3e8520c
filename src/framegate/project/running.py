"""`run`: render, gate and measure the scenes, and file the row."""

import re
from collections.abc import Iterable
from functools import partial
from os import PathLike
from pathlib import Path

from msgspec import structs

from framegate.errors import FramegateError, MutationError
from framegate.instrument.pulling import Unpulled, mutated_scene
from framegate.instrument.scene import SceneResult, run_scene
from framegate.instrument.workbench import Progress, ignore_progress
from framegate.ledger.filing import deliver_row
from framegate.ledger.git import git_state
from framegate.ledger.merge import shard_of, timings
from framegate.levers.lever import Lever
from framegate.model.results import RunResult
from framegate.model.row import Shard
from framegate.model.take import Take
from framegate.model.wording import by_scene
from framegate.project.dispatch import Means, for_each_scene
from framegate.project.location import Place
from framegate.project.project import Project, load_project
from framegate.project.rows import remember, row_of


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
    project, means = load_project(root), Means(jobs, cluster, cache, progress)
    result = run_project(project, scenes, means, mutation=mutation, shard=shard)
    kept = remember(project.root, result.row)
    path, notes = deliver_row(project.root, result.row, out)
    return structs.replace(result, row_path=path or kept, notes=result.notes + notes)


def run_project(
    project: Project,
    scenes: str | Iterable[str],
    means: Means,
    *,
    mutation: str | Lever | None = None,
    shard: str | None = None,
) -> RunResult:
    """Run the scenes, and file nothing."""
    takes, part = _share(project.select(scenes), shard, project.root)
    lever = None if mutation is None else project.lever(mutation)
    git = git_state(project.root)  # before a renderer can write anything
    notes: list[str] = []
    if lever:
        results, errors, notes = _pulled(lever, takes, means)
    else:
        results, errors = for_each_scene(run_scene, takes, means)
    levers = project.levers | ({lever.name: lever} if lever else {})
    row = row_of({name: result.block for name, result in results.items()}, levers, git)
    row = structs.replace(row, mutation=lever.name if lever else None, shard=part, errors=errors)
    exhibits = {name: result.exhibits for name, result in results.items()}
    return RunResult(row, exhibits, project.root, notes=notes)


def _pulled(
    lever: Lever, takes: list[Take], means: Means
) -> tuple[dict[str, SceneResult], dict[str, str], list[str]]:
    takes = [take for take in takes if not lever.scenes or take.name in lever.scenes]
    pulls, errors = for_each_scene(partial(mutated_scene, lever=lever), takes, means)
    results = {name: pull for name, pull in pulls.items() if isinstance(pull, SceneResult)}
    skipped = {name: pull.detail for name, pull in pulls.items() if isinstance(pull, Unpulled)}
    if not results:
        raise MutationError(
            f'the lever "{lever.name}" applied to no scene.\n{by_scene(errors or skipped)}'
        )
    notes = [f'The lever did not apply to "{name}": {why}.' for name, why in skipped.items()]
    if lever.needs_own_encode and any(take.scene.video for take in takes):
        notes.append(
            "framegate's encode stood in for your video. `framegate exam` measures both sides so."
        )
    return results, errors, notes


def _share(takes: list[Take], shard: str | None, root: Path) -> tuple[list[Take], Shard | None]:
    if shard is None:
        return takes, None
    found = re.fullmatch(r"\s*(\d{1,9})\s*/\s*(\d{1,9})\s*", shard)
    if not found:
        raise FramegateError(f'the shard is "{shard}". Give I/N, such as 1/4.')
    part = Shard(int(found[1]), int(found[2]), [take.name for take in takes])
    own = set(shard_of(part.scenes, part.index, part.of, timings(root)))
    return [take for take in takes if take.name in own], part
