"""The panel in plain numpy, written for clarity alone. The kernels must equal it exactly."""

from itertools import groupby, pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from framegate.pixels.convert import forward_weights, inverse_weights
from framegate.pixels.planes import Planes


def d(first, second):
    return np.abs(first.astype(int) - second).max(axis=-1)


def full_luma(rgb):
    return np.rint(0.2126 * rgb[..., 0] + 0.7152 * rgb[..., 1] + 0.0722 * rgb[..., 2]).astype(int)


def edge(luma, threshold=40):
    luma, mask = luma.astype(int), np.zeros(luma.shape, bool)
    across, down = luma[1:-1, 2:] - luma[1:-1, :-2], luma[2:, 1:-1] - luma[:-2, 1:-1]
    mask[1:-1, 1:-1] = np.maximum(abs(across), abs(down)) > threshold
    return mask


def dilate(mask, side):
    return sliding_window_view(np.pad(mask, side // 2), (side, side)).any(axis=(2, 3))


def flat(rgb, side):
    padded = np.pad(rgb, ((1, 1), (1, 1), (0, 0)), "edge")
    neighbours = padded[:-2, 1:-1], padded[2:, 1:-1], padded[1:-1, :-2], padded[1:-1, 2:]
    return ~dilate(np.any([d(rgb, each) > 0 for each in neighbours], axis=0), side)


def run_lengths(rgb):
    inside = np.maximum(d(rgb[:, 1:-1], rgb[:, :-2]), d(rgb[:, 1:-1], rgb[:, 2:])) > 4
    return [len(list(run)) for line in inside for value, run in groupby(line) if value]


def trimmed_mean(lengths):
    cut = len(lengths) // 10
    return mean(sorted(lengths)[cut : len(lengths) - cut])


def mean(values):
    return np.sum(values) / len(values) if len(values) else None


def colours(pixels):
    return len(np.unique(pixels.reshape(-1, 3), axis=0))


def render_side(frames, palette):
    edges = [frame[edge(full_luma(frame))] for frame in frames]
    off = [
        ~np.any([d(frame, np.array(colour)) == 0 for colour in palette], axis=0) for frame in frames
    ]
    motion = [np.abs(full_luma(a) - full_luma(b)).sum() for a, b in pairwise(frames)]
    return {
        "edge_transition_width": trimmed_mean([n for frame in frames for n in run_lengths(frame)]),
        "edge_transition_height": trimmed_mean(
            [n for frame in frames for n in run_lengths(frame.swapaxes(0, 1))]
        ),
        "off_palette_pixel_fraction": np.mean(off),
        "frame_distinct_colours": mean([colours(frame) for frame in frames]),
        "edge_masked_distinct_colours": mean([colours(each) for each in edges if each.size]),
        "repeated_frame_fraction": mean([np.array_equal(a, b) for a, b in pairwise(frames)]),
        "motion_judder": np.abs(np.diff(motion)).sum() / sum(motion) if sum(motion) else None,
    }


def component(rgb, format, which):
    *weights, offset = forward_weights(format)[which].astype(int)
    shift = 23 - format.depth
    return ((rgb @ np.array(weights) + offset + 2 ** (shift - 1)) >> shift).clip(
        0, 2**format.depth - 1
    )


def to_planes(rgb, format):
    height, width, _ = rgb.shape
    planes = [component(rgb, format, 0)]
    for *weights, offset in forward_weights(format)[1:].astype(int):
        fine = rgb @ np.array(weights) + offset
        if format.shift_x:
            fine = np.pad(fine, ((0, 0), (0, width % 2)), "edge")
            fine = (fine[:, ::2] + fine[:, 1::2]) >> 1
        fine = fine >> 9
        taps = (-58, -173, 493, 1786, 1786, 493, -173, -58)
        rows = np.arange(0, height, 2)
        halved = sum(tap * fine[(rows + at - 3).clip(0, height - 1)] for at, tap in enumerate(taps))
        total, shift = halved if format.shift_y else fine * 4096, 26 - format.depth
        planes.append(((total + 2 ** (shift - 1)) >> shift).clip(0, 2**format.depth - 1))
    return Planes(*(each.astype("u1" if format.depth == 8 else "u2") for each in planes), format)


def to_rgb(planes):
    (height, width), format = planes.y.shape, planes.format
    chroma = [
        each.repeat(2**format.shift_y, 0).repeat(2**format.shift_x, 1)[:height, :width]
        for each in (planes.cb, planes.cr)
    ]
    samples = np.dstack([planes.y, *chroma, np.ones((height, width), int)])
    return (samples @ inverse_weights(format).astype(int).T >> 16).clip(0, 255)


def doubled(samples, length):
    """Bicubic and centre-sited along the first axis, times 256."""
    if len(samples) == length:
        return samples * 256
    at = np.arange(length)
    toward = 2 * (at % 2) - 1
    taps = zip((2, 1, 0, -1), (-7, 62, 223, -22), strict=True)
    return sum(
        tap * samples[(at // 2 + step * toward).clip(0, len(samples) - 1)] for step, tap in taps
    )


def full_cr(planes):
    height, width = planes.y.shape
    total = doubled(doubled(planes.cr.astype(int), height).T, width).T
    return ((total + 2**15) >> 16).clip(0, 2**planes.format.depth - 1)


def encode_side(frames, delivered):
    format = delivered[0].format
    unit = 2 ** (format.depth - 8)
    reference = [to_planes(frame, format) for frame in frames]
    edges = np.array([edge(each.y, 40 * unit) for each in reference])
    ring = np.array([dilate(each, 3) for each in edges]) & ~edges
    luma = (np.array([each.y for each in delivered], int) - [each.y for each in reference]) / unit
    cr = (
        np.array([full_cr(each) for each in delivered]) - component(np.array(frames), format, 2)
    ) / unit
    wanted, got = (np.array([to_rgb(each) for each in side]) for side in (reference, delivered))
    deviation = {
        side: d(wanted, got)[np.array([flat(frame, side) for frame in frames])]
        for side in (1, 3, 5)
    }
    moved = d(got[1:], got[:-1])[d(wanted[1:], wanted[:-1]) == 0]
    on_edges = mean(abs(luma[edges]))
    values = {
        "coded_luma_edge_error": on_edges,
        "chroma_edge_dY": on_edges,
        "chroma_edge_dCr": mean(abs(cr[edges])),
        "chroma_edge_dCr_over_dY": abs(cr[edges]).sum() / abs(luma[edges]).sum()
        if on_edges
        else None,
        "psnr_y": 10 * np.log10(255**2 / (luma**2).mean()) if luma.any() else 100,
        "flat_field_deviation": mean(deviation[3] > 6),
        "flat_field_p99_dev": np.percentile(deviation[3], 99) if deviation[3].size else None,
        "encode_flicker_on_held_pixels": mean(moved >= 2),
        "encode_ringing_excess": mean(luma[ring].clip(0)),
        "ring_band_mae": mean(abs(luma[ring])),
    }
    flat_sweep = {
        f"dilate_k={side},tol={tol}": [(each > tol).sum(), each.size]
        for side, each in deviation.items()
        for tol in range(4, 9)
        if each.size
    }
    return (
        values,
        flat_sweep,
        {f"tol={tol}": [(moved >= tol).sum(), moved.size] for tol in range(1, 5)},
    )


def ssim_map(first, second):
    def windows(pixels):
        scaled = pixels / np.iinfo(pixels.dtype).max
        luma = (
            scaled[..., :3]
            @ [0.2126, 0.7152, 0.0722]
            * (scaled[..., 3] if pixels.shape[2] == 4 else 1)
        )
        return sliding_window_view(np.pad(luma, 3, "edge"), (7, 7)).reshape(*luma.shape, 49)

    a, b = windows(first), windows(second)
    mean_a, mean_b = a.mean(axis=2), b.mean(axis=2)
    covariance = (a * b).mean(axis=2) - mean_a * mean_b
    means = (2 * mean_a * mean_b + 0.01**2) / (mean_a**2 + mean_b**2 + 0.01**2)
    return means * (2 * covariance + 0.03**2) / (a.var(axis=2) + b.var(axis=2) + 0.03**2)
