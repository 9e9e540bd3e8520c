"""Weighing which source frames each delivered picture could be.

All quantities are squared distances between signatures: one cell off by one luma code counts 1.
The constants were set on the cases of `benchmarks/delivery_cases.py`.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from framegate.delivery.cells import Activity
from framegate.delivery.spool import Floats, Indices, Spool, distances

# A picture is taken for another frame only if that fits better by the sum of these:
_NOISE_MARGIN = 2.5  # times the coding noise where the picture moves
_LAG = 2.5**2  # for each cell that moves, since encoders skip small changes
_LEAST_MARGIN = 200
_LOSSLESS_SHARE = 0.05  # of those two; what remains covers rounding
_MISREAD_LAG = 20**2  # a wrong range or matrix makes a fade look shifted in time

_ENOUGH_FOR_STATIC_ERROR = 5  # pictures


@dataclass(frozen=True)
class Clips:
    """What the pass has kept of the source and of its delivery."""

    source: Spool
    delivered: Spool
    activity: Activity  # each field has one value for each source frame
    cells: int  # in one picture
    lossless: bool  # so the encoder cannot have skipped a change
    misread: bool  # the colours are known to be off


@dataclass(frozen=True)
class Evidence:
    """One value, or one row, for each of some pictures."""

    doubt: Floats  # for each candidate frame; above 1, the picture is not that frame
    nearest: Indices
    residual: Floats  # the distance to the nearest frame
    tolerance: Floats  # frames closer to each other than this cannot be told apart
    foreign: NDArray[np.bool_]  # the picture is none of the candidates


def weigh(clips: Clips, pictures: Indices, candidates: Indices) -> Evidence:
    delivered, source = clips.delivered.read(pictures), clips.source.read(candidates)
    between = distances(delivered, source)
    residual = between.min(axis=1)
    if pictures.size >= _ENOUGH_FOR_STATIC_ERROR:
        # The error of a still background would drown a small moving object.
        static_error = _lower_median(delivered - source[between.argmin(axis=1)])
        between = distances(delivered - static_error, source)
    nearest, least = candidates[between.argmin(axis=1)], between.min(axis=1)
    activity = Activity(*(values[nearest] for values in clips.activity))
    moving = float(clips.activity.moving_cells[candidates].max())
    share = _moving_share(clips.activity, candidates)
    tolerance = _NOISE_MARGIN * np.maximum(least, residual * share) + _lag(clips, moving)
    foreign = _foreign(residual, activity, clips)
    doubt = (between - least[:, None]) / tolerance[:, None]
    doubt[foreign] = np.inf
    return Evidence(doubt, nearest, residual, tolerance, foreign)


def _lag(clips: Clips, moving_cells: float) -> float:
    skipped = (_LAG * moving_cells + _LEAST_MARGIN) * (_LOSSLESS_SHARE if clips.lossless else 1)
    return skipped + clips.misread * _MISREAD_LAG * moving_cells**2 / clips.cells


def _moving_share(activity: Activity, frames: Indices) -> float:
    """Return how much of the coding noise falls where things move. Noise follows detail."""
    return float((activity.moving_detail[frames] / (activity.detail[frames] + 1)).max())


def _foreign(residual: Floats, activity: Activity, clips: Clips) -> NDArray[np.bool_]:
    """Tell which pictures are further from every frame than compression could have put them."""
    busier = np.maximum((activity.grain + 1) / (_lower_median(activity.grain) + 1), 1)
    stands_out = residual > 50 * _lower_median(residual) * busier
    visible = residual > 0.1 * activity.detail + 5**2 * activity.moving_cells + clips.cells
    beyond_any_encoder = residual > 1.2 * activity.detail + 6**2 * clips.cells
    foreign: NDArray[np.bool_] = stands_out & visible | beyond_any_encoder & (not clips.misread)
    return foreign


def _lower_median(values: Floats) -> Floats:
    middle = (len(values) - 1) // 2
    median: Floats = np.partition(values, middle, axis=0)[middle]
    return median
