"""The frame that every source yields, and its identity."""

import hashlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[Any]  # height × width × 3 (RGB) or 4 (straight RGBA); uint8 or uint16
Bytes = NDArray[np.uint8]


@dataclass(frozen=True)
class Frame:
    """A picture that is decoded on demand, on any thread and any number of times."""

    name: str  # for messages: a file's name, or "frame 7"
    load: Callable[[], Pixels]
    light: bool = False  # it holds compressed bytes or a path, so keeping many is cheap
    held_bytes: int = 0  # of compressed data in memory

    @classmethod
    def of(cls, name: str, pixels: Pixels) -> "Frame":
        return cls(name, lambda: pixels)


def pixels_sha256(pixels: Pixels) -> str:
    """Hash an array with its type and shape, so that a transposed picture differs."""
    digest = hashlib.sha256(f"{pixels.dtype.str}:{pixels.shape}|".encode())
    digest.update(np.ascontiguousarray(pixels).data)
    return digest.hexdigest()


def clip_sha256(frame_digests: Iterable[str]) -> str:
    return hashlib.sha256("\n".join(frame_digests).encode()).hexdigest()
