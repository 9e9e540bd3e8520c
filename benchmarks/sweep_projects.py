"""A project for each kind of source, as it is blessed and after an edit that moves one thing."""

import runpy
import shutil
import subprocess
import sys
import wave
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import peers
from PIL import Image

ART = Path(__file__).parent / "sweep"
COUNT, FPS = 24, 24
Size = tuple[int, int]

_DRAWN = {"arrays": "relief.py", "svg": "prices.py", "page": "credits.html"}
_TABLES = {
    "folder": 'frames = "frames"',
    "video": 'frames = "film.mp4"\nmatch = "visual"',
    # It only copies, so that the time is framegate's own.
    "command": 'command = ["cp", "-r", "frames", "film.mp4", "{out}"]\n'
    'frames = "{out}/frames"\nvideo = "{out}/film.mp4"',
    "arrays": 'python = "relief.py:draw"\nduration = 1',
    "svg": 'python = "prices.py:draw"\nduration = 1',
    "page": 'page = "credits.html"\nduration = 1',
    "shots": 'shots = ["first", "second"]\n'
    '[scenes.first]\nframes = "frames/frame_00000*.png"\npin = []\n'
    '[scenes.second]\nframes = "frames/frame_0000[12]*.png"\npin = []',
}
_DRAW_ONLY = f"""
import relief
for n in range({COUNT}):
    relief.draw(n / {FPS})
"""
_TO_H264 = (
    "-vf scale=out_color_matrix=bt709,format=yuv420p -c:v libx264 -preset fast -crf 20 "
    "-colorspace bt709 -color_primaries bt709 -color_trc bt709"
)


@dataclass(frozen=True)
class Project:
    blessed: Path
    edited: Path
    peer: str
    peer_command: list[object]


def project(work: Path, source: str, size: Size) -> Project:
    blessed, edited = (_version(work, source, size, shift) for shift in (0, 1))
    if source not in _DRAWN:
        files = rendered(work, size, 0)
        libvmaf = [*peers.SELF, "libvmaf", files / "frames", files / "film.mp4"]
        return Project(blessed, edited, "libvmaf", libvmaf)
    if source == "arrays":
        return Project(blessed, edited, "drawing alone", [sys.executable, "-c", _DRAW_ONLY])
    loop = [sys.executable, ART.parent / "drawn_peers.py", blessed / _DRAWN[source], COUNT, FPS]
    peer = "a resvg_py loop" if source == "svg" else "Playwright screenshots"
    return Project(blessed, edited, peer, [*loop, *size])


def rendered(work: Path, size: Size, shift: int, fps: int = FPS) -> Path:
    """Return a folder with the map's `frames` and their `film.mp4`."""
    folder = work / f"rendered-{size[1]}-{shift}-{fps}"
    if (folder / "film.mp4").exists():
        return folder
    (folder / "frames").mkdir(parents=True, exist_ok=True)
    draw = runpy.run_path(str(_copy_art("relief.py", folder, size, shift)))["draw"]

    def save(index: int) -> None:
        path = folder / "frames" / f"frame_{index:06d}.png"
        Image.fromarray(draw(index / FPS)).save(path, compress_level=3)

    with ThreadPoolExecutor() as pool:
        list(pool.map(save, range(COUNT)))
    _ffmpeg(f"-framerate {fps} -i frames/frame_%06d.png {_TO_H264} film.mp4", folder)
    return folder


def with_sound(work: Path, size: Size, fps: int, seconds: int, shift: int) -> Path:
    """Return a project whose clip repeats the map for so long, to a tune that does not repeat."""
    folder, short = work / f"sound-{seconds}-{shift}", rendered(work, size, shift, fps)
    if (folder / "framegate.toml").exists():
        return folder
    shutil.rmtree(folder, ignore_errors=True)
    (folder / "frames").mkdir(parents=True)
    for index in range(seconds * fps):
        link = folder / "frames" / f"frame_{index:06d}.png"
        link.hardlink_to(short / "frames" / f"frame_{index % COUNT:06d}.png")
    _write_tune(folder / "mix.wav", seconds, gain=0.5**shift)
    loops = seconds * fps // COUNT - 1
    joining = f"-stream_loop {loops} -i ../{short.name}/film.mp4 -i mix.wav"
    _ffmpeg(f"{joining} -c:v copy -c:a aac -aac_coder fast film.mp4", folder)
    keys = f'frames = "frames"\nvideo = "film.mp4"\nsound = "mix.wav"\nfps = {fps}\n'
    (folder / "framegate.toml").write_text(f"[scenes.scene]\n{keys}")
    return folder


def _version(work: Path, source: str, size: Size, shift: int) -> Path:
    folder = work / f"{source}-{size[1]}-{shift}"
    shutil.rmtree(folder, ignore_errors=True)
    if source in _DRAWN:
        folder.mkdir()
        _copy_art(_DRAWN[source], folder, size, shift)
    else:
        shutil.copytree(rendered(work, size, shift), folder)
    keys = f"fps = {FPS}\nsize = {list(size)}\n{_TABLES[source]}\n"
    (folder / "framegate.toml").write_text(f"[scenes.scene]\n{keys}")
    return folder


def _copy_art(name: str, folder: Path, size: Size, shift: int) -> Path:
    text = (ART / name).read_text().replace("SHIFT = 0", f"SHIFT = {shift}")
    (folder / name).write_text(text.replace("= 320, 180", f"= {size[0]}, {size[1]}"))
    return folder / name


def _write_tune(path: Path, seconds: int, gain: float) -> None:
    rate, random = 48000, np.random.default_rng(5)
    t = np.arange(rate // 4) / rate
    with wave.open(str(path), "wb") as file:
        file.setparams((2, 2, rate, 0, "NONE", ""))
        for _ in range(4 * seconds):
            pitch, pan = 196 * 2 ** (random.integers(24) / 12), random.uniform(0.3, 0.7)
            note = sum(np.sin(2 * np.pi * k * pitch * t) / k**2 for k in (1, 2, 3))
            note = note * np.exp(-14 * t) + random.normal(0, 0.05, len(t)) * np.exp(-60 * t)
            file.writeframes((20000 * gain * np.outer(note, (pan, 1 - pan))).astype("<i2"))


def _ffmpeg(arguments: str, folder: Path) -> None:
    subprocess.run(["ffmpeg", "-v", "error", "-y", *arguments.split()], cwd=folder, check=True)
