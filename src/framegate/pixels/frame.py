"""The frame that every source yields: its identity, and its compressed form for waiting."""

import hashlib
import struct
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import imagecodecs
import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[Any]  # height × width × 3 (RGB) or 4 (straight RGBA); uint8 or uint16
Bytes = NDArray[np.uint8]


class Stored(NamedTuple):
    """A picture that is a file or compressed bytes, so that keeping many is cheap."""

    read: Callable[[], bytes]
    decode: Callable[[bytes], Pixels]


@dataclass(frozen=True)
class Frame:
    """A picture that is decoded on demand, on any thread and any number of times."""

    name: str  # for messages: a file's name, or "frame 7"
    load: Callable[[], Pixels]
    stored: Stored | None = None

    @classmethod
    def stored_as(cls, name: str, stored: Stored) -> Frame:
        return cls(name, lambda: stored.decode(stored.read()), stored)

    @classmethod
    def in_memory(cls, name: str, content: bytes, decode: Callable[[bytes], Pixels]) -> Frame:
        return cls.stored_as(name, Stored(lambda: content, decode))

    def compressed(self) -> Stored:
        """Return the frame in a form that is cheap to keep."""
        if self.stored:
            return self.stored
        packed = pack(self.load())
        return Stored(lambda: packed, unpack)

    def compact(self) -> Frame:
        return self.stored_as(self.name, self.compressed())

    def then(self, change: Callable[[Pixels], Pixels]) -> Frame:
        """Return the frame whose pixels have been through `change`."""
        if not self.stored:
            return Frame(self.name, lambda: change(self.load()))
        read, decode = self.stored
        return self.stored_as(self.name, Stored(read, lambda content: change(decode(content))))


def pixels_sha256(pixels: Pixels) -> str:
    """Hash an array with its type and shape, so that a transposed picture differs."""
    digest = hashlib.sha256(f"{pixels.dtype.str}:{pixels.shape}|".encode())
    digest.update(np.ascontiguousarray(pixels).data)
    return digest.hexdigest()


def clip_sha256(frame_digests: Iterable[str]) -> str:
    return hashlib.sha256("\n".join(frame_digests).encode()).hexdigest()


_HEADER = struct.Struct("<4I")


def pack(pixels: Pixels) -> bytes:
    samples = np.ascontiguousarray(pixels).reshape(-1).view(np.uint8)
    return _HEADER.pack(*pixels.shape, pixels.itemsize) + bytes(imagecodecs.zstd_encode(samples, 1))


def unpack(packed: bytes) -> Pixels:
    *shape, itemsize = _HEADER.unpack_from(packed)
    pixels = np.empty(shape, f"u{itemsize}")
    samples = pixels.reshape(-1).view(np.uint8)
    imagecodecs.zstd_decode(memoryview(packed)[_HEADER.size :], out=samples)
    return pixels


def packed_frame(name: str, packed: bytes) -> Frame:
    return Frame.in_memory(name, packed, unpack)
