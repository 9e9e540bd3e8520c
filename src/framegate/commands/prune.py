"""`prune`: goldens that no scene of today's project would look up."""

from contextlib import suppress
from pathlib import Path

from framegate.golden.bless import changing_goldens
from framegate.golden.store import golden_files, orphaned_folders, scene_folder
from framegate.model.results import PruneResult
from framegate.model.spec import SceneSpec
from framegate.pipeline.context import Progress, RunContext, ignore_progress
from framegate.project.location import Place
from framegate.project.project import load_project
from framegate.runner.dispatch import RunOptions, for_each_scene


def prune(
    *,
    root: Place = None,
    delete: bool = False,
    keep_builds: bool = False,
    progress: Progress = ignore_progress,
) -> PruneResult:
    """List the goldens of scenes and builds that are gone. Only `delete` removes them."""
    project = load_project(root)
    orphans = orphaned_folders(project.root, project.specs)
    stale = {
        path: "the project no longer has this scene"
        for folder in orphans
        for path, _ in golden_files(folder)
    }
    with_several_builds: dict[str, dict[Path, str]] = {}
    for name in () if keep_builds else project.specs:
        folder = scene_folder(project.root, name)
        labels = {} if folder.is_symlink() else dict(golden_files(folder))
        if len(set(labels.values())) > 1:
            with_several_builds[name] = labels
    probed = [project.specs[name] for name in with_several_builds]
    current, errors = for_each_scene(
        _current_label, probed, RunOptions(cache=False, progress=progress)
    )
    for name, label in current.items():
        labels = with_several_builds[name]
        if label in labels.values():  # until today's build is blessed, the others are all there is
            stale |= {
                path: f"it is for another version of the renderer than today's ({label})"
                for path, own in labels.items()
                if own != label
            }
    if delete and stale:
        _remove(project.root, list(stale))
    listed = {path.relative_to(project.root).as_posix(): why for path, why in stale.items()}
    return PruneResult(listed, delete, errors)


def _current_label(spec: SceneSpec, context: RunContext) -> str | None:
    with context.open(spec) as clip:
        renderer = clip.renderer
    return None if renderer.build is None else renderer.name + renderer.build


def _remove(root: Path, paths: list[Path]) -> None:
    with changing_goldens(root):
        for path in paths:
            path.unlink(missing_ok=True)
            with suppress(OSError):  # the folder goes once it is empty
                path.parent.rmdir()
