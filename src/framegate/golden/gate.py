"""The gate itself. It is exact unless the scene asks for a visual match."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain
from pathlib import Path

from msgspec import structs

from framegate.changes.pictures import EvenSample, changed_picture, spread
from framegate.changes.sequence import changed_frames, rearrangement
from framegate.changes.visual import Tolerance, VisualMatch, is_coded, only_noise, visual_match
from framegate.errors import GoldenError
from framegate.golden.capture import Capture, closest_pair, resolve_frames
from framegate.golden.record import BlessRecord, FutureRecord, SourceTiming
from framegate.golden.reference import Reference, Rendered, references_for
from framegate.golden.timing import source_timing, steady, timing_change
from framegate.media.clip import Renderer
from framegate.model.notation import Box
from framegate.model.results import ChangedPicture
from framegate.model.row import FrameChange, GoldenReport
from framegate.model.vocabulary import NO_PINS, build_unknown, golden_absent
from framegate.pixels.canonical import blanked
from framegate.pixels.difference import frame_change
from framegate.pixels.frame import Frame, Pixels, pack

BLESSED_THIS_RUN = GoldenReport(
    "gated", "blessed_this_run", detail="The goldens were written by this very run. Run again."
)
_SHOWN_OF_EACH_KIND = 3  # changed frames that are pinned, and others
_MOST_SAMPLED = 6


def compare_scene(
    capture: Capture, *, times: Sequence[float] | None = None, root: str | Path | None = None
) -> GoldenReport:
    """Compare every frame with the blessed one. `times` are the scene's pins, if it has any."""
    return Gate.after(capture, times, Path(root or ".")).report()


def change_between(index: int, blessed: Pixels, today: Pixels, capture: Capture) -> FrameChange:
    return frame_change(index, blanked(blessed, capture.ignore), blanked(today, capture.ignore))


