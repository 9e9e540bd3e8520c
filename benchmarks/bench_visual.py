"""The visual match on real noise, beside the comparers of screenshot tools.

It also needs Mesa's EGL and OpenGL ES (Debian: libegl1, libgles2, libgl1-mesa-dri), cairo, and
chromium-headless-shell. `bench_visual.py WORK [SEED]` lists the cases that go wrong.
"""

import json
import os
import shutil
import subprocess
import sys
import venv
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from harness import FRAMEGATE, Figure, cost_of
from peers import odiff_command

import framegate
from framegate.media.locations import open_clip
from framegate.media.stills import encode_png

SEED = 500  # the limits were set on seeds 1 to 3
RENDERERS = ["resvg_py", "skia-python", "cairosvg", "mitsuba", "playwright", "av", "matplotlib"]
PACKAGES = ["pixelmatch@8", "pngjs@7", "playwright-core@1.66"]
SSIM = "Playwright's ssim-cie94"
COMPARERS = [
    "pixelmatch",
    SSIM,
    "Playwright's default",
    "Playwright's default, with 0.1% of pixels allowed",
]
HERE = Path(__file__).parent
ASK = ["node", HERE / "screenshot_comparers.mjs"]
TIMED_FRAMES = 48


def measure(work: Path) -> Iterator[Figure]:
    folder, cases = _cases(work, SEED)
    yield from _accuracy(folder, cases)
    yield from _of_the_peers(work, folder, cases)
    yield from _speed(work, folder, cases)


def _cases(work: Path, seed: int) -> tuple[Path, list[dict]]:
    folder, python = work / str(seed), work / "draw" / "bin" / "python"
    if not (work / "draw" / "ready").exists():
        venv.create(work / "draw", with_pip=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *RENDERERS], check=True)
        (work / "draw" / "ready").touch()
    if not (folder / "cases.json").exists():
        shutil.rmtree(folder, ignore_errors=True)
        subprocess.run([python, HERE / "visual_cases.py", folder, str(seed)], check=True)
    listed = json.loads((folder / "cases.json").read_text())
    # Some settings make an encoder give the very same pictures, which is no noise to forgive.
    return folder, [case for case in listed if case["change"] or any(_differing(folder, case))]


def _differing(folder: Path, case: dict) -> Iterator:
    """Yield the pairs of pictures that differ."""
    old, new = (open_clip(case[side], folder).frames() for side in ("old", "new"))
    for index, frames in enumerate(zip(old, new, strict=True)):
        first, last = case["change"]["frames"] if case["change"] else (0, index)
        if (
            first <= index <= last
            and ((pair := [each.load() for each in frames])[0] != pair[1]).any()
        ):
            yield pair


def _accuracy(folder: Path, cases: list[dict], show=lambda *_: None) -> Iterator[Figure]:
    tallies, nearest = defaultdict(Counter), 0
    for case in cases:
        result = framegate.diff(folder / case["old"], folder / case["new"], match="visual")
        if change := case["change"]:
            first, last = change["frames"]
            wrong = not any(first <= index <= last for index in result.changed_frames)
        else:
            wrong = result.outcome != "pass"
            nearest = max(nearest, result.noise.share if result.noise else 0)
        for group in ("all", case["noise"]):
            tallies[group].update({"changes" if change else "noise": 1, (bool(change), wrong): 1})
        if wrong:
            show(case, result.noise, *(each.text for each in result.differences[:1]))
    for group, tally in tallies.items():
        whole = group == "all"
        what = "framegate" if whole else f"framegate, under the noise of {group}"
        yield from _rates(what, tally, at_least=98 if whole else None, at_most=0 if whole else None)
    yield Figure("The nearest that any noise came to the limit", 100 * nearest, "%")


def _rates(what: str, tally: Counter, at_least=None, at_most=None) -> Iterator[Figure]:
    caught, changes = tally[True, False], tally["changes"]
    detail = f"{caught} of {changes}"
    yield Figure(f"{what}: changes caught", 100 * caught / changes, "%", at_least, detail=detail)
    alarms, detail = tally[False, True], f"of {tally['noise']}"
    yield Figure(f"{what}: false alarms", alarms, "pairs", at_most=at_most, detail=detail)


def _of_the_peers(work: Path, folder: Path, cases: list[dict]) -> Iterator[Figure]:
    """A peer catches a change if it fails a frame that has it, even if only for the noise."""
    tallies, files = defaultdict(Counter), [work / "old.png", work / "new.png"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(ASK, cwd=_node_folder(work), **pipes) as node:
        for case in cases:
            passing = set(COMPARERS)
            for pair in _differing(folder, case):
                for file, pixels in zip(files, pair, strict=True):
                    file.write_bytes(encode_png(pixels))
                print(json.dumps([list(passing), *map(str, files)]), file=node.stdin, flush=True)
                if not (passing := passing - set(json.loads(node.stdout.readline()))):
                    break
            changed = bool(case["change"])
            for name in COMPARERS:
                wrong = (name in passing) == changed
                tallies[name].update({"changes" if changed else "noise": 1, (changed, wrong): 1})
    for name, tally in tallies.items():
        yield from _rates(name, tally)


def _node_folder(work: Path) -> Path:
    if not (work / "comparers" / "node_modules").exists():
        install = ["npm", "install", "--silent", "--prefix", work / "comparers", *PACKAGES]
        subprocess.run(install, check=True)
    return work / "comparers"


def _speed(work: Path, folder: Path, cases: list[dict]) -> Iterator[Figure]:
    stills = [case for case in cases if not case["change"] and not case["old"].endswith(".mp4")]
    for noise in ("rasterisers", "GPUs"):
        case = next(each for each in stills if each["noise"] == noise and "1080p" in each["art"])
        short, long = (
            [
                _repeated(folder / case[side], work / f"{side}{count}", count)
                for side in ("old", "new")
            ]
            for count in (TIMED_FRAMES, 10 * TIMED_FRAMES)
        )
        ours = cost_of([*FRAMEGATE, "diff", *short, "--match", "visual"])
        asked = [
            [[SSIM], *(str(side / file.name) for side in short)] for file in short[0].iterdir()
        ]
        (work / "asked").write_text("\n".join(map(json.dumps, asked)))
        ask = ["sh", "-c", f'"$@" < "{work / "asked"}"', "sh", *ASK]
        peers = {
            SSIM: (cost_of(ask, cwd=_node_folder(work), repeat=1), 10),
            "odiff": (cost_of([*odiff_command(work), *short]), 1),
        }
        for name, (peer, target) in peers.items():
            what = f"`diff --match visual` at 1080p beside {name}: noise of {noise}"
            detail = f"{ours.seconds:.1f} s against {peer.seconds:.1f} s"
            yield Figure(what, peer.seconds / ours.seconds, "× as fast", target, detail=detail)
        peak = cost_of([*FRAMEGATE, "diff", *long, "--match", "visual"], repeat=1).peak_mb
        detail = f"{ours.peak_mb:.0f} MB at a tenth of the length"
        yield Figure(f"Its peak memory: noise of {noise}", peak, "MB", at_most=500, detail=detail)


def _repeated(frames: Path, folder: Path, count: int) -> Path:
    files = sorted(frames.iterdir())
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    for index in range(count):
        os.link(files[index % len(files)], folder / f"frame_{index:06d}.png")
    return folder


if __name__ == "__main__":
    for figure in _accuracy(*_cases(Path(sys.argv[1]), int((sys.argv[2:] or [SEED])[0])), print):
        print(figure.what, round(figure.value, 1), figure.detail)
