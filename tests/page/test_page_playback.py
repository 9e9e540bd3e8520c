"""Playing and stepping in Chromium and Firefox, judged by numbers that are drawn in the frames."""

import pytest
from firefox_support import firefox
from page_support import numbered, played, run_of, scene

from framegate.report.page.document import write_page

LENGTH, AHEAD = 40, 100  # the new clip's frames carry numbers that are greater by AHEAD

# `shown()` gives the number in each of the two pictures, and the one that the page states.
_EYES = """void Object.assign(window, {
  shown() {
    const numbers = [...document.querySelectorAll(".frame canvas")].slice(0, 2).map((canvas) => {
      const { width, height } = canvas;
      const { data } = canvas.getContext("2d").getImageData(0, height >> 1, width, 1);
      const row = [...Array(width).keys()].filter((x) => data[4 * x + 3]);
      const bit = (place) => data[4 * row[Math.floor(((place + 0.5) * row.length) / 8)]] > 128;
      return row.length ? [...Array(8).keys()].reduce((sum, n) => sum + (bit(n) << n), 0) : null;
    });
    return [...numbers, +document.querySelector(".position").textContent.match(/\\d+/)];
  },
  async until(holds) {
    const start = Date.now();
    while (!holds()) {
      if (Date.now() - start > 15000) throw new Error(`never: ${holds}`);
      await new Promise(requestAnimationFrame);
    }
  },
  settled: () => until(() => document.querySelector(".viewer[aria-busy=false]")).then(shown),
  async watch(enough) {
    const seen = [];
    await until(() => seen.push(shown()) && enough(seen));
    return seen;
  },
  scrub(...frames) {
    const scrubber = document.querySelector(".transport input");
    for (scrubber.value of frames) scrubber.dispatchEvent(new Event("input"));
    return settled();
  },
})"""


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def window(request):
    opened = (
        firefox() if request.param == "firefox" else request.getfixturevalue("browser").new_page()
    )
    with opened as window:
        yield window


@pytest.fixture
def play(window, tmp_path):
    def play(lengths=(LENGTH, LENGTH), rate="30000/1001"):
        before = [numbered(frame) for frame in range(lengths[0])]
        after = [numbered(AHEAD + frame) for frame in range(lengths[1])]
        failing = scene(n_frames=lengths[1], playback=played(before, after, rate))
        write_page(tmp_path / "report.html", run_of({"a": failing}))
        window.goto((tmp_path / "report.html").as_uri())
        window.evaluate(_EYES)
        assert window.evaluate("settled()") == in_step(0)
        return window

    return play


def in_step(frame):
    return [frame, AHEAD + frame, frame]


def after_keys(page, keys):
    page.keyboard.type(keys)
    return page.evaluate("settled()")


def test_steps_reach_every_frame_and_stop_at_both_ends(play):
    page = play()
    assert after_keys(page, ",") == in_step(0)
    for frame in [*range(1, LENGTH), LENGTH - 1]:
        assert after_keys(page, ".") == in_step(frame)
    for frame in range(LENGTH - 2, 26, -1):  # back across a key frame
        assert after_keys(page, ",") == in_step(frame)


@pytest.mark.parametrize("rate", ["1/2", "1000"])
def test_the_scrubber_ends_on_the_last_frame_asked_for(play, rate):
    page = play(rate=rate)
    assert page.evaluate("scrub(7, 39, 2, 33)") == in_step(33)
    assert page.evaluate("scrub(39)") == in_step(39)


def test_both_sides_play_in_step_loop_and_pause_on_the_frame_that_is_stated(play):
    page = play()
    page.evaluate("scrub(25)")
    page.keyboard.type("p")
    seen = page.evaluate("watch((seen) => seen.at(-1)[0] > 3 && seen.at(-1)[0] < 25)")
    assert seen == [in_step(stated) for *_, stated in seen]
    assert len({before for before, *_ in seen}) > 2
    paused = after_keys(page, "p")
    assert paused == in_step(paused[2])
    assert after_keys(page, ",") == in_step(max(paused[2] - 1, 0))


def test_slow_motion_without_a_loop_takes_four_times_as_long_and_ends_on_the_last_frame(play):
    page = play()
    page.evaluate("scrub(33)")
    started = page.evaluate("performance.now()")
    page.keyboard.type("lsp")
    page.evaluate("until(() => document.querySelector('.play').textContent === 'Play')")
    assert page.evaluate("performance.now()") - started > 0.9 * 4 * 6 * 1000 / 30
    assert page.evaluate("settled()") == in_step(LENGTH - 1)


def test_frames_are_told_apart_beyond_the_range_of_their_numbers(play):
    page = play(lengths=(600, 600))
    for frame in (255, 256, 599):
        assert page.evaluate(f"scrub({frame})") == [frame % 256, (AHEAD + frame) % 256, frame]


def test_a_frame_that_comes_after_its_seek_is_waited_for(play):
    page = play()
    page.evaluate("""((pen, draw = pen.drawImage, late = 3) =>
      void (pen.drawImage = function (...args) {
      if (!(args[0] instanceof HTMLVideoElement && late-- > 0)) draw.apply(this, args);
    }))(CanvasRenderingContext2D.prototype)""")
    assert page.evaluate("scrub(9)") == in_step(9)


def test_a_clip_that_has_ended_shows_nothing_and_says_so(play):
    page = play(lengths=(10, 14))
    assert page.evaluate("scrub(12)") == [None, AHEAD + 12, 12]
    caption = page.evaluate("document.querySelector('figcaption').textContent")
    assert caption == "Blessed · ended at frame 9"


def test_the_first_frame_is_awaited_if_the_video_cannot_be_drawn_at_once(browser, tmp_path):
    playback = played([numbered(0), numbered(1)], [numbered(AHEAD), numbered(AHEAD + 1)], "24")
    write_page(tmp_path / "report.html", run_of({"a": scene(n_frames=2, playback=playback)}))
    with browser.new_page() as page:
        page.add_init_script("""{
          const { prototype } = CanvasRenderingContext2D, { drawImage } = prototype;
          let early = 3;
          prototype.drawImage = function (source, ...place) {
            if (!source.videoWidth || early-- <= 0) drawImage.call(this, source, ...place);
          };
        }""")
        page.goto((tmp_path / "report.html").as_uri())
        page.evaluate(_EYES)
        assert page.evaluate("settled()") == in_step(0)
