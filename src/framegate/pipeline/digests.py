"""The digests of a clip's frames."""

import hashlib
from collections import deque
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import NamedTuple, Self

from framegate.golden.capture import gate_digest
from framegate.media.clip import Clip
from framegate.model.settings import Scene
from framegate.pixels.frame import Frame, Pixels, clip_sha256, pixels_sha256
from framegate.threads import Spread, in_order, with_previous


class FrameDigests(NamedTuple):
    source: str
    gate: str  # with the ignored regions blanked


Memo = dict[bytes, FrameDigests]  # by the SHA-256 of the bytes that a frame is decoded from
Load = Callable[[], Pixels]
_Read = tuple[Frame, bytes | None]  # with the bytes that it is stored as
Consumer = Callable[[int, str, Frame], None]  # is given each index, gate digest and frame, in order


class Digests:
    """A frame whose very bytes are `known` is not decoded. `memo` is what to know next time."""

    def __init__(
        self, scene: Scene, consumer: Consumer | None = None, known: Memo | None = None
    ) -> None:
        self._ignore, self._consumer, self._known = scene.ignore, consumer, known
        self.source: list[str] = []
        self.gate: list[str] = []
        self.memo: Memo = {}

    def each[Result](
        self, clip: Clip, work: Callable[[FrameDigests, Load], Result], spread: Spread | None = None
    ) -> Iterator[tuple[Frame, Result]]:
        """Hash the frames, and `work` on each on any thread.

        A frame with the very bytes of the one before it gets that one's result again.
        """

        def look(
            pair: tuple[_Read, _Read | None],
        ) -> tuple[Frame, tuple[FrameDigests, Result] | None]:
            (frame, content), previous = pair
            if content is not None and previous and content == previous[1]:
                return frame, None
            digests, load = self._of(frame, content)
            return frame, (digests, work(digests, load))

        # Each is read once, since a file may change.
        read = ((frame, frame.stored.read() if frame.stored else None) for frame in clip.frames())
        spread = spread or partial(in_order, pixels=clip.pixels)
        for frame, seen in spread(look, with_previous(read)):
            if seen:
                digests, result = seen
            if self._consumer:
                self._consumer(len(self.gate), digests.gate, frame)
            self.source.append(digests.source)
            self.gate.append(digests.gate)
            yield frame, result

    def add_all(self, clip: Clip) -> Self:
        """Hash the frames and measure nothing."""
        deque(self.each(clip, lambda *_: None), maxlen=0)
        return self

    def passing(self, clip: Clip, keep: Callable[[str, Pixels], None] | None) -> Iterator[Pixels]:
        """Hash the frames and yield their pixels. Any thread shows `keep` each gate digest."""

        def loaded(digests: FrameDigests, load: Load) -> Pixels:
            if keep:
                keep(digests.gate, load())
            return load()

        return (pixels for _, pixels in self.each(clip, loaded))

    def _of(self, frame: Frame, content: bytes | None) -> tuple[FrameDigests, Load]:
        """Return the digests, and a way to the pixels that they are of."""
        load = cache(
            partial(frame.stored.decode, content)
            if frame.stored and content is not None
            else frame.load
        )
        if self._known is None or content is None:
            return self._hashed(load()), load
        key = hashlib.sha256(content).digest()
        digests = self.memo[key] = self._known.get(key) or self._hashed(load())
        return digests, load

    @property
    def clip(self) -> str:
        return clip_sha256(self.source)

    def _hashed(self, pixels: Pixels) -> FrameDigests:
        digest = pixels_sha256(pixels)
        return FrameDigests(digest, gate_digest(pixels, self._ignore) if self._ignore else digest)
