"""Waveforms, and sound that plays with the picture, in Chromium."""

import io

import av
import numpy as np
import pytest
from msgspec.structs import replace
from page_support import numbered, played, run_of, scene

from framegate.model.results import DiffResult
from framegate.model.row import Finding
from framegate.model.sound import SoundDifference, SoundReport, SoundReview, Waveform
from framegate.report.page.document import write_page

expect = pytest.importorskip("playwright.sync_api").expect

RATE, SECONDS = 48_000, 4
GAP = SoundDifference("sound_gap", "the sound drops out from 2.0 s to 2.5 s", (2.0, 2.5))

# `hear()` gives the pitch that reaches the speakers, and the frame on show at that moment.
_EARS = """() => {
  let ear;
  const { connect } = AudioNode.prototype;
  AudioNode.prototype.connect = function (to) {
    ear ??= new AnalyserNode(this.context, { fftSize: 1024, smoothingTimeConstant: 0 });
    connect.call(this, ear);
    return connect.call(this, to);
  };
  const { play } = HTMLMediaElement.prototype;
  HTMLMediaElement.prototype.play = function () {
    window.video = this;
    return play.call(this);
  };
  window.hear = () => {
    const levels = new Float32Array(512).fill(-200);
    ear?.getFloatFrequencyData(levels);
    const loudest = Math.max(...levels);
    const pitch = loudest > -60 ? (levels.indexOf(loudest) * ear.context.sampleRate) / 1024 : 0;
    return [pitch, +document.querySelector(".position")?.textContent.match(/\\d+/)];
  };
}"""


def waveform(label, pitch, gap=(0, 0), seconds=SECONDS):
    """A tone that starts at `pitch` and rises by 1000 Hz a second, so its pitch tells its time."""
    time = np.arange(seconds * RATE) / RATE
    tone = 0.5 * np.sin(2 * np.pi * (pitch * time + 500 * time**2))
    tone[(time >= gap[0]) & (time < gap[1])] = 0
    frame = av.AudioFrame.from_ndarray(tone[None].astype(np.float32), "flt", "mono")
    frame.sample_rate, frame.pts = RATE, 0
    with av.open(file := io.BytesIO(), "w", "webm") as output:
        stream = output.add_stream("libopus", RATE, layout="mono")
        output.mux([*stream.encode(frame), *stream.encode(None)])
    peaks = (255 * abs(tone).reshape(400, -1).max(axis=1)).astype(np.uint8).tobytes()
    return Waveform(label, [peaks], file.getvalue())


def sounding(after=None, *, picture_seconds=SECONDS, video=True, before=None):
    sides = before or waveform("blessed", 1000), after or waveform("today", 8000, GAP.seconds)
    frames = [numbered(frame) for frame in range(24 * picture_seconds)]
    block, assets = scene(
        n_frames=len(frames),
        worst=[],
        playback=played(frames, frames) if video else None,
        findings=[Finding("sound_gap", "fault", [], GAP.text)],
    )
    return block, replace(assets, sounds=[SoundReview(*sides, SECONDS, (0, SECONDS), [GAP])])


def listening(show, made, **device):
    page = show(run_of({"a": made}), **device)
    page.evaluate(_EARS)
    expect(page.locator(".wave")).to_have_count(2)
    return page


def heard(page, least, most):
    """Wait for a pitch, and return it with the frame on show."""
    for _ in range(500):
        pitch, frame = page.evaluate("hear()")
        if least <= pitch <= most:
            return pitch, frame
        page.wait_for_timeout(20)
    pytest.fail(f"no pitch from {least} to {most} Hz was played")


@pytest.mark.parametrize("width", [360, 1200])
def test_both_waveforms_lie_under_the_timeline_with_the_fault_marked(show, width):
    page = listening(show, sounding(picture_seconds=3), viewport={"width": width, "height": 900})
    filled = "(path, x) => path.isPointInFill(new DOMPoint(x, 0.2))"
    for name, in_the_gap in (("blessed", True), ("today", False)):
        lane = page.get_by_role("img", name=f"{name}: waveform")
        whole, mark = lane.bounding_box(), lane.locator("i").bounding_box()
        shares = [(mark["x"] - whole["x"]) / whole["width"], mark["width"] / whole["width"]]
        assert shares == pytest.approx([2 / 4, 0.5 / 4], abs=0.01)
        assert [lane.locator("path").evaluate(filled, x) for x in (0.3, 0.55)] == [True, in_the_gap]
    expect(page.locator(".frame canvas")).to_have_count(1)
    assert page.evaluate("document.documentElement.scrollWidth") == width


