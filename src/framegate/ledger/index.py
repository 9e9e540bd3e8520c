"""The ledger's files in order, found without reading whole rows."""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

from framegate.errors import FramegateError
from framegate.ledger.codec import UnreadableRow, load_row
from framegate.ledger.git import LEDGER_FOLDER, Commit, find_commits
from framegate.model.row import Row

_FILE_NAME = re.compile(r"\d{4}-\d\d-\d\d-(?:([0-9a-f]{7})|nogit)(?:-dirty)?(?:-\d+)?\.json")
_OPENING = re.compile(rb'\{\s*"generated_at":\s*"([ !#-~]*)"')  # keys are sorted: this is first
_UNDATED = datetime.min.replace(tzinfo=UTC)


@dataclass(frozen=True, order=True)
class Entry:
    """A file that looks like a clean row. Entries sort by time, then by name."""

    time: datetime
    name_order: tuple[str, int]
    path: Path
    commit: str | None  # its first seven digits


class Index:
    """`entries` are in the order in which they ran. `skipped` grows as files turn out unusable."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self.skipped: dict[str, str] = {}
        self.entries = sorted(filter(None, map(self._entry, _files_in(root / LEDGER_FOLDER))))

    @cached_property
    def commits(self) -> dict[str, Commit]:
        names = {entry.commit for entry in self.entries if entry.commit}
        return find_commits(self._root, names) if names else {}

    def by_commit(self) -> list[Entry]:
        """Order the entries as their commits are. One that git lacks goes by when it ran."""

        def position(entry: Entry) -> tuple[float, float]:
            if commit := self.commits.get(entry.commit or ""):
                return commit.time, commit.place
            return entry.time.timestamp(), math.inf

        return sorted(self.entries, key=position)

    def rows(self, entries: Iterable[Entry]) -> Iterator[tuple[Entry, Row]]:
        """Read the entries one at a time, leaving out those that are not clean rows after all."""
        for entry in entries:
            if row := self._read(entry.path):
                yield entry, row

    def _entry(self, path: Path) -> Entry | None:
        if not path.is_file() or path.suffix != ".json":
            self.skipped[path.name] = "it is not a .json file"
            return None
        if "-dirty" in path.name:
            return None
        named, opening = _FILE_NAME.fullmatch(path.name), _OPENING.match(_first_bytes(path))
        if named and opening:
            return Entry(time_of(opening[1].decode()), _name_order(path), path, named[1])
        if not (row := self._read(path)):
            return None
        commit = re.match("[0-9a-f]{7}", row.provenance.git.sha or "")
        return Entry(time_of(row.generated_at), _name_order(path), path, commit and commit[0])

    def _read(self, path: Path) -> Row | None:
        try:
            row = load_row(path)
        except UnreadableRow as error:
            self.skipped[path.name] = error.why
            return None
        if reason := why_not_filed(row):
            self.skipped[path.name] = reason
            return None
        if row.provenance.git.dirty:
            return None
        return row


def why_not_filed(row: Row) -> str | None:
    """Say why a row has no place in the ledger."""
    if row.mutation is not None:
        return f"it was made with the lever {row.mutation!r} pulled"
    if row.shard:
        return f"it is only shard {row.shard.index} of {row.shard.of}"
    if row.errors:
        return f"its scene {min(row.errors)!r} could not be measured"
    return None


def time_of(generated_at: str | None) -> datetime:
    """Read a row's time. One that cannot be read is earlier than all others."""
    try:
        time = datetime.fromisoformat(generated_at or "")
        return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    except ValueError, OverflowError:
        return _UNDATED


def _files_in(folder: Path) -> list[Path]:
    try:
        return [path for path in folder.iterdir() if not path.name.startswith(".")]
    except FileNotFoundError:
        return []
    except OSError as error:
        raise FramegateError(f"cannot list the rows in {folder}: {error.strerror}.") from error


def _first_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(128)
    except OSError:
        return b""


def _name_order(path: Path) -> tuple[str, int]:
    """Put a name before its numbered successors: `….json`, `…-2.json`, `…-10.json`."""
    numbered = re.fullmatch(r"(.*)-(\d{1,6})", path.stem)
    return (numbered[1], int(numbered[2])) if numbered else (path.stem, 1)
