import shutil
import time
from pathlib import Path

import av
import matplotlib
import numpy as np
import pytest
from web_support import PAGES, POLICY

from framegate.sources.web.site import Site

EVERY_FRAME = "requestAnimationFrame(function f(now) { show(%s); requestAnimationFrame(f) })"
BAR = "width: 0; height: 48px; background: black"
WHITE = 6  # the grey after the last of the counting video
GROW = "<style>@keyframes grow { to { width: 100px } }</style>"


def script(code):
    return f'<script type="module">{code}</script>'


def bar_widths(frames):
    return [int((frame[24, :, 0] < 128).sum()) for frame in frames]


@pytest.mark.parametrize(
    "reading",
    [
        "now",
        "performance.now()",
        "Date.now() - Date.UTC(2024, 0, 1, 12)",
        "new Date().getMilliseconds()",
        "document.timeline.currentTime",
        "new Event('x').timeStamp",
        "new Intl.DateTimeFormat('en', { fractionalSecondDigits: 3 }).format()",
    ],
)
def test_every_clock_reads_the_frames_time(reading, shown):
    assert shown(script(EVERY_FRAME % reading)) == [0, 100, 200, 300]


def test_timers_fire_at_their_own_times_with_promises_resolved_between_them(shown):
    code = """
      clearTimeout(setTimeout(() => { throw new Error("cancelled") }, 5));
      for (;;) { show(performance.now()); await new Promise((go) => setTimeout(go, 30)) }"""
    assert shown(script(code)) == [0, 90, 180, 300]


def test_an_endless_chain_of_zero_delays_lets_time_pass(shown):
    code = "let n = 0; (function again() { show(n++); setTimeout(again) })()"
    assert shown(script(code)) == [6, 31, 56, 81]


@pytest.mark.parametrize(
    "body",
    [
        f'{GROW}<div style="{BAR}; animation: grow 1s linear"></div>',
        f'<div id="bar" style="{BAR}"></div>' + script("bar.animate({ width: '100px' }, 1000)"),
        '<svg><rect height="48"><animate attributeName="width" to="100" dur="1s"/></rect></svg>',
        f"""<div><template shadowrootmode="open">
            {GROW}<div style="{BAR}; animation: grow 1s linear"></div></template></div>""",
        f"""<iframe style="border: 0" srcdoc='<body style="margin: 0">
            {GROW}<div style="{BAR}; animation: grow 1s linear"></div>'></iframe>""",
    ],
    ids=["css", "web animations", "smil", "shadow tree", "iframe"],
)
def test_declared_animations_follow_the_frames_time(body, render):
    assert bar_widths(render(body)) == [0, 10, 20, 30]


def test_a_transition_starts_when_its_timer_fires_between_frames(render):
    body = f'<div id="bar" style="{BAR}; transition: width 1s linear"></div>'
    code = "setTimeout(() => (bar.style.width = '100px'), 150)"
    assert bar_widths(render(body + script(code))) == [0, 0, 5, 15]


def test_a_page_can_pause_and_reverse_an_animation(render):
    code = """
      const growth = bar.animate({ width: "100px" }, 1000);
      setTimeout(() => growth.pause(), 150);
      setTimeout(() => growth.reverse(), 300);"""
    frames = render(f'<div id="bar" style="{BAR}"></div>' + script(code), duration=0.5)
    assert bar_widths(frames) == [0, 10, 15, 15, 5]


def test_the_end_of_an_animation_is_announced_in_its_frame(shown):
    code = """
      show(0);
      const fade = document.body.animate({ opacity: 0 }, 150);
      fade.onfinish = () => setTimeout(() => show(fade.currentTime));"""
    assert shown(script(code)) == [0, 0, 150, 150]


