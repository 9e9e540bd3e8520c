"""Web pages: each that looks animated is played, to learn whether it moves and for how long."""

import math
import posixpath
import re
from fractions import Fraction
from os.path import isfile
from urllib.parse import unquote

import msgspec

from framegate.errors import FramegateError
from framegate.model.settings import Scene
from framegate.model.spec import SceneSpec
from framegate.pixels.frame import pixels_sha256
from framegate.project.discovery.markup import Markup
from framegate.project.discovery.search import Keys, Search, length, names_for
from framegate.sources.scene import open_scene

_ANIMATES = re.compile(
    r"@keyframes|@starting-style|requestAnimationFrame|setAnimationLoop|setInterval|\.animate\("
    r"|<animate|\b(gsap|anime|lottie|PIXI|createCanvas)\b|<video[^>]*autoplay"
)
# What a script or a style sheet loads: url(…), @import, import … from, and import maps.
_LOADED = re.compile(r"""(?:url\(\s*["']?|(?:import|from|fetch)\s*\(?\s*["'])([^"')\s]+)""")
_IMPORT_MAP = re.compile(r"<script[^>]*importmap.*?</script>", re.DOTALL)
_MOST_PAGES, _MOST_FILES = 20, 50
_RATE, _USUAL_SIZE = Fraction(30), (1280, 720)
_TRIAL_RATE = Fraction(17, 7)  # no usual loop fits between its frames and so seems to stand still
_TRIAL_SECONDS, _ENDLESS_SECONDS = 30, 10


def add_scenes(search: Search) -> None:
    tried = 0
    for file in search.files(".html", ".htm"):
        text, hosts, leaves_folder = _with_what_it_loads(search, file)
        if not _ANIMATES.search(text):
            continue
        if (tried := tried + 1) > _MOST_PAGES:
            search.left_out[file] = f"Only the first {_MOST_PAGES} pages are tried."
            continue
        keys: Keys = {"page": file, "size": _size(search.text(file), text)}
        keys |= {"root": "."} if leaves_folder else {}
        keys |= {"allow_hosts": sorted(hosts)} if hosts else {}
        search.say(f"Playing {file} in Chromium, to see how long it moves")
        try:
            last_change = _last_change(search, keys)
        except FramegateError as error:
            search.left_out[file] = f"It could not be played: {search.about(error)}"
            continue
        if not last_change:
            search.left_out[file] = (
                "It does not move by itself. If it has a paused timeline, add it with `seek`."
            )
            continue
        seconds = math.floor(last_change * 2 + 1) / 2
        if last_change > _TRIAL_SECONDS - _ENDLESS_SECONDS / 2:
            seconds = _ENDLESS_SECONDS
            search.note(
                f"{file} keeps moving, so only its first {seconds} s are checked. "
                "Set its `duration` to cover all that viewers see."
            )
        width, height = keys["size"]
        description = f"web page {file}, {width}×{height}, {length(seconds, _RATE)}"
        search.add(names_for(file), description, keys | {"fps": _RATE, "duration": seconds})


def _with_what_it_loads(search: Search, page: str) -> tuple[str, set[str], bool]:
    """Return the text of a page with its scripts and styles, the hosts that they name, and
    whether they reach outside the page's folder."""
    texts, hosts, leaves_folder = {page: search.text(page)}, set(), False
    markup, folder = Markup(texts[page]), posixpath.dirname(page)
    links = [link for link in markup.having("href", "link") if _is_loaded(link.get("rel", ""))]
    addresses = [
        *(element["src"] for element in markup.having("src")),
        *(link["href"] for link in links),
        *re.findall(r'"(https?://[^"]+)"', "".join(_IMPORT_MAP.findall(texts[page]))),
        *_LOADED.findall(texts[page]),
    ]
    waiting = [(page, address) for address in addresses]
    while waiting:
        referrer, address = waiting.pop(0)
        if found := re.match(r"(?:https?:)?//([\w.-]+(?::\d+)?)(/|$)", address):
            hosts.add(found[1])
            continue
        path = unquote(re.split(r"[?#]", address)[0])
        bases = (folder, "") if path.startswith("/") else (posixpath.dirname(referrer),)
        places = (posixpath.normpath(posixpath.join(base, path.lstrip("/"))) for base in bases)
        if not (file := next((each for each in places if isfile(search.root / each)), None)):  # noqa: PTH113 (Path.is_file can raise)
            continue
        leaves_folder |= bool(folder) and not file.startswith(folder + "/")
        is_code = file.lower().endswith((".js", ".mjs", ".jsx", ".ts", ".tsx", ".css"))
        if is_code and file not in texts and len(texts) < _MOST_FILES:
            texts[file] = search.text(file)
            if not re.search(r"node_modules/|\.min\.js$", file):  # a library names hosts in passing
                waiting += [(file, each) for each in _LOADED.findall(texts[file])]
    if "fonts.googleapis.com" in hosts:
        hosts.add("fonts.gstatic.com")  # its style sheets load the fonts from there
    return "\n".join(texts.values()), hosts, leaves_folder


def _is_loaded(relation: str) -> bool:
    return bool(re.search("stylesheet|preload", relation, re.IGNORECASE))


def _size(html: str, with_styles: str) -> list[int]:
    """Take the size that a page states for itself, or else a usual one that holds its drawing."""
    markup = Markup(html)
    metas = [m.get("content", "") for m in markup.having("name", "meta") if m["name"] == "viewport"]
    for rule in (*metas, *re.findall(r"\b(?:html|body)\s*\{([^}]*)", with_styles)):
        if all(sides := _sides(rule)):
            return sides
    drawings = markup.having("width", "canvas", "svg", "video")
    boxes = [_sides(f"width={each['width']},height={each.get('height')}") for each in drawings]
    boxes += [_sides(rule) for rule in re.findall(r"\{([^{}]*)\}", html)]
    fitting = (box for box in boxes if all(box) and max(box) <= 4096)
    return [max(sides) for sides in zip(_USUAL_SIZE, *fitting, strict=True)]


def _sides(rule: str) -> list[int]:
    patterns = (
        rf"(?<![\w-]){side}\s*[:=]\s*(\d{{2,4}})(px)?\s*([;,]|$)" for side in ("width", "height")
    )
    return [int(found[1]) if (found := re.search(pattern, rule)) else 0 for pattern in patterns]


def _last_change(search: Search, keys: Keys) -> float:
    """Return the time of the last picture that differs from the one before, or 0."""
    trial = keys | {"fps": str(_TRIAL_RATE), "duration": _TRIAL_SECONDS}
    spec = SceneSpec("trial", search.root, msgspec.convert(trial, Scene))
    last, before = 0.0, None
    with open_scene(spec, search.resources) as clip:
        for time, frame in zip(spec.frame_times(), clip.frames(), strict=True):
            if (digest := pixels_sha256(frame.load())) != before:
                last, before = time, digest
            elif time - last > _ENDLESS_SECONDS:
                break
    return last
