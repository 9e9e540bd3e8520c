"""The four ways in which a command can end."""

from collections.abc import Iterable
from enum import StrEnum


class Outcome(StrEnum):
    """Listed from best to worst."""

    PASS = "pass"
    INCONCLUSIVE = "inconclusive"
    FAIL = "fail"
    ERROR = "error"

    @property
    def gravity(self) -> int:
        return _BEST_FIRST.index(self)

    @property
    def exit_status(self) -> int:
        return {"pass": 0, "fail": 1, "error": 2, "inconclusive": 3}[self]


_BEST_FIRST = tuple(Outcome)


def worst(outcomes: Iterable[Outcome]) -> Outcome:
    """Return the outcome that outranks the others. No evidence at all is inconclusive."""
    return max(outcomes, key=_BEST_FIRST.index, default=Outcome.INCONCLUSIVE)
