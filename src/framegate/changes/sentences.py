"""Each difference as one plain sentence."""

from fractions import Fraction

from framegate.changes import boxes
from framegate.changes.causes import Cause
from framegate.changes.timing import TimeEdit
from framegate.model.notation import Box, hex_of
from framegate.model.wording import counted


def when(first: int, last: int, rate: Fraction) -> str:
    if first == last:
        return f"in frame {first}, at {_seconds(first, rate)}"
    return f"from {_seconds(first, rate)} to {_seconds(last + 1, rate)}"


def of_cause(cause: Cause, rate: Fraction) -> str:
    return f"{_what_happened(cause, rate)}, {when(cause.first, cause.last, rate)}"


def of_time_edit(edit: TimeEdit, rate: Fraction) -> str:
    span, amount = when(edit.first, edit.last, rate), _duration(edit.by, rate)
    start, later = _seconds(edit.at[0], rate), "later" if edit.by > 0 else "earlier"
    return {
        "reordered": f"the same pictures were reordered, {span}",
        "shifted": f"the picture was retimed to come up to {amount} {later}, {span}",
        "held": f"the rest was retimed to come {amount} later, as frames were added at {start}",
        "cut": f"the rest was retimed to come {amount} earlier, as frames are missing at {start}",
        "paced": f"the pace changed from {start} to {_seconds(edit.at[-1], rate)}, "
        f"which retimed the picture to come up to {amount} {later}",
        "ends": f"the clip was retimed to end {amount} {later}",
    }[edit.manner]


def of_unseen(kind: str, first: int, last: int, rate: Fraction) -> str:
    what = (
        "something was redrawn that is too slight to find in the lossy copy of the old clip"
        if kind == "redrawn"
        else "pixels differ by under one code value of 255, as noise from rounding does"
    )
    return f"{what}, {when(first, last, rate)}"


def of_noise(peak: int, first: int, last: int, rate: Fraction) -> str:
    return f"only noise differs, {_depth(peak)}, {when(first, last, rate)}"


def of_more_than_noise(box: Box, first: int, last: int, rate: Fraction) -> str:
    place = f"within {box[2]}×{box[3]} px at {boxes.centre(box)}"
    return f"the picture differs by more than noise {place}, {when(first, last, rate)}"


def _depth(peak: int) -> str:
    return f"by up to {counted(peak, 'code value')}" if peak else "by under a code value"


def _what_happened(cause: Cause, rate: Fraction) -> str:
    name, up_to = cause.name, "up to " * cause.varies
    others = f", like {counted(cause.places - 1, 'other')}," * (cause.places > 1)
    subject = f"the {name.noun}" + f" at {boxes.centre(name.box)}{others}" * (not name.is_whole)
    if name.colours:
        return f"{subject} was recoloured from {' to '.join(map(hex_of, name.colours))}"
    if isinstance(name.by, tuple):
        return f"{subject} moved {up_to}{_way(*name.by)}"
    if name.by and name.kind == "resized":
        return f"{subject} was resized to {up_to}{name.by:.0%} of its {name.dimension or 'size'}"
    if name.by:
        later = "later" if name.by > 0 else "earlier"
        return f"{subject} was retimed to come {up_to}{_duration(name.by, rate)} {later}"
    if name.kind == "appeared":
        thing = "something" if name.noun == "area" else _a(name.noun)
        return f"{thing} appeared at {boxes.centre(name.box)}"
    if name.kind == "vanished":
        return f"{subject} vanished"
    depth = _depth(cause.peak)
    size = "" if name.is_whole else f" within {cause.box[2]}×{cause.box[3]} px"
    if name.kind == "noise":
        place = f"{size} at {boxes.centre(cause.box)}" * bool(size)
        return f"pixels{place} differ {depth}, as noise from anti-aliasing, rounding or coding does"
    return f"{subject} was redrawn{size}, {depth}"


def _a(noun: str) -> str:
    return f"{'an' if noun[0] in 'aeiou' else 'a'} {noun}"


def _way(dx: float, dy: float) -> str:
    ways = ((dx, "right" if dx > 0 else "left"), (dy, "down" if dy > 0 else "up"))
    return " and ".join(f"{abs(length):g} px {word}" for length, word in ways if length)


def _duration(frames: float, rate: Fraction) -> str:
    return f"{abs(frames):,g} frame{'s' * (abs(frames) != 1)} ({_seconds(abs(frames), rate)})"


def _seconds(frames: float, rate: Fraction) -> str:
    return f"{round(frames / float(rate), 2):g} s"
