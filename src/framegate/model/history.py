"""The ledger over time: each metric's values, and what got worse."""

from typing import Literal

from msgspec import Struct

from framegate.model.comparison import Verdict
from framegate.model.row import Declaration, Value

TODAY = "today"  # stands for the file's name, for a row that is not in the ledger


class Point(Struct, frozen=True):
    """One measured value. A plot joins it to the point before only if the two are comparable."""

    row: str  # the file's name in the ledger
    commit: str | None
    time: str | None
    value: Value
    comparable_with_previous: bool  # false for the first point
    why_not: str | None = None  # absent for the first point
    blessed: str | None = None  # the reason, if the scene was blessed since the point before
    verdict: Verdict | None = None  # against the point before, if the two are comparable


class Setback(Struct, frozen=True):
    """Something that got worse in one scene, between its previous row and `row`."""

    scene: str
    row: str
    why: str
    lines: list[str]  # each metric with both values, or the failure's particulars
    state: Literal["standing", "unknown", "mended"]  # unknown if later rows are not comparable
    previous_row: str | None = None
    mended_in: str | None = None  # a row
    command: str = ""  # finds the very commit, where some between the two rows have no row


class History(Struct, frozen=True):
    scenes: dict[str, dict[str, list[Point]]]  # by scene, then by metric; no list is empty
    rows: list[str] = []  # the names of the rows that were read, in the order of their commits
    units: dict[str, str] = {}
    skipped: dict[str, str] = {}  # files of the ledger that were left out, and why
    setbacks: list[Setback] = []  # those that stand first, and the newest of them first
    commits: dict[str, str] = {}  # by row: its commit's short name, and its subject if git has it
    unplaced: list[str] = []  # rows of commits that git does not have, placed by when they ran
    earlier_rows: int = 0  # the ledger's rows before `rows`, which were not read
    declarations: dict[str, Declaration] = {}

    def label(self, row: str) -> str:
        """Name a row for a reader."""
        return self.commits.get(row, row.removesuffix(".json"))
