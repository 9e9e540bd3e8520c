"""Finding Chromium, and running one for all the threads of a run."""

import asyncio
import os
import re
import shutil
import sys
import threading
from collections.abc import Callable, Coroutine, Iterator, Sequence
from concurrent.futures import CancelledError, Future
from contextlib import AsyncExitStack, closing, contextmanager, suppress
from importlib.util import find_spec
from typing import Any

lazy from playwright.async_api import Browser, Error, Playwright, async_playwright

from framegate.errors import FramegateError
from framegate.threads import cores

GET_PLAYWRIGHT = "pip install playwright"
GET_CHROMIUM = "framegate setup"
PROGRAMS = (
    "chromium-headless-shell",
    "chrome-headless-shell",
    "chromium",
    "chromium-browser",
    "google-chrome",
)
LAUNCH_ARGV = (
    # The same pixels on any machine.
    "--disable-gpu",
    "--enable-unsafe-swiftshader",
    "--force-color-profile=srgb",
    "--disable-skia-runtime-opts",
    "--disable-lcd-text",
    "--font-render-hinting=none",
    # The same pixels however long anything takes.
    "--disable-partial-raster",
    "--disable-checker-imaging",
    "--disable-threaded-animation",
    "--disable-smooth-scrolling",
    # WebRTC would otherwise go round the proxy.
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
)
# These change no pixel. They let framegate say when to paint, which macOS does not support.
_PACING_ARGV = ("--enable-begin-frame-control", "--run-all-compositor-stages-before-draw")
CAN_BE_PACED = sys.platform != "darwin"
_MOST_RASTER_THREADS = 4  # Chromium's own limit
_CLOSING_SECONDS = 5


class NoChromiumError(FramegateError):
    """No setting names a Chromium, and neither PATH nor Playwright has one."""


def named_chromium(setting: str | None = None) -> str | None:
    """Return the program that the scene or the environment asks for, if either does."""
    if named := setting or os.environ.get("FRAMEGATE_CHROMIUM"):
        if program := shutil.which(named):
            return program
        raise FramegateError(
            f'Chromium is set to "{named}", which is not a program. '
            f"Correct {'the key `chromium`' if setting else 'FRAMEGATE_CHROMIUM'}."
        )
    return None


def find_chromium() -> str | None:
    """Return the program to run where Playwright has no Chromium of its own."""
    return named_chromium() or next(filter(None, map(shutil.which, PROGRAMS)), None)


class Chromium:
    """A browser driven from an event loop of its own, because Playwright belongs to one thread."""

    browser: Browser
    program: str | None  # None for Playwright's own

    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._run_loop, daemon=True)
        self._resources = AsyncExitStack()
        self._calls: set[asyncio.Task[Any]] = set()
        self._lock = threading.Lock()
        self._closed = False
        self.turn_to_paint = asyncio.Lock()
        self._thread.start()

    @property
    def build(self) -> str | None:
        version = self.browser.version
        return version if re.fullmatch(r"\d+(\.\d+)+", version) else None

    def call[Result](self, work: Coroutine[Any, Any, Result]) -> Result:
        """Run `work` on the browser's loop, from any other thread."""
        return self.begin(work)()

    def begin[Result](self, work: Coroutine[Any, Any, Result]) -> Callable[[], Result]:
        """Start `work` on the browser's loop, and return a function that waits for its result."""
        with self._lock:
            future = None if self._closed else self._submit(self._cancellable(work))
        if not future:
            work.close()

        def result() -> Result:
            if future:
                with suppress(CancelledError):
                    return future.result()
            raise FramegateError("the browser was closed while the page was rendering.")

        return result

    def close(self) -> None:
        with self._lock:
            self._closed = True
        self._submit(self._shut_down())
        self._thread.join(_CLOSING_SECONDS)  # after that it finishes alone, or when we exit

    async def launch(self, named: str | None, argv: Sequence[str]) -> None:
        """Playwright's own comes before one on PATH, so that pinning Playwright pins Chromium."""
        playwright = await self._resources.enter_async_context(async_playwright())
        try:
            await self._start(playwright, named, argv)
        except NoChromiumError:
            await self._start(playwright, find_chromium(), argv)

    async def _start(
        self, playwright: Playwright, program: str | None, argv: Sequence[str]
    ) -> None:
        self.program = program
        try:
            self.browser = await playwright.chromium.launch(
                executable_path=program, args=argv, handle_sigint=False, timeout=60_000
            )
        except Error as error:
            if "Executable doesn't exist" in error.message:
                raise NoChromiumError(f"no Chromium was found. Run: {GET_CHROMIUM}") from error
            said = re.findall(r"\[err\] (.+)", error.message) or error.message.splitlines()[:1]
            raise FramegateError(
                f"{program or 'Chromium'} did not start: {said[-1]}\n"
                f"Set FRAMEGATE_CHROMIUM to one that does, or run: {GET_CHROMIUM}"
            ) from error

    def _run_loop(self) -> None:
        with closing(self._loop):
            self._loop.run_forever()

    def _submit[Result](self, work: Coroutine[Any, Any, Result]) -> Future[Result]:
        return asyncio.run_coroutine_threadsafe(work, self._loop)

    async def _cancellable[Result](self, work: Coroutine[Any, Any, Result]) -> Result:
        task = asyncio.create_task(work)
        self._calls.add(task)
        task.add_done_callback(self._calls.discard)
        return await task

    async def _shut_down(self) -> None:
        await _cancel(self._calls)
        try:
            await self._resources.aclose()  # stopping the driver closes its browser
            await _cancel(asyncio.all_tasks() - {asyncio.current_task()})
        finally:
            self._loop.call_soon(self._loop.stop)


async def _cancel(tasks: set[asyncio.Task[Any]]) -> None:
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)


def require_playwright() -> None:
    if find_spec("playwright") is None:
        raise FramegateError(f"web pages need Playwright. Run: {GET_PLAYWRIGHT}")


@contextmanager
def launched(named: str | None, paced: bool = False) -> Iterator[Chromium]:
    require_playwright()
    # By itself Chromium draws tiles on half of the cores, and the rest would only wait for it.
    chromium, threads = Chromium(), f"--num-raster-threads={min(cores(), _MOST_RASTER_THREADS)}"
    try:
        chromium.call(chromium.launch(named, (*LAUNCH_ARGV, *_PACING_ARGV * paced, threads)))
        yield chromium
    finally:
        chromium.close()
