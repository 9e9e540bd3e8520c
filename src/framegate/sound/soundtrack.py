"""All the sound of a clip: that of one file, or of its shots' files one after another."""

import hashlib
from collections import deque
from collections.abc import Iterator, Sequence

from msgspec import structs

from framegate.errors import GoldenError
from framegate.media.clip import SoundPart
from framegate.model.sound import Track
from framegate.sound.decoding import SoundFile
from framegate.sound.samples import Channels, Samples, remixed, resampled, silence, until


class Soundtrack:
    def __init__(self, parts: Sequence[SoundPart], tracks: Sequence[Track] = ()) -> None:
        """`tracks` describes the original, where the parts hold a copy of it."""
        self._files = [(part, SoundFile(part.path)) for part in parts]
        count = max((len(file.tracks) for _, file in self._files), default=0)
        self._stored = [self._joined(number) for number in range(count)]
        self.tracks, self.is_a_copy = list(tracks) or self._stored, bool(tracks)
        widths = [[len(each.channels) for each in side] for side in (self.tracks, self._stored)]
        if widths[0] != widths[1]:
            raise GoldenError(f"{parts[0].path.name} has other tracks than its record lists.")

    def verify(self) -> None:
        """Decode everything, which raises if any of it is damaged."""
        for _, file in self._files:
            for number in range(len(file.tracks)):
                deque(file.blocks(number), maxlen=0)

    def blocks(self, number: int, rate: int, channels: Channels) -> Iterator[Samples]:
        """Yield one track from the clip's start, as it sounds from these speakers."""
        given = 0
        for part, file in self._having(number):
            start, track = round(part.start * rate), file.tracks[number]
            yield from silence(start - given, len(channels))
            given = max(given, start)
            own = self.tracks[number].channels if self.is_a_copy else track.channels
            blocks = resampled(file.blocks(number), track.channels, track.rate, rate)
            for block in until(
                remixed(blocks, own, channels), (part.start + part.length) * rate - given
            ):
                given += len(block)
                yield block

    def _having(self, number: int) -> list[tuple[SoundPart, SoundFile]]:
        return [(part, file) for part, file in self._files if number < len(file.tracks)]

    def _joined(self, number: int) -> Track:
        """Joined shots have the most channels and the highest rate of any."""
        placed = [
            (part.start, part.length, file.tracks[number]) for part, file in self._having(number)
        ]
        tracks = [track for *_, track in placed]
        return structs.replace(
            max(tracks, key=lambda track: len(track.channels)),
            rate=max(track.rate for track in tracks),
            packets_sha256=hashlib.sha256(repr(placed).encode()).hexdigest(),
        )
