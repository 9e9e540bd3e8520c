"""Reading sound as a player does, and refusing what is damaged."""

import av
import numpy as np
import pytest
from sound_art import RATE
from sound_standard import STANDARDS
from sound_support import between, film, kinds, later, sound_of, tune, write

from framegate.errors import FramegateError
from framegate.media.clip import SoundPart
from framegate.sound.comparing import differences_between
from framegate.sound.encoding import kept_copy
from framegate.sound.levels import levels_of
from framegate.sound.soundtrack import Soundtrack

FILES = {"wav": "pcm_s24le", "aiff": "pcm_s16be", "flac": "flac", "mp3": "libmp3lame"}
FILES |= {"opus": "libopus", "m4a": "aac"}


def surround():
    return np.concatenate([tune(seed=seed) for seed in (1, 2, 3)], axis=1)


@pytest.mark.parametrize(
    ("name", "codec", "rate"),
    [
        ("a.mp4", "aac", 44100),
        ("a.mp4", "ac3", 48000),
        ("a.mp4", "libopus", 48000),
        ("a.mkv", "aac", 22050),
        ("a.mkv", "libmp3lame", 32000),
        ("a.mkv", "libopus", 48000),
        ("a.mkv", "flac", 8000),
        ("a.mov", "pcm_s24le", 96000),
    ],
)
def test_another_codec_or_rate_is_no_difference(tmp_path, name, codec, rate):
    mix, video = (
        write(tmp_path / "mix.wav", tune()),
        film(tmp_path / name, tune(), codec=codec, rate=rate),
    )
    assert between(mix, video) == between(video, mix) == []


@pytest.mark.parametrize("suffix", FILES)
def test_a_mix_is_read_whole_or_refused(tmp_path, suffix):
    path = write(tmp_path / f"mix.{suffix}", tune(), codec=FILES[suffix])
    assert between(path, film(tmp_path / "film.mkv", tune(), codec="flac")) == []
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    with pytest.raises(FramegateError, match=rf"mix\.{suffix} is truncated or corrupt"):
        sound_of(path).verify()


def test_a_wav_that_was_written_to_a_pipe_is_whole(tmp_path):
    content = bytearray(write(tmp_path / "mix.wav", tune()).read_bytes())
    at = content.index(b"data") + 4
    content[4:8] = content[at : at + 4] = b"\xff" * 4
    (tmp_path / "piped.wav").write_bytes(content)
    assert between(tmp_path / "mix.wav", tmp_path / "piped.wav") == []


@pytest.mark.parametrize("codec", ["aac", "ac3", "flac"])
def test_a_damaged_track_is_an_error_that_names_it(tmp_path, codec):
    path = film(tmp_path / "film.mp4", tune(), tune(seed=2), codec=codec)
    with av.open(str(path)) as file:
        packet = list(file.demux(audio=1))[8]
    content = bytearray(path.read_bytes())
    content[packet.pos + 6 : packet.pos + packet.size] = b"\xff" * (packet.size - 6)
    path.write_bytes(content)
    with pytest.raises(
        FramegateError, match=r"sound track 2 of .*film\.mp4 is truncated or corrupt"
    ):
        sound_of(path).verify()


def test_what_is_not_sound_is_refused(tmp_path):
    (tmp_path / "list.wav").write_text("ffconcat version 1.0\nfile mix.wav\n")
    with pytest.raises(FramegateError, match="Give sound as WAV"):
        sound_of(tmp_path / "list.wav")
    with pytest.raises(FramegateError, match="not numbers"):
        sound_of(write(tmp_path / "nan.wav", tune() * np.nan, codec="pcm_f32le")).verify()


def test_time_is_counted_from_the_first_picture_by_timestamps(tmp_path):
    mix = write(tmp_path / "mix.wav", tune())
    (late,) = between(mix, film(tmp_path / "late.mp4", tune(), starts=0.25))
    assert (late.kind, late.by) == ("sound_offset", pytest.approx(250, abs=1))
    (skip,) = between(mix, film(tmp_path / "skip.mkv", tune(), codec="pcm_s16le", skips=0.04))
    assert (skip.kind, skip.by) == ("sound_drift", pytest.approx(40, abs=1))
    (primed,) = between(mix, write(tmp_path / "raw.aac", tune(), codec="aac"))
    assert (primed.kind, primed.by) == ("sound_offset", pytest.approx(21.3, abs=1))


def test_mono_is_the_same_sound_in_both_speakers(tmp_path):
    mono = tune()[:, :1]
    mix, both = write(tmp_path / "mix.wav", mono), np.repeat(mono, 2, axis=1)
    assert between(mix, film(tmp_path / "both.mp4", both)) == []
    (lost,) = between(mix, film(tmp_path / "lost.mp4", both * 0.5**0.5))
    assert (lost.kind, lost.by) == ("sound_gain", pytest.approx(-3, abs=0.2))
    assert "pan=stereo" in lost.text


def test_a_kept_copy_stands_for_every_track_and_channel(tmp_path):
    sound = sound_of(film(tmp_path / "a.mkv", surround(), tune(seed=4), codec="flac"))
    (tmp_path / "kept.webm").write_bytes(kept_copy(sound))
    kept = Soundtrack([SoundPart(tmp_path / "kept.webm")], sound.tracks)

    def against(*mixes):
        return differences_between(kept, sound_of(film(tmp_path / "b.mp4", *mixes)))

    assert against(surround(), tune(seed=4)) == []
    (centre,) = against(surround() * [1, 1, 0, 1, 1, 1], tune(seed=4))
    assert centre.text == "Track 1: The centre channel is silent."
    (second,) = against(surround(), later(tune(seed=4), 30))
    assert (second.kind, second.track) == ("sound_offset", 1)
    assert kinds(against(tune())) == ["sound_channels", "sound_missing"]


@pytest.mark.parametrize(
    "case",
    [each for each in STANDARDS if each.name not in ("3341-3", "3341-4", "3342-4")],  # the longest
    ids=lambda case: case.name,
)
def test_loudness_meets_the_ebu_cases(tmp_path, case):
    sound = sound_of(write(tmp_path / "case.wav", case.samples(), codec="pcm_f32le"))
    assert case.least <= getattr(levels_of(sound, 0, 0), case.figure) <= case.most


def test_clipping_and_long_silence_are_found_with_their_times(tmp_path):
    mix = np.concatenate([tune(), np.zeros((3 * RATE, 2)), tune()])
    mix[RATE : RATE + 10] = 1
    levels = levels_of(sound_of(write(tmp_path / "mix.wav", mix)), 0, 10)
    assert np.allclose(levels.clipped, [(1, 1)], atol=0.01)
    assert np.allclose(levels.silent, [(2, 5), (7, 10)], atol=0.01)
    silent = levels_of(sound_of(write(tmp_path / "silent.wav", tune() * 0)), 0, 2)
    assert (silent.loudness, silent.true_peak, silent.silent) == (None, None, [(0, 2)])