@pytest.fixture
def counting_video(tmp_path):
    """Write count.webm: six frames at 30 fps, frame n of grey 40 n."""
    with av.open(tmp_path / "count.webm", "w") as file:
        stream = file.add_stream("libvpx-vp9", 30, width=64, height=48, options={"lossless": "1"})
        for index in range(6):
            grey = np.full((48, 64, 3), 40 * index, np.uint8)
            file.mux(stream.encode(av.VideoFrame.from_ndarray(grey, format="rgb24")))
        file.mux(stream.encode(None))


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ('<video src="count.webm" autoplay muted loop></video>', [0, 1, 2, 3, 4, 5, 0, 1]),
        (
            '<video src="count.webm" autoplay onended="this.hidden = true"></video>',
            [0, 1, 2, 3, 4, 5, WHITE, WHITE],
        ),
        (
            '<video id="film" src="count.webm" preload="none"></video>'
            + script("setTimeout(() => { film.playbackRate = 2; film.play() }, 100)"),
            [0, 0, 0, 0, 2, 4, 5, 5],
        ),
        (
            '<canvas id="canvas" width="64" height="48"></canvas>'
            + script("""
              const film = Object.assign(document.createElement("video"), { src: "count.webm" });
              await film.play();
              requestAnimationFrame(function draw() {
                canvas.getContext("2d").drawImage(film, 0, 0);
                requestAnimationFrame(draw);
              });"""),
            [0, 1, 2, 3, 4, 5, 5, 5],
        ),
    ],
    ids=["loop", "to its end", "late and fast", "drawn on a canvas"],
)
@pytest.mark.usefixtures("counting_video")
def test_a_video_shows_the_frame_for_the_time(body, expected, render):
    frames = render(body, fps=30, duration=8 / 30)
    assert [round(frame[24, 32, 1] / 40) for frame in frames] == expected


def test_random_numbers_repeat_from_run_to_run(shown):
    page = script(EVERY_FRAME % "Math.random() * 0xffffff")
    numbers = shown(page)
    assert len(set(numbers)) == 4
    assert shown(page) == numbers


@pytest.mark.parametrize(
    "wanting",
    [
        "box.style.background = 'url(dot.svg)'",
        "box.innerHTML = '<img src=dot.svg loading=lazy>'",
        "import('./paint.js')",
    ],
)
def test_what_a_frame_starts_to_load_is_in_that_frame(wanting, render, tmp_path, monkeypatch):
    open_file = Site.open
    monkeypatch.setattr(Site, "open", lambda *args: time.sleep(0.2) or open_file(*args))
    shutil.copy(PAGES / "dot.svg", tmp_path)
    (tmp_path / "paint.js").write_text("box.style.background = 'teal'")
    body = '<div id="box" style="height: 48px"></div>' + script(f"setTimeout(() => {wanting}, 200)")
    assert [frame[15, 15, 0] for frame in render(body)] == [255, 255, 0, 0]


def test_a_font_that_only_a_canvas_uses_is_loaded_before_frame_0(shown, tmp_path):
    shutil.copy(Path(matplotlib.get_data_path(), "fonts/ttf/cmtt10.ttf"), tmp_path / "font.ttf")
    style = "<style>@font-face { font-family: Mine; src: url(font.ttf) }</style>"
    assert shown(style + script(EVERY_FRAME % "document.fonts.check('9px Mine')")) == [1] * 4


def test_the_clock_stands_still_while_a_worker_gets_the_page_ready(shown, tmp_path):
    (tmp_path / "worker.js").write_text("setTimeout(() => postMessage(1), 300)")
    code = "new Worker('worker.js').onmessage = () => (window.scene = { loaded: 7 });"
    page = script(code + EVERY_FRAME % "now + scene.loaded")
    assert shown(page, ready="scene.loaded") == [7, 107, 207, 307]


def test_a_page_that_needs_time_to_get_ready_is_given_it_before_frame_0(shown):
    page = script("window.go = new Promise((go) => setTimeout(go, 200));" + EVERY_FRAME % "now")
    assert shown(page, ready="go") == [200, 300, 400, 500]


@pytest.mark.parametrize(
    "seek",
    [
        "position = t * 10",
        "new Promise(requestAnimationFrame).then(() => show(position = t * 10))",
    ],
)
def test_what_is_sought_is_drawn_in_the_same_frame(seek, shown):
    page = f"<script>let position = 99; {EVERY_FRAME % 'position'}</script>"
    assert shown(page, seek=seek) == [0, 1, 2, 3]


def test_ready_and_seek_work_under_a_policy_that_forbids_eval(shown):
    page = POLICY % "script-src 'unsafe-inline'; require-trusted-types-for 'script'"
    assert shown(page, ready="show", seek="const tenths = t * 10; show(tenths)") == [0, 1, 2, 3]