class Gate:
    """Sees each frame as it passes, and keeps the few that its report and the page need."""

    def __init__(
        self, capture: Capture, times: Sequence[float] | None, held_to: Path | Rendered
    ) -> None:
        """`capture` gains its digests from `see`. `held_to` is a project's folder, or a render."""
        self.capture, self._times = capture, times
        self._unreadable: GoldenError | None = None
        self._references: Sequence[Reference] = []
        try:
            self._references = (
                references_for(held_to, capture.scene, capture.label)
                if isinstance(held_to, Path)
                else [held_to]
            )
        except GoldenError as error:
            self._unreadable = error
        self._ungated = times is not None and not times
        records = [] if self._ungated else [each.record for each in self._references]
        self._latest = records[0].digests if records else None
        self._wanted = {pin.index for record in records for pin in record.pinned}
        self._wanted = self._wanted or {round(time * capture.rate) for time in times or ()}
        self._pinned: dict[int, Frame] = {}
        self._sample = EvenSample[tuple[int, Frame]](_MOST_SAMPLED)
        self._verified: dict[int, bytes] = {}  # pinned pictures; compressed, since they may be many

    @classmethod
    def after(
        cls, capture: Capture, times: Sequence[float] | None, held_to: Path | Rendered
    ) -> Gate:
        """Return a gate that has seen a whole capture."""
        gate = cls(replace(capture, digests=[]), times, held_to)
        for index, frame in enumerate(capture.clip.frames()):
            gate.see(index, capture.digests[index], frame)
        return gate

    def see(self, index: int, digest: str, frame: Frame) -> None:
        """Frames come in order. A second pass over them is passed over."""
        if index < len(self.capture.digests):
            return
        self.capture.digests.append(digest)
        if index in self._wanted:
            self._pinned[index] = frame.compact()
        elif self._latest is not None and self._latest[index : index + 1] != [digest]:
            self._sample.add((index, frame))

    @cached_property
    def reference(self) -> Reference | None:
        """Once all frames are seen: the goldens that have these very frames, or else the latest."""
        equal = (each for each in self._references if self.has_the_frames_of(each.record))
        return next(chain(equal, self._references), None)

    def has_the_frames_of(self, record: BlessRecord) -> bool:
        return same_frames(record, self.capture.digests, self.capture.ignore)

    @cached_property
    def visual(self) -> VisualMatch | None:
        """Once all frames are seen: what is noise, if the scene forgives it."""
        capture, reference = self.capture, self.reference
        if capture.match != "visual" or not reference or self.has_the_frames_of(reference.record):
            return None
        record = reference.record
        digests = record.digests, capture.digests
        tolerance = tolerance_of(record, capture)
        return visual_match(
            reference.clip_to_match(), capture.clip, digests, tolerance, capture.ignore
        )

    def report(self) -> GoldenReport:
        if self._ungated:
            return GoldenReport("gated", NO_PINS, detail="The scene pins no frames.")
        try:
            report = self._report()
        except GoldenError as error:
            later = isinstance(error, FutureRecord)
            report = GoldenReport("unavailable", detail=str(error), needs_upgrade=later)
        if not report.changed_frames:  # a clip that got too short for its pins has changed
            resolve_frames(self.capture, self._times or ())
        return report

    def closest_pins(self, report: GoldenReport) -> tuple[int, str, str] | None:
        """Return the fewest pixels by which two pinned frames differ, and their keys."""
        return closest_pair(
            {
                index: self._verified.get(index) or self._packed(frame.load())
                for index, frame in self._pinned.items()
                if index in report.pinned or not report.pinned
            }
        )

    def pins_differ_by_noise(self, report: GoldenReport) -> bool:
        """Tell whether pinned frames changed, and each by noise alone."""
        changed, reference = {change.index for change in report.changes}, self.reference
        if not (reference and changed):
            return False
        tolerance, ignore = tolerance_of(reference.record, self.capture), self.capture.ignore
        return all(
            only_noise(reference.pinned(pin), self._pinned[pin.index].load(), tolerance, ignore)
            for pin in reference.record.pinned
            if pin.index in changed
        )

    def sampled_pictures(self, report: GoldenReport) -> list[ChangedPicture]:
        """Show some changed frames that are pinned, and some that are not."""
        today = self._pinned | dict(self._sample.items)
        pinned = [index for index in report.changed_frames if index in report.pinned]
        others = [
            index
            for index in report.changed_frames
            if index not in report.pinned and (index in today or index >= len(self.capture.digests))
        ]
        pictures = []
        for index in sorted(
            spread(pinned, _SHOWN_OF_EACH_KIND) + spread(others, _SHOWN_OF_EACH_KIND)
        ):
            before = self.reference.exact(index) if self.reference else None
            after = today[index].load() if index in today else None
            change = None
            if before is not None and after is not None:
                change = change_between(index, before, after, self.capture)
            if before is not None or after is not None:
                pictures.append(changed_picture(index, index in pinned, before, after, change))
        return pictures

    def _report(self) -> GoldenReport:
        renderer, reference = self.capture.clip.renderer, self.reference
        if renderer.build is None:
            detail = "The renderer's build could not be determined. Check the scene's `toolchain`."
            return GoldenReport("gated", build_unknown(renderer.name), detail=detail)
        if self._unreadable:
            raise self._unreadable
        absent = GoldenReport(
            "gated", golden_absent(renderer.name), detail="It has not been blessed yet."
        )
        if reference is None or not reference.record.frames:
            return absent
        if isinstance(reference, Rendered) or reference.goldens.label == self.capture.label:
            return self._against(reference)
        unblessed = _other_renderer(renderer, reference.record)
        try:
            report = self._against(reference)
        except GoldenError as error:
            return structs.replace(absent, detail=f"{unblessed} {error}")
        told = f"{unblessed} The pixels differ, because of that or of your change."
        if report.identical:
            told = (
                f"{unblessed} The pixels are the same{', apart from noise' * bool(report.noise)}."
            )
        detail = " ".join(filter(None, [told, report.detail]))
        if report.identical or self.visual:
            return structs.replace(report, detail=detail)
        return structs.replace(
            absent,
            detail=detail,
            changed_frames=report.changed_frames,
            changes=report.changes,
            pinned=report.pinned,
        )

    def _against(self, reference: Reference) -> GoldenReport:
        capture, record = self.capture, reference.record
        if set(record.ignore) != set(capture.ignore):
            raise GoldenError("The goldens were blessed with other `ignore` regions. Bless again.")
        visual = self.visual
        changed = visual.changed if visual else changed_frames(record.digests, capture.digests)
        differences = list(_differences_in_form(record, capture))
        if changed and (explanation := rearrangement(record.digests, capture.digests)):
            differences.append(explanation)
        if len(record.digests) == len(capture.digests) and record.rate == capture.rate:
            retimed = list(_differences_in_timing(record, source_timing(capture)))
            if retimed and not (record.timing or changed or differences):
                raise GoldenError(
                    "These goldens are from a release that did not record the frames' timing. "
                    "Bless once to record it."
                )
            differences += retimed if record.timing else []
        identical = not changed and not differences
        changes, changed_pins = [], self._pinned.keys() & set(changed)
        for pin in record.pinned:
            if identical:  # it is decoded to be verified, which spares decoding today's frame
                self._verified[pin.index] = self._packed(reference.pinned(pin))
            elif pin.index in changed_pins:
                try:
                    both = reference.pinned(pin), self._pinned[pin.index].load()
                    changes.append(change_between(pin.index, *both, capture))
                except GoldenError as error:  # the digests have decided already
                    differences.append(str(error))
        return GoldenReport(
            "measured",
            identical=identical,
            detail=" ".join(differences) or None,
            changed_frames=changed,
            changes=changes,
            pinned=sorted(pin.index for pin in record.pinned),
            record_sha256=record.sha256,
            reason=record.reason,
            noise=visual.noise if visual else None,
        )

    def _packed(self, pixels: Pixels) -> bytes:
        return pack(blanked(pixels, self.capture.ignore))


