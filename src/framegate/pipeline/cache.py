"""Measurements from the cache, where the same code has measured these pixels before."""

import hashlib
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from itertools import takewhile
from pathlib import Path

import imagecodecs
import PIL
from msgspec import Struct, msgpack

from framegate.cache import measurements
from framegate.media.clip import Clip, once
from framegate.model.spec import SceneSpec
from framegate.pipeline.contract import file_sha256, palette_hex
from framegate.pipeline.digests import Consumer, Digests, Memo
from framegate.pipeline.environment import instruction_set, versions
from framegate.pipeline.measurements import Measurements, measure_clip

_RECENT_CLIPS = 8  # so that undoing an edit, or going back to a branch, finds its measurements
_OUTLINE_DIGITS = 4


class _Recent(Struct):
    """What earlier runs of a scene, with the same settings, saw."""

    memo: Memo  # of the last run
    clips: list[str]  # the first digits of each frame's digest; only a hint of what is stored


def cached_measurements(
    clip: Clip,
    spec: SceneSpec,
    consumer: Consumer | None,
    has_room: Callable[[], bool],
    *,
    pictures: bool,
) -> tuple[Digests, Measurements, str]:
    """Hash the frames, and measure them only once they turn out to be new.

    The clip can be read again for as long as its buffer `has_room`. The key is returned too.
    """
    store = measurements(spec.root)
    settings = _all_but_the_pixels(clip, spec, pictures)
    recent_key = settings + _decoding(spec)
    before = store.read(recent_key)
    recent = msgpack.decode(before, type=_Recent) if before else _Recent({}, [])
    digests, stored = Digests(spec.scene, consumer, recent.memo), None
    if _hashed_to_the_end(digests, clip, recent.clips, has_room):
        stored = store.read(settings + digests.clip)
    if stored:
        found = msgpack.decode(stored, type=Measurements)
    else:
        digests = Digests(spec.scene, consumer, recent.memo | digests.memo)
        found = measure_clip(clip, spec, digests, pictures=pictures)
        store.write(settings + digests.clip, msgpack.encode(found))
    outline = "".join(digest[:_OUTLINE_DIGITS] for digest in digests.source)
    clips = list(dict.fromkeys([outline, *recent.clips]))[:_RECENT_CLIPS]
    if (now := _Recent(digests.memo, clips)) != recent:
        store.write(recent_key, msgpack.encode(now))
    return digests, found, settings + digests.clip


def _hashed_to_the_end(
    digests: Digests, clip: Clip, outlines: list[str], has_room: Callable[[], bool]
) -> bool:
    """Stop at the first frame that no recent clip has there, so that measuring can begin."""
    if not outlines:
        return False
    frames = once(takewhile(lambda _: has_room(), clip.frames()))
    seen = digests.each(replace(clip, frames=frames), lambda found, _: found.source)
    for index, (_, digest) in enumerate(seen):
        start, at = digest[:_OUTLINE_DIGITS], index * _OUTLINE_DIGITS
        if not (outlines := [each for each in outlines if each.startswith(start, at)]):
            return False
    return has_room()


def cached[Value](root: Path, key: str, kind: type[Value], compute: Callable[[], Value]) -> Value:
    store = measurements(root)
    if stored := store.read(key):
        return msgpack.decode(stored, type=kind)
    store.write(key, msgpack.encode(value := compute()))
    return value


@cache
def code_sha256() -> str:
    """Digest framegate's own source, so that no edit to a metric or a finding can be forgotten."""
    files = sorted(Path(__file__).parents[1].rglob("*.py"))
    return hashlib.sha256(b"".join(map(Path.read_bytes, files))).hexdigest()


def _decoding(spec: SceneSpec) -> str:
    """Spell out the scene, and all that stands between a frame's bytes and its digests."""
    factors = [each.scene.supersample for each in spec.with_shots()]
    decoders = versions(), imagecodecs.__version__, PIL.__version__
    return repr((spec.name, factors, spec.scene.ignore, decoders))


def _all_but_the_pixels(clip: Clip, spec: SceneSpec, pictures: bool) -> str:
    """Spell out everything else that the measurements depend on."""
    video = clip.delivery and (file_sha256(clip.delivery), instruction_set(), bool(clip.video))
    scene = spec.declared_rate or clip.rate, spec.scene.matte, palette_hex(spec), spec.scene.ignore
    return repr(
        (video, spec.encode, scene, spec.scene.metrics, code_sha256(), versions(), pictures)
    )
