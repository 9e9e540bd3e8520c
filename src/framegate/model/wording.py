"""How messages write values, names and frames. Such text is anyone's, so it is kept to one line."""

import difflib
import json
import re
import shlex
from collections.abc import Callable, Collection, Iterable, Mapping, Sized
from itertools import groupby, islice

from framegate.model.vocabulary import (
    FINDING_KINDS,
    NO_PINS,
    SOURCE_DIFFERS,
    WithheldReason,
    is_golden_absent,
)
lazy from framegate.model.row import LimitCheck

PLACEHOLDER_REASON = "why it changed"
_WITHHELD: dict[str, str] = {
    SOURCE_DIFFERS: "the picture changed, so this says nothing about the encoder",
    NO_PINS: "the scene pins no frames",
    "blessed_this_run": "the goldens were written by this same run",
}


def one_line(text: str, most: int = 300) -> str:
    """Join the lines of a message or a reason, and make it safe to print."""
    lines = filter(None, map(str.strip, text.split("\n"))) if "\n" in text else [text]
    return spelled_out(" ".join(lines), most)


def spelled_out(text: str, most: int) -> str:
    """Write line ends and control characters as escapes, and cut what is too long."""
    kept = text if len(text) <= most else text[: most - 1] + "…"
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in kept)


def shown(value: object) -> str:
    """Write any value of a row."""
    if isinstance(value, float):
        return f"{value:,.6f}".rstrip("0").rstrip(".") if abs(value) < 1e15 else f"{value:g}"
    if isinstance(value, int) and not isinstance(value, bool):
        return f"{value:,}"
    if isinstance(value, str) and value:
        return spelled_out(value, 80)
    return one_line(json.dumps(value, ensure_ascii=False, default=repr), 80)


def listed(names: Collection[str], most: int = 6) -> str:
    return first_few(names, most, shown)


def first_few[T](items: Collection[T], most: int, in_words: Callable[[T], str]) -> str:
    """Write `a, b and 3 more`."""
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(map(in_words, islice(items, most))) + more


def untold(items: Sized, most: int, where: str | None = "--json lists them all") -> list[str]:
    """Return the line that ends a list which is cut after `most` items, or none if it is whole."""
    left = len(items) - most
    return [f"… and {left:,} more" + (f"; {where}" if where else "")] if left > 0 else []


def spans(indices: Iterable[int], most: int = 8) -> str:
    """Write frame numbers as ranges: `0-6, 8-23`."""
    ranges = []
    for _, members in groupby(enumerate(sorted(set(indices))), lambda pair: pair[1] - pair[0]):
        run = [index for _, index in members]
        ranges.append(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]))
    return ", ".join(ranges[:most]) + (", …" if len(ranges) > most else "")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def capitalised(sentence: str) -> str:
    """Start with a capital, unless the first word is a name such as `psnr_y`."""
    return re.sub(r"^[a-z]+\b", lambda word: word[0].capitalize(), sentence)


def nearest(name: str, known: Iterable[str]) -> str:
    """Return the sentence that follows an unknown name in an error."""
    names = sorted(known)
    if close := difflib.get_close_matches(name.strip().lower(), names, n=1, cutoff=0.5):
        return f'Did you mean "{close[0]}"?'
    return f"Choose from: {', '.join(names[:30]) or 'nothing'}{', …' if names[30:] else '.'}"


def command_line(verb: str, *options: str, names: Iterable[str] = ()) -> str:
    """Return a command that is safe to paste into a shell."""
    words = list(names)
    end_of_options = ["--"] if any(word.startswith("-") for word in words) else []
    return shlex.join(["framegate", verb, *options, *end_of_options, *words])


def named_frames(indices: Iterable[int]) -> str:
    """Write `frame 3` or `frames 0-6, 8`."""
    frames = set(indices)
    return f"frame{'s' if len(frames) > 1 else ''} {spans(frames)}"


def percent(share: float) -> str:
    """Write a relative change with its sign."""
    points = 100 * share
    return f"{points:+,.0f}%" if 10 <= abs(points) < 1e9 else f"{points:+.2g}%"


def bounds(limit: LimitCheck) -> str:
    sides = {"at least": limit.min, "at most": limit.max}
    return " and ".join(f"{side} {shown(at)}" for side, at in sides.items() if at is not None)


def why_withheld(reason: WithheldReason | None) -> str:
    """Say why a metric has no value."""
    if reason in FINDING_KINDS:
        return f"the fault {reason} would make it misleading"
    if reason and is_golden_absent(reason):
        return "there are no goldens for this version of the renderer"
    return _WITHHELD.get(reason or "") or (reason or "").replace("_", " ")


def by_scene(problems: Mapping[str, str]) -> str:
    return "\n".join(f'scene "{name}": {problem}' for name, problem in problems.items())
