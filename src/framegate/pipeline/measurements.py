"""The panel and the findings of one clip: all that does not depend on the goldens."""

import math
from array import array
from collections import deque
from collections.abc import Iterable
from fractions import Fraction
from functools import partial

from msgspec import Struct

from framegate.delivery.findings import clip_findings, container_findings
from framegate.delivery.players import player_notes
from framegate.media.clip import Clip
from framegate.media.encode import OwnEncode
from framegate.media.video import Video, open_video
from framegate.model.delivery import Quality
from framegate.model.notation import DEFAULT_RATE, parse_colour
from framegate.model.results import ReportAssets
from framegate.model.row import Cell, Facts, Finding, OffPaletteColour
from framegate.model.spec import Encode, SceneSpec
from framegate.model.vocabulary import FALSIFYING, FindingKind
from framegate.panel import masks_of
from framegate.panel.encode_side import ENCODE_METRICS, PERCEPTUAL_METRICS, RATE_METRICS, FileSizes
from framegate.panel.metric import Accumulator, Metric
from framegate.panel.quality import QUALITY_METRICS, quality_cells
from framegate.panel.render_side import RENDER_METRICS
from framegate.pipeline.digests import Digests
from framegate.pipeline.environment import (
    own_encode_facts,
    pipeline_facts,
)
from framegate.pipeline.passes import (
    Damage,
    SourcePass,
    damage_of,
    delivered,
    inspect_alone,
    round_trip,
)

_SAID_OF_THE_CLIP = ("clip_frozen", "blank_span", "frozen_span")
_NO_SOURCE = "a finished file has no frames to be compared with"


class Measurements(Struct, frozen=True):
    cells: dict[str, Cell]
    findings: list[Finding]
    masks: dict[str, Facts]
    off_palette: list[OffPaletteColour]
    encode_side: Facts
    video_sha256: str
    assets: ReportAssets
    quality: Quality | None  # of the pictures paired by index, whatever the findings


def measure_clip(clip: Clip, spec: SceneSpec, digests: Digests, *, pictures: bool) -> Measurements:
    """Measure the clip and fill `digests`, in one pass. `pictures` asks for its worst frames."""
    scene, source = spec.scene, SourcePass(clip, spec.scene, digests)
    rate: Fraction | None = spec.declared_rate or clip.rate
    weigh = partial(damage_of, rate=rate, scene=scene, pictures=pictures, spread=source.spread)
    delivery: Video | OwnEncode
    if clip.video:
        with open_video(clip.video, parse_colour(scene.matte)) as video:
            matched = delivered(source, video, rate)
            if misfits := container_findings(video.info, clip.size):
                deque(matched, maxlen=0)  # nothing can be paired, but both sides are read whole
                unscored: dict[str, list[float]] = {name: [] for name in scene.metrics}
                damage = Damage(Accumulator(ENCODE_METRICS), misfits, unscored, [])
            else:
                damage = weigh(matched, video.info)
        delivery, facts = video, pipeline_facts(video.info)
        found = [*damage.findings, *damage.spans, *player_notes(video.info)]
    elif clip.finished:
        source.measure_alone()
        with open_video(clip.finished, parse_colour(scene.matte)) as video:
            damage = inspect_alone(video, spec.declared_rate, scene)
        delivery, facts, found = video, pipeline_facts(video.info), damage.findings
    else:
        with OwnEncode(clip.size, rate or DEFAULT_RATE, spec.encode.crf) as encoder:
            matched = round_trip(source, clip, encoder, spec.encode)
            # Only a lever can give this encode a fault.
            damage = weigh(matched, encoder.info, inspected=spec.encode != Encode())
        delivery, facts = encoder, own_encode_facts(encoder, spec.encode)
        found = [each for each in damage.findings if each.severity == "fault"]

    drawn = source.panel.total
    falsified_by = next((each.kind for each in damage.findings if each.kind in FALSIFYING), None)
    series = source.panel.series() | ({} if falsified_by else _encode_series(damage))
    alone = clip.finished and not clip.video
    of_frames = clip_findings(digests.source, drawn.colours == drawn.frames)
    return Measurements(
        RENDER_METRICS.measured(drawn)
        | (_cells_alone(damage, scene.metrics) if alone else _encode_cells(damage, falsified_by))
        | RATE_METRICS.measured(FileSizes(delivery.stream_bytes, delivery.file_bytes)),
        of_frames + [each for each in found if not (of_frames and each.kind in _SAID_OF_THE_CLIP)],
        masks_of(drawn, None if falsified_by else damage.panel.total),
        source.palette.commonest_strays(),
        facts,
        delivery.stream_sha256,
        ReportAssets(
            {name: values for name, values in series.items() if _has_any(values)}, [], damage.worst
        ),
        damage.quality,
    )


def _encode_cells(damage: Damage, falsified_by: FindingKind | None) -> dict[str, Cell]:
    if falsified_by:
        paired = _paired_metrics(damage.scores)
        return {name: metric.cell("gated", gate=falsified_by) for name, metric in paired.items()}
    scored = _scored(damage) | quality_cells(damage.quality)
    if damage.panel.total is None:
        return ENCODE_METRICS.withheld("unavailable", detail="no frame was delivered") | scored
    return ENCODE_METRICS.measured(damage.panel.total) | scored


def _cells_alone(damage: Damage, wanted: tuple[str, ...]) -> dict[str, Cell]:
    paired = _paired_metrics(wanted)
    lacking = {name: each.cell("unavailable", detail=_NO_SOURCE) for name, each in paired.items()}
    return lacking | _scored(damage)


def _paired_metrics(perceptual: Iterable[str]) -> dict[str, Metric]:
    """Return the metrics that hold a delivered picture to its frame."""
    return (
        ENCODE_METRICS | QUALITY_METRICS | {name: PERCEPTUAL_METRICS[name] for name in perceptual}
    )


def _scored(damage: Damage) -> dict[str, Cell]:
    return {name: PERCEPTUAL_METRICS[name].measured(each) for name, each in damage.scores.items()}


def _encode_series(damage: Damage) -> dict[str, bytes]:
    scores = {name: array("f", values).tobytes() for name, values in damage.scores.items()}
    return damage.panel.series() | scores


def _has_any(series: bytes) -> bool:
    return not all(map(math.isnan, array("f", series)))
