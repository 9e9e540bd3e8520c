"""Taking the samples out of FFmpeg's frames, without its colour conversions."""

import threading
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from av import VideoCodecContext, VideoFrame
from av.video.plane import VideoPlane
from av.video.reformatter import ColorRange, Interpolation, VideoReformatter
from numpy.typing import NDArray

from framegate.errors import FramegateError
from framegate.media.arrays import with_colour_channels
from framegate.model.spec import Matrix
from framegate.pixels.canonical import interleaved
from framegate.pixels.convert import to_rgb
from framegate.pixels.frame import Pixels
from framegate.pixels.planes import Plane, PlaneFormat, Planes

_MATRICES: dict[int, Matrix] = {1: "bt709", 4: "bt601", 5: "bt601", 6: "bt601", 9: "bt2020"}
_UNTAGGED = (0, 2, 3)  # "RGB" and "reserved" say no more about YUV planes than "unspecified"
# PyAV rewrites a frame's tags while converting it, and a held frame may load on two threads.
_reformatting = threading.Lock()
_EXACT = Interpolation.POINT | Interpolation.ACCURATE_RND | Interpolation.BITEXACT


def is_yuv(frame: VideoFrame) -> bool:
    return len(frame.format.components) >= 3 and not frame.format.is_rgb


def has_alpha(frame: VideoFrame) -> bool:
    return frame.format.has_palette or len(frame.format.components) in (2, 4)


class Tags(NamedTuple):
    """The colour tags of a frame or of its container, as FFmpeg numbers them."""

    matrix: int
    range: int
    transfer: int
    primaries: int

    @classmethod
    def of(cls, tagged: VideoFrame | VideoCodecContext) -> Tags:
        return cls(tagged.colorspace, tagged.color_range, tagged.color_trc, tagged.color_primaries)

    @property
    def name_a_matrix(self) -> bool:
        return self.matrix not in _UNTAGGED

    def completed_by(self, other: Tags) -> Tags:
        return Tags(
            self.matrix if self.name_a_matrix else other.matrix,
            self.range or other.range,
            other.transfer if self.transfer in _UNTAGGED else self.transfer,
            other.primaries if self.primaries in _UNTAGGED else self.primaries,
        )


def plane_format_of(frame: VideoFrame, name: object, tags: Tags | None = None) -> PlaneFormat:
    """Return how players read a YUV frame: by its tags, or else by a guess from its size."""
    tags = tags or Tags.of(frame)
    if tags.name_a_matrix and tags.matrix not in _MATRICES:
        raise FramegateError(
            f"{name} is tagged with colour matrix {tags.matrix} of H.273, which framegate "
            "cannot convert. Encode it as BT.709, BT.601 or BT.2020."
        )
    guess: Matrix = "bt709" if frame.height >= 720 or frame.width >= 1280 else "bt601"
    return PlaneFormat(
        matrix=_MATRICES.get(tags.matrix, guess),
        full_range=tags.range == ColorRange.JPEG or frame.format.name.startswith("yuvj"),
        depth=_depth(frame),
        shift_x=int(frame.format.chroma_width(4) < 4),
        shift_y=int(frame.format.chroma_height(4) < 4),
    )


