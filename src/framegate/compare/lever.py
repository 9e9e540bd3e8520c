"""The lever that a comparison asks about, as the two rows declare it."""

from dataclasses import dataclass

from framegate.compare.keys import mismatches, same, with_crf
from framegate.errors import ComparisonError
from framegate.model.comparison import Refusal
from framegate.model.row import TOOL, Criterion, Facts, LeverDeclaration, Row, SceneBlock
from framegate.model.wording import nearest, one_line, shown

REQUIRED_FAMILIES = 3

# `an.bench` names its levers without describing them. This is its one lever of the encoder.
_UNDESCRIBED_ENCODE_LEVER, _ITS_CRF = "high_crf", "40"
_DEFINING_FIELDS = [("side",), ("change",), ("criterion",), ("scenes",)]


@dataclass(frozen=True)
class PulledLever:
    name: str
    described: LeverDeclaration | None
    in_both_rows: bool
    redefinitions: list[Refusal]
    not_pulled: str | None  # what the second row says that it was made with instead

    @property
    def side(self) -> str:
        if self.described:
            return self.described.side
        return "encode" if self.name == _UNDESCRIBED_ENCODE_LEVER else "render"

    @property
    def criterion(self) -> Criterion:
        return self.described.criterion if self.described else Criterion("families")

    @property
    def scenes(self) -> list[str]:
        return self.described.scenes if self.described else []

    def exempt(self, encoder_before: Facts) -> Facts:
        """Return the encode-side keys that the lever changes, with their values afterwards."""
        if self.side != "encode":
            return {}
        if not self.described:
            return {"x264_argv": with_crf(encoder_before.get("x264_argv"), _ITS_CRF)}
        exempt = self.described.change.get("exempt")
        return exempt if isinstance(exempt, dict) else {}

    def left_a_trace(
        self, old: SceneBlock, new: SceneBlock, encoder_before: Facts, encoder_after: Facts
    ) -> bool:
        """A render lever changes the source. An encode lever keeps it and changes the stream."""
        sources = old.provenance.source_pixels_sha256, new.provenance.source_pixels_sha256
        if self.not_pulled or None in sources:
            return False
        if self.side == "render":
            return sources[0] != sources[1]
        streams: tuple[object, object] = old.provenance.video_sha256, new.provenance.video_sha256
        if None in streams:
            streams = encoder_before.get("x264_argv"), encoder_after.get("x264_argv")
        return sources[0] == sources[1] and None not in streams and not same(*streams)


def pulled_lever(before: Row, after: Row, name: str) -> PulledLever:
    known = _levers_of(before), _levers_of(after)
    if name not in known[0] | known[1]:
        hint = one_line(nearest(name, known[0] | known[1]))
        raise ComparisonError(f'neither row declares the lever "{shown(name)}". {hint}')
    old, new = before.levers.get(name), after.levers.get(name)
    redefinitions = [
        Refusal(f"levers.{name}.{each.key}", each.before, each.after)
        for each in mismatches(_DEFINING_FIELDS, old, new, set())
    ]
    return PulledLever(
        name=name,
        described=new or old,
        in_both_rows=name in known[0] & known[1],
        redefinitions=redefinitions,
        not_pulled=_made_with_instead(after, name),
    )


def _levers_of(row: Row) -> set[str]:
    predicted = (
        lever for each in row.metric_declarations.all.values() for lever in each.under_mutation
    )
    return {*row.mutations, *row.levers, *predicted}


def _made_with_instead(row: Row, name: str) -> str | None:
    if row.mutation is None:
        return "no lever" if row.tool == TOOL else None  # other tools do not mark their rows
    return None if row.mutation == name else f"the lever {shown(row.mutation)}"
