"""Which row `check` compares with."""

from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from msgspec import Struct

from framegate.ledger import git
from framegate.ledger.index import Entry, Index, may_have_any
from framegate.ledger.scenes import joined, method_of, restricted
from framegate.model.row import Row
from framegate.model.wording import counted, listed


class Baseline(Struct, frozen=True):
    row: Row | None
    description: str  # which row and why, or why there is none


def baseline_for(root: Path, scenes: Collection[str]) -> Baseline:
    """Return the nearest row, completed from older rows where it lacks some of `scenes`."""
    index = Index(root)
    lineage = _Lineage(root, index.entries)
    candidates = lineage.nearest_first(index.entries)
    nearest = next(index.rows(candidates), None)
    if nearest is None:
        return Baseline(None, "; ".join([_why_none(index), *_skipped(index)]))
    entry, row = nearest
    parts, notes = [row], [f"{_path(entry)}, {lineage.describe(entry, row)}"]
    missing = set(scenes) - row.scenes.keys()
    worth_reading = (entry for entry in candidates if may_have_any(entry, missing))
    while missing and (older := next(index.rows(worth_reading), None)):
        entry, part = older[0], restricted(older[1], missing)
        missing.difference_update(part.scenes)
        if part.scenes and method_of(part) == method_of(row):
            parts.append(part)
            notes.append(f"{listed(part.scenes)} from {_path(entry)}")
        elif part.scenes:
            notes.append(
                f"{listed(part.scenes)} not compared: {_path(entry)} measured by another method"
            )
    return Baseline(joined(parts), "; ".join([*notes, *_skipped(index)]))


class _Lineage:
    """Where rows stand in the history of HEAD.

    A squash, a rebase or a shallow clone hides a row's own commit. Such a row stands where its
    file was committed; otherwise a change that it accepted would fail every later check.
    """

    def __init__(self, root: Path, entries: list[Entry]) -> None:
        self._root = root
        commits = git.ancestors(root) if entries else []
        self._distance = {sha[:7]: steps for steps, sha in reversed(list(enumerate(commits)))}
        hidden = commits and any(entry.sha7 not in self._distance for entry in entries)
        self._added_by = git.commits_adding_rows(root) if hidden else {}

    def nearest_first(self, entries: list[Entry]) -> Iterator[Entry]:
        """Yield the rows that history places, and then the others, newest first."""
        placed = {entry: place for entry in reversed(entries) if (place := self._place(entry))}
        for entry in sorted(placed, key=placed.__getitem__):
            _, hidden = placed[entry]
            if hidden and entry.sha7 and git.is_unmerged(self._root, entry.sha7):
                del placed[entry]
            else:
                yield entry
        yield from (entry for entry in reversed(entries) if entry not in placed)

    def describe(self, entry: Entry, row: Row) -> str:
        sha7 = (row.provenance.git.sha or "")[:7]
        if sha7 in self._distance:
            which = "the nearest ancestor" if self._distance[sha7] else "this commit"
            return f"the row of {which} ({sha7})"
        if not self._distance:
            return "the newest clean row, since there is no git history to choose by"
        which = "committed to this branch" if entry.path.name in self._added_by else "in the ledger"
        return (
            f"the newest clean row {which}; history cannot tell whether it is of an ancestor "
            "(a shallow clone, a squash merge or another branch)"
        )

    def _place(self, entry: Entry) -> tuple[int, bool] | None:
        """Return the distance from HEAD, and whether the row's own commit is hidden."""
        if entry.sha7 in self._distance:
            return self._distance[entry.sha7], False
        adder = self._added_by.get(entry.path.name)
        return (self._distance.get(adder[:7], 0), True) if adder else None


def _path(entry: Entry) -> str:
    return f"{git.LEDGER_FOLDER}/{entry.path.name}"


def _why_none(index: Index) -> str:
    if index.dirty:
        return (
            f"the ledger has only {counted(index.dirty, 'row')} of uncommitted changes: "
            "commit, then file a clean one with `framegate run`"
        )
    return "the ledger has no row yet: file one with `framegate run`"


def _skipped(index: Index, most: int = 3) -> Iterable[str]:
    for name, why in sorted(index.skipped.items())[:most]:
        yield f"left out {name!r}: {why}"
    if len(index.skipped) > most:
        yield f"left out {counted(len(index.skipped) - most, 'more file')}"
