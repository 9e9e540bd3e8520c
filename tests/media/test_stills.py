import io
import struct
import subprocess
import sys
import zlib

import imagecodecs
import numpy as np
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from media_files import noise, png_chunk, png_file
from PIL import Image

from framegate.errors import FramegateError
from framegate.media.stills import decode_image, encode_png, read_image

RGB, RGBA = noise((20, 36, 3)), noise((20, 36, 4)) | np.uint8([0, 0, 0, 1])
LARGE = 260  # a side at which PNGs take the kernel's path


def by_pillow(image, kind, **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def by_tifffile(samples, **options):
    file = io.BytesIO()
    tifffile.imwrite(file, samples, **options)
    return file.getvalue()


def assert_decodes_to(data, expected):
    np.testing.assert_array_equal(decode_image(data, "it"), expected, strict=True)


@pytest.mark.parametrize("fast", [False, True])
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
@pytest.mark.parametrize("channels", [3, 4])
def test_a_written_png_reads_back_exactly(channels, dtype, fast):
    pixels = noise((5, 14, channels), dtype)[:, ::2]
    assert_decodes_to(encode_png(pixels, fast=fast), pixels)


def test_four_bit_grey_is_widened_and_keeps_its_transparent_value():
    data = png_file(2, 1, 4, 0, b"\0\x1f", png_chunk(b"tRNS", b"\0\x0f"))
    assert_decodes_to(data, np.uint8([[[17, 17, 17, 255], [255, 255, 255, 0]]]))


def test_a_large_png_keeps_its_transparent_colour():
    rows = bytes(LARGE * (1 + 3 * LARGE))
    data = png_file(LARGE, LARGE, 8, 2, rows, png_chunk(b"tRNS", bytes(6)))
    assert_decodes_to(data, np.zeros((LARGE, LARGE, 4), np.uint8))


@given(st.integers(0, 999), st.sampled_from([3, 4]), st.sampled_from([0.002, 0.05, 1]))
def test_the_png_kernel_equals_libpng_under_every_filter(seed, channels, density):
    rng = np.random.default_rng(seed)
    width = LARGE + seed % 33
    rows = noise((LARGE, 1 + width * channels), seed=seed)
    rows *= rng.random(rows.shape) < density
    rows[:, 0] = rng.choice([0, 1, 2, 3, 4, 4, 4], LARGE)
    data = png_file(width, LARGE, 8, {3: 2, 4: 6}[channels], rows.tobytes())
    expected = imagecodecs.png_decode(data)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(imagecodecs, "png_decode", None)
        assert_decodes_to(data, expected)


def damaged_pngs():
    rows = np.zeros((LARGE, 1 + 3 * LARGE), np.uint8)
    whole, deflated = png_file(LARGE, LARGE, 8, 2, rows.tobytes()), zlib.compress(rows.tobytes())
    yield "cut", whole[: len(whole) // 2]
    yield "no header", whole[:20]
    yield "chunk checksum", whole[:-13] + bytes([whole[-13] ^ 1]) + whole[-12:]
    yield "too few rows", png_file(LARGE, LARGE, 8, 2, rows[1:].tobytes())
    yield "bad stream", png_file(LARGE, LARGE, 8, 2, b"", deflated=deflated[:2] + b"\xff" * 50)
    rows[9, 0] = 5
    yield "unknown filter", png_file(LARGE, LARGE, 8, 2, rows.tobytes())


@pytest.mark.parametrize("data", [pytest.param(data, id=how) for how, data in damaged_pngs()])
def test_a_damaged_png_is_refused(data):
    with pytest.raises(FramegateError, match=r"f\.png is truncated or corrupt"):
        decode_image(data, "f.png")


@pytest.mark.parametrize("pixels", [RGB, RGBA], ids=["rgb", "rgba"])
@pytest.mark.parametrize("kind", ["BMP", "WEBP", "TIFF"])
def test_lossless_formats_are_exact_whatever_the_file_is_called(tmp_path, kind, pixels):
    path = tmp_path / "frame.png"
    path.write_bytes(by_pillow(Image.fromarray(pixels), kind, lossless=True))
    np.testing.assert_array_equal(read_image(path), pixels, strict=True)


def test_a_grey_jpeg_comes_out_as_rgb():
    data = by_pillow(Image.new("L", (8, 8), 100), "JPEG", quality=100)
    assert_decodes_to(data, np.full((8, 8, 3), 100, np.uint8))


@pytest.mark.parametrize(
    "options",
    [{"tile": (16, 16)}, {"bigtiff": True}, {"compression": "zstd"}, {"byteorder": ">"}],
    ids=str,
)
def test_sixteen_bit_tiffs_are_exact_in_every_layout(options):
    deep = noise((20, 36, 3), np.uint16)
    assert_decodes_to(by_tifffile(deep, photometric="rgb", **options), deep)


def test_planar_inverted_bilevel_and_indexed_tiffs_show_their_colours():
    assert_decodes_to(by_tifffile(np.moveaxis(RGB, 2, 0), photometric="rgb", planarconfig=2), RGB)
    assert_decodes_to(by_tifffile(RGB[..., 0], photometric="miniswhite"), ~RGB[..., [0, 0, 0]])
    for mode in "1P":
        image = Image.fromarray(RGB).convert(mode)
        assert_decodes_to(by_pillow(image, "TIFF"), np.asarray(image.convert("RGB")))


def animated(kind):
    first, second = Image.fromarray(RGB), Image.fromarray(~RGB)
    return by_pillow(first, kind, save_all=True, append_images=[second])


@pytest.mark.parametrize(
    ("data", "named"),
    [
        (b"v/1\x01" + bytes(40), "OpenEXR"),
        (b"", "empty"),
        (b"version https://git-lfs.github.com/spec/v1", "git lfs pull"),
        (by_tifffile(np.float32(RGB), photometric="rgb"), "floating-point"),
        (by_tifffile(np.uint32(RGB), photometric="rgb"), "32-bit"),
        (by_tifffile(RGBA, photometric="separated"), "CMYK"),
        (by_tifffile(RGBA, photometric="rgb", extrasamples=[1]), "premultiplied"),
        (by_tifffile(RGB, extratags=[(274, "H", 1, 3)]), "rotation"),
        (by_tifffile(RGB)[:-50], "truncated"),
        (by_pillow(Image.new("CMYK", (4, 4)), "JPEG"), "CMYK"),
        (by_pillow(Image.fromarray(RGB), "JPEG")[:-200], "truncated"),
        (by_pillow(Image.fromarray(RGB), "BMP")[:-200], "truncated"),
        (animated("TIFF"), "several pages"),
        (animated("PNG"), "animated PNG"),
        (animated("WEBP"), "animated WebP"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_exactly_is_refused_by_name(data, named):
    with pytest.raises(FramegateError, match=f"^it .*{named}"):
        decode_image(data, "it")


@pytest.mark.parametrize("kind", ["PNG", "BMP", "JPEG", "TIFF"])
def test_a_side_past_the_limit_is_refused(kind):
    with pytest.raises(FramegateError, match="16385×1; the limit is 16,384"):
        decode_image(by_pillow(Image.new("RGB", (16_385, 1)), kind), "it")


def test_the_limit_is_applied_to_the_header_before_any_pixel_is_read():
    bmp = bytearray(by_pillow(Image.new("RGB", (1, 1)), "BMP"))
    struct.pack_into("<ii", bmp, 18, 90_000, 90_000)
    for data in (png_file(90_000, 90_000, 8, 2, b""), bytes(bmp)):
        with pytest.raises(FramegateError, match="the limit is"):
            decode_image(data, "it")


def test_a_missing_file_or_a_folder_is_a_plain_error(tmp_path):
    with pytest.raises(FramegateError, match=r"cannot read .*gone\.png"):
        read_image(tmp_path / "gone.png")
    with pytest.raises(FramegateError, match="is not a file"):
        read_image(tmp_path)


@pytest.mark.parametrize(
    ("module", "unloaded"), [("locations", "av llvmlite PIL tifffile"), ("arrays", "av llvmlite")]
)
def test_readers_load_no_library_before_they_need_it(module, unloaded):
    code = f"import sys, framegate.media.{module}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not set(loaded) & set(unloaded.split())


def test_a_tiffs_fourth_sample_is_alpha_only_if_it_says_so():
    padded = by_tifffile(np.dstack([RGB, RGB[:, :, 0] * 0]), photometric="rgb", extrasamples=[0])
    np.testing.assert_array_equal(decode_image(padded, "x"), RGB)
