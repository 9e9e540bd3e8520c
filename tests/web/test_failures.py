import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from browser_support import need_chromium
from PIL import Image
from web_support import POLICY, pixels_of, spec_of

from framegate.errors import FramegateError
from framegate.sources.resources import SharedResources
from framegate.sources.web import browser
from framegate.sources.web.page import open_page

GL = "<canvas id=canvas></canvas><script>const gl = canvas.getContext('webgl2');"


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("<script>missing()</script>", r"index.html:\d+:\d+: ReferenceError: missing is not"),
        ("<script>setTimeout(() => { throw new Error('late') }, 300)</script>", "late"),
        ("<script>requestAnimationFrame(() => null.x)</script>", "TypeError"),
        ("<script>Promise.reject('no data')</script>", "no data"),
        ("<script>fetch('junk.png').then((r) => r.json())</script>", "not valid JSON"),
        ("<script type=module>import 'three'</script>", 'module specifier "three"'),
        ("<script type=module src=junk.png></script>", "cannot run junk.png"),
        ("<script src=gone.js></script>", "gone.js"),
        ("<body style='background: url(gone.png)'>", r"gone.png \(404"),
        ("<img src=junk.png>", "junk.png cannot be decoded"),
        ("<video src=junk.png></video>", "cannot play junk.png"),
        ("<style>@font-face { font-family: F; src: url(junk.png) }</style>", "font: junk.png"),
        (
            GL
            + "setTimeout(() => gl.getExtension('WEBGL_lose_context').loseContext(), 300)</script>",
            "WebGL context was lost",
        ),
        (
            GL + "const p = gl.createProgram(); gl.linkProgram(p); gl.useProgram(p)</script>",
            "WebGL program did not link",
        ),
        (POLICY % "script-src 'none'" + "<script>show(1)</script>", "Policy blocks inline code"),
        (POLICY % "style-src 'none'" + "<p style='color: red'>", r"\(style-src"),
        (POLICY % "img-src 'none'" + "<img src=junk.png>", "Policy blocks junk.png"),
        (POLICY % "script-src 'unsafe-inline'" + "<script>eval('1')</script>", "EvalError"),
        ("<script>navigator.gpu.requestAdapter()</script>", "draws with WebGPU"),
        (GL + "navigator.gpu.requestAdapter()</script>", "draws with WebGPU"),
        ("<canvas id=canvas></canvas><script>canvas.getContext('webgpu')</script>", "WebGPU"),
        ("<marquee>Sale</marquee>", "<marquee> cannot follow"),
        ("<svg><set attributeName=x begin=a.repeat(1) /></svg>", r"repeat\(n\) cannot follow"),
    ],
)
def test_a_broken_page_is_an_error_that_quotes_the_cause(body, said, render, tmp_path):
    (tmp_path / "junk.png").write_text("junk")
    with pytest.raises(FramegateError, match=said):
        render(body)


def test_a_refresh_within_the_clip_is_refused(render):
    with pytest.raises(FramegateError, match='"refresh"> cannot follow'):
        render("<meta http-equiv=refresh content=20>", fps=1, duration=21)


@pytest.fixture
def animated_pictures(tmp_path):
    """Each changes after a minute, so that two quick renders would agree."""
    red, blue = (Image.new("RGB", (16, 16), colour) for colour in ("red", "blue"))
    for suffix in ("gif", "png", "webp"):
        red.save(tmp_path / f"slow.{suffix}", save_all=True, append_images=[blue], duration=60_000)
    red.save(tmp_path / "still.gif")
    (tmp_path / "slow.svg").write_text(
        '<svg xmlns="http://www.w3.org/2000/svg"><set attributeName="opacity" begin="60s"/></svg>'
    )


@pytest.mark.parametrize(
    "body",
    [
        "<img src=slow.gif>",
        "<p style='background: url(slow.png)'>a",
        "<style>body::after { content: url(slow.webp) }</style>",
        "<iframe srcdoc='<img src=slow.svg>'></iframe>",
        "<img id=gif src=slow.gif hidden><script>setTimeout(() => (gif.hidden = 0), 250)</script>",
    ],
)
@pytest.mark.usefixtures("animated_pictures")
def test_an_animated_picture_in_view_is_refused_by_name(body, render):
    with pytest.raises(FramegateError, match=r"shows slow\.\w+, an animated picture"):
        render(body, ignore=((60, 40, 4, 4),) if body == "<img src=slow.gif>" else ())


