"""A source frame and the delivered picture with the same index."""

from dataclasses import dataclass
from fractions import Fraction

from framegate.pixels.frame import Bytes
from framegate.pixels.planes import Planes


@dataclass(frozen=True)
class Pair:
    """Past the end of the source or of the delivery, that side's fields are None."""

    index: int
    rgb: Bytes | None  # the source, flattened
    reference: Planes | None  # the source in the delivery's format
    delivered: Planes | None
    time: Fraction | None  # when the delivered picture is shown, in seconds
