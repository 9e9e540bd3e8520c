import numpy as np
import pytest
from playwright.async_api import CDPSession

from framegate.sources.web import page
from framegate.sources.web.tab import Tab

# White at first, so that whatever lies over it in white is hidden in frame 0.
CANVAS = """<canvas id="canvas" style="width: 64px; height: 48px"></canvas><script>
  [canvas.width, canvas.height] = [64 * devicePixelRatio, 48 * devicePixelRatio];
  const pen = canvas.getContext("2d");
  let alpha = 1;
  requestAnimationFrame(function draw(now) {
    pen.reset();
    pen.fillStyle = now ? `rgb(200 ${now / 2} 0 / ${alpha})` : "white";
    pen.fillRect(0, 0, 999, 999);
    pen.fillStyle = now ? "navy" : "white";
    pen.arc(now / 10, 20, 15, 0, 7);
    pen.fill();
    requestAnimationFrame(draw);
  });
</script>"""
OVER = "position: fixed; top: 0; color: white"


@pytest.fixture
def screenshots(monkeypatch):
    """The screenshots taken so far."""
    taken, screenshot = [], Tab._screenshot
    monkeypatch.setattr(Tab, "_screenshot", lambda *args: taken.append(args) or screenshot(*args))
    return taken


@pytest.mark.parametrize("scale", [1, 2])
def test_a_sole_canvas_needs_one_screenshot_and_gives_the_same_pixels(scale, render, screenshots):
    fast = render(CANVAS, knobs={"scale": scale})
    assert len(screenshots) == 1
    assert np.array_equal(fast, render(CANVAS, knobs={"scale": scale}, capture="screenshot"))
    assert len(screenshots) == 5


@pytest.mark.parametrize(
    "extra",
    [
        f'<div style="{OVER}">title</div>',
        f"<style>body::after {{ content: 'title'; {OVER} }}</style>",
        "<style>body { opacity: 0.5 }</style>",
        "<style>canvas { border-radius: 20px }</style>",
        "<style>canvas { position: fixed; z-index: -1 } body { height: 20px; background: #fff }"
        "html { background: #fff }</style>",
        "<script>setTimeout(() => (alpha = 0.5), 150)</script>",
        "<script>setTimeout(() => (canvas.style.marginLeft = '9px'), 150)</script>",
        "<script>setTimeout(() => (canvas.width = 32), 150)</script>",
    ],
)
def test_whatever_else_shows_is_captured_too(extra, render):
    assert np.array_equal(render(CANVAS + extra), render(CANVAS + extra, capture="screenshot"))


def test_a_first_read_that_differs_from_the_screenshot_is_not_trusted(render):
    spoil = "VideoFrame.prototype.copyTo = async (pixels) => pixels.fill(0xff000000)"
    assert np.array_equal(render(f"{CANVAS}<script>{spoil}</script>"), render(CANVAS))


@pytest.mark.parametrize(("preserve", "columns"), [("false", [1, 1, 1, 1]), ("true", [1, 1, 2, 2])])
def test_a_webgl_buffer_is_wiped_between_frames_unless_it_is_preserved(preserve, columns, render):
    frames = render(f"""<canvas id="canvas" width="64" height="48"></canvas><script>
      const gl = canvas.getContext("webgl", {{ alpha: false, preserveDrawingBuffer: {preserve} }});
      gl.enable(gl.SCISSOR_TEST);
      gl.clearColor(1, 1, 1, 1);
      const stripe = (x) => {{ gl.scissor(x, 0, 1, 48); gl.clear(gl.COLOR_BUFFER_BIT) }};
      stripe(0);
      setTimeout(stripe, 200, 9);
    </script>""")
    assert [np.count_nonzero(frame[0, :, 0]) for frame in frames] == columns


@pytest.mark.parametrize(
    ("before", "bits"),
    [
        ("gl.colorMask(false, true, true, true)", "gl.COLOR_BUFFER_BIT"),
        ("gl.enable(gl.SCISSOR_TEST); gl.scissor(0, 0, 0, 0)", "gl.COLOR_BUFFER_BIT"),
        ("", "gl.DEPTH_BUFFER_BIT"),
    ],
)
def test_a_partial_clear_does_not_stand_in_for_the_wipe(before, bits, render):
    frames = render(f"""<canvas id="canvas" width="64" height="48"></canvas><script>
      const gl = canvas.getContext("webgl", {{ alpha: false }});
      gl.clearColor(1, 0, 0, 1);
      gl.clear(gl.COLOR_BUFFER_BIT);
      setTimeout(() => {{ {before}; gl.clear({bits}) }}, 200);
    </script>""")
    assert [frame[20, 20, 0] for frame in frames] == [255, 255, 0, 0]


