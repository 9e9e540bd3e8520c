"""Opening whatever users call a clip: a folder, a glob, one picture or a video."""

import glob
import os
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from framegate.errors import FramegateError
from framegate.media.clip import Clip
from framegate.media.containers import is_video
from framegate.media.sequence import numbered_pictures
from framegate.media.stills import file_frame
from framegate.model.wording import listed
lazy from framegate.media.video_source import clip_of_video


def open_clip(location: str | Path, root: Path) -> Clip:
    """Open `location`, which is relative to `root`. A path that exists is never read as a glob."""
    path = root / location
    if os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises on a name that is too long)
        return _stills(numbered_pictures(path, _file_names(path), str(path)))
    folder, names = _matches(path)
    if len(names) > 1:
        return _stills(numbered_pictures(folder, names, str(path)))
    file = folder / names[0]
    if not is_video(file):
        return _stills((file,))
    return replace(clip_of_video(file), files=(file,), videos=((0, file),))


def one_file(location: str | Path, root: Path) -> Path:
    """Return the only file that a path or glob names."""
    folder, names = _matches(root / location)
    if len(names) > 1:
        raise FramegateError(
            f"{root / location} matches {len(names):,} files ({listed(names)}). "
            "Make it match only one."
        )
    return folder / names[0]


def files_at(location: str | Path, root: Path) -> list[Path]:
    """Return every file that a folder, a path or a glob names, whether or not they form a clip."""
    path = root / location
    try:
        folder, names = (path, _file_names(path)) if os.path.isdir(path) else _matches(path)  # noqa: PTH112
        return [folder / name for name in names]
    except FramegateError:
        return []


def _stills(files: tuple[Path, ...]) -> Clip:
    return Clip(partial(map, file_frame, files), len(files), rereads=True, files=files)


def _file_names(folder: Path) -> Iterator[str]:
    try:
        with os.scandir(folder) as entries:
            yield from (entry.name for entry in entries if not entry.is_dir())
    except OSError as error:
        raise FramegateError(f"cannot read {folder}: {error.strerror}.") from error


def _matches(path: Path) -> tuple[Path, list[str]]:
    """Return a folder and the files in it that `path` names. Folders that exist are literal."""
    if os.path.lexists(path):
        return path.parent, [path.name]
    folder = next(filter(os.path.isdir, path.parents), Path())
    pattern = str(path.relative_to(folder))
    found = glob.iglob(pattern, root_dir=folder, recursive=True)  # noqa: PTH207 (skips hidden files)
    names = sorted(name for name in found if not (folder / name).is_dir())
    if not names:
        problem = "does not exist" if glob.escape(pattern) == pattern else "matches no file"
        raise FramegateError(f"{path} {problem}. Check the path, or render it first.")
    return folder, names
