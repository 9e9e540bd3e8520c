"""How users write rates and colours, and how messages write frames and counts."""

import difflib
import re
import shlex
from collections.abc import Iterable
from datetime import UTC, datetime
from fractions import Fraction
from itertools import groupby

from framegate.errors import FramegateError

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


def spans(indices: Iterable[int], most: int = 8) -> str:
    """Write frame numbers as ranges: `0-6, 8-23`."""
    ranges = []
    for _, members in groupby(enumerate(sorted(set(indices))), lambda pair: pair[1] - pair[0]):
        run = [index for _, index in members]
        ranges.append(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]))
    return ", ".join(ranges[:most]) + (", …" if len(ranges) > most else "")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def nearest(name: str, known: Iterable[str]) -> str:
    """Return the sentence that follows an unknown name in an error."""
    names = sorted(known)
    if close := difflib.get_close_matches(name.strip().lower(), names, n=1, cutoff=0.5):
        return f'Did you mean "{close[0]}"?'
    return f"Choose from: {', '.join(names[:30]) or 'nothing'}{', …' if names[30:] else '.'}"


def bless_command(scenes: Iterable[str] = ()) -> str:
    """Return the command that accepts today's pixels, safe to paste into a shell."""
    names = list(scenes)
    end_of_options = ["--"] if any(name.startswith("-") for name in names) else []
    return shlex.join(["framegate", "bless", "--reason", "why it changed", *end_of_options, *names])


def timestamp() -> str:
    """Return the time now. Two rows of one second must still sort in order."""
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
