"""The plain loops that a check of a page or an SVG scene is timed beside. They judge nothing.

python drawn_peers.py FILE FRAMES FPS [WIDTH HEIGHT]
"""

import runpy
import sys
from pathlib import Path

_TAKE_FRAME_CALLBACKS = "window.due = []; requestAnimationFrame = (callback) => due.push(callback)"
_SHOW = """(ms) => {
    window.all ??= document.getAnimations();
    for (const each of all) each.pause(), each.currentTime = ms;
    for (const callback of due.splice(0)) callback(ms);
}"""


def screenshots(file: Path, times: list[float], width: int = 1920, height: int = 1080) -> None:
    from playwright.sync_api import sync_playwright

    from framegate.sources.web.browser import LAUNCH_ARGV, find_chromium

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=LAUNCH_ARGV)
        page = browser.new_page(viewport={"width": width, "height": height})
        page.add_init_script(_TAKE_FRAME_CALLBACKS)
        page.goto(file.as_uri())
        for t in times:
            page.evaluate(_SHOW, t * 1000)
            page.screenshot()


def resvg(file: Path, times: list[float]) -> None:
    import resvg_py

    draw = runpy.run_path(str(file))["draw"]
    for t in times:
        resvg_py.svg_to_bytes(draw(t))


if __name__ == "__main__":
    scene, (frames, fps, *size) = Path(sys.argv[1]), map(int, sys.argv[2:])
    times = [n / fps for n in range(frames)]
    if scene.suffix == ".py":
        resvg(scene, times)
    else:
        screenshots(scene, times, *size)
