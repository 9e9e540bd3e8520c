"""What correct encodes of two tracks may have done to them, which is therefore no difference."""

import math
from dataclasses import dataclass

from framegate.model.sound import Track
from framegate.sound.samples import Channels
from framegate.sound.spectra import BIN_HZ, Spectra

_FRAME_SAMPLES = {"aac": 1024, "mp3": 1152, "opus": 960, "vorbis": 1024, "ac3": 1536, "eac3": 1536}
_COARSE_KILOBITS = 56  # for each channel. Opus keeps every band's level at any rate
_TOP_HZ, _COARSE_TOP_HZ, _LFE_HZ = 8000, 5500, 130
_LOSSY_CEILING_HZ, _COARSE_CEILING_HZ = 12500, 5500
_SUBSTITUTED_HZ = 4000  # from here up, AAC may replace a band by noise for a whole frame
# Up to each bit rate, LAME turns its input down by this many dB, unless it codes by quality.
_MP3_LOSSES = {176: -0.45, 208: -0.26, 240: -0.18}


@dataclass(frozen=True)
class Coding:
    channels: Channels  # those that are compared
    lossy: bool
    coarse: bool
    moves_levels: bool  # by more than a trace, where it codes a band roughly
    top_hz: float  # what lies above is kept only roughly
    ceilings_hz: tuple[float, float]  # above these, the old and the new may have nothing
    unsmeared_hz: float  # above this, the old may have noise that outlasts its cause
    last_frame: float  # seconds. Decoders disagree about how much of it belongs to the track
    harmless_gains: set[float]  # dB

    @classmethod
    def of(cls, was: Track, now: Track, channels: Channels, *, blessed: bool) -> Coding:
        coarse = _is_coarse(was) or _is_coarse(now)
        ceilings = _ceiling_hz(was), _ceiling_hz(now)
        return cls(
            channels,
            was.codec in _FRAME_SAMPLES or now.codec in _FRAME_SAMPLES,
            coarse,
            any(each.codec in _FRAME_SAMPLES.keys() - {"opus", "mp3"} for each in (was, now)),
            min(_COARSE_TOP_HZ if coarse else _TOP_HZ, *ceilings),
            ceilings,
            _SUBSTITUTED_HZ if was.codec == "aac" and _is_coarse(was) else math.inf,
            max(_FRAME_SAMPLES.get(track.codec, 0) / track.rate for track in (was, now)),
            _harmless_gains(was, now, blessed=blessed),
        )

    @property
    def old_is_smeared(self) -> bool:
        return self.unsmeared_hz < math.inf

    def keep_bass(self, spectra: Spectra) -> None:
        """Codecs keep nothing else of a low-frequency channel."""
        for index, name in enumerate(self.channels):
            if name.startswith("LFE"):
                spectra[index, :, int(_LFE_HZ / BIN_HZ) :] = 0


def _is_coarse(track: Track) -> bool:
    lossy = track.codec in _FRAME_SAMPLES and track.codec != "opus"
    return lossy and track.kilobits < _COARSE_KILOBITS * len(track.channels)


def _ceiling_hz(track: Track) -> float:
    lossy = track.codec in _FRAME_SAMPLES
    kept = _COARSE_CEILING_HZ if _is_coarse(track) else _LOSSY_CEILING_HZ if lossy else math.inf
    return min(kept, 0.45 * track.rate)


def _harmless_gains(was: Track, now: Track, *, blessed: bool) -> set[float]:
    """An MP3 may be a mere copy of one that the other track was made from, and so lose nothing."""
    if now.turned_down and was.codec not in _FRAME_SAMPLES:
        return {_loss(now)}
    if blessed and was.turned_down and now.turned_down:
        return {_loss(now) - _loss(was)}
    return {0, _loss(now), -_loss(was), _loss(now) - _loss(was)}


def _loss(track: Track) -> float:
    losses = (loss for most, loss in _MP3_LOSSES.items() if track.kilobits <= most)
    return next(losses, 0) if track.codec == "mp3" else 0
