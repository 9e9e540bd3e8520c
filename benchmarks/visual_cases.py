"""Write the pairs of clips for `bench_visual.py`: `visual_cases.py FOLDER SEED [SHARE]`.

It runs in an environment of its own, with the renderers that `bench_visual.py` installs there.
"""

import hashlib
import json
import os
import pyexpat  # noqa: F401  # before cairo loads the system's expat, which can be too old
import sys
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path
from random import Random

import av
from naming_art import STYLES
from PIL import Image
from visual_gl import DRIVERS
from visual_scenes import CHANGES, OF_DRAWINGS, Change, Drawing, Solids, Traced

RASTERISERS = ("resvg", "Skia", "cairo")
# Each encoder's usual settings, and what another machine or another taste makes of them.
ENCODERS = {
    "x264": ("libx264", ["18", "20", "23"], {"threads": "1"}, [
        {"threads": "4", "thread_type": "slice"}, {"threads": "3", "preset": "fast"},
        {"threads": "2", "preset": "slow"},
    ]),
    "x265": ("libx265", ["20", "24"], {"x265-params": "log-level=none:pools=1:frame-threads=1"}, [
        {"x265-params": "log-level=none:pools=none:frame-threads=3"},
        {"x265-params": "log-level=none", "preset": "fast"},
    ]),
    "VP9": ("libvpx-vp9", ["24", "31"], {"b": "0", "cpu-used": "2", "threads": "1"}, [
        {"b": "0", "cpu-used": "2", "threads": "4", "row-mt": "1", "tile-columns": "1"},
        {"b": "0", "cpu-used": "4"},
    ]),
}  # fmt: skip


class Cases:
    def __init__(self, folder: Path, random: Random) -> None:
        self._folder, self._random, self._count = folder, random, 0
        self.listed: list[dict] = []
        (folder / "pictures").mkdir(parents=True, exist_ok=True)

    def rendered(self, art: str, scene, noise: str, renderers, kinds) -> None:
        """Pair every renderer with every other, and plant each change under one pair's noise."""
        plain = {each: self._stills(scene, each, None) for each in renderers}
        for one, other in combinations(renderers, 2):
            self._list(art, noise, plain[one], plain[other], None)
        for kind in kinds:
            one, other = self._random.sample(renderers, 2)
            change = self._change(
                scene, kind, briefly=art == "traced" or self._random.random() < 0.7
            )
            self._list(art, noise, plain[one], self._stills(scene, other, change), change)

    def coded(self, art: str, scene, renderer, kinds) -> None:
        first = {}
        for name, (codec, crfs, usual, others) in ENCODERS.items():
            crf = {"crf": self._random.choice(crfs)}
            first[name] = crf, self._video(scene, renderer, None, codec, usual | crf)
            other = self._video(scene, renderer, None, codec, self._random.choice(others) | crf)
            self._list(art, name, first[name][1], other, None)
        for kind in kinds:
            name = self._random.choice(list(ENCODERS))
            (codec, _, _, others), (crf, old) = ENCODERS[name], first[name]
            # An encoder may leave out a slight tint that lasts for one frame.
            briefly = kind not in ("tint", "recolour") and self._random.random() < 0.5
            change = self._change(scene, kind, briefly=briefly)
            new = self._video(scene, renderer, change, codec, self._random.choice(others) | crf)
            self._list(art, name, old, new, change)

    def _change(self, scene, kind: str, *, briefly: bool) -> Change:
        frame = self._random.choice(scene.moving)
        frames = range(frame, frame + 1) if briefly else range(scene.frames)
        return Change(kind, frames, self._random.getrandbits(32))

    def _list(self, art: str, noise: str, old: str, new: str, change: Change | None) -> None:
        planted = change and {"kind": change.kind, "frames": [change.frames[0], change.frames[-1]]}
        self.listed.append({"art": art, "noise": noise, "old": old, "new": new, "change": planted})

    def _name(self, suffix: str = "") -> str:
        self._count += 1
        return f"{self._count:04d}{suffix}"

    def _stills(self, scene, renderer, change: Change | None) -> str:
        (self._folder / (name := self._name())).mkdir()
        for index, pixels in enumerate(_frames(scene, renderer, change)):
            picture = (
                self._folder / "pictures" / f"{hashlib.sha1(pixels.tobytes()).hexdigest()}.png"
            )
            if not picture.exists():
                Image.fromarray(pixels).save(picture, compress_level=3)
            os.link(picture, self._folder / name / f"frame_{index:06d}.png")
        return name

    def _video(self, scene, renderer, change: Change | None, codec: str, options: dict) -> str:
        with av.open(self._folder / (name := self._name(".mp4")), "w") as file:
            stream = file.add_stream(codec, 24, options)
            stream.codec_context.colorspace, stream.codec_context.color_range = 1, 1
            for index, pixels in enumerate(_frames(scene, renderer, change)):
                if index == 0:
                    stream.codec_context.height, stream.codec_context.width = pixels.shape[:2]
                frame = av.VideoFrame.from_ndarray(pixels, "rgb24")
                file.mux(stream.encode(frame.reformat(format="yuv420p", dst_colorspace="ITU709")))
            file.mux(stream.encode(None))
        return name


def _frames(scene, renderer, change: Change | None) -> Iterator:
    return (scene.picture(renderer, index, change) for index in range(scene.frames))


def main(folder: Path, seed: int, share: float) -> None:
    random = Random(seed)
    cases = Cases(folder, random)
    for number in range(round(30 * share)):
        style, full_hd = STYLES[number % len(STYLES)], number % 11 == 2
        drawing = Drawing(style, random, *((4, 8) if full_hd else (random.choice([1, 1.6]), 16)))
        art = style + ", 1080p" * full_hd
        cases.rendered(art, drawing, "rasterisers", RASTERISERS, OF_DRAWINGS)
        cases.coded(art, drawing, "resvg", OF_DRAWINGS)
    for number in range(round(12 * share)):
        # softpipe cannot multisample, so its scenes have bare edges.
        samples, drivers = (4, DRIVERS[::2]) if number % 2 else (0, DRIVERS)
        size, art = ((1920, 1080), "3D, 1080p") if number == 3 else ((480, 270), "3D")
        solids = Solids(random, size, 6, samples)
        cases.rendered(art, solids, "GPUs", drivers, CHANGES)
        cases.coded(art, solids, "llvmpipe", CHANGES)
    for _ in range(round(6 * share)):
        cases.rendered("traced", Traced(random, 3), "seeds", (100, 200), CHANGES)
    (folder / "cases.json").write_text(json.dumps(cases.listed, indent=0))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]), float(sys.argv[3]) if sys.argv[3:] else 1)
