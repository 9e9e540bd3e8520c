"""Whether a delivery is worse than the blessed one. docs/baseline.md derives the margins."""

import math
import operator
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from framegate.model.delivery import (
    BLOCK,
    TILES,
    Delivered,
    DeliveryChange,
    Quality,
)
from framegate.model.notation import Box
from framegate.model.wording import first_few, named_frames, shown

Cells = NDArray[np.float64]  # periods × rows × columns of tiles
Chosen = NDArray[np.bool_]

MARGIN_DB = 1.0
SLICED_MARGIN_DB = 2.0  # x264's sliced threads cut each picture in as many parts as there are cores
EDITED_MARGIN_DB = 3.0  # an encoder shares its bits out anew when a part of the picture changes
CRF_RISE = 3

_OWN_ENCODE_MARGINS_DB = {"h264": 6.0, "hevc": 9.0}  # the less like x264, the rougher the yardstick
_PLANE_MARGINS = 2  # one plane may lose this many margins, since encoders trade between planes
_UNSEEN = 0.25  # code values; an error this small counts for as much as none
_BLOCK_SLACK = (3.0, 14.0)  # code values, from the finest encode to the coarsest
_CELL_SLACK = (2.0, 4.0)  # with the same picture, and with an edited one
_QUANTISERS, _BUDGETS = ("crf", "qp"), ("bitrate", "vbv_maxrate", "vbv-maxrate")
_COARSER = "the video is encoded more coarsely than the blessed one"
_WHOLE, _REGION = "whole_picture_error", "worst_region_error"


def shows_the_same(blessed: Quality | None, today: Quality | None) -> bool:
    """Tell whether two deliveries were made from equal frames, without the frames' digests."""
    return bool(blessed and today and blessed.source_checksums == today.source_checksums)


def own_encode_margin_db(codec: str) -> float:
    return _OWN_ENCODE_MARGINS_DB.get(codec, 12.0)


def decibels(before: float, after: float) -> float:
    """Return by how much the second error is the greater."""
    return 10 * math.log10((after**2 + _UNSEEN**2) / (before**2 + _UNSEEN**2))


