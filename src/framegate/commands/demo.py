"""`demo`: the reference stage as an ordinary project, taken through the whole workflow."""

from dataclasses import replace
from os import PathLike
from pathlib import Path

from framegate.commands.bless import bless
from framegate.commands.check import judged
from framegate.commands.exam import exam
from framegate.commands.run import run, run_project
from framegate.errors import MutationError
from framegate.model.results import CheckResult, DemoResult, RunResult
from framegate.model.settings import Patch
from framegate.model.spec import patched
from framegate.pipeline.context import Progress, ignore_progress
from framegate.project.project import load_project
from framegate.runner.dispatch import RunOptions
from framegate.stage.project import Painter, write_demo

_OWL = "single_character"
_LONGER_BEAK = Patch(f"scenes/{_OWL}.py", "(6, -6), (0, 7)", "(6, -6), (0, 12)")


def demo(
    folder: str | PathLike[str] = "framegate-demo",
    *,
    painter: Painter = "svg",
    progress: Progress = ignore_progress,
) -> DemoResult:
    """Write the project; bless, run and examine it; then check a copy with one detail changed."""
    root = Path(folder)
    write_demo(root, painter)
    blessed = bless(root=root, reason="the demo as it was drawn", progress=progress)
    plain = run(root=root, progress=progress)
    examined = exam(root=root, progress=progress)
    return DemoResult(root, blessed, plain, examined, _mishap(plain, progress))


def _mishap(plain: RunResult, progress: Progress) -> CheckResult | None:
    project = load_project(plain.root)
    try:
        patched((plain.root / _LONGER_BEAK.file).read_bytes(), _LONGER_BEAK)
        specs = project.specs | {_OWL: replace(project.specs[_OWL], patch=_LONGER_BEAK)}
    except MutationError, KeyError:
        return None
    changed, _ = run_project(replace(project, specs=specs), (), RunOptions(progress=progress))
    return judged(changed)
