"""One render of a scene: measured in one pass, and ready to be held to a reference."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

from msgspec import structs

from framegate.changes.visual import is_coded
from framegate.golden.bless import pins_of, record_of
from framegate.golden.capture import Capture
from framegate.golden.delivery import judge_delivery
from framegate.golden.gate import Gate
from framegate.golden.quality import shows_the_same
from framegate.golden.record import BlessedNoise
from framegate.golden.reference import Rendered
from framegate.media.clip import Clip, FrameBuffer
from framegate.model.delivery import Delivered, DeliveryReport
from framegate.model.row import Finding, GoldenReport
from framegate.model.spec import SceneSpec
from framegate.pipeline.cache import cached, cached_measurements
from framegate.pipeline.context import RunContext
from framegate.pipeline.delivered import delivered_of, with_yardstick
from framegate.pipeline.digests import Digests
from framegate.pipeline.hearing import Hearing
from framegate.pipeline.measurements import Measurements, measure_clip
from framegate.sources.scene import rate_of
from framegate.tuning import release_freed_memory

_MOST_BYTES_KEPT = 4 * 2**30  # of compressed frames, in case that the cache or a review needs them


@dataclass(frozen=True)
class Render:
    spec: SceneSpec
    capture: Capture
    source_sha256: str
    found: Measurements
    gate: Gate | None
    rereads: bool  # every frame is still at hand
    cache_key: str | None
    hearing: Hearing

    @cached_property
    def findings(self) -> list[Finding]:
        """Those of the picture. `hearing` has those of the sound."""
        accept = self.spec.scene.accept
        return [structs.replace(each, accepted=each.kind in accept) for each in self.found.findings]

    @property
    def faults(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.fails]

    @cached_property
    def delivered(self) -> Delivered | None:
        if not self.capture.clip.delivery:
            return None
        describe = partial(delivered_of, self.spec, self.capture, self.found)
        return self._cached("delivered", describe)

    @cached_property
    def delivered_in_full(self) -> Delivered | None:
        """This costs an encode, so it is only for a bless or for a picture that changed."""
        if not (delivered := self.delivered) or self.faults:
            return delivered
        full = self._cached("in full", partial(with_yardstick, self.spec, self.capture, delivered))
        release_freed_memory()
        return full

    def delivery_report(self, gate: Gate, golden: GoldenReport) -> DeliveryReport | None:
        """Hold the delivered file to the record that `gate` held the frames to."""
        record = gate.reference.record if gate.reference else None
        if self.spec.ungated and not self.delivered:
            return None
        if not (record and record.delivery):
            said_by_the_gate = record is None and not self.spec.ungated
            return None if said_by_the_gate else judge_delivery(None, self.delivered, None)
        blessed, today = record.delivery, self.delivered
        only_noise = bool(golden.noise and not golden.changed_frames)
        same = only_noise or gate.has_the_frames_of(record)
        if today and not shows_the_same(blessed.quality, today.quality):
            today = self.delivered_in_full
        digests = self.capture.digests if same else None
        return judge_delivery(blessed, today, digests, faulty=bool(self.faults))

    def as_reference(self) -> Rendered:
        """Return what a bless of this render would hold others to."""
        pins = pins_of(self.capture, [0.0])
        record = record_of(self.capture, pins, None, self.delivered_in_full)
        return Rendered(structs.replace(record, noise=self.known_noise), self.capture)

    @property
    def known_noise(self) -> BlessedNoise | None:
        """One render cannot show its noise, so what a bless measured still stands."""
        if self.capture.match != "visual":
            return None
        blessed = self.gate.reference.record.noise if self.gate and self.gate.reference else None
        return BlessedNoise(is_coded(self.capture.clip), blessed.share if blessed else 0)

    def _cached(self, what: str, describe: Callable[[], Delivered]) -> Delivered:
        if self.cache_key is None:
            return describe()
        key = repr((self.cache_key, what, self.spec.scene.accept))
        return cached(self.spec.root, key, Delivered, describe)


@contextmanager
def measured(
    spec: SceneSpec,
    clip: Clip,
    context: RunContext,
    held_to: Path | Rendered | None,
    *,
    pictures: bool,
) -> Iterator[Render]:
    """Measure a clip, and show it to a gate unless it is `held_to` nothing."""
    needed_again = clip.video or spec.revision or spec.scene.match == "visual"
    capacity = math.inf if needed_again else _MOST_BYTES_KEPT * (pictures or context.use_cache)
    with FrameBuffer(clip, capacity) as buffer:
        clip = clip if clip.rereads else context.watched(buffer.clip(), spec.name)
        gate = Gate(capture_of(spec, clip, []), spec.scene.pin, held_to) if held_to else None
        consumer, key = gate.see if gate else None, None
        with context.room_for(clip):
            if context.use_cache:
                digests, found, key = cached_measurements(
                    clip, spec, consumer, lambda: buffer.has_room, pictures=pictures
                )
            else:
                digests = Digests(spec.scene, consumer)
                found = measure_clip(clip, spec, digests, pictures=pictures)
        capture = gate.capture if gate else capture_of(spec, clip, digests.gate)
        hearing = Hearing(spec, capture, context.use_cache)
        yield Render(spec, capture, digests.clip, found, gate, buffer.whole, key, hearing)


def capture_of(spec: SceneSpec, clip: Clip, digests: list[str]) -> Capture:
    return Capture(
        spec.name, clip, rate_of(spec, clip), digests, spec.scene.ignore, spec.scene.match
    )
