"""Lottie files, which are drawn by lottie-web in a small page that `init` writes."""

import json
from importlib import resources
from urllib.parse import quote

import msgspec

from framegate.errors import FramegateError
from framegate.model.notation import parse_rate
from framegate.model.settings import Length
from framegate.project.discovery import npm
from framegate.project.discovery.search import Keys, Search, length, names_for

_FOLDER, _PLAYER_VERSION = "lottie-player", "5.13.0"
_PLAYER = "node_modules/lottie-web/build/player/lottie.min.js"
_INSTALL = [
    "npm",
    "install",
    "--prefix",
    _FOLDER,
    "--no-audit",
    "--prefer-offline",
    "--no-package-lock",
]


class _Header(msgspec.Struct):
    """What every Lottie file states: its rate, its first and last frame, and its size."""

    fr: float
    ip: float
    op: float
    w: float
    h: float
    layers: msgspec.Raw


def add_scenes(search: Search) -> None:
    for file in search.files(".lottie"):
        search.left_out[file] = "It is a zip archive. Unpack it, and keep the JSON file within."
    for file in search.files(".json"):
        try:
            header = msgspec.json.decode(search.text(file), type=_Header)
        except msgspec.DecodeError, RecursionError:
            continue
        try:
            rate = parse_rate(header.fr)
            size = msgspec.convert([round(header.w), round(header.h)], list[Length])
        except (FramegateError, msgspec.ValidationError) as error:
            search.left_out[file] = f"Its rate or size is wrong: {error}"
            continue
        if (count := round(header.op - header.ip)) < 1:
            search.left_out[file] = "It has no frames."
            continue
        seconds = round(float(count / rate), 4)
        keys = _player(search) | {
            "page": f"{_FOLDER}/index.html?file={quote(file)}",
            "root": ".",
            "ready": "animation.isLoaded",
            "seek": "animation.goToAndStop(t * 1000)",
            "size": size,
            "fps": rate,
            "duration": seconds,
        }
        search.add(names_for(file), f"Lottie file {file}, {length(seconds, rate)}", keys)


def _player(search: Search) -> Keys:
    """Plan the page. It uses the project's own lottie-web, since that is what viewers get."""
    own = npm.depends_on(search.json("package.json"), "lottie-web")
    if own and not (search.root / _PLAYER).exists():
        raise npm.not_installed("lottie-web", "npm install")
    page = (resources.files(__package__) / "lottie.html").read_text("utf-8")
    search.new_files[f"{_FOLDER}/index.html"] = page.replace("PLAYER", "../" * own + _PLAYER)
    if own:
        return {}
    package = {"private": True, "dependencies": {"lottie-web": _PLAYER_VERSION}}
    search.new_files[f"{_FOLDER}/package.json"] = json.dumps(package, indent=2) + "\n"
    search.new_files[f"{_FOLDER}/.gitignore"] = "node_modules\n"
    return {"command": _INSTALL}
