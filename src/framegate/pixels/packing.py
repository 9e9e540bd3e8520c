"""Holding pixels compressed, where they have to wait."""

import struct

import imagecodecs
import numpy as np

from framegate.pixels.frame import Frame, Pixels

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
