"""A copy of the project for a lever to change, so that the user's files are only ever read."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from framegate.errors import MutationError
from framegate.files import STATE_FOLDER
from framegate.model.settings import Patch
from framegate.model.spec import patched
from framegate.sources.tree import is_installed, repository_top


@contextmanager
def project_copy(root: Path, patch: Patch | None, _lever: str | None) -> Iterator[Path]:
    """Yield a copy of the project, with `patch` applied. The scenes of one lever share it."""
    with tempfile.TemporaryDirectory(prefix="framegate-", ignore_cleanup_errors=True) as folder:
        try:
            copy = _beside_its_neighbours(root, Path(folder))
            _copy(root, copy, Path(os.path.normpath(root / patch.file)) if patch else None)
            if patch:
                _replace(copy / patch.file, patched((root / patch.file).read_bytes(), patch), copy)
        except OSError as error:
            raise MutationError(f"cannot copy {error.filename}: {error.strerror}.") from error
        yield copy


def _beside_its_neighbours(root: Path, folder: Path) -> Path:
    """Return a place for the copy from which `../src` and the like still lead where they did."""
    top = repository_top(root)
    place = folder / "project"
    for part in root.relative_to(top).parts:
        place.mkdir()
        for neighbour in top.iterdir():
            if neighbour.name not in (part, ".git"):
                (place / neighbour.name).symlink_to(neighbour, neighbour.is_dir())
        top, place = top / part, place / part
    return place


def _copy(source: Path, copy: Path, target: Path | None) -> None:
    """Copy a tree. Installed packages are large and are not written to, so they are linked."""
    copy.mkdir()
    for entry in source.iterdir():
        on_the_way = target is not None and target.is_relative_to(entry)
        if entry.name in (".git", STATE_FOLDER, "__pycache__") or copy.is_relative_to(entry):
            continue
        if entry.is_dir() and (on_the_way or not (entry.is_symlink() or is_installed(entry))):
            _copy(entry, copy / entry.name, target)
        elif entry.is_dir():
            (copy / entry.name).symlink_to(entry, target_is_directory=True)
        elif entry.is_file():
            shutil.copy2(entry, copy / entry.name)


def _replace(file: Path, content: bytes, copy: Path) -> None:
    if not file.resolve().is_relative_to(copy.resolve()):
        raise MutationError("a patch can change only a file inside the project's folder.")
    mode = file.stat().st_mode
    file.unlink()  # it may be read-only
    file.write_bytes(content)
    file.chmod(mode)
