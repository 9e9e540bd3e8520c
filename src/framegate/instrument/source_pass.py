"""The pass over a source's frames: digests, and the render side of the panel."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from framegate.instrument.digests import Digests, FrameDigests
from framegate.model.notation import parse_colour
from framegate.model.settings import Scene
from framegate.panel.metric import Accumulator
from framegate.panel.palette import PaletteCounter
from framegate.panel.render_side import RENDER_METRICS, Motion, RenderTally, tally_picture
from framegate.pixels.canonical import flatten
from framegate.pixels.convert import to_planes
from framegate.pixels.frame import Bytes, Frame
from framegate.pixels.masks import steps_and_luma
from framegate.pixels.packing import pack, packed_frame
from framegate.pixels.planes import PlaneFormat, Planes
from framegate.sources.footage import Footage
from framegate.threads import in_order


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
    digests: FrameDigests
    luma: Bytes
    tally: RenderTally


class SourcePass:
    """Measures the frames while handing them on. Its totals are complete when they run out."""

    def __init__(self, footage: Footage, scene: Scene, digests: Digests) -> None:
        self._footage = footage
        self._matte = parse_colour(scene.matte)
        self._digests = digests
        self.palette = PaletteCounter(map(parse_colour, scene.palette))
        self.panel = Accumulator(RENDER_METRICS)

    def frames(
        self, format: PlaneFormat, park: Callable[[Frame], None] | None = None
    ) -> Iterator[Shown]:
        """Yield each frame. `park` is given a light copy first, to show it again later."""

        def look(frame: Frame) -> _Seen:
            digests, load = self._digests.of(frame)
            rgb = flatten(load(), self._matte)
            steps, luma = steps_and_luma(rgb)
            tally = tally_picture(rgb, steps, luma, self.palette)
            parked = park and (frame if frame.stored else packed_frame(frame.name, pack(rgb)))
            return _Seen(Shown(rgb, steps, to_planes(rgb, format)), parked, digests, luma, tally)

        motion = Motion()
        for seen in in_order(look, self._footage.frames(), self._footage.pixels):
            self._digests.add(seen.digests)
            self.panel.add(motion.follow(seen.tally, seen.digests.source, seen.luma))
            if park and seen.parked:
                park(seen.parked)
            yield seen.shown

    def again(self, parked: Frame, format: PlaneFormat) -> Shown:
        rgb = flatten(parked.load(), self._matte)
        return Shown(rgb, steps_and_luma(rgb)[0], to_planes(rgb, format))
