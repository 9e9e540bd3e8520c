"""Comparing two sounds, track by track."""

import math

from framegate.model.sound import SoundDifference, layout_name
from framegate.sound import sentences
from framegate.sound.coding import Coding
from framegate.sound.explaining import SoundPair
from framegate.sound.naming import named
from framegate.sound.samples import AUDIBLE, STEREO
from framegate.sound.soundtrack import Soundtrack
from framegate.sound.spool import RATE, spooled


def differences_between(
    old: Soundtrack, new: Soundtrack, *, until: float = math.inf, new_tracks: bool = True
) -> list[SoundDifference]:
    """Compare track with track. What the old has after `until` seconds need not be in the new."""
    found = []
    count = max(len(old.tracks), len(new.tracks))
    for number in range(count if new_tracks else len(old.tracks)):
        told = _track_differences(old, new, number, until)
        found += [sentences.of_track(each, number) if count > 1 else each for each in told]
    return found


def _track_differences(
    old: Soundtrack, new: Soundtrack, number: int, until: float
) -> list[SoundDifference]:
    if number >= len(new.tracks):
        return [sentences.no_track()]
    if number >= len(old.tracks):
        return [sentences.new_track(layout_name(new.tracks[number].channels))]
    was, now = old.tracks[number], new.tracks[number]
    if was.packets_sha256 == now.packets_sha256:
        return []
    alike = len(was.channels) == len(now.channels)
    channels = was.channels if alike else STEREO
    with (
        spooled(old.blocks(number, RATE, channels), len(channels)) as before,
        spooled(
            new.blocks(number, RATE, now.channels if alike else STEREO), len(channels)
        ) as after,
    ):
        # A sound at the edge of hearing may fall on either side of it.
        if min(before.peak, after.peak) < AUDIBLE:
            if max(before.peak, after.peak) < 3 * AUDIBLE:
                return []
            return [sentences.silent() if after.peak < AUDIBLE else sentences.no_longer_silent()]
        pair = SoundPair(before, after, Coding.of(was, now, channels, blessed=old.is_a_copy), until)
        return named(pair, was.channels, now.channels)
