"""One scene's goldens for one build, on disk.

A bless replaces several files, so it drafts them in a folder, and one rename adopts them all.
Readers look there first, and the next bless completes the move. A kill leaves the old or the new.
"""

import hashlib
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from unicodedata import normalize

from framegate.errors import FramegateError, GoldenError
from framegate.files import write_atomically
from framegate.golden.capture import gate_digest
from framegate.golden.record import (
    BlessedSound,
    BlessRecord,
    KeptClip,
    PinnedFrame,
    dump_record,
    parse_record,
)
from framegate.media.formats import format_of
from framegate.media.stills import decode_image
from framegate.pixels.canonical import canonical
from framegate.pixels.frame import Pixels

GOLDENS_FOLDER = "goldens"
_RESTORE = "Restore it, or bless again."
_GOLDEN_FILE = re.compile(r"f\d{4,}-(.+)\.png|bless-(.+)\.json|clip-(.+)\.mkv|sound-(.+)\.webm")
# What some file system forbids, hides or strips; and the device names of Windows.
_UNSAFE = re.compile(
    r'[\x00-\x1f\x7f<>:"/\\|?*%]|^[. ]|[. ]$|^(?=(?i:con|prn|aux|nul|com\d|lpt\d)(\.|$)).'
)


def folder_name(scene: str) -> str:
    """Spell a scene's name as one folder's name, differently for different scenes."""
    name = _UNSAFE.sub(lambda found: f"%{ord(found[0]):02X}", scene)
    if len(name.encode()) <= 120:
        return name
    return f"{name[:24]}%{hashlib.sha256(scene.encode()).hexdigest()[:16]}"


def folded(name: str) -> str:
    """Return a name as file systems see it that ignore case and how accents are encoded."""
    return normalize("NFC", name).casefold()


def label_of_file(name: str) -> str | None:
    """Return the renderer and build that a golden file belongs to; None for any other file."""
    found = _GOLDEN_FILE.fullmatch(name)
    return found and (found[1] or found[2] or found[3] or found[4])


def scene_folder(root: Path, scene: str) -> Path:
    return root / GOLDENS_FOLDER / folder_name(scene)


def golden_files(folder: Path) -> Iterator[tuple[Path, str]]:
    """Yield the files of goldens in a scene's folder, each with its renderer and build."""
    for path in sorted(folder.glob("*")):
        if (label := label_of_file(path.name)) and path.is_file():
            yield path, label


def orphaned_folders(root: Path, scenes: Iterable[str]) -> list[Path]:
    """Return the folders of goldens that belong to none of `scenes`."""
    owned = {folded(folder_name(scene)) for scene in scenes}
    folders = (each for each in sorted((root / GOLDENS_FOLDER).glob("*")) if not each.is_symlink())
    return [each for each in folders if folded(each.name) not in owned and any(golden_files(each))]


def blessed_builds(folder: Path) -> list[tuple[Goldens, BlessRecord]]:
    """Return every build whose record can be read, the latest first."""
    builds = []
    for label in sorted({label for _, label in golden_files(folder)}):
        with suppress(GoldenError):
            if record := (goldens := Goldens(folder, label)).record():
                builds.append((goldens, record))
    return sorted(builds, key=lambda build: build[1].blessed_at, reverse=True)


def record_name(label: str) -> str:
    return f"bless-{label}.json"


def picture_name(label: str, pin: PinnedFrame) -> str:
    return f"{pin.key}-{label}.png"


def clip_name(label: str) -> str:
    return f"clip-{label}.mkv"


def sound_name(label: str) -> str:
    return f"sound-{label}.webm"


def files_of(record: BlessRecord) -> list[str]:
    """Name the files that a record refers to."""
    pictures = [picture_name(record.label, pin) for pin in record.pinned]
    sound = [sound_name(record.label)] if record.sound and record.sound.tracks else []
    return pictures + [clip_name(record.label)] * bool(record.clip) + sound


