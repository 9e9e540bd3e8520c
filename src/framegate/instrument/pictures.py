"""The pictures that the review page shows."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np

from framegate.errors import GoldenError
from framegate.golden.capture import Capture
from framegate.golden.gate import change_between, goldens_of
from framegate.instrument.cache import BlessedPixels
from framegate.media.stills import encode_png
from framegate.model.exhibits import ChangedPicture, WorstFrame
from framegate.model.row import FrameChange, GoldenReport
from framegate.pixels.convert import to_rgb
from framegate.pixels.frame import Pixels
from framegate.pixels.pair import Pair
from framegate.pixels.planes import Planes

_CROP = (320, 180)
_BLOCK = 16
_SHOWN_OF_EACH_KIND = 3


def worst_frame(pair: Pair) -> WorstFrame:
    """Crop the source and the delivery around the block whose luma is most damaged."""
    assert pair.rgb is not None and pair.reference and pair.delivered
    planes, (height, width) = pair.delivered, pair.delivered.y.shape
    errors = np.abs(np.subtract(planes.y, pair.reference.y, dtype=np.int16))
    bands = np.add.reduceat(errors, range(0, width, _BLOCK), axis=1, dtype=np.int32)
    blocks = np.add.reduceat(bands, range(0, height, _BLOCK), axis=0)
    row, column = divmod(int(blocks.argmax()), blocks.shape[1])
    (x, across), (y, down) = _span(column, _CROP[0], width), _span(row, _CROP[1], height)
    shift_x, shift_y = planes.format.shift_x, planes.format.shift_y
    window = np.s_[y : y + down, x : x + across]
    chroma = np.s_[
        y >> shift_y : -(-(y + down) >> shift_y), x >> shift_x : -(-(x + across) >> shift_x)
    ]
    crop = Planes(
        planes.y[window].copy(), planes.cb[chroma].copy(), planes.cr[chroma].copy(), planes.format
    )
    return WorstFrame(pair.index, (x, y, across, down), _png(pair.rgb[window]), _png(to_rgb(crop)))


def changed_pictures(capture: Capture, report: GoldenReport, root: Path) -> list[ChangedPicture]:
    """Show some changed frames that are pinned, and some that are not."""
    if not report.changed_frames:
        return []
    pinned = [index for index in report.changed_frames if index in report.pinned]
    others = [index for index in report.changed_frames if index not in report.pinned]
    shown = sorted(spread(pinned, _SHOWN_OF_EACH_KIND) + spread(others, _SHOWN_OF_EACH_KIND))
    today, pictures = capture.pictures(shown), []
    for index in shown:
        before = next(_blessed(capture, index, root), None)
        _, after = next(today, (index, None))
        change = None
        if before is not None and after is not None:
            change = change_between(index, before, after, capture)
        if before is not None or after is not None:
            pictures.append(changed_picture(index, index in pinned, before, after, change))
    return pictures


def changed_picture(
    index: int,
    pinned: bool,
    before: Pixels | None,
    after: Pixels | None,
    change: FrameChange | None,
) -> ChangedPicture:
    old, new = (None if pixels is None else _png(pixels) for pixels in (before, after))
    return ChangedPicture(index, pinned, old, new, change)


def spread(indices: list[int], most: int) -> list[int]:
    """Pick at most `most`, evenly from the first to the last."""
    if len(indices) <= most:
        return indices
    return [indices[step * (len(indices) - 1) // (most - 1)] for step in range(most)]


def _png(pixels: Pixels) -> bytes:
    return encode_png(np.ascontiguousarray(pixels), fast=True)


def _span(block: int, most: int, whole: int) -> tuple[int, int]:
    """Centre a crop on a block. It starts on an even sample, where chroma does too."""
    length = min(most, whole)
    start = min(max(block * _BLOCK + (_BLOCK - length) // 2, 0), whole - length)
    return start // 2 * 2, length


def _blessed(capture: Capture, index: int, root: Path) -> Iterator[Pixels]:
    goldens = goldens_of(capture, root)
    with suppress(GoldenError):
        if record := goldens.record():
            yield from (goldens.picture(record, pin) for pin in record.pinned if pin.index == index)
            for digest in record.frame_sha256[index : index + 1]:
                if (pixels := BlessedPixels(root).get(digest)) is not None:
                    yield pixels
