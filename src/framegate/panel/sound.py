"""The loudness of a scene's first sound track, by ITU-R BS.1770."""

from framegate.model.sound import Levels
from framegate.panel.metric import GUARD, Metrics

SOUND_METRICS = Metrics("encode")
NO_SOUND = "the scene has no sound"


@SOUND_METRICS.declare(
    "sound", "LUFS", GUARD, "How loud the sound is as a whole, leaving out its pauses.",
    lacking="the sound is silent, or shorter than 0.4 s", digits=2, reference="none",
)  # fmt: skip
def loudness_lufs(levels: Levels) -> float | None:
    return levels.loudness


@SOUND_METRICS.declare(
    "sound", "LU", GUARD, "How far apart the sound's loud and soft passages are.",
    lacking="the sound is silent, or shorter than 3 s", digits=2, reference="none",
)  # fmt: skip
def loudness_range_lu(levels: Levels) -> float | None:
    return levels.loudness_range


@SOUND_METRICS.declare(
    "sound", "dBTP", GUARD, "The highest peak, also between samples. Above 0, players clip it.",
    lacking="the sound is silent", digits=2, reference="none",
)  # fmt: skip
def true_peak_dbtp(levels: Levels) -> float | None:
    return levels.true_peak
