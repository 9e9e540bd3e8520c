"""RGB to YCbCr and back in integer arithmetic, so that every CPU gives the same bytes.

The way there follows swscale's bicubic conversion, which most pipelines use: limited-range luma
is equal to it, and chroma within one code value.
"""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from framegate.pixels.frame import Bytes
from framegate.pixels.jit import kernel, step
from framegate.pixels.planes import Plane, PlaneFormat, Planes

CONVERSIONS = "to planes: 15-bit, chroma bicubic centre-sited; to RGB: 16-bit, chroma repeated"

Weights = NDArray[np.int32]
Line = NDArray[Any]

_RED_AND_BLUE = {"bt601": (0.299, 0.114), "bt709": (0.2126, 0.0722), "bt2020": (0.2627, 0.0593)}
_HALVING_TAPS = (-58, -173, 493, 1786, 1786, 493, -173, -58)  # bicubic (B=0, C=0.6), of 4096


def _matrix(format: PlaneFormat) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Return the map from 8-bit RGB to code values at the format's depth, and its offsets."""
    red, blue = _RED_AND_BLUE[format.matrix]
    luma = np.array([red, 1 - red - blue, blue])
    rows = [luma, ([0, 0, 1] - luma) / (2 - 2 * blue), ([1, 0, 0] - luma) / (2 - 2 * red)]
    unit = 1 << format.depth - 8
    spans = np.full(3, 256 * unit - 1) if format.full_range else np.array([219, 224, 224]) * unit
    offsets = np.array([0.0 if format.full_range else 16.0, 128, 128]) * unit
    return np.array(rows) * spans[:, None] / 255, offsets


@cache
def forward_weights(format: PlaneFormat) -> Weights:
    """Rows Y, Cb, Cr: the weights of R, G and B and an offset, in 2**-15 of an 8-bit code."""
    matrix, offsets = _matrix(format)
    weights: NDArray[np.float64] = np.rint(
        np.column_stack([matrix, offsets]) * 2 ** (23 - format.depth)
    )
    weights[:, 3] += 256  # swscale rounds to 14 bits on its way
    return weights.astype(np.int32)


@cache
def inverse_weights(format: PlaneFormat) -> Weights:
    """Rows R, G, B: the weights of Y, Cb and Cr and an offset, in 2**-16 of a code."""
    matrix, offsets = _matrix(format)
    inverse = np.rint(np.linalg.inv(matrix) * 2**16)
    weights: Weights = np.column_stack([inverse, 2**15 - inverse @ offsets]).astype(np.int32)
    return weights


def to_planes(rgb: Bytes, format: PlaneFormat) -> Planes:
    """Return what an encoder receives for this picture. Chroma shifts are 0 or 1."""
    height, width, _ = rgb.shape
    dtype = np.uint8 if format.depth == 8 else np.uint16
    y = np.empty((height, width), dtype)
    cb, cr = np.empty((2, -(-height >> format.shift_y), -(-width >> format.shift_x)), dtype)
    recent = np.empty((2, len(_HALVING_TAPS), cb.shape[1]), np.int16)
    lines = np.require(rgb, requirements=("C", "W")).reshape(height, -1)
    _to_planes(lines, forward_weights(format), format.depth, recent, y, cb, cr)
    return Planes(y, cb, cr, format)


def to_rgb(planes: Planes) -> Bytes:
    """Return the picture as a player shows it, with chroma samples repeated."""
    height, width = planes.y.shape
    rgb, line = np.empty((height, width, 3), np.uint8), np.empty((3, width), np.uint8)
    weights = inverse_weights(planes.format)
    _to_rgb((planes.y, planes.cb, planes.cr), weights, line, rgb.reshape(height, -1))
    return rgb


@step
def clamped(value: Any, top: Any) -> Any:
    return min(max(np.int32(value), np.int32(0)), np.int32(top))


@step
def component(rgb: Line, x: int, weights: Any, depth: int) -> Any:
    """Convert one pixel in a line of interleaved RGB to one component."""
    shift = np.int32((23 - depth) & 15)
    total = _dot(weights, rgb[3 * x], rgb[3 * x + 1], rgb[3 * x + 2], 1) + (1 << shift - 1)
    return clamped(np.int32(total) >> shift, (1 << depth) - 1)


@step
def _chroma_lines(rgb: Line, weights: Weights, cb: Line, cr: Line) -> None:
    """Convert a line to 14-bit chroma, averaging pairs of pixels where chroma is narrower."""
    width = rgb.size // 3
    u, v = _tuple_of(weights[1]), _tuple_of(weights[2])
    pairs = width // 2 if cb.size < width else 0
    for x in range(pairs):
        red, green = rgb[6 * x] + rgb[6 * x + 3], rgb[6 * x + 1] + rgb[6 * x + 4]
        blue = rgb[6 * x + 2] + rgb[6 * x + 5]
        cb[x] = _dot(u, red, green, blue, 2) >> 10
        cr[x] = _dot(v, red, green, blue, 2) >> 10
    rest, cb, cr = rgb[6 * pairs :], cb[pairs:], cr[pairs:]
    for x in range(cb.size):
        cb[x] = _dot(u, rest[3 * x], rest[3 * x + 1], rest[3 * x + 2], 1) >> 9
        cr[x] = _dot(v, rest[3 * x], rest[3 * x + 1], rest[3 * x + 2], 1) >> 9


