"""The tracks of one file, timed as a player times them. Damage is an error, never silence."""

import hashlib
import math
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path

import av
import numpy as np
from av import AudioFifo, AudioFrame, AudioLayout, AudioResampler, AudioStream
from av.container import InputContainer
from av.stream import Disposition

from framegate.errors import FramegateError
from framegate.media.formats import damaged
from framegate.media.sound_files import sound_demuxer, states_its_length
from framegate.media.video import open_container, reading
from framegate.model.sound import MOST_CHANNELS, Track
from framegate.sound.samples import BLOCK, Samples, samples_of, silence, until

_LONGEST_HOURS = 24
_RATES = range(4000, 384_001)
# Timestamps stray by rounding, and those of Vorbis by a part of its longest block.
_STRAY_SECONDS, _VORBIS_STRAY_SAMPLES = 0.003, 2048
_SHORT_OF_STATED_SECONDS = 0.06
_REORDERED_PICTURES = 32


class SoundFile:
    """`tracks` has the one that players choose first. It leaves out any without samples."""

    def __init__(self, path: Path) -> None:
        self._path, self._demuxer = path, sound_demuxer(path)
        with open_container(path, self._demuxer) as container:
            streams = sorted(
                container.streams.audio, key=lambda each: not each.disposition & Disposition.default
            )
            indices = [stream.index for stream in streams]
            with reading(path):
                self._origin = _first_picture(container) if streams else None
        described = {index: self._describe(number, index) for number, index in enumerate(indices)}
        self._indices = [index for index, track in described.items() if track]
        self.tracks = list(filter(None, described.values()))

    def blocks(self, number: int) -> Iterator[Samples]:
        """Yield a track from the first picture on, with silence where its timestamps skip."""
        track, name = self.tracks[number], self._name(number)
        with self._stream(self._indices[number], name) as (container, stream):
            end = math.inf
            if self._demuxer == "mov" and stream.duration:  # decoders give their padding too
                start = _seconds(stream, stream.start_time) - (self._origin or 0)
                end = start + _seconds(stream, stream.duration)
            yield from until(self._placed(container, stream, track, name), end * track.rate)

    def _placed(
        self, container: InputContainer, stream: AudioStream, track: Track, name: str
    ) -> Iterator[Samples]:
        given = 0
        for start, samples in self._runs(container, stream, track, name):
            if start > _LONGEST_HOURS * 3600 * track.rate:
                raise FramegateError(f"{name} lasts more than {_LONGEST_HOURS} hours.")
            yield from silence(start - given, len(track.channels))
            if len(unheard := samples[max(given - start, 0) :]):
                yield unheard
            given = max(given, start + len(samples))
        short = _seconds(stream, stream.duration) - given / track.rate
        if short > _SHORT_OF_STATED_SECONDS and states_its_length(self._path, self._demuxer):
            raise damaged(name, f"{short:.2f} s of it are missing")

    def _runs(
        self, container: InputContainer, stream: AudioStream, track: Track, name: str
    ) -> Iterator[tuple[int, Samples]]:
        """Gather frames that follow each other, and yield each run with where it starts."""
        queue, as_floats = AudioFifo(), AudioResampler("flt")
        stray = _VORBIS_STRAY_SAMPLES if track.codec == "vorbis" else _STRAY_SECONDS * track.rate
        tick, start, due = _seconds(stream, track.rate), 0, None
        for frame in chain(_decoded(container, stream, name), [None]):
            place = due or 0
            if frame is not None and frame.pts is not None and self._origin is not None:
                stamped = round(frame.pts * tick - self._origin * track.rate)
                place = stamped if due is None or abs(stamped - due) > stray else due
            if frame is None or place != due or queue.samples >= min(BLOCK, 1.5 * track.rate):
                if (run := queue.read()) is not None:
                    samples = samples_of(as_floats.resample(run)[0])
                    if not np.isfinite(samples).all():
                        raise damaged(name, "some of its samples are not numbers")
                    yield start, samples
                start = place
            if frame is not None:
                frame.pts, due = None, place + frame.samples
                try:
                    queue.write(frame)
                except ValueError as error:
                    raise FramegateError(
                        f"{name} changes its sample rate or its channels at "
                        f"{place / track.rate:.2f} s. Encode all its parts alike."
                    ) from error

    def _describe(self, number: int, index: int) -> Track | None:
        name = self._name(number)
        with self._stream(index, name) as (container, stream):
            first = next(_decoded(container, stream, name), None)
        if first is None:
            return None
        if first.sample_rate not in _RATES or first.layout.nb_channels > MOST_CHANNELS:
            raise FramegateError(
                f"{name} has {first.layout.nb_channels} channels at {first.sample_rate} Hz. "
                f"framegate reads up to {MOST_CHANNELS}, at {_RATES[0]} to {_RATES[-1]} Hz."
            )
        channels = _channels_of(first.layout)
        with self._stream(index, name) as (container, stream):
            codec = stream.codec_context
            name_of_codec = codec.codec.canonical_name
            stated = first.sample_rate, channels, self._origin, _seconds(stream, 1), stream.duration
            digest = hashlib.sha256(repr(stated).encode() + (codec.extradata or b""))
            size, ticks, mp3_sizes, by_lame = 0, 0, set(), False
            for packet in container.demux(stream):
                digest.update(struct.pack("<qq", packet.pts or 0, packet.duration or 0))
                digest.update(memoryview(packet))
                digest.update(bytes(packet.get_sidedata("skip_samples")))
                size, ticks = size + packet.size, ticks + (packet.duration or 0)
                if name_of_codec == "mp3" and packet.size:
                    mp3_sizes.add(packet.size)
                    by_lame = by_lame or b"LAME" in bytes(packet)
            kilobits = round(size / 125 / _seconds(stream, ticks)) if ticks else 0
            return Track(
                name_of_codec,
                first.sample_rate,
                channels,
                digest.hexdigest(),
                kilobits,
                by_lame and len(mp3_sizes) <= 2,
            )

    @contextmanager
    def _stream(self, index: int, name: str) -> Iterator[tuple[InputContainer, AudioStream]]:
        with open_container(self._path, self._demuxer) as container, reading(name):
            stream = container.streams[index]
            assert isinstance(stream, AudioStream)
            if stream.codec_context is None:
                raise FramegateError(f"{name} uses a codec that FFmpeg cannot decode.")
            yield container, stream

    def _name(self, number: int) -> str:
        return f"sound track {number + 1} of {self._path}"


