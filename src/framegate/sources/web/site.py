"""All the network that a page sees: a loopback server for its folder, and nothing else.

The server is the page's proxy. So the page has one address whatever the port is, and whatever
it sends elsewhere, by any means, ends here unless the scene allows the host.
"""

import io
import mimetypes
import os
import re
import socketserver
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from typing import Any, BinaryIO
from urllib.parse import quote, unquote, urlsplit

from framegate.errors import FramegateError, MutationError
from framegate.model.spec import SceneSpec, patched
from framegate.sources.web.animated import is_animated

HOST = "framegate.localhost"  # under .localhost, a page is a secure context
ORIGIN = f"http://{HOST}"
_ALLOWED_HOST = re.compile(r"((\*\.)?[\w-]+(\.[\w-]+)*|\[[0-9a-f:]+\])(:\d+)?", re.ASCII)
_DEFAULT_PORTS = {"http": 80, "ws": 80, "https": 443, "wss": 443}
_TYPES = mimetypes.MimeTypes()  # Python's own table: the system's differs between machines
_CHUNK = 2**18


@dataclass
class Site:
    """The folder that is served to a page, and the other hosts that it may reach."""

    spec: SceneSpec
    folder: Path
    url: str
    hosts: tuple[str, ...]
    patch_error: MutationError | None = None
    animated: set[str] = field(default_factory=set)  # addresses of animated pictures served

    @classmethod
    def of(cls, spec: SceneSpec) -> Site:
        name, suffix = re.split(r"(?=[?#]|\Z)", spec.scene.page or "", maxsplit=1)
        whole = spec.root / (name + suffix)
        page, suffix = (whole, "") if whole.is_file() else (spec.root / name, suffix)
        if not page.is_file():
            raise FramegateError(f"the page {page} is not a file. `page` names a local HTML file.")
        hosts = tuple(host.lower() for host in spec.scene.allow_hosts)
        for host in hosts:
            if not _ALLOWED_HOST.fullmatch(host):
                raise FramegateError(
                    f'allow_hosts has "{host}". Write hosts as "example.com", '
                    '"*.example.com" or "localhost:8000".'
                )
            if fnmatchcase(HOST, host.removesuffix(":80")):
                raise FramegateError(
                    f'allow_hosts has "{host}", which also matches the page\'s own host, {HOST}. '
                    "Name the other hosts one by one."
                )
        folder, path = _served_folder(spec, page.parent.resolve() / page.name)
        return cls(spec, folder, f"{ORIGIN}/{quote(path)}{suffix}", hosts)

    def advice_on(self, url: str) -> str:
        """Say how to get a file served that was not found. Browsers drop a leading `../`."""
        if not url.startswith(f"{ORIGIN}/"):
            return ""
        name, project = unquote(urlsplit(url).path).lstrip("/"), self.spec.root.resolve()
        for above in self.folder.parents:
            if above.is_relative_to(project) and os.path.isfile(above / name):  # noqa: PTH113 (any name)
                root = above.relative_to(project).as_posix()
                return f' It is above the served folder. Add root = "{root}" to the scene.'
        return " If the file is outside the page's folder, set `root` to a folder that holds both."

    def blocked_host(self, url: str) -> str | None:
        """Return the host of `url` if the page may not reach it."""
        parts = urlsplit(url)
        if parts.scheme not in _DEFAULT_PORTS or url.startswith(f"{ORIGIN}/"):
            return None
        address = parts.netloc.rpartition("@")[2]
        host = address.removesuffix(f":{parts.port}")
        names = (host, f"{host}:{parts.port or _DEFAULT_PORTS[parts.scheme]}")
        patterns = (pattern.replace("[", "[[]") for pattern in self.hosts)
        allowed = any(fnmatchcase(name, pattern) for pattern in patterns for name in names)
        return None if allowed else address

    def locate(self, name: str) -> Path | None:
        """Return the file for a path, unless it lies outside the folder and its packages."""
        path = self.folder / name.lstrip("/")
        served = [self.folder]
        for step in reversed(path.parents):
            if (
                step.is_symlink()
                and all("node_modules" in each.parts[-3:] for each in (step, step.resolve()))
                and any(map(step.parent.resolve().is_relative_to, served))
            ):
                served.append(step.resolve())
        file = path.resolve()
        return file if any(map(file.is_relative_to, served)) else None

    def open(self, file: Path) -> BinaryIO:
        patch = self.spec.patch
        if patch and file == (self.spec.root / patch.file).resolve():
            return io.BytesIO(patched(file.read_bytes(), patch))
        return file.open("rb")


def _served_folder(spec: SceneSpec, page: Path) -> tuple[Path, str]:
    """Return the folder to serve, and the page's path in it."""
    root = spec.scene.root
    folder = page.parent if root is None else (spec.root / root).resolve()
    if not page.parent.is_relative_to(folder):
        raise FramegateError(
            f'root is "{root}", but the page {spec.scene.page} is not inside that folder. '
            "Give a folder that holds the page and its files, relative to framegate.toml."
        )
    return folder, page.relative_to(folder).as_posix()


@contextmanager
def serving(site: Site) -> Iterator[str]:
    """Serve `site`, and yield the proxy's address."""
    with _Server(site) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_address[1]}"
        finally:
            server.shutdown()


class _Server(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 64

    def __init__(self, site: Site) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.site = site

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):  # browsers hang up on purpose
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    server: _Server

    def do_GET(self) -> None:
        site = self.server.site
        if not self.path.startswith(f"{ORIGIN}/"):
            return self.send_error(HTTPStatus.FORBIDDEN, "blocked")
        name = unquote(urlsplit(self.path).path)
        try:
            file = site.locate(name)
            if file is None:
                return self.send_error(HTTPStatus.FORBIDDEN, "it leads out of the served folder")
            if not file.is_file():
                return self.send_error(HTTPStatus.NOT_FOUND)
            if self.headers.get("Sec-Fetch-Dest") == "image" and is_animated(file):
                site.animated.add(self.path)
            content = site.open(file)
        except OSError, ValueError, RuntimeError:  # the last is a loop of symbolic links
            return self.send_error(HTTPStatus.FORBIDDEN, "it cannot be read")
        except MutationError as error:
            site.patch_error = error
            return self.send_error(HTTPStatus.CONFLICT)
        with content:
            return self._send(content, _TYPES.guess_type(name)[0] or "application/octet-stream")

    do_HEAD = do_GET

    def _send(self, content: BinaryIO, kind: str) -> None:
        """Send a file, or the range that was asked for: without ranges a video cannot seek."""
        size = content.seek(0, io.SEEK_END)
        start, end = 0, size
        asked = re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers.get("Range", ""))
        if asked:
            start, end = int(asked[1]), min(size, int(asked[2] or size) + 1)
            if start >= end:
                return self.send_error(HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE)
            self.send_response_only(HTTPStatus.PARTIAL_CONTENT)
            self.send_header("Content-Range", f"bytes {start}-{end - 1}/{size}")
        else:
            self.send_response_only(HTTPStatus.OK)
        self.send_header("Content-Type", kind + "; charset=utf-8" * kind.startswith("text/"))
        self.send_header("Content-Length", str(end - start))
        self.send_header("Accept-Ranges", "bytes")
        self.end_headers()
        if self.command == "GET":
            content.seek(start)
            for offset in range(start, end, _CHUNK):
                self.wfile.write(content.read(min(_CHUNK, end - offset)))
        return None

    def log_message(self, format: str, *args: Any) -> None:
        """Failed requests are reported from the browser's side."""
