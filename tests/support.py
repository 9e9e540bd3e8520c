"""Temporary projects, and the real command line."""

import json
import os
import subprocess
import sys
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np
import psutil
from PIL import Image

SCENE = """
import os
import numpy as np

def draw(t, antialias=True, scale=1):
    fault, index = os.environ.get("FAULT", ""), round(t * 24)
    moves = {"frozen": {index: 0}, "repeat": {3: 2}, "swap": {2: 3, 3: 2}}
    index = moves.get(fault, {}).get(index, index)
    fine = 2 if antialias else 1
    y, x = (np.mgrid[: 48 * scale * fine, : 64 * scale * fine] + 0.5) / (scale * fine)
    frame = np.full((*x.shape, 3), (250, 240, 220), float)
    frame[(abs(x - 0.37 * y - 6 - 2.3 * index) < 7) & (y < 30)] = (200, 30, 60)
    frame[(x - 50 + 1.7 * index) ** 2 + (y - 37) ** 2 < 90] = (20, 160, 70)
    frame = frame.reshape(48 * scale, fine, 64 * scale, fine, 3).mean(axis=(1, 3))
    frame = frame.round().astype(np.uint8)
    if fault.startswith("pixel") and index == int(fault[5:]):
        frame[40, 3, 2] += 1
    if fault == "random" and index == 9:
        frame[1, 8:40, 0] = list(os.urandom(32))
    return frame
"""
SLIDE = '[scenes.slide]\npython = "scene.py:draw"\nduration = 0.5\npin = [0.0, 0.25]\n'

# Writes frames and a video as a user's own renderer would: render.py OUT [CRF]
RENDERER = f"""
import sys
from pathlib import Path
sys.path.insert(0, {str(Path(__file__).parent)!r})
from scene import draw
from support import write_frames, write_video
frames = [draw(index / 24) for index in range(12)]
write_frames(Path(sys.argv[1]), frames)
write_video(Path(sys.argv[1]) / "clip.mp4", frames, crf=sys.argv[-1] if sys.argv[2:] else "23")
"""
COMMAND = """
[scenes.slide]
command = ["{python}", "-B", "render.py", "{out}"]
frames = "{out}"
video = "{out}/*.mp4"
fps = 24
"""


class Ended(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def cli(*arguments, cwd, **env):
    done = subprocess.run(
        [sys.executable, "-m", "framegate", *map(str, arguments)],
        cwd=cwd,
        env=os.environ | env,
        capture_output=True,
        encoding="utf-8",
        timeout=300,
    )
    assert "Traceback" not in done.stderr, done.stderr
    return Ended(done.returncode, done.stdout, done.stderr)


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def write_project(root, toml=SLIDE, **files):
    root.mkdir(parents=True, exist_ok=True)
    (root / "framegate.toml").write_text(toml, "utf-8")
    for name, text in ({"scene": SCENE, "render": RENDERER} | files).items():
        (root / f"{name}.py").write_text(text, "utf-8")
    return root


def edit(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new), "utf-8")


def slide_frames(count=12):
    namespace = {}
    exec(SCENE, namespace)
    return [namespace["draw"](index / 24) for index in range(count)]


def write_frames(folder, frames):
    folder.mkdir(parents=True, exist_ok=True)
    for index, frame in enumerate(frames):
        Image.fromarray(frame).save(folder / f"frame_{index:03d}.png")
    return folder


def write_video(path, frames, codec="libx264", pix_fmt="yuv420p", rate=24, **options):
    with av.open(str(path), "w") as file:
        stream = file.add_stream(codec, Fraction(rate), options)
        context = stream.codec_context
        context.height, context.width = frames[0].shape[:2]
        context.pix_fmt, context.thread_count = pix_fmt, 1
        colour = {}
        if pix_fmt.startswith("yuv"):
            context.colorspace = context.color_range = 1
            colour = {"dst_colorspace": "ITU709", "dst_color_range": "MPEG"}
            flags = av.video.reformatter.Interpolation
            colour["interpolation"] = flags.BICUBIC | flags.ACCURATE_RND | flags.BITEXACT
        for index, pixels in enumerate(frames):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels), "rgb24")
            frame = frame.reformat(format=pix_fmt, **colour)
            frame.pts, frame.time_base = index, 1 / Fraction(rate)
            file.mux(stream.encode(frame))
        file.mux(stream.encode(None))
    return path


def files_under(folder):
    """Every file's content, but for framegate's own state."""
    paths = (path for path in folder.rglob("*") if ".framegate" not in path.parts)
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in paths if path.is_file()
    }


def git(root, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    command = ["git", *identity, "-c", "commit.gpgsign=false", *arguments]
    return subprocess.run(
        command, cwd=root, check=True, capture_output=True, text=True
    ).stdout.strip()


def commit(root, subject):
    if not (root / ".git").exists():
        git(root, "init", "--quiet")
    git(root, "add", "--all")
    git(root, "commit", "--quiet", "--allow-empty", "--message", subject)
    return git(root, "rev-parse", "HEAD")


def numbers(row):
    """All that a row's scenes say, but for how long they took."""
    scenes = json.loads(json.dumps(row["scenes"]))
    for scene in scenes.values():
        scene["provenance"].pop("wall_seconds", None)
    return scenes
