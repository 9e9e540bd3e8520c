"""Filing rows in `ledger/`, and reading them back."""

import os
from itertools import count as count_from
from itertools import islice
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from framegate.errors import ComparisonError, FramegateError
from framegate.files import staged
from framegate.ledger.codec import dump_row, load_row
from framegate.ledger.git import LEDGER_FOLDER
from framegate.ledger.index import Index, time_of, why_not_filed
from framegate.model.row import Row


class Ledger(Struct, frozen=True):
    rows: dict[Path, Row]  # the clean rows, oldest first
    skipped: dict[str, str]  # names of files that are not usable rows, and why


def file_row(root: Path, row: Row) -> Path:
    """Add a row to the ledger and return its path. No other row is ever replaced."""
    if reason := why_not_filed(row):
        raise FramegateError(f"this row cannot enter the ledger: {reason}. Keep it with --out.")
    folder, stem = root / LEDGER_FOLDER, _stem_of(row)
    path = folder / f"{stem}.json"
    with staged(path, dump_row(row)) as draft:
        for number in count_from(2):
            try:
                os.link(draft, path)  # unlike a rename, this fails if the name is taken
                break
            except FileExistsError:
                following = folder / f"{stem}-{number}.json"
                # Only the last row of a name may stand in: an earlier one has been superseded.
                if not following.exists() and _holds(path, row):
                    break
                path = following
    return path


def read_ledger(root: Path, *, last: int | None = None) -> Ledger:
    """Read the clean rows, or only the `last` few of them."""
    index = Index(root)
    newest_first = list(islice(index.rows(reversed(index.entries)), last))
    return Ledger({entry.path: row for entry, row in reversed(newest_first)}, index.skipped)


def latest_rows(*, root: str | os.PathLike[str] | None = None, count: int = 2) -> list[Path]:
    """Return the paths of the newest clean rows, newest last: by time, then by name."""
    return list(read_ledger(Path(root or "."), last=max(count, 0)).rows)


def _stem_of(row: Row) -> str:
    git = row.provenance.git
    commit = git.sha[:7] if git.sha and git.sha.isalnum() else "nogit"
    return f"{time_of(row.generated_at).date()}-{commit}{'-dirty' if git.dirty else ''}"


def _holds(path: Path, row: Row) -> bool:
    try:
        return dump_row(_timeless(load_row(path))) == dump_row(_timeless(row))
    except ComparisonError:
        return False


def _timeless(row: Row) -> Row:
    scenes = {
        name: replace(scene, provenance=replace(scene.provenance, wall_seconds=None))
        for name, scene in row.scenes.items()
    }
    return replace(row, generated_at=None, scenes=scenes)
