"""Where a new row goes: to the file that was asked for, or to the ledger if it is fit for it."""

from os import PathLike
from pathlib import Path

from framegate.errors import FramegateError
from framegate.files import write_atomically
from framegate.ledger.codec import dump_row
from framegate.ledger.git import LEDGER_FOLDER
from framegate.ledger.index import why_not_filed
from framegate.ledger.store import file_row
from framegate.model.row import Row

_UNPAIRED = ("frame_missing", "frame_extra", "size_mismatch")


def deliver_row(
    root: Path, row: Row, out: str | PathLike[str] | None
) -> tuple[Path | None, list[str]]:
    """Return where the row went, or a note on why it went nowhere."""
    unfit = why_not_filed(row) or _why_unpaired(row)
    if out is None:
        return (
            (None, [f"Not filed in the ledger: {unfit}."]) if unfit else (file_row(root, row), [])
        )
    path = Path(out)
    if path.resolve().parent == (root / LEDGER_FOLDER).resolve() and (unfit or path.exists()):
        raise FramegateError(
            f"{path} is in the ledger, and {unfit or 'exists'}. Give --out another place."
        )
    write_atomically(path, dump_row(row))
    return path, []


def _why_unpaired(row: Row) -> str | None:
    findings = (finding for scene in row.scenes.values() for finding in scene.findings)
    if any(finding.fails and finding.kind in _UNPAIRED for finding in findings):
        return "a video does not pair with its frames"
    return None
