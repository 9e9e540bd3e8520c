"""A proposal: the goldens that a check would bless, as a file that another machine can accept.

It is only data, and anyone may have made it. Nothing in it is believed that can be verified.
"""

import io
import re
import zipfile
import zlib
from collections.abc import Iterable
from pathlib import Path

from framegate.changes.visual import Tolerance, only_noise
from framegate.errors import FramegateError, GoldenError
from framegate.golden.bless import Blessing, require_unlike_pins
from framegate.golden.record import FORMAT_VERSION, BlessRecord, dump_record, parse_record
from framegate.golden.sound import verify_sound
from framegate.golden.store import (
    GOLDENS_FOLDER,
    clip_name,
    files_of,
    folder_name,
    picture_name,
    record_name,
    verified_picture,
    verify_kept,
)
from framegate.model.spec import SceneSpec
from framegate.model.wording import shown
from framegate.pixels.canonical import blanked
from framegate.pixels.frame import pixels_sha256
lazy from framegate.golden.faithful import opened

MAX_PROPOSAL_BYTES = 512 * 2**20  # packed, and also unpacked

_LABEL = re.compile(r"[0-9A-Za-z][0-9A-Za-z.+_-]{0,199}")
_RECORD = re.compile(rf"{GOLDENS_FOLDER}/[^/]+/bless-[^/]+\.json")


def dump_proposal(blessings: Iterable[Blessing]) -> bytes:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for blessing in blessings:
            record = blessing.record
            for name, content in (
                blessing.files | {record_name(record.label): dump_record(record)}
            ).items():
                archive.writestr(_path_of(record, name), content)
    return file.getvalue()


def read_proposal(path: Path) -> dict[str, Blessing]:
    """Return each scene's goldens. The archive must hold exactly what its records refer to."""
    entries = _entries(path)
    blessings = {}
    for name in filter(_RECORD.fullmatch, list(entries)):
        record = parse_record(entries[name], shown(name))
        own = _path_of(record, record_name(record.label))
        if name != own or not _LABEL.fullmatch(record.label) or record.scene in blessings:
            raise GoldenError(f"{shown(name)} does not belong where it is.")
        if record.format_version != FORMAT_VERSION:
            raise GoldenError(f"{shown(name)} was not written by a check.")
        wanted = {file: _path_of(record, file) for file in files_of(record)}
        for lacking in set(wanted.values()) - entries.keys():
            raise GoldenError(f"it lacks {shown(lacking)}.")
        del entries[name]
        blessings[record.scene] = Blessing(
            record, {file: entries.pop(at) for file, at in wanted.items()}
        )
    for stray in entries:
        raise GoldenError(f"{shown(stray)} is not a file of any scene's goldens.")
    if not blessings:
        raise GoldenError("it holds no goldens.")
    return blessings


def verify_proposed(blessing: Blessing, spec: SceneSpec, contract: str) -> None:
    """Refuse what a bless of this scene, here, would have refused or could not have written."""
    record, scene = blessing.record, spec.scene
    if record.scene_contract_sha256 != contract or set(record.ignore) != set(scene.ignore):
        raise GoldenError("it was proposed for other settings or inputs. Check out that commit.")
    if scene.video and not (record.delivery and record.delivery.quality):
        raise GoldenError("the proposal says nothing of its video.")
    if scene.sound and not record.sound:
        raise GoldenError("the proposal says nothing of its sound.")
    faults: list[str] = [fault.kind for fault in record.delivery.faults] if record.delivery else []
    for kind in faults + (record.sound.faults if record.sound else []):
        if kind not in scene.accept:
            raise GoldenError(f"its video has the fault {shown(kind)}, which it does not accept.")
    verify_sound(record, blessing.files)
    ungated = spec.ungated and not record.frames
    still = len(record.frames) == 1 and scene.may_be_still
    if not (ungated or still):
        require_unlike_pins(record.pinned, declared=True)
    for pin in record.pinned:
        name = picture_name(record.label, pin)
        if verified_picture(blessing.files[name], name, record, pin).shape[1::-1] != record.size:
            raise GoldenError(f"{name} is not of the size that its record states.")
    visual = scene.match == "visual" and not ungated
    if visual != bool(record.noise and record.clip):
        raise GoldenError("it was proposed for another `match`. Check out that commit.")
    if record.clip:
        name = clip_name(record.label)
        if len(blessing.files[name]) > scene.keep_mb * 1e6 and not visual:
            raise GoldenError(f"{name} is larger than the scene's `keep_mb`.")
        verify_kept(blessing.files[name], name, record.clip.sha256)
        _verify_frames(blessing, name, lossless=record.clip.lossless)


def _verify_frames(blessing: Blessing, name: str, *, lossless: bool) -> None:
    """Reviewers will take the clip for the blessed frames, and so will a visual match."""
    record = blessing.record
    pins = {pin.index: pin for pin in record.pinned if record.noise and not lossless}
    try:
        with opened(blessing.files[name], record.size) as clip:
            for index, (frame, digest) in enumerate(
                zip(clip.frames(), record.digests, strict=True)
            ):
                pixels = blanked(frame.load(), record.ignore)
                if pixels.shape[1::-1] != record.size or (
                    lossless and pixels_sha256(pixels) != digest
                ):
                    raise ValueError
                if pin := pins.get(index):
                    file = picture_name(record.label, pin)
                    exact = verified_picture(blessing.files[file], file, record, pin)
                    if not only_noise(pixels, exact, Tolerance(), record.ignore):
                        raise ValueError
    except (ValueError, FramegateError) as error:
        raise GoldenError(f"{name} does not hold the frames that its record lists.") from error


def _entries(path: Path) -> dict[str, bytes]:
    too_large = GoldenError(f"it is larger than the limit of {MAX_PROPOSAL_BYTES >> 20} MB.")
    try:
        if path.stat().st_size > MAX_PROPOSAL_BYTES:
            raise too_large
        with zipfile.ZipFile(path) as archive:
            members = [member for member in archive.infolist() if not member.is_dir()]
            if sum(member.file_size for member in members) > MAX_PROPOSAL_BYTES:
                raise too_large
            if any(
                each.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
                for each in members
            ):
                raise GoldenError("it is compressed in an unusual way.")
            # Reading no more than the stated size keeps a false one from filling the memory.
            return {each.filename: archive.open(each).read(each.file_size + 1) for each in members}
    except OSError as error:
        raise GoldenError(f"it cannot be read: {error.strerror}.") from error
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise GoldenError(f"it is damaged, or is no ZIP file ({error}).") from error


def _path_of(record: BlessRecord, name: str) -> str:
    return f"{GOLDENS_FOLDER}/{folder_name(record.scene)}/{name}"
