"""Opening any scene's source. Size, alpha and count are checked here, once for all of them."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import accumulate, chain

from msgspec import structs

from framegate.errors import FramegateError
from framegate.media.clip import Clip, Renderer, Size, once
from framegate.media.locations import one_file, open_clip
from framegate.model.notation import DEFAULT_RATE, Box, check_count, check_size
from framegate.model.spec import SceneSpec
from framegate.pixels.canonical import block_mean, canonical
from framegate.pixels.frame import Frame, Pixels
from framegate.sources.command import (
    Stamps,
    commanded,
    label_of,
    require_written,
    toolchain_build,
    writes_in_project,
)
from framegate.sources.project_copy import project_copy
from framegate.sources.resources import SharedResources
from framegate.sources.sound import with_joined_sound, with_sound
lazy from framegate.media.video import open_video
lazy from framegate.sources.python import open_python
lazy from framegate.sources.web.page import open_page

Source = Callable[[SceneSpec, SharedResources], AbstractContextManager[Clip]]


class ScaleIgnored(FramegateError):
    """The source does not draw larger when asked to."""


@contextmanager
def open_scene(spec: SceneSpec, resources: SharedResources) -> Iterator[Clip]:
    with ExitStack() as stack:
        declared_knobs = frozenset(spec.scene.knobs)
        if spec.scene.supersample > 1 and not spec.shots:
            spec = _drawn_larger(spec)
        if _needs_a_copy(spec):
            copy = resources.shared(project_copy, spec.root, spec.patch, spec.mutation)
            spec = replace(spec, root=copy, patch=None)
        before: Stamps = {}
        if spec.scene.command:
            spec, before = stack.enter_context(commanded(spec, resources))
        if spec.shots:
            shots = [stack.enter_context(_open_shot(shot, resources)) for shot in spec.shots]
            clip = _spliced(spec, shots)
        else:
            clip = stack.enter_context(_source_of(spec)(spec, resources))
            if clip.takes_any_knob:
                clip = replace(clip, knobs=clip.knobs | declared_knobs)
            elif not spec.scene.python:
                clip = replace(clip, knobs=clip.knobs & declared_knobs)
            clip = checked(clip, spec)
        if not spec.scene.page:  # a page's goldens are keyed on Chromium alone
            clip = replace(clip, renderer=_with_toolchain(clip.renderer, spec, resources))
        video = one_file(spec.scene.video, spec.root) if spec.scene.video else None
        mix = one_file(spec.scene.sound, spec.root) if spec.scene.sound else None
        require_written([*clip.files, *filter(None, [video, mix])], before)
        yield with_sound(replace(clip, video=video), mix)


def checked(clip: Clip, spec: SceneSpec) -> Clip:
    first = next(rest := clip.frames(), None)
    if first is None:
        raise FramegateError("there are no frames.")
    frames = clip.frames if clip.rereads else once(chain([first], rest))
    height, width, _ = first.load().shape
    check_size(width, height, first.name)
    factor = spec.scene.supersample
    _check_declared_size((width, height), first.name, spec, clip)

    def conformed(name: str, drawn: Pixels) -> Pixels:
        pixels = canonical(drawn)
        if pixels.shape[:2] != (height, width):
            raise FramegateError(
                f"{name} is {pixels.shape[1]}×{pixels.shape[0]}, but {first_name} is "
                f"{width}×{height}. Every frame of a clip must have one size."
            )
        return pixels if factor == 1 else canonical(block_mean(pixels, factor))

    def checked_frames() -> Iterator[Frame]:
        for count, frame in enumerate(frames(), 1):
            check_count(count, "the clip")
            yield frame.then(partial(conformed, frame.name))

    first_name = first.name
    size = (width // factor, height // factor)
    return replace(
        clip, size=size, frames=checked_frames, finished=clip.finished if factor == 1 else None
    )


def rate_of(spec: SceneSpec, clip: Clip) -> Fraction:
    """A source's own rate comes first: the gate must notice if it changes."""
    rate = clip.rate or spec.declared_rate
    if not rate and clip.video:
        with open_video(clip.video) as video:
            rate = video.info.rate
    return rate or DEFAULT_RATE