def test_either_sound_plays_in_step_with_the_picture_and_stops_with_it(show):
    page = listening(show, sounding())
    page.locator(".remarks").get_by_role("button", name="drops out").click()
    expect(page.locator(".position")).to_contain_text("frame 36")
    page.keyboard.press("p")
    for start, next_choice in ((8000, "blessed"), (1000, "Mute")):
        moments = [heard(page, start + at, start + at + 900) for at in (2600, 2800, 3000)]
        lags = [abs((pitch - start) / 1000 - frame / 24) for pitch, frame in moments]
        assert min(lags) < 0.1
        page.get_by_role("button", name=next_choice, exact=True).click()
    heard(page, 0, 0)
    page.keyboard.press("a")
    heard(page, 1000, 2000)
    page.keyboard.press("p")
    page.wait_for_timeout(200)
    assert page.evaluate("hear()")[0] == 0


def test_the_sound_waits_for_a_picture_that_falls_behind(show):
    page = listening(show, sounding(waveform("today", 8000)))
    page.keyboard.press("p")
    heard(page, 9000, 11_000)
    page.evaluate("video.currentTime -= 0.8")
    moments = [heard(page, 8000 + at, 8900 + at) for at in (2600, 2800, 3000)]
    assert min(abs((pitch - 8000) / 1000 - frame / 24) for pitch, frame in moments) < 0.1


@pytest.mark.parametrize("video", [True, False])
def test_sound_plays_alone_where_there_is_no_picture(show, video):
    page = listening(show, sounding(picture_seconds=1, video=video))
    lanes = page.locator(".lanes")
    lanes.click(position={"x": 0.75 * lanes.bounding_box()["width"], "y": 5})
    page.get_by_role("button", name="Play sound alone").click()
    assert heard(page, 1, 20_000)[0] > 10_800
    expect(page.get_by_role("button", name="Play sound alone")).to_be_visible()


def test_a_missing_track_is_drawn_as_none_and_the_other_is_played(show):
    page = listening(show, sounding(Waveform("today", [], b"")))
    expect(page.get_by_role("img", name="today: no sound")).to_have_text("No sound")
    page.get_by_role("button", name="Play", exact=True).click()
    heard(page, 1000, 5000)


def test_sound_that_a_browser_cannot_decode_is_said_to_be_so(show):
    page = listening(show, sounding(Waveform("today", [b"\x10"], b"not WebM")))
    page.get_by_role("button", name="Play", exact=True).click()
    expect(page.locator(".listen")).to_contain_text("cannot play the sound")


def test_many_long_sounds_keep_their_waveforms_and_the_page_its_size(show, tmp_path):
    heavy = Waveform("today", [bytes(2000)] * 2, bytes(1_000_000))
    run = run_of(dict.fromkeys(map(str, range(30)), sounding(heavy, before=heavy, video=False)))
    write_page(tmp_path / "heavy.html", run)
    assert 2_000_000 < (tmp_path / "heavy.html").stat().st_size < 25_000_000
    page = show(run)
    expect(page.locator("#verdict")).to_contain_text("28 scenes without playable sound")
    page.locator("#scene-29").scroll_into_view_if_needed()
    expect(page.locator("#scene-29 .wave")).to_have_count(2)
    expect(page.locator("#scene-29")).to_contain_text("left out to keep the page small")


def test_a_diff_of_sound_alone_is_headed_so_and_has_its_waveforms(show):
    _, assets = sounding(picture_seconds=1)
    heard = {"sounds": assets.sounds, "sound": SoundReport("changed", [GAP])}
    page = show(DiffResult(("a", "b"), (24, 24), True, [], [], playback=assets.playback, **heard))
    expect(page.locator("h1")).to_have_text(
        "The sound changed, although all 24 frames are identical"
    )
    expect(page.locator(".wave")).to_have_count(2)
    expect(page.locator(".lane")).to_have_count(1)


def test_a_note_on_the_sound_has_a_lane_at_its_time(show):
    clipped = Finding("sound_clipped", "note", [], "It is clipped.", seconds=(0.25, 0.5))
    page = show(run_of({"a": scene(findings=[clipped])}))
    expect(page.get_by_role("img", name="Sound clipped: 6-11")).to_be_visible()
