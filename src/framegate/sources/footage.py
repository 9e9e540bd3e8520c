"""Opening any scene's source. Size, alpha and count are checked here, once for all of them."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from itertools import chain

from msgspec import structs

from framegate.errors import FramegateError
from framegate.media.clips import one_file
from framegate.model.limits import check_count, check_size
from framegate.model.take import Take
from framegate.pixels.canonical import canonical
from framegate.pixels.frame import Frame, Pixels
from framegate.pixels.resample import block_mean
from framegate.sources.command import commanded, label_of, toolchain_build, writes_in_project
from framegate.sources.files import open_files
from framegate.sources.rendering import Renderer, Rendering, Source, Studio
from framegate.sources.staging import staged_copy
from framegate.sources.tape import Tape

Size = tuple[int, int]


class ScaleIgnored(FramegateError):
    """The source does not draw larger when asked to."""


@dataclass(frozen=True, kw_only=True)
class Footage(Rendering):
    """A rendering whose frames load as canonical pixels of one size."""

    size: Size

    @property
    def pixels(self) -> int:
        return self.size[0] * self.size[1]


@contextmanager
def open_footage(take: Take, studio: Studio) -> Iterator[Footage]:
    with ExitStack() as stack:
        declared_knobs = frozenset(take.scene.knobs)
        if take.scene.supersample > 1 and not take.shots:
            take = _drawn_larger(take)
        if _needs_a_copy(take):
            copy = studio.shared(staged_copy, take.root, take.patch, take.mutation)
            take = replace(take, root=copy, patch=None)
        if take.scene.command:
            take = stack.enter_context(commanded(take, studio))
        if take.shots:
            shots = [stack.enter_context(_open_shot(shot, studio)) for shot in take.shots]
            footage = _spliced(take, shots)
        else:
            rendering = stack.enter_context(_source_of(take)(take, studio))
            if rendering.takes_any_knob:
                rendering = replace(rendering, knobs=rendering.knobs | declared_knobs)
            elif not take.scene.python:
                rendering = replace(rendering, knobs=rendering.knobs & declared_knobs)
            footage = checked(rendering, take)
        if not take.scene.page:  # a page's goldens are keyed on Chromium alone
            footage = replace(footage, renderer=_with_toolchain(footage.renderer, take, studio))
        video = one_file(take.scene.video, take.root) if take.scene.video else None
        yield replace(footage, video=video)


def checked(rendering: Rendering, take: Take) -> Footage:
    frames = rendering.frames if rendering.rereads else Tape(rendering.frames).frames
    first = next(frames(), None)
    if first is None:
        raise FramegateError("there are no frames.")
    height, width, _ = first.load().shape
    check_size(width, height, first.name)
    factor = take.scene.supersample
    _check_declared_size((width, height), first.name, take, rendering)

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
    return replace(Footage(**vars(rendering), size=size), frames=checked_frames)


def _check_declared_size(drawn: Size, name: str, take: Take, rendering: Rendering) -> None:
    factor, declared = take.scene.supersample, take.scene.size
    if (
        factor > 1
        and "scale" not in rendering.knobs
        and not (rendering.takes_any_knob and declared)
    ):
        raise ScaleIgnored(
            "`supersample` needs a renderer with the knob `scale`. "
            "Make it draw that many times larger, and add: knobs = { scale = 1 }"
        )
    size = declared or (drawn[0] // factor, drawn[1] // factor)
    if drawn != (size[0] * factor, size[1] * factor):
        kind, note = (ScaleIgnored, f" at scale {factor}") if factor > 1 else (FramegateError, "")
        raise kind(f"{name} is {drawn[0]}×{drawn[1]}, but `size` is {size[0]}×{size[1]}{note}.")


def _source_of(take: Take) -> Source:
    if take.scene.page:
        from framegate.sources.web.page import open_page

        return open_page
    if take.scene.python:
        from framegate.sources.python import open_python

        return open_python
    return open_files


def _drawn_larger(take: Take) -> Take:
    scene = take.scene
    scale = scene.knobs.get("scale", 1)
    if isinstance(scale, str):
        raise FramegateError(f'the knob scale is "{scale}". Give a number.')
    knobs = scene.knobs | {"scale": scale * scene.supersample}
    return replace(take, scene=structs.replace(scene, knobs=knobs))


def _needs_a_copy(take: Take) -> bool:
    if take.shots:
        return False
    if take.scene.page and not take.scene.command:
        return False  # the page's server applies the patch
    return bool(take.patch) or (take.mutation is not None and writes_in_project(take))


def _with_toolchain(renderer: Renderer, take: Take, studio: Studio) -> Renderer:
    builds = (renderer.build, toolchain_build(take, studio))
    return replace(renderer, build=None if None in builds else "+".join(filter(None, builds)))


@contextmanager
def _open_shot(shot: Take, studio: Studio) -> Iterator[Footage]:
    with ExitStack() as stack:
        try:
            unencoded = replace(shot, scene=structs.replace(shot.scene, video=None))
            footage = stack.enter_context(open_footage(unencoded, studio))
        except FramegateError as error:
            raise type(error)(f'shot "{shot.name}": {error}') from error
        count = footage.count or sum(1 for _ in footage.frames())
        yield replace(footage, count=count, rate=footage.rate or shot.declared_rate)


def _spliced(take: Take, shots: list[Footage]) -> Footage:
    names = [shot.name for shot in take.shots]
    rates: set[Fraction] = set(filter(None, [take.declared_rate, *(shot.rate for shot in shots)]))
    if len({shot.size for shot in shots}) > 1 or len(rates) > 1:
        forms = (f"{shot.size[0]}×{shot.size[1]} at {shot.rate or 'any'} fps" for shot in shots)
        found = "; ".join(f'"{name}" is {form}' for name, form in zip(names, forms, strict=True))
        raise FramegateError(f"the shots and their scene must share one size and rate: {found}.")
    lengths = tuple((name, shot.count or 0) for name, shot in zip(names, shots, strict=True))
    check_count(total := sum(length for _, length in lengths), "the clip")
    return Footage(
        _common_renderer([shot.renderer for shot in shots]),
        lambda: chain.from_iterable(shot.frames() for shot in shots),
        total,
        next(iter(rates), None),
        knobs=frozenset().union(*(shot.knobs for shot in shots)),
        takes_any_knob=any(shot.takes_any_knob for shot in shots),
        shots=lengths,
        size=shots[0].size,
    )


def _common_renderer(renderers: list[Renderer]) -> Renderer:
    if all(renderer == renderers[0] for renderer in renderers):
        return renderers[0]
    builds = sorted({each.name + each.build for each in renderers if each.build})
    known = all(renderer.build is not None for renderer in renderers)
    facts = {key: value for renderer in renderers for key, value in renderer.facts.items()}
    return Renderer(
        "shots", (label_of("+".join(builds)) if builds else "") if known else None, facts
    )
