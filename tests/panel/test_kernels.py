from collections import Counter

import av
import numpy as np
import plain_panel as plain
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from framegate.panel.encode_side import ENCODE_METRICS, tally_pair
from framegate.panel.metric import Accumulator
from framegate.panel.render_side import RENDER_METRICS, Motion, PaletteCounter, tally_picture
from framegate.pixels.canonical import block_mean, canonical, flatten
from framegate.pixels.convert import to_planes, to_rgb
from framegate.pixels.difference import frame_change
from framegate.pixels.frame import pixels_sha256
from framegate.pixels.masks import steps_and_luma
from framegate.pixels.planes import PlaneFormat, Planes

PALETTE = [(0, 0, 0), (255, 255, 255), (200, 30, 60), (20, 160, 70)]
seeds = st.integers(0, 2**32)
formats = st.builds(
    PlaneFormat,
    st.sampled_from(["bt601", "bt709", "bt2020"]),
    st.booleans(),
    st.sampled_from([8, 10, 12]),
    st.integers(0, 1),
    st.integers(0, 1),
)


def clip(seed):
    """Flat boxes, steps near the thresholds, patches of noise and holds, at any small size."""
    random = np.random.default_rng(seed)
    height, width = random.integers(1, 40), random.choice([1, 2, 3, 8, 31, 64, 97, 150])
    frames = [np.full((height, width, 3), PALETTE[seed % 4], np.uint8)]
    for _ in range(random.integers(1, 5)):
        frame = frames[-1].copy()
        for kind in random.integers(0, 4, random.integers(0, 6)):
            y, x = random.integers(height), random.integers(width)
            box = frame[y : y + random.integers(1, 20), x : x + random.integers(1, 60)]
            noise = random.integers(0, 256, box.shape)
            box[:] = [
                PALETTE[random.integers(4)],
                noise,
                box + noise % 7,
                box + np.uint8(38 + seed % 12),
            ][kind]
        frames.append(frame)
    return frames[1:]


