"""PNG files."""

import logging
import struct
from collections.abc import Iterator
from typing import Any

import imagecodecs
from numpy.typing import NDArray

from framegate.errors import FramegateError
from framegate.media.formats import damaged
from framegate.model.limits import check_size

_SIGNATURE_BYTES = 8

# libpng warns about harmless things, such as every interlaced file.
logging.getLogger("imagecodecs").setLevel(logging.ERROR)


def decode_png(data: bytes, name: str) -> NDArray[Any]:
    """Return 1 to 4 channels of 8 or 16 bits, with no gamma applied."""
    check_png_size(data, name)
    if is_animated(data):
        raise FramegateError(f"{name} is an animated PNG, not one picture. Give it as a video.")
    try:
        samples: NDArray[Any] = imagecodecs.png_decode(data)
    except (RuntimeError, ValueError) as error:
        raise damaged(name, error) from error
    return samples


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
