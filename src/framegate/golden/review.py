"""Saying what changed since the reference, and making what shows it."""

from msgspec import structs

from framegate.changes.review import changes_between
from framegate.errors import FramegateError
from framegate.golden.gate import Gate
from framegate.model.playback import Playback
from framegate.model.results import ChangedPicture
from framegate.model.row import GoldenReport

_LOSSY = (
    "The copy of the clip in goldens/ is lossy, so a slight change may not be named. "
    "`check --against REV` compares exact frames."
)
_PINS_ARE_NOISE = (
    'The pinned frames differ only by noise, which match = "visual" in the scene would forgive. '
    "The kept clip is too lossy to tell that of the other frames."
)


def reviewed_changes(
    gate: Gate, report: GoldenReport, *, rereads: bool
) -> tuple[GoldenReport, list[ChangedPicture], Playback | None]:
    """The digests have decided. Whatever is lacking here costs only words and pictures."""
    reference, capture = gate.reference, gate.capture
    if not (reference and report.changed_frames):
        return report, [], None
    try:
        if not rereads:
            raise FramegateError("The render was too large to keep.")
        before, approximate = (
            (reference.clip_to_match(), False) if gate.visual else reference.clip()
        )
        changes = changes_between(
            before,
            capture.clip,
            rate=capture.rate,
            digests=(reference.record.digests, capture.digests),
            ignore=capture.ignore,
            approximate=approximate,
            visual=gate.visual,
        )
    except FramegateError as error:
        why = f"The change is not named, and only some frames are shown. {error}"
        return report.noting(why), gate.sampled_pictures(report), None
    if approximate:
        report = report.noting(_PINS_ARE_NOISE if gate.pins_differ_by_noise(report) else _LOSSY)
    lossy = bool(gate.visual and reference.record.clip and not reference.record.clip.lossless)
    pictures = [
        structs.replace(
            picture,
            pinned=picture.index in report.pinned,
            approximate=(approximate and reference.exact(picture.old_index) is None) or lossy,
        )
        for picture in changes.pictures
    ]
    return structs.replace(report, differences=changes.differences), pictures, changes.playback
