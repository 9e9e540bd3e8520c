"""Decoding a video file. Damage is an error, never a shorter clip."""

import hashlib
import struct
from collections import deque
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from fractions import Fraction
from itertools import chain
from pathlib import Path
from typing import Any, cast

import av
from av import VideoCodecContext, VideoFrame, VideoStream
from av.container import InputContainer
from av.stream import Disposition

from framegate.errors import FramegateError
from framegate.media import unpack
from framegate.media.containers import checked_demuxer, has_index_last
from framegate.media.formats import damaged
from framegate.media.info import (
    FINEST_DEPTH,
    EncoderStatement,
    Mp4Layout,
    Picture,
    VideoInfo,
    statement_in,
)
from framegate.model.notation import MAX_SIDE, Box, Colour, check_count, check_size
from framegate.pixels.canonical import alpha_of, flatten
from framegate.pixels.convert import to_planes
from framegate.pixels.crop import cropped
from framegate.pixels.planes import Plane, PlaneFormat, Planes

_RGB_AS_PLANES = PlaneFormat(shift_x=0, shift_y=0)
_LONGEST_AUDIO_WARM_UP = 1105  # samples, in MP3; AAC takes 1024 and Opus 312
_SHORTEST_GIF_DELAY, _SLOWED_GIF_DELAY = Fraction(2, 100), Fraction(1, 10)  # in every browser


@contextmanager
def open_video(
    path: Path, matte: Colour = (0, 0, 0), *, first_stream: bool = False
) -> Iterator[Video]:
    """Open a local video. Pictures with alpha are flattened on `matte`."""
    with open_container(path) as container:
        stream = picture_stream(container, path, first=first_stream)
        with closing(Video(path, container, stream, matte)) as video:
            yield video


@contextmanager
def open_container(path: Path, demuxer: str | None = None) -> Iterator[InputContainer]:
    demuxer = demuxer or checked_demuxer(path)
    with reading(path):
        container = av.open(
            f"file:{path.absolute()}",
            format=demuxer,
            # Probing must not decode before the size is checked. MPEG-4 part 2 alone needs it to
            # state a size, and cannot pass the limit.
            container_options={"protocol_whitelist": "file", "codec_whitelist": "mpeg4"},
        )
    with closing(container):
        yield container


