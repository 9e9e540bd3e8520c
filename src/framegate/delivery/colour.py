"""Telling whether the planes hold the matrix and range that players will read them with.

Each possible mistake predicts where it moves each colour. Flat cells vote, and only those whose
colour the mistake would move by much: greys say nothing about a matrix.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import get_args

import numpy as np
from numpy.typing import NDArray

from framegate.delivery.findings import fault, note
from framegate.delivery.spool import Floats
from framegate.media.info import VideoInfo
from framegate.model.row import Finding
from framegate.model.spec import Matrix
from framegate.pixels.cells import LEVEL, Cells
from framegate.pixels.convert import forward_weights
from framegate.pixels.jit import kernel, step
from framegate.pixels.planes import PlaneFormat

Votes = NDArray[np.int64]  # a row for each mistake, with these columns:
_TELLING, _FOR, _AGAINST, _MISFIT = range(4)

_FLAT = 8 * LEVEL  # the most by which a flat cell differs from two opposite neighbours, summed
_TELLS = (5 * LEVEL) ** 2  # the least squared shift that compression does not imitate
_CLOSE = 7  # a cell votes for a colour if it misses it by under 1/√7 of the shift
_ROUNDING, _WORST_MISFIT = (2 * LEVEL) ** 2, (12 * LEVEL) ** 2
_SAMPLED_CELLS = 4096
_EACH_POLLED, _THEN_EVERY = 6, 5  # pictures
_LEAST_CELLS = 4  # that vote for a mistake, in the average picture
_MAJORITY, _LARGE_MAJORITY = 0.4, 0.8  # of the cells that can tell; noisy ones abstain
_ONE = 4096  # of the integer maps

_NAMES = {"bt601": "BT.601", "bt709": "BT.709", "bt2020": "BT.2020"}
_TAG_AS_BT709 = (
    "Convert to BT.709 and tag it so: -vf scale=out_color_matrix=bt709:out_range=tv "
    "-colorspace bt709 -color_primaries bt709 -color_trc bt709 -color_range tv."
)


@dataclass(frozen=True)
class _Mistake:
    matrix: Matrix  # what the planes hold
    stretch: int  # 1: their range is wider than players assume; -1: narrower


class ColourJudge:
    def __init__(self, info: VideoInfo) -> None:
        self._info = info
        read = info.format.matrix
        possible = [_Mistake(*both) for both in product(get_args(Matrix), (0, 1, -1))]
        self._mistakes = [mistake for mistake in possible if mistake != _Mistake(read, 0)]
        self._maps = np.array([_map_of(mistake, info.format) for mistake in self._mistakes])
        self._votes = np.zeros((len(self._mistakes), 4), np.int64)
        self._pictures = 0.0

    def vote(self, reference: Cells, delivered: Cells, index: int) -> Votes | None:
        """Poll some rows of cells, others for each `index`. It is safe on any thread."""
        if index >= _EACH_POLLED and index % _THEN_EVERY:
            return None
        votes = np.zeros_like(self._votes)
        stride = _stride(reference)
        _vote(reference, delivered, 1 + index * 7 % stride, stride, self._maps, votes)
        return votes * stride

    def count(self, votes: Votes) -> None:
        self._votes += votes
        self._pictures += 1

    @property
    def suspicious(self) -> bool:
        return self._verdict(_MAJORITY) is not None

    def findings(self, *, in_step: bool) -> list[Finding]:
        """A fade that is not `in_step` with its source can look misread, so it takes more votes."""
        mistake = self._verdict(_MAJORITY if in_step else _LARGE_MAJORITY)
        return self._named(mistake) if mistake else []

    def readings(self, colours: Floats) -> Iterator[tuple[Floats, list[Finding]]]:
        """Yield where each mistake, and none, puts these colours, with what it would be named."""
        yield colours, []
        if self._info.colour != "rgb":
            for mistake, weights in zip(self._mistakes, self._maps / _ONE, strict=True):
                shift = np.einsum("ij,kj->ki", weights[:, :3], colours) + weights[:, 3] / LEVEL
                yield (colours + shift).clip(0, 255), self._named(mistake)

    def _named(self, mistake: _Mistake) -> list[Finding]:
        findings = []
        if mistake.matrix != self._info.format.matrix:
            findings.append(_matrix_finding(mistake.matrix, self._info))
        if mistake.stretch:
            findings.append(_range_finding(mistake.stretch, self._info))
        return findings

    def _verdict(self, majority: float) -> _Mistake | None:
        def misfit(index: int) -> float:
            """Blame both the matrix and the range only if one of them clearly will not do."""
            mistake, total = self._mistakes[index], float(self._votes[index, _MISFIT])
            double = mistake.stretch and mistake.matrix != self._info.format.matrix
            return 1.5 * total + _LEAST_CELLS * _TELLS * self._pictures if double else total

        telling, votes_for, against, _ = self._votes.T
        least = np.maximum(
            np.maximum(3 * against, majority * telling), _LEAST_CELLS * self._pictures
        )
        elected = np.flatnonzero(votes_for > least).tolist()
        return (
            self._mistakes[min(elected, key=misfit)]
            if elected and self._info.colour != "rgb"
            else None
        )


def _map_of(mistake: _Mistake, read_as: PlaneFormat) -> NDArray[np.int64]:
    """Return the affine map from a cell to the error that this mistake gives it."""
    right = from_rgb(PlaneFormat(read_as.matrix, read_as.full_range))
    written = from_rgb(PlaneFormat(mistake.matrix, read_as.full_range))
    widen = from_rgb(PlaneFormat(full_range=True)) @ np.linalg.inv(from_rgb(PlaneFormat()))
    wrong = np.linalg.matrix_power(widen, mistake.stretch) @ written @ np.linalg.inv(right)
    return np.asarray(np.rint((wrong - np.eye(4))[:3] * [1, 1, 1, LEVEL] * _ONE), np.int64)


def from_rgb(plane_format: PlaneFormat) -> Floats:
    """Return the affine map from RGB to 8-bit Y, Cb and Cr, as a 4×4 matrix."""
    return np.vstack([forward_weights(plane_format) / 2**15, [0, 0, 0, 1]])


def _stride(cells: Cells) -> int:
    return max(min(cells[0].size // _SAMPLED_CELLS, cells.shape[1] // 8), 1)


@kernel
def _vote(
    reference: Cells, delivered: Cells, first: int, stride: int, maps: Votes, votes: Votes
) -> None:
    _, rows, columns = reference.shape
    for row in range(first, rows - 1, stride):
        for x in range(1, columns - 1):
            if not _is_flat(reference, row, x):
                continue
            y, cb, cr = reference[0, row, x], reference[1, row, x], reference[2, row, x]
            for mistake in range(maps.shape[0]):
                shift = misfit = error = 0
                for plane in range(3):
                    weights = maps[mistake, plane]
                    expected = (
                        weights[0] * y + weights[1] * cb + weights[2] * cr + weights[3]
                    ) // _ONE
                    found = delivered[plane, row, x] - reference[plane, row, x]
                    shift += expected * expected
                    misfit += (found - expected) * (found - expected)
                    error += found * found
                tells = shift >= _TELLS
                votes[mistake, _TELLING] += tells
                votes[mistake, _FOR] += tells & (_CLOSE * misfit < shift)
                votes[mistake, _AGAINST] += tells & (_CLOSE * error < shift)
                votes[mistake, _MISFIT] += min(max(misfit - _ROUNDING, 0), _WORST_MISFIT)


@step
def _is_flat(cells: Cells, row: int, x: int) -> bool:
    for plane in range(3):
        here = cells[plane, row, x]
        across = abs(cells[plane, row, x - 1] - here) + abs(cells[plane, row, x + 1] - here)
        down = abs(cells[plane, row - 1, x] - here) + abs(cells[plane, row + 1, x] - here)
        if across > _FLAT or down > _FLAT:
            return False
    return True


def _matrix_finding(held: Matrix, info: VideoInfo) -> Finding:
    read = _NAMES[info.format.matrix]
    why = (
        f"the video is tagged {read}"
        if info.colour == "tagged"
        else f"the video has no tag, and at this size players assume {read}"
    )
    return fault(
        "matrix_mismatch",
        f"The planes hold {_NAMES[held]} but {why}, so viewers see saturated colours shifted, "
        f"reds and greens most. {_TAG_AS_BT709}",
    )


def _range_finding(stretch: int, info: VideoInfo) -> Finding:
    read = "full" if info.format.full_range else "limited"
    span, effect = (
        ("wider", "crushed shadows and clipped highlights")
        if stretch > 0
        else ("narrower", "a washed-out picture with grey blacks")
    )
    return fault(
        "range_mismatch",
        f"Players read the video as {read} range, but its planes hold a {span} one, so viewers "
        f"see {effect}. {_TAG_AS_BT709}",
    )


def untagged_notes(info: VideoInfo) -> list[Finding]:
    detail = (
        f"The video names no colour matrix. At this size most players assume "
        f"{_NAMES[info.format.matrix]}, but some do not, and scaling it can change their guess. "
        f"{_TAG_AS_BT709}"
    )
    return [note("colour_untagged", detail)] if info.colour == "untagged" else []
