"""Measurements from the cache, where the same code has measured these pixels before."""

import hashlib
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from itertools import takewhile
from pathlib import Path
from typing import TypeVar

import imagecodecs
import PIL
from msgspec import msgpack

from framegate.cache import measurements
from framegate.media.clip import Clip, once
from framegate.model.spec import SceneSpec
from framegate.pipeline.contract import file_sha256, palette_hex
from framegate.pipeline.digests import Consumer, Digests, Memo
from framegate.pipeline.environment import instruction_set, versions
from framegate.pipeline.measurements import Measurements, measure_clip

Value = TypeVar("Value")


def cached_measurements(
    clip: Clip,
    spec: SceneSpec,
    consumer: Consumer | None,
    has_room: Callable[[], bool],
    *,
    pictures: bool,
) -> tuple[Digests, Measurements, str]:
    """Hash the frames first, and measure them only if they turn out to be new.

    The clip can be read again for as long as its buffer `has_room`. The key is returned too.
    """
    store = measurements(spec.root)
    settings = _all_but_the_pixels(clip, spec, pictures)
    memo_key = settings + _decoding(spec)
    known: Memo = {}
    # Hashing first is a second pass over the frames, worth it only if nothing else has changed.
    if (memo := store.read(memo_key)) is not None:
        known = msgpack.decode(memo, type=Memo)
        frames = takewhile(lambda _: has_room(), clip.frames())
        digests = Digests(spec.scene, consumer, known).add_all(replace(clip, frames=once(frames)))
        if has_room() and (stored := store.read(key := settings + digests.clip)):
            if digests.memo != known:
                store.write(memo_key, msgpack.encode(digests.memo))
            return digests, msgpack.decode(stored, type=Measurements), key
        known |= digests.memo
    digests = Digests(spec.scene, consumer, known)
    found = measure_clip(clip, spec, digests, pictures=pictures)
    store.write(key := settings + digests.clip, msgpack.encode(found))
    store.write(memo_key, msgpack.encode(digests.memo))
    return digests, found, key


def cached(root: Path, key: str, kind: type[Value], compute: Callable[[], Value]) -> Value:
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
