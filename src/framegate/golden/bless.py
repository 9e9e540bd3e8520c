"""Blessing. Each refusal here prevents a check that could not fail."""

import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from msgspec import structs

from framegate.changes.visual import is_coded
from framegate.errors import GoldenError
from framegate.files import locked
from framegate.golden.capture import Capture, gate_digest, resolve_frames
from framegate.golden.delivery import judge_delivery
from framegate.golden.gate import BLESSED_THIS_RUN, Gate, same_frames
from framegate.golden.record import (
    FORMAT_VERSION,
    BlessedNoise,
    BlessedSound,
    BlessRecord,
    FutureRecord,
    KeptClip,
    PinnedFrame,
    runs_of,
)
from framegate.golden.reference import Blessed
from framegate.golden.sound import sound_changes
from framegate.golden.store import (
    Goldens,
    blessed_builds,
    clip_name,
    picture_name,
    scene_folder,
)
from framegate.golden.timing import source_timing, steady, timing_change
from framegate.media.stills import encode_png
from framegate.model.delivery import Delivered, DeliveryReport
from framegate.model.notation import timestamp
from framegate.model.row import GitState, GoldenReport
from framegate.model.settings import DEFAULT_KEEP_MB
from framegate.model.wording import PLACEHOLDER_REASON
from framegate.pixels.frame import Pixels
from framegate.threads import in_order
lazy from framegate.golden.faithful import faithful_clip
lazy from framegate.golden.kept import Keeper

_NO_REASONS = {"", "…", "...", PLACEHOLDER_REASON}


@dataclass(frozen=True)
class Blessing:
    """A scene's new goldens, not yet written."""

    record: BlessRecord
    files: dict[str, bytes]  # those that the record refers to
    state: Literal["new", "changed", "unchanged"] = "new"
    accepts: list[str] = field(default_factory=list)  # what it changes of video and sound, in words

    @property
    def pictures(self) -> list[bytes]:
        return [self.files[picture_name(self.record.label, pin)] for pin in self.record.pinned]


def bless_scene(
    capture: Capture,
    *,
    times: Sequence[float] | None = None,
    reason: str,
    git: GitState | None = None,
    scene_contract_sha256: str | None = None,
    root: str | Path | None = None,
    keep_mb: float = DEFAULT_KEEP_MB,
) -> GoldenReport:
    """Write one scene's goldens. Comparing them with their own source proves nothing."""
    folder, reason = Path(root or "."), require_reason(reason)
    record = record_of(capture, pins_to_bless(capture, times, folder), scene_contract_sha256)
    record = signed(record, reason, git or GitState())
    blessing = standing(capture, record, times, folder) or prepare(capture, record, folder, keep_mb)
    commit([reviewed(blessing, folder)], folder)
    return BLESSED_THIS_RUN


def require_reason(reason: str) -> str:
    if reason.strip().lower() in _NO_REASONS:
        raise GoldenError('a bless needs a reason. Say what changed and why: --reason "…"')
    return reason.strip().encode(errors="replace").decode()


def signed(record: BlessRecord, reason: str, git: GitState) -> BlessRecord:
    return structs.replace(record, reason=reason, git=git, blessed_at=timestamp())


def pins_of(capture: Capture, times: Sequence[float] | None) -> list[PinnedFrame]:
    pins = resolve_frames(capture, times)
    return [PinnedFrame(**structs.asdict(pin), sha256=capture.digests[pin.index]) for pin in pins]


def pins_to_bless(
    capture: Capture, times: Sequence[float] | None, root: Path, *, may_be_still: bool = False
) -> list[PinnedFrame]:
    """Frames that are blessed already keep the pins that were picked for them."""
    for _, old in blessed_builds(scene_folder(root, capture.scene)) if times is None else ():
        picked = (old.shots, old.rate) == (capture.timeline, capture.rate) and len(old.pinned) > 1
        if picked and same_frames(old, capture.digests, capture.ignore):
            return old.pinned
    pins, still = pins_of(capture, times), may_be_still and len(set(capture.digests)) == 1
    if not (still and pins):
        require_unlike_pins(pins, declared=times is not None)
    return pins[:1] if still else pins


