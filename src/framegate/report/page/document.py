"""Assembling the page within its size limit."""

import hashlib
import re
from base64 import b64encode
from collections.abc import Iterator
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from string import Template

from msgspec.structs import replace

from framegate.files import write_atomically
from framegate.model.history import TODAY, History
from framegate.model.wording import counted
from framegate.report.page import markup
from framegate.report.page.gallery import Gallery, gallery_of
from framegate.report.page.plots import recent_rows, trends_of
from framegate.report.page.review import Result, review_of
from framegate.report.page.view import Remark, Review, SceneView

MOST_BYTES = 24_500_000  # the rest of the 25 MB holds the assets
_ASSETS = Path(__file__).with_name("assets")
_IMPORT = re.compile(r"^import [^;]*;\n", re.MULTILINE)


@dataclass
class _Allowance:
    """Bytes for one kind of content, which is offered in order of importance."""

    room: int
    spent: int = 0
    refused: int = 0

    def admit(self, content: bytes) -> bytes:
        if self.spent + len(content) > self.room:
            self.refused += 1
            return b""
        self.spent += len(content)
        return content


def assemble(review: Review, history: History | None) -> bytes:
    cards, details, tables = _Allowance(2_000_000), _Allowance(6_000_000), _Allowance(4_000_000)
    listing, data, detailed = [], [], {}
    for number, scene in enumerate(sorted(review.scenes, key=lambda each: not each.needs_review)):
        opened = scene.needs_review or len(review.scenes) == 1
        listing.append(cards.admit(markup.scene_card(number, scene, opened=opened).encode()))
        if listing[-1] and scene.details:
            data.append(details.admit(markup.data_block(f"details-{number}", scene.details)))
            if data[-1]:
                detailed[number] = scene
    data.append(tables.admit(markup.data_block("terms", review.terms)))
    exam = _exam(review, tables)
    if history:
        data += map(tables.admit, _history_blocks(history, detailed))

    words = cards.spent + details.spent + tables.spent + len(markup.verdict(review).encode())
    gallery = gallery_of(detailed, (MOST_BYTES - words) * 3 // 4)  # base64 writes 3 bytes as 4
    omissions = _omissions(
        {
            "picture(s) cropped": gallery.n_cropped,
            "picture(s) left out": sum(gallery.left_out.values()),
            "video(s) left out": len(gallery.unplayed),
            "scene(s) without playable sound": len(gallery.unheard),
            "scene(s) shown without details": details.refused,
            "scene(s) left out": cards.refused,
            "lever(s) or history table(s) left out": tables.refused,
        }
    )
    verdict = markup.verdict(replace(review, remarks=omissions + review.remarks))
    main = [verdict.encode(), exam, markup.scenes_heading(review).encode(), *listing]
    title = f"{(review.label or review.outcome).upper()} · {review.headline}"
    return _framed(title, [*main, *data, *_picture_blocks(gallery)], plays=bool(gallery.playbacks))


def _exam(review: Review, allowance: _Allowance) -> bytes:
    rows = (allowance.admit(markup.lever_row(lever).encode()) for lever in review.levers)
    return markup.exam_table(b"".join(rows).decode()).encode() if review.levers else b""


def _history_blocks(history: History, scenes: dict[int, SceneView]) -> Iterator[bytes]:
    rows = recent_rows(history)
    today = rows[-1:] == [TODAY]
    shown, filed = len(rows) - today, len(history.rows) - today + history.earlier_rows
    if not shown:
        return
    extent = f"The last {shown:,} of the" if shown < filed else "The"
    extent += f" ledger's {counted(filed, 'row')}{', and today' * today}"
    yield markup.data_block("ledger", {"rows": list(map(history.label, rows)), "extent": extent})
    for number, scene in scenes.items():
        if scene.name in history.scenes:
            trends = trends_of(history.scenes[scene.name], rows)
            yield markup.data_block(f"trends-{number}", trends)


def _omissions(counts: dict[str, int]) -> list[Remark]:
    said = ", ".join(
        f"{count:,} {what.replace('(s)', '' if count == 1 else 's')}"
        for what, count in counts.items()
        if count
    )
    detail = f"{said}. Run fewer scenes to see more of each."
    return [Remark("note", "Kept under 25 MB", detail)] if said else []


def _picture_blocks(gallery: Gallery) -> Iterator[bytes]:
    for scene in sorted(
        gallery.pairs.keys() | gallery.left_out.keys() | gallery.playbacks.keys() | gallery.unplayed
    ):
        index = {
            "left_out": gallery.left_out.get(scene, 0),
            "unplayed": scene in gallery.unplayed,
            **gallery.pairs.get(scene, {}),
        }
        if playback := gallery.playbacks.get(scene):
            index["playback"] = replace(playback, video=b"")
            yield _file_block("video/webm", f"video-{scene}", playback.video)
        yield markup.data_block(f"gallery-{scene}", index)
    for scene, sounds in gallery.sounds.items():
        sides = (side for sound in sounds for side in (sound.before, sound.after))
        for number, side in enumerate(sides):
            if side.audio:
                yield _file_block("audio/webm", f"audio-{scene}-{number}", side.audio)
    for png, number in gallery.numbers.items():
        yield _file_block("image/png", f"png-{number}", png)


def _file_block(media_type: str, name: str, content: bytes) -> bytes:
    return (
        f'<script type="{media_type}" id="{name}">'.encode() + b64encode(content) + b"</script>\n"
    )


def _inlined(pattern: str, last: str) -> str:
    """Join assets. Scripts become one module, so their imports go and their names must differ."""
    files = sorted(_ASSETS.glob(pattern), key=lambda file: (file.name == last, file.name))
    return _IMPORT.sub("", "\n".join(file.read_text("utf-8") for file in files))


def _framed(title: str, content: list[bytes], *, plays: bool) -> bytes:
    style, script = _inlined("*.css", "phone.css"), _inlined("*.js", "main.js")
    head, _, foot = (_ASSETS / "shell.html").read_text("utf-8").partition("$content\n")
    values = {
        "title": markup.text(title),
        "media": "blob:" if plays else "'none'",
        "style": style,
        "script": script,
        "style_hash": b64encode(hashlib.sha256(style.encode()).digest()).decode(),
        "script_hash": b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    }
    start, end = (Template(part).substitute(values).encode() for part in (head, foot))
    return b"".join([start, *content, end])


def write_page(
    path: str | PathLike[str], result: Result, *, history: History | None = None
) -> None:
    """Replace `path` with the page for `result`. The file stays under 25 MB."""
    history = result if isinstance(result, History) else history
    write_atomically(Path(path), assemble(review_of(result), history), durable=False)
