"""How rates, colours and times are written down, and the largest inputs that are accepted."""

import re
from datetime import UTC, datetime
from fractions import Fraction
from typing import cast, get_args

from framegate.errors import FramegateError
from framegate.model.vocabulary import Match

DEFAULT_RATE = Fraction(24)
Colour = tuple[int, int, int]
Box = tuple[int, int, int, int]  # x, y, width, height


def parse_rate(written: float | str | Fraction) -> Fraction:
    """Read 24, 29.97 or "30000/1001". A rounded NTSC rate means the exact one."""
    found = re.fullmatch(
        r"(\d{1,9}(?:\.\d{1,20})?)(?:\s*/\s*([1-9]\d{0,8}))?", str(written).strip()
    )
    rate = Fraction(found[1]) / int(found[2] or 1) if found else Fraction(0)
    if not Fraction(1, 1000) <= rate <= 1000:
        raise FramegateError(
            f'fps is "{written}". Give 0.001 to 1000, such as 24, 29.97 or "30000/1001".'
        )
    for whole in (24, 30, 48, 60, 120):
        if abs(rate - Fraction(whole * 1000, 1001)) < Fraction(1, 200):
            return Fraction(whole * 1000, 1001)
    return rate.limit_denominator(100_000)


def parse_colour(written: str) -> Colour:
    """Read `#rrggbb` or `#rgb`, in any letter case."""
    found = re.fullmatch(r"#?([0-9a-f]{3}|[0-9a-f]{6})", written.strip().lower())
    if not found:
        raise FramegateError(f'"{written}" is not a colour. Write it as "#rrggbb".')
    digits = found[1] if len(found[1]) == 6 else "".join(digit * 2 for digit in found[1])
    red, green, blue = bytes.fromhex(digits)
    return red, green, blue


def hex_of(colour: Colour) -> str:
    return "#" + bytes(colour).hex()


def timestamp() -> str:
    """Return the time now. Two rows of one second must still sort in order."""
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


MAX_SIDE = 16_384
MAX_FRAMES = 1_000_000
MAX_PROJECT_BYTES = 4 * 2**20
MAX_ROW_BYTES = 256 * 2**20


def check_size(width: int, height: int, what: str) -> None:
    if max(width, height) > MAX_SIDE:
        raise FramegateError(
            f"{what} is {width}×{height}; the limit is {MAX_SIDE:,} pixels a side."
        )
    if min(width, height) < 1:
        raise FramegateError(f"{what} is {width}×{height}, so it has no pixels.")


def check_count(frames: int, what: str) -> None:
    if frames > MAX_FRAMES:
        raise FramegateError(f"{what} has {frames:,} frames; the limit is {MAX_FRAMES:,}.")


def parse_match(match: str) -> Match:
    if match not in get_args(Match):
        raise FramegateError(f'the match is "{match}". Give "exact" or "visual".')
    return cast(Match, match)
