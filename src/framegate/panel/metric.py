"""A metric: a declaration, and a function that reads its value from a tally."""

import math
import operator
from array import array
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from framegate.model.row import Cell, Declaration, Optimum, State, SweepGrid, Value
from framegate.model.vocabulary import Side, WithheldReason

MINIMUM = Optimum("one_sided", "minimize")
MAXIMUM = Optimum("one_sided", "maximize")
INTERIOR = Optimum("interior", None)
GUARD = Optimum("guard", None)


@dataclass(frozen=True)
class Metric:
    declaration: Declaration
    read: Callable[[Any], Value | None]  # None where there is nothing to measure
    lacking: str  # why there may be nothing
    digits: int
    extras: Callable[[Any], dict[str, Any]] | None

    def cell(self, state: State, value: Value | None = None, **more: Any) -> Cell:
        declared = self.declaration
        return Cell(
            state,
            value,
            family=declared.family,
            side=declared.side,
            comparison_scope=declared.comparison_scope,
            reference=declared.reference,
            **more,
        )

    def measured(self, tally: object) -> Cell:
        value = self.read(tally)
        if value is None:
            return self.cell("unavailable", detail=self.lacking)
        rounded = value if isinstance(value, int) else round(float(value), self.digits)
        return self.cell("measured", rounded, **(self.extras(tally) if self.extras else {}))


class Metrics(dict[str, Metric]):
    """The metrics that read one kind of tally."""

    def __init__(self, side: Side) -> None:
        self._side = side

    def declare[Reader: Callable[[Any], Value | None]](
        self,
        family: str,
        unit: str,
        optimum: Optimum,
        sentence: str,
        *,
        lacking: str = "",
        digits: int = 6,
        reference: Literal["lossless", "source_png", "none"] | None = None,
        sweep: SweepGrid | None = None,
        extras: Callable[[Any], dict[str, Any]] | None = None,
        version: int = 1,
    ) -> Callable[[Reader], Reader]:
        """Declare the metric that the function names. Raise `version` when its numbers change."""
        scope = "any_machine" if self._side == "render" else "machine"
        declaration = Declaration(
            family, self._side, unit, optimum, scope, reference, version, sentence, sweep
        )

        def register(read: Reader) -> Reader:
            self[read.__name__] = Metric(declaration, read, lacking, digits, extras)
            return read

        return register

    def measured(self, tally: object) -> dict[str, Cell]:
        return {name: metric.measured(tally) for name, metric in self.items()}

    def withheld(
        self, state: State, gate: WithheldReason | None = None, detail: str | None = None
    ) -> dict[str, Cell]:
        return {name: metric.cell(state, gate=gate, detail=detail) for name, metric in self.items()}


class Accumulator:
    """Sums the tallies of frames, and keeps each metric's value on each frame for the plots."""

    def __init__(self, metrics: Metrics) -> None:
        self.total: Any = None
        self._metrics = metrics
        self._series = {name: array("f") for name in metrics}

    def add(self, tally: tuple[Any, ...]) -> None:
        sums = tally if self.total is None else map(operator.add, self.total, tally, strict=True)
        self.total = type(tally)(*sums)
        for name, metric in self._metrics.items():
            value = metric.read(tally)
            self._series[name].append(math.nan if value is None else value)

    def series(self) -> dict[str, bytes]:
        return {name: values.tobytes() for name, values in self._series.items()}


def ratio(counted: float, of: float) -> float | None:
    return counted / of if of else None
