"""Rows that `an.bench` wrote, completed at load with what framegate's own rows state."""

from msgspec.structs import replace

from framegate.ledger.scenes import environment_of
from framegate.model.row import Cell, Criterion, GoldenReport, LeverDeclaration, Row, SceneBlock
from framegate.model.vocabulary import golden_absent

# It names its levers without describing them. All but `high_crf` are the renderer's.
_OF_THE_RENDERER = LeverDeclaration("render", "setting", "", {}, Criterion("families"))
_HIGH_CRF = replace(
    _OF_THE_RENDERER, side="encode", change={"exempt": {"x264_argv": ["-crf", "40"]}}
)


def adapted(row: Row) -> Row:
    predicted = (
        name for each in row.metric_declarations.all.values() for name in each.under_mutation
    )
    levers = {
        name: _HIGH_CRF if name == "high_crf" else _OF_THE_RENDERER
        for name in (*row.mutations, *predicted)
    }
    scenes = {name: _scene(row, scene) for name, scene in row.scenes.items()}
    return replace(row, scenes=scenes, levers=levers | row.levers, unmarked=True)


def _scene(row: Row, scene: SceneBlock) -> SceneBlock:
    """It has no digest of its video, so the encoder's arguments stand for the stream."""
    made, argv = scene.provenance, environment_of(row, scene).encode_side.get("x264_argv")
    stream = made.video_sha256 or (None if argv is None else repr(argv))
    return replace(
        scene,
        metrics={name: _renamed(cell) for name, cell in scene.metrics.items()},
        tripwires={name: _renamed(cell) for name, cell in scene.tripwires.items()},
        provenance=replace(made, golden=made.golden and _renamed(made.golden), video_sha256=stream),
    )


def _renamed[Gated: (Cell, GoldenReport)](gated: Gated) -> Gated:
    old_name = str(gated.gate) == "golden_absent"
    return replace(gated, gate=golden_absent("chromium")) if old_name else gated
