"""Every way to wait ends when it does in a Chromium that runs in real time."""

import shutil
import time

import numpy as np
import pytest
from browser_support import plain_browser
from web_support import PAGES, pixels_of, spec_of

from framegate.sources.web.site import Site

FRAME_MS = 50
TALL = '<div style="height: 900px"></div><a id="end" href="#end">end</a><p style="height: 99px">'
SMOOTH = "<style>html { scroll-behavior: smooth }</style>"
FOLLOW = "<script>addEventListener('scroll', () => show(scrollY)); show(0)</script>"


@pytest.fixture(scope="module")
def real_time():
    """Return a function that opens a page in a plain Chromium and evaluates an expression."""
    with plain_browser(["--enable-smooth-scrolling", "--disable-threaded-animation"]) as browser:

        def evaluated(html, query, expression):
            with browser.new_context() as context:
                page = context.new_page()
                page.route("**/*", lambda route: route.fulfill(body=html, content_type="text/html"))
                page.goto(f"http://framegate.localhost/?{query}")
                return page.evaluate(expression)

        yield evaluated


@pytest.mark.parametrize(
    ("group", "ms"), [("TIMED", 300), ("QUICK", 0), ("SCROLLS", 317), ("VIEW", 300)]
)
def test_each_wait_ends_in_the_frame_that_is_due(group, ms, resources, real_time):
    real = dict(real_time((PAGES / "waits.html").read_text(), group, "ended"))
    assert min(real.values()) >= ms - 2 * FRAME_MS, "a busy machine can only make them longer"
    spec = spec_of(PAGES, f"waits.html?{group}", fps=1000 // FRAME_MS, duration=0.55)
    row = pixels_of(spec, resources)[-1][0]
    ended = {name: int.from_bytes(row[index].tobytes()) for index, name in enumerate(real)}
    latest = ms + FRAME_MS if ms else 0
    assert {name: at for name, at in ended.items() if not ms <= at <= latest} == {}


@pytest.mark.parametrize(
    ("start", "page"),
    [
        ("scrollTo(0, 900)", "index.html"),
        ("end.scrollIntoView()", "index.html"),
        ("end.click()", "index.html"),
        ("location.hash = 'end'", "index.html"),
        ("", "index.html#end"),
    ],
)
def test_a_smooth_scroll_is_played_on_the_clock(start, page, shown):
    body = f"{SMOOTH}{TALL}{FOLLOW}<script>setTimeout(() => {{ {start} }})</script>"
    positions = shown(body, page=page, duration=0.7)
    assert (*positions[:3], positions[-1]) == (0, 103, 641, 900)


def test_a_smooth_scroll_follows_chromiums_own_curve(shown, real_time):
    recording = """new Promise((done) => {
      const seen = [];
      requestAnimationFrame(function note(now) {
        if (!seen.length) scrollTo(0, 4000);
        seen.push([now, scrollY]);
        if (scrollY < 4000) requestAnimationFrame(note); else done(seen);
      });
    })"""
    page = f'<!doctype html>{SMOOTH}<div style="height: 9999px"></div>'
    times, real = np.transpose(real_time(page, "", recording))
    ours = shown(f"{page}{FOLLOW}<script>scrollTo(0, 4000)</script>", fps=30, duration=1.2)
    moving = (real > 100) & (real < 3900)
    lag = times[moving] - np.interp(real[moving], ours, np.arange(36) * 1000 / 30)
    assert np.ptp(lag) < 15, "on a busy machine it starts later, but takes the same course"


def test_another_scroll_ends_a_smooth_one(shown):
    code = "scrollTo(0, 900); setTimeout(() => scrollTo({ top: 5, behavior: 'instant' }), 150)"
    assert shown(f"{SMOOTH}{TALL}{FOLLOW}<script>{code}</script>")[2:] == [5, 5]


def test_idle_work_takes_one_period_at_a_time(shown):
    code = """let periods = 0;
      requestIdleCallback(function work(deadline) {
        requestIdleCallback(work);
        while (deadline.timeRemaining() > 0);
        show(++periods);
      })"""
    assert shown(f"<script>{code}</script>", timeout=10) == [1, 3, 5, 7]


def test_a_busy_wait_ends_and_time_does_not_go_back(shown):
    code = """while (performance.now() < 150);
      requestAnimationFrame(function f() { show(performance.now()); requestAnimationFrame(f) })"""
    assert shown(f"<script>{code}</script>", timeout=10) == [150, 150, 200, 300]


@pytest.mark.parametrize(
    "waiting",
    [
        "document.body.animate({}, 110).onfinish = note",
        "document.body.style.animation = 'nothing 110ms'; document.body.onanimationend = note",
        "setTimeout(() => document.body.animate({}, 900).ready.then(note), 110)",
    ],
)
def test_a_real_paint_between_frames_brings_no_event_early(waiting, shown, tmp_path, monkeypatch):
    open_file = Site.open
    monkeypatch.setattr(Site, "open", lambda *args: time.sleep(0.1) or open_file(*args))
    shutil.copy(PAGES / "dot.svg", tmp_path)
    page = f"""<style>@keyframes nothing {{}}</style><script>
      const note = () => show(performance.now());
      show(0); setTimeout(() => fetch("dot.svg"), 150); {waiting}</script>"""
    assert shown(page) == [0, 0, 200, 200]


def test_a_workers_answer_is_in_the_frame_that_asked(shown, tmp_path):
    slow_echo = """onmessage = ({ data }) => {
      for (const end = Date.now() + 80; Date.now() < end; );
      postMessage(data);
    }"""
    (tmp_path / "worker.js").write_text(slow_echo)
    code = """const worker = new Worker("worker.js");
      worker.onmessage = ({ data }) => (data % 2 ? show(data) : worker.postMessage(data + 1));
      const ask = (now) => worker.postMessage(now) ?? requestAnimationFrame(ask);
      requestAnimationFrame(ask)"""
    assert shown(f"<script>{code}</script>") == [1, 101, 201, 301]
