"""A check holds the delivered file to the bless."""

import json
import shutil

import av
import numpy as np
import pytest
from baseline_art import frames_of
from delivery_support import COUNT, SIZE, TABLE, Film, blurred, each, halved
from PIL import Image
from support import edit, files_under, write_frames, write_video

import framegate
from framegate.golden import GoldenError


@pytest.fixture
def film(tmp_path):
    return Film(tmp_path).bless()


def state(film):
    return film.check(), film.scene.provenance.delivery.state


@each
def marked(frame):
    frame = frame.copy()
    frame[16:32, 144:160] = frame[16:32, 144:160].clip(14) - 14
    return frame


def test_the_same_file_and_other_threads_pass_and_a_better_one_says_so(film):
    assert state(film) == ("pass", "unchanged")
    assert state(film.make(threads=4)) == ("pass", "within_margin")
    assert state(film.make(crf=0)) == ("pass", "better")
    assert "a bless would keep the gain" in film.said


@pytest.mark.parametrize("art", ["flat", "grain"])
def test_a_crf_that_is_higher_by_three_fails_with_the_setting(tmp_path, art):
    film = Film(tmp_path, art=art).bless()
    assert state(film.make(crf=26)) == ("fail", "worse")
    assert "crf 23 → 26" in film.said


def test_a_blur_fails_after_a_blessed_change_of_picture(film):
    assert film.make(radius=33).bless().check() == "pass"
    assert state(film.make(radius=33, shown=blurred)) == ("fail", "worse")


def test_a_faint_mark_on_a_soft_picture_fails_with_its_place(tmp_path):
    film = Film(tmp_path, 'accept = ["clip_frozen"]', "soft", crf=14).bless()
    late = lambda frames: frames[:8] + marked(frames[8:9]) + frames[9:]  # noqa: E731
    assert film.make(crf=14, shown=late).check() == "fail"
    [problem] = [each for each in film.result.problems if each.outcome == "fail"]
    x, y, width, height = problem.box
    assert (x <= 150 < x + width, y <= 24 < y + height, width < 64, 8 in problem.frames) == (
        True,
    ) * 4


def test_small_losses_do_not_add_up_through_blesses(tmp_path):
    film = Film(tmp_path, art="text", crf=20).bless()
    before = files_under(film.root / "goldens")
    assert state(film.make(crf=20.5)) == ("pass", "within_margin")
    assert (film.bless().blessed.state, files_under(film.root / "goldens")) == ("unchanged", before)


def test_a_worse_video_is_blessed_only_when_allowed_and_the_record_says_so(film):
    before = files_under(film.root / "goldens")
    with pytest.raises(GoldenError, match=r"dB worse .*crf 23 → 34.*--allow-worse"):
        film.make(crf=34).bless()
    assert files_under(film.root / "goldens") == before
    assert "dB worse" in film.bless(allow_worse=True).blessed.accepts[0]
    record = json.loads((film.root / "goldens/film/bless-frames.json").read_text("utf-8"))
    assert "crf 23 → 34" in record["delivery"]["allowed_worse"][0]
    assert film.check() == "pass"


@pytest.mark.parametrize(
    ("codec", "good", "bad", "words"),
    [
        ("vp9", {"radius": 33}, {"radius": 33, "crf": 55}, "that did not change"),
        ("x264", {"seed": 1}, {"seed": 1, "crf": 25}, "more coarsely"),
        ("x264", {"seed": 1}, {"seed": 1, "shown": blurred}, "allowing for the changed picture"),
    ],
)
def test_a_new_picture_brings_no_worse_encode_with_it(tmp_path, codec, good, bad, words):
    film = Film(tmp_path, codec=codec).bless()
    with pytest.raises(GoldenError, match=words):
        film.make(codec, **bad).bless()
    assert film.check() == "fail" and "--allow-worse" in film.result.comparison.next_command
    assert film.make(codec, **good).bless().check() == "pass"


def test_a_new_build_brings_no_worse_encode_with_it(film):
    film.configure('toolchain = ["{python}", "-c", "print(2)"]')
    assert film.check() == "pass" and "The pixels are the same." in film.said
    assert film.make(crf=34).check() == "fail"
    with pytest.raises(GoldenError, match="--allow-worse"):
        film.bless()
    assert film.make(radius=33).check() == "inconclusive"
    assert film.scene.provenance.golden.differences


