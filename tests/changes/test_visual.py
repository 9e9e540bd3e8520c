import io

import numpy as np
import pytest
from PIL import Image, ImageFilter
from support import cli, write_frames, write_video
from visual_support import CHANGED, CHANGES, COUNT, frame, frames

import framegate

NOISES = {  # how each of the two sides is drawn and stored
    "anti-aliasing": ({}, {"fine": 9}),
    "grain": ({"grain": 4, "seed": 1}, {"grain": 4, "seed": 2}),
    "coding": ({"preset": "medium"}, {"preset": "fast"}),
}


def stored(path, pictures, preset=None, crf="20"):
    if preset:
        return write_video(path.with_suffix(".mp4"), pictures, preset=preset, crf=crf)
    return write_frames(path, pictures)


def diffed(folder, old, new, match="visual"):
    return framegate.diff(stored(folder / "old", old), stored(folder / "new", new), match=match)


def under_noise(folder, noise, change=None, match="visual"):
    sides = []
    for name, given, own in zip(("old", "new"), NOISES[noise], (None, change), strict=True):
        drawing = dict(given)
        preset = drawing.pop("preset", None)
        sides.append(stored(folder / name, frames(own, **drawing), preset))
    return framegate.diff(*sides, match=match)


@pytest.mark.parametrize("noise", NOISES)
def test_noise_passes_and_says_how_near_the_limit_it_came(tmp_path, noise):
    result = under_noise(tmp_path, noise)
    assert (result.outcome, result.changed_frames, result.differences) == ("pass", [], [])
    assert (
        result.noise.frames >= COUNT / 2 and 0.1 < result.noise.share < 1 and result.noise.peak > 8
    )
    assert f"{result.noise.share:.0%} of the limit" in result.problems[0].detail


@pytest.mark.parametrize("noise", NOISES)
def test_an_exact_diff_of_noise_says_so_and_names_the_setting(tmp_path, noise):
    result = under_noise(tmp_path, noise, match="exact")
    assert (result.outcome, [each.kind for each in result.differences]) == ("fail", ["noise"])
    assert 'match = "visual"' in result.problems[0].lines[0]


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("noise", NOISES)
def test_the_smallest_change_in_one_frame_fails_under_noise(tmp_path, noise, change):
    result = under_noise(tmp_path, noise, change)
    assert result.outcome == "fail" and CHANGED in result.changed_frames
    assert noise == "coding" or result.changed_frames == [CHANGED]
    assert result.differences and "noise" not in [each.kind for each in result.differences]


def test_only_the_change_is_named_and_not_the_noise_around_it(tmp_path):
    (only,) = under_noise(tmp_path, "anti-aliasing", "move").differences
    assert (only.kind, only.by, only.frames) == ("moved", (1, 0), (CHANGED, CHANGED))


def as_jpeg(pixels, quality):
    Image.fromarray(pixels).save(file := io.BytesIO(), "jpeg", quality=quality)
    return np.asarray(Image.open(file))


def blurred(pixels):
    return np.asarray(Image.fromarray(pixels).filter(ImageFilter.GaussianBlur(0.7)))


