"""From a scene's footage to its block of the row."""

import time
from fractions import Fraction

from msgspec import Struct, structs

from framegate.golden.capture import Capture
from framegate.instrument.contract import contract_sha256, palette_hex
from framegate.instrument.digests import Digests
from framegate.instrument.environment import render_facts, versions
from framegate.instrument.gating import UNGATED_CELLS, Gate
from framegate.instrument.pictures import changed_pictures
from framegate.instrument.recall import recalled_survey
from framegate.instrument.survey import survey
from framegate.instrument.workbench import Workbench
from framegate.media.video import open_video
from framegate.model.exhibits import Exhibits
from framegate.model.notation import DEFAULT_RATE
from framegate.model.row import (
    Cell,
    Environment,
    LimitCheck,
    SceneBlock,
    SceneProvenance,
)
from framegate.model.settings import Limit
from framegate.model.take import Take
from framegate.panel import METRICS, TRIPWIRES
from framegate.panel.parameters import TOLERANCES
from framegate.sources.footage import Footage


class SceneResult(Struct, frozen=True):
    block: SceneBlock
    exhibits: Exhibits


def run_scene(take: Take, bench: Workbench) -> SceneResult:
    """Render, gate and measure one scene."""
    started, gate = time.perf_counter(), Gate(take)
    with bench.footage(take) as footage:
        result = judge(take, footage, bench, gate, pictures=True)
    provenance = structs.replace(
        result.block.provenance, wall_seconds=round(time.perf_counter() - started, 3)
    )
    return structs.replace(result, block=structs.replace(result.block, provenance=provenance))


def judge(
    take: Take, footage: Footage, bench: Workbench, gate: Gate | None, *, pictures: bool = False
) -> SceneResult:
    """Measure footage, and gate it unless it belongs to no project."""
    contract = contract_sha256(take)
    with bench.room_for(footage):
        if bench.use_cache:
            digests, found = recalled_survey(footage, take, pictures=pictures)
        else:
            digests = Digests(take.scene)
            found = survey(footage, take, digests, pictures=pictures)
    capture = capture_of(take, footage, digests)
    golden, golden_readings = gate.verdict(capture) if gate else (None, UNGATED_CELLS)
    cells = found.cells | golden_readings
    changed = changed_pictures(capture, golden, take.root) if pictures and golden else []
    provenance = SceneProvenance(
        scene_contract_sha256=contract,
        source_pixels_sha256=digests.clip,
        video_sha256=found.video_sha256,
        resolution=footage.size,
        fps=int(capture.rate) if capture.rate.denominator == 1 else round(float(capture.rate), 6),
        n_frames=len(digests.source),
        shot_order=[name for name, _ in capture.timeline],
        palette_hex=palette_hex(take),
        tolerances=TOLERANCES,
        masks=found.masks,
        off_palette_top_colours=found.off_palette,
        ignore=list(take.scene.ignore),
        golden=golden,
        environment=Environment(render_facts(footage.renderer), found.encode_side, versions()),
    )
    block = SceneBlock(
        {name: cells[name] for name in METRICS if name in cells and name not in TRIPWIRES},
        {name: cells[name] for name in TRIPWIRES},
        provenance,
        [structs.replace(each, accepted=each.kind in take.scene.accept) for each in found.findings],
        {name: _held_to(limit, cells[name]) for name, limit in take.scene.limits.items()},
    )
    return SceneResult(block, structs.replace(found.exhibits, changed=changed))


def capture_of(take: Take, footage: Footage, digests: Digests) -> Capture:
    renderer = footage.renderer
    return Capture(
        take.name, renderer.name, renderer.build, footage.size, _rate_of(take, footage),
        digests.gate, footage.frames, footage.shots, take.scene.ignore,
    )  # fmt: skip


def _rate_of(take: Take, footage: Footage) -> Fraction:
    """A source's own rate comes first: the gate must notice if it changes."""
    rate = footage.rate or take.declared_rate
    if not rate and footage.video:
        with open_video(footage.video) as video:
            rate = video.info.rate
    return rate or DEFAULT_RATE


def _held_to(limit: Limit, cell: Cell) -> LimitCheck:
    if cell.value is None:
        return LimitCheck("unmeasured", None, limit.min, limit.max)
    too_low = limit.min is not None and cell.value < limit.min
    too_high = limit.max is not None and cell.value > limit.max
    return LimitCheck("broken" if too_low or too_high else "kept", cell.value, limit.min, limit.max)