def verified_picture(content: bytes, name: str, record: BlessRecord, pin: PinnedFrame) -> Pixels:
    try:
        pixels = canonical(decode_image(content, name))
    except FramegateError as error:
        raise GoldenError(str(error)) from error
    if gate_digest(pixels, record.ignore) != pin.sha256:
        raise GoldenError(f"{name} is not the picture that was blessed. {_RESTORE}")
    return pixels


def verify_kept(content: bytes, name: str, sha256: str) -> None:
    if hashlib.sha256(content).hexdigest() != sha256:
        if format_of(content) == "a Git LFS pointer":
            raise GoldenError(f'{name} is a Git LFS pointer. Run "git lfs pull".')
        what = name.rpartition("/")[2].partition("-")[0]
        raise GoldenError(f"{name} is not the {what} that was blessed. {_RESTORE}")


def record_times(root: Path, scene: str) -> dict[str, int]:
    """Return what tells, if taken before a render and after it, that goldens were written."""
    records = scene_folder(root, scene).glob("bless-*.json")
    return {path.name: path.stat().st_mtime_ns for path in records if path.exists()}


class Goldens:
    def __init__(self, folder: Path, label: str) -> None:
        self._folder, self.label = folder, label
        self.draft = folder / f".draft-{label}"
        self._decided = folder / f".blessed-{label}"
        self._record_name = record_name(label)

    def record(self) -> BlessRecord | None:
        """Return None if nothing is blessed for this build."""
        if (content := self._read(self._record_name)) is not None:
            return parse_record(content, self._shown(self._record_name))
        if self._files():
            raise GoldenError(f"{self._shown(self._record_name)} is missing. {_RESTORE}")
        return None

    def picture(self, record: BlessRecord, pin: PinnedFrame) -> Pixels:
        name = picture_name(self.label, pin)
        return verified_picture(self._required(name), self._shown(name), record, pin)

    def clip_file(self, kept: KeptClip) -> Path:
        """Return the kept clip's file, having verified it."""
        return self._kept_file(clip_name(self.label), kept.sha256)

    def sound_file(self, kept: BlessedSound) -> Path:
        return self._kept_file(sound_name(self.label), kept.sha256)

    def _kept_file(self, name: str, sha256: str) -> Path:
        verify_kept(self._required(name), self._shown(name), sha256)
        return self._decided / name if (self._decided / name).exists() else self._folder / name

    def files(self, record: BlessRecord) -> dict[str, bytes]:
        return {name: self._required(name) for name in files_of(record)}

    def write_draft(self, record: BlessRecord, files: Mapping[str, bytes]) -> None:
        """Write new goldens where nothing reads them yet. The caller holds the project's lock."""
        shutil.rmtree(self.draft, ignore_errors=True)
        write_atomically(self.draft / ".gitignore", b"*\n")
        for name, content in files.items():
            write_atomically(self.draft / name, content)
        write_atomically(self.draft / self._record_name, dump_record(record))

    def adopt(self) -> None:
        (self.draft / ".gitignore").unlink()  # once decided, a commit must not leave it out
        self.draft.rename(self._decided)
        self.settle()

    def settle(self) -> None:
        """Move a decided bless into place, its record last."""
        if (content := _content(self._decided / self._record_name)) is not None:
            record = parse_record(content, self._shown(self._record_name))
            names = [*files_of(record), self._record_name]
            for stale in self._files():
                if stale.name not in names:
                    stale.unlink()
            for name in names:
                with suppress(FileNotFoundError):
                    (self._decided / name).replace(self._folder / name)
        shutil.rmtree(self._decided, ignore_errors=True)

    def _files(self) -> list[Path]:
        return [path for path, label in golden_files(self._folder) if label == self.label]

    def _read(self, name: str) -> bytes | None:
        try:
            decided = _content(self._decided / name)
            return _content(self._folder / name) if decided is None else decided
        except OSError as error:
            raise GoldenError(f"cannot read {self._shown(name)}: {error.strerror}.") from error

    def _required(self, name: str) -> bytes:
        if (content := self._read(name)) is None:
            raise GoldenError(f"{self._shown(name)} is missing. {_RESTORE}")
        return content

    def _shown(self, name: str) -> str:
        return f"{GOLDENS_FOLDER}/{self._folder.name}/{name}"


def _content(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None
