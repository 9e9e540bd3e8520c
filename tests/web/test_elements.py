"""Naming the element under a box, after the page has moved on."""

import tracemalloc
from contextlib import ExitStack

import numpy as np
import pytest
from web_support import spec_of

from framegate.sources.scene import open_scene
from framegate.sources.web.elements import ElementLog
from framegate.sources.web.site import ORIGIN
from framegate.sources.web.tab import Tab

SHOP = """<!doctype html><style>
  body { margin: 0; font: 16px/20px monospace } body > * { position: absolute; margin: 0 }
  h1 { font: inherit; width: 200px }
  .square { top: 50px; width: 20px; height: 20px; background: red }
</style><h1 class="title">Price:
  $19</h1><div id="ball" class="square"></div>
<div class="square" style="left: 150px; opacity: 0"><p>gone</p></div>
<div class="square" style="left: 150px; visibility: hidden"></div>
<script>
  requestAnimationFrame(function draw(now) {
    ball.style.left = `${now * 0.3}px`;
    if (now > 250) document.querySelector("h1").textContent = "Price: $91";
    requestAnimationFrame(draw);
  });
</script>"""


@pytest.fixture
def passed(resources, tmp_path):
    """Return a page's clip and its frames, once they have all passed."""
    with ExitStack() as stack:

        def passed(html, **keys):
            (tmp_path / "index.html").write_text(html, encoding="utf-8")
            spec = spec_of(tmp_path, size=(200, 100), **keys)
            clip = stack.enter_context(open_scene(spec, resources))
            return clip, [frame.load() for frame in clip.frames()]

        yield passed


def test_an_element_is_named_as_it_was_in_that_frame(passed):
    clip, _ = passed(SHOP)
    digits = (78, 4, 18, 12)
    assert [clip.element_at(index, digits) for index in (3, 0, 4)] == [
        'h1.title "Price: $91"',
        'h1.title "Price: $19"',
        None,
    ]
    under = [clip.element_at(index, (60, 50, 20, 20)) for index in range(4)]
    assert under == ["body", "body", "div#ball", "body"]
    assert clip.element_at(0, (150, 50, 20, 20)) == "body"  # what cannot be seen is not named


def test_boxes_are_in_the_frames_pixels_when_it_is_drawn_larger(passed):
    clip, frames = passed(SHOP, knobs={"scale": 1}, supersample=2)
    top, left = np.argwhere((frames[3] == (255, 0, 0)).all(axis=2))[0].tolist()
    assert clip.element_at(3, (left, top, 20, 20)) == "div#ball"


def test_shadow_trees_and_svg_are_entered_and_long_text_is_cut(passed):
    clip, _ = passed("""<meta charset="utf-8"><body style="margin: 0">
      <svg width="200" height="50" style="display: block">
      <g><circle class="sun big hot" cx="20" cy="20" r="10"/></g></svg><div id="host"></div><script>
      host.attachShadow({ mode: "open" }).innerHTML =
        `<div style="display: contents"><p style="margin: 0">${"😀".repeat(99)}</p></div>`;
    </script>""")
    assert clip.element_at(0, (10, 10, 20, 20)) == "circle.sun.big"
    assert clip.element_at(0, (5, 55, 20, 10)) == f'p "{"😀" * 39}…"'


def test_the_page_sees_nothing_of_it(render):
    frames = render("""<p>words</p><script>
      Element.prototype.getBoundingClientRect = Range.prototype.getBoundingClientRect = () => {
        document.body.hidden = true;
        return new DOMRect();
      };
      setInterval(() => (document.body.hidden ||= "listElements" in window), 50);
    </script>""")
    assert frames[-1].min() < 128


def test_a_page_that_goes_to_another_document_is_still_read(passed, tmp_path, monkeypatch):
    async def leave_and_capture(tab, name, t, capture=Tab._capture):
        if t == 0.2:
            await tab._page.goto(f"{ORIGIN}/next.html")
        return await capture(tab, name, t)

    monkeypatch.setattr(Tab, "_capture", leave_and_capture)
    (tmp_path / "next.html").write_text("<p>second</p>", encoding="utf-8")
    clip, _ = passed("<p>first</p>")
    assert [clip.element_at(n, (10, 10, 20, 12)) for n in (0, 3)] == ['p "first"', 'p "second"']


def test_a_crowd_of_elements_is_named_by_what_holds_it(passed):
    crowd = '<i style="float: left; width: 2px; height: 2px"></i>' * 5000
    clip, _ = passed(f'<body style="margin: 0"><main style="height: 100px">{crowd}</main>')
    assert [clip.element_at(0, (0, y, 2, 2)) for y in (0, 98)] == ["i", "main"]


def test_the_layouts_of_a_long_clip_do_not_stay_in_memory():
    random = np.random.default_rng(0)
    tracemalloc.start()
    with ElementLog(1) as log:
        for index in range(1000):
            log.note(f'[["{random.bytes(6000).hex()}", 9, 9, 1, 1], ["p#n{index}", 0, 0, 5, 5]]')
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert [log.element_at(n, (0, 0, 5, 5)) for n in (0, 999)] == ["p#n0", "p#n999"]
    assert peak < 3e6
