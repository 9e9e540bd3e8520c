"""The `page` source."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from importlib.metadata import version

from framegate.errors import FramegateError
from framegate.media.stills import image_frame
from framegate.model.limits import check_size
from framegate.model.notation import DEFAULT_RATE
from framegate.model.settings import Scene
from framegate.model.take import Take
from framegate.pixels.frame import Frame
from framegate.sources.rendering import Renderer, Rendering, Studio
from framegate.sources.web.browser import LAUNCH_ARGV, find_chromium, launched
from framegate.sources.web.site import Site, serving


@contextmanager
def open_page(take: Take, studio: Studio) -> Iterator[Rendering]:
    size, scale = _viewport(take.scene)
    times, site = take.frame_times(), Site.of(take)
    chromium = studio.shared(launched, find_chromium(_chromium_setting(take)))
    from framegate.sources.web.tab import Tab  # it needs Playwright, which is now known to be there

    tabs: set[Tab] = set()

    def close(tab: Tab) -> None:
        if tab in tabs:
            tabs.discard(tab)
            with suppress(FramegateError):  # a closed browser has no tabs left
                chromium.call(tab.close())

    def frames(proxy: str) -> Iterator[Frame]:
        tabs.add(tab := Tab(site, size, scale))
        try:
            chromium.call(tab.open(chromium.browser, proxy))
            for index, t in enumerate(times):
                yield image_frame(f"frame {index}", chromium.call(tab.frame(t)))
        finally:
            close(tab)

    facts = {
        "chromium_build": chromium.build,
        "playwright": version("playwright"),
        "launch_argv": list(LAUNCH_ARGV),
    }
    with serving(site) as proxy:
        try:
            yield Rendering(
                Renderer("chromium", chromium.build, facts),
                partial(frames, proxy),
                count=len(times),
                rate=take.declared_rate or DEFAULT_RATE,
                knobs=frozenset(take.scene.knobs),
            )
        finally:
            for tab in list(tabs):
                close(tab)


def _viewport(scene: Scene) -> tuple[tuple[int, int], int]:
    """Return the size in CSS pixels, and the device pixels to each."""
    if scene.size is None:
        raise FramegateError("a page needs a size. Add one such as: size = [640, 360]")
    scale = scene.knobs.get("scale", 1)
    if isinstance(scale, str) or not scale >= 1 or scale % 1:
        raise FramegateError(f"the knob scale is {scale!r}. Give a whole number, 1 or more.")
    check_size(scene.size[0] * int(scale), scene.size[1] * int(scale), "the page")
    return scene.size, int(scale)


def _chromium_setting(take: Take) -> str | None:
    """A path is relative to the project; a bare name is looked up on PATH."""
    named = take.scene.chromium
    return str(take.root.absolute() / named) if named and (take.root / named).is_file() else named