def damaged(planes, random, strength):
    top = 2**planes.format.depth - 1
    noisy = (
        (each + random.integers(-strength, strength + 1, each.shape) * (top // 255))
        .clip(0, top)
        .astype(each.dtype)
        for each in (planes.y, planes.cb, planes.cr)
    )
    return Planes(*noisy, planes.format)


def assert_readings(metrics, total, expected):
    assert expected.keys() == metrics.keys()
    for name, value in expected.items():
        assert metrics[name].read(total) == (value and pytest.approx(value, rel=1e-12)), name


@given(seeds)
@settings(max_examples=150)
def test_the_render_side_equals_its_plain_statement(seed):
    frames, palette = clip(seed), PaletteCounter(PALETTE)
    panel, motion = Accumulator(RENDER_METRICS), Motion()
    for rgb in frames:
        steps, luma = steps_and_luma(rgb)
        panel.add(motion.follow(tally_picture(rgb, steps, luma, palette), pixels_sha256(rgb), luma))
    assert_readings(RENDER_METRICS, panel.total, plain.render_side(frames, PALETTE))
    lengths = [length for frame in frames for length in plain.run_lengths(frame)]
    median = RENDER_METRICS.measured(panel.total)["edge_transition_width"].median
    assert median == (np.median(lengths) if lengths else None)
    counts = Counter(map(tuple, np.reshape(frames, (-1, 3)).tolist()))
    strays = sorted(
        (-n, "#" + bytes(colour).hex()) for colour, n in counts.items() if colour not in PALETTE
    )
    assert [(-each.count, each.hex) for each in palette.commonest_strays()] == strays[:10]


@given(seeds, formats, st.sampled_from([0, 1, 4, 255]))
@settings(max_examples=150)
def test_the_encode_side_equals_its_plain_statement(seed, format, strength):
    frames, random = clip(seed), np.random.default_rng(seed)
    pairs = [
        (planes := to_planes(rgb, format), damaged(planes, random, strength)) for rgb in frames
    ]
    panel = Accumulator(ENCODE_METRICS)
    for rgb, now, before in zip(frames, pairs, [None, *pairs], strict=False):
        panel.add(tally_pair(rgb, steps_and_luma(rgb)[0], now, before))
    values, flat, flicker = plain.encode_side(frames, [delivered for _, delivered in pairs])
    assert_readings(ENCODE_METRICS, panel.total, values)
    cells = ENCODE_METRICS.measured(panel.total)
    for name, sweep in (("flat_field_deviation", flat), ("encode_flicker_on_held_pixels", flicker)):
        assert cells[name].sweep == (None if values[name] is None else sweep)


@given(seeds, formats)
def test_conversions_equal_their_plain_statements(seed, format):
    rgb = clip(seed)[-1]
    planes, expected = to_planes(rgb, format), plain.to_planes(rgb, format)
    for name in ("y", "cb", "cr"):
        assert np.array_equal(getattr(planes, name), getattr(expected, name))
    assert np.array_equal(to_rgb(planes), plain.to_rgb(planes))


@pytest.mark.parametrize(("matrix", "name"), [("bt709", "ITU709"), ("bt601", "ITU601")])
def test_luma_equals_swscales_and_chroma_is_within_one_code(matrix, name):
    rgb = np.random.default_rng(0).integers(0, 256, (128, 256, 3), np.uint8)
    flags = av.video.reformatter.Interpolation
    theirs = av.VideoFrame.from_ndarray(rgb, "rgb24").reformat(
        format="yuv420p",
        dst_colorspace=name,
        dst_color_range="MPEG",
        interpolation=flags.BICUBIC | flags.ACCURATE_RND | flags.BITEXACT,
    )
    ours = to_planes(rgb, PlaneFormat(matrix))
    samples = theirs.to_ndarray().astype(int)
    assert np.array_equal(samples[:128], ours.y)
    assert abs(samples[128:].ravel() - np.append(ours.cb, ours.cr)).max() <= 1


@given(seeds, formats)
def test_flat_colour_survives_the_round_trip_within_two_codes(seed, format):
    rgb = np.tile(np.random.default_rng(seed).integers(0, 256, 3, np.uint8), (4, 4, 1))
    assert plain.d(to_rgb(to_planes(rgb, format)), rgb).max() <= 2


@given(seeds, st.sampled_from([3, 4]), st.sampled_from([np.uint8, np.uint16]))
@settings(max_examples=120)
def test_a_frames_change_equals_its_plain_statement(seed, channels, dtype):
    random = np.random.default_rng(seed)
    height, width = random.integers(1, 30), random.integers(1, 200)
    before = random.integers(0, np.iinfo(dtype).max + 1, (height, width, channels), dtype)
    before[:] = before if seed % 2 else before[0, 0]
    after = before.copy()
    for _ in range(random.integers(1, 4)):
        y, x = (
            random.integers(height),
            random.choice([random.integers(width), min(63 + seed % 3, width - 1)]),
        )
        after[
            y : y + random.integers(1, 4), x : x + random.integers(1, 4), random.integers(channels)
        ] += random.integers(1, 60, dtype=dtype)
    gaps, scores = plain.d(before, after), plain.ssim_map(before, after)
    rows, columns = np.nonzero(gaps)
    change = frame_change(0, before, after)
    assert (change.changed_px, change.max_delta) == (len(rows), gaps.max())
    assert change.bbox == (columns.min(), rows.min(), np.ptp(columns) + 1, np.ptp(rows) + 1)
    assert change.min_ssim_win8 == pytest.approx(scores.min(), abs=6e-7)
    x, y, across, down = change.worst_window
    assert scores[y : y + down, x : x + across].min() == pytest.approx(scores.min(), abs=1e-9)


@given(seeds, st.integers(2, 3), st.sampled_from([np.uint8, np.uint16]))
def test_the_block_mean_is_exact_and_weighs_colour_by_alpha(seed, factor, dtype):
    pixels = np.random.default_rng(seed).integers(1, np.iinfo(dtype).max, (6, 12, 4), dtype)

    def sums(samples):
        return samples.reshape(6 // factor, factor, 12 // factor, factor, -1).sum(axis=(1, 3))

    rgb, alpha = pixels[..., :3].astype(int), pixels[..., 3:].astype(int)
    opaque = block_mean(pixels[..., :3].copy(), factor)
    assert np.array_equal(opaque, (2 * sums(rgb) + factor**2) // (2 * factor**2))
    weighted = (2 * sums(rgb * alpha) + sums(alpha)) // (2 * sums(alpha))
    assert np.array_equal(block_mean(pixels, factor)[..., :3], weighted)


def test_alpha_is_composited_on_the_matte_to_the_nearest_code():
    value, alpha = np.mgrid[:256, :256]
    rgba = np.dstack([value, value, value, alpha]).astype(np.uint8)
    matte = np.array([0, 77, 255])
    exact = (value * alpha)[..., None] / 255 + matte * (255 - alpha)[..., None] / 255
    assert np.array_equal(flatten(rgba, tuple(matte.tolist())), np.rint(exact))


def test_sixteen_bits_round_to_the_nearest_byte():
    deep = np.arange(2**16, dtype=np.uint16).repeat(3).reshape(256, 256, 3)
    assert np.array_equal(flatten(deep, (0, 0, 0)), np.rint(deep / 257))


def test_the_canonical_form_drops_opaque_alpha_and_invisible_colour():
    rgba = np.array([[[1, 2, 3, 255], [4, 5, 6, 255]]], np.uint8)
    assert canonical(rgba).tolist() == [[[1, 2, 3], [4, 5, 6]]]
    rgba[0, 1, 3] = 0
    assert canonical(rgba).tolist() == [[[1, 2, 3, 255], [0, 0, 0, 0]]]


def test_the_digest_covers_type_and_shape():
    pixels = np.arange(12, dtype=np.uint8)
    known = "e93ab1b1a1dc4bcee3c613286bd865b3ad13e625f963eefdecf2e880823d9a43"
    assert pixels_sha256(pixels.reshape(2, 2, 3)) == known != pixels_sha256(pixels.reshape(1, 4, 3))


@pytest.mark.parametrize("large_fields", [2, 12])
def test_colours_are_counted_exactly_beyond_65535_pixels(large_fields):
    random, palette = np.random.default_rng(large_fields), PaletteCounter([(0, 0, 0)])
    rgb = random.integers(0, 4, (400, 400, 3), np.uint8) * 80
    for field in range(large_fields):
        rgb[25 * field : 25 * field + 25] = (field, 0, 0)
    times = 2**16 // (25 * 400) + 1
    off = sum(
        tally_picture(rgb, *steps_and_luma(rgb), palette).off_palette_px for _ in range(times)
    )
    counts = Counter(map(bytes, rgb.reshape(-1, 3)))
    assert off == times * (400 * 400 - counts.pop(bytes(3)))
    strays = sorted((-times * n, "#" + colour.hex()) for colour, n in counts.items())
    assert [(-each.count, each.hex) for each in palette.commonest_strays()] == strays[:10]


def test_the_colours_of_a_large_grainy_frame_do_not_count_towards_the_next():
    rgb = np.random.default_rng(0).integers(0, 40, (400, 400, 3), np.uint8)
    found = [tally_picture(rgb, *steps_and_luma(rgb), PaletteCounter([])).colours for _ in "ab"]
    assert found == [len(set(map(bytes, rgb.reshape(-1, 3))))] * 2


def test_an_off_palette_colour_names_the_two_that_it_blends():
    palette = PaletteCounter(PALETTE)
    rgb = np.array([[[228, 142, 158]] * 2 + [[0, 0, 255]]], np.uint8)
    tally_picture(rgb, *steps_and_luma(rgb), palette)
    assert [each.blend_of for each in palette.commonest_strays()] == [("#c81e3c", "#ffffff"), None]
