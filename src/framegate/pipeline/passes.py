"""The pass over a clip: each source frame by itself, and then beside its delivered picture."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from itertools import zip_longest
from operator import attrgetter

from framegate.delivery.finished import FileInspector
from framegate.delivery.holds import paired
from framegate.delivery.inspector import Glance, Inspector
from framegate.delivery.pictures import PictureChooser, Source
from framegate.media.clip import Clip
from framegate.media.encode import OwnEncode
from framegate.media.info import Picture, VideoInfo
from framegate.media.video import Video
from framegate.media.vmaf import Scorer
from framegate.model.delivery import Quality
from framegate.model.notation import parse_colour
from framegate.model.results import WorstFrame
from framegate.model.row import Finding
from framegate.model.settings import Scene
from framegate.model.spec import Encode
from framegate.panel.encode_side import ENCODE_METRICS, EncodeTally, tally_pair
from framegate.panel.metric import Accumulator
from framegate.panel.quality import QualityMeter, TileErrors
from framegate.panel.render_side import (
    RENDER_METRICS,
    Motion,
    PaletteCounter,
    RenderTally,
    tally_picture,
)
from framegate.pipeline.digests import Digests, FrameDigests, Load
from framegate.pixels.canonical import alpha_of, flatten
from framegate.pixels.convert import to_planes
from framegate.pixels.frame import Bytes, Frame, pack, packed_frame
from framegate.pixels.masks import steps_and_luma
from framegate.pixels.planes import FramePair, PlaneFormat, Planes, paired_alpha
from framegate.threads import Spread, in_order, with_previous


@dataclass(frozen=True)
class Shown:
    """A source frame as viewers would see it, with what the encode side needs of it."""

    rgb: Bytes
    steps: Bytes
    planes: Planes
    again: Source  # which holds less than these arrays do
    alpha: Bytes | None = None


@dataclass(frozen=True)
class _Seen:
    rgb: Bytes
    steps: Bytes
    planes: Planes
    alpha: Bytes | None
    digest: str
    luma: Bytes
    tally: RenderTally


class SourcePass:
    """Measures the frames while handing them on. Its totals are complete when they run out."""

    def __init__(self, clip: Clip, scene: Scene, digests: Digests) -> None:
        self._clip, self.count = clip, clip.count
        self._matte = parse_colour(scene.matte)
        self._digests = digests
        self.palette = PaletteCounter(map(parse_colour, scene.palette))
        self.panel = Accumulator(RENDER_METRICS)
        # x264 has a thread of its own and is the slower part, so more frames at once would only
        # add to the memory that it takes.
        self.spread: Spread = partial(in_order, pixels=clip.pixels) if clip.delivery else map

    def frames(
        self, format: PlaneFormat, park: Callable[[Frame], None] | None = None
    ) -> Iterator[Shown]:
        """Yield each frame. `park` is given a light copy first, to show it again later."""

        def look(digests: FrameDigests, load: Load) -> _Seen:
            rgb = flatten(pixels := load(), self._matte)
            steps, luma = steps_and_luma(rgb)
            tally = tally_picture(rgb, steps, luma, self.palette)
            return _Seen(
                rgb, steps, to_planes(rgb, format), alpha_of(pixels), digests.source, luma, tally
            )

        motion, last_tally = Motion(), None
        for frame, seen in self._digests.each(self._clip, look, self.spread):
            if self.palette.palette and seen.tally is last_tally:
                # A held frame's colours count again.
                tally_picture(seen.rgb, seen.steps, seen.luma, self.palette)
            last_tally = seen.tally
            self.panel.add(motion.follow(seen.tally, seen.digest, seen.luma))
            if park:
                park(frame if frame.stored else packed_frame(frame.name, pack(seen.rgb)))
            again = partial(self._decoded, frame, format)
            yield Shown(seen.rgb, seen.steps, seen.planes, again, seen.alpha)

    def measure_alone(self) -> None:
        deque(self.frames(PlaneFormat()), maxlen=0)

    def again(self, parked: Frame, format: PlaneFormat) -> Shown:
        rgb, planes = (again := partial(self._decoded, parked, format))()
        return Shown(rgb, steps_and_luma(rgb)[0], planes, again)

    def _decoded(self, frame: Frame, format: PlaneFormat) -> tuple[Bytes, Planes]:
        rgb = flatten(frame.load(), self._matte)
        return rgb, to_planes(rgb, format)


Matched = tuple[Shown | None, Picture | None]


@dataclass(frozen=True)
class Damage:
    panel: Accumulator
    findings: list[Finding]
    scores: dict[str, list[float]]  # libvmaf's, for each frame
    worst: list[WorstFrame]
    quality: Quality | None = None
    spans: Sequence[Finding] = ()  # notes on the frames themselves


def round_trip(
    source: SourcePass, clip: Clip, encoder: OwnEncode, settings: Encode
) -> Iterator[Matched]:
    """Match frames with their own encode. x264 holds some fifty back, which wait compressed."""
    waiting: deque[Frame] = deque()
    true_format = encoder.plane_format
    fed_format = replace(true_format, matrix=settings.matrix, full_range=settings.full_range)
    dropped = (clip.count or 0) // 2 if settings.drop_middle_frame else None
    shown = enumerate(source.frames(fed_format, waiting.append))
    pictures = encoder.round_trip(each.planes for index, each in shown if index != dropped)

    def waited() -> Iterator[Frame]:
        while waiting:
            yield waiting.popleft()

    def matched(both: tuple[Picture | None, Frame]) -> Matched:
        return source.again(both[1], true_format), both[0]

    return map(matched, zip_longest(pictures, waited()))


def delivered(source: SourcePass, video: Video, rate: Fraction | None) -> Iterator[Matched]:
    """Match frames with a user's video, in which one picture may stand for a hold.

    If there is a picture for each frame, none does, and a long one is a gap.
    """
    merges = source.count is None or source.count != video.count_pictures()
    frames, held_at = source.frames(video.info.format), rate or video.info.rate
    return paired(frames, attrgetter("planes"), video.pictures(), held_at if merges else None)


def damage_of(
    matched: Iterator[Matched],
    info: VideoInfo,
    rate: Fraction | None,
    scene: Scene,
    *,
    pictures: bool,
    spread: Spread,
    inspected: bool = True,
) -> Damage:
    """Unless it is `inspected`, the delivery is only measured, and has no findings."""
    panel, meter = Accumulator(ENCODE_METRICS), QualityMeter(info.size, scene.ignore)
    inspector = Inspector(info, rate, parse_colour(scene.matte), scene.ignore)
    chooser, last_duration = PictureChooser(), None
    with inspector, Scorer(info, scene.metrics) as scorer:
        work = partial(_look, inspector if inspected else None, meter)
        pixels = info.size[0] * info.size[1]
        for (shown, picture), pair, glance, errors, tally in spread(
            work, with_previous(enumerate(matched))
        ):
            if glance:
                inspector.add(glance)
            meter.add(errors)
            last_duration = picture.duration if picture else last_duration
            if tally and (planes := _both(pair)):
                panel.add(tally)
                scorer.add(*planes)
            if pictures:
                chooser.add(
                    pair,
                    shown.again if shown else None,
                    tally.squared_error / pixels if tally else 0,
                    glance.regions if glance else (),
                )
        findings = inspector.findings(last_duration) if inspected else []
        return Damage(
            panel,
            findings,
            scorer.scores(),
            chooser.pictures(findings),
            meter.quality(),
            inspector.span_notes() if inspected else (),
        )


def inspect_alone(video: Video, rate: Fraction | None, scene: Scene) -> Damage:
    """Judge a finished file, which has no source. CAMBI needs none."""
    inspector = FileInspector(video.info, rate)
    with Scorer(video.info, tuple({"cambi"} & set(scene.metrics))) as scorer:
        for picture in video.pictures():
            inspector.add(picture)
            scorer.add(picture.planes, picture.planes)
        return Damage(Accumulator(ENCODE_METRICS), inspector.findings(), scorer.scores(), [])


def _look(
    inspector: Inspector | None,
    meter: QualityMeter,
    neighbours: tuple[tuple[int, Matched], tuple[int, Matched] | None],
) -> tuple[Matched, FramePair, Glance | None, TileErrors | None, EncodeTally | None]:
    (index, (shown, picture)), before = neighbours
    pair, previous = _pair(index, (shown, picture)), before and _pair(*before)
    planes, tally = _both(pair), None
    if shown and planes:
        tally = tally_pair(shown.rgb, shown.steps, planes, _both(previous))
    glance = inspector.look(pair, shown.alpha if shown else None) if inspector else None
    return (shown, picture), pair, glance, meter.look(pair), tally


def _pair(index: int, matched: Matched) -> FramePair:
    shown, picture = matched
    source = (shown.rgb, shown.planes) if shown else (None, None)
    delivered = (picture.planes, picture.time) if picture else (None, None)
    alpha = paired_alpha(shown.alpha, picture.alpha) if shown and picture else None
    return FramePair(index, source[0], source[1], delivered[0], delivered[1], alpha)


def _both(pair: FramePair | None) -> tuple[Planes, Planes] | None:
    return (pair.reference, pair.delivered) if pair and pair.reference and pair.delivered else None
