"""A render's sound: measured, held to its mix and to a reference, and made ready to bless.

The package `sound` is loaded only where there is some.
"""

import hashlib
import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from msgspec import structs

from framegate.errors import FramegateError, GoldenError
from framegate.golden.bless import Blessing
from framegate.golden.capture import Capture
from framegate.golden.record import BlessedSound
from framegate.golden.reference import Reference, Rendered
from framegate.golden.sound import blessed_sound, kept_sound, opened
from framegate.golden.store import sound_name
from framegate.model.row import Cell, Finding
from framegate.model.sound import Levels, SoundDifference, SoundReport, SoundReview, Track, times
from framegate.model.spec import SceneSpec
from framegate.model.wording import listed
from framegate.panel.sound import NO_SOUND, SOUND_METRICS
from framegate.pipeline.cache import cached, code_sha256
from framegate.pipeline.environment import instruction_set, versions
lazy from framegate.sound.comparing import differences_between
lazy from framegate.sound.encoding import kept_copy
lazy from framegate.sound.levels import levels_of
lazy from framegate.sound.review import reviews_of
lazy from framegate.sound.soundtrack import Soundtrack


class KeptSound(NamedTuple):
    """The part that a bless record gets, and its file."""

    part: BlessedSound | None = None
    content: bytes = b""

    def added_to(self, blessing: Blessing) -> Blessing:
        files = {sound_name(blessing.record.label): self.content} if self.content else {}
        return replace(blessing, files=blessing.files | files)