def _decoded(container: InputContainer, stream: AudioStream, name: str) -> Iterator[AudioFrame]:
    decoder, packets = stream.codec_context, 0
    decoder.options = {"err_detect": "explode+crccheck"}
    # FFmpeg marks the last packet of a WAV that was written to a pipe, whose length is left open.
    marks_damage = container.format.name != "wav"
    for packet in container.demux(stream):
        packets += bool(packet.size)
        if packet.is_corrupt and marks_damage:
            raise damaged(name, f"near {_seconds(stream, packet.pts):.2f} s")
        yield from decoder.decode(packet)
    if "mov" in container.format.name and packets < (listed := len(stream.index_entries)):
        raise damaged(name, f"it holds {packets} of its {listed} packets")


def _first_picture(container: InputContainer) -> float | None:
    """Return its timestamp in seconds. A file without pictures is played from its first sample."""
    videos = [
        each for each in container.streams.video if not each.disposition & Disposition.attached_pic
    ]
    if not videos:
        return None
    stream = max(videos, key=lambda each: bool(each.disposition & Disposition.default))
    shown = (each for each in container.demux(stream) if each.size and not each.is_discard)
    in_slots = container.format.name == "avi"
    stamps = ((each.dts if in_slots else each.pts) or 0 for each in shown)
    first = _seconds(stream, min(islice(stamps, _REORDERED_PICTURES), default=0))
    # FFmpeg 5 both states the delay of Opus in Matroska and delays the picture by it.
    doubled = any(abs(first - delay) <= 0.001 for delay in _opus_delays(container))
    return 0.0 if doubled and "matroska" in container.format.name else first


def _opus_delays(container: InputContainer) -> Iterator[float]:
    for stream in container.streams.audio:
        header = stream.codec_context.extradata if stream.codec_context else None
        if header and header.startswith(b"OpusHead"):
            yield int.from_bytes(header[10:12], "little") / 48000


def _channels_of(layout: AudioLayout) -> tuple[str, ...]:
    """A file that does not name its channels has the usual ones for their number."""
    names = tuple(channel.name for channel in layout.channels)
    if len(names) <= 2:
        return ("FL", "FR") if names[1:] else ("FC",)
    if len(set(names)) == len(names):
        return names
    usual = AudioLayout(f"{len(names)}c" if len(names) <= 8 else "hexadecagonal")
    return tuple(channel.name for channel in usual.channels)[: len(names)]


def _seconds(stream: av.stream.Stream, ticks: int | None) -> float:
    return (ticks or 0) * float(stream.time_base or 0)
