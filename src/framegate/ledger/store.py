"""Filing rows in `ledger/`, and reading them back."""

import os
from itertools import count as count_from
from itertools import islice
from os import PathLike
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from framegate.errors import ComparisonError, FramegateError
from framegate.files import drafted, write_atomically
from framegate.ledger.codec import dump_row, load_row
from framegate.ledger.git import LEDGER_FOLDER
from framegate.ledger.index import Index, time_of, why_not_filed
from framegate.ledger.scenes import restricted
from framegate.model.row import Row


class Ledger(Struct, frozen=True):
    rows: dict[Path, Row]  # the clean rows, in the order of their commits
    skipped: dict[str, str]  # names of files that are not usable rows, and why


def file_row(root: Path, row: Row) -> Path:
    """Add a row to the ledger and return its path. No other row is ever replaced."""
    if reason := why_not_filed(row):
        raise FramegateError(f"this row cannot enter the ledger: {reason}. Keep it with --out.")
    folder, stem = root / LEDGER_FOLDER, _stem_of(row)
    path = folder / f"{stem}.json"
    with drafted(path, dump_row(row)) as draft:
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
    newest_first = list(islice(index.rows(reversed(index.by_commit())), last))
    return Ledger({entry.path: row for entry, row in reversed(newest_first)}, index.skipped)


def latest_rows(*, root: str | os.PathLike[str] | None = None, count: int = 2) -> list[Path]:
    """Return the paths of the clean rows of the latest commits, the latest last."""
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


_UNPAIRED = ("frame_missing", "frame_extra", "size_mismatch")


def deliver_row(
    root: Path, row: Row, out: str | PathLike[str] | None
) -> tuple[Path | None, list[str]]:
    """Return where the row went, with a note on what was left out of the ledger."""
    unsound = _unsound_scenes(row)
    if out is None:
        sound = restricted(row, row.scenes.keys() - unsound.keys())
        if unfit := why_not_filed(sound):
            return None, [f"This run was not added to the ledger: {unfit}."]
        notes = [
            f'"{name}" was not added to the ledger: it {why}.' for name, why in unsound.items()
        ]
        return file_row(root, sound) if sound.scenes else None, notes
    path = Path(out)
    unfit = why_not_filed(row) or next((f'"{name}" {why}' for name, why in unsound.items()), None)
    if path.resolve().parent == (root / LEDGER_FOLDER).resolve() and (unfit or path.exists()):
        raise FramegateError(
            f"{path} is in the ledger, and {unfit or 'exists'}. Give --out another place."
        )
    write_atomically(path, dump_row(row))
    return path, []


def _unsound_scenes(row: Row) -> dict[str, str]:
    return dict.fromkeys(row.errors, "could not be measured") | {
        name: "has a video whose length or size differs from that of its frames"
        for name, scene in row.scenes.items()
        if any(finding.fails and finding.kind in _UNPAIRED for finding in scene.findings)
    }
