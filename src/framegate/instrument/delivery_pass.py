"""The pass over pairs of a source frame and its delivered picture: findings and the encode side."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from heapq import nlargest
from itertools import zip_longest
from operator import itemgetter

from framegate.delivery import Glance, Inspector
from framegate.instrument.source_pass import Shown, SourcePass
from framegate.media.encode import OwnEncode
from framegate.media.info import Picture, VideoInfo
from framegate.media.vmaf import Scorer
from framegate.model.row import Finding
from framegate.model.take import Encode
from framegate.panel.encode_side import ENCODE_METRICS, EncodeTally, tally_pair
from framegate.panel.metric import Accumulator
from framegate.pixels.frame import Frame
from framegate.pixels.pair import Pair
from framegate.pixels.planes import Planes
from framegate.sources.footage import Footage
from framegate.threads import in_order, with_previous

Matched = tuple[Shown | None, Picture | None]


@dataclass(frozen=True)
class Damage:
    panel: Accumulator
    findings: list[Finding]
    scores: dict[str, list[float]]  # libvmaf's, for each frame
    worst: list[Pair]


def round_trip(
    source: SourcePass, footage: Footage, encoder: OwnEncode, settings: Encode
) -> Iterator[Matched]:
    """Match frames with their own encode. x264 holds some fifty back, which wait compressed."""
    waiting: deque[Frame] = deque()
    true_format = encoder.plane_format
    fed_format = replace(true_format, matrix=settings.matrix, full_range=settings.full_range)
    dropped = (footage.count or 0) // 2 if settings.drop_middle_frame else None
    shown = enumerate(source.frames(fed_format, waiting.append))
    pictures = encoder.round_trip(each.planes for index, each in shown if index != dropped)

    def waited() -> Iterator[Frame]:
        while waiting:
            yield waiting.popleft()

    def matched(both: tuple[Picture | None, Frame]) -> Matched:
        return source.again(both[1], true_format), both[0]

    return in_order(matched, zip_longest(pictures, waited()), footage.pixels)


def damage_of(
    matched: Iterator[Matched],
    info: VideoInfo,
    rate: Fraction | None,
    perceptual: tuple[str, ...],
    worst_kept: int,
) -> Damage:
    panel = Accumulator(ENCODE_METRICS)
    worst: list[tuple[int, Pair]] = []
    with Inspector(info, rate) as inspector, Scorer(info, perceptual) as scorer:
        work, pixels = partial(_look, inspector), info.size[0] * info.size[1]
        for pair, glance, tally in in_order(work, with_previous(enumerate(matched)), pixels):
            inspector.add(glance)
            if tally and (planes := _both(pair)):
                panel.add(tally)
                scorer.add(*planes)
                worst = nlargest(worst_kept, [*worst, (tally.squared_error, pair)], itemgetter(0))
        return Damage(panel, inspector.findings(), scorer.scores(), [pair for _, pair in worst])


def _look(
    inspector: Inspector, neighbours: tuple[tuple[int, Matched], tuple[int, Matched] | None]
) -> tuple[Pair, Glance, EncodeTally | None]:
    (index, (shown, picture)), before = neighbours
    pair, previous = _pair(index, (shown, picture)), before and _pair(*before)
    planes, tally = _both(pair), None
    if shown and planes:
        tally = tally_pair(shown.rgb, shown.steps, planes, _both(previous))
    return pair, inspector.look(pair, previous), tally


def _pair(index: int, matched: Matched) -> Pair:
    shown, picture = matched
    source = (shown.rgb, shown.planes) if shown else (None, None)
    delivered = (picture.planes, picture.time) if picture else (None, None)
    return Pair(index, *source, *delivered)


def _both(pair: Pair | None) -> tuple[Planes, Planes] | None:
    return (pair.reference, pair.delivered) if pair and pair.reference and pair.delivered else None
