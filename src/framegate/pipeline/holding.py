"""Holding a render to its goldens, and under `--against` to another revision too."""

from dataclasses import replace
from typing import NamedTuple

from msgspec import structs

from framegate.errors import FramegateError
from framegate.golden.gate import Gate
from framegate.golden.reference import Reference
from framegate.golden.review import reviewed_changes
from framegate.golden.store import blessed_builds, scene_folder
from framegate.model.delivery import DeliveryReport
from framegate.model.playback import Playback
from framegate.model.results import ChangedPicture
from framegate.model.row import GoldenReport
from framegate.model.sound import SoundReport, SoundReview
from framegate.model.spec import SceneSpec
from framegate.model.vocabulary import is_golden_absent
from framegate.pipeline.context import RunContext
from framegate.pipeline.render import Render, measured


class Held(NamedTuple):
    gate: Gate
    golden: GoldenReport
    delivery: DeliveryReport | None
    sound: SoundReport | None
    sound_held_to: Reference | None
    pictures: list[ChangedPicture] = []  # noqa: RUF012 (never changed)
    playback: Playback | None = None
    sounds: list[SoundReview] = []  # noqa: RUF012 (never changed)

    def explained(self, render: Render) -> Held:
        """Name the changes, and make what shows them."""
        golden, pictures, playback = reviewed_changes(
            self.gate, self.golden, rereads=render.rereads
        )
        sounds = render.hearing.reviews(self.sound_held_to, self.sound)
        return self._replace(golden=golden, pictures=pictures, playback=playback, sounds=sounds)

    def noting(self, sentence: str) -> Held:
        return self._replace(golden=self.golden.noting(sentence))

    @property
    def delivery_passes(self) -> bool:
        return self.delivery is None or self.delivery.passes

    @property
    def sound_passes(self) -> bool:
        return self.sound is None or self.sound.passes


def hold(render: Render, gate: Gate) -> Held:
    golden = structs.replace(gate.report(), accepted=render.spec.ungated)
    sound = render.hearing.report(gate.reference)
    return Held(gate, golden, render.delivery_report(gate, golden), sound, gate.reference)


def held_to_a_revision(render: Render, held: Held, context: RunContext) -> Held:
    """Ask what this change did. The revision is rendered only if the goldens leave that open."""
    spec, golden = render.spec, held.golden
    assert spec.revision
    name, earlier = spec.revision.name, spec.revision.spec
    then = _records(earlier) if earlier else set()
    as_blessed = bool(golden.identical or spec.ungated)
    reference = held.gate.reference
    blessed_since = bool(as_blessed and reference and reference.record.sha256 not in then)
    if blessed_since:
        held = held._replace(golden=structs.replace(golden, against=name, blessed_since=True))
    open_question = golden.state == "measured" or (golden.gate and is_golden_absent(golden.gate))
    settled = as_blessed and held.delivery_passes and held.sound_passes and not blessed_since
    if earlier is None or settled or not (open_question or spec.ungated):
        return held.explained(render)
    if (file := spec.revision.other_dependencies) and not blessed_since:
        why = f"{file} differs from that of {name}, so only the goldens can decide."
        return held.noting(why).explained(render)
    # Both sides are read as today's scene asks, and the revision's cache would go with its folder.
    scene = spec.scene
    asked = structs.replace(
        earlier.scene, ignore=scene.ignore, accept=scene.accept, match=scene.match
    )
    earlier, context = replace(earlier, scene=asked), replace(context, use_cache=False)
    try:
        with (
            context.open(earlier, keep=True) as clip,
            measured(earlier, clip, context, spec.root, pictures=False) as before,
        ):
            gate = Gate.after(render.capture, () if spec.ungated else None, before.as_reference())
            other = hold(render, gate)
            if blessed_since:
                return _shown_against(held, other.explained(render))
            return _decided(
                held, other, before, name, goldens_as_then=_records(spec) in (then, set())
            ).explained(render)
    except FramegateError as error:
        problem = str(error).replace(str(earlier.root), "its tree")
        return held.noting(f"{name.capitalize()} could not be rendered: {problem}").explained(
            render
        )


def _records(spec: SceneSpec) -> set[str]:
    return {record.sha256 for _, record in blessed_builds(scene_folder(spec.root, spec.name))}


def _shown_against(held: Held, other: Held) -> Held:
    golden = structs.replace(held.golden, differences=other.golden.differences)
    sound = held.sound
    if held.sound_passes and other.sound:
        sound = SoundReport(sound.state if sound else "unchanged", other.sound.differences)
    return held._replace(
        golden=golden,
        sound=sound,
        pictures=other.pictures,
        playback=other.playback,
        sounds=other.sounds,
    )


def _decided(held: Held, other: Held, before: Render, name: str, *, goldens_as_then: bool) -> Held:
    """`held` is today's render against the goldens, and `other` against the revision."""
    assert before.gate
    delivery, same_picture = held.delivery, bool(held.golden.identical or held.golden.accepted)
    # Where the goldens fit the revision on this machine, they decide, or losses could add up.
    earlier = hold(before, before.gate) if same_picture else None
    fit = (
        earlier
        and earlier.delivery_passes
        and (earlier.golden.identical or earlier.golden.accepted)
    )
    if goldens_as_then and not fit and not (same_picture and held.delivery_passes):
        delivery = other.delivery
    heard = held if not goldens_as_then or _goldens_decide_the_sound(held, before) else other
    held, other = (
        each._replace(sound=heard.sound, sound_held_to=heard.sound_held_to)
        for each in (held, other)
    )
    if same_picture or (other.golden.identical and not goldens_as_then):
        return held._replace(delivery=delivery)
    golden = structs.replace(other.golden, against=name, record_sha256=None, reason=None)
    decided = other._replace(golden=golden, delivery=delivery)
    if golden.identical and held.gate.reference:
        return decided.noting(
            f"The frames equal those of {name}, though not the goldens: this machine draws "
            "differently. Do not bless here."
        )
    return decided


def _goldens_decide_the_sound(held: Held, before: Render) -> bool:
    """They do, whatever the picture is, if either today's sound or the revision's fits them."""
    if held.sound_held_to is None or held.sound_passes:
        return held.sound_held_to is not None
    earlier = before.hearing.report(held.sound_held_to)
    return earlier is None or earlier.passes
