"""Where a project and the traces of its last run are. No pixel library is loaded for this."""

from os import PathLike
from pathlib import Path
from urllib.parse import quote

from framegate.errors import FramegateError
from framegate.files import STATE_FOLDER

PROJECT_FILE = "framegate.toml"

Place = str | PathLike[str] | None


def find_project_file(place: Place = None) -> Path:
    """`place` is a project file or its folder. By default, look here and in the folders above."""
    start = Path(place or ".").resolve()
    folders = [start] if place else [start, *start.parents]
    for path in (start, *(folder / PROJECT_FILE for folder in folders)):
        if path.is_file():
            return path
    raise FramegateError(f"there is no {PROJECT_FILE} in {start}. Write one with `framegate init`.")


def find_root(place: Place = None) -> Path:
    """Return the project's folder; a bare ledger needs no project file."""
    try:
        return find_project_file(place).parent
    except FramegateError:
        return Path(place or ".").resolve()


def last_row_path(root: Path, mutation: str | None = None) -> Path:
    name = "last-run" if mutation is None else f"mutation-{quote(mutation, safe='')[:200]}"
    return root / STATE_FOLDER / f"{name}.json"


def report_path(root: Path) -> Path:
    return root / STATE_FOLDER / "report.html"
