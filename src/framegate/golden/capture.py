"""One render of a scene, known by the digests of its frames."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice
from typing import Self

from framegate.errors import FramegateError
from framegate.media.arrays import ArrayReader
from framegate.model.notation import DEFAULT_RATE, Box, parse_rate
from framegate.pixels.canonical import blanked, canonical
from framegate.pixels.frame import Frame, Pixels, pixels_sha256
from framegate.pixels.packing import pack, packed_frame


def gate_digest(pixels: Pixels, ignore: Sequence[Box]) -> str:
    """Hash canonical pixels as the gate sees them."""
    return pixels_sha256(blanked(pixels, ignore))


@dataclass(frozen=True)
class Capture:
    scene: str
    renderer: str
    build: str | None  # None if it could not be determined
    size: tuple[int, int]
    rate: Fraction
    digests: list[str]  # each frame's `gate_digest`
    frames: Callable[[], Iterator[Frame]]  # the same frames again, as canonical pixels
    shots: tuple[tuple[str, int], ...] = ()
    ignore: tuple[Box, ...] = ()

    @classmethod
    def of(
        cls,
        scene: str,
        frames: Iterable[object],
        *,
        fps: float | str | Fraction = DEFAULT_RATE,
        renderer: str = "python",
        build: str | None = "",
        ignore: Iterable[Box] = (),
    ) -> Self:
        """Capture arrays or PIL images. They are kept in memory, compressed."""
        regions = tuple((x, y, width, height) for x, y, width, height in ignore)
        kept, digests, sizes = [], [], set()
        for index, pixels in enumerate(map(canonical, map(ArrayReader().read, frames))):
            kept.append(packed_frame(f"frame {index}", pack(pixels)))
            digests.append(gate_digest(pixels, regions))
            sizes.add((pixels.shape[1], pixels.shape[0]))
        if len(sizes) != 1:
            raise FramegateError("a clip needs at least one frame, and all of one size.")
        rate = parse_rate(fps)
        return cls(scene, renderer, build, sizes.pop(), rate, digests, kept.__iter__, (), regions)

    @property
    def timeline(self) -> tuple[tuple[str, int], ...]:
        return self.shots or ((self.scene, len(self.digests)),)

    def pictures(self, indices: Collection[int]) -> Iterator[tuple[int, Pixels]]:
        """Load some frames again, in order. Indices past the end are left out."""
        wanted = {index for index in indices if index < len(self.digests)}
        for index, frame in enumerate(islice(self.frames(), max(wanted) + 1) if wanted else ()):
            if index in wanted:
                yield index, frame.load()
