"""Small copies of sound in Opus: the one that a bless keeps, and those that the page plays."""

import io
from collections.abc import Iterable, Sequence
from itertools import chain

import av
from av import AudioStream

from framegate.sound.samples import STEREO, Channels, Samples, frame_of, silence
from framegate.sound.soundtrack import Soundtrack

OPUS_RATE = 48000
_KEPT_BITS_A_CHANNEL = 64_000


def kept_copy(sound: Soundtrack) -> bytes:
    """Return all the tracks in one WebM file."""
    tracks = [
        (sound.blocks(number, OPUS_RATE, track.channels), track.channels)
        for number, track in enumerate(sound.tracks)
    ]
    return opus_of(tracks)


def opus_of(
    tracks: Sequence[tuple[Iterable[Samples], Channels]], bits_a_channel: int = _KEPT_BITS_A_CHANNEL
) -> bytes:
    file = io.BytesIO()
    options = {"fflags": "+bitexact", "avoid_negative_ts": "disabled"}
    with av.open(file, "w", "webm", container_options=options) as output:
        streams = [_add_stream(output, channels, bits_a_channel) for _, channels in tracks]
        for stream, (blocks, channels) in zip(streams, tracks, strict=True):
            done = 0
            for block in chain(blocks, silence(1, len(channels))):  # an empty track has no header
                frame = frame_of(block, OPUS_RATE, channels)
                frame.pts, done = done, done + len(block)
                output.mux(stream.encode(frame))
            output.mux(stream.encode(None))
    return file.getvalue()


def _add_stream(output: av.container.OutputContainer, channels: Channels, bits: int) -> AudioStream:
    # Its modes for speech and for surround keep the waveform less well than separate channels do.
    options = {"application": "lowdelay", "compression_level": "5"}
    if len(channels) > len(STEREO):
        options["mapping_family"] = "255"
    stream = output.add_stream("libopus", OPUS_RATE, options, layout="+".join(channels))
    assert isinstance(stream, AudioStream)
    stream.codec_context.format = "flt"
    stream.codec_context.bit_rate = bits * len(channels)
    return stream
