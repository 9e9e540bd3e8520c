"""Painting a page and taking its picture."""

import asyncio
from binascii import a2b_base64
from contextlib import suppress
from typing import Any

from playwright.async_api import CDPSession, Error

from framegate.media.stills import image_frame
from framegate.pixels.frame import Frame

_QUICK_PNG = {"format": "png", "optimizeForSpeed": True}
_STALL_SECONDS = 0.25
_WORK = ("ScriptDuration", "RecalcStyleCount", "LayoutCount")


class Screen:
    """A page in a browser that paints by itself, sixty times a second."""

    stalled = False  # the tab clears it whenever the page gets on

    def __init__(self, devtools: CDPSession) -> None:
        self._devtools = devtools

    async def picture(self, name: str) -> Frame:
        taken = await self._devtools.send("Page.captureScreenshot", _QUICK_PNG)
        return image_frame(name, a2b_base64(taken["data"]))

    def stop(self) -> None:
        """Call this when the page is closed."""


class PacedScreen(Screen):
    """A page in a browser that paints only when told to, and says whether it redrew anything.

    Nothing waits for a display's rhythm, and a picture in which nothing was redrawn is reused.
    Chromium crashes if two paints overlap, even of different pages, so all share one `turn`.
    """

    def __init__(self, devtools: CDPSession, turn: asyncio.Lock) -> None:
        super().__init__(devtools)
        self._turn = turn
        self._wanted = asyncio.Event()
        self._must_draw = False  # a request asks for more than a layout
        self._png = b""
        self._repeated = False  # the last two screenshots were equal
        self._current = False  # nothing has been redrawn since the last one

    async def start(self) -> None:
        await self._paint()
        self._devtools.on("Runtime.bindingCalled", self._on_request)
        await self._devtools.send("Performance.enable")
        await self._devtools.send("Runtime.enable")
        await self._devtools.send("Runtime.addBinding", {"name": "framegateRequestPaint"})
        self._painting = asyncio.create_task(self._paint_on_request())

    async def picture(self, name: str) -> Frame:
        if self._current:
            await self._paint()
        if not self._current:
            await self._take_screenshot()
        return image_frame(name, self._png)

    def stop(self) -> None:
        self._painting.cancel()

    async def _take_screenshot(self) -> None:
        """The paint after a screenshot always redraws, which would hide a change made meanwhile.

        So where the picture is being held, that paint is done at once, and the screenshot counts
        as current only if the page did no work from before the one until after the other.
        """
        work = self._repeated and await self._work_done()
        while not (taken := await self._paint(screenshot=_QUICK_PNG)):
            pass  # a page that is between two documents gives none
        png = a2b_base64(taken)
        self._png, self._repeated = png, png == self._png
        if work and self._repeated:
            await self._paint()
            self._current = True  # first, since a paint on request may clear it meanwhile
            if work != await self._work_done():
                self._current = False

    async def _work_done(self) -> list[float]:
        metrics = (await self._devtools.send("Performance.getMetrics"))["metrics"]
        return [each["value"] for each in metrics if each["name"] in _WORK]

    def _on_request(self, call: dict[str, Any]) -> None:
        self._must_draw |= call["payload"] == "draw"
        self._wanted.set()

    async def _paint_on_request(self) -> None:
        """A page that stalls is painted too, in case that is what it waits for."""
        while True:
            self.stalled = True
            with suppress(TimeoutError):
                await asyncio.wait_for(self._wanted.wait(), _STALL_SECONDS)
            with suppress(Error):  # the page may be between two documents
                if self.stalled and not self._wanted.is_set():
                    # A page that is busy would hold up the paints of all others.
                    await self._devtools.send("Runtime.evaluate", {"expression": "0"})
                if self.stalled or self._wanted.is_set():
                    only_layout = self._wanted.is_set() and not self._must_draw
                    self._wanted.clear()
                    self._must_draw = False
                    await self._paint(noDisplayUpdates=only_layout)

    async def _paint(self, **options: Any) -> str | None:
        """A paint cannot be called off, so it keeps its turn even if the caller is cancelled."""

        async def paint() -> str | None:
            async with self._turn:
                painted = await self._devtools.send("HeadlessExperimental.beginFrame", options)
                self.stalled = False
                if painted.get("hasDamage", True):
                    self._current = False
                return painted.get("screenshotData")

        painting = asyncio.create_task(paint())
        painting.add_done_callback(lambda done: done.cancelled() or done.exception())  # no log
        return await asyncio.shield(painting)


async def screen_of(devtools: CDPSession, turn: asyncio.Lock) -> Screen:
    """Only Chromium's headless shell can be paced, and only if it was started for that."""
    try:
        await (paced := PacedScreen(devtools, turn)).start()
    except Error:
        return Screen(devtools)
    return paced
