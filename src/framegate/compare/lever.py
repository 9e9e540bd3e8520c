"""The lever that a comparison asks about, as the two rows declare it."""

from dataclasses import dataclass

from framegate.compare.keys import mismatches
from framegate.errors import ComparisonError
from framegate.model.comparison import Refusal
from framegate.model.row import Facts, LeverDeclaration, Row, SceneBlock
from framegate.model.vocabulary import Side
from framegate.model.wording import nearest, one_line, shown

REQUIRED_FAMILIES = 3

_DEFINING_FIELDS = [("side",), ("change",), ("criterion",), ("scenes",)]


@dataclass(frozen=True)
class PulledLever:
    name: str
    declared: LeverDeclaration
    in_both_rows: bool
    redefinitions: list[Refusal]
    not_pulled: str | None  # what the second row says that it was made with instead

    @property
    def exempt(self) -> Facts:
        """The encode-side keys that the lever changes, with their values afterwards."""
        exempt = self.declared.change.get("exempt")
        return exempt if self.declared.side == "encode" and isinstance(exempt, dict) else {}

    def left_a_trace(self, old: SceneBlock, new: SceneBlock) -> bool:
        return not self.not_pulled and not why_no_trace(self.declared.side, old, new)


def why_no_trace(side: Side, before: SceneBlock, after: SceneBlock) -> str | None:
    """A render lever must change the source; an encode lever must keep it and change the stream."""
    old, new = before.provenance, after.provenance
    sources = old.source_pixels_sha256, new.source_pixels_sha256
    streams = old.video_sha256, new.video_sha256
    same_stream = None in streams or streams[0] == streams[1]
    if None in sources:
        return "a row does not identify its frames"
    if sources[0] == sources[1] and old.sound_sha256 != new.sound_sha256:
        return None  # a pipeline may change its sound at either stage
    if side == "render":
        hint = "" if same_stream else ', only the video: give it side = "encode"'
        return f"no frame changed{hint}" if sources[0] == sources[1] else None
    if sources[0] != sources[1]:
        return 'the frames changed, not only their encode: give it side = "render"'
    return "the video stream did not change" if same_stream else None


def pulled_lever(before: Row, after: Row, name: str) -> PulledLever:
    old, new = before.levers.get(name), after.levers.get(name)
    if not (declared := new or old):
        hint = one_line(nearest(name, before.levers | after.levers))
        raise ComparisonError(f'neither row declares the lever "{shown(name)}". {hint}')
    redefinitions = [
        Refusal(f"levers.{name}.{each.key}", each.before, each.after)
        for each in mismatches(_DEFINING_FIELDS, old, new, set())
    ]
    instead = "no lever" if after.mutation is None else f"the lever {shown(after.mutation)}"
    pulled = after.mutation == name or (after.mutation is None and after.unmarked)
    return PulledLever(
        name, declared, bool(old and new), redefinitions, None if pulled else instead
    )
