"""framegate's own x264 encode, pinned so that it gives the same bytes on every machine."""

import hashlib
import tempfile
from collections import deque
from collections.abc import Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from fractions import Fraction
from itertools import chain, count, repeat
from pathlib import Path
from typing import Self

import av
from av import Packet, VideoCodecContext, VideoFrame, VideoStream

from framegate.errors import FramegateError
from framegate.media.info import Picture, VideoInfo, statement_in
from framegate.media.unpack import frame_of, pix_fmt_of, planes_of
from framegate.pixels.planes import PlaneFormat, Planes
from framegate.tuning import release_freed_memory

_BT709 = _LIMITED = 1
_FRAMES_QUEUED = 2  # enough that x264 never waits for the caller
# x264's aligned blocks leave gaps in the heap, and passing frames would touch them all in time.
_FRAMES_BETWEEN_RELEASES, _LARGE = 4, 1_000_000  # the latter in pixels


def x264_argv(crf: int) -> list[str]:
    """Return the encoder's settings as arguments of the ffmpeg command."""
    flags = {"threads": "1", **_x264_options(crf, {})}
    flags |= dict.fromkeys(("colorspace", "color_primaries", "color_trc"), "bt709")
    flags |= {"color_range": "tv"}
    return [word for flag, value in flags.items() for word in (f"-{flag}", value)]


def _x264_options(crf: int, extra_params: Mapping[str, object]) -> dict[str, str]:
    params = {"cpu-independent": 1, **extra_params}
    joined = ":".join(f"{key}={value}" for key, value in params.items())
    return {"crf": str(crf), "preset": "medium", "x264-params": joined}


class OwnEncode:
    """Encodes planes and decodes them again as a stream. It is always tagged BT.709 limited.

    `info` gains the encoder's build and settings with the first picture.
    """

    def __init__(
        self,
        size: tuple[int, int],
        rate: Fraction,
        crf: int = 23,
        x264_params: Mapping[str, object] | None = None,
    ) -> None:
        shift = 0 if size[0] % 2 or size[1] % 2 else 1  # x264's 4:2:0 needs even sides
        self.plane_format = PlaneFormat(shift_x=shift, shift_y=shift)
        self.info = VideoInfo(size, self.plane_format, rate=rate)
        self.stream_bytes = self.file_bytes = 0
        self.stream_sha256 = ""
        self._rate = rate
        self._pix_fmt = pix_fmt_of(self.plane_format)
        self._options = _x264_options(crf, x264_params or {})

    def __enter__(self) -> Self:
        with ExitStack() as stack, _encoding():
            folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="framegate-"))
            self.path = Path(folder) / "encode.mp4"
            self._output = av.open(str(self.path), "w", container_options={"fflags": "+bitexact"})
            stack.callback(self._abandon_output)
            self._stream = self._add_stream()
            self._x264 = ThreadPoolExecutor(1, "x264")
            stack.callback(self._x264.shutdown, cancel_futures=True)
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def round_trip(self, planes: Iterator[Planes]) -> Iterator[Picture]:
        """Yield the decoded pictures, some fifty frames behind the `planes` taken.

        Only x264 runs on another thread: `planes` is advanced on the caller's.
        """
        decoder = VideoCodecContext.create("h264", "r")
        decoder.extradata = self._stream.codec_context.extradata
        decoder.thread_count = 1
        packets = self._packets(planes)
        frames = chain.from_iterable(map(decoder.decode, chain(packets, [None])))
        for index, frame in enumerate(frames):
            if index % _FRAMES_BETWEEN_RELEASES == 0 and frame.width * frame.height > _LARGE:
                release_freed_memory()
            yield Picture(planes_of(frame, self.plane_format), index / self._rate)
        self._weigh_file()

    def _add_stream(self) -> VideoStream:
        stream = self._output.add_stream("libx264", self._rate, dict(self._options))
        assert isinstance(stream, VideoStream)
        codec = stream.codec_context
        codec.width, codec.height = self.info.size
        codec.pix_fmt = self._pix_fmt
        codec.thread_count = 1
        codec.colorspace = codec.color_primaries = codec.color_trc = _BT709
        codec.color_range = _LIMITED
        self._output.start_encoding()
        return stream

    def _packets(self, planes: Iterator[Planes]) -> Iterator[Packet[VideoStream]]:
        queued: deque[Future[list[Packet[VideoStream]]]] = deque()
        for frame in chain(map(frame_of, planes, count(), repeat(1 / self._rate)), [None]):
            queued.append(self._x264.submit(self._encode, frame))
            while len(queued) > (0 if frame is None else _FRAMES_QUEUED):
                yield from queued.popleft().result()

    def _encode(self, frame: VideoFrame | None) -> list[Packet[VideoStream]]:
        with _encoding():
            packets = self._stream.encode(frame)
            if packets and self.info.encoder_build is None:
                self._read_statement(bytes(packets[0]))
            self._output.mux(packets)
        return packets

    def _read_statement(self, first_packet: bytes) -> None:
        statement = statement_in(first_packet)
        self.info = replace(
            self.info,
            encoder_build=statement.build,
            encoder_threads=statement.threads,
            settings=statement.options | {"codec": "h264", "pix_fmt": self._pix_fmt},
        )

    def _weigh_file(self) -> None:
        """Read the packets back: the muxer reframes them, and users' videos are weighed so."""
        digest = hashlib.sha256()
        with _encoding():
            self._output.close()
            with av.open(str(self.path)) as written:
                for packet in written.demux():
                    digest.update(bytes(packet))
                    self.stream_bytes += packet.size
        self.stream_sha256 = digest.hexdigest()
        self.file_bytes = self.path.stat().st_size
        self.info = replace(self.info, file_bytes=self.file_bytes)

    def _abandon_output(self) -> None:
        with suppress(av.FFmpegError):  # whatever interrupted the encode is the error to report
            self._output.close()


@contextmanager
def _encoding() -> Iterator[None]:
    try:
        yield
    except (av.FFmpegError, OSError) as error:
        raise FramegateError(
            f"cannot encode the clip in {tempfile.gettempdir()}: {error.strerror}."
        ) from error