def planes_of(frame: VideoFrame, plane_format: PlaneFormat) -> Planes:
    """Return a YUV frame's planes, which share its memory where their rows have no padding."""
    if len(frame.planes) < 3:
        frame = _repacked(frame, pix_fmt_of(plane_format))
    y, cb, cr = (_samples(frame, index) for index in range(3))
    for axis, of_four in enumerate((frame.format.chroma_height(4), frame.format.chroma_width(4))):
        if of_four == 1:  # 4:1:1 and 4:1:0 are handed on as 4:2:2 and 4:2:0
            doubled = np.arange(-(-y.shape[axis] // 2)) // 2
            cb, cr = cb.take(doubled, axis), cr.take(doubled, axis)
    return Planes(y, cb, cr, plane_format)


def at_depth(planes: Planes, plane_format: PlaneFormat) -> Planes:
    """Return planes with their samples cut to the depth of `plane_format`."""
    if not (dropped := planes.format.depth - plane_format.depth):
        return planes
    return Planes(planes.y >> dropped, planes.cb >> dropped, planes.cr >> dropped, plane_format)


def pixels_of(frame: VideoFrame, plane_format: PlaneFormat) -> Pixels:
    """Return RGB and grey frames exactly, and YUV frames as players show them."""
    depth, channels = _depth(frame), len(frame.format.components)
    if is_yuv(frame):
        rgb = to_rgb(planes_of(frame, plane_format))
        if len(frame.planes) < 4:
            return rgb
        return np.dstack([rgb, _rescaled(_samples(frame, 3), depth, np.uint8)])
    if len(frame.planes) == channels and depth >= 8:
        planes = [_samples(frame, component.plane) for component in frame.format.components]
        samples = _rescaled(interleaved(planes), depth, np.uint8 if depth == 8 else np.uint16)
        limited_grey = channels == 1 and frame.color_range == ColorRange.MPEG
        return with_colour_channels(_expanded(samples) if limited_grey else samples)
    packed = [["rgb24", "rgba"], ["rgb48le", "rgba64le"]][depth > 8][has_alpha(frame)]
    return np.array(_repacked(frame, packed).to_ndarray(), order="C")


def frame_of(planes: Planes, index: int, tick: Fraction) -> VideoFrame:
    """Copy planes into a frame for FFmpeg, shown at `index` ticks."""
    height, width = planes.y.shape
    frame = VideoFrame(width, height, pix_fmt_of(planes.format))
    for target, samples in zip(frame.planes, (planes.y, planes.cb, planes.cr), strict=True):
        view_of(target, samples.dtype.str)[:] = samples
    frame.pts, frame.time_base = index, tick
    return frame


def pix_fmt_of(plane_format: PlaneFormat) -> str:
    """Return FFmpeg's name for planar YUV of this format."""
    chroma = [["444", "422"], ["440", "420"]][plane_format.shift_y][plane_format.shift_x]
    return f"yuv{chroma}p" + (f"{plane_format.depth}le" if plane_format.depth > 8 else "")


def view_of(plane: VideoPlane, dtype: str = "u1") -> Plane:
    """Return a plane's own memory, without the padding at the end of each row."""
    strides = (plane.line_size, np.dtype(dtype).itemsize)
    return np.ndarray((plane.height, plane.width), dtype, memoryview(plane), strides=strides)


def _samples(frame: VideoFrame, index: int) -> Plane:
    stored = "u1" if _depth(frame) <= 8 else ">u2" if frame.format.is_big_endian else "<u2"
    view = view_of(frame.planes[index], stored)
    return np.require(view, view.dtype.newbyteorder("="), ("C", "W"))


def _depth(frame: VideoFrame) -> int:
    return max(component.bits for component in frame.format.components)


def _repacked(frame: VideoFrame, pixel_format: str) -> VideoFrame:
    with _reformatting:
        reformatter = VideoReformatter()
        return reformatter.reformat(frame, format=pixel_format, interpolation=_EXACT, threads=1)


def _rescaled(samples: NDArray[Any], depth: int, dtype: type[np.integer]) -> NDArray[Any]:
    old, new = 2**depth - 1, np.iinfo(dtype).max
    if old == new:
        return samples
    return np.asarray((samples.astype(np.uint32) * new + old // 2) // old, dtype)


def _expanded(limited: NDArray[Any]) -> NDArray[Any]:
    white = np.iinfo(limited.dtype).max
    full = (limited.astype(np.int32) - 16 * (white // 255)) * 255
    return np.asarray(((full + 109) // 219).clip(0, white), limited.dtype)
