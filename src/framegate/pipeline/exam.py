"""Pulling levers on one scene."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from itertools import takewhile
from pathlib import Path
from typing import Literal

from msgspec import Struct, structs

from framegate.changes.sides import frames_at
from framegate.changes.visual import only_noise
from framegate.compare.lever import why_no_trace
from framegate.compare.scene_pair import passes_its_golden
from framegate.errors import FramegateError, MutationError
from framegate.golden.gate import tolerance_of
from framegate.golden.reference import Rendered, references_for
from framegate.levers.delivery import with_a_card, write_copy
from framegate.levers.filters import unpinned_frame
from framegate.levers.lever import Lever
from framegate.levers.plants import PLANTS
from framegate.media.clip import Clip, SoundPart
from framegate.model.notation import parse_colour
from framegate.model.outcome import Outcome
from framegate.model.row import SceneBlock
from framegate.model.spec import DeliveryDamage, Encode, FilterContext, SceneSpec
from framegate.panel import METRICS
from framegate.pipeline.context import RunContext
from framegate.pipeline.render import capture_of, measured
from framegate.pipeline.scene import SceneResult, judge
from framegate.sources.scene import ScaleIgnored
lazy from framegate.levers.sound import write_sound_copy

_FAINTEST_PEAK_DB = -45


class Unpulled(Struct, frozen=True):
    outcome: Literal["not_applied", "unsupported"]
    detail: str


class SceneExam(Struct, frozen=True):
    baseline: SceneResult
    unfit: str | None = None  # why the baseline cannot serve as one
    controls: dict[str, SceneBlock] = {}  # by lever: the same, but for the lever's change
    pulls: dict[str, SceneBlock | Unpulled] = {}
    smallest: dict[str, str] = {}  # by lever: the least change of its kind that was caught


def examine_scene(spec: SceneSpec, context: RunContext, *, levers: Sequence[Lever]) -> SceneExam:
    with _rigged(spec, context) as rig:
        if unfit := rig.why_unfit():
            return SceneExam(rig.baseline, unfit)
        pulls = {lever.name: rig.pull(lever) for lever in levers}
        pulled = [lever for lever in levers if isinstance(pulls[lever.name], SceneResult)]
        smallest = {lever.name: least for lever in pulled if (least := rig.smallest(lever))}
        controls = {lever.name: rig.control(lever) for lever in pulled}
    blocks = {
        name: each.block if isinstance(each, SceneResult) else each for name, each in pulls.items()
    }
    return SceneExam(rig.baseline, None, controls, blocks, smallest)


def mutated_scene(spec: SceneSpec, context: RunContext, *, lever: Lever) -> SceneResult | Unpulled:
    """The scene is first measured plainly: only a baseline can prove that the lever applied."""
    with _rigged(spec, context) as rig:
        return rig.pull(lever, pictures=True)


@contextmanager
def _rigged(spec: SceneSpec, context: RunContext) -> Iterator[_Rig]:
    scratch = tempfile.TemporaryDirectory(prefix="framegate-", ignore_cleanup_errors=True)
    with scratch as folder, context.open(spec, keep=True) as clip:
        yield _Rig(spec, context, clip, Path(folder))


class _Rig:
    """A scene's baseline, with its frames at hand for the levers that can reuse them."""

    def __init__(self, spec: SceneSpec, context: RunContext, clip: Clip, scratch: Path) -> None:
        self._spec, self._scratch = spec, scratch
        self._noisy = False  # two renders differ, though only by noise
        self._undamaged: dict[bool, tuple[SceneBlock, Rendered | None]] = {}
        self._context = replace(context, use_cache=False)  # the exam tests the measuring itself
        self.baseline = judge(spec, clip, context, pictures=True)
        self._clip = replace(clip, count=self.baseline.block.provenance.n_frames)

    @cached_property
    def _own_encode(self) -> SceneBlock:
        if not self._clip.delivery:
            return self.baseline.block
        return judge(
            self._spec, replace(self._clip, video=None, finished=None), self._context
        ).block

    def control(self, lever: Lever) -> SceneBlock:
        """Return what the lever's result differs from by its change alone."""
        if lever.delivery:
            return self._undamaged_copy(lever.after_bless)[0]
        return self._own_encode if lever.needs_own_encode else self.baseline.block

    def why_unfit(self) -> str | None:
        first = self.baseline.block
        golden = first.provenance.golden
        if golden and golden.outcome is not Outcome.PASS:
            problem = (
                "differs from its goldens"
                if golden.identical is False
                else "could not be compared with goldens"
            )
            return " ".join(filter(None, [f"it {problem}.", golden.detail]))
        if (delivery := first.provenance.delivery) and not delivery.passes:
            return " ".join(
                [
                    "its video is not as blessed.",
                    *(f"{each.detail.capitalize()}." for each in delivery.changes),
                ]
            )
        if (sound := first.provenance.sound) and not sound.passes:
            return " ".join(
                ["its sound is not as blessed.", *(each.text for each in sound.differences)]
            )
        with self._context.open(self._spec, afresh=True) as clip:
            second = judge(self._spec, clip, self._context).block
        unequal = [name for name, cell in first.cells.items() if second.cells.get(name) != cell]
        if first.provenance.source_pixels_sha256 != second.provenance.source_pixels_sha256:
            self._noisy = self._spec.scene.match == "visual" and passes_its_golden(second)
            return None if self._noisy else "two renders gave different pixels."
        return f"two runs gave different numbers for {', '.join(unequal)}." if unequal else None

    def pull(self, lever: Lever, *, pictures: bool = False) -> SceneResult | Unpulled:
        if why := self._why_unsupported(lever):
            return Unpulled("unsupported", why)
        # A function that takes **knobs may or may not have the knob; only the result can tell.
        certain = lever.needed_knobs <= self._clip.knobs or not lever.only_where_supported
        no_effect: Literal["not_applied", "unsupported"] = (
            "not_applied" if certain else "unsupported"
        )
        try:
            with self._clip_under(lever) as clip:
                # The scene's own spec keeps the contract and the goldens those of the baseline.
                spec = replace(self._spec, encode=lever.encode or self._spec.encode)
                blessed = self._undamaged_copy(True)[1] if lever.after_bless else None
                result = judge(spec, clip, self._context, instead=blessed, pictures=pictures)
        except ScaleIgnored as error:
            return Unpulled(no_effect, str(error))
        except FramegateError as error:
            raise MutationError(f'lever "{lever.name}": {error}') from error
        if self._noisy and lever.rerenders and passes_its_golden(result.block):
            result = structs.replace(
                result, block=_with_the_frames_of(self.baseline.block, result.block)
            )
        why = _why_no_trace(lever, self.control(lever), result.block)
        if why and lever.encode and lever.encode.matrix != Encode().matrix and self._is_grey():
            return Unpulled("unsupported", "it has only greys, which every matrix encodes alike")
        return Unpulled(no_effect, why) if why else result

    def _is_grey(self) -> bool:
        colours = (frame.load()[..., :3] for frame in self._clip.frames())
        return all((each == each[..., :1]).all() for each in colours)

    def smallest(self, lever: Lever) -> str | None:
        """Plant ever smaller changes in the lever's frame, until one passes."""
        if not lever.plant:
            return None
        plant, ignore, index = (
            PLANTS[lever.plant],
            self._spec.scene.ignore,
            unpinned_frame(self._known),
        )
        capture = capture_of(self._spec, self._clip, [])
        blessed = references_for(self._spec.root, capture.scene, capture.label)[0]
        old, new = (
            next(frames_at(clip, [index])).load() for clip in (blessed.clip_to_match(), self._clip)
        )
        tolerance, place = tolerance_of(blessed.record, capture), plant.place(new, ignore)

        def is_caught(size: float) -> bool:
            return not only_noise(old, plant.planted(new, place, size), tolerance, ignore)

        caught = list(takewhile(is_caught, plant.sizes))
        return plant.words.format(caught[-1]) if caught else None

    @property
    def _known(self) -> FilterContext:
        golden = self.baseline.block.provenance.golden
        pinned = frozenset(golden.pinned if golden else ())
        return FilterContext(self._clip.count or 0, pinned, self._spec.scene.ignore)

    @contextmanager
    def _clip_under(self, lever: Lever) -> Iterator[Clip]:
        if lever.rerenders:
            spec = _sized(self._spec, self._clip.size) if lever.supersample else self._spec
            with self._context.open(lever.apply(spec)) as clip:
                yield clip
            return
        if lever.delivery:
            yield self._with_a_copy(lever.delivery, card=lever.after_bless)
            return
        plain = self._clip
        if lever.sound:
            write_sound_copy(plain.sound, copy := self._scratch / "sound.webm", lever.sound)
            yield replace(plain, sound=(SoundPart(copy),))
            return
        clip = replace(plain, video=None, finished=None)
        if defect := lever.frame_filter:
            clip = replace(clip, frames=lambda: defect(plain.frames(), self._known))
        yield clip

    def _undamaged_copy(self, after_bless: bool) -> tuple[SceneBlock, Rendered | None]:
        """Judge a faithful copy of the video. `after_bless`, its picture is changed and blessed."""
        if after_bless not in self._undamaged:
            clip, blessed = self._with_a_copy(None, card=after_bless), None
            if after_bless:
                with measured(self._spec, clip, self._context, None, pictures=False) as render:
                    blessed = render.as_reference()
            block = judge(self._spec, clip, self._context, instead=blessed).block
            self._undamaged[after_bless] = block, blessed
        return self._undamaged[after_bless]

    def _with_a_copy(self, damage: DeliveryDamage | None, *, card: bool) -> Clip:
        plain, copy = self._clip, self._scratch / f"{damage}-{card}.mp4"
        assert plain.video
        write_copy(
            plain.video, copy, parse_colour(self._spec.scene.matte), damage=damage, card=card
        )
        frames = (lambda: with_a_card(plain.frames())) if card else plain.frames
        return replace(plain, frames=frames, video=copy, finished=None)

    def _why_unsupported(self, lever: Lever) -> str | None:
        if lever.scenes and self._spec.name not in lever.scenes:
            return "the lever names other scenes"
        if lever.match not in (None, self._spec.scene.match):
            return f'it is for scenes with match = "{lever.match}"'
        if lever.sound:
            peak = self.baseline.block.cells.get("true_peak_dbtp")
            audible = peak and peak.value is not None and peak.value > _FAINTEST_PEAK_DB
            return None if audible else "it has no sound"
        scenes = [spec.scene for spec in self._spec.with_shots()]
        lacking = lever.needed_knobs - self._clip.knobs
        # A page or a command is handed every knob, so a user's own lever needs no declaration.
        handed_on = not lever.only_where_supported and any(
            each.page or each.command for each in scenes
        )
        if lacking and not (self._clip.takes_any_knob or handed_on):
            return f"it has no knob `{min(lacking)}`"
        if lever.args and not any(scene.command for scene in scenes):
            return "it has no command to take arguments"
        if lever.env and not any(scene.command or scene.python for scene in scenes):
            return "it runs no program that would see the environment"
        if lever.patch and not any(scene.command or scene.python or scene.page for scene in scenes):
            return "its frames are files that exist already"
        if lever.side == "encode" and not lever.needs_own_encode and not self._clip.video:
            return "it has no video of its own"
        return None


def _with_the_frames_of(baseline: SceneBlock, block: SceneBlock) -> SceneBlock:
    """A render that differs only by noise counts as the baseline's, so that noise is no trace."""
    own = {
        name: cell
        for name, cell in baseline.metrics.items()
        if METRICS[name].declaration.side == "render"
    }
    digest = baseline.provenance.source_pixels_sha256
    provenance = structs.replace(block.provenance, source_pixels_sha256=digest)
    return structs.replace(block, metrics=block.metrics | own, provenance=provenance)


def _why_no_trace(lever: Lever, before: SceneBlock, after: SceneBlock) -> str | None:
    made = after.provenance.environment
    stated = made.encode_side["settings"].get("crf") if made else None
    if lever.encode and stated != lever.encode.crf:
        return f"the stream says CRF {stated}, not {lever.encode.crf}"
    return why_no_trace(lever.side, before, after)


def _sized(spec: SceneSpec, size: tuple[int, int]) -> SceneSpec:
    """Declare the baseline's size, so that a renderer that ignores `scale` is noticed."""
    shots = tuple(_sized(shot, size) for shot in spec.shots)
    return replace(spec, scene=structs.replace(spec.scene, size=size), shots=shots)
