"""One pass over a page, in a fresh context: load it, then show and capture each frame."""

import asyncio
import json
import time
from collections.abc import Coroutine
from contextlib import suppress
from functools import cache, cached_property
from importlib import resources
from typing import Any

import numpy as np
from playwright.async_api import BrowserContext, Error

from framegate.errors import FramegateError
from framegate.media.stills import image_frame
from framegate.pixels.frame import Frame
from framegate.sources.web.browser import Chromium
from framegate.sources.web.canvas import CanvasCopy
from framegate.sources.web.screen import screen_of
from framegate.sources.web.site import ORIGIN, Site
from framegate.sources.web.watch import Watch

_SCRIPTS = "hooks clock pending content animations scroll media webgl capture refusals control"
_CONTROL = "window[Symbol.for('framegate')]"
_SHOW = f"""async ([step, t, fast]) => {{
    await {_CONTROL}[step](t);
    return [fast ? await {_CONTROL}.readCanvas() : null, {_CONTROL}.hasPosted()];
}}"""
_LOADING_SECONDS = 30
_LOADING_SHARE = 1 / 20  # of a timeout that is long enough to give more
_STOPPED_CLOCK_SECONDS = 1  # how long a quiet page may be unready before it is given time
_IDLE_STEP_MS = 20
_MOST_WORKER_ROUNDS = 10  # a page and its worker may answer each other for ever


