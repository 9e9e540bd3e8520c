"""The golden gate within a run: its report, and family B of the panel."""

from msgspec import structs

from framegate.golden.capture import Capture
from framegate.golden.gate import BLESSED_THIS_RUN, GATE_UNDECLARED, compare_scene
from framegate.golden.pins import closest_pair, resolve_frames
from framegate.golden.store import scene_folder
from framegate.model.row import Cell, GoldenReport
from framegate.model.take import Take
from framegate.panel.golden_side import GOLDEN_METRICS, GoldenTally, golden_cells
from framegate.pixels.canonical import blanked
from framegate.pixels.frame import Pixels
from framegate.pixels.packing import pack

UNGATED_CELLS = GOLDEN_METRICS.withheld("gated", gate=GATE_UNDECLARED)


class Gate:
    """Made before the render, so that it notices goldens that are written during the run."""

    def __init__(self, take: Take) -> None:
        self._take = take
        self._records = self._record_times()

    def verdict(self, capture: Capture) -> tuple[GoldenReport, dict[str, Cell]]:
        scene = self._take.scene
        pinned: dict[int, bytes] = {}  # compressed, since there may be many

        def keep(index: int, pixels: Pixels) -> None:
            pinned[index] = pack(blanked(pixels, scene.ignore))

        report = compare_scene(capture, times=scene.pin, root=self._take.root, show_pinned=keep)
        if report.identical and self._records != self._record_times():
            report = BLESSED_THIS_RUN
        if report.gate == GATE_UNDECLARED and GATE_UNDECLARED in scene.accept:
            report = structs.replace(report, accepted=True)
        if not report.identical:
            pinned.clear()
            declared = () if report.pinned else resolve_frames(capture, scene.pin or ())
            for index, pixels in capture.pictures(report.pinned or [pin.index for pin in declared]):
                keep(index, pixels)
        return report, golden_cells(GoldenTally(report, closest_pair(pinned)))

    def _record_times(self) -> dict[str, int]:
        records = scene_folder(self._take.root, self._take.name).glob("bless-*.json")
        return {path.name: path.stat().st_mtime_ns for path in records if path.exists()}
