"""Sound files and videos with sound, written by real codecs."""

from fractions import Fraction
from functools import cache

import av
import numpy as np
from sound_art import RATE, made
from support import slide_frames

from framegate.media.clip import SoundPart
from framegate.sound.comparing import differences_between
from framegate.sound.soundtrack import Soundtrack

SECONDS, FPS = 2, 6
LAYOUTS = {1: "mono", 2: "stereo", 5: "5.0", 6: "5.1"}


@cache
def _made(kind, seed, seconds):
    return made(kind, np.random.default_rng(seed), seconds)


def tune(kind="music", seed=1, seconds=SECONDS):
    return _made(kind, seed, seconds).copy()


def later(mix, milliseconds):
    count = round(milliseconds * RATE / 1000)
    padded = np.pad(mix, ((max(count, 0), max(-count, 0)), (0, 0)))
    return padded[max(-count, 0) :][: len(mix)]


def write(
    path,
    *mixes,
    codec="pcm_s16le",
    rate=RATE,
    picture=False,
    starts=0,
    skips=0,
    bits=None,
    **options,
):
    """Write a track for each mix. Its times begin at `starts` s, and skip `skips` s halfway."""
    with av.open(str(path), "w") as file:
        video = (
            file.add_stream("libx264", FPS, {"x264-params": "cpu-independent=1"})
            if picture
            else None
        )
        streams = [
            file.add_stream(codec, rate, options, layout=LAYOUTS[mix.shape[1]]) for mix in mixes
        ]
        for stream, mix in zip(streams, mixes, strict=True):
            if bits or codec in ("aac", "ac3", "libopus"):
                stream.codec_context.bit_rate = bits or 80_000 * mix.shape[1]
        if video:
            coder = video.codec_context
            coder.width, coder.height, coder.pix_fmt, coder.thread_count = 64, 48, "yuv420p", 1
            for index, pixels in enumerate(slide_frames(SECONDS * FPS)):
                frame = av.VideoFrame.from_ndarray(pixels, "rgb24")
                frame.pts, frame.time_base = index, Fraction(1, FPS)
                file.mux(video.encode(frame))
            file.mux(video.encode(None))
        for stream, mix in zip(streams, mixes, strict=True):
            for start in range(0, len(mix), RATE // 10):
                samples = np.ascontiguousarray(mix[start : start + RATE // 10], np.float32)
                frame = av.AudioFrame.from_ndarray(
                    samples.reshape(1, -1), "flt", LAYOUTS[mix.shape[1]]
                )
                shift = starts + skips * (start >= len(mix) / 2)
                frame.sample_rate, frame.pts = RATE, start + round(shift * RATE)
                file.mux(stream.encode(frame))
            file.mux(stream.encode(None))
    return path


def film(path, *mixes, codec="aac", **more):
    return write(path, *mixes, codec=codec, picture=True, **more)


def sound_of(path):
    return Soundtrack([SoundPart(path)])


def between(old, new):
    return differences_between(sound_of(old), sound_of(new))


def kinds(found):
    return [each.kind for each in found]
