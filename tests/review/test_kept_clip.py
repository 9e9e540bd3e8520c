"""A bless keeps every frame, so that a fresh clone can name and show any change."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from baseline_art import frames_of
from support import SLIDE, edit, write_project

import framegate
from framegate.golden import Capture, GoldenError, bless_scene
from framegate.media.locations import open_clip
from framegate.pixels.canonical import canonical

FLAT = frames_of("flat", (160, 90), 24)
SPOT = (
    "    if 3 <= index <= 4 and fault == 'spot':\n        frame[2:10, 50:60] = 0\n    return frame"
)


def kept(root, frames, keep_mb):
    bless_scene(Capture.of("clip", frames), reason="first look", root=root, keep_mb=keep_mb)
    record = json.loads((root / "goldens/clip/bless-python.json").read_text())
    if "clip" not in record:
        assert not list(root.glob("goldens/clip/*.mkv"))
        return None, None
    assert (root / "goldens/clip/clip-python.mkv").stat().st_size <= keep_mb * 1e6
    clip = open_clip("goldens/clip/clip-python.mkv", root)
    return record["clip"]["lossless"], [canonical(frame.load()) for frame in clip.frames()]


def fading(frames):
    return frames[:3] + [np.dstack([each, each[..., 0]]) for each in frames[3:]]


KINDS = {
    "opaque": FLAT,
    "odd": [each[:89, :159] for each in FLAT],
    "alpha from frame 3": fading(FLAT),
    "16 bits": [each.astype(np.uint16) * 250 for each in FLAT],
    "16 bits and alpha": [each.astype(np.uint16) * 250 for each in fading(FLAT)],
}


@pytest.mark.parametrize("kind", KINDS)
def test_a_clip_that_fits_is_kept_exactly(tmp_path, kind):
    lossless, frames = kept(tmp_path, KINDS[kind], 1)
    assert lossless and len(frames) == 24
    assert all(map(np.array_equal, frames, map(canonical, KINDS[kind]), strict=True))


@pytest.mark.parametrize("kind", ["opaque", "odd", "alpha from frame 3"])
def test_a_clip_that_does_not_fit_is_kept_as_well_as_it_can_be(tmp_path, kind):
    lossless, frames = kept(tmp_path, KINDS[kind], 0.012)
    assert lossless is False and frames[-1].shape == KINDS[kind][-1].shape
    assert np.abs(frames[-1].astype(int) - KINDS[kind][-1]).mean() < 4


def test_a_larger_budget_buys_a_better_copy(tmp_path):
    grain = frames_of("grain", (160, 90), 24)
    errors = [
        np.abs(np.subtract(kept(tmp_path / str(budget), grain, budget)[1], grain, dtype=int)).mean()
        for budget in (0.01, 0.2)
    ]
    assert errors[1] < 0.8 * errors[0]


def test_grain_that_fools_the_first_estimates_still_gets_a_good_copy(tmp_path):
    chance = np.random.default_rng(0)
    frames = [
        (each * 0.9 + 10 + chance.normal(0, 2, each.shape)).astype("u1")
        for each in frames_of("flat", (640, 360), 24)
    ]
    kept(tmp_path, frames, 0.1)
    assert (tmp_path / "goldens/clip/clip-python.mkv").stat().st_size > 10_000


@pytest.mark.parametrize("keep_mb", [0, 0.0005])
def test_no_clip_is_kept_without_room_for_one(tmp_path, keep_mb):
    assert kept(tmp_path, FLAT, keep_mb) == (None, None)


def test_a_clip_of_two_depths_is_not_called_lossless(tmp_path):
    assert kept(tmp_path, FLAT[:2] + KINDS["16 bits"][2:], 1)[0] is False


@pytest.fixture
def spotted(tmp_path, monkeypatch):
    def blessed_then_changed(keys=""):
        root = write_project(tmp_path, SLIDE + keys)
        edit(root / "scene.py", "    return frame", SPOT)
        framegate.bless(root=root, reason="first look")
        shutil.rmtree(root / ".framegate")
        monkeypatch.setenv("FAULT", "spot")
        return root

    return blessed_then_changed


@pytest.mark.parametrize(("keys", "approximate"), [("", False), ("keep_mb = 0.005", True)])
def test_a_change_between_the_pins_is_named_and_shown_on_a_fresh_clone(spotted, keys, approximate):
    result = framegate.check(root=spotted(keys))
    [difference] = result.run.row.scenes["slide"].provenance.golden.differences
    assert (difference.kind, difference.frames) == ("appeared", (3, 4))
    assert result.problems[0].detail.startswith(difference.text)
    assert ("may not be named" in result.problems[0].detail) is approximate
    assets = result.run.assets["slide"]
    [picture] = assets.changed
    assert (bool(picture.before), picture.approximate) == (True, approximate)
    assert assets.playback.approximate is approximate


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (None, "is missing"),
        (b"\x1a\x45\xdf\xa3", "is not the clip that was blessed"),
        (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
    ],
)
def test_a_damaged_clip_changes_no_verdict_and_a_bless_mends_it(
    spotted, monkeypatch, content, words
):
    root = spotted()
    clip = root / "goldens/slide/clip-python.mkv"
    clip.unlink() if content is None else clip.write_bytes(content)
    result = framegate.check(root=root)
    assert (result.outcome, result.problems[0].frames) == ("fail", [3, 4])
    assert words in result.problems[0].detail
    monkeypatch.delenv("FAULT")
    assert framegate.check(root=root).outcome == "pass"
    assert framegate.bless(root=root, reason="mend").scenes["slide"].state == "changed"


def test_the_cache_gives_exact_frames_where_no_clip_is_kept(tmp_path, monkeypatch):
    root = write_project(tmp_path, SLIDE + "keep_mb = 0")
    framegate.bless(root=root, reason="first look")
    monkeypatch.setenv("FAULT", "swap")
    golden = framegate.check(root=root).run.row.scenes["slide"].provenance.golden
    assert [each.kind for each in golden.differences] == ["reordered"]


def test_default_pins_fall_on_frames_that_show_something(tmp_path):
    dark = [np.full_like(FLAT[0], shade) for shade in range(9)]
    frames = [*dark[:3], *FLAT[:6], *dark[3:6], *FLAT[6:12], *dark[6:]]
    bless_scene(Capture.of("clip", frames), reason="first look", root=tmp_path)
    pictures = list(map(framegate.read_image, tmp_path.glob("goldens/clip/*.png")))
    assert len(pictures) == 3 and all(picture.max() > 100 for picture in pictures)


def test_a_render_that_is_too_large_to_keep_still_fails_with_pictures(spotted, monkeypatch):
    root = spotted()
    monkeypatch.setattr("framegate.pipeline.render._MOST_BYTES_KEPT", 1)
    result = framegate.check(root=root)
    assert (result.outcome, result.proposal) == ("fail", None)
    assert "too large to keep" in result.problems[0].detail
    assert [each.index for each in result.run.assets["slide"].changed] == [3, 4]


def test_a_frame_that_is_overwritten_during_a_bless_is_not_blessed(tmp_path):
    capture = Capture.of("clip", FLAT)
    with pytest.raises(GoldenError, match="overwritten"):
        bless_scene(replace(capture, digests=capture.digests[::-1]), reason="look", root=tmp_path)
