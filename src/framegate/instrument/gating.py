"""The golden gate within a run: its report, and family B of the panel."""

from collections.abc import Iterator

from msgspec import structs

from framegate.golden.capture import Capture
from framegate.golden.gate import BLESSED_THIS_RUN, GATE_UNDECLARED, compare_scene, goldens_of
from framegate.golden.pins import closest_pair, resolve_frames
from framegate.golden.store import scene_folder
from framegate.model.row import Cell, GoldenReport
from framegate.model.take import Take
from framegate.panel.golden_side import GOLDEN_METRICS, GoldenTally, golden_cells
from framegate.pixels.canonical import blanked
from framegate.pixels.frame import Pixels

UNGATED_CELLS = GOLDEN_METRICS.withheld("gated", gate=GATE_UNDECLARED)


class Gate:
    """Made before the render, so that it notices goldens that are written during the run."""

    def __init__(self, take: Take) -> None:
        self._take = take
        self._records = self._record_times()

    def verdict(self, capture: Capture) -> tuple[GoldenReport, dict[str, Cell]]:
        scene = self._take.scene
        report = compare_scene(capture, times=scene.pin, root=self._take.root)
        if report.identical and self._records != self._record_times():
            report = BLESSED_THIS_RUN
        if report.gate == GATE_UNDECLARED and GATE_UNDECLARED in scene.accept:
            report = structs.replace(report, accepted=True)
        pinned = self._pinned(report, capture)
        closest = closest_pair((index, blanked(each, scene.ignore)) for index, each in pinned)
        return report, golden_cells(GoldenTally(report, closest))

    def _pinned(self, report: GoldenReport, capture: Capture) -> Iterator[tuple[int, Pixels]]:
        """Yield today's pinned frames: from the goldens if they are equal, to spare a render."""
        goldens = goldens_of(capture, self._take.root)
        if report.identical and (record := goldens.record()):
            return ((pin.index, goldens.picture(record, pin)) for pin in record.pinned)
        times = self._take.scene.pin or ()
        return capture.pictures(
            report.pinned or [pin.index for pin in resolve_frames(capture, times)]
        )

    def _record_times(self) -> dict[str, int]:
        records = scene_folder(self._take.root, self._take.name).glob("bless-*.json")
        return {path.name: path.stat().st_mtime_ns for path in records if path.exists()}
