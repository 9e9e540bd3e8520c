import numpy as np
import pytest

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
    page = f"{CANVAS}<script>{spoil}</script>"
    assert np.array_equal(render(page), render(CANVAS))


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
