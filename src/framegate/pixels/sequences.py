"""Cutting an array of places into runs or batches."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.intp]


def runs_in(indices: Indices, bridge: int = 0) -> list[Indices]:
    """Split into rising runs, within which at most `bridge` numbers in a row are skipped."""
    steps = np.diff(indices)
    breaks = np.flatnonzero((steps < 1) | (steps > bridge + 1)) + 1
    return np.split(indices, breaks) if indices.size else []


def spans_of(marks: NDArray[np.bool_], bridge: int = 0) -> list[tuple[int, int]]:
    """Return the start and stop of each run of marks."""
    return [(int(run[0]), int(run[-1]) + 1) for run in runs_in(np.flatnonzero(marks), bridge)]


def batches(places: Indices, size: int) -> Iterator[Indices]:
    return (places[start : start + size] for start in range(0, len(places), size))
