"""What a page is loading, and the first thing that went wrong in it."""

import asyncio
import re
from collections.abc import Awaitable, Callable

from playwright.async_api import ConsoleMessage, Error, Page, Request, Response, WebSocket, Worker

from framegate.sources.web.site import ORIGIN, Site

_ENDLESS = ("media", "eventsource")  # requests that stay open while all is well
_STALL_SECONDS = 0.5
_RESTLESS_SECONDS = 3
_NEXT_TASK = "new Promise((resolve) => setTimeout(resolve))"


class Watch:
    def __init__(self, page: Page, site: Site) -> None:
        self.problem: asyncio.Future[str] = asyncio.get_running_loop().create_future()
        self.requests = 0
        self.loading: set[Request] = set()
        self.last_logged_error = ""
        self._site = site
        self._progress = asyncio.Event()
        self._workers: set[Worker] = set()
        page.on("worker", lambda worker: self._workers.add(worker))
        page.on("request", self._on_request)
        page.on("response", self._on_response)
        page.on("requestfinished", self._on_finish)
        page.on("requestfailed", self._on_failure)
        page.on("websocket", self._on_socket)
        page.on("console", self._on_console)
        page.on("pageerror", self._on_script_error)
        page.on("crash", lambda _: self._report("the page crashed, perhaps for lack of memory."))

    async def until_loaded(self, worker_scripts: Callable[[], Awaitable[list[str]]]) -> None:
        while self.loading:
            self._progress.clear()
            try:
                await asyncio.wait_for(self._progress.wait(), _STALL_SECONDS)
            except TimeoutError:
                # No end is reported for the script of a shared worker, or of one that was stopped.
                unreported = await worker_scripts()
                self.loading = {each for each in self.loading if each.url not in unreported}

    async def until_workers_rest(self) -> None:
        """Wait for each to finish its tasks. One that has ended, or never rests, is left out."""
        for worker in list(self._workers):
            try:
                await asyncio.wait_for(worker.evaluate(_NEXT_TASK), _RESTLESS_SECONDS)
            except Error, TimeoutError:
                self._workers.discard(worker)

    def _report(self, problem: str) -> None:
        if not self.problem.done():
            self.problem.set_result(problem)

    def _check_host(self, url: str) -> None:
        if host := self._site.blocked_host(url):
            self._report(
                f"the page asked for {url}, which is blocked. Put a copy in the page's folder, "
                f'or add "{host}" to the scene\'s allow_hosts.'
            )

    def _on_request(self, request: Request) -> None:
        self._check_host(request.url)
        if request.resource_type not in _ENDLESS:
            self.requests += 1
            self.loading.add(request)

    def _on_response(self, response: Response) -> None:
        if response.status >= 400:
            status = f"{response.status} {response.status_text}".strip()
            advice = self._site.advice_on(response.url)
            self._report(f"the page could not load {response.url} ({status}).{advice}")

    def _on_finish(self, request: Request) -> None:
        self.loading.discard(request)
        self._progress.set()

    def _on_failure(self, request: Request) -> None:
        if request.failure == "csp":
            self._report(
                f"the page's Content Security Policy blocks {request.url}, for viewers too. "
                "Allow it in the policy, or remove it from the page."
            )
        elif request.failure != "net::ERR_ABORTED":  # the page itself lost interest
            self._report(f"the page could not load {request.url} ({request.failure}).")
        self._on_finish(request)

    def _on_socket(self, socket: WebSocket) -> None:
        self._check_host(socket.url)
        socket.on(
            "socketerror",
            lambda why: self._report(f"the page could not open {socket.url} ({why})."),
        )

    def _on_console(self, message: ConsoleMessage) -> None:
        if message.text.startswith("Failed to decode downloaded font"):
            self._report(f"{message.text}.")
        elif message.type == "error":
            self.last_logged_error = message.text.rstrip(".")

    def _on_script_error(self, error: Error) -> None:
        place = re.search(rf"{re.escape(ORIGIN)}/\S+:\d+:\d+", error.stack or "")
        kind = None if error.name == "framegate" else error.name  # that name marks our own reports
        said = ": ".join(filter(None, (kind, error.message)))
        self._report(f"the page failed{f' at {place[0]}' if place else ''}: {said}")
