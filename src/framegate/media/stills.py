"""Reading and writing single pictures."""

import io
import os
import struct
from functools import partial
from pathlib import Path
from typing import Any

import imagecodecs
import numpy as np
from numpy.typing import NDArray
lazy from PIL.BmpImagePlugin import BmpImageFile
lazy from PIL.JpegImagePlugin import JpegImageFile
lazy from PIL.WebPImagePlugin import WebPImageFile

from framegate.errors import FramegateError
from framegate.media.arrays import samples_of_image, with_colour_channels
from framegate.media.formats import damaged, format_of, read_bytes, unreadable
from framegate.media.png import decode_png
from framegate.model.notation import check_size
from framegate.pixels.frame import Frame, Pixels, Stored
lazy from framegate.media.tiff import decode_tiff

STILL_FORMATS = ("PNG", "TIFF", "BMP", "WebP", "JPEG")


def read_image(path: str | os.PathLike[str]) -> Pixels:
    """Return a picture as RGB or RGBA, uint8 or uint16, with no gamma applied."""
    return decode_image(read_bytes(Path(path)), str(path))


def decode_image(data: bytes, name: str) -> Pixels:
    """Decode a file's content. `name` stands for it in messages."""
    found = format_of(data)
    if found not in STILL_FORMATS:
        raise unreadable(name, data, "a PNG, TIFF, BMP, WebP or JPEG picture")
    try:
        return with_colour_channels(_decode(found, data, name))
    except FramegateError, MemoryError:
        raise
    except Exception as error:  # the decoders meet damaged files with errors of many types
        raise damaged(name, error) from error


def file_frame(path: Path) -> Frame:
    return Frame.stored_as(
        path.name, Stored(partial(read_bytes, path), partial(decode_image, name=str(path)))
    )


def image_frame(name: str, data: bytes) -> Frame:
    return Frame.in_memory(name, data, partial(decode_image, name=name))


def encode_png(pixels: Pixels, *, fast: bool = False) -> bytes:
    """Return a PNG file. A `fast` one is larger."""
    options = {"level": 1, "filter": imagecodecs.PNG.FILTER.UP} if fast else {}
    return bytes(imagecodecs.png_encode(np.ascontiguousarray(pixels), **options))


def _decode(found: str, data: bytes, name: str) -> NDArray[Any]:
    if found == "PNG":
        return decode_png(data, name)
    if found == "TIFF":
        return decode_tiff(data, name)
    samples = _decode_with_pillow(found, data, name)
    return _with_bmp_alpha(samples, data) if found == "BMP" else samples


def _with_bmp_alpha(rgb: NDArray[Any], data: bytes) -> NDArray[Any]:
    """Pillow skips the fourth byte of a plain 32-bit BMP, where it and FFmpeg write alpha."""
    start, header_bytes, _, height, _, bits, compression = struct.unpack_from(
        "<IIiiHHI", data.ljust(34), 10
    )
    if header_bytes < 40 or (bits, compression) != (32, 0):
        return rgb
    stored = np.ndarray((*rgb.shape[:2], 4), np.uint8, data, start)
    alpha = stored[:: -1 if height > 0 else 1, :, 3]
    return np.dstack([rgb, alpha]) if alpha.any() else rgb


def _decode_with_pillow(found: str, data: bytes, name: str) -> NDArray[Any]:
    # `Image.open` would apply Pillow's own size limit, which is below framegate's.
    readers: dict[str, Any] = {"BMP": BmpImageFile, "JPEG": JpegImageFile, "WebP": WebPImageFile}
    with readers[found](io.BytesIO(data)) as image:
        check_size(image.width, image.height, name)
        if getattr(image, "is_animated", False):
            raise FramegateError(f"{name} is an animated {found}. Give its frames as pictures.")
        return samples_of_image(image, name)
