"""Each cause gets its name, its size and its time, and its effects get none."""

import numpy as np
import pytest
from sound_art import RATE
from sound_support import between, kinds, later, tune, write

SECONDS = 3
T = np.arange(SECONDS * RATE)[:, None] / RATE


def during(start, end):
    return (start <= T) & (end > T)


def stretched(mix, milliseconds):
    return np.fft.irfft(np.fft.rfft(mix, axis=0), len(mix) + milliseconds * RATE // 1000, axis=0)


def with_inserted(mix, piece, *seconds):
    for at in sorted(seconds, reverse=True):
        mix = np.concatenate([mix[: int(at * RATE)], piece, mix[int(at * RATE) :]])
    return mix


@pytest.fixture
def named(tmp_path):
    def named(mix, changed, codec="aac"):
        today = write(tmp_path / "today.mka", changed, codec=codec)
        return between(write(tmp_path / "mix.wav", mix), today)

    return named


@pytest.mark.parametrize("kind", ["music", "cues", "tones", "noise"])
class TestOnEachKindOfSound:
    @pytest.mark.parametrize("codec", ["aac", "libopus", "libmp3lame"])
    def test_a_correct_encode_passes(self, named, kind, codec):
        mix = tune(kind, seconds=SECONDS)
        assert named(mix, mix, codec) == []

    @pytest.mark.parametrize("by", [5, -200])
    def test_an_offset_is_measured_to_a_millisecond(self, named, kind, by):
        mix = tune(kind, seconds=SECONDS)
        (found,) = named(mix, later(mix, by))
        assert (found.kind, found.by) == ("sound_offset", pytest.approx(by, abs=1))
        assert ("will notice" in found.text) == (by == -200)

    def test_half_a_decibel_is_a_gain(self, named, kind):
        mix = tune(kind, seconds=SECONDS)
        (found,) = named(mix, mix * 10 ** (-0.5 / 20), "libopus")
        assert (found.kind, found.by) == ("sound_gain", pytest.approx(-0.5, abs=0.15))

    def test_a_slower_sound_drifts(self, named, kind):
        mix = tune(kind, seconds=SECONDS)
        assert kinds(named(mix, stretched(mix, 35))) == ["sound_drift"]


@pytest.mark.parametrize(
    ("matrix", "words"),
    [
        ([[0, 1], [1, 0]], "The left and right channels are swapped."),
        ([[1, 0], [0, 0]], "The right channel is silent."),
        ([[0.5, 0.5], [0.5, 0.5]], "The channels are folded to mono."),
        ([[1, 0], [0, -1]], "The right channel is inverted."),
        ([[-1, 0], [0, -1]], "The sound is inverted."),
        ([[0.5, 0], [0, 1]], "The left channel is 6.0 dB quieter."),
    ],
)
def test_a_fault_of_the_channels_is_told_in_words(named, matrix, words):
    mix = tune(seconds=SECONDS)
    assert [each.text for each in named(mix, mix @ matrix, "flac")] == [words]


LOCAL = {
    "a gap of 20 ms": (lambda mix: mix * ~during(1.5, 1.52), "sound_gap", 1.5),
    "an early end": (lambda mix: mix[: int(2.9 * RATE)], "sound_gap", 2.9),
    "a softer passage": (lambda mix: mix * (1 - during(1, 2) / 3), "sound_gain", 1),
    "a click": (lambda mix: mix + 0.5 * during(2, 2.0005), "sound_differs", 2),
    "a stray cue": (lambda mix: mix + 0.05 * during(1, 1.3) * np.sin(9000 * T), "sound_differs", 1),
    "a whine": (lambda mix: mix + 0.05 * during(1, 2) * np.sin(70000 * T), "sound_differs", 1),
    "a repeated tail": (lambda mix: np.concatenate([mix, mix[-RATE // 2 :]]), "sound_differs", 3),
    "another cue that delays the rest": (
        lambda mix: with_inserted(mix, tune(seed=9)[: RATE // 3], 1.5),
        "sound_differs",
        1.5,
    ),
}


@pytest.mark.parametrize("what", LOCAL)
def test_a_local_fault_has_its_time(named, what):
    mix, (change, kind, start) = tune(seconds=SECONDS), LOCAL[what]
    (found,) = named(mix, change(mix))
    assert (found.kind, found.seconds[0]) == (kind, pytest.approx(start, abs=0.2))


def test_padding_at_joins_is_a_drift_and_no_gaps(named):
    mix = tune(seconds=SECONDS)
    (found,) = named(mix, with_inserted(mix, np.zeros((1024, 2)), 1, 2))
    assert (found.kind, found.by) == ("sound_drift", pytest.approx(42.7, abs=1))


def test_a_tone_that_fills_the_clip_is_timed_by_its_start_and_its_pitch(named):
    tone = 0.3 * np.sin(2 * np.pi * 1000 * T) * [1, 1]
    (late,) = named(tone, later(tone, 5))
    assert (late.kind, late.by) == ("sound_offset", pytest.approx(5, abs=1))
    assert kinds(named(tone, 0.3 * np.sin(2 * np.pi * 993 * T) * [1, 1])) == ["sound_drift"]


def test_a_note_that_is_a_semitone_off_differs(named):
    def melody(last):
        return 0.3 * np.sin(2 * np.pi * np.where(during(2, 2.3), last, 300) * T) * [1, 1]

    assert kinds(named(melody(400), melody(424))) == ["sound_differs"]


def test_a_hum_and_a_wholly_other_sound_are_each_told_once(named):
    mix = 0.2 * np.sin(2 * np.pi * 1000 * T) * [1, 1]
    (hum,) = named(mix, mix + 0.02 * np.sin(2 * np.pi * 100 * T))
    assert "more around 100 Hz" in hum.text
    (other,) = named(tune(seconds=SECONDS), tune(seed=2, seconds=SECONDS))
    assert other.text == "The sound is different nearly throughout."


def test_two_causes_are_both_named(named):
    mix = tune(seconds=SECONDS)
    assert kinds(named(mix, later(mix, 40) / 2)) == ["sound_offset", "sound_gain"]


def test_many_gaps_are_summed_up(named):
    mix = tune("noise", seconds=12)
    found = named(mix, mix * (np.arange(len(mix))[:, None] / RATE % 0.4 < 0.37), "flac")
    assert (len(found), set(kinds(found))) == (20, {"sound_gap"})
    assert "11 more places" in found[-1].text
