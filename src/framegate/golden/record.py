"""The bless record: who accepted which scene, and why."""

import hashlib
import re
from fractions import Fraction
from functools import cached_property
from itertools import groupby
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct, structs

from framegate.errors import GoldenError
from framegate.golden.capture import FrameRef, frame_key
from framegate.model.delivery import Delivered, Marks
from framegate.model.notation import MAX_FRAMES, Box
from framegate.model.row import GitState
from framegate.model.sound import Track

FORMAT_VERSION = 2

Run = Annotated[str, Meta(pattern=r"^[0-9a-f]{64}( x[1-9][0-9]{0,6})?$")]  # a digest, and how often
_LIST_OF_NUMBERS = re.compile(rb"\[\n[-+.,e\d\s]+\]")


class FutureRecord(GoldenError):
    """A later release wrote the record."""


class PinnedFrame(FrameRef, frozen=True):
    sha256: str


class SourceTiming(Struct, frozen=True):
    times: Annotated[Marks, Meta(min_length=1)]
    pixel_aspect: str


class KeptClip(Struct, frozen=True):
    sha256: str  # of the file
    lossless: bool
    keep_mb: float  # the budget that it was made for


class BlessedNoise(Struct, frozen=True):
    """Present if the scene was blessed for a visual match."""

    coded: bool  # its frames have been through a lossy encoder
    share: Annotated[float, Meta(ge=0, le=1)]  # of the usual limit, between two renders


class BlessedSound(Struct, frozen=True, omit_defaults=True):
    tracks: list[Track] = []  # without any, there is no kept file
    sha256: str = ""  # of the kept file
    faults: list[str] = []  # against the scene's mix; in a bless record, all of them are accepted


class _Heading(Struct, frozen=True):
    format_version: int
    scene: str
    renderer: str
    build: str
    blessed_at: str
    git: GitState
    reason: str
    fps: Annotated[str, Meta(pattern=r"^[1-9][0-9]{0,15}(/[1-9][0-9]{0,15})?$")]
    size: tuple[int, int]
    shots: tuple[tuple[str, int], ...]
    ignore: tuple[Box, ...]
    scene_contract_sha256: str | None
    pinned: list[PinnedFrame]


class _Format1(_Heading, frozen=True):
    """Rows cite such a record by the digest of these fields in this order, so they must stay."""

    frame_sha256: list[str]


class BlessRecord(_Heading, frozen=True, omit_defaults=True, dict=True):
    """A part that is absent was not blessed. A new part needs a default, to keep old digests."""

    frames: list[Run]  # empty if the scene pins nothing, and only its video or sound is held
    timing: SourceTiming | None = None
    delivery: Delivered | None = None
    clip: KeptClip | None = None
    noise: BlessedNoise | None = None
    sound: BlessedSound | None = None

    def __post_init__(self) -> None:
        if sum(map(_length_of, self.frames)) > MAX_FRAMES:
            raise ValueError(f"it lists more than {MAX_FRAMES:,} frames")
        if not (self.pinned if self.frames else self.delivery or self.sound):
            raise ValueError("it pins no frame")
        for pin in self.pinned:
            listed = self.digests[pin.index : pin.index + 1] if pin.index >= 0 else []
            if listed != [pin.sha256] or pin.key != frame_key(pin.index):
                raise ValueError(f"it disagrees with itself about frame {pin.index}")

    @cached_property
    def digests(self) -> list[str]:
        return [digest for run in self.frames for digest in [run[:64]] * _length_of(run)]

    @property
    def label(self) -> str:
        return self.renderer + self.build

    @property
    def rate(self) -> Fraction:
        return Fraction(self.fps)

    @property
    def sha256(self) -> str:
        """Identify the record by what it says, however a checkout ended its lines."""
        if self.format_version == 1:
            stated = msgspec.json.encode(_Format1(**_heading_of(self), frame_sha256=self.digests))
        else:
            stated = msgspec.json.encode(self, order="sorted")
        return hashlib.sha256(stated).hexdigest()


def runs_of(digests: list[str]) -> list[str]:
    lengths = ((digest, sum(1 for _ in run)) for digest, run in groupby(digests))
    return [digest if length == 1 else f"{digest} x{length}" for digest, length in lengths]


def dump_record(record: BlessRecord) -> bytes:
    text = msgspec.json.format(msgspec.json.encode(record), indent=1)
    return _LIST_OF_NUMBERS.sub(lambda found: b"".join(found[0].split()), text) + b"\n"


def parse_record(content: bytes, name: str) -> BlessRecord:
    try:
        document = msgspec.json.decode(content.decode("utf-8-sig"), type=dict[str, Any])
        version = msgspec.convert(document.get("format_version"), int)
        if version == 1:
            old = msgspec.convert(document, _Format1)
            document = _heading_of(old) | {"frames": runs_of(old.frame_sha256)}
        unknown = sorted(document.keys() - set(BlessRecord.__struct_fields__))
        if version in (1, FORMAT_VERSION) and not unknown:
            return msgspec.convert(document, BlessRecord)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise GoldenError(f"{name} is unreadable ({error}). Restore it, or bless again.") from error
    # A part that this release skipped would pass unjudged.
    later = (
        f"the part {unknown[0]!r:.40}" if version == FORMAT_VERSION else f"format version {version}"
    )
    raise FutureRecord(f"{name} has {later}. Upgrade framegate to read it.")


def _heading_of(record: _Heading) -> dict[str, Any]:
    fields = structs.asdict(record)
    return {name: fields[name] for name in _Heading.__struct_fields__}


def _length_of(run: str) -> int:
    return int(run[66:] or 1)