@step
def _tuple_of(weights: Weights) -> tuple[Any, ...]:
    """Copy weights to registers: a loop that reads them from memory is not vectorised."""
    return weights[0], weights[1], weights[2], weights[3]


@step
def _dot(weights: tuple[Any, ...], a: Any, b: Any, c: Any, offsets: int) -> Any:
    total = weights[0] * np.int32(a) + weights[1] * np.int32(b) + weights[2] * np.int32(c)
    return np.int32(total + weights[3] * offsets)


@step
def _finish_chroma(
    recent: Plane, row: int, height: int, halve: bool, depth: int, out: Line
) -> None:
    """Write chroma line `row` from the ring of recent full-height lines."""
    shift, top = np.int32((26 - depth) & 31), (1 << depth) - 1
    first, stride = (2 * row - 3, 1) if halve else (row, 0)
    a, b = recent[clamped(first, height - 1) & 7], recent[clamped(first + stride, height - 1) & 7]
    c = recent[clamped(first + 2 * stride, height - 1) & 7]
    d = recent[clamped(first + 3 * stride, height - 1) & 7]
    e = recent[clamped(first + 4 * stride, height - 1) & 7]
    f = recent[clamped(first + 5 * stride, height - 1) & 7]
    g = recent[clamped(first + 6 * stride, height - 1) & 7]
    h = recent[clamped(first + 7 * stride, height - 1) & 7]
    taps = _HALVING_TAPS
    for x in range(out.size):
        outer = taps[0] * (a[x] + h[x]) + taps[1] * (b[x] + g[x])
        inner = taps[2] * (c[x] + f[x]) + taps[3] * (d[x] + e[x])
        out[x] = clamped(np.int32(outer + inner + (1 << shift - 1)) >> shift, top)


@kernel
def _to_planes(
    rgb: Bytes, weights: Weights, depth: int, recent: Plane, y: Plane, cb: Plane, cr: Plane
) -> None:
    height = y.shape[0]
    halve = cb.shape[0] < height
    done, of_luma = 0, _tuple_of(weights[0])
    for row in range(height):
        line, luma = rgb[row], y[row]
        for x in range(luma.size):
            luma[x] = component(line, x, of_luma, depth)
        _chroma_lines(rgb[row], weights, recent[0, row & 7], recent[1, row & 7])
        while done < cb.shape[0] and (min(2 * done + 4, height - 1) if halve else done) <= row:
            _finish_chroma(recent[0], done, height, halve, depth, cb[done])
            _finish_chroma(recent[1], done, height, halve, depth, cr[done])
            done += 1


@step
def chroma_row(y: Plane, chroma: Plane, row: int) -> int:
    return row >> 1 if chroma.shape[0] < y.shape[0] else row


@step
def _chroma_terms(weights: tuple[tuple[Any, ...], ...], cb: Any, cr: Any) -> tuple[Any, ...]:
    r, g, b = weights  # red has no Cb, and blue no Cr
    green = g[1] * cb + g[2] * cr + g[3]
    return np.int32(r[2] * cr + r[3]), np.int32(green), np.int32(b[1] * cb + b[3])


@step
def _code(luma: Any, term: Any) -> Any:
    return clamped(np.int32(luma + term) >> 16, 255)


@step
def rgb_line(planes: tuple[Plane, ...], row: int, weights: Weights, out: Bytes) -> None:
    """Convert one line to the three lines of `out`."""
    source = chroma_row(planes[0], planes[1], row)
    y, cb, cr = planes[0][row], planes[1][source], planes[2][source]
    rows = _tuple_of(weights[0]), _tuple_of(weights[1]), _tuple_of(weights[2])
    gain = rows[0][0]  # every channel weighs luma alike
    done = y.size // 2 * 2 if cb.size < y.size else 0
    # Two pixels that share their chroma are stored as one little-endian word, which vectorises.
    reds, greens = out[0][:done].view(np.uint16), out[1][:done].view(np.uint16)
    blues = out[2][:done].view(np.uint16)
    for x in range(done // 2):
        left, right = gain * y[2 * x], gain * y[2 * x + 1]
        red, green, blue = _chroma_terms(rows, cb[x], cr[x])
        reds[x] = _code(left, red) | _code(right, red) << 8
        greens[x] = _code(left, green) | _code(right, green) << 8
        blues[x] = _code(left, blue) | _code(right, blue) << 8
    y, cb, cr = y[done:], cb[done // 2 :], cr[done // 2 :]
    r, g, b = out[0][done:], out[1][done:], out[2][done:]
    for x in range(y.size):
        luma, (red, green, blue) = gain * y[x], _chroma_terms(rows, cb[x], cr[x])
        r[x], g[x], b[x] = _code(luma, red), _code(luma, green), _code(luma, blue)


@kernel
def _to_rgb(planes: tuple[Plane, ...], weights: Weights, line: Bytes, rgb: Bytes) -> None:
    for row in range(rgb.shape[0]):
        rgb_line(planes, row, weights, line)
        out = rgb[row]
        for x in range(line.shape[1]):
            out[3 * x], out[3 * x + 1], out[3 * x + 2] = line[0, x], line[1, x], line[2, x]