def test_a_fault_is_not_blessed_unless_the_scene_accepts_it(tmp_path):
    film = Film(tmp_path, shown=lambda frames: frames[:-1])
    with pytest.raises(GoldenError, match=r'accept = \["frame_missing"\]'):
        film.bless(allow_worse=True)


@pytest.mark.parametrize(
    ("making", "words"),
    [
        ({"transfer": 13}, "transfer curve changed from bt709 to srgb"),
        ({"codec": "x265", "crf": 15}, "h264 to hevc"),
    ],
)
def test_another_form_fails_until_it_is_blessed(film, making, words):
    assert state(film.make(**making)) == ("fail", "changed") and words in film.said
    assert words in " ".join(film.bless().blessed.accepts)
    assert film.check() == "pass"


def remux(path, *, audio=False, last_ticks=None):
    copy = path.with_name("copy" + path.suffix)
    with av.open(path) as source, av.open(copy, "w") as target:
        stream = target.add_stream_from_template(source.streams.video[0])
        sound = target.add_stream("aac", 48000, layout="mono") if audio else None
        packets = [packet for packet in source.demux(video=0) if packet.size]
        for packet in packets:
            packet.stream = stream
            packet.duration = (
                last_ticks if last_ticks and packet is packets[-1] else packet.duration
            )
            target.mux(packet)
        if sound:
            silence = av.AudioFrame.from_ndarray(np.zeros((1, 24000), "f4"), "fltp", "mono")
            silence.sample_rate, silence.pts = 48000, 0
            target.mux([*sound.encode(silence), *sound.encode(None)])
    copy.replace(path)


def test_a_lost_track_fails_though_the_packets_are_the_blessed_ones(tmp_path):
    film = Film(tmp_path)
    remux(tmp_path / "film.mp4", audio=True)
    film.bless()
    assert film.make().check() == "fail" and "there is no track" in film.said


def test_a_longer_hold_at_the_end_fails(tmp_path):
    film = Film(tmp_path, codec="vp9").bless()
    remux(tmp_path / "film.webm", last_ticks=2000)
    assert film.check() == "fail"


