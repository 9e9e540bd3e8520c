"""`diff`: two clips on decoded pixels, with no project."""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from itertools import zip_longest
from os import PathLike, fspath
from pathlib import Path
from typing import NamedTuple

import imagecodecs

from framegate.changes.playback import playback_alone
from framegate.changes.review import changes_between
from framegate.changes.sequence import rearrangement
from framegate.changes.visual import Look, Tolerance, VisualMatch, is_coded
from framegate.media.clip import Clip
from framegate.model.notation import DEFAULT_RATE, parse_match
from framegate.model.results import DiffResult
from framegate.model.row import FrameChange
from framegate.model.settings import Scene
from framegate.model.sound import SoundReport, SoundReview
from framegate.model.spec import SceneSpec
from framegate.model.vocabulary import Match
from framegate.pipeline.context import Progress, RunContext, ignore_progress
from framegate.pixels.difference import frame_change
from framegate.pixels.frame import Frame, Pixels
from framegate.sources.resources import SharedResources
from framegate.threads import in_order
lazy from framegate.sound.comparing import differences_between
lazy from framegate.sound.review import reviews_of
lazy from framegate.sound.soundtrack import Soundtrack

Numbered = tuple[int, tuple[Frame | None, Frame | None]]


class _Compared(NamedTuple):
    before: str | None  # checksums, to recognise a moved frame; None past the end of that clip
    after: str | None
    change: FrameChange | None

    @property
    def differs(self) -> bool:
        return self.change is not None or self.before != self.after


def diff(
    first: str | PathLike[str],
    second: str | PathLike[str],
    *,
    match: Match = "exact",
    pictures: bool = False,
    progress: Progress = ignore_progress,
) -> DiffResult:
    """Compare two images, folders or videos. `pictures` keeps the worst frames for a report."""
    parse_match(match)
    names = fspath(first), fspath(second)
    specs = [SceneSpec(Path(name).name, Path(), Scene(frames=name)) for name in names]
    with (
        SharedResources() as resources,
        RunContext(resources, progress=progress).open(specs[0]) as before,
        RunContext(resources).open(specs[1]) as after,
    ):
        visual, looks = None, []
        if match == "visual":
            visual = VisualMatch(after.size, Tolerance(is_coded(before) or is_coded(after)))
        pairs = _side_by_side(before, after)
        for index, (look, seen) in enumerate(
            in_order(partial(_look, visual), pairs, before.pixels)
        ):
            looks.append(look)
            if visual and seen:
                visual.add([index], seen)
            elif visual and look.differs:
                visual.changed.append(index)
        changed = (
            visual.changed
            if visual
            else [index for index, look in enumerate(looks) if look.differs]
        )
        old = [look.before for look in looks if look.before]
        new = [look.after for look in looks if look.after]
        rate = after.rate or before.rate or DEFAULT_RATE
        named, shown, playback = changes_between(
            before, after, rate=rate, digests=(old, new), pictures=pictures, visual=visual
        )
        sound, sounds = _heard(before, after, specs, len(new) / rate if pictures else None)
        if sounds and not changed:
            playback = playback_alone(after, rate, new)
    changes = [change for index in changed if (change := looks[index].change)]
    counts, detail = (len(old), len(new)), rearrangement(old, new) if changed else None
    noise = visual.noise if visual else None
    return DiffResult(
        names,
        counts,
        not changed,
        changed,
        changes,
        detail,
        shown,
        named,
        playback,
        noise,
        sounds,
        sound,
    )


def _heard(
    before: Clip, after: Clip, specs: list[SceneSpec], shown_for: Fraction | None
) -> tuple[SoundReport | None, list[SoundReview]]:
    """Compare the sound of two videos. For a report, `shown_for` is the picture's length."""
    if not (before.videos and after.videos and (before.sound or after.sound)):
        return None, []
    old, new = Soundtrack(before.sound), Soundtrack(after.sound)
    if old.tracks == new.tracks:
        new.verify()
        return SoundReport("unchanged"), []
    found, labels = differences_between(old, new), (specs[0].name, specs[1].name)
    reviews = reviews_of(old, new, found, labels, float(shown_for)) if shown_for else []
    return SoundReport("changed" if found else "same", found), reviews


def _side_by_side(before: Clip, after: Clip) -> Iterator[Numbered]:
    return enumerate(zip_longest(before.frames(), after.frames()))


def _loaded(frames: tuple[Frame | None, Frame | None]) -> list[Pixels | None]:
    return [frame.load() if frame else None for frame in frames]


def _look(visual: VisualMatch | None, numbered: Numbered) -> tuple[_Compared, Look | None]:
    index, frames = numbered
    before, after = _loaded(frames)
    old, new = (None if pixels is None else _checksum(pixels) for pixels in (before, after))
    if before is None or after is None:
        return _Compared(old, new, None), None
    seen = None
    if visual and old != new and before.shape[:2] == after.shape[:2]:
        seen = visual.look(before, after)
        if seen.shares.max() <= 1:
            return _Compared(old, new, None), seen
    change = frame_change(index, before, after)
    if not (change.changed_px or change.shape_mismatch):
        return _Compared(old, new, None), seen
    distinct = new if new != old else f"{new} changed"  # checksums can collide
    return _Compared(old, distinct, change), seen


def _checksum(pixels: Pixels) -> str:
    """Many times quicker than a digest. It serves the explanation, and not the verdict."""
    return f"{pixels.shape}{imagecodecs.deflate_crc32(pixels.reshape(-1).view('u1'))}"
