"""The gate itself. It has no tolerance, and the worst frame decides."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from framegate.errors import GoldenError
from framegate.golden.capture import Capture
from framegate.golden.pins import resolve_frames
from framegate.golden.record import BlessRecord
from framegate.golden.sequence import changed_frames, rearrangement
from framegate.golden.store import Goldens, records_in, scene_folder
from framegate.model.row import FrameChange, GoldenReport
from framegate.pixels.canonical import blanked
from framegate.pixels.difference import frame_change
from framegate.pixels.frame import Pixels

ShowPinned = Callable[[int, Pixels], None]

GATE_UNDECLARED = "golden_frames_undeclared"
BLESSED_THIS_RUN = GoldenReport(
    "gated", "blessed_this_run", detail="The goldens were written by this very run. Run again."
)


def goldens_of(capture: Capture, root: Path) -> Goldens:
    return Goldens(scene_folder(root, capture.scene), capture.renderer + (capture.build or ""))


def compare_scene(
    capture: Capture,
    *,
    times: Sequence[float] | None = None,
    root: str | Path | None = None,
    show_pinned: ShowPinned = lambda _index, _pixels: None,
) -> GoldenReport:
    """Compare every frame with the blessed one. `times` are the scene's pins, if it has any.

    If the clip is identical, `show_pinned` is shown its pinned pictures, which spares a render.
    """
    folder = Path(root or ".")
    if times is not None and not times:
        return GoldenReport("gated", GATE_UNDECLARED, detail="The scene pins no frames.")
    report = _report(capture, folder, show_pinned)
    if report.identical is not False:  # a clip that got too short for its pins has simply changed
        resolve_frames(capture, times or ())
    return report


def change_between(index: int, blessed: Pixels, today: Pixels, capture: Capture) -> FrameChange:
    return frame_change(index, blanked(blessed, capture.ignore), blanked(today, capture.ignore))


def _report(capture: Capture, root: Path, show_pinned: ShowPinned) -> GoldenReport:
    if capture.build is None:
        detail = "The renderer's build could not be determined. Check the scene's `toolchain`."
        return GoldenReport("gated", f"{capture.renderer}_build_unknown", detail=detail)
    goldens = goldens_of(capture, root)
    try:
        if (record := goldens.record()) is None:
            gate = f"golden_absent_for_{capture.renderer}_build"
            return GoldenReport("gated", gate, detail=_other_builds(capture, root))
        return _against(record, goldens, capture, show_pinned)
    except GoldenError as error:
        return GoldenReport("unavailable", detail=str(error))


def _against(
    record: BlessRecord, goldens: Goldens, capture: Capture, show_pinned: ShowPinned
) -> GoldenReport:
    if set(record.ignore) != set(capture.ignore):
        raise GoldenError("The goldens were blessed with other `ignore` regions. Bless again.")
    changed = changed_frames(record.frame_sha256, capture.digests)
    differences = list(_differences_in_form(record, capture))
    identical = not changed and not differences
    pins = {pin.index: pin for pin in record.pinned}
    if identical:
        for pin in pins.values():
            show_pinned(pin.index, goldens.picture(record, pin))
    changes = []
    for index, today in capture.pictures(pins.keys() & set(changed)):
        try:
            changes.append(
                change_between(index, goldens.picture(record, pins[index]), today, capture)
            )
        except GoldenError as error:  # the digests have decided already
            differences.append(str(error))
    return GoldenReport(
        "measured",
        identical=identical,
        detail=" ".join(differences) or None,
        changed_frames=changed,
        changes=changes,
        pinned=sorted(pins),
        record_sha256=record.sha256,
        reason=record.reason,
    )


def _differences_in_form(record: BlessRecord, capture: Capture) -> Iterator[str]:
    if record.size != capture.size:
        yield "The size is {}×{} instead of {}×{}.".format(*capture.size, *record.size)
    if record.fps != str(capture.rate):
        yield f"The rate is {capture.rate} fps instead of {record.fps}."
    if explanation := rearrangement(record.frame_sha256, capture.digests):
        yield explanation


def _other_builds(capture: Capture, root: Path) -> str:
    others = list(records_in(scene_folder(root, capture.scene)))
    if not others:
        return "Nothing is blessed yet."
    equal = [record for record in others if record.frame_sha256 == capture.digests]
    names = ", ".join(record.renderer + record.build for record in equal or others)
    verdict = "equal" if equal else "differ from"
    label = f"{capture.renderer}{capture.build}"
    return f"Nothing is blessed for {label}. The pixels {verdict} those of {names}."
