"""The `page` source."""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.metadata import version
from itertools import islice

from framegate.errors import FramegateError
from framegate.media.clip import Clip, Renderer, once
from framegate.model.notation import DEFAULT_RATE, check_size
from framegate.model.settings import Scene
from framegate.model.spec import SceneSpec
from framegate.pixels.frame import Frame
from framegate.sources.resources import SharedResources
from framegate.sources.web.browser import CAN_BE_PACED, LAUNCH_ARGV, launched, named_chromium
from framegate.sources.web.elements import ElementLog
from framegate.sources.web.site import Site, serving
lazy from framegate.sources.web.tab import Tab

_MOST_FRAMES_AHEAD, _PIXELS_AHEAD = 12, 24_000_000


@contextmanager
def open_page(spec: SceneSpec, resources: SharedResources) -> Iterator[Clip]:
    size, scale = _viewport(spec.scene)
    times, site = spec.frame_times(), Site.of(spec)
    paced = CAN_BE_PACED and scale == 1  # a paced screenshot ignores the scale
    chromium = resources.shared(launched, named_chromium(_chromium_setting(spec)), paced)
    tab = Tab(site, size, scale)

    def drawn(proxy: str) -> Iterator[Frame]:
        chromium.call(tab.open(chromium, proxy))
        begun = (chromium.begin(tab.frame(f"frame {n}", t)) for n, t in enumerate(times))
        ahead = min(_MOST_FRAMES_AHEAD, 1 + _PIXELS_AHEAD // (size[0] * size[1] * scale**2))
        coming = deque(islice(begun, ahead))  # the browser goes on while frames are judged
        while coming:
            frame, layout = coming.popleft()()
            coming.extend(islice(begun, 1))
            elements.note(layout)
            yield frame

    facts = {
        "chromium_build": chromium.build,
        "playwright": version("playwright"),
        "launch_argv": list(LAUNCH_ARGV),
    }
    renderer, rate = Renderer("chromium", chromium.build, facts), spec.declared_rate or DEFAULT_RATE
    knobs = frozenset(spec.scene.knobs)
    with serving(site) as proxy, ElementLog(scale / spec.scene.supersample) as elements:
        try:
            yield Clip(
                once(drawn(proxy)),
                len(times),
                rate,
                renderer,
                knobs=knobs,
                element_at=elements.element_at,
            )
        finally:
            with suppress(FramegateError):  # a closed browser has no tabs left
                chromium.call(tab.close())


def _viewport(scene: Scene) -> tuple[tuple[int, int], int]:
    """Return the size in CSS pixels, and the device pixels to each."""
    if scene.size is None:
        raise FramegateError("a page needs a size. Add one such as: size = [640, 360]")
    scale = scene.knobs.get("scale", 1)
    if isinstance(scale, str) or not scale >= 1 or scale % 1:
        raise FramegateError(f"the knob `scale` is {scale!r}. Give a whole number, 1 or more.")
    check_size(scene.size[0] * int(scale), scene.size[1] * int(scale), "the page")
    return scene.size, int(scale)


def _chromium_setting(spec: SceneSpec) -> str | None:
    """A path is relative to the project; a bare name is looked up on PATH."""
    named = spec.scene.chromium
    return str(spec.root.absolute() / named) if named and (spec.root / named).is_file() else named
