"""Rendering a scene to bless it. A render that does not repeat would fail its own gate."""

from collections import deque
from collections.abc import Callable
from dataclasses import replace

from msgspec import structs

from framegate.cache import BlessedPixels
from framegate.changes.sequence import changed_frames
from framegate.errors import GoldenError
from framegate.golden.bless import (
    Blessing,
    held_delivery,
    kept_already,
    pins_to_bless,
    prepare,
    record_of,
    reviewed,
    signed,
    standing,
    stands,
)
from framegate.golden.capture import Capture
from framegate.golden.gate import change_between
from framegate.golden.kept import Keeper
from framegate.golden.record import BlessRecord
from framegate.golden.store import blessed_builds, clip_name, scene_folder
from framegate.media.clip import Clip
from framegate.model.delivery import Delivered
from framegate.model.row import Finding, GitState
from framegate.model.spec import SceneSpec
from framegate.model.wording import spans
from framegate.pipeline.context import RunContext
from framegate.pipeline.contract import contract_sha256
from framegate.pipeline.digests import Digests
from framegate.pipeline.hearing import Hearing, KeptSound
from framegate.pipeline.noise import noise_between
from framegate.pipeline.render import Render, capture_of, measured
from framegate.pixels.frame import Pixels

_CAUSES_IN_A_PAGE = (
    " In a page, the usual causes are an animated GIF, APNG, WebP or SVG picture, timers in a "
    "worker, and Web Audio."
)


def blessing_for(
    spec: SceneSpec,
    context: RunContext,
    *,
    reason: str,
    git: GitState,
    last_run: dict[str, str],
    allow_worse: bool = False,
) -> Blessing | None:
    """`last_run` has each scene's source digest; a render that equals it has already repeated."""
    cache, keep_mb = BlessedPixels(spec.root), 0 if spec.ungated else spec.scene.keep_mb
    with context.open(spec, keep=True) as clip:
        may_sound = clip.sound or clip.mix or blessed_builds(scene_folder(spec.root, spec.name))
        if spec.ungated and not (clip.delivery or may_sound):
            return None
        visual = spec.scene.match == "visual" and not spec.ungated
        keeper = Keeper(capture_of(spec, clip, []).rate, 0 if visual else keep_mb)
        digests = _hashed(
            spec, clip, keeper, clip.count, None if spec.ungated or visual else cache.put
        )
        capture = capture_of(spec, clip, digests.gate)
        hearing = Hearing(spec, capture, context.use_cache)
        _refuse(hearing.faults, "sound")
        sound = hearing.to_bless()
        if clip.delivery:
            with measured(spec, clip, context, None, pictures=True) as render:
                record = signed(_record_with_delivery(render, sound), reason, git)
        elif spec.ungated and not sound.part:
            return None
        else:
            record = signed(_record(spec, capture, sound), reason, git)
        repeated = spec.ungated or last_run.get(spec.name) == digests.clip
        if visual:
            blessing = standing(capture, record, spec.scene.pin, spec.root)
            if blessing is None:
                blessing = prepare(capture, record, spec.root, keep_mb)
                blessing = blessing if repeated else _with_its_noise(blessing, sound, spec, context)
        elif not repeated:
            # The second render may overwrite the first, so the files are made from that one.
            with context.open(spec, afresh=True, keep=True) as again:
                wanted = None if kept_already(capture, spec.root, keep_mb) else keeper
                second = capture_of(
                    spec, again, _hashed(spec, again, wanted, len(digests.gate)).gate
                )
                _require_equal(spec, capture, second, cache)
                Hearing(spec, second, use_cache=False).require_like(sound)
                blessing = prepare(second, record, spec.root, keep_mb, keeper)
        else:
            blessing = prepare(capture, record, spec.root, keep_mb, keeper)
    return reviewed(sound.added_to(blessing), spec.root, allow_worse=allow_worse)


def proposal_for(render: Render) -> Blessing:
    """Return the goldens that a bless of this render would write, unsigned."""
    spec, sound = render.spec, render.hearing.to_bless()
    record = _record(spec, render.capture, sound, render.delivered_in_full)
    record = structs.replace(record, noise=render.known_noise if record.frames else None)
    blessing = standing(render.capture, record, spec.scene.pin, spec.root, render.gate)
    return sound.added_to(
        blessing or prepare(render.capture, record, spec.root, spec.scene.keep_mb)
    )


def _with_its_noise(
    blessing: Blessing, sound: KeptSound, spec: SceneSpec, context: RunContext
) -> Blessing:
    record = blessing.record
    with context.open(spec, afresh=True, keep=True) as clip:
        second = capture_of(spec, clip, Digests(spec.scene).add_all(clip).gate)
        noise = noise_between(record, blessing.files[clip_name(record.label)], second)
        Hearing(spec, second, use_cache=False).require_like(sound)
    return replace(blessing, record=structs.replace(record, noise=noise))


def _record(
    spec: SceneSpec, capture: Capture, sound: KeptSound, delivery: Delivered | None = None
) -> BlessRecord:
    scene = spec.scene
    pins = (
        []
        if spec.ungated
        else pins_to_bless(capture, scene.pin, spec.root, may_be_still=scene.may_be_still)
    )
    return record_of(capture, pins, contract_sha256(spec), delivery, sound.part)


def _hashed(
    spec: SceneSpec,
    clip: Clip,
    keeper: Keeper | None,
    count: int | None,
    keep: Callable[[str, Pixels], None] | None = None,
) -> Digests:
    digests = Digests(spec.scene)
    frames = digests.passing(clip, keep)
    if keeper:
        keeper.offer(frames, count)
    deque(frames, maxlen=0)
    return digests


def _refuse(faults: list[Finding], what: str) -> None:
    for fault in faults:
        raise GoldenError(
            f"the {what} has the fault {fault.kind}. {fault.detail} "
            f'To bless it as it is, add accept = ["{fault.kind}"] to the scene.'
        )


def _record_with_delivery(render: Render, sound: KeptSound) -> BlessRecord:
    record = _record(render.spec, render.capture, sound, render.delivered)
    _refuse(render.faults, "video")
    _, report = held_delivery(record, render.spec.root)
    unchanged = report and stands(report)
    return record if unchanged else structs.replace(record, delivery=render.delivered_in_full)


def _require_equal(spec: SceneSpec, first: Capture, second: Capture, kept: BlessedPixels) -> None:
    differing = changed_frames(first.digests, second.digests)
    if not differing:
        return
    index, where = differing[0], ""
    if index < min(len(first.digests), len(second.digests)):
        before = kept.get(first.digests[index])  # a command may have overwritten its first frames
        before = next(first.pictures([index]))[1] if before is None else before
        change = change_between(index, before, next(second.pictures([index]))[1], first)
        where = f" In frame {index} the region is {list(change.bbox)} (x, y, width, height)."
    raise GoldenError(
        f"the render does not repeat: two renders differ in frames {spans(differing)}.{where} "
        "Seed what is random and stop what follows the clock, or list the region under `ignore`. "
        'If the difference is only noise, such as grain, give the scene match = "visual".'
        + _CAUSES_IN_A_PAGE
        * any(each.scene.page for each in spec.with_shots())
    )