def _other_renderer(renderer: Renderer, record: BlessRecord) -> str:
    ours, theirs = renderer.build or "unnamed", record.build or "an unnamed one"
    if renderer.name == record.renderer:
        return f"The renderer's version is now {ours}, and the goldens were made with {theirs}."
    ours, theirs = f"{renderer.name} {renderer.build}", f"{record.renderer} {record.build}"
    return f"The renderer is now {ours.strip()}, and the goldens were made with {theirs.strip()}."


def tolerance_of(record: BlessRecord, capture: Capture) -> Tolerance:
    """The bless says what noise to expect, so that a render cannot earn leniency by being lossy."""
    noise = record.noise
    return Tolerance(noise.coded, noise.share) if noise else Tolerance(is_coded(capture.clip))


def same_frames(record: BlessRecord, digests: list[str], ignore: Sequence[Box]) -> bool:
    return record.digests == digests and set(record.ignore) == set(ignore)


def _differences_in_form(record: BlessRecord, capture: Capture) -> Iterator[str]:
    if record.size != capture.clip.size:
        yield "The size is {}×{} instead of {}×{}.".format(*capture.clip.size, *record.size)
    if record.fps != str(capture.rate):
        yield f"The rate is {capture.rate} fps instead of {record.fps}."


def _differences_in_timing(record: BlessRecord, today: SourceTiming) -> Iterator[str]:
    """A record of format 1 knows only of square pixels at a steady rate."""
    blessed = record.timing or steady(len(record.digests), record.rate)
    if change := timing_change(blessed.times, today.times):
        yield f"The source {change}."
    if blessed.pixel_aspect != today.pixel_aspect:
        yield f"Its pixel aspect is {today.pixel_aspect} instead of {blessed.pixel_aspect}."