class Tab:
    def __init__(self, site: Site, size: tuple[int, int], scale: int) -> None:
        self._site = site
        self._scene = site.spec.scene
        self._size = size
        self._scale = scale
        self._seconds_left = self._scene.timeout
        self._context: BrowserContext | None = None
        self._turn = asyncio.Lock()
        self._unready = ""
        self._reads_canvas = self._scene.capture == "auto"
        self._canvas_is_proven = False
        self._canvas_layout: str | None = None  # while the page shows nothing else
        self._own_world: int | None = None

    async def open(self, chromium: Chromium, proxy: str) -> None:
        try:
            await self._create(chromium, proxy)
        except Error as error:
            raise _browser_failure(error) from error
        timeout = self._scene.timeout
        limit = min(timeout, max(_LOADING_SECONDS, timeout * _LOADING_SHARE))
        await self._guarded(self._load(), limit, f"was not ready after {limit:g} s")

    async def frame(self, name: str, t: float) -> tuple[Frame, str]:
        """Return the page at time `t`, and a list of its elements. Calls are served in turn."""
        late = f"reached its timeout of {self._scene.timeout:g} s at t = {t:g}"
        async with self._turn:
            return await self._guarded(self._capture_and_list(name, t), self._seconds_left, late)

    async def close(self) -> None:
        if self._context:
            with suppress(Error):  # the browser may have died first
                await self._context.close()

    @cached_property
    def _canvas(self) -> CanvasCopy:
        return CanvasCopy(self._size[0] * self._scale, self._size[1] * self._scale)

    async def _create(self, chromium: Chromium, proxy: str) -> None:
        self._context = await chromium.browser.new_context(
            viewport={"width": self._size[0], "height": self._size[1]},
            device_scale_factor=self._scale,
            locale="en-US",
            timezone_id="UTC",
            # Without the first rule, Chromium reaches this machine's servers directly.
            proxy={"server": proxy, "bypass": ",".join(["<-loopback>", *self._site.hosts])},
            service_workers="block",
            accept_downloads=False,
        )
        self._context.set_default_timeout(0)
        scene = self._scene
        settings = json.dumps({"knobs": scene.knobs, "ready": scene.ready, "seek": scene.seek})
        await self._context.add_init_script(
            f"(() => {{{_script(_SCRIPTS)}\ntakeControl({settings})}})()"
        )
        self._page = await self._context.new_page()
        self._watch = Watch(self._page, self._site)
        self._devtools = await self._context.new_cdp_session(self._page)
        await self._devtools.send("Animation.enable")
        await self._devtools.send("Animation.setPlaybackRate", {"playbackRate": 0})
        self._screen = screen = await screen_of(self._devtools, chromium.turn_to_paint)
        self._page.on("close", lambda _: screen.stop())

    async def _load(self) -> None:
        await self._page.goto(self._site.url)
        await self._settle()
        quiet_since = time.monotonic()
        while reason := await self._page.evaluate(f"{_CONTROL}.whyNotReady()"):
            self._unready = f"`{self._scene.ready}` {reason}"
            if time.monotonic() - quiet_since > _STOPPED_CLOCK_SECONDS:
                await self._page.evaluate(f"{_CONTROL}.idle({_IDLE_STEP_MS})")
            await asyncio.sleep(0.01)
            await self._settle()
        self._unready = ""
        if self._scene.ready:
            await self._settle()

    async def _settle(self) -> None:
        """Wait until the page has all that it asked for, and asks for no more."""
        seen = None
        while seen != self._watch.requests:
            await self._watch.until_loaded(lambda: self._page.evaluate(f"{_CONTROL}.workerScripts"))
            seen = self._watch.requests
            await self._page.evaluate(f"{_CONTROL}.settle()")

    async def _hear_from_workers(self) -> None:
        """Let the workers answer the page's messages, and the page act on the answers."""
        for _ in range(_MOST_WORKER_ROUNDS):
            await self._watch.until_workers_rest()
            await self._settle()
            if not await self._page.evaluate(f"{_CONTROL}.hasPosted()"):
                return

    async def _capture_and_list(self, name: str, t: float) -> tuple[Frame, str]:
        # The picture comes first, so that asking for the layout cannot alter it.
        frame, is_canvas = await self._capture(name, t)
        if is_canvas and self._canvas_layout:
            return frame, self._canvas_layout
        try:
            layout = await self._list_elements()
        except Error:  # the page went to another document, and took the world with it
            self._own_world = None
            layout = await self._list_elements()
        self._canvas_layout = layout if is_canvas else None
        return frame, layout

    async def _list_elements(self) -> str:
        send, expression = self._devtools.send, "listElements()"
        if self._own_world is None:
            top = (await send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
            world = await send("Page.createIsolatedWorld", {"frameId": top})
            self._own_world = world["executionContextId"]
            expression = f"{_script('elements')}\n{expression}"
        asked = {"expression": expression, "contextId": self._own_world}
        return str((await send("Runtime.evaluate", asked))["result"].get("value", "[]"))

    async def _capture(self, name: str, t: float) -> tuple[Frame, bool]:
        """Return the picture, and whether it was read from a canvas that fills the page."""
        seen = self._watch.requests
        self._screen.stalled = False
        if self._scene.seek:
            await self._page.evaluate(f"{_CONTROL}.advance({t!r})")
        step = "present" if self._scene.seek else "show"
        changes, posted = await self._page.evaluate(_SHOW, [step, t, self._reads_canvas])
        canvas = self._canvas.frame_after(changes, name) if changes else None
        if self._watch.requests != seen or self._watch.loading:
            await self._settle()
            canvas = None
        if posted and self._page.workers:
            await self._hear_from_workers()
            canvas = None
        await self._refuse_animated_pictures()
        if canvas and self._canvas_is_proven:
            return canvas, True
        screenshot = await self._screenshot(name)
        if canvas:
            same = await asyncio.to_thread(_same_colours, canvas, screenshot)
            self._reads_canvas = self._canvas_is_proven = same
        return screenshot, False

    async def _refuse_animated_pictures(self) -> None:
        """Two renders of one might agree by chance, and a picture no viewer sees be blessed."""
        if not self._site.animated:
            return
        to_css = self._scene.supersample / self._scale
        ignored = [[each * to_css for each in box] for box in self._scene.ignore]
        ask = f"(given) => {_CONTROL}.pictureInView(...given)"
        if shown := await self._page.evaluate(ask, [sorted(self._site.animated), ignored]):
            raise FramegateError(
                f"the page shows {_without_origin(shown)}, an animated picture. Chromium plays "
                "those in real time, so the frames would not repeat. Use a <video> for a GIF, "
                "APNG or WebP, put an SVG inline or in an <object>, or list the picture's region "
                "under `ignore`."
            )

    async def _screenshot(self, name: str) -> Frame:
        if self._scale == 1:
            return await self._screen.picture(name)
        return image_frame(name, await self._page.screenshot())  # only Playwright knows the scale

    async def _guarded[Result](
        self, work: Coroutine[Any, Any, Result], limit: float, late: str
    ) -> Result:
        """Do `work`, unless the page fails or takes more than `limit` seconds."""
        started, task, problem = time.monotonic(), asyncio.create_task(work), self._watch.problem
        try:
            either: list[asyncio.Future[Any]] = [task, problem]
            done, _ = await asyncio.wait(either, timeout=limit, return_when="FIRST_COMPLETED")
        finally:
            task.cancel()
            await asyncio.gather(task, return_exceptions=True)
        self._seconds_left -= time.monotonic() - started
        if self._site.patch_error:
            raise self._site.patch_error
        if problem.done():
            raise FramegateError(_without_origin(problem.result()))
        if not done:
            raise FramegateError(_without_origin(f"the page {late}: {self._why_late()}"))
        try:
            return task.result()
        except Error as error:
            raise _browser_failure(error) from error

    def _why_late(self) -> str:
        loading = min((request.url for request in self._watch.loading), default=None)
        cause = self._unready or (f"{loading} is still loading" if loading else "it is still busy")
        logged = self._watch.last_logged_error
        return (
            f"{cause}.{f' It logged: {logged}.' if logged else ''} "
            "If it is only slow, raise the scene's timeout."
        )


@cache
def _script(names: str) -> str:
    folder = resources.files("framegate.sources.web") / "inject"
    return "\n".join((folder / f"{name}.js").read_text("utf-8") for name in names.split())


def _same_colours(one: Frame, other: Frame) -> bool:
    return np.array_equal(one.load()[..., :3], other.load()[..., :3])


def _browser_failure(error: Error) -> FramegateError:
    said = error.message.splitlines()[0].split(": ", 1)[-1]  # after the name of Playwright's call
    return FramegateError(_without_origin(f"the page failed: {said}"))


def _without_origin(message: str) -> str:
    return message.replace(f"{ORIGIN}/", "")
