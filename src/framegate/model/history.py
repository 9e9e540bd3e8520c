"""Each metric over the ledger's rows, oldest first."""

from msgspec import Struct

from framegate.model.row import Value


class Point(Struct, frozen=True):
    """One measured value. A plot joins it to the point before only if the two are comparable."""

    row: str  # the file's name in the ledger
    commit: str | None
    time: str | None
    value: Value
    comparable_with_previous: bool  # false for the first point
    why_not: str | None = None  # absent for the first point
    blessed: str | None = None  # the reason, if the scene was blessed since the point before


class History(Struct, frozen=True):
    scenes: dict[str, dict[str, list[Point]]]  # by scene, then by metric; no list is empty
    rows: list[str] = []  # the names of all the rows, oldest first
    units: dict[str, str] = {}
    skipped: dict[str, str] = {}  # files of the ledger that were left out, and why
