"""The edges that a region lost and gained, and whether a move or a scaling explains them."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import NamedTuple, Self

import numpy as np

from framegate.changes.regions import FrameRegions, Region
from framegate.pixels.frame import Bytes
from framegate.pixels.matching import Floats, Points, changed_edges, likeliest_shift, slopes_at
from framegate.pixels.regions import Flags, grown

_MOST_POINTS, _MOST_CHECKED, _MOST_SEARCHED, _VOTERS = 12_000, 3000, 400, 96
_FAR = 24  # pixels
_LEAST_EDGE = 0.2  # of the region's greatest difference
_COVERED_WEIGHT = 0.15  # an edge with change on both sides may only be covered or uncovered
_MOST_ASTRAY, _MOST_ASTRAY_LOCALLY = 0.22, 0.55


class Placement(NamedTuple):
    """Takes a point of the old picture to `point × scale + (dx, dy)` in the new one."""

    dx: float
    dy: float
    scale: float = 1.0

    def inverse(self) -> Placement:
        return Placement(-self.dx / self.scale, -self.dy / self.scale, 1 / self.scale)

    def of(self, points: Points) -> Points:
        return np.asarray(points * self.scale + (self.dx, self.dy), np.float32)


@dataclass(frozen=True)
class Edges:
    """Points on edges that one picture has and the other lacks."""

    points: Points
    slopes: Floats
    weights: Floats
    alone: Flags  # the other picture is flat there
    other: Bytes

    def thinned(self, most: int) -> Edges:
        """A regular stride could fall in step with the rows of an edge, so a fixed draw is used."""
        if len(self.points) <= most:
            return self
        at = np.random.default_rng(0).choice(len(self.points), most, replace=False)
        return Edges(self.points[at], self.slopes[at], self.weights[at], self.alone[at], self.other)

    def errors(self, placement: Placement) -> Floats:
        """Return how unlike each edge is to what lies where it would have gone, from 0 to 1."""
        there = slopes_at(self.other, placement.of(self.points))
        errors = _size(there - self.slopes) / np.maximum(_size(there), _size(self.slopes))
        return np.asarray(np.nan_to_num(errors, nan=0.3).clip(max=1))  # NaN: it left the picture


@dataclass(frozen=True)
class EdgeChange:
    lost: Edges
    gained: Edges

    @classmethod
    def of(cls, frame: FrameRegions, region: Region) -> Self:
        least = max(round(_LEAST_EDGE * region.peak), 1)
        cells = grown(region.cells, 1, 1)
        points = changed_edges(frame.old, frame.new, frame.side, cells, least, _MOST_POINTS)
        old, new = slopes_at(frame.old, points), slopes_at(frame.new, points)
        change = _size(new - old)
        weights = change * np.where(_covered(frame, points, least), _COVERED_WEIGHT, 1)

        def edges(own: Floats, others: Floats, other: Bytes) -> Edges:
            at = (_size(own) >= 0.6 * change) & (change > least)
            alone = _size(others) < 0.25 * change
            return Edges(points[at], own[at], weights[at], alone[at], other)

        return cls(edges(old, new, frame.new), edges(new, old, frame.old))

    def thinned(self, most: int) -> EdgeChange:
        share = min(1, most / max(len(self.lost.points), len(self.gained.points), 1))
        lost, gained = (e.thinned(round(share * len(e.points))) for e in (self.lost, self.gained))
        return EdgeChange(lost, gained)

    @property
    def weights(self) -> Floats:
        return np.concatenate([self.lost.weights, self.gained.weights])

    def errors(self, placement: Placement) -> Floats:
        both = self.lost.errors(placement), self.gained.errors(placement.inverse())
        return np.concatenate(both)

    def error(self, placement: Placement) -> float:
        return float(np.average(self.errors(placement), weights=self.weights))


def only_on_one_side(own: Edges, others: Edges) -> bool:
    """Tell whether `own` are the edges of something that the other picture has no trace of."""
    total = float(own.weights.sum())
    return bool(own.weights[own.alone].sum() > 0.7 * total and others.weights.sum() < 0.12 * total)


def find_move(
    change: EdgeChange, everywhere: Sequence[EdgeChange], known: Sequence[Placement]
) -> Placement | None:
    """`everywhere` holds the frame's regions, since a thing may have moved from one to another."""
    few = change.thinned(_MOST_SEARCHED)
    most = 0.5 * few.error(Placement(0, 0))
    for move in _likely_moves(change, [*known, *_voted_shifts(change, everywhere)]):
        far = math.hypot(move.dx, move.dy) > _FAR  # where chance likenesses are many
        if few.error(move) < most * (0.7 if far else 1) and _holds_throughout(change, move, 0.45):
            return move
    return None


def find_scaling(change: EdgeChange) -> Placement | None:
    """Start from the extents of the old edges and of the new ones, which must grow alike."""
    if min(len(change.lost.points), len(change.gained.points)) < 16:
        return None
    (old_low, old_high), (new_low, new_high) = _extent(change.lost), _extent(change.gained)
    old_size, new_size = old_high - old_low, new_high - new_low
    scale = float(new_size.max() / old_size.max(initial=1))
    skew = abs(new_size - scale * old_size).max()
    if min(old_size.min(), new_size.min()) < 4 or skew > 2 + 0.15 * new_size.min():
        return None
    middle = (old_low + old_high) / 2
    dx, dy = ((new_low + new_high) / 2 - scale * middle).tolist()
    few, pivot = change.thinned(_MOST_SEARCHED), (*middle.tolist(), float(old_size.max()) / 2)
    best = _descended(few, Placement(dx, dy, scale), (1, 0.5, 0.25), pivot)
    grows = abs(best.scale - 1) * old_size.max() >= 1.2 and abs(best.scale - 1) >= 0.015
    explains = few.error(best) < 0.45 * few.error(Placement(0, 0))
    return best if grows and explains and _holds_throughout(change, best, 0.55) else None


