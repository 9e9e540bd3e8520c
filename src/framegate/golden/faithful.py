"""The kept clip of a visual scene, which is its reference and so may lose next to nothing."""

import io
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import av

from framegate.changes.visual import Tolerance, is_coded, visual_match
from framegate.errors import GoldenError
from framegate.files import as_a_file
from framegate.golden.capture import Capture, gate_digest
from framegate.golden.kept import kept, pixels_of
from framegate.golden.kept_encoder import KeptEncoder
from framegate.golden.record import KeptClip
from framegate.golden.reference import open_kept
from framegate.media.clip import Clip, Size
from framegate.threads import in_order

MAX_FAITHFUL_MB = 400
_QUANTISERS = (12, 6)  # of x264, the coarser first
_MOST_SHARE = 0.35  # of the visual match's limit that the copy's own error may take up
_WORTH_A_LOSS = 0.5  # of the lossless size


def faithful_clip(capture: Capture, keep_mb: float) -> tuple[KeptClip, bytes]:
    """Keep a video's own stream, or all pixels. Beyond `keep_mb`, a much smaller copy will do."""
    clip, encoder, most = capture.clip, KeptEncoder(capture.rate), MAX_FAITHFUL_MB * 1e6
    if clip.finished and (stream := _stream_of(clip.finished, most)) and _equals(stream, capture):
        return kept(stream, keep_mb, lossless=True)

    def encoded(quantiser: int, budget: float) -> bytes | None:
        with suppress(av.FFmpegError):  # such as a picture that is too large for the encoder
            while encoder.fits_rgb24 if quantiser else encoder.can_be_exact:
                if attempt := encoder.attempt(pixels_of(clip), quantiser, budget, in_rgb=True):
                    return attempt.content
        return None

    whole = encoded(0, most)
    for quantiser in _QUANTISERS if whole is None or len(whole) > keep_mb * 1e6 else ():
        if not (copy := encoded(quantiser, _WORTH_A_LOSS * len(whole) if whole else most)):
            break
        if _share_of_its_error(copy, capture) <= _MOST_SHARE:
            return kept(copy, keep_mb, lossless=False)
    if whole is None:
        raise GoldenError(
            "a visual match needs a faithful copy of the frames, and none fits in one video of "
            f"{MAX_FAITHFUL_MB} MB. Split the scene, or render it smaller and at one bit depth."
        )
    return kept(whole, keep_mb, lossless=True)


def _share_of_its_error(content: bytes, capture: Capture) -> float:
    digests = [""] * len(capture.digests), capture.digests
    with opened(content, capture.clip.size) as copy:
        tolerance = Tolerance(is_coded(capture.clip))
        return visual_match(copy, capture.clip, digests, tolerance, capture.ignore).worst[0]


@contextmanager
def opened(content: bytes, size: Size) -> Iterator[Clip]:
    with as_a_file("clip.mkv", content) as path:
        yield open_kept(path, size)


def _stream_of(video: Path, most: float) -> bytes | None:
    """Copy a video's first stream into Matroska, if that can hold it."""
    file = io.BytesIO()
    with suppress(av.FFmpegError, ValueError), av.open(video) as source:
        with av.open(file, "w", "matroska", container_options={"fflags": "+bitexact"}) as output:
            stream = output.add_stream_from_template(source.streams.video[0], opaque=True)
            for packet in source.demux(source.streams.video[0]):
                if file.tell() > most:
                    return None
                if packet.size:
                    packet.stream = stream
                    output.mux(packet)
        return file.getvalue()
    return None


def _equals(content: bytes, capture: Capture) -> bool:
    """A container may have cropped, turned or trimmed what its stream shows."""
    with opened(content, capture.clip.size) as copy:
        digests = in_order(
            lambda frame: gate_digest(frame.load(), capture.ignore), copy.frames(), copy.pixels
        )
        return list(digests) == capture.digests