@pytest.mark.usefixtures("animated_pictures")
def test_an_animated_picture_may_be_ignored_hidden_or_out_of_view(render):
    body = """<img src=slow.gif><img src=still.gif><img src=slow.png hidden>
      <img src=slow.webp style="position: fixed; top: 99px">"""
    assert render(body, ignore=((0, 0, 16, 16),))[0][8, 24].tolist() == [255, 0, 0]


@pytest.mark.parametrize(
    ("body", "keys", "said"),
    [
        (
            "<script>console.error('no key')</script>",
            {"ready": "a.b", "timeout": 3},
            "a is not defined.*no key",
        ),
        ("<script>for (;;);</script>", {"timeout": 1}, "not ready after 1 s"),
        ("<script>setTimeout(() => { for (;;); }, 50)</script>", {"timeout": 3}, "3 s at t = 0.1"),
        ("", {"ready": "a b"}, "`ready` is not JavaScript"),
        ("", {"seek": "timeline.seek(t)"}, "timeline is not defined"),
    ],
)
def test_a_page_that_never_answers_is_an_error(body, keys, said, render):
    with pytest.raises(FramegateError, match=said):
        render(body, **keys)


@pytest.mark.parametrize(
    "body",
    [
        "<script>new Worker('empty.js').terminate(); new SharedWorker('empty.js')</script>",
        "<iframe sandbox=allow-same-origin src=empty.js hidden></iframe>",
        "<style>@font-face { font-family: F; src: local(Absent) }</style>",
        POLICY % "script-src 'unsafe-inline'" + "<script>try { eval('1') } catch {}</script>",
        "<canvas id=canvas></canvas><script>"
        "navigator.gpu.requestAdapter().then((found) => found ?? canvas.getContext('2d'))</script>",
        "<meta http-equiv=refresh content=300>",
        "<script>new Image().src = 'data:image/avif,x'</script>",
        "<script>fetch('empty.js', { signal: AbortSignal.abort() }).catch(() => {})</script>",
        GL + "canvas.remove(); gl.getExtension('WEBGL_lose_context').loseContext()</script>",
    ],
)
def test_what_healthy_pages_do_is_no_error(body, shown, tmp_path):
    (tmp_path / "empty.js").touch()
    assert shown(body + "<script>show(1)</script>", duration=0.1, timeout=10) == [1]


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"page": "gone.html"}, "gone.html is not a file"),
        ({"root": "elsewhere"}, "not inside that folder"),
        ({"size": None}, "needs a size"),
        ({"knobs": {"scale": 1.5}}, "whole number"),
        ({"knobs": {"scale": 1000}}, "the limit is"),
        ({"allow_hosts": ("https://example.com/",)}, "Write hosts as"),
        ({"allow_hosts": ("*.localhost",)}, "the page's own host"),
        ({"chromium": "no-such-browser"}, "not a program"),
    ],
)
def test_bad_settings_are_refused_before_a_browser_starts(keys, said, tmp_path):
    (tmp_path / "index.html").touch()
    with SharedResources() as resources, pytest.raises(FramegateError, match=said):
        pixels_of(spec_of(tmp_path, **keys), resources)


def test_missing_programs_come_with_the_command_that_gets_them(tmp_path, monkeypatch):
    need_chromium()
    (tmp_path / "index.html").touch()
    monkeypatch.delenv("FRAMEGATE_CHROMIUM", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path))
    with (
        SharedResources() as resources,
        pytest.raises(FramegateError, match="Run: framegate setup"),
    ):
        pixels_of(spec_of(tmp_path), resources)
    with SharedResources() as resources, pytest.raises(FramegateError, match="did not start"):
        pixels_of(spec_of(tmp_path, chromium=sys.executable), resources)
    monkeypatch.setattr(browser, "find_spec", lambda name: None)
    with (
        SharedResources() as resources,
        pytest.raises(FramegateError, match="pip install playwright"),
    ):
        pixels_of(spec_of(tmp_path), resources)


def test_closing_the_resources_frees_a_thread_that_waits_on_a_spinning_page(tmp_path):
    need_chromium()
    (tmp_path / "index.html").write_text("<script>setTimeout(() => { for (;;); }, 50)</script>")
    with ThreadPoolExecutor(1) as pool, SharedResources() as resources:
        with open_page(spec_of(tmp_path), resources) as clip:
            frames = clip.frames()
            next(frames)
            waiting = pool.submit(next, frames)
            time.sleep(0.2)
            resources.close()
        assert "closed" in str(waiting.exception(timeout=5))
