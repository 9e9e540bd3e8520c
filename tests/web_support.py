"""Rendering small pages through the page source, and servers for them to ask."""

import asyncio
import random
import shutil
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from unittest import mock

from framegate.model.settings import Scene
from framegate.model.spec import SceneSpec
from framegate.pixels.frame import pixels_sha256
from framegate.sources.web.page import open_page
from framegate.sources.web.site import Site
from framegate.sources.web.tab import Tab
from framegate.stage.npm import NpmFile

PAGES = Path(__file__).parent / "web" / "pages"
LIBRARIES = {
    "three": [NpmFile("three", "0.188.0", f"build/three.{part}.js") for part in ("module", "core")],
    "gsap": [NpmFile("gsap", "3.15.1", "dist/gsap.min.js")],
    "lottie": [NpmFile("lottie-web", "5.13.0", "build/player/lottie.min.js")],
}
KINDS = ("css", "timers", "canvas", *LIBRARIES)
POLICY = """<script>
  document.head.innerHTML = `<meta http-equiv=content-security-policy content="%s">`;
</script>"""


def spec_of(folder, page="index.html", patch=None, **keys):
    keys = {"size": (64, 48), "fps": 10, "duration": 0.4, "timeout": 60} | keys
    return SceneSpec("page", folder, Scene(page=page, **keys), patch=patch)


def pixels_of(spec, resources):
    with open_page(spec, resources) as clip:
        return [frame.load()[..., :3] for frame in clip.frames()]


def spec_of_kind(kind, folder, fetch=NpmFile.fetch):
    """Put one of the pages in `pages/` into `folder`, with its library."""
    shutil.copytree(PAGES, folder, dirs_exist_ok=True)
    for file in LIBRARIES.get(kind, []):
        shutil.copy(fetch(file), folder)
    return spec_of(folder, f"{kind}.html", size=(160, 120), fps=12, duration=0.5)


def digests_with_delays(spec, resources, runs):
    """Yield each run's frame digests. All but the first meet slow loads and pauses."""
    chance, open_file, capture = random.Random(4), Site.open, Tab._capture

    def open_slowly(site, file):
        time.sleep(chance.uniform(0, longest))
        return open_file(site, file)

    async def capture_late(*args):
        await asyncio.sleep(chance.choice([0, 0, 2 * longest]))
        return await capture(*args)

    with (
        mock.patch.object(Site, "open", open_slowly),
        mock.patch.object(Tab, "_capture", capture_late),
    ):
        for run in range(runs):
            longest = 0.15 if run else 0
            with open_page(spec, resources) as clip:
                digests = tuple(pixels_sha256(frame.load()) for frame in clip.frames())
            yield digests


@contextmanager
def other_server(body=b"", redirect=None):
    """Yield the `host:port` of a second loopback server, and the connections made to it."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response_only(302 if redirect else 200)
            self.send_header("Access-Control-Allow-Origin", "*")
            if redirect:
                self.send_header("Location", redirect)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *args):
            pass

    class Server(ThreadingHTTPServer):
        def verify_request(self, request, client_address):
            asked.append(client_address)
            return True

    with Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"127.0.0.1:{server.server_port}", asked
        finally:
            server.shutdown()
