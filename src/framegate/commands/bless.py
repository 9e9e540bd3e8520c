"""`bless`: accept today's render, or a proposal, as the baseline."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path

from framegate.commands.run import last_source_digests
from framegate.errors import FramegateError, GoldenError
from framegate.files import state_folder, write_atomically
from framegate.golden.bless import Blessing, commit, require_reason, reviewed, signed
from framegate.golden.proposal import read_proposal, verify_proposed
from framegate.golden.sheet import contact_sheet
from framegate.golden.store import Goldens, scene_folder
from framegate.ledger.git import git_state
from framegate.model.results import BlessedScene, BlessResult
from framegate.model.spec import SceneSpec
from framegate.model.wording import by_scene, listed, shown
from framegate.pipeline.bless import blessing_for
from framegate.pipeline.context import Progress, ignore_progress
from framegate.pipeline.contract import contract_sha256
from framegate.project.location import Place
from framegate.project.project import Project, load_project
from framegate.runner.dispatch import RunOptions, for_each_scene


def bless(
    scenes: str | Iterable[str] = (),
    *,
    reason: str,
    root: Place = None,
    allow_worse: bool = False,
    proposal: str | PathLike[str] | None = None,
    mutation: object = None,
    jobs: int | None = None,
    cluster: str | None = None,
    progress: Progress = ignore_progress,
) -> BlessResult:
    """Bless the scenes, from today's render or a `proposal`: all or, if any is refused, none."""
    reason = require_reason(reason)
    if mutation is not None:
        raise GoldenError(
            "a render that a lever changed cannot be blessed, since it is not what you ship."
        )
    project = load_project(root)
    named = [scenes] if isinstance(scenes, str) else list(scenes)
    specs, git = project.select(named), git_state(project.root)
    if proposal is None:
        last_run = last_source_digests(project.root)
        work = partial(
            blessing_for, reason=reason, git=git, last_run=last_run, allow_worse=allow_worse
        )
        specs = [spec for spec in specs if may_have_goldens(spec)]
        made, errors = for_each_scene(work, specs, RunOptions(jobs, cluster, True, progress))
        blessings = {name: blessing for name, blessing in made.items() if blessing}
    else:
        blessings, errors = {}, {}
        for name, proposed in _proposed(Path(proposal), project, named).items():
            try:
                verify_proposed(proposed, project.specs[name], contract_sha256(project.specs[name]))
                proposed = replace(proposed, record=signed(proposed.record, reason, git))
                blessings[name] = reviewed(proposed, project.root, allow_worse=allow_worse)
            except GoldenError as error:
                errors[name] = str(error)
    if errors:
        raise GoldenError(f"{by_scene(errors)}\nNothing was blessed.")
    if not blessings:
        raise GoldenError(
            "there is nothing to bless: these scenes pin no frames and have no video or sound."
        )
    commit(blessings.values(), project.root)
    summary = {name: _summary(blessing, project.root) for name, blessing in blessings.items()}
    return BlessResult(summary, _write_sheet(project.root, list(blessings.values())))


def may_have_goldens(spec: SceneSpec) -> bool:
    """A scene that pins nothing has none, unless viewers get a video or a sound."""
    scenes = (each.scene for each in spec.with_shots())
    return not spec.ungated or any(each.video or each.frames or each.sound for each in scenes)


def _proposed(path: Path, project: Project, named: list[str]) -> dict[str, Blessing]:
    try:
        blessings = read_proposal(path)
        for name in set(named) - blessings.keys():
            raise GoldenError(f'it holds no scene "{name}", only {listed(blessings)}.')
        for name in set(named or blessings) - project.specs.keys():
            raise GoldenError(f'it holds the scene "{shown(name)}", which this project lacks.')
    except GoldenError as error:
        raise GoldenError(
            f"the proposal {path} is refused: {error} Nothing was blessed."
        ) from error
    return {name: blessings[name] for name in named or blessings}


def _summary(blessing: Blessing, root: Path) -> BlessedScene:
    """It tells of the record that stands now, which an unchanged scene has kept."""
    record = Goldens(scene_folder(root, blessing.record.scene), blessing.record.label).record()
    assert record
    return BlessedScene(
        blessing.state,
        [pin.index for pin in record.pinned],
        sum(length for _, length in record.shots),
        ("lossless" if record.clip.lossless else "lossy") if record.clip else "none",
        blessing.accepts,
    )


def _write_sheet(root: Path, blessings: list[Blessing]) -> Path | None:
    pinned = [each for each in blessings if each.record.pinned]
    if not (written := [each for each in pinned if each.state != "unchanged"] or pinned):
        return None
    with suppress(FramegateError):  # the goldens are in place, so this is no failed bless
        path = state_folder(root) / "contact-sheet.png"
        write_atomically(path, contact_sheet(written), durable=False)
        return path
    return None
