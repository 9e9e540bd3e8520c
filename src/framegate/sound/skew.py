"""Channels that are out of step with each other, as when a delay is given to only one of them."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace

import numpy as np

from framegate.sound.explaining import Explanation, SoundPair
from framegate.sound.rough_timing import onset_lags
from framegate.sound.samples import AUDIBLE, BLOCK, Samples
from framegate.sound.spool import Spool, spooled
from framegate.sound.timing import LEAST_OFFSET

_FEW_STRETCHES = 200
_WIDESPREAD = 0.1  # of the stretches that sound


@contextmanager
def in_step(
    pair: SoundPair, best: Explanation
) -> Iterator[tuple[SoundPair, Explanation, dict[str, int]]]:
    """Move the old channels as the new ones were moved, if that explains more.

    Also yield by how many samples each such channel lags behind the others.
    """
    skews = _skews(pair) if pair.new.channels > 1 and _may_be_skewed(pair, best) else []
    if any(skews):
        # The old channels are moved, so that what a delay pushes past either end is not missed.
        with _rearranged(pair.old, dict(enumerate(skews))) as old:
            moved = replace(pair, old=old)
            other = moved.best_explanation()
            if other.is_better_than(best):
                named = zip(pair.coding.channels, skews, strict=True)
                yield moved, other, {name: skew for name, skew in named if skew}
                return
    yield pair, best, {}


def _may_be_skewed(pair: SoundPair, best: Explanation) -> bool:
    """Timing each channel by itself is slow, and a fault in one place does not call for it."""
    timing, events = best.timing, best.events
    if timing.moves or best.mixing.faults or abs(timing.lags[0]) >= LEAST_OFFSET:
        return True
    powers = events.powers.sum(axis=(0, 2))
    sounding = powers[powers >= np.minimum(10 * AUDIBLE**2, powers.max())]
    differing = events.differing.reshape(len(powers), -1).any(axis=1)
    if np.count_nonzero(differing) > _WIDESPREAD * len(sounding):
        return True
    # A tone or a few beeps show it only at their starts. A long, varied sound would show more.
    lower, upper = np.quantile(sounding, [0.25, 0.75])
    plain = upper < 2 * lower or len(sounding) < _FEW_STRETCHES
    return bool(plain and np.ptp(onset_lags(pair.old, pair.new)) > 0.75 * LEAST_OFFSET)


def _skews(pair: SoundPair) -> Sequence[int]:
    """Return each channel's lag behind the most punctual one, unless a channel has no one lag."""
    lags = {}
    for index, name in enumerate(pair.coding.channels):
        with _rearranged(pair.old, {index: 0}) as old, _rearranged(pair.new, {index: 0}) as new:
            if min(old.peak, new.peak) < 3 * AUDIBLE or name.startswith("LFE"):
                continue
            coding = replace(pair.coding, channels=[name])
            alone = SoundPair(old, new, coding, pair.until).best_explanation()
        if alone.timing.is_rough:
            return []
        lags[index] = int(np.median(alone.timing.lags))
    common = min(lags.values(), key=abs, default=0)
    skews = [lags.get(index, common) - common for index in range(pair.new.channels)]
    return [skew if abs(skew) >= LEAST_OFFSET else 0 for skew in skews]


def _rearranged(sound: Spool, lags: dict[int, int]) -> AbstractContextManager[Spool]:
    """Copy some channels, each delayed by its lag."""

    def blocks() -> Iterator[Samples]:
        for start in range(0, sound.length, BLOCK):
            length = min(BLOCK, sound.length - start)
            rows = [sound.read(start - lag, length)[index] for index, lag in lags.items()]
            yield np.stack(rows, axis=1)

    return spooled(blocks(), len(lags))
