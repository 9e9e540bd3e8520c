"""Everything that decides how one scene is rendered and encoded. Levers transform it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from framegate.errors import FramegateError, MutationError
from framegate.model.notation import DEFAULT_RATE, check_count, parse_rate
from framegate.model.settings import Patch, Scene
from framegate.model.vocabulary import NO_PINS

if TYPE_CHECKING:
    from framegate.pixels.frame import Frame

Matrix = Literal["bt601", "bt709", "bt2020"]
DeliveryDamage = Literal["worse", "stamp", "retag"]
FrameFilter = Callable[[Iterator["Frame"], "FilterContext"], Iterator["Frame"]]


@dataclass(frozen=True)
class FilterContext:
    """What a frame filter may know about the clip beforehand."""

    n_frames: int
    pinned: frozenset[int]
    ignore: tuple[tuple[int, int, int, int], ...]


@dataclass(frozen=True)
class Encode:
    """framegate's own x264 encode. It is always tagged BT.709 limited, whatever its planes hold."""

    crf: int = 23
    matrix: Matrix = "bt709"
    full_range: bool = False
    drop_middle_frame: bool = False


@dataclass(frozen=True)
class SoundDamage:
    gain: float = 1  # a factor
    delay: float = 0  # seconds


@dataclass(frozen=True)
class Revision:
    """A scene at another commit."""

    name: str
    spec: SceneSpec | None  # None if it had no such scene
    other_dependencies: str | None  # a file by which it asks for other packages than today's


@dataclass(frozen=True)
class SceneSpec:
    name: str
    root: Path
    scene: Scene
    shots: tuple[SceneSpec, ...] = ()
    args: tuple[str, ...] = ()  # appended to the scene's last command
    patch: Patch | None = None
    encode: Encode = Encode()
    revision: Revision | None = None  # to hold today's render to, besides the goldens
    mutation: str | None = None  # the pulled lever; nothing may then be written in the project

    @property
    def declared_rate(self) -> Fraction | None:
        return None if self.scene.fps is None else parse_rate(self.scene.fps)

    @property
    def ungated(self) -> bool:
        """Whether the scene pins nothing, and says that it means to."""
        return self.scene.pin == () and NO_PINS in self.scene.accept

    def with_shots(self) -> Iterator[SceneSpec]:
        """Yield this spec and all the shots within it."""
        yield self
        for shot in self.shots:
            yield from shot.with_shots()

    def frame_times(self) -> list[float]:
        """Return the times that a drawn scene is asked for; `duration` itself is never one."""
        rate = self.declared_rate or DEFAULT_RATE
        count = round((self.scene.duration or 0) * rate)
        check_count(count, "the clip")
        if count < 1:
            raise FramegateError(f"the duration is shorter than one frame at {rate} fps.")
        return [index * rate.denominator / rate.numerator for index in range(count)]


def patched(content: bytes, patch: Patch) -> bytes:
    """Apply `patch` to a file's bytes, whichever line ends the file has."""
    old, new = (text.replace("\r\n", "\n").encode() for text in (patch.old, patch.new))
    if old not in content:
        old, new = old.replace(b"\n", b"\r\n"), new.replace(b"\n", b"\r\n")
    if (places := content.count(old)) != 1:
        raise MutationError(
            f'the patch\'s text "{patch.old}" occurs {places} times in {patch.file}. '
            "Give text that occurs exactly once."
        )
    return content.replace(old, new)
