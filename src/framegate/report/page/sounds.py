"""A scene's sounds, as the page draws and plays them."""

import math

from framegate.model.sound import SoundReview
from framegate.report.page.view import Details, SoundSide, SoundView

_MOST_FAULTS = 50


def add_sounds(details: Details, sounds: list[SoundReview]) -> None:
    """The timeline grows to hold a sound that outlasts the picture."""
    if not sounds:
        return
    seconds = max(sound.seconds for sound in sounds)
    details.fps = details.fps or details.n_frames / (seconds or 1)
    details.n_frames = max(details.n_frames, math.ceil(seconds * details.fps - 0.5))
    several = any(sound.track for sound in sounds)
    details.sounds = [_view(sound, f", track {sound.track + 1}" * several) for sound in sounds]


def _view(sound: SoundReview, track: str) -> SoundView:
    sides = [SoundSide(side.label + track, side.peaks) for side in (sound.before, sound.after)]
    return SoundView(sides, sound.seconds, sound.playable, sound.differences[:_MOST_FAULTS])