def with_alpha(root, pix_fmt, alpha=lambda plane: plane):
    frames = [np.dstack([each, each[..., 0] // 2 + 100]) for each in frames_of("flat", SIZE, COUNT)]
    write_frames(root / "frames", frames)
    with av.open(root / "film.mov", "w") as file:
        stream = file.add_stream("qtrle", 24, width=SIZE[0], height=SIZE[1], pix_fmt=pix_fmt)
        for frame in frames:
            shown = np.dstack([frame[..., :3], alpha(frame[..., 3])])
            if pix_fmt == "rgb24":
                shown[..., :3] = frame[..., :3] * (frame[..., 3:] / 255) + 0.5
            file.mux(stream.encode(av.VideoFrame.from_ndarray(shown, "rgba")))


def test_a_lost_or_coarser_alpha_channel_is_worse(tmp_path):
    film = Film(tmp_path)
    (tmp_path / "film.mp4").unlink()
    with_alpha(tmp_path, "argb")
    assert film.bless().check() == "pass"
    with_alpha(tmp_path, "argb", lambda plane: plane // 4 * 4 + 2)
    assert state(film) == ("fail", "worse")
    with_alpha(tmp_path, "rgb24")
    assert state(film) == ("fail", "worse") and "lost its alpha" in film.said


def ticking(seed):
    def drawn(frames):
        frames, chance = [frame.copy() for frame in frames], np.random.default_rng(seed)
        for frame in frames:
            frame[:16, 160:] = chance.integers(0, 256, (16, 32, 3))
        return frames

    return drawn


def test_an_ignored_region_is_left_out_of_the_video_and_nothing_else_is(tmp_path):
    film = Film(tmp_path, "ignore = [[160, 0, 32, 16]]", drawn=ticking(0)).bless()
    assert [film.make(drawn=ticking(seed)).check() for seed in (1, 2)] == ["pass"] * 2
    assert film.scene.metrics["worst_region_error"].value < 15
    assert film.make(drawn=ticking(3), shown=blurred).check() == "fail"


def misread(frames):
    """Return frames whose BT.709 planes are the BT.601 planes of these."""
    weights = [
        np.array(
            [
                [r, 1 - r - b, b],
                np.array([-r, r + b - 1, 1 - b]) / (2 - 2 * b),
                np.array([1 - r, r + b - 1, -b]) / (2 - 2 * r),
            ]
        )
        for r, b in ((0.299, 0.114), (0.2126, 0.0722))
    ]
    matrix = np.linalg.inv(weights[1]) @ weights[0]
    return [(frame @ matrix.T + 0.5).clip(0, 255).astype("u1") for frame in frames]


@each
def vivid(frame):
    frame = frame.copy()
    frame[30:50, 140:190] = (200, 30, 40)
    frame[55:75, 140:190] = (40, 170, 60)
    return frame


ACCEPTED = {
    "size_mismatch": halved,
    "frame_missing": lambda frames: frames[:3] + frames[4:],
    "frame_extra": lambda frames: frames[:3] + frames[2:],
    "frame_mismatch": lambda frames: [frames[0] * 0, *frames[1:]],
    "matrix_mismatch": misread,
}


@pytest.mark.parametrize("kind", ACCEPTED)
def test_an_accepted_fault_waives_nothing_else(tmp_path, kind):
    making = {"codec": "vp9", "drawn": vivid, "shown": ACCEPTED[kind]}  # VP9 states no CRF
    film = Film(tmp_path, f'accept = ["{kind}"]', crf=10, **making).bless()
    assert film.check() == "pass"
    assert [each.kind for each in film.scene.findings if each.accepted] == [kind]
    assert state(film.make(crf=40, **making)) == ("fail", "worse")


def test_an_accepted_fault_must_stay_where_it_was_blessed(tmp_path):
    film = Film(tmp_path, 'accept = ["frame_missing"]', shown=ACCEPTED["frame_missing"]).bless()
    assert film.make(shown=lambda frames: frames[:8] + frames[9:]).check() == "fail"
    assert "frame_missing in frame 8 is not where it was blessed" in film.said
    assert film.make().check() == "fail" and "that was blessed is gone" in film.said


def test_an_accepted_size_does_not_let_two_black_frames_pass(tmp_path):
    film = Film(tmp_path, 'accept = ["size_mismatch"]', shown=halved).bless()
    assert (
        film.make(shown=lambda frames: [each * 0 for each in halved(frames[:2])]).check() == "fail"
    )
    assert "has 2 pictures" in film.said


def test_adding_or_removing_the_video_takes_a_bless(film):
    assert film.configure("", TABLE.replace('video = "film.*"\n', "")).check() == "fail"
    assert film.bless().check() == "pass"
    assert film.configure("").check() == "inconclusive"
    assert film.bless().check() == "pass"


def test_a_scene_that_pins_nothing_still_has_its_video_judged(tmp_path):
    film = Film(tmp_path, 'pin = []\naccept = ["golden_frames_undeclared"]')
    assert film.check() == "inconclusive"
    assert [film.bless().check(), film.make(radius=33).check()] == ["pass", "pass"]
    assert film.make(radius=33, shown=blurred).check() == "fail"


def write_gif(path, delays):
    first, *rest = map(Image.fromarray, frames_of("flat", SIZE, COUNT))
    first.save(path, save_all=True, append_images=rest, duration=delays)


def test_a_gif_that_serves_as_the_frames_keeps_its_timing(tmp_path):
    film = Film(tmp_path).configure("", '[scenes.film]\nframes = "clip.gif"\n')
    write_gif(tmp_path / "clip.gif", [40] * COUNT)
    assert film.bless().check() == "pass"
    for frozen, words in ((5, "shows picture 6 at 2.200 s"), (COUNT - 1, "ends at 2.440 s")):
        write_gif(
            tmp_path / "clip.gif", [2000 if index == frozen else 40 for index in range(COUNT)]
        )
        assert film.check() == "fail" and words in film.said


def test_a_source_keeps_its_timing_in_another_container(tmp_path):
    film = Film(tmp_path).configure("", '[scenes.film]\nframes = "source.*"\n')
    frames = frames_of("flat", (64, 36), 90)
    write_video(tmp_path / "source.mkv", frames, "libx264rgb", "rgb24", "30000/1001", qp="0")
    film.bless()
    record = json.loads((tmp_path / "goldens/film/bless-frames.json").read_text())
    assert len(record["timing"]["times"]) == 2
    (tmp_path / "source.mkv").unlink()
    write_video(tmp_path / "source.mp4", frames, "libx264rgb", "rgb24", "30000/1001", qp="0")
    assert film.check() == "pass"


def test_a_lossy_video_that_is_its_own_source_keeps_its_form(tmp_path):
    film = Film(tmp_path).configure("", '[scenes.film]\nframes = "film.mp4"\n').bless()
    assert film.make(transfer=13).check() == "fail" and "transfer curve" in film.said


@pytest.mark.parametrize("codec", ["x264", "vp9"])
def test_the_exam_damages_the_scenes_own_video_and_the_check_catches_it(tmp_path, codec):
    levers = [name for name, lever in framegate.mutations.LEVERS.items() if lever.delivery]
    result = framegate.exam(levers, root=Film(tmp_path, codec=codec).bless().root)
    assert [lever.outcome for lever in result.levers.values()] == ["caught"] * 6


def test_the_exam_misses_a_worse_video_when_quality_goes_unjudged(film, monkeypatch):
    monkeypatch.setattr("framegate.golden.quality.Weighing.losses", lambda _self: [])
    monkeypatch.setattr("framegate.levers.delivery._COARSE_CRF", "32")
    result = framegate.exam(["worse_video", "worse_video_after_bless"], root=film.root)
    assert [lever.outcome for lever in result.levers.values()] == ["missed"] * 2


def test_two_rows_are_compared_with_each_other_and_not_with_the_bless(film):
    rows = [framegate.run(root=film.make(crf=34).root) for _ in range(2)]
    assert [each.outcome for each in rows] == ["fail"] * 2
    assert framegate.compare.compare(rows[0].row, rows[1].row).outcome == "pass"


@pytest.mark.parametrize(
    "damage",
    [('"period": 2', '"period": 0'), ('"cell_errors": [\n    "', '"cell_errors": [\n    "x ')],
)
def test_a_damaged_record_of_the_video_is_never_a_pass(film, damage):
    edit(film.root / "goldens/film/bless-frames.json", *damage)
    assert film.check() == "inconclusive" and "unreadable" in film.said


def test_a_fault_is_reported_without_the_losses_that_follow_from_it(film):
    assert state(film.make(shown=ACCEPTED["frame_missing"])) == ("fail", "faulty")
    assert film.scene.provenance.delivery.changes == []


def test_a_loss_in_one_plane_is_not_hidden_by_the_error_of_the_others(film):
    path = film.root / "goldens/film/bless-frames.json"
    record = json.loads(path.read_text("utf-8"))
    record["delivery"]["quality"]["planes"]["colour"] /= 3
    path.write_text(json.dumps(record), "utf-8")
    assert state(film) == ("fail", "worse") and "the video's colour is" in film.said


def test_a_lossless_source_keeps_its_pixel_aspect(tmp_path):
    film = Film(tmp_path).configure("", '[scenes.film]\nframes = "source.mkv"\n')
    frames, source = frames_of("flat", SIZE, COUNT), tmp_path / "source.mkv"
    write_video(source, frames, "libx264rgb", "rgb24", qp="0")
    film.bless()
    write_video(source, frames, "libx264rgb", "rgb24", qp="0", **{"x264-params": "sar=2/1"})
    assert film.check() == "fail" and "pixel aspect is 2 instead of 1" in film.said


def test_older_goldens_do_not_vouch_for_an_unsteady_source(tmp_path):
    film = Film(tmp_path).configure("fps = 25", '[scenes.film]\nframes = "clip.gif"\n')
    write_gif(tmp_path / "clip.gif", [40] * COUNT)
    path = film.bless().root / "goldens/film/bless-frames.json"
    record = json.loads(path.read_text("utf-8"))
    del record["timing"]
    path.write_text(json.dumps(record), "utf-8")
    assert film.check() == "pass"
    write_gif(tmp_path / "clip.gif", [40] * (COUNT - 1) + [2000])
    assert film.check() == "inconclusive" and "did not record the frames' timing" in film.said
    assert film.bless().check() == "pass"


def test_a_gif_that_merges_its_holds_is_judged_in_every_frame(tmp_path):
    def deliver(seed, colours=256):
        drawn = frames_of("flat", SIZE, 4, seed)
        shutil.rmtree(tmp_path / "frames")
        write_frames(tmp_path / "frames", frames := [each for each in drawn for _ in range(6)])
        first, *rest = (Image.fromarray(each).quantize(colours) for each in frames)
        first.save(tmp_path / "film.gif", save_all=True, append_images=rest, duration=40)
        return film

    film = Film(tmp_path).configure("", TABLE.replace("24", "25"))
    (tmp_path / "film.mp4").unlink()
    assert deliver(0).bless().check() == "pass"
    record = json.loads((tmp_path / "goldens/film/bless-frames.json").read_text("utf-8"))
    assert record["delivery"]["db_behind_own_encode"] < 0
    assert deliver(0, colours=8).check() == "fail"
    assert deliver(1).bless().check() == "pass"
