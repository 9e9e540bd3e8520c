"""Damage to a copy of a scene's own sound."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from framegate.files import writing
from framegate.media.clip import SoundPart
from framegate.model.spec import SoundDamage
from framegate.sound.encoding import OPUS_RATE, opus_of
from framegate.sound.samples import Samples, silence
from framegate.sound.soundtrack import Soundtrack


def write_sound_copy(parts: Sequence[SoundPart], copy: Path, damage: SoundDamage) -> None:
    sound = Soundtrack(parts)

    def damaged(number: int) -> Iterator[Samples]:
        channels = sound.tracks[number].channels
        yield from silence(round(damage.delay * OPUS_RATE), len(channels))
        for block in sound.blocks(number, OPUS_RATE, channels):
            yield block * np.float32(damage.gain)

    tracks = [(damaged(number), track.channels) for number, track in enumerate(sound.tracks)]
    with writing(copy):
        copy.write_bytes(opus_of(tracks))