def require_unlike_pins(pins: list[PinnedFrame], *, declared: bool) -> None:
    if len(pins) < 2:
        remedy = "Pin two times" if declared else "Every frame is equal, so make the scene move"
        raise GoldenError(
            "a bless needs two pinned frames that differ, or the pictures could not show a clip "
            f'that stops. {remedy}, or for a still add accept = ["clip_frozen"].'
        )
    seen: dict[str, PinnedFrame] = {}
    for pin in pins:
        if (twin := seen.setdefault(pin.sha256, pin)) is not pin:
            raise GoldenError(
                f"the pinned frames {twin.index} and {pin.index} have equal pixels, so one of "
                "them tests nothing. Pin times at which the picture differs."
            )


def record_of(
    capture: Capture,
    pins: list[PinnedFrame],
    contract: str | None = None,
    delivery: Delivered | None = None,
    sound: BlessedSound | None = None,
) -> BlessRecord:
    """Describe a render, unsigned. Without `pins`, only its delivery and its sound are recorded."""
    renderer = capture.clip.renderer
    return BlessRecord(
        FORMAT_VERSION, capture.scene, renderer.name, renderer.build or "", "", GitState(), "",
        str(capture.rate), capture.clip.size, capture.timeline, capture.ignore, contract, pins,
        runs_of(capture.digests) if pins else [], source_timing(capture) if pins else None,
        delivery, sound=sound,
    )  # fmt: skip


def prepare(
    capture: Capture,
    record: BlessRecord,
    root: Path,
    keep_mb: float,
    keeper: Keeper | None = None,
) -> Blessing:
    """Make the record's files. `keeper` may have seen the frames already."""
    if capture.clip.renderer.build is None:
        raise GoldenError(
            "the renderer's build is unknown, so no later run could find these goldens. "
            "Make the `toolchain` command succeed and print it."
        )
    pins = {pin.index: pin for pin in record.pinned}

    def pinned_file(picture: tuple[int, Pixels]) -> tuple[str, bytes]:
        index, pixels = picture
        if gate_digest(pixels, capture.ignore) != capture.digests[index]:
            raise GoldenError(f"frame {index} was overwritten while it was being blessed.")
        return picture_name(record.label, pins[index]), encode_png(pixels)

    files = dict(in_order(pinned_file, capture.pictures(pins), capture.clip.pixels))
    if pins and capture.match == "visual":
        clip, files[clip_name(record.label)] = faithful_clip(capture, keep_mb)
        noise = record.noise or BlessedNoise(is_coded(capture.clip), 0)
        return Blessing(structs.replace(record, clip=clip, noise=noise), files)
    if not (pins and keep_mb):
        return Blessing(record, files)
    keeper = keeper or Keeper(capture.rate, keep_mb)
    kept = kept_already(capture, root, keep_mb) or keeper.finish(capture.clip, len(capture.digests))
    if kept is None:
        return Blessing(record, files)
    return Blessing(
        structs.replace(record, clip=kept[0]), files | {clip_name(record.label): kept[1]}
    )


def standing(
    capture: Capture,
    record: BlessRecord,
    times: Sequence[float] | None,
    root: Path,
    gate: Gate | None = None,
) -> Blessing | None:
    """Return the record with the blessed pictures, if a visual scene differs from them by noise.

    A bless then writes no new clip, and slight changes cannot add up over many blesses. A `gate`
    that has compared this capture with the goldens spares doing that again.
    """
    if capture.match != "visual" or not record.frames:
        return None
    gate = gate or Gate.after(capture, None, root)
    if not isinstance(blessed := gate.reference, Blessed):
        return None
    old = blessed.record
    pins = [[pin.index for pin in each.pinned] for each in (old, record)]
    alike = (old.label, old.shots) == (record.label, record.shots) and (
        times is None or pins[0] == pins[1]
    )
    if not (alike and old.noise and old.clip and gate.report().identical):
        return None
    try:
        blessed.goldens.clip_file(old.clip)
    except GoldenError:
        return None
    pictures = {
        name: getattr(old, name) for name in ("frames", "pinned", "timing", "clip", "noise")
    }
    files = blessed.goldens.files(structs.replace(old, sound=None))
    return Blessing(structs.replace(record, **pictures), files)


def kept_already(capture: Capture, root: Path, keep_mb: float) -> tuple[KeptClip, bytes] | None:
    """Return a clip of these very frames that some build keeps, whole and within this budget."""
    for goldens, old in blessed_builds(scene_folder(root, capture.scene)):
        if (
            old.clip
            and old.clip.keep_mb == keep_mb
            and same_frames(old, capture.digests, capture.ignore)
        ):
            with suppress(GoldenError):
                return old.clip, goldens.clip_file(old.clip).read_bytes()
    return None