def _check_declared_size(drawn: Size, name: str, spec: SceneSpec, clip: Clip) -> None:
    factor, declared = spec.scene.supersample, spec.scene.size
    if factor > 1 and "scale" not in clip.knobs and not (clip.takes_any_knob and declared):
        raise ScaleIgnored(
            "`supersample` needs a renderer with the knob `scale`. "
            "Make it draw that many times larger, and add: knobs = { scale = 1 }"
        )
    size = declared or (drawn[0] // factor, drawn[1] // factor)
    if drawn != (size[0] * factor, size[1] * factor):
        kind, note = (ScaleIgnored, f" at scale {factor}") if factor > 1 else (FramegateError, "")
        raise kind(f"{name} is {drawn[0]}×{drawn[1]}, but `size` is {size[0]}×{size[1]}{note}.")


def _source_of(spec: SceneSpec) -> Source:
    if spec.scene.page:
        return open_page
    if spec.scene.python:
        return open_python
    return open_files


def _drawn_larger(spec: SceneSpec) -> SceneSpec:
    scene = spec.scene
    scale = scene.knobs.get("scale", 1)
    if isinstance(scale, str):
        raise FramegateError(f'the knob scale is "{scale}". Give a number.')
    knobs = scene.knobs | {"scale": scale * scene.supersample}
    return replace(spec, scene=structs.replace(scene, knobs=knobs))


def _needs_a_copy(spec: SceneSpec) -> bool:
    if spec.shots:
        return False
    if spec.scene.page and not spec.scene.command:
        return False  # the page's server applies the patch
    return bool(spec.patch) or (spec.mutation is not None and writes_in_project(spec))


def _with_toolchain(renderer: Renderer, spec: SceneSpec, resources: SharedResources) -> Renderer:
    builds = (renderer.build, toolchain_build(spec, resources))
    return replace(renderer, build=None if None in builds else "+".join(filter(None, builds)))


@contextmanager
def _open_shot(shot: SceneSpec, resources: SharedResources) -> Iterator[Clip]:
    with ExitStack() as stack:
        try:
            unencoded = replace(shot, scene=structs.replace(shot.scene, video=None))
            clip = stack.enter_context(open_scene(unencoded, resources))
        except FramegateError as error:
            raise type(error)(f'shot "{shot.name}": {error}') from error
        count = clip.count or sum(1 for _ in clip.frames())
        yield replace(clip, count=count, rate=clip.rate or shot.declared_rate)


def _spliced(spec: SceneSpec, shots: list[Clip]) -> Clip:
    names = [shot.name for shot in spec.shots]
    rates: set[Fraction] = set(filter(None, [spec.declared_rate, *(shot.rate for shot in shots)]))
    if len({shot.size for shot in shots}) > 1 or len(rates) > 1:
        forms = (f"{shot.size[0]}×{shot.size[1]} at {shot.rate or 'any'} fps" for shot in shots)
        found = "; ".join(f'"{name}" is {form}' for name, form in zip(names, forms, strict=True))
        raise FramegateError(f"the shots and their scene must share one size and rate: {found}.")
    lengths = tuple((name, shot.count or 0) for name, shot in zip(names, shots, strict=True))
    check_count(total := sum(length for _, length in lengths), "the clip")
    placed = list(
        zip(accumulate((length for _, length in lengths), initial=0), shots, strict=False)
    )
    clip = Clip(
        lambda: chain.from_iterable(shot.frames() for shot in shots),
        total,
        next(iter(rates), None),
        _common_renderer([shot.renderer for shot in shots]),
        rereads=all(shot.rereads for shot in shots),
        knobs=frozenset().union(*(shot.knobs for shot in shots)),
        takes_any_knob=any(shot.takes_any_knob for shot in shots),
        shots=lengths,
        videos=tuple(
            (start + first, path) for start, shot in placed for first, path in shot.videos
        ),
        element_at=partial(_element_at, placed),
        size=shots[0].size,
    )
    if not any(shot.sound or shot.mix for shot in shots):
        return clip
    video = one_file(spec.scene.video, spec.root) if spec.scene.video else None
    return with_joined_sound(clip, placed, rate_of(spec, replace(clip, video=video)))


def _element_at(placed: list[tuple[int, Clip]], index: int, box: Box) -> str | None:
    start, shot = next((start, shot) for start, shot in reversed(placed) if start <= index)
    return shot.element_at(index - start, box) if shot.element_at else None


def _common_renderer(renderers: list[Renderer]) -> Renderer:
    if all(renderer == renderers[0] for renderer in renderers):
        return renderers[0]
    builds = sorted({each.name + each.build for each in renderers if each.build})
    known = all(renderer.build is not None for renderer in renderers)
    facts = {key: value for renderer in renderers for key, value in renderer.facts.items()}
    return Renderer(
        "shots", (label_of("+".join(builds)) if builds else "") if known else None, facts
    )


@contextmanager
def open_files(spec: SceneSpec, _resources: SharedResources) -> Iterator[Clip]:
    clip = open_clip(spec.scene.frames or "", spec.root)
    build = clip.renderer.build and label_of(clip.renderer.build)
    commanded, facts = bool(spec.scene.command), {"lossy": True} if clip.finished else {}
    renderer = Renderer("command" if commanded else "frames", build, facts)
    yield replace(clip, renderer=renderer, knobs=frozenset(spec.scene.knobs if commanded else ()))
