"""From a scene's render to its block of the row."""

import time
from collections.abc import Sequence

from msgspec import Struct, structs

from framegate.errors import GoldenError
from framegate.golden.bless import Blessing
from framegate.golden.gate import BLESSED_THIS_RUN
from framegate.golden.reference import Rendered
from framegate.golden.store import record_times
from framegate.media.clip import Clip
from framegate.model.results import ReportAssets
from framegate.model.row import Cell, Environment, LimitCheck, SceneBlock, SceneProvenance
from framegate.model.settings import Limit
from framegate.model.sound import SoundReview
from framegate.model.spec import SceneSpec
from framegate.model.vocabulary import NO_PINS
from framegate.panel import METRICS, TOLERANCES, TRIPWIRES
from framegate.panel.golden_side import GOLDEN_METRICS, GoldenTally, golden_cells
from framegate.pipeline.context import RunContext
from framegate.pipeline.contract import contract_sha256, palette_hex
from framegate.pipeline.environment import render_facts, versions
from framegate.pipeline.render import Render, measured
lazy from framegate.changes.playback import playback_alone
lazy from framegate.pipeline.bless import proposal_for
lazy from framegate.pipeline.holding import Held, held_to_a_revision, hold


class SceneResult(Struct, frozen=True):
    block: SceneBlock
    assets: ReportAssets
    proposal: Blessing | None = None  # the goldens that would mend it
    not_proposed: str | None = None  # why a bless would be refused


def run_scene(spec: SceneSpec, context: RunContext, *, propose: bool = False) -> SceneResult:
    """Render, gate and measure one scene."""
    started, records = time.perf_counter(), record_times(spec.root, spec.name)
    with (
        context.open(spec) as clip,
        measured(spec, clip, context, spec.root, pictures=True) as render,
    ):
        assert render.gate
        held = hold(render, render.gate)
        if held.golden.identical and records != record_times(spec.root, spec.name):
            held = held._replace(golden=BLESSED_THIS_RUN)
        held = (
            held_to_a_revision(render, held, context) if spec.revision else held.explained(render)
        )
        result = _result(render, held)
        if propose and render.rereads and _a_bless_would_mend(result.block):
            try:
                result = structs.replace(result, proposal=proposal_for(render))
            except GoldenError as error:
                result = structs.replace(result, not_proposed=str(error))
    provenance = structs.replace(
        result.block.provenance, wall_seconds=round(time.perf_counter() - started, 3)
    )
    return structs.replace(result, block=structs.replace(result.block, provenance=provenance))


def judge(
    spec: SceneSpec,
    clip: Clip,
    context: RunContext,
    *,
    gated: bool = True,
    instead: Rendered | None = None,
    pictures: bool = False,
) -> SceneResult:
    """Measure an open clip. If it is `gated`, hold it to its goldens, or to a render `instead`."""
    held_to = (instead or spec.root) if gated else None
    with measured(spec, clip, context, held_to, pictures=pictures) as render:
        held = hold(render, render.gate) if render.gate else None
        if held or not pictures:
            return _result(render, held.explained(render) if held and pictures else held)
        return _result(render, None, render.hearing.reviews(None, None))


def _result(render: Render, held: Held | None, sounds: Sequence[SoundReview] = ()) -> SceneResult:
    spec, capture, found = render.spec, render.capture, render.found
    cells, assets = found.cells | GOLDEN_METRICS.withheld("gated", gate=NO_PINS), found.assets
    if held:
        cells |= golden_cells(GoldenTally(held.golden, held.gate.closest_pins(held.golden)))
        assets = structs.replace(assets, changed=held.pictures, playback=held.playback)
    cells |= render.hearing.cells
    if sounds := held.sounds if held else sounds:
        playback = assets.playback
        if render.rereads and not (playback or assets.changed):
            playback = playback_alone(capture.clip, capture.rate, capture.digests)
        assets = structs.replace(assets, sounds=list(sounds), playback=playback)
    provenance = SceneProvenance(
        scene_contract_sha256=contract_sha256(spec),
        source_pixels_sha256=render.source_sha256,
        video_sha256=found.video_sha256,
        sound_sha256=render.hearing.sha256,
        resolution=capture.clip.size,
        fps=int(capture.rate) if capture.rate.denominator == 1 else round(float(capture.rate), 6),
        n_frames=len(capture.digests),
        shot_order=[name for name, _ in capture.timeline],
        palette_hex=palette_hex(spec),
        tolerances=TOLERANCES,
        masks=found.masks,
        off_palette_top_colours=found.off_palette,
        ignore=list(spec.scene.ignore),
        golden=held.golden if held else None,
        delivery=held.delivery if held else None,
        sound=held.sound if held else None,
        environment=Environment(render_facts(capture.clip.renderer), found.encode_side, versions()),
    )
    block = SceneBlock(
        {name: cells[name] for name in METRICS if name in cells and name not in TRIPWIRES},
        {name: cells[name] for name in TRIPWIRES},
        provenance,
        render.findings + render.hearing.findings,
        {name: _held_to(limit, cells[name]) for name, limit in spec.scene.limits.items()},
    )
    return SceneResult(block, assets)


def _a_bless_would_mend(block: SceneBlock) -> bool:
    problems = block.problems
    faulty = any(problem.kind == "fault" for problem in problems)
    return not faulty and any(problem.remedy for problem in problems)


def _held_to(limit: Limit, cell: Cell) -> LimitCheck:
    if cell.value is None:
        return LimitCheck("unmeasured", None, limit.min, limit.max)
    too_low = limit.min is not None and cell.value < limit.min
    too_high = limit.max is not None and cell.value > limit.max
    return LimitCheck("broken" if too_low or too_high else "kept", cell.value, limit.min, limit.max)
