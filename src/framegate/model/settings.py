"""What `framegate.toml` may say. The JSON Schema is generated from these models."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from framegate.model.notation import MAX_SIDE
from framegate.model.vocabulary import Match, Side

DEFAULT_KEEP_MB, MAX_KEEP_MB = 1.0, 100  # GitHub refuses a larger file

Knob = bool | int | float | str
Pixel = Annotated[int, Meta(ge=0, le=MAX_SIDE)]
Length = Annotated[int, Meta(ge=1, le=MAX_SIDE)]
Seconds = Annotated[float, Meta(gt=0, le=1e9)]
Finite = Annotated[float, Meta(ge=-1e300, le=1e300)]


class Table(Struct, frozen=True, forbid_unknown_fields=True):
    """A table of the project file."""


class Limit(Table, frozen=True):
    """Bounds on one metric, both inclusive."""

    min: Finite | None = None
    max: Finite | None = None


class Patch(Table, frozen=True):
    """Replace the one place in `file` that says `old`. The file itself is never written."""

    file: str
    old: Annotated[str, Meta(min_length=1)]
    new: str


class Scene(Table, frozen=True):
    """One clip: where its frames come from, and what is asked of them."""

    frames: str | None = None
    python: str | None = None
    page: str | None = None
    shots: tuple[str, ...] = ()
    command: tuple[str | tuple[str, ...], ...] = ()
    prepare: tuple[str, ...] = ()
    video: str | None = None
    sound: str | None = None

    fps: float | str | None = None
    duration: Seconds | None = None
    size: tuple[Length, Length] | None = None
    matte: str = "#000000"
    supersample: Annotated[int, Meta(ge=1, le=8)] = 1
    knobs: dict[str, Knob] = {}
    env: dict[str, str] = {}
    timeout: Annotated[float, Meta(gt=0, le=1e6)] = 600
    toolchain: tuple[str, ...] = ()
    inputs: tuple[str, ...] = ()

    root: str | None = None
    ready: str | None = None
    seek: str | None = None
    allow_hosts: tuple[str, ...] = ()
    capture: Literal["auto", "screenshot"] = "auto"
    chromium: str | None = None

    match: Match = "exact"
    pin: tuple[Annotated[float, Meta(ge=0, le=1e9)], ...] | None = None
    ignore: tuple[tuple[Pixel, Pixel, Length, Length], ...] = ()
    keep_mb: Annotated[float, Meta(ge=0, le=MAX_KEEP_MB)] = DEFAULT_KEEP_MB
    palette: tuple[str, ...] = ()
    metrics: tuple[Literal["vmaf", "cambi"], ...] = ()
    limits: dict[str, Limit] = {}
    accept: tuple[str, ...] = ()

    @property
    def may_be_still(self) -> bool:
        return not {"clip_frozen", "clip_blank"}.isdisjoint(self.accept)


class LeverTable(Table, frozen=True):
    """A deliberate change to the pipeline, and what it is predicted to do."""

    side: Side = "render"
    env: dict[str, str] = {}
    args: tuple[str, ...] = ()
    knobs: dict[str, Knob] = {}
    patch: Patch | None = None
    expect: dict[str, Literal["increase", "decrease", "no_change"]] = {}
    scenes: tuple[str, ...] = ()


class ProjectFile(Table, frozen=True):
    """A framegate project. `defaults` holds scene keys that apply wherever a scene is silent."""

    scenes: dict[str, Scene]
    defaults: Scene | None = None
    levers: dict[str, LeverTable] = {}
