"""The clip, which every source yields and every consumer reads, and a buffer for a second look."""

import math
import tempfile
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import partial
from itertools import count
from pathlib import Path
from typing import Self

from framegate.files import writing
from framegate.model.notation import Box
from framegate.model.row import Facts
from framegate.pixels.frame import Frame, Stored

Size = tuple[int, int]

_BYTES_IN_MEMORY = 16 * 2**20


@dataclass(frozen=True)
class Renderer:
    """Who drew the frames. Goldens are filed under `name` and `build`."""

    name: str
    build: str | None = ""  # empty if there is none to tell, None if it could not be determined
    facts: Facts = field(default_factory=dict)  # further render-side facts for the row


@dataclass(frozen=True)
class SoundPart:
    """A file whose sound, if it has any, plays from `start` for at most `length` seconds."""

    path: Path
    start: float = 0
    length: float = math.inf


@dataclass(frozen=True)
class Clip:
    """An open source. Unless it `rereads`, `frames` may be called only once."""

    frames: Callable[[], Iterator[Frame]]
    count: int | None = None  # where it is known beforehand
    rate: Fraction | None = None  # where the source has one of its own
    renderer: Renderer = field(default_factory=lambda: Renderer("frames"))
    rereads: bool = False  # each call of `frames` starts again, and renders nothing
    size: Size = (0, 0)  # `sources.scene` takes it from the first frame
    video: Path | None = None  # the file that was made from these frames
    finished: Path | None = None  # the lossy video that these very frames are decoded from
    knobs: frozenset[str] = frozenset()  # those that it is known to have
    takes_any_knob: bool = False  # it accepts others too, and may or may not heed them
    shots: tuple[tuple[str, int], ...] = ()  # name and length
    files: tuple[Path, ...] = ()  # those that the frames are read from
    videos: tuple[tuple[int, Path], ...] = ()  # of those, the videos, each with its first frame
    element_at: Callable[[int, Box], str | None] | None = None  # of a page, in a frame that passed
    sound: tuple[SoundPart, ...] = ()  # what viewers hear
    mix: tuple[SoundPart, ...] = ()  # what that was made from, where the scene names it

    @property
    def delivery(self) -> Path | None:
        """The file that viewers get."""
        return self.video or self.finished

    @property
    def pixels(self) -> int:
        return self.size[0] * self.size[1]


def once(frames: Iterator[Frame]) -> Callable[[], Iterator[Frame]]:
    """Return the `frames` of a render. A second call raises, rather than yield the remainder."""
    return [frames].pop


class FrameBuffer:
    """Keeps a render's frames as they pass, compressed, in a temporary file once they are many."""

    def __init__(self, clip: Clip, capacity: float = math.inf) -> None:
        """Once `capacity` bytes are kept, the pass that goes further is the last."""
        self._source, self._capacity = clip, capacity
        self._live = None if clip.rereads else clip.frames()
        self._kept: list[Frame] = []
        self._file = tempfile.SpooledTemporaryFile(_BYTES_IN_MEMORY)  # noqa: SIM115
        self._lock = threading.Lock()
        self._size = 0
        self.whole = True  # no frame has passed without being kept

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with writing(tempfile.gettempdir()):
            self._file.close()

    @property
    def has_room(self) -> bool:
        return self._live is None or self._size < self._capacity

    def clip(self) -> Clip:
        if self._live is None:
            return self._source
        return replace(self._source, frames=partial(self._frames, self._live), rereads=True)

    def _frames(self, live: Iterator[Frame]) -> Iterator[Frame]:
        assert self.whole
        for index in count():
            if index < len(self._kept):
                yield self._kept[index]
            elif (frame := next(live, None)) is None:
                return
            else:
                self.whole = self.has_room
                if self.whole:
                    frame = self._written(frame)  # whoever holds on to it then holds no bytes
                    self._kept.append(frame)
                yield frame

    def _written(self, frame: Frame) -> Frame:
        read, decode = frame.compressed()
        content, start = read(), self._size
        with self._lock, writing(tempfile.gettempdir()):
            self._file.seek(start)
            self._size += self._file.write(content)
            self._file.flush()
        return Frame.stored_as(frame.name, Stored(partial(self._read, start, len(content)), decode))

    def _read(self, start: int, length: int) -> bytes:
        with self._lock:
            self._file.seek(start)
            return self._file.read(length)
