"""Telling whether the video shows its frames flipped, shifted or zoomed.

A warp is four numbers, in pixels of the source: how far a delivered pixel's origin lies from its
own place, across and down, at the centre of the picture, and how much further at its far edges.
It is searched for on one sample, and must then explain most of the error of all of them.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from framegate.delivery.findings import fault
from framegate.delivery.fitting import fitted
from framegate.delivery.samples import Sample
from framegate.delivery.spool import Floats
from framegate.model.row import Finding
from framegate.pixels.cells import LEVEL, SIDE
from framegate.pixels.jit import kernel
from framegate.pixels.planes import Plane

_LEAST_DETAIL = 2000  # squared steps between neighbouring cells, summed
_LEAST_CONTRAST, _ROUNDING = 8, 1.5  # code values, and squared ones
_SHIFTED, _FAR_OFF = 0.01, 0.08  # squared error over detail, from half a pixel and from a few
_LEAST_PIXELS = 0.7
_EXPLAINED, _EXPLAINED_IN_EACH = 0.4, 0.65  # the most of the squared error that a warp may leave
_SYMMETRIC = 0.02
_MOST_CELLS = 1500
_COARSEST_SIDE = 128
_SCALES = np.geomspace(0.5, 2, 37).round(4)


class _Probe:
    """The detailed cells of a delivered picture, and the source in which to look for them."""

    def __init__(self, due: Plane, got: Plane, cells: Sequence[Floats], shrunk: int) -> None:
        self._due, self._shrunk = due, shrunk
        steps = np.hypot(*_steps(cells[0])) + np.hypot(*_steps(cells[1]))
        places = np.flatnonzero(steps >= min(steps.max() / 8, 12))
        places = places[:: places.size // _MOST_CELLS + 1]
        self._corners = np.array(np.divmod(places, steps.shape[1])[::-1]) * SIDE
        self._shown = _warped(got, self._corners, np.zeros(4))

    def errors(self, warp: Floats) -> Floats:
        """Return the error of each cell; NaN where its origin is outside the source."""
        return self._shown - _warped(self._due, self._corners, warp / self._shrunk)

    def residuals(self, inside: NDArray[np.bool_], warp: Floats) -> Floats:
        return np.nan_to_num(self.errors(warp * self._shrunk)[inside])

    def refined(self, warp: Floats) -> Floats:
        nudges = np.array([[3, 3, 0, 0], [-3, -3, 0, 0]]) * self._shrunk
        inside = np.isfinite(self.errors(warp + nudges[0]) + self.errors(warp + nudges[1]))
        if not inside.any():
            return warp
        return fitted(partial(self.residuals, inside), warp / self._shrunk) * self._shrunk

    def is_symmetric(self, warp: Floats) -> bool:
        """Tell whether the warp leaves the source as it is, so that this picture cannot tell."""
        change = self.errors(warp) - self.errors(np.zeros(4))
        return bool(np.square(change).mean() < _SYMMETRIC * self._shown.var())

    def share_left(self, warp: Floats) -> float:
        """Return how much of the error a warp leaves. Moving the detail out of sight is no fit."""
        after = self.errors(warp)
        inside = np.isfinite(after)
        if 3 * inside.sum() < inside.size:
            return np.inf
        before = np.square(self.errors(np.zeros(4))[inside]).mean()
        yardstick = min(before, self._shown[inside].var())
        return float((np.square(after[inside]).mean() + _ROUNDING) / (yardstick + 0.1))


def geometry_finding(samples: Sequence[Sample]) -> Finding | None:
    telling, all_off, any_off = [], True, False
    for sample in samples:
        due, got = (each[0] / np.float32(LEVEL) for each in sample.cells)
        across, down = (float(np.square(each).sum()) for each in _steps(due))
        error = float(np.square(got - due).sum())
        if across + down >= _LEAST_DETAIL or due.std() >= _LEAST_CONTRAST:
            all_off &= error >= _SHIFTED * min(across, down)
            any_off |= error > _FAR_OFF * (across + down)
            telling.append((across + down, error / (across + down), sample))
    if not telling or not (all_off or any_off):
        return None
    _, lost, clearest = max(telling, key=lambda each: each[0])
    probes = [_probe_of(sample) for *_, sample in telling]
    height, width = clearest.luma[0].shape
    flips = (np.array([0.0, 0, -width * x, -height * y]) for x, y in ((0, 1), (1, 0), (1, 1)))
    searched = _searched(clearest, far_off=lost > _FAR_OFF) if all_off else ()
    best, least = None, _EXPLAINED
    for warp in chain(flips, searched):
        if (abs(warp[:2]) + abs(warp[2:])).max() >= _LEAST_PIXELS:
            left = [probe.share_left(warp) for probe in probes if not probe.is_symmetric(warp)]
            if not left or max(left) >= _EXPLAINED_IN_EACH or np.mean(left) >= least:
                continue
            # A part of a pixel in either direction smooths the source, as coding does.
            if np.mean([probe.share_left(-warp) for probe in probes]) > 2 * np.mean(left):
                best, least = warp, 0.8 * float(np.mean(left))  # the simpler ones come first
    return None if best is None else _finding(best, width, height)


def _steps(plane: Floats) -> tuple[Floats, Floats]:
    across, down = np.zeros((2, *plane.shape), plane.dtype)
    across[:, 1:], down[1:] = np.diff(plane, axis=1), np.diff(plane, axis=0)
    return across, down


def _probe_of(sample: Sample) -> _Probe:
    return _Probe(*sample.luma, [each[0] / np.float32(LEVEL) for each in sample.cells], 1)


def _searched(sample: Sample, *, far_off: bool) -> Iterator[Floats]:
    finest = _probe_of(sample)
    yield finest.refined(np.zeros(4))
    if not far_off:
        return
    levels, probes = [sample.luma], [finest]
    while max(levels[-1][0].shape) > _COARSEST_SIDE and min(levels[-1][0].shape) >= 8 * SIDE:
        due, got = map(_halved, levels[-1])
        levels.append((due, got))
        cells = [_halved(_halved(each)) / 2 ** (sample.depth - 8) for each in (due, got)]
        probes.append(_Probe(due, got, cells, 2 ** len(probes)))
    for rough in _rough_warps(*levels[-1]):
        warp = rough * 2 ** (len(probes) - 1)
        for probe in reversed(probes):
            warp = probe.refined(warp)
        yield warp


def _halved(plane: Plane) -> Plane:
    even = plane[: plane.shape[0] // 2 * 2, : plane.shape[1] // 2 * 2].astype(np.float32)
    lines = even[::2] + even[1::2]
    halved: Plane = (lines[:, ::2] + lines[:, 1::2]) / 4
    return halved


def _rough_warps(due: Plane, got: Plane) -> list[Floats]:
    """Correlate the edges at each scale, and return the warps that fit best."""
    height, width = due.shape
    padded = 2 * height, 2 * width

    def edges(plane: Plane) -> Floats:
        strength = np.sqrt(np.hypot(*_steps(plane.astype(np.float32))))
        centred: Floats = strength - strength.mean()
        return centred

    source, shown, found = edges(due), np.fft.rfft2(edges(got), padded).conj(), []
    even = [(each, each) for each in _SCALES]
    for across, down in even + [pair for each in _SCALES for pair in ((each, 1), (1, each))]:
        scaled = _scaled(_scaled(source, down).T, across).T
        fit = np.fft.irfft2(np.fft.rfft2(scaled, padded) * shown, padded)
        place = np.array(np.unravel_index(fit.argmax(), padded))
        y, x = (place + due.shape) % padded - due.shape
        warp = [x * across, y * down, (across - 1) * width / 2, (down - 1) * height / 2]
        found.append((-fit.max() / (np.sqrt(np.square(scaled).sum()) + 1e-6), warp))
    return [np.array(warp) for _, warp in sorted(found)[:3]]


def _scaled(plane: Floats, step: float) -> Floats:
    """Take rows that are `step` apart, around the middle one. Beyond the plane they are zero."""
    middle = (len(plane) - 1) / 2
    rows = np.rint((np.arange(len(plane)) - middle) * step + middle).astype(np.intp)
    return np.where(
        ((rows >= 0) & (rows < len(plane)))[:, None], plane.take(rows, 0, mode="clip"), 0
    )


def _warped(plane: Plane, corners: NDArray[np.intp], warp: Floats) -> Floats:
    """Return the mean of each cell, taken from where the warp says."""
    _add_warped(plane, corners, warp, means := np.zeros(corners.shape[1]))
    return means


@kernel
def _add_warped(plane: Plane, corners: NDArray[np.intp], warp: Floats, means: Floats) -> None:
    height, width = plane.shape
    for cell in range(means.size):
        for pixel in range(SIDE * SIDE):
            x, y = corners[0, cell] + pixel % SIDE, corners[1, cell] + pixel // SIDE
            across = x + warp[0] + warp[2] * (2 * x + 1 - width) / width
            down = y + warp[1] + warp[3] * (2 * y + 1 - height) / height
            if not (-0.01 <= across <= width - 0.99 and -0.01 <= down <= height - 0.99):
                means[cell] = np.nan
                break
            left, top = int(across), int(down)
            right, bottom, part = min(left + 1, width - 1), min(top + 1, height - 1), across - left
            upper = plane[top, left] * (1 - part) + plane[top, right] * part
            lower = plane[bottom, left] * (1 - part) + plane[bottom, right] * part
            means[cell] += (upper + (lower - upper) * (down - top)) / (SIDE * SIDE)


def _finding(warp: Floats, width: int, height: int) -> Finding:
    steps = 1 + 2 * warp[2:] / (width, height)
    if (steps < 0).any():
        how = [["", "upside down"], ["mirrored", "turned by 180°"]]
        return fault(
            "geometry_mismatch",
            f"The picture is flipped: viewers see it {how[int(steps[0] < 0)][int(steps[1] < 0)]}. "
            "Remove any vflip or hflip; pixels read from OpenGL come bottom row first, and need "
            "exactly one vflip.",
        )
    parts = []
    if abs(warp[2:]).max() >= _LEAST_PIXELS:
        across, down = (f"{100 / step:.1f}%" for step in steps)
        even = abs(steps[0] - steps[1]) * min(width, height) < 2
        scale = f"zoomed to {across}" if even else f"scaled to {across} across and {down} down"
        parts.append(scale + (", which crops its edges" if steps.min() < 1 else ""))
    ways = zip((-warp[:2] / steps).round(1), (("left", "right"), ("up", "down")), strict=True)
    least = 0.5 if parts else abs(warp[:2]).max() / 3
    moves = [f"{abs(by):g} px {way[int(by > 0)]}" for by, way in ways if abs(by) >= least]
    parts += [f"shifted {' and '.join(moves)}"] * bool(moves)
    return fault(
        "geometry_mismatch",
        f"Viewers see the picture {', and '.join(parts)}. Remove the crop, pad or scale from the "
        "encode, and capture exactly the area that is drawn.",
    )