class Video:
    """One pass over a video, through either `pictures` or `frames`."""

    def __init__(
        self, path: Path, container: InputContainer, stream: VideoStream, matte: Colour
    ) -> None:
        self.file_bytes = path.stat().st_size
        self.stream_bytes = 0
        self.stream_sha256 = ""
        self._path, self._container, self._matte = path, container, matte
        self._stream, self._statement = stream, EncoderStatement()
        self._slots: deque[int] = deque()
        container_tags = unpack.Tags.of(stream.codec_context)  # decoding overwrites them
        decoded = self._decode()
        first = next(decoded, None)
        if first is None:
            raise damaged(path, "it holds no picture")
        check_size(first.width, first.height, str(path))
        yuv = unpack.is_yuv(first)
        self.stored_format = unpack.plane_format_of(first, path) if yuv else _RGB_AS_PLANES
        self._planar = yuv and not unpack.has_alpha(first)
        self._stored_size, self._window = (first.width, first.height), _window(stream, first)
        tags = _tags_for_players(first, container_tags, stream)
        self._played_format = unpack.plane_format_of(first, path, tags) if yuv else _RGB_AS_PLANES
        self.info = self._describe(first, tags)
        self._frames: Iterator[VideoFrame] = chain([first], decoded)

    def close(self) -> None:
        """Free the decoder's pictures now. A pass that is left halfway refers back to its video."""
        self._frames = iter(())

    def frames(self) -> Iterator[VideoFrame]:
        """Yield FFmpeg's own frames, for `unpack`."""
        for index, frame in enumerate(self._frames):
            check_count(index + 1, str(self._path))
            if self._changes_form(frame):
                raise FramegateError(
                    f"{self._path} changes its size or colour format at frame {index}. "
                    "Encode all its parts alike."
                )
            yield frame

    def pictures(self) -> Iterator[Picture]:
        """Yield what players show, and when."""
        container, tick, end = self._container.format.name, self.info.tick, Fraction(0)
        for frame in self.frames():
            time = None if frame.pts is None else frame.pts * tick
            duration = frame.duration * tick if container in ("gif", "apng") else None
            if container == "avi":  # it has no times but a slot for each frame, which may be empty
                time = self._slots.popleft() * tick if self._slots else None
            elif container == "gif" and duration is not None:
                duration = _SLOWED_GIF_DELAY if duration < _SHORTEST_GIF_DELAY else duration
                time, end = end, end + duration
            planes, alpha = self._samples_of(frame)
            yield Picture(planes, time, alpha, duration)

    def count_pictures(self) -> int:
        """Count the packets that are shown, without decoding them or disturbing the pass."""
        with open_container(self._path) as container, reading(self._path):
            packets = container.demux(container.streams[self._stream.index])
            return sum(bool(packet.size) and not packet.is_discard for packet in packets)

    def _samples_of(self, frame: VideoFrame) -> tuple[Planes, Plane | None]:
        if self._planar:
            planes = unpack.at_depth(unpack.planes_of(frame, self._played_format), self.info.format)
            return cropped(planes, self._window) if self._window else planes, None
        pixels = unpack.pixels_of(frame, self._played_format)
        if self._window:
            x, y, width, height = self._window
            pixels = pixels[y : y + height, x : x + width]
        return to_planes(flatten(pixels, self._matte), self.info.format), alpha_of(pixels)

    def _changes_form(self, frame: VideoFrame) -> bool:
        if (frame.width, frame.height) != self._stored_size:
            return True
        if not unpack.is_yuv(frame):
            return self.info.colour != "rgb"
        return unpack.plane_format_of(frame, self._path) != self.stored_format

    def _decode(self) -> Iterator[VideoFrame]:
        digest, packets = hashlib.sha256(), 0
        with reading(self._path):
            decoder = _strict_decoder(self._stream)
            for packet in self._container.demux(self._stream):
                if packet.size:
                    if not packets:
                        self._statement = statement_in((decoder.extradata or b"") + bytes(packet))
                    packets += 1
                    if self._container.format.name == "avi":
                        self._slots.append(packet.dts or 0)
                    self.stream_bytes += packet.size
                    digest.update(memoryview(packet))
                frames = decoder.decode(packet)
                if packet.is_corrupt or any(frame.is_corrupt for frame in frames):
                    raise damaged(self._path, f"near frame {packets - 1}")
                yield from frames
        if packets < (listed := len(self._stream.index_entries)):
            raise damaged(self._path, f"it holds {packets} of its {listed} frames")
        self.stream_sha256 = digest.hexdigest()

    def _describe(self, first: VideoFrame, tags: unpack.Tags) -> VideoInfo:
        stream, played = self._stream, self._played_format
        rotation, mirrored = _orientation(first)
        codec = stream.codec_context.codec.canonical_name
        matroska = "matroska" in self._container.format.name
        return VideoInfo(
            size=self._window[2:] if self._window else self._stored_size,
            format=replace(played, depth=min(played.depth, FINEST_DEPTH))
            if self._planar
            else PlaneFormat(played.matrix, played.full_range, 8, 0, 0),
            colour=("tagged" if tags.name_a_matrix else "untagged")
            if unpack.is_yuv(first)
            else "rgb",
            rotation=rotation,
            mirrored=mirrored,
            pixel_aspect=_pixel_aspect(stream),
            rate=_fraction(stream.guessed_rate or stream.average_rate),
            rate_is_stated=matroska,
            tick=_fraction(stream.time_base) or Fraction(0),
            audio_lead=_audio_lead(self._container) if matroska else Fraction(0),
            encoder_build=self._statement.build or _tag(stream, "encoder"),
            encoder_threads=self._statement.threads,
            settings=self._statement.options | {"codec": codec, "pix_fmt": first.format.name},
            file_bytes=self.file_bytes,
            cropped_from=self._stored_size if self._window else None,
            transfer=tags.transfer,
            primaries=tags.primaries,
            # FFmpeg also calls a PNG interlaced that is merely stored in Adam7 order.
            interlaced=first.interlaced_frame and codec not in ("png", "apng"),
            mp4=self._layout() if "mov" in self._container.format.name else None,
        )

    def _layout(self) -> Mp4Layout:
        sounds = (each.codec_context for each in self._container.streams.audio)
        names = tuple(sound.codec.canonical_name for sound in sounds if sound)
        hevc = self._stream.codec_context.codec.canonical_name == "hevc"
        hev1 = hevc and self._stream.codec_context.codec_tag == "hev1"
        return Mp4Layout(hev1, names, has_index_last(self._path))


