"""Which files a scene's viewers hear, and which they were mixed from."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

from framegate.media.clip import Clip, SoundPart
lazy from framegate.media.sound_files import has_sound


def with_sound(clip: Clip, mix: Path | None) -> Clip:
    """Viewers hear the delivery, or else a video in `frames` or the shots, or else the mix."""
    named = (SoundPart(mix),) if mix else clip.mix
    if clip.video:
        heard = _if_it_sounds(clip.video)
    elif clip.shots:
        heard = clip.sound if clip.sound or clip.videos else named
    else:
        heard = _if_it_sounds(clip.videos[0][1]) if clip.videos else named
    return replace(clip, sound=heard, mix=named)


def with_joined_sound(clip: Clip, placed: Sequence[tuple[int, Clip]], rate: Fraction) -> Clip:
    """Each shot's sound starts with its first frame, and is cut after its last."""

    def parts(*, mixes: bool) -> Iterator[SoundPart]:
        for first, shot in placed:
            start, length = float(first / rate), float((shot.count or 0) / rate)
            for part in shot.mix if mixes and shot.mix else shot.sound:
                yield SoundPart(
                    part.path, start + part.start, min(part.length, length - part.start)
                )

    has_a_mix = any(shot.mix for _, shot in placed)
    mix = tuple(parts(mixes=True)) if has_a_mix else ()
    return replace(clip, sound=tuple(parts(mixes=False)), mix=mix)


def _if_it_sounds(video: Path) -> tuple[SoundPart, ...]:
    return (SoundPart(video),) if has_sound(video) else ()
