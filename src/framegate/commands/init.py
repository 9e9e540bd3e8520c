"""`init`: find a project's scenes, and write its project file and its workflow."""

import os
import shlex
from collections.abc import Callable
from pathlib import Path
from typing import Literal

from msgspec import structs

from framegate.errors import FramegateError
from framegate.files import write_atomically
from framegate.model.results import FoundScene, InitResult
from framegate.project.discovery import discover
from framegate.project.discovery.search import Draft
from framegate.project.draft import project_text
from framegate.project.location import PROJECT_FILE, Place
from framegate.project.tables import read_project_file
from framegate.project.workflow import github_workflow


def init(
    root: Place = None,
    *,
    ci: Literal["github"] | None = None,
    say: Callable[[str], None] = lambda _: None,
) -> InitResult:
    """Write a `framegate.toml` with the scenes found in `root`. No file is ever overwritten.

    With `ci`, also write a workflow; if there is a project file already, write only that.
    """
    if ci not in (None, "github"):
        raise FramegateError(f'ci is "{ci}". The only choice is "github".')
    path = Path(root or ".") / PROJECT_FILE
    if not os.path.lexists(path):
        result = _new_project(path, say)
    elif ci:
        result = InitResult(path)
    else:
        raise FramegateError(f"{path} exists already. Edit it, or move it away to start again.")
    return _with_workflow(result) if ci else result


def _new_project(path: Path, say: Callable[[str], None]) -> InitResult:
    found = discover(path.parent, say)
    if found.left_out and not found.drafts:
        reasons = "".join(f"\n  {what}: {why}" for what, why in found.left_out.items())
        raise FramegateError(f"none of these can be a scene, so nothing was written:{reasons}")
    files = {path.parent / name: text for name, text in found.new_files.items()}
    written = [file for file in files if not os.path.lexists(file)]
    for file in written:
        write_atomically(file, files[file].encode())
    write_atomically(path, project_text(found.drafts, found.left_out).encode())
    scenes = [FoundScene(draft.name, draft.description, _runs(draft)) for draft in found.drafts]
    return InitResult(path, [path, *written], scenes, found.left_out, found.notes)


def _runs(draft: Draft) -> list[str]:
    commands = (draft.keys[key] for key in ("prepare", "command") if key in draft.keys)
    return [" ".join(w if "{" in w else shlex.quote(w) for w in argv) for argv in commands]


def _with_workflow(result: InitResult) -> InitResult:
    scenes = list(read_project_file(result.project).scenes.values())
    workflow = github_workflow(result.project.parent.resolve(), scenes)
    if not os.path.lexists(workflow.path):
        write_atomically(workflow.path, workflow.text.encode())
        written, notes = [*result.written, workflow.path], [*result.notes, *workflow.notes]
        return structs.replace(result, written=written, notes=notes)
    kept = f"{workflow.path} exists already, and was left as it is."
    if not result.written:
        raise FramegateError(kept)
    return structs.replace(result, notes=[*result.notes, kept])
