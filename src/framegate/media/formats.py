"""Telling a file's format from its first bytes, whatever it is called."""

import re
from pathlib import Path

from framegate.errors import FramegateError

_SIGNATURES = {
    "PNG": rb"\x89PNG\r\n\x1a\n",
    "JPEG": rb"\xff\xd8\xff",
    "TIFF": rb"II[*+]\0|MM\0[*+]",
    "BMP": rb"BM.{12}.\0\0\0",
    "WebP": rb"RIFF....WEBP",
    "GIF": rb"GIF8[79]a",
    "OpenEXR": rb"v/1\x01",
    "AVIF or HEIF": rb"....ftyp(avi[fs]|hei[cx]|mif1)",
    "JPEG XL": rb"\xff\x0a|\0\0\0\x0cJXL ",
    "SVG": rb"(<\?xml.*)?\s*<svg",
    "MP4": rb"....(ftyp|moov|mdat|free|skip|wide)",
    "Matroska": rb"\x1a\x45\xdf\xa3",
    "AVI": rb"RIFF....AVI ",
    "a Git LFS pointer": rb"version https://git-lfs",
}
_HEAD_BYTES = 256


def format_of(head: bytes) -> str | None:
    for name, signature in _SIGNATURES.items():
        if re.match(signature, head[:_HEAD_BYTES], re.DOTALL):
            return name
    return None


def read_bytes(path: Path, most: int = -1) -> bytes:
    try:
        if path.exists() and not path.is_file():
            raise FramegateError(f"{path} is not a file.")
        with path.open("rb") as file:
            return file.read(most)
    except OSError as error:
        raise FramegateError(f"cannot read {path}: {error.strerror}.") from error


def unreadable(name: object, head: bytes, readable: str) -> FramegateError:
    """Return the error for a file that is none of the `readable` formats."""
    found = format_of(head) or ("in no format that framegate knows" if head else "empty")
    advice = 'Run "git lfs pull".' if "LFS" in found else f"Give {readable}."
    return FramegateError(f"{name} is {found}. {advice}")


def damaged(name: object, how: object) -> FramegateError:
    return FramegateError(f"{name} is truncated or corrupt ({how}). Make or copy it again.")