@contextmanager
def reading(path: Path | str) -> Iterator[None]:
    try:
        yield
    except av.FFmpegError as error:
        raise damaged(path, error.strerror) from error


def picture_stream(container: InputContainer, path: Path, *, first: bool = False) -> VideoStream:
    """Return the stream that players show, or else the `first` one."""
    streams = list(container.streams.video)
    if not first:
        streams.sort(key=lambda stream: not stream.disposition & Disposition.default)
    for stream in streams:
        if stream.disposition & Disposition.attached_pic:
            continue
        if stream.codec_context is None:
            raise FramegateError(f"{path} uses a codec that FFmpeg cannot decode.")
        width, height = stream.codec_context.width, stream.codec_context.height
        if not width * height:
            raise damaged(path, f"it states no size within {MAX_SIDE:,} pixels a side")
        check_size(width, height, str(path))
        if container.format.name != "avi":  # one that was written to a pipe claims any length
            check_count(stream.frames, str(path))
        return stream
    raise FramegateError(f"{path} holds no video stream.")


def _strict_decoder(stream: VideoStream) -> VideoCodecContext:
    decoder = stream.codec_context
    if _tag(stream, "alpha_mode") == "1" and decoder.name in ("vp8", "vp9"):
        # FFmpeg's own decoders drop the alpha of a WebM.
        library = {"vp8": "libvpx", "vp9": "libvpx-vp9"}[decoder.name]
        decoder = cast(VideoCodecContext, VideoCodecContext.create(library, "r"))
    decoder.options = {"err_detect": "explode+crccheck"}
    decoder.thread_count = 1  # threads swallow decoding errors
    return decoder


def _tags_for_players(
    frame: VideoFrame, container: unpack.Tags, stream: VideoStream
) -> unpack.Tags:
    """A stream's own tags come first. VP8 has none, though its decoder always reports BT.601."""
    own = unpack.Tags.of(frame)
    vp8 = stream.codec_context.codec.canonical_name == "vp8"
    return container.completed_by(own) if vp8 else own.completed_by(container)


def _window(stream: VideoStream, frame: VideoFrame) -> Box | None:
    """Return the part of the picture that the container crops to."""
    stated = stream.codec_context.coded_side_data.get("frame_cropping", bytes(16))
    top, bottom, left, right = struct.unpack_from("<4I", stated)
    width, height = frame.width - left - right, frame.height - top - bottom
    return (left, top, width, height) if any(stated) and min(width, height) > 0 else None


def _pixel_aspect(stream: VideoStream) -> Fraction:
    """The container and the stream's header each state one, and players differ in which wins."""
    stated = map(_fraction, (stream.sample_aspect_ratio, stream.codec_context.sample_aspect_ratio))
    return next((aspect for aspect in stated if aspect and aspect != 1), Fraction(1))


def _fraction(rational: Any) -> Fraction | None:
    """PyAV has a type of its own for these, which only looks like a Fraction."""
    return Fraction(rational.numerator, rational.denominator) if rational else None


def _tag(stream: VideoStream, key: str) -> str | None:
    values = (value for name, value in stream.metadata.items() if name.lower() == key)
    return next((value.encode(errors="replace").decode() for value in values), None)


def _orientation(frame: VideoFrame) -> tuple[int, bool]:
    matrix = frame.side_data.get("DISPLAYMATRIX")
    if matrix is None:
        return 0, False
    a, b, _, c, d = struct.unpack_from("=5i", bytes(matrix))
    if a * d == b * c:  # it would leave no picture, so players ignore it
        return 0, False
    mirrored = a * d < b * c
    return (180 - frame.rotation if mirrored else frame.rotation) % 360, mirrored


def _audio_lead(container: InputContainer) -> Fraction:
    """Matroska has no negative times, so muxers delay the picture by the sound's warm-up."""
    rates = [
        stream.codec_context.sample_rate
        for stream in container.streams.audio
        if stream.codec_context
    ]
    if not any(rates):
        return Fraction(0)
    return Fraction(_LONGEST_AUDIO_WARM_UP, min(filter(None, rates)))