def reviewed(blessing: Blessing, root: Path, *, allow_worse: bool = False) -> Blessing:
    """Hold new goldens to those that they replace, and refuse a worse delivery."""
    record, accepts = blessing.record, []
    blessed, report = held_delivery(record, root)
    if blessed and report and stands(report):
        record = structs.replace(record, delivery=blessed)  # so that small losses cannot add up
    elif report and report.state != "unblessed":
        worse = [change.detail for change in report.changes if change.worse]
        if worse and not allow_worse:
            raise GoldenError(f"{'; '.join(worse)}. If that is meant, add --allow-worse.")
        accepts = [change.detail for change in report.changes]
        accepts += [f"the video is {-(report.loss_db or 0):.1f} dB better"] * (
            report.state == "better"
        )
        delivery = record.delivery and structs.replace(record.delivery, allowed_worse=worse)
        record = structs.replace(record, delivery=delivery)
    elif record.delivery:
        accepts = [_in_words(record.delivery)]
    accepts += sound_changes(record, blessing.files, root)
    return replace(blessing, record=record, state=_state(record, root), accepts=accepts)


def held_delivery(
    record: BlessRecord, root: Path
) -> tuple[Delivered | None, DeliveryReport | None]:
    """Judge a new record's delivery by this build's bless, or else by another's."""
    builds = [old for _, old in blessed_builds(scene_folder(root, record.scene))]
    own = [old for old in builds if old.label == record.label]
    if own and not own[0].delivery and not record.delivery:
        return None, None

    def equal(old: BlessRecord) -> bool:
        return bool(record.frames) and same_frames(old, record.digests, record.ignore)

    candidates = (old for old in (*own, *filter(equal, builds), *builds) if old.delivery)
    old = next(candidates, None)
    blessed = old.delivery if old else None
    return blessed, judge_delivery(
        blessed, record.delivery, record.digests if old and equal(old) else None
    )


def stands(report: DeliveryReport) -> bool:
    """Tell whether the blessed delivery still describes today's."""
    return report.state == "unchanged" or (report.state == "within_margin" and report.same_picture)


def commit(blessings: Iterable[Blessing], root: Path) -> None:
    """Draft every scene before adopting any, so that a full disk changes nothing."""
    with changing_goldens(root), ExitStack() as cleanup:
        drafts = []
        for blessing in blessings:
            record = blessing.record
            goldens = Goldens(scene_folder(root, record.scene), record.label)
            goldens.settle()
            if blessing.state != "unchanged":
                cleanup.callback(shutil.rmtree, goldens.draft, ignore_errors=True)
                goldens.write_draft(record, blessing.files)
                drafts.append(goldens)
        for goldens in drafts:
            goldens.adopt()


@contextmanager
def changing_goldens(root: Path) -> Iterator[None]:
    """Let one process at a time change the goldens."""
    try:
        with locked(root, "goldens"):
            yield
    except OSError as error:
        raise GoldenError(f"cannot change {error.filename or root}: {error.strerror}.") from error


def _in_words(delivery: Delivered) -> str:
    form, (pictures, seconds) = delivery.form, delivery.times[-1]
    faults = "".join(f", with the fault {fault.kind}" for fault in delivery.faults)
    told = ", ".join(form.get(key, "?") for key in ("codec", "size", "pixel format"))
    return f"a video of {pictures:,} frames, {seconds:.2f} s long ({told}){faults}"


def _state(record: BlessRecord, root: Path) -> Literal["new", "changed", "unchanged"]:
    goldens = Goldens(scene_folder(root, record.scene), record.label)
    try:
        if (old := goldens.record()) is None:
            return "new"
        for pin in old.pinned:
            goldens.picture(old, pin)
        if old.clip:
            goldens.clip_file(old.clip)
        if old.sound and old.sound.tracks:
            goldens.sound_file(old.sound)
    except FutureRecord:
        raise
    except GoldenError:
        return "changed"
    restated = structs.replace(record, blessed_at=old.blessed_at, git=old.git, reason=old.reason)
    if old.format_version == 1 and record.timing:  # rows cite it, so it stays while it says enough
        implied = steady(len(old.digests), old.rate)
        if (
            not timing_change(implied.times, record.timing.times)
            and record.timing.pixel_aspect == "1"
        ):
            restated = structs.replace(restated, format_version=1, timing=None, clip=None)
    return "unchanged" if restated == old else "changed"
