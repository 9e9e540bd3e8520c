"""Which of the files in a project's folder are the project's own."""

import os
from collections.abc import Iterator
from pathlib import Path

LEFTOVER_FOLDERS = frozenset({"__pycache__", "node_modules", "dask-scratch-space"})


def visible_files(root: Path) -> Iterator[str]:
    """Yield relative paths, leaving out hidden files, installed packages and caches."""
    for folder, subfolders, files in os.walk(root):
        subfolders[:] = [
            name
            for name in subfolders
            if not name.startswith(".")
            and name not in LEFTOVER_FOLDERS
            and not is_installed(Path(folder, name))
        ]
        visible = (name for name in files if not name.startswith("."))
        yield from (Path(folder, name).relative_to(root).as_posix() for name in visible)


def is_installed(folder: Path) -> bool:
    """Tell whether a folder holds installed packages, of npm, a virtual environment or conda."""
    marks = (folder / "pyvenv.cfg", folder / "conda-meta")
    return folder.name == "node_modules" or any(map(os.path.exists, marks))


def repository_top(root: Path) -> Path:
    """Return the top of the git repository around `root`, or else `root`."""
    return next((each for each in (root, *root.parents) if (each / ".git").exists()), root)
