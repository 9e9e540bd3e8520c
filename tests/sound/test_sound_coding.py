"""At a low bit rate, a small fault is still told from what the codec itself does."""

import numpy as np
import pytest
from sound_art import RATE, coloured
from sound_support import between, kinds, later, tune, write

SECONDS = 3
T = np.arange(SECONDS * RATE)[:, None] / RATE


def during(start, end):
    return (start <= T) & (end > T)


def tone(hertz, start=0.3, end=2.6):
    return 0.3 * np.sin(2 * np.pi * hertz * T) * during(start, end) * [1, 0.5]


def noise(slope, seconds=SECONDS):
    return 0.05 * coloured(np.random.default_rng(1), seconds * RATE, slope)


def clipped(mix, start, end):
    """Flatten the peaks of a passage, and keep its level."""
    changed = mix.copy()
    piece = changed[int(start * RATE) : int(end * RATE)]
    flat = piece.clip(*np.array([-0.15, 0.15]) * abs(piece).max())
    piece[:] = flat * piece.std() / flat.std()
    return changed


@pytest.fixture
def named(tmp_path):
    def named(mix, changed, codec="aac", bits=64_000):
        today = write(tmp_path / "today.mka", changed, codec=codec, bits=bits)
        return between(write(tmp_path / "mix.wav", mix), today)

    return named


@pytest.mark.parametrize("kind", ["music", "cues", "tones"])
@pytest.mark.parametrize("by", [-0.5, 0.5])
def test_half_a_decibel_is_measured_through_coarse_coding(named, kind, by):
    mix = tune(kind, seconds=SECONDS)
    (found,) = named(mix, mix * 10 ** (by / 20))
    assert (found.kind, found.by) == ("sound_gain", pytest.approx(by, abs=0.15))


def test_roughly_coded_moments_do_not_set_the_level(named):
    mix = noise(1)
    rough = mix * (1 + 0.13 * during(0.8, 3)) + 0.2 * mix[::-1] * during(0.8, 3)
    assert named(mix, rough, "flac") == []


def test_noise_may_lose_about_as_much_level_as_coding_adds_error(named):
    mix = noise(0)
    assert named(mix, (mix + 0.2 * mix[::-1]) * 10 ** (-0.55 / 20), "ac3", 448_000) == []


def test_a_steady_tone_may_sag_at_a_low_bit_rate_only(named):
    mix = tone(440)
    sagging = mix * (1 - 0.22 * during(1, 1.8))
    assert named(mix, sagging, bits=96_000) == []
    assert kinds(named(mix, sagging, bits=192_000)) == ["sound_gain"]


def test_the_echo_that_a_coarse_codec_left_after_a_tone_is_not_missed(tmp_path):
    echoing = tone(440) + tone(440, 2.6, 2.616) / 2
    old = write(tmp_path / "old.mka", echoing, codec="aac", bits=96_000)
    assert between(old, write(tmp_path / "new.wav", tone(440))) == []


def test_a_dip_of_ten_decibels_for_one_frame_is_no_gap(named):
    mix = tone(1000)
    assert "sound_gap" not in kinds(named(mix, mix * (1 - 0.72 * during(1.5, 1.52)), "flac"))
    assert kinds(named(mix, mix * ~during(1.5, 1.52))) == ["sound_gap"]


def test_a_codec_that_cuts_off_the_treble_changes_no_tone(named):
    hiss = noise(-0.5)
    assert named(hiss, hiss, "ac3") == []


@pytest.mark.parametrize("mix", [noise(0), noise(2), tone(2000)], ids=["hiss", "rumble", "tone"])
def test_brief_distortion_is_found_and_is_no_gap(named, mix):
    (found,) = named(mix, clipped(mix, 1, 1.5), "libmp3lame", 128_000)
    assert (found.kind, found.seconds) == ("sound_differs", pytest.approx((1, 1.5), abs=0.2))


def test_distortion_that_was_mended_differs_too(named):
    mix = noise(0.5)
    assert kinds(named(clipped(mix, 1, 1.5), mix, "libmp3lame", 128_000)) == ["sound_differs"]


def test_one_loud_distorted_cue_is_no_fault_of_the_channels(named):
    mix = (tone(700, 0.3, 0.7) + sum(tone(900, at, at + 0.2) for at in (1, 1.5, 2)) / 8) * [1, 0.5]
    assert kinds(named(mix, clipped(mix, 0.2, 0.8), bits=192_000)) == ["sound_differs"]


def test_a_click_as_faint_as_those_of_starved_aac_counts_only_at_a_higher_rate(named):
    mix = tone(440, 0, 3)
    clicking = mix + noise(0) * during(1.5, 1.52) / 2.5
    assert named(mix, clicking, bits=96_000) == []
    assert kinds(named(mix, clicking, bits=192_000)) == ["sound_differs"]


def test_a_faint_hiss_beside_a_loud_tone_is_found(named):
    mix = tone(440, 0, 3)
    (found,) = named(mix, mix + noise(0) * during(1.5, 1.6) / 3, "libmp3lame")
    assert (found.kind, found.seconds[0]) == ("sound_differs", pytest.approx(1.5, abs=0.05))


@pytest.mark.parametrize("kind", ["music", "cues", "tones", "noise"])
@pytest.mark.parametrize("by", [5, 200])
def test_one_late_channel_is_a_fault_of_the_channels(named, kind, by):
    mix = tune(kind, seconds=SECONDS)
    skewed = np.stack([mix[:, 0], later(mix, by)[:, 1]], axis=1)
    (found,) = named(mix, skewed, bits=160_000)
    assert found.kind == "sound_channels"
    assert found.text == f"The right channel is {by} ms late against the rest of the sound."


def test_a_repeated_tail_of_steady_noise_is_no_drift(named):
    mix = noise(0, seconds=6)
    longer = np.concatenate([mix, mix[-RATE // 2 :]])
    assert kinds(named(mix, longer, bits=256_000)) == ["sound_differs"]


def test_a_chord_that_is_cut_short_is_a_gap(named):
    mix = (tone(220) + tone(440) + tone(1000)) / 2
    (found,) = named(mix, mix * during(0, 2), "libopus", 192_000)
    assert (found.kind, found.seconds[0]) == ("sound_gap", pytest.approx(2, abs=0.05))
