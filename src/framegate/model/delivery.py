"""A delivered file as a bless records it, and the verdict on today's."""

import math
from typing import Annotated, Literal

from msgspec import Meta, Struct

from framegate.model.notation import Box
from framegate.model.vocabulary import StoredFindingKind

BLOCK = 16  # pixels a side
TILES = (4, 6)  # rows and columns

# A frame and its time in seconds. Frames between two marks are evenly spaced, and the last mark is
# where the clip ends.
Marks = list[tuple[int, float]]


class Quality(Struct, frozen=True):
    """How far a delivery is from its frames. Errors are root mean squares, in 8-bit code values.

    A cell is one tile of the picture during one period of the clip. Each list of cells has a line
    for each period, with a word for each tile.
    """

    planes: dict[str, float]  # the whole clip's error in "brightness", "colour" and any "alpha"
    period: int  # frames
    cell_errors: list[str]
    worst_blocks: list[str]  # the error of each cell's worst 16×16 block
    source_checksums: list[str]  # they tell which cells show what they showed before

    def __post_init__(self) -> None:
        grids = self.cell_errors, self.worst_blocks, self.source_checksums
        lines = [line.split() for grid in grids for line in grid]
        if len(set(map(len, grids))) > 1 or set(map(len, lines)) != {math.prod(TILES)}:
            raise ValueError("its cells do not form a grid")
        errors = (float(word) for line in lines[: 2 * len(grids[0])] for word in line)
        if self.period < 1 or not all(0 <= each < 1e3 for each in (*errors, *self.planes.values())):
            raise ValueError("it has errors that no video could have")


class Fault(Struct, frozen=True, omit_defaults=True):
    kind: StoredFindingKind
    frames: list[int] = []
    box: Box | None = None


class Delivered(Struct, frozen=True, omit_defaults=True):
    """All that is held of the file that viewers get."""

    form: dict[str, str]
    times: Annotated[Marks, Meta(min_length=1)]
    packets_sha256: str
    settings: dict[str, int | float | str] = {}  # those that the stream states
    faults: list[Fault] = []  # in a bless record, all of them are accepted
    quality: Quality | None = None  # a file that is its own source has none
    db_behind_own_encode: float | None = None
    allowed_worse: list[str] = []  # what `--allow-worse` let through


class DeliveryChange(Struct, frozen=True, omit_defaults=True):
    """`what` is a key of the form, a kind of finding, "timing", "video" or a metric."""

    what: str
    detail: str
    worse: bool = False
    frames: list[int] = []
    box: Box | None = None


class DeliveryReport(Struct, frozen=True, omit_defaults=True):
    """The verdict on a scene's delivery. One that is `faulty` is judged once it is mended."""

    state: Literal[
        "unchanged", "within_margin", "better", "changed", "worse", "faulty", "unblessed"
    ]
    changes: list[DeliveryChange] = []
    loss_db: float | None = None  # of the whole, where it could be compared
    allowed_worse: list[str] = []  # by the bless that it is held to
    same_picture: bool = False  # it shows what the blessed one did

    @property
    def passes(self) -> bool:
        return self.state in ("unchanged", "within_margin", "better")
