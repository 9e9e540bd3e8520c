"""The sound that a bless keeps: reading it back, and saying what a new one changes."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from framegate.errors import FramegateError, GoldenError
from framegate.files import as_a_file
from framegate.golden.record import BlessedSound, BlessRecord
from framegate.golden.store import Goldens, blessed_builds, scene_folder, sound_name, verify_kept
from framegate.media.clip import SoundPart
from framegate.model.sound import layout_name
lazy from framegate.sound.comparing import differences_between
lazy from framegate.sound.soundtrack import Soundtrack


def blessed_sound(root: Path, scene: str, label: str) -> tuple[Goldens, BlessedSound] | None:
    """Return the sound of this build's bless or, if it has no bless, of the latest one."""
    builds = blessed_builds(scene_folder(root, scene))
    for goldens, record in sorted(builds, key=lambda build: build[1].label != label)[:1]:
        return (goldens, record.sound) if record.sound else None
    return None


def kept_sound(goldens: Goldens, blessed: BlessedSound | None) -> Soundtrack:
    if not (blessed and blessed.tracks):
        return Soundtrack([])
    return Soundtrack([SoundPart(goldens.sound_file(blessed))], blessed.tracks)


@contextmanager
def opened(content: bytes, blessed: BlessedSound) -> Iterator[Soundtrack]:
    """Open a kept sound that is not yet among the goldens."""
    with as_a_file("sound.webm", content) as path:
        yield Soundtrack([SoundPart(path)] * bool(blessed.tracks), blessed.tracks)


def sound_changes(record: BlessRecord, files: dict[str, bytes], root: Path) -> list[str]:
    """Say what a bless of `record` accepts of the sound."""
    new, earlier = record.sound, blessed_sound(root, record.scene, record.label)
    if new is None or (earlier and earlier[1] == new):
        return []
    described = [
        f"a sound track ({each.codec}, {layout_name(each.channels)})" for each in new.tracks
    ]
    if not (earlier and earlier[1].tracks):
        return described
    try:
        with opened(files.get(sound_name(record.label), b""), new) as today:
            found = differences_between(kept_sound(*earlier), today)
    except GoldenError:  # the old copy is lost, which a bless mends
        return described
    return [each.text[0].lower() + each.text[1:].removesuffix(".") for each in found] or described


def verify_sound(record: BlessRecord, files: dict[str, bytes]) -> None:
    """Refuse a proposed sound that later checks could not read."""
    if not (record.sound and record.sound.tracks):
        return
    name = sound_name(record.label)
    verify_kept(files[name], name, record.sound.sha256)
    try:
        with opened(files[name], record.sound) as sound:
            sound.verify()
    except FramegateError as error:
        raise GoldenError(f"{name} does not hold the sound that its record lists.") from error
