"""Opening a file for its sound, and checking that one without pictures is whole."""

import mmap
import re
import struct
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from framegate.errors import FramegateError
from framegate.media.containers import ENDS_EARLY, checked_demuxer, is_video, mapped, stated_demuxer
from framegate.media.formats import damaged, read_bytes, unreadable
from framegate.media.video import open_container

_HEAD_BYTES = 256
_LEFT_OPEN = 0x7FFFF000  # a program that writes to a pipe states a size of at least this
_LAST_PAGE = 4


def has_sound(video: Path) -> bool:
    """Look at the header alone. Whatever is wrong with the file, reading its pictures will say."""
    with suppress(FramegateError):
        if demuxer := stated_demuxer(video):
            with open_container(video, demuxer) as container:
                return bool(container.streams.audio)
    return False


def sound_demuxer(path: Path) -> str:
    """Name FFmpeg's demuxer for a whole file of sound, or a whole video."""
    if is_video(path):
        return checked_demuxer(path)
    if head := read_bytes(path, _HEAD_BYTES):
        with mapped(path) as content:
            start = _after_tag(content)
            for demuxer, (signature, damage_in) in _FORMATS.items():
                if re.match(signature, content[start : start + _HEAD_BYTES], re.DOTALL):
                    if damage_in and (damage := damage_in(content)):
                        raise damaged(path, damage)
                    return demuxer
    raise unreadable(path, head, "sound as WAV, AIFF, FLAC, MP3, AAC, M4A, Ogg or AC-3, or a video")


def states_its_length(path: Path, demuxer: str) -> bool:
    """Of the other formats without pictures, FFmpeg guesses the length from the file's size."""
    if demuxer != "mp3":
        return demuxer in ("flac", "ogg", "aiff")
    with mapped(path) as content:
        start = _after_tag(content)
        return bool(re.search(rb"Xing|Info", content[start : start + 64]))


def _after_tag(content: mmap.mmap) -> int:
    """Return where the sound starts, behind any ID3 tag."""
    if content[:3] != b"ID3":
        return 0
    return 10 + sum(
        byte << shift for byte, shift in zip(content[6:10], (21, 14, 7, 0), strict=False)
    )


def _wav_damage(content: mmap.mmap) -> str | None:
    start = 12
    while start + 8 <= len(content):
        kind, size = struct.unpack_from("<4sI", content, start)
        if kind == b"data":
            return ENDS_EARLY if size < _LEFT_OPEN and start + 8 + size > len(content) else None
        start += 8 + size + size % 2
    return ENDS_EARLY


def _ogg_damage(content: mmap.mmap) -> str | None:
    start = flags = 0
    while len(header := content[start : start + 27]) == 27 and header.startswith(b"OggS"):
        flags, body = header[5], start + 27 + header[26]
        start = body + sum(content[start + 27 : body])
    return None if flags & _LAST_PAGE and start <= len(content) else ENDS_EARLY


_FORMATS: dict[str, tuple[bytes, Callable[[mmap.mmap], str | None] | None]] = {
    "wav": (rb"(RIFF|RF64)....WAVE", _wav_damage),
    "aiff": (rb"FORM....AIF[FC]", None),
    "flac": (rb"fLaC", None),
    "ogg": (rb"OggS", _ogg_damage),
    "aac": (rb"\xff[\xf0\xf1\xf8\xf9]", None),
    "mp3": (rb"\0*\xff[\xe2\xe3\xf2\xf3\xfa\xfb]", None),
    "ac3": (rb"\x0b\x77", None),
}
