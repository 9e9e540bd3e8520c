"""What is rendered already: folders of frames, and videos."""

import posixpath
import re
from collections import defaultdict
from fractions import Fraction
from pathlib import PurePosixPath
from typing import NamedTuple

from framegate.errors import FramegateError
from framegate.media.clip import Size
from framegate.media.locations import open_clip
from framegate.media.video import open_video
from framegate.media.video_source import intended_rate
from framegate.model.notation import DEFAULT_RATE
from framegate.model.wording import counted
from framegate.project.discovery.search import Keys, Search, length, names_for

_VIDEOS = (".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".gif", ".apng")
_PICTURES = (".png", ".tif", ".tiff", ".bmp", ".webp", ".jpg", ".jpeg")
_FEWEST_FRAMES = 3


class _Footage(NamedTuple):
    size: Size
    n_frames: int
    rate: Fraction | None = None
    lossy: bool = False


def add_scenes(search: Search) -> None:
    folders, videos = _folders(search), _videos(search)
    for folder, frames in folders.items():
        keys: Keys = {"frames": folder, "fps": DEFAULT_RATE}
        names, description = names_for(folder), f"{counted(frames.n_frames, 'frame')} in {folder}"
        if video := _video_made_from(folder, frames, videos):
            keys |= {"video": video, "fps": videos.pop(video).rate or DEFAULT_RATE}
            names, description = names_for(video), f"{description}, and their video {video}"
        else:
            search.note(f"Frames state no rate, so {DEFAULT_RATE} fps is assumed. `fps` sets it.")
        search.add(names, description, keys)
    for file, video_file in videos.items():
        keys = {"frames": file} | ({"match": "visual"} if video_file.lossy else {})
        extent = counted(video_file.n_frames, "frame")
        if rate := video_file.rate:
            keys, extent = keys | {"fps": rate}, length(float(video_file.n_frames / rate), rate)
        search.add(names_for(file), f"video {file}, {extent}", keys)
    if folders or videos:
        search.note(
            "framegate does not know what renders these frames and videos, so it checks the files "
            "as they are. Render them before each check, or give each scene a `command`."
        )


def _folders(search: Search) -> dict[str, _Footage]:
    numbered = defaultdict(list)
    for file in search.files(*_PICTURES):
        if any(map(str.isdigit, posixpath.basename(file))):
            numbered[posixpath.dirname(file) or "."].append(file)
    found = {}
    for folder, files in numbered.items():
        if len(files) < _FEWEST_FRAMES:
            continue
        try:
            clip = open_clip(folder, search.root)
            frames = list(clip.frames())
            shapes = {frames[i].load().shape[1::-1] for i in (0, len(frames) // 2, -1)}
        except FramegateError as error:
            search.left_out[folder] = search.about(error)
            continue
        if len(shapes) == 1:  # or they are only numbered illustrations
            found[folder] = _Footage(shapes.pop(), len(frames))
    return found


def _videos(search: Search) -> dict[str, _Footage]:
    found = {}
    for file in search.files(*_VIDEOS):
        try:
            with open_video(search.root / file) as video:
                info, count = video.info, video.count_pictures()
        except FramegateError as error:
            search.left_out[file] = search.about(error)
            continue
        if count > 1:
            found[file] = _Footage(info.size, count, intended_rate(info), not info.lossless)
    return found


def _video_made_from(folder: str, frames: _Footage, videos: dict[str, _Footage]) -> str | None:
    """Pair `intro.mp4` with `intro` or `intro_frames`, and a lone video with `frames` beside it."""

    def fits(video: _Footage) -> bool:  # an encode may lose a frame, or an odd column
        pairs = zip((*frames.size, frames.n_frames), (*video.size, video.n_frames), strict=True)
        return all(abs(one - other) <= 2 for one, other in pairs)

    fitting = [PurePosixPath(file) for file, video in videos.items() if fits(video)]
    subject = PurePosixPath(re.sub(r"(?i)(^|[/_.-])(frames|pngs?|images)$", "", folder))
    named = [file for file in fitting if file.stem.casefold() == subject.name.casefold()]
    beside = [file for file in named if file.parent == subject.parent]
    within = [file for file in fitting if file.parent in (subject, PurePosixPath(folder))]
    return next((str(files[0]) for files in (beside, within, named) if len(files) == 1), None)
