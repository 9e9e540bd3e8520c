"""The pass over a source's frames: digests, and the render side of the panel."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from framegate.golden.capture import gate_digest
from framegate.model.notation import parse_colour
from framegate.model.settings import Scene
from framegate.panel.metric import Accumulator
from framegate.panel.palette import PaletteCounter
from framegate.panel.render_side import RENDER_METRICS, Motion, RenderTally, tally_picture
from framegate.pixels.canonical import flatten
from framegate.pixels.convert import to_planes
from framegate.pixels.frame import Bytes, Frame, Pixels, clip_sha256, pixels_sha256
from framegate.pixels.masks import steps_and_luma
from framegate.pixels.packing import pack, packed_frame
from framegate.pixels.planes import PlaneFormat, Planes
from framegate.sources.footage import Footage
from framegate.threads import in_order


class Digests:
    """Each frame's digest, as it is and as the gate sees it."""

    def __init__(self, scene: Scene) -> None:
        self._ignore = scene.ignore
        self.source: list[str] = []
        self.gate: list[str] = []

    def of(self, pixels: Pixels) -> tuple[str, str]:
        digest = pixels_sha256(pixels)
        return digest, gate_digest(pixels, self._ignore) if self._ignore else digest

    def add(self, digests: tuple[str, str]) -> None:
        self.source.append(digests[0])
        self.gate.append(digests[1])

    @property
    def clip(self) -> str:
        return clip_sha256(self.source)


def digests_of(
    footage: Footage, scene: Scene, keep: Callable[[str, Pixels], None] | None = None
) -> Digests:
    """Hash the frames and measure nothing. `keep` is shown each with its gate digest."""
    digests = Digests(scene)

    def hashed(frame: Frame) -> tuple[str, str]:
        both = digests.of(pixels := frame.load())
        if keep:
            keep(both[1], pixels)
        return both

    for both in in_order(hashed, footage.frames(), footage.pixels):
        digests.add(both)
    return digests


@dataclass(frozen=True)
class Shown:
    """A source frame as viewers would see it, with what the encode side needs of it."""

    rgb: Bytes
    steps: Bytes
    planes: Planes


@dataclass(frozen=True)
class _Seen:
    shown: Shown
    parked: Frame | None
    digests: tuple[str, str]
    luma: Bytes
    tally: RenderTally


class SourcePass:
    """Measures the frames while handing them on. Its totals are complete when they run out."""

    def __init__(self, footage: Footage, scene: Scene) -> None:
        self._footage = footage
        self._matte = parse_colour(scene.matte)
        self.digests = Digests(scene)
        self.palette = PaletteCounter(map(parse_colour, scene.palette))
        self.panel = Accumulator(RENDER_METRICS)

    def frames(
        self, format: PlaneFormat, park: Callable[[Frame], None] | None = None
    ) -> Iterator[Shown]:
        """Yield each frame. `park` is given a light copy first, to show it again later."""

        def look(frame: Frame) -> _Seen:
            pixels = frame.load()
            digests, rgb = self.digests.of(pixels), flatten(pixels, self._matte)
            steps, luma = steps_and_luma(rgb)
            tally = tally_picture(rgb, steps, luma, self.palette)
            parked = park and (frame if frame.light else packed_frame(frame.name, pack(rgb)))
            return _Seen(Shown(rgb, steps, to_planes(rgb, format)), parked, digests, luma, tally)

        motion = Motion()
        for seen in in_order(look, self._footage.frames(), self._footage.pixels):
            self.digests.add(seen.digests)
            self.panel.add(motion.follow(seen.tally, seen.digests[0], seen.luma))
            if park and seen.parked:
                park(seen.parked)
            yield seen.shown

    def again(self, parked: Frame, format: PlaneFormat) -> Shown:
        rgb = flatten(parked.load(), self._matte)
        return Shown(rgb, steps_and_luma(rgb)[0], to_planes(rgb, format))
