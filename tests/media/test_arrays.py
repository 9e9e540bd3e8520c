import numpy as np
import pytest
from PIL import Image

from framegate.errors import FramegateError
from framegate.media.arrays import ArrayReader


def flat(value, dtype=np.float64):
    return np.full((2, 3, 3), value, dtype)


def first_samples(*frames):
    reader = ArrayReader()
    return [int(reader.read(frame)[0, 0, 0]) for frame in frames]


@pytest.mark.parametrize(
    ("drawn", "pixel"),
    [
        (flat(200, np.int64), [200] * 3),
        (flat(199.6), [200] * 3),
        (flat(0.5, np.float16), [128] * 3),
        (flat(1.0000001), [255] * 3),
        (np.ones((2, 3), bool), [255] * 3),
        (np.full((2, 3, 1), 7, np.uint8), [7] * 3),
        (np.full((2, 3, 2), [7, 9], np.uint8), [7, 7, 7, 9]),
        (memoryview(np.full((2, 3, 4), 5, np.uint8)), [5] * 4),
        (Image.new("LA", (3, 2), (7, 9)), [7, 7, 7, 9]),
        (Image.new("RGB", (3, 2), (0, 51, 255)).convert("P"), [0, 51, 255]),
    ],
)
def test_every_sensible_picture_becomes_rgb_or_rgba_bytes(drawn, pixel):
    expected = np.full((2, 3, len(pixel)), pixel, np.uint8)
    np.testing.assert_array_equal(ArrayReader().read(drawn), expected, strict=True)


def test_sixteen_bits_are_kept_in_native_order():
    for drawn in (flat(258, ">u2"), Image.new("I;16", (3, 2), 258)):
        np.testing.assert_array_equal(ArrayReader().read(drawn), flat(258, np.uint16), strict=True)


def test_a_reused_buffer_is_copied_at_once():
    buffer = flat(1, np.uint8)
    pixels = ArrayReader().read(buffer)
    buffer[:] = 2
    assert pixels.max() == 1


def test_a_dark_frame_does_not_flip_the_scale_of_its_clip():
    assert first_samples(flat(0), flat(200), flat(0.9)) == [0, 200, 1]
    assert first_samples(flat(0), flat(1), flat(0.2)) == [0, 255, 51]


@pytest.mark.parametrize(
    ("frames", "said"),
    [
        ([flat(0.9), flat(200)], "the clip's scale is 0…1"),
        ([flat(1.3)], "bright on the scale 0…1"),
        ([flat(200, np.uint8), flat(0.9)], "bright on the scale 0…1"),
        ([flat(-0.5)], "span -0.5"),
        ([flat(300)], "0…255"),
        ([flat(np.nan)], "NaN"),
        ([flat(256, np.int32)], "integers span"),
        ([flat(-1, np.int8)], "integers span"),
        ([np.zeros((3, 20, 20))], r"shape \(3, 20, 20\)"),
        ([np.zeros((0, 4, 3))], "no pixels"),
        ([np.zeros((1, 16_385), np.uint8)], "the limit is"),
        ([None], "NoneType"),
        ([[[1], [1, 2]]], "list"),
        ([Image.new("CMYK", (2, 2))], "CMYK"),
    ],
)
def test_ambiguous_or_impossible_frames_are_refused(frames, said):
    with pytest.raises(FramegateError, match=said):
        first_samples(*frames)