DAMAGE = {
    "a slight blur": lambda: list(map(blurred, frames())),
    "no anti-aliasing": lambda: frames(fine=1),
    "grain that was not there": lambda: frames(grain=4),
    "JPEG's ringing": lambda: [as_jpeg(each, 60) for each in frames()],
    "fewer levels": lambda: [each // 16 * 16 + 8 for each in frames()],
    "a frame more": lambda: [*frames(), frames()[-1]],
    "another size": lambda: [each[:-2] for each in frames()],
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_damage_to_the_whole_picture_cannot_pass_as_noise(tmp_path, damage):
    result = diffed(tmp_path, frames(), DAMAGE[damage]())
    assert result.outcome == "fail" and result.differences[0].kind != "noise"


def test_twice_the_grain_is_a_change(tmp_path):
    assert diffed(tmp_path, frames(grain=3), frames(grain=6, seed=1)).outcome == "fail"


def test_grain_that_would_hide_a_change_is_not_forgiven(tmp_path):
    assert diffed(tmp_path, frames(grain=18), frames(grain=18, seed=1)).outcome == "fail"


@pytest.mark.parametrize("deviation", [3, 6, 9])
def test_white_grain_over_a_large_picture_passes_by_no_chance(tmp_path, deviation):
    grain = np.random.default_rng(0).normal(128, deviation, (2, 1, 540, 960, 1))
    assert diffed(tmp_path, *grain.astype(np.uint8).repeat(3, axis=-1)).outcome == "pass"


def test_a_much_coarser_encode_is_a_change(tmp_path):
    videos = (stored(tmp_path / crf, frames(), "medium", crf) for crf in ("18", "36"))
    assert framegate.diff(*videos, match="visual").outcome == "fail"


def test_slow_motion_that_is_one_frame_late_fails(tmp_path):
    old, new = (
        [frame(at, change, pace=0.25, fine=8) for at in range(COUNT)] for change in (None, "late")
    )
    assert diffed(tmp_path, old[:1], new[:1]).outcome == "pass"
    assert diffed(tmp_path, old, new).outcome == "fail"


def test_thin_strokes_of_another_colour_fail_in_a_lossy_video(tmp_path):
    def curve(colour):
        y, x = np.mgrid[:112, :192]
        cover = (1.5 - abs(y - 56 - 30 * np.sin(x / 40))).clip(0, 1)[..., None]
        plot = (255 + cover * np.subtract(colour, 255)).astype(np.uint8)
        return [np.vstack([plot, *frames()[:4]])] * 3

    old = stored(tmp_path / "old", curve((31, 119, 180)), "medium")
    new = stored(tmp_path / "new", curve((31, 159, 140)), "fast")
    assert framegate.diff(old, new, match="visual").outcome == "fail"


def test_a_change_of_alpha_alone_fails(tmp_path):
    old = np.zeros((64, 64, 4), np.uint8)
    old[8:56, 8:56, 3] = 128
    new = old.copy()
    new[8:56, 8:56, 3] = 136
    assert diffed(tmp_path, [old], [new]).outcome == "fail"
    assert diffed(tmp_path, [old], [old + (old > 0)]).outcome == "pass"


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("shape", [(1, 1), (3, 70), (70, 5), (33, 33)])
def test_pictures_of_any_size_are_judged_up_to_their_last_pixel(tmp_path, shape):
    old = np.full((*shape, 3), 90, np.uint8)
    new = old.copy()
    new[-1, -1] = 250
    assert diffed(tmp_path, [old], [old + 1]).outcome == "pass"
    assert diffed(tmp_path, [old], [new]).outcome == "fail"


def test_the_command_line_takes_the_match_and_refuses_an_unknown_one(tmp_path):
    write_frames(tmp_path / "a", frames())
    write_frames(tmp_path / "b", frames(fine=9))
    passed = cli("diff", "a", "b", "--match", "visual", cwd=tmp_path)
    assert passed.status == 0 and "of the limit" in passed.out
    refused = cli("diff", "a", "b", "--match", "fuzzy", cwd=tmp_path)
    assert refused.status == 2 and '"exact" or "visual"' in refused.err


def test_a_small_thing_that_moves_a_pixel_is_seen_by_its_fit(tmp_path):
    old = np.full((64, 64, 3), 100, np.uint8)
    old[14:46, 18:46] = 124
    assert diffed(tmp_path, [old], [np.roll(old, 1, axis=1)]).outcome == "fail"


def test_a_lossy_video_may_have_a_faint_speck_but_not_a_faint_line(tmp_path):
    def with_a_mark(length):
        pixels = frame(0).copy()
        pixels[92, 80 : 80 + length] += 40
        pixels[104:] = 255 * (np.arange(192) % 8 < 4)[:, None]  # detail, beside which it is slight
        return stored(tmp_path / str(length), [pixels] * 2, "medium", "10")

    plain, speck, line = map(with_a_mark, (0, 4, 52))
    assert [framegate.diff(plain, each, match="visual").outcome for each in (speck, line)] == [
        "pass",
        "fail",
    ]
