"""The panel and the findings of one clip: all that does not depend on the goldens."""

import math
from array import array
from collections import deque
from fractions import Fraction
from functools import partial
from itertools import zip_longest
from typing import Any

from msgspec import Struct

from framegate.delivery import FALSIFYING, clip_findings, container_findings
from framegate.instrument.delivery_pass import Damage, damage_of, round_trip
from framegate.instrument.digests import Digests
from framegate.instrument.environment import (
    own_encode_facts,
    pipeline_facts,
)
from framegate.instrument.pictures import worst_frame
from framegate.instrument.source_pass import SourcePass
from framegate.media.encode import OwnEncode
from framegate.media.info import Delivery
from framegate.media.video import open_video
from framegate.model.exhibits import Exhibits
from framegate.model.notation import DEFAULT_RATE, parse_colour
from framegate.model.row import Cell, Facts, Finding, OffPaletteColour
from framegate.model.take import Take
from framegate.panel.encode_side import ENCODE_METRICS, RATE_METRICS, FileSizes
from framegate.panel.metric import Accumulator
from framegate.panel.parameters import masks_of
from framegate.panel.perceptual import PERCEPTUAL_METRICS
from framegate.panel.render_side import RENDER_METRICS
from framegate.sources.footage import Footage

_WORST_SHOWN = 2


class Survey(Struct, frozen=True):
    cells: dict[str, Cell]
    findings: list[Finding]
    masks: dict[str, Facts]
    off_palette: list[OffPaletteColour]
    encode_side: Facts
    video_sha256: str
    exhibits: Exhibits


def survey(footage: Footage, take: Take, digests: Digests, *, pictures: bool) -> Survey:
    """Measure the clip and fill `digests`, in one pass. `pictures` asks for its worst frames."""
    scene, source = take.scene, SourcePass(footage, take.scene, digests)
    rate: Fraction | None = take.declared_rate or footage.rate
    weigh = partial(
        damage_of, rate=rate, perceptual=scene.metrics, worst_kept=_WORST_SHOWN * pictures
    )
    delivery: Delivery
    if footage.video:
        with open_video(footage.video, parse_colour(scene.matte)) as video:
            matched: Any = zip_longest(source.frames(video.info.format), video.pictures())
            if misfits := container_findings(video.info, footage.size):
                deque(matched, maxlen=0)  # nothing can be paired, but both sides are read whole
                unscored: dict[str, list[float]] = {name: [] for name in scene.metrics}
                damage = Damage(Accumulator(ENCODE_METRICS), misfits, unscored, [])
            else:
                damage = weigh(matched, video.info)
        delivery, facts = video, pipeline_facts(video.info)
    else:
        with OwnEncode(footage.size, rate or DEFAULT_RATE, take.encode.crf) as encoder:
            damage = weigh(round_trip(source, footage, encoder, take.encode), encoder.info)
        delivery, facts = encoder, own_encode_facts(encoder, take.encode)

    drawn = source.panel.total
    gate = next((each.kind for each in damage.findings if each.kind in FALSIFYING), None)
    series = source.panel.series() | ({} if gate else _encode_series(damage))
    worst = [worst_frame(pair) for pair in damage.worst]
    return Survey(
        RENDER_METRICS.measured(drawn)
        | _encode_cells(damage, gate)
        | RATE_METRICS.measured(FileSizes(delivery.stream_bytes, delivery.file_bytes)),
        clip_findings(digests.source, drawn.colours == drawn.frames) + damage.findings,
        masks_of(drawn, None if gate else damage.panel.total),
        source.palette.commonest_strays(),
        facts,
        delivery.stream_sha256,
        Exhibits({name: values for name, values in series.items() if _has_any(values)}, [], worst),
    )


def _encode_cells(damage: Damage, gate: str | None) -> dict[str, Cell]:
    if gate:
        paired = ENCODE_METRICS | {name: PERCEPTUAL_METRICS[name] for name in damage.scores}
        return {name: metric.cell("gated", gate=gate) for name, metric in paired.items()}
    scored = {name: PERCEPTUAL_METRICS[name].measured(each) for name, each in damage.scores.items()}
    if damage.panel.total is None:
        return ENCODE_METRICS.withheld("unavailable", detail="no frame was delivered") | scored
    return ENCODE_METRICS.measured(damage.panel.total) | scored


def _encode_series(damage: Damage) -> dict[str, bytes]:
    scores = {name: array("f", values).tobytes() for name, values in damage.scores.items()}
    return damage.panel.series() | scores


def _has_any(series: bytes) -> bool:
    return not all(map(math.isnan, array("f", series)))
