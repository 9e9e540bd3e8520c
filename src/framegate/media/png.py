"""PNG files."""

import logging
import struct
from collections.abc import Iterator
from typing import Any

import imagecodecs
import numpy as np
from numpy.typing import NDArray

from framegate.errors import FramegateError
from framegate.media.formats import damaged
from framegate.model.notation import check_size
from framegate.pixels.frame import Bytes
lazy from framegate.pixels.unfilter import unfilter

_SIGNATURE_BYTES = 8
_COMMON_FORMS = {b"\x08\x02\0\0\0": 3, b"\x08\x06\0\0\0": 4}  # 8-bit RGB and RGBA, not interlaced
_WORTH_A_KERNEL = 256 * 256  # pixels

# libpng warns about harmless things, such as every interlaced file.
logging.getLogger("imagecodecs").setLevel(logging.ERROR)


def decode_png(data: bytes, name: str) -> NDArray[Any]:
    """Return 1 to 4 channels of 8 or 16 bits, with no gamma applied."""
    check_png_size(data, name)
    if is_animated(data):
        raise FramegateError(f"{name} is an animated PNG, not one picture. Give it as a video.")
    common = _decode_common(data)
    samples: NDArray[Any] = imagecodecs.png_decode(data) if common is None else common
    return samples


def _decode_common(data: bytes) -> Bytes | None:
    """Decode what renderers write, faster than libpng. Anything else or amiss is left to libpng."""
    width, height, form = struct.unpack_from(">II5s", data, 16)
    channels = _COMMON_FORMS.get(form)
    if not channels or width * height < _WORTH_A_KERNEL or not (deflated := _plain_pixels(data)):
        return None
    filtered = np.empty((height, 1 + width * channels), np.uint8)
    try:
        inflated = imagecodecs.deflate_decode(deflated, out=filtered.reshape(-1))
    except imagecodecs.DeflateError:
        return None
    rows = np.empty((1 + height, width * channels), np.uint8)
    rows[0] = 0
    if len(inflated) != filtered.size or not unfilter(filtered, channels, rows):
        return None
    return rows[1:].reshape(height, width, channels)


def _plain_pixels(data: bytes) -> bytes | None:
    """Return the compressed pixels, if every checksum holds and no chunk bears on their meaning."""
    parts = []
    for kind, chunk in _chunks(data):
        if imagecodecs.deflate_crc32(chunk[4:-4]) != int.from_bytes(chunk[-4:]):
            return None
        if kind == b"IDAT":
            parts.append(chunk[8:-4])
        elif parts:
            break
        elif kind == b"tRNS" or (kind[:1].isupper() and kind != b"IHDR"):
            return None
    return b"".join(parts)


def check_png_size(head: bytes, name: str) -> None:
    if head[12:16] != b"IHDR" or len(head) < 33:
        raise damaged(name, "it has no header")
    width, height = struct.unpack_from(">II", head, 16)
    check_size(width, height, name)


def is_animated(head: bytes) -> bool:
    for kind, chunk in _chunks(head):
        if kind in (b"acTL", b"IDAT"):
            return kind == b"acTL" and int.from_bytes(chunk[8:12]) > 1
    return False


def _chunks(data: bytes) -> Iterator[tuple[bytes, memoryview]]:
    """Yield each chunk's type and all its bytes: length, type, content and checksum."""
    view, start = memoryview(data), _SIGNATURE_BYTES
    while start + 12 <= len(data):
        length, kind = struct.unpack_from(">I4s", data, start)
        yield kind, view[start : start + 12 + length]
        start += 12 + length
