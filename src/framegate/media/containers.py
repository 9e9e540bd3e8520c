"""Checking that a video file is whole. FFmpeg reads many a damaged one as a shorter clip."""

import mmap
import struct
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from framegate.media.formats import damaged, format_of, read_bytes, unreadable
from framegate.media.png import check_png_size, is_animated
from framegate.model.notation import check_size

_HEAD_BYTES = 2**20  # an APNG declares itself after any colour profile and text
_SIGNATURE_BYTES = 16
_SEGMENT, _CLUSTER, _CRC = 0x18538067, 0x1F43B675, 0xBF
_GIF_EXTENSIONS = (0x01, 0xF9, 0xFE, 0xFF)
ENDS_EARLY = "it ends early"


def is_video(path: Path) -> bool:
    head = read_bytes(path, _HEAD_BYTES)
    found = format_of(head)
    return is_animated(head) if found == "PNG" else found in _CONTAINERS


def checked_demuxer(path: Path) -> str:
    """Name FFmpeg's demuxer for a whole file. None of these opens further files or addresses."""
    head = read_bytes(path, _HEAD_BYTES)
    found = format_of(head)
    if found == "PNG":
        check_png_size(head, str(path))
    if found not in _CONTAINERS or not is_video(path):
        raise unreadable(path, head, "an MP4, MOV, MKV, WebM, AVI, GIF or animated PNG video")
    if found == "GIF":
        width, height = struct.unpack_from("<HH", head.ljust(10, b"\1"), 6)
        check_size(width, height, str(path))
    demuxer, damage_in = _CONTAINERS[found]
    with mapped(path) as content:
        if damage := damage_in(content):
            raise damaged(path, damage)
    return demuxer


def stated_demuxer(path: Path) -> str | None:
    """Name the demuxer of a video that can hold sound, without checking that the file is whole."""
    found = format_of(read_bytes(path, _SIGNATURE_BYTES))
    return _CONTAINERS[found][0] if found in ("MP4", "Matroska", "AVI") else None


def has_index_last(path: Path) -> bool:
    """Tell whether an MP4 keeps its index behind its pictures."""
    with mapped(path) as content:
        return next((k for k, _ in _mp4_boxes(content) if k in (b"moov", b"mdat")), b"") == b"mdat"


@contextmanager
def mapped(path: Path) -> Iterator[mmap.mmap]:
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        yield content


def _mp4_boxes(content: mmap.mmap) -> Iterator[tuple[bytes, int]]:
    """Yield the kind of each outermost box, and where it ends."""
    start = 0
    while start + 8 <= len(content):
        size, kind = struct.unpack_from(">I4s", content, start)
        if size == 1:
            size = int.from_bytes(content[start + 8 : start + 16])
        start = start + size if size >= 8 else len(content)  # the last may leave its size open
        yield kind, start


def _mp4_damage(content: mmap.mmap) -> str | None:
    end = max((end for _, end in _mp4_boxes(content)), default=0)
    return ENDS_EARLY if end != len(content) else None


def _matroska_damage(content: mmap.mmap) -> str | None:
    """Walk the elements down to each block, and verify the checksums that clusters carry."""
    start, parent_end = 0, len(content)
    while start < len(content):
        identifier, after = _ebml_number(content, start)
        marked_size, body = _ebml_number(content, after)
        if not identifier or not marked_size:
            return ENDS_EARLY if body > len(content) else f"nonsense at byte {start:,}"
        marker = 1 << (marked_size.bit_length() - 1)
        size = marked_size - marker
        left_open = size == marker - 1
        if not left_open and body + size > len(content):
            return ENDS_EARLY
        if identifier in (_SEGMENT, _CLUSTER):
            start, parent_end = body, len(content) if left_open else body + size
            continue
        start = body + size
        if identifier == _CRC and _crc(content, start, parent_end) != content[body:start]:
            return f"a wrong checksum at byte {body:,}"
    return None


def _ebml_number(content: mmap.mmap, start: int) -> tuple[int, int]:
    """Return a number of variable length with its length marker, or 0, and where it ends."""
    end = start + 9 - int.from_bytes(content[start : start + 1]).bit_length()
    valid = end - start <= 8 and end <= len(content)
    return int.from_bytes(content[start:end]) if valid else 0, end


def _crc(content: mmap.mmap, start: int, end: int) -> bytes:
    with memoryview(content) as view:
        return zlib.crc32(view[start:end]).to_bytes(4, "little")


def _avi_damage(content: mmap.mmap) -> str | None:
    """A file that was written to a pipe leaves the sizes of its lists open, so walk into those."""
    start = 0
    while start + 8 <= len(content):
        kind, size = struct.unpack_from("<4sI", content, start)
        if kind in (b"RIFF", b"LIST") and size in (0, 0xFFFFFFFF):
            start += 12
        elif start + 8 + size > len(content):
            return ENDS_EARLY
        elif kind == b"RIFF":
            return None
        else:
            start += 8 + size + size % 2
    return ENDS_EARLY if start < len(content) else None


def _gif_damage(content: mmap.mmap) -> str | None:
    """Walk the blocks. FFmpeg skips what it cannot parse, and so loses or invents frames."""

    def palette_bytes(flags: int) -> int:
        return 6 << (flags & 7) if flags & 0x80 else 0

    try:
        start = 13 + palette_bytes(content[10])
        while (kind := content[start : start + 1]) != b";":
            if kind == b",":
                start += 11 + palette_bytes(content[start + 9])
            elif kind == b"!" and content[start + 1] in _GIF_EXTENSIONS:
                start += 2
            else:
                return f"nonsense at byte {start:,}" if kind else ENDS_EARLY
            while length := content[start]:
                start += 1 + length
            start += 1
    except IndexError:
        return ENDS_EARLY
    return f"nonsense after byte {start:,}" if content[start + 1 :].strip(b"\0") else None


def _apng_damage(content: mmap.mmap) -> str | None:
    return None if b"IEND" in content[-64:] else ENDS_EARLY


_CONTAINERS: dict[str, tuple[str, Callable[[mmap.mmap], str | None]]] = {
    "MP4": ("mov", _mp4_damage),
    "Matroska": ("matroska", _matroska_damage),
    "AVI": ("avi", _avi_damage),
    "GIF": ("gif", _gif_damage),
    "PNG": ("apng", _apng_damage),
}