class Weighing:
    """Two qualities, compared wherever they can be."""

    def __init__(self, blessed: Delivered, today: Delivered, *, same_picture: bool) -> None:
        self._blessed, self._today = blessed, today
        self.same_picture = same_picture or shows_the_same(blessed.quality, today.quality)
        self._cells = self._comparable_cells()
        sliced = any(each.settings.get("sliced_threads") for each in (blessed, today))
        self._margin = SLICED_MARGIN_DB if sliced else MARGIN_DB
        if not self.same_picture:
            self._margin = EDITED_MARGIN_DB

    def loss_db(self) -> float | None:
        old, new = self._blessed.quality, self._today.quality
        if not (old and new and self._cells is not None):
            return None
        # An accepted fault's error would drown all other loss.
        sound = self._cells & ~self._under_faults(new)
        chosen = sound if sound.any() else self._cells
        errors = (_grid(each.cell_errors)[: len(chosen)][chosen] for each in (old, new))
        return decibels(*(math.sqrt(np.mean(each**2)) for each in errors))

    def clearly_better(self) -> bool:
        return self.same_picture and (self.loss_db() or 0) < -self._margin

    def losses(self) -> list[DeliveryChange]:
        """Name the loss of the whole or, if there is none, that of the worst region."""
        if not (self._blessed.quality and self._today.quality):
            # A video without frames cannot be measured, but it may say that it is coarser.
            told = f"{_COARSER}{self._changed_settings()}"
            return [DeliveryChange(_WHOLE, told, True)] if self._asks_for_less() else []
        if how := self._loss_of_the_whole(self._blessed.quality, self._today.quality):
            loss = DeliveryChange(_WHOLE, f"{how}{self._changed_settings()}", True)
            return [loss]
        return list(self._worst_region(self._blessed.quality, self._today.quality))

    def _loss_of_the_whole(self, old: Quality, new: Quality) -> str | None:
        loss, margin = self.loss_db(), self._margin
        where = "" if self.same_picture else " in the parts of the picture that did not change"
        if loss is not None and loss > margin:
            return f"the video is {loss:.1f} dB worse than the blessed one{where}"
        for plane in (
            old.planes.keys() & new.planes.keys() if self.same_picture and loss is not None else ()
        ):
            if (own := decibels(old.planes[plane], new.planes[plane])) > _PLANE_MARGINS * margin:
                return f"the video's {plane} is {own:.1f} dB worse than the blessed one's"
        if self._asks_for_less() and not self.clearly_better():
            return _COARSER
        before, now = self._blessed.db_behind_own_encode, self._today.db_behind_own_encode
        if (self.same_picture and loss is not None) or before is None or now is None:
            return None
        behind = f"the video is {now - before:.0f} dB worse than the blessed one was"
        too_far = now - before > own_encode_margin_db(self._today.form.get("codec", ""))
        return f"allowing for the changed picture, {behind}" if too_far else None

    def _asks_for_less(self) -> bool:
        """Grain hides a higher CRF from the measure, and a new picture hides anything."""
        old, new = self._blessed.settings, self._today.settings
        numbers = {
            key: (before, after)
            for key in (*_QUANTISERS, *_BUDGETS)
            if isinstance(before := old.get(key), int | float)
            and isinstance(after := new.get(key), int | float)
        }
        if old.get("codec") != new.get("codec"):
            return False
        if self.same_picture:
            return any(
                new - old >= CRF_RISE for key, (old, new) in numbers.items() if key in _QUANTISERS
            )
        return any(
            new > old if key in _QUANTISERS else 0 < new < old
            for key, (old, new) in numbers.items()
        )

    def _worst_region(self, old: Quality, new: Quality) -> Iterator[DeliveryChange]:
        if (cells := self._cells) is None:
            return
        blocks, errors = (
            [_grid(lines)[: len(cells)] for lines in both]
            for both in ((old.worst_blocks, new.worst_blocks), (old.cell_errors, new.cell_errors))
        )
        # A coarse encoder leaves its stray blocks elsewhere with every change of threads.
        least, most = _BLOCK_SLACK
        slack = min(least + blocks[0].max() / 2, most) if self.same_picture else most
        excess = np.maximum(
            blocks[1] / (2 * blocks[0] + slack),
            errors[1] / (2 * errors[0] + _CELL_SLACK[not self.same_picture]),
        )
        if not (worse := cells & (excess > 1)).any():
            return
        worst = np.unravel_index(np.argmax(excess * worse), excess.shape)
        periods, rows, columns = np.nonzero(worse)
        x, y, width, height = box = self._box(rows, columns)
        count = self._today.times[-1][0]
        spans = (
            range(at * new.period, min((at + 1) * new.period, count))
            for at in set(periods.tolist())
        )
        frames = sorted(frame for span in spans for frame in span)
        detail = (
            f"a part of the video is worse than in the blessed one, within {width}×{height} at "
            f"({x}, {y}) in {named_frames(frames)}: it is off by {blocks[1][worst]:g} code values, "
            f"where it was off by {blocks[0][worst]:g}{self._changed_settings()}"
        )
        yield DeliveryChange(_REGION, detail, True, frames, box)

    def _comparable_cells(self) -> Chosen | None:
        """Choose the cells that show what they showed, provided that most do."""
        old, new = self._blessed.quality, self._today.quality
        sizes = {each.form.get("size") for each in (self._blessed, self._today)}
        if not (old and new and old.period == new.period and len(sizes) == 1):
            return None
        words = (" ".join(each.source_checksums).split() for each in (old, new))
        same = np.reshape(list(map(operator.eq, *words, strict=False)), (-1, *TILES))
        if self.same_picture:
            return np.ones_like(same)
        return same if same.mean() > 0.5 else None

    def _under_faults(self, quality: Quality) -> Chosen:
        assert self._cells is not None
        under = np.zeros_like(self._cells)
        across, down = self._edges()
        for fault in self._today.faults:
            if fault.box or fault.kind in ("frame_repeated", "frame_mismatch", "frames_reordered"):
                x, y, width, height = fault.box or (0, 0, across[-1], down[-1])
                rows = (down[:-1] < y + height) & (down[1:] > y)
                columns = (across[:-1] < x + width) & (across[1:] > x)
                periods = {frame // quality.period for frame in fault.frames}
                chosen = [at for at in range(len(under)) if at in periods or not periods]
                under[chosen] |= np.outer(rows, columns)
        return under

    def _edges(self) -> list[NDArray[np.int64]]:
        """Return where the tiles begin and end, across and down."""
        sides = map(int, self._today.form["size"].split("×"))
        return [
            np.minimum(
                np.ceil(np.arange(tiles + 1) * -(-side // BLOCK) / tiles) * BLOCK, side
            ).astype(int)
            for side, tiles in zip(sides, TILES[::-1], strict=True)
        ]

    def _box(self, rows: NDArray[np.intp], columns: NDArray[np.intp]) -> Box:
        across, down = self._edges()
        x, y = int(across[columns.min()]), int(down[rows.min()])
        return x, y, int(across[columns.max() + 1]) - x, int(down[rows.max() + 1]) - y

    def _changed_settings(self, most: int = 4) -> str:
        old, new = self._blessed.settings, self._today.settings
        keys = [key for key in sorted(old.keys() & new.keys()) if old[key] != new[key]]
        keys.sort(key=lambda key: key not in (*_QUANTISERS, *_BUDGETS))
        told = [f"{shown(key)} {shown(old[key])} → {shown(new[key])}" for key in keys]
        return f" ({first_few(told, most, str)})" if told else ""


def _grid(lines: list[str]) -> Cells:
    return np.array([line.split() for line in lines], float).reshape(-1, *TILES)
