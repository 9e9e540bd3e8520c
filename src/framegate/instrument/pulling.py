"""Pulling levers on one scene."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from typing import Literal

from msgspec import Struct, structs

from framegate.errors import FramegateError, MutationError
from framegate.instrument.gating import Gate
from framegate.instrument.scene import SceneResult, judge
from framegate.instrument.workbench import Workbench
from framegate.levers.lever import Lever
from framegate.model.outcome import Outcome
from framegate.model.row import SceneBlock
from framegate.model.take import FilterContext, Take
from framegate.sources.footage import Footage, ScaleIgnored


class Unpulled(Struct, frozen=True):
    outcome: Literal["not_applied", "unsupported"]
    detail: str


class SceneExam(Struct, frozen=True):
    baseline: SceneResult
    unfit: str | None = None  # why the baseline cannot serve as one
    own_encode: SceneBlock | None = None  # the baseline with framegate's encode as its video
    pulls: dict[str, SceneBlock | Unpulled] = {}


def examine_scene(take: Take, bench: Workbench, *, levers: Sequence[Lever]) -> SceneExam:
    with _rigged(take, bench) as rig:
        if unfit := rig.why_unfit():
            return SceneExam(rig.baseline, unfit)
        pulls = {lever.name: rig.pull(lever) for lever in levers}
        own_encode = rig.own_encode if any(lever.needs_own_encode for lever in levers) else None
    blocks = {
        name: each.block if isinstance(each, SceneResult) else each for name, each in pulls.items()
    }
    return SceneExam(rig.baseline, None, own_encode, blocks)


def mutated_scene(take: Take, bench: Workbench, *, lever: Lever) -> SceneResult | Unpulled:
    """The scene is first measured plainly: only a baseline can prove that the lever applied."""
    with _rigged(take, bench) as rig:
        return rig.pull(lever, pictures=True)


@contextmanager
def _rigged(take: Take, bench: Workbench) -> Iterator["_Rig"]:
    gate = Gate(take)
    with bench.footage(take) as footage:
        yield _Rig(take, bench, gate, footage)


class _Rig:
    """A scene's baseline, with its frames at hand for the levers that can reuse them."""

    def __init__(self, take: Take, bench: Workbench, gate: Gate, footage: Footage) -> None:
        self._take, self._gate = take, gate
        self._bench = replace(bench, use_cache=False)  # the instrument is tested, not its memory
        self.baseline = judge(take, footage, bench, gate, pictures=True)
        self._footage = replace(footage, count=self.baseline.block.provenance.n_frames)

    @cached_property
    def own_encode(self) -> SceneBlock:
        if not self._footage.video:
            return self.baseline.block
        return judge(self._take, replace(self._footage, video=None), self._bench, self._gate).block

    def why_unfit(self) -> str | None:
        first = self.baseline.block
        golden = first.provenance.golden
        if golden and golden.outcome is not Outcome.PASS:
            problem = (
                "fails its golden gate" if golden.identical is False else "has no usable golden"
            )
            return " ".join(filter(None, [f"it {problem}.", golden.detail]))
        with self._bench.footage(self._take, afresh=True) as footage:
            second = judge(self._take, footage, self._bench, self._gate).block
        unequal = [name for name, cell in first.cells.items() if second.cells.get(name) != cell]
        if first.provenance.source_pixels_sha256 != second.provenance.source_pixels_sha256:
            return "two renders gave different pixels."
        return f"two runs gave different numbers for {', '.join(unequal)}." if unequal else None

    def pull(self, lever: Lever, *, pictures: bool = False) -> SceneResult | Unpulled:
        if why := self._why_unsupported(lever):
            return Unpulled("unsupported", why)
        # A function that takes **knobs may or may not have the knob; only the result can tell.
        certain = lever.needed_knobs <= self._footage.knobs or not lever.only_where_supported
        no_effect: Literal["not_applied", "unsupported"] = (
            "not_applied" if certain else "unsupported"
        )
        try:
            with self._footage_under(lever) as footage:
                # The scene's own take keeps the contract and the goldens those of the baseline.
                measured = replace(self._take, encode=lever.encode or self._take.encode)
                result = judge(measured, footage, self._bench, self._gate, pictures=pictures)
        except ScaleIgnored as error:
            return Unpulled(no_effect, str(error))
        except FramegateError as error:
            raise MutationError(f'lever "{lever.name}": {error}') from error
        why = _why_no_trace(
            lever, self.own_encode if lever.encode else self.baseline.block, result.block
        )
        return Unpulled(no_effect, why) if why else result

    @contextmanager
    def _footage_under(self, lever: Lever) -> Iterator[Footage]:
        if lever.rerenders:
            take = _sized(self._take, self._footage.size) if lever.supersample else self._take
            with self._bench.footage(lever.apply(take)) as footage:
                yield footage
            return
        plain, golden = self._footage, self.baseline.block.provenance.golden
        footage = replace(plain, video=None)
        if defect := lever.frame_filter:
            pinned = frozenset(golden.pinned if golden else ())
            clip = FilterContext(plain.count or 0, pinned, self._take.scene.ignore)
            footage = replace(footage, frames=lambda: defect(plain.frames(), clip))
        yield footage

    def _why_unsupported(self, lever: Lever) -> str | None:
        if lever.scenes and self._take.name not in lever.scenes:
            return "the lever names other scenes"
        scenes = [take.scene for take in self._take.with_shots()]
        lacking = lever.needed_knobs - self._footage.knobs
        # A page or a command is handed every knob, so a user's own lever needs no declaration.
        handed_on = not lever.only_where_supported and any(
            each.page or each.command for each in scenes
        )
        if lacking and not (self._footage.takes_any_knob or handed_on):
            return f"it has no knob `{min(lacking)}`"
        if lever.args and not any(scene.command for scene in scenes):
            return "it has no command to take arguments"
        if lever.env and not any(scene.command or scene.python for scene in scenes):
            return "it runs no program that would see the environment"
        if lever.patch and not any(scene.command or scene.python or scene.page for scene in scenes):
            return "its frames are files that exist already"
        if lever.side == "encode" and lever.rerenders and not self._footage.video:
            return "it has no video of its own"
        return None


def _why_no_trace(lever: Lever, before: SceneBlock, after: SceneBlock) -> str | None:
    """A render lever must change the source; an encode lever must keep it and change the stream."""
    old, new = before.provenance, after.provenance
    same_source = old.source_pixels_sha256 == new.source_pixels_sha256
    same_stream = old.video_sha256 == new.video_sha256
    if lever.side == "render":
        hint = (
            ""
            if same_stream or not lever.rerenders
            else ', only the video: give it side = "encode"'
        )
        return f"no frame changed{hint}" if same_source else None
    if not same_source:
        return 'the frames changed, not only their encode: give it side = "render"'
    stated = new.environment.encode_side["settings"].get("crf") if new.environment else None
    if lever.encode and stated != lever.encode.crf:
        return f"the stream says CRF {stated}, not {lever.encode.crf}"
    return "the video stream did not change" if same_stream else None


def _sized(take: Take, size: tuple[int, int]) -> Take:
    """Declare the baseline's size, so that a renderer that ignores `scale` is noticed."""
    shots = tuple(_sized(shot, size) for shot in take.shots)
    return replace(take, scene=structs.replace(take.scene, size=size), shots=shots)
