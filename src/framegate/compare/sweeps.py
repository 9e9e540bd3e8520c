"""Whether a thresholded count moves the same way wherever its threshold is set."""

from typing import Literal, TypedDict

Sweep = dict[str, list[int]]  # label: [counted, of]

_HALF_A_LAST_DIGIT = 0.5e-6 + 1e-12  # a share is stored to six decimals


class SweepVerdict(TypedDict):
    state: Literal["stable", "unstable", "unknown"]
    rose: list[str]
    fell: list[str]


def readable_sweep(sweep: object) -> Sweep | None:
    """Return `sweep` if every cell is a `[counted, of]` that a measurement could give."""
    if isinstance(sweep, dict) and sweep and all(map(_possible, sweep.values())):
        return sweep
    return None


def sweep_verdict(
    before: object, after: object, *, shipped: str | None = None
) -> SweepVerdict | None:
    """Read the direction at each shared cell. Return None if neither side has a sweep."""
    if before is None and after is None:
        return None
    old, new = readable_sweep(before) or {}, readable_sweep(after) or {}
    # Cross-multiplied, so that no rounding decides a direction.
    growth = {
        label: new[label][0] * old[label][1] - old[label][0] * new[label][1]
        for label in sorted(old.keys() & new.keys())
    }
    if not growth or (shipped is not None and shipped not in growth):
        return SweepVerdict(state="unknown", rose=[], fell=[])
    rose = [label for label, grown in growth.items() if grown > 0]
    fell = [label for label, grown in growth.items() if grown < 0]
    return SweepVerdict(state="unstable" if rose and fell else "stable", rose=rose, fell=fell)


def sweep_flaw(sweep: object, shipped: str, value: float) -> str | None:
    """Say why a declared sweep cannot vouch for the value beside it."""
    if sweep is None:
        return "lacks the sweep that it declares"
    if not (cells := readable_sweep(sweep)):
        return "has a sweep that no measurement could give"
    if shipped not in cells:
        return "has a sweep without the cell that the value comes from"
    counted, of = cells[shipped]
    if abs(counted / of - value) > _HALF_A_LAST_DIGIT:
        return "has a sweep that contradicts the value"
    return None


def _possible(cell: object) -> bool:
    return (
        isinstance(cell, (list, tuple))
        and [type(count) for count in cell] == [int, int]
        and 0 <= cell[0] <= cell[1] != 0
    )