@dataclass(frozen=True)
class Hearing:
    """It is to be asked once all the frames of `capture` have been seen."""

    spec: SceneSpec
    capture: Capture
    use_cache: bool

    @cached_property
    def sound(self) -> Soundtrack:
        return Soundtrack(self.capture.clip.sound)

    @property
    def tracks(self) -> list[Track]:
        return self.sound.tracks if self.capture.clip.sound else []

    @property
    def sha256(self) -> str | None:
        digests = "".join(track.packets_sha256 for track in self.tracks)
        return hashlib.sha256(digests.encode()).hexdigest() if digests else None

    @property
    def cells(self) -> dict[str, Cell]:
        if levels := self._measured[0]:
            return SOUND_METRICS.measured(levels[0])
        absent = SOUND_METRICS.withheld("unavailable", detail=NO_SOUND)
        return {name: cell for name, cell in absent.items() if name in self.spec.scene.limits}

    @cached_property
    def findings(self) -> list[Finding]:
        levels, against_mix = self._measured
        # Cutting a long mix to the length of the picture is usual, and so no fault.
        found = [
            Finding(
                each.kind,
                "note" if each.seconds and each.seconds[0] >= round(self._seconds, 3) else "fault",
                [],
                each.text,
                each.kind in self.spec.scene.accept,
                seconds=each.seconds,
                by=each.by,
            )
            for each in against_mix
        ]
        silenced = any(each.kind in ("sound_missing", "sound_gap") for each in found)
        for number, each in enumerate(levels):
            subject = f"Track {number + 1}" if levels[1:] else "The sound"
            if spans := each.clipped:
                detail = f"{subject} is clipped {times(spans)}. Turn it down."
                found.append(Finding("sound_clipped", "note", [], detail, seconds=spans[0]))
            if (spans := each.silent) and not silenced:
                detail = f"{subject} is silent {times(spans)}."
                found.append(Finding("silent_span", "note", [], detail, seconds=spans[0]))
        return found

    @property
    def faults(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.fails]

    def report(self, reference: Reference | None) -> SoundReport | None:
        """Hold the sound to a reference's. Where there is none, the picture's gate says so."""
        if reference is None:
            return SoundReport("unblessed") if self.tracks and self.spec.ungated else None
        blessed = reference.record.sound
        rendered = isinstance(reference, Rendered) and reference.capture.clip.sound
        if not (self.tracks or rendered or (blessed and blessed.tracks)):
            return None
        if reference.record.format_version == 1:
            return SoundReport("unblessed")
        try:
            old = _sound_of(reference)
        except GoldenError as error:
            return SoundReport("unblessed", detail=str(error))
        if old.tracks == self.tracks:
            return SoundReport("unchanged")
        found = self._differences(old)
        return SoundReport("changed" if found else "same", found)

    def reviews(self, reference: Reference | None, report: SoundReport | None) -> list[SoundReview]:
        """Show each way in which the sound fails, once."""
        failing = {fault.kind for fault in self.faults}
        against_mix = [each for each in self._measured[1] if each.kind in failing]
        changed = (
            [each for each in report.differences if each.kind not in failing] if report else []
        )
        if not (against_mix or changed):
            return []
        reviews = []
        if against_mix:
            labels = self._mix_name, "delivered"
            reviews += reviews_of(self._mix, self.sound, against_mix, labels, self._seconds)
        if changed and reference:
            labels = "before" if isinstance(reference, Rendered) else "blessed", "today"
            reviews += reviews_of(_sound_of(reference), self.sound, changed, labels, self._seconds)
        return reviews

    def to_bless(self) -> KeptSound:
        """Keep the blessed sound while this passes for it, so that slight changes cannot add up."""
        earlier = blessed_sound(self.spec.root, self.spec.name, self.capture.label)
        faults = sorted({str(each.kind) for each in self.findings if each.severity == "fault"})
        if not self.tracks:
            return KeptSound(BlessedSound(faults=faults) if earlier or faults else None)
        with suppress(GoldenError):  # a copy that is lost is made again
            if earlier and not self._differences(kept_sound(*earlier)):
                content = earlier[0].sound_file(earlier[1]).read_bytes()
                return KeptSound(structs.replace(earlier[1], faults=faults), content)
        content = kept_copy(self.sound)
        digest = hashlib.sha256(content).hexdigest()
        return KeptSound(BlessedSound(self.tracks, digest, faults), content)

    def require_like(self, first: KeptSound) -> None:
        """Refuse a second render whose sound would fail against the first one's."""
        if (part := first.part or BlessedSound()).tracks != self.tracks:
            with opened(first.content, part) as sound:
                for difference in self._differences(sound):
                    raise GoldenError(
                        f"the sound does not repeat. In a second render: {difference.text} "
                        "Seed what is random in it."
                    )

    @cached_property
    def _measured(self) -> tuple[list[Levels], list[SoundDifference]]:
        """Return each track's levels, and how the sound differs from its mix."""
        clip = self.capture.clip
        if not (clip.sound or clip.mix):
            return [], []

        def measure() -> list[Levels]:
            return [levels_of(sound, number, self._seconds) for number in range(len(sound.tracks))]

        sound = self.sound
        with ThreadPoolExecutor(1, "loudness") as pool:
            levels = pool.submit(self._cached, ["levels"], list[Levels], measure)
            held = bool(clip.mix) and clip.mix != clip.sound
            against_mix = self._differences(self._mix, of_mix=True) if held else []
        return levels.result(), against_mix

    @cached_property
    def _mix(self) -> Soundtrack:
        mix = Soundtrack(self.capture.clip.mix)
        if not mix.tracks:
            raise FramegateError(f"{self._mix_name} holds no sound. Give the mix that went in.")
        return mix

    @property
    def _mix_name(self) -> str:
        return listed(dict.fromkeys(part.path.name for part in self.capture.clip.mix), 3)

    @property
    def _seconds(self) -> float:
        return float(len(self.capture.digests) / self.capture.rate)

    def _differences(self, old: Soundtrack, *, of_mix: bool = False) -> list[SoundDifference]:
        until = self._seconds if of_mix else math.inf
        return self._cached(
            [old.tracks, old.is_a_copy, of_mix],
            list[SoundDifference],
            lambda: differences_between(old, self.sound, until=until, new_tracks=not of_mix),
        )

    def _cached[Value](
        self, what: object, kind: type[Value], compute: Callable[[], Value]
    ) -> Value:
        if not self.use_cache:
            return compute()
        key = what, self.tracks, self._seconds, code_sha256(), versions(), instruction_set()
        return cached(self.spec.root, repr(key), kind, compute)


def _sound_of(reference: Reference) -> Soundtrack:
    if isinstance(reference, Rendered):
        return Soundtrack(reference.capture.clip.sound)
    return kept_sound(reference.goldens, reference.record.sound)