def _size(slopes: Floats) -> Floats:
    return np.asarray(np.sqrt(np.einsum("ij,ij->i", slopes, slopes)))


def _covered(frame: FrameRegions, points: Points, least: int) -> Flags:
    height, width = frame.old.shape[:2]
    xs, ys = points.astype(int).T
    covered = np.ones(len(points), bool)
    for dx, dy in ((-2, -2), (2, -2), (-2, 2), (2, 2), (0, 0)):
        at = (ys + dy).clip(0, height - 1), (xs + dx).clip(0, width - 1)
        covered &= (
            abs(np.subtract(frame.new[at], frame.old[at], dtype=np.int16)).max(axis=1) > least
        )
    return covered


def _voted_shifts(change: EdgeChange, everywhere: Sequence[EdgeChange]) -> Iterator[Placement]:
    forwards = change.lost.weights.sum() >= change.gained.weights.sum()
    voters = (change.lost if forwards else change.gained).thinned(_VOTERS)
    for other in everywhere:
        targets = other.gained if forwards else other.lost
        if shift := likeliest_shift(voters.points, voters.slopes, targets.points, targets.slopes):
            yield Placement(*shift) if forwards else Placement(*shift).inverse()


def _likely_moves(change: EdgeChange, guesses: list[Placement]) -> Iterator[Placement]:
    """Yield the best move first. Whole pixels are preferred where they fit nearly as well."""
    few = change.thinned(_MOST_SEARCHED)
    step = min((Placement(*each) for each in product((-1, 0, 1), repeat=2)), key=few.error)
    best = min([*guesses, step], key=few.error)
    if few.error(best) > 0.65:
        return
    best = _descended(few, best, (1, 0.5, 0.25, 0.125))
    # A pattern that repeats also fits a period further on, and one side of a shape along itself.
    if math.hypot(*best[:2]) > _FAR or few.error(best) > 0.2:
        close = _descended(few, step, (2, 1, 0.5, 0.25, 0.125))
        best = close if few.error(close) < few.error(best) + 0.05 else best
    # A line fits nearly as well anywhere along itself, so only its ends can tell.
    ends = _shift_of_ends(change)
    moves = [best] if not ends or math.dist(ends, best) <= 1.5 else [best, ends]
    if ends and few.error(ends) < few.error(best) + 0.15:
        moves.reverse()
    for move in moves:
        whole = Placement(round(move.dx), round(move.dy))
        if few.error(move) >= 0.8 * few.error(whole) - 0.01 and math.dist(move, whole) < 0.5:
            yield whole
        yield move


def _shift_of_ends(change: EdgeChange) -> Placement | None:
    if not (len(change.lost.points) and len(change.gained.points)):
        return None
    low, high = np.subtract(_extent(change.gained), _extent(change.lost))
    old, new = (np.average(e.points, 0, _size(e.slopes)) for e in (change.lost, change.gained))
    alike = abs(high - low).max() <= 2 and abs((low + high) / 2 - new + old).max() <= 1.5
    return Placement(*(new - old).tolist()) if alike else None


def _extent(edges: Edges) -> tuple[Floats, Floats]:
    strong = edges.points[edges.weights >= 0.4 * np.percentile(edges.weights, 90)]
    return strong.min(axis=0) + 0.5, strong.max(axis=0) - 0.5


def _descended(
    change: EdgeChange,
    start: Placement,
    steps: Sequence[float],
    pivot: tuple[float, ...] | None = None,
) -> Placement:
    """Improve a placement by ever smaller steps. With a `pivot` (x, y, radius), its scale too."""
    error_of = cache(change.error)  # the second round mostly repeats the first
    best, least = start, error_of(start)
    for size in steps:
        nudges = [(size, 0.0, 0.0), (0.0, size, 0.0), (size, size, 0.0), (size, -size, 0.0)]
        if pivot:
            x, y, radius = pivot
            nudges.append((-x * size / radius, -y * size / radius, size / radius))
        for _, nudge, sign in product(range(2), nudges, (1, -1)):
            if least < 0.01:
                return best
            tried = Placement(*(at + sign * by for at, by in zip(best, nudge, strict=True)))
            if tried.scale > 0 and (error := error_of(tried)) < least:
                best, least = tried, error
    return best


def _holds_throughout(change: EdgeChange, placement: Placement, tolerance: float) -> bool:
    """One letter that is not found again, in a line that is, makes it another text."""
    change = change.thinned(_MOST_CHECKED)
    weights, errors = change.weights, change.errors(placement)
    astray = weights * (errors > min(tolerance, 0.3 + 3 * float(np.median(errors))))
    if astray.sum() > _MOST_ASTRAY * weights.sum():
        return False
    points = np.concatenate([placement.of(change.lost.points), change.gained.points])
    extent = np.ptp(points, axis=0)
    along = points[:, extent.argmax()]
    strips = ((along - along.min()) / max(4, extent.min() / 3)).astype(int)
    totals, strays = np.bincount(strips, weights), np.bincount(strips, astray)
    telling = totals > 0.5 * totals[totals > 0].mean()
    return not (strays > _MOST_ASTRAY_LOCALLY * totals)[telling].any()