@pytest.mark.parametrize(
    "later",
    [
        "gl.bindFramebuffer(gl.READ_FRAMEBUFFER, elsewhere)",
        "gl.pixelStorei(gl.PACK_SKIP_ROWS, 1)",
        # Blue in a 2D canvas has the very bytes of red in WebGL.
        "canvas.replaceWith(flat); pen.fillRect(0, 0, 64, 48)",
    ],
)
def test_a_webgl_canvas_gives_what_its_screenshots_show(later, render):
    body = f"""<canvas id="canvas" width="64" height="48"></canvas><script>
      const flat = canvas.cloneNode(), pen = flat.getContext("2d");
      pen.fillStyle = "blue";
      const gl = canvas.getContext("webgl2", {{ preserveDrawingBuffer: true }});
      const elsewhere = gl.createFramebuffer(), store = gl.createRenderbuffer();
      gl.bindFramebuffer(gl.FRAMEBUFFER, elsewhere);
      gl.bindRenderbuffer(gl.RENDERBUFFER, store);
      gl.renderbufferStorage(gl.RENDERBUFFER, gl.RGB8, 64, 48);
      gl.framebufferRenderbuffer(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.RENDERBUFFER, store);
      gl.bindFramebuffer(gl.FRAMEBUFFER, null);
      gl.clearColor(1, 0, 0, 1);
      gl.clear(gl.COLOR_BUFFER_BIT);
      gl.enable(gl.SCISSOR_TEST);
      gl.clearColor(0, 1, 0, 1);
      setInterval(() => gl.scissor(0, 0, performance.now() / 50, 1) ?? gl.clear(0x4000), 100);
      setTimeout(() => {{ {later} }}, 150);
    </script>"""
    assert np.array_equal(render(body), render(body, capture="screenshot"))


def test_a_canvas_is_read_again_once_it_has_calmed_down(render, screenshots):
    """Frames 1 and 2 are noise, which takes screenshots. Then one pixel changes in each."""
    body = """<canvas id="canvas" width="400" height="300"></canvas><script>
      const pen = canvas.getContext("2d"), noise = pen.createImageData(400, 300);
      requestAnimationFrame(function draw(now) {
        new Uint32Array(noise.data.buffer).forEach((_, at, all) => {
          if (now < 300) all[at] = 0xff000000 | (Math.random() * 0xffffff);
        });
        noise.data[now * 4] ^= 1;
        pen.putImageData(noise, 0, 0);
        requestAnimationFrame(draw);
      });
    </script>"""
    read = render(body, size=(400, 300), duration=0.9)
    assert [name for _, name in screenshots] == [f"frame {index}" for index in range(6)]
    assert np.array_equal(read, render(body, size=(400, 300), duration=0.9, capture="screenshot"))


@pytest.mark.skipif(not page.CAN_BE_PACED, reason="Chromium cannot be paced on this system")
@pytest.mark.parametrize(
    ("setup", "change"),
    [
        ("", "dot.style.background = '#010000'"),
        ("", "document.styleSheets[0].insertRule('#dot { opacity: 0.99 }')"),
        (
            "dot.style.willChange = 'transform'",
            "dot.animate({ translate: ['1px', '1px'] }, { fill: 'both' })",
        ),
        ("pen = layer.getContext('2d')", "pen.fillRect(0, 0, 1, 1)"),
        ("pen = layer.transferControlToOffscreen().getContext('2d')", "pen.fillRect(0, 0, 1, 1)"),
        (
            "gl = layer.getContext('webgl')",
            "gl.clearColor(0, 0, 0, 0.1); gl.clear(gl.COLOR_BUFFER_BIT)",
        ),
        ("document.body.style.height = '99px'", "scrollTo(0, 1)"),
    ],
)
def test_a_held_frame_takes_no_screenshot_but_the_least_change_does(
    setup, change, render, monkeypatch
):
    asked, send = [], CDPSession.send
    monkeypatch.setattr(CDPSession, "send", lambda *args: asked.append(args[1:]) or send(*args))
    frames = render(
        f"""<div id="dot" style="width: 1px; height: 1px; background: black"></div>
        <canvas id="layer" width="1" height="1"></canvas>
        <script>{setup}; setTimeout(() => {{ {change} }}, 550)</script>""",
        duration=0.8,
    )
    assert [np.array_equal(frame, frames[0]) for frame in frames] == [True] * 6 + [False] * 2
    if any(method == "Page.captureScreenshot" for method, *_ in asked):
        pytest.skip("this Chromium is not the headless shell")
    assert sum("screenshot" in str(options) for _, *options in asked) == 5, "all but 3, 4 and 5"


def test_a_change_that_a_screenshots_own_paint_sets_off_is_not_missed(render):
    """Each paint sends a scroll event. The first changes nothing in view; the second does."""
    body = """<div id="box" style="height: 1px; overflow: hidden"><p>&nbsp;</div><script>
      const darken = () => document.styleSheets[0].insertRule("#box { background: black }");
      box.onscroll = () => (box.scrollTop < 2 ? box.scrollTop++ : darken());
      setTimeout(() => box.scrollTop++, 200);
    </script>"""
    assert not render(body, duration=0.6)[-1][0, 0].any()


def test_a_browser_that_cannot_be_paced_gives_the_same_pixels(render, monkeypatch):
    body = """<p id="text" style="margin: 0">Aa<input autofocus size="1"></p>
      <script>text.animate({ rotate: "40deg", color: "red" }, 400)</script>"""
    paced = render(body)
    monkeypatch.setattr(page, "CAN_BE_PACED", False)
    assert np.array_equal(render(body), paced)


def test_the_caret_is_hidden(render):
    box = "<input style='outline: none' %s>"
    assert np.array_equal(render(box % "autofocus"), render(box % ""))
