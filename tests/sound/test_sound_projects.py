"""Sound through bless, check, proposals, revisions, the exam, `measure` and `diff`."""

import io
import json
import shutil
import subprocess
import sys
import zipfile

import av
import numpy as np
import pytest
from sound_art import RATE
from sound_support import FPS, film, kinds, later, tune, write
from support import cli, commit, edit, files_under, slide_frames, write_frames, write_project

import framegate
from framegate.errors import GoldenError

FILM = '[scenes.film]\nframes = "film.mp4"\n'
STILLS = f'frames = "frames"\nfps = {FPS}\n'

NOISE = """
import os, shutil, sys, wave
shutil.copytree("frames", sys.argv[1], dirs_exist_ok=True)
with wave.open(sys.argv[1] + "/a.wav", "wb") as file:
    file.setparams((1, 2, 16000, 0, "NONE", ""))
    file.writeframes(os.urandom(64000))
"""


@pytest.fixture
def root(tmp_path):
    root = write_project(tmp_path / "project", FILM)
    film(root / "film.mp4", tune())
    write(root / "mix.wav", tune())
    write_frames(root / "frames", slide_frames())
    return root


def bless(root, **more):
    return framegate.bless(root=root, reason="meant", **more).scenes["film"]


def checked(root, **more):
    """Return the outcome, and the kinds of all problems but notes."""
    result = framegate.check(root=root, **more)
    told = [each for each in result.problems if each.outcome != "pass"]
    return result.outcome, [(each.metrics or [each.kind])[0] for each in told]


def kept_file(root):
    (path,) = root.glob("goldens/film/sound-*.webm")
    return path


def test_a_change_of_sound_fails_until_it_is_blessed(root):
    assert "a sound track (aac, stereo)" in bless(root).accepts
    assert checked(root) == ("pass", [])
    film(root / "film.mp4", later(tune(), 40))
    ended = cli("check", cwd=root)
    assert ended.status == 1
    assert "The sound is 40 ms late" in ended.out
    assert "framegate bless" in ended.out
    assert bless(root).accepts[0].startswith("the sound is 40 ms late")
    assert checked(root) == ("pass", [])


def test_a_lost_or_new_track_is_told_once(root):
    bless(root)
    film(root / "film.mp4")
    assert checked(root) == ("fail", ["sound_missing"])
    bless(root)
    assert checked(root) == ("pass", [])
    assert not list(root.glob("goldens/film/sound-*"))
    film(root / "film.mp4", tune())
    assert checked(root) == ("fail", ["sound_differs"])


def test_slight_changes_cannot_add_up_over_blesses(root):
    bless(root)
    goldens = files_under(root / "goldens")
    film(root / "film.mp4", later(tune(), 3))
    assert bless(root).state == "unchanged"
    assert files_under(root / "goldens") == goldens
    film(root / "film.mp4", later(tune(), 6))
    assert checked(root) == ("fail", ["sound_offset"])


def test_a_lost_copy_is_no_pass_and_a_bless_mends_it(root):
    bless(root)
    kept_file(root).write_bytes(b"spoilt")
    assert checked(root) == ("inconclusive", ["sound_unblessed"])
    assert bless(root).state == "changed"
    assert checked(root) == ("pass", [])


def test_a_record_of_format_1_leaves_the_sound_unjudged(root):
    edit(root / "framegate.toml", 'frames = "film.mp4"\n', STILLS)
    bless(root)
    path = root / "goldens/film/bless-frames.json"
    record = json.loads(path.read_text())
    path.write_text(json.dumps(record | {"format_version": 1, "frame_sha256": record["frames"]}))
    assert checked(root) == ("pass", [])
    edit(root / "framegate.toml", STILLS, STILLS + 'sound = "mix.wav"\n')
    assert checked(root) == ("inconclusive", ["sound_unblessed"])
    bless(root)
    assert checked(root) == ("pass", [])


def test_a_fault_against_the_mix_is_told_once_and_cannot_be_blessed_unless_accepted(root):
    edit(root / "framegate.toml", FILM, FILM + 'sound = "mix.wav"\n')
    bless(root)
    film(root / "film.mp4", tune() / 2)
    assert checked(root) == ("fail", ["fault"])
    with pytest.raises(GoldenError, match="the sound has the fault sound_gain"):
        bless(root)
    edit(root / "framegate.toml", FILM, FILM + 'accept = ["sound_gain"]\n')
    bless(root)
    assert checked(root) == ("pass", [])
    film(root / "film.mp4", tune() / 4)
    assert checked(root) == ("fail", ["sound_gain"])


def test_the_cache_follows_the_mix(root):
    edit(root / "framegate.toml", FILM, FILM + 'sound = "mix.wav"\n')
    bless(root)
    assert checked(root) == ("pass", [])
    write(root / "mix.wav", tune()[:, ::-1])
    assert checked(root) == ("fail", ["fault"])


def test_a_scene_that_pins_nothing_still_has_its_sound_held(root):
    unpinned = 'pin = []\naccept = ["golden_frames_undeclared"]\n'
    edit(root / "framegate.toml", 'frames = "film.mp4"\n', f'{STILLS}{unpinned}sound = "mix.wav"\n')
    assert checked(root) == ("inconclusive", ["sound_unblessed"])
    bless(root)
    assert checked(root) == ("pass", [])
    edit(root / "framegate.toml", 'sound = "mix.wav"\n', "")
    assert checked(root) == ("fail", ["sound_missing"])
    assert bless(root).state == "changed"


def test_a_sound_that_does_not_repeat_is_refused(root):
    scene = 'command = ["{python}", "noise.py", "{out}"]\nsound = "{out}/a.wav"\nframes = "{out}"\n'
    write_project(root, "[scenes.film]\n" + scene, noise=NOISE)
    with pytest.raises(GoldenError, match="the sound does not repeat"):
        bless(root)


def test_a_proposal_carries_the_sound_and_is_verified(root, tmp_path):
    bless(root)
    film(root / "film.mp4", tune() / 2)
    proposal = shutil.copy(framegate.check(root=root).proposal, tmp_path)
    with zipfile.ZipFile(proposal) as good, zipfile.ZipFile(tmp_path / "bad.zip", "w") as bad:
        for name in good.namelist():
            bad.writestr(name, good.read(name)[: -100 if name.endswith("webm") else None])
    with pytest.raises(GoldenError, match="is not the sound that was blessed"):
        bless(root, proposal=tmp_path / "bad.zip")
    assert bless(root, proposal=proposal).accepts == ["the sound is 6.0 dB quieter"]
    assert checked(root) == ("pass", [])


def test_against_a_revision_hears_without_goldens_and_tells_what_was_blessed(root):
    base = commit(root, "first")
    assert checked(root, against=base) == ("pass", [])
    film(root / "film.mp4", tune()[:, ::-1])
    assert checked(root, against=base) == ("fail", ["sound_channels"])
    bless(root)
    result = framegate.check(root=root, against=base)
    assert result.outcome == "pass"
    assert any("channels are swapped" in each.detail for each in result.problems)
    assert result.run.assets["film"].sounds


def test_against_a_revision_the_goldens_decide_while_it_fits_them(root):
    bless(root)
    film(root / "film.mp4", later(tune(), 3))
    base = commit(root, "a little late")
    film(root / "film.mp4", later(tune(), 6))
    assert checked(root, against=base) == ("fail", ["sound_offset"])
    base = commit(root, "late")
    assert checked(root, against=base) == ("pass", [])


def test_shots_join_their_sound_at_their_frames(root):
    shots = "".join(
        f'[scenes.{name}]\n{STILLS}pin = []\nsound = "{name}.wav"\n' for name in ("one", "two")
    )
    write_project(root, f'[scenes.film]\nshots = ["one", "two"]\n{shots}')
    write(root / "one.wav", tune(seconds=3))  # it is cut after its shot's two seconds
    write(root / "two.wav", tune(seed=2)[:, :1], rate=44100)
    bless(root)
    with av.open(str(kept_file(root))) as file:
        assert file.duration / av.time_base == pytest.approx(4, abs=0.03)
    write(root / "two.wav", tune(seed=2)[:, :1] * (np.arange(2 * RATE)[:, None] // 4800 != 10))
    (gap,) = framegate.check(root=root).run.row.scenes["film"].provenance.sound.differences
    assert (gap.kind, gap.seconds) == ("sound_gap", pytest.approx((3, 3.1), abs=0.01))


def test_limits_hold_loudness_and_no_sound_is_no_pass(root):
    edit(root / "framegate.toml", FILM, FILM + "limits = { loudness_lufs = { min = -30 } }\n")
    for mixes, outcome in (([tune()], "pass"), ([tune() / 20], "fail"), ([], "inconclusive")):
        film(root / "film.mp4", *mixes)
        bless(root)
        assert checked(root)[0] == outcome


def test_the_exam_catches_the_three_levers_of_sound(root):
    bless(root)
    exam = framegate.exam(["muted_sound", "late_sound", "quiet_sound"], root=root)
    assert {name: each.scenes["film"].witnesses for name, each in exam.levers.items()} == {
        "muted_sound": ["sound_missing"],
        "late_sound": ["sound_offset"],
        "quiet_sound": ["sound_gain"],
    }
    assert exam.outcome == "pass"


def test_measure_notes_a_mix_that_outlasts_the_picture(root):
    long = tune(seconds=3)
    video = film(root / "film.mp4", long[: 2 * RATE])
    result = framegate.measure(video, sound=write(root / "mix.wav", long))
    (note,) = (each for each in result.scene.findings if each.kind == "sound_gap")
    assert (result.outcome, note.severity, note.seconds) == ("pass", "note", (2, 3))
    ended = cli("measure", "film.mp4", "--sound", film(root / "mute.mp4"), cwd=root)
    assert (ended.status, "mute.mp4 holds no sound" in ended.err) == (2, True)


def test_diff_hears_and_makes_both_sounds_ready_to_play(root):
    film(root / "other.mp4", tune() * (np.arange(2 * RATE)[:, None] < RATE))
    ended = cli("diff", "film.mp4", "other.mp4", "--json", cwd=root)
    assert (ended.status, [each["kind"] for each in ended.json["differences"]]) == (
        1,
        ["sound_gap"],
    )
    result = framegate.diff(root / "film.mp4", root / "other.mp4", pictures=True)
    (review,) = result.sounds
    assert kinds(review.differences) == ["sound_gap"]
    assert result.playback.video
    halves = [
        np.frombuffer(side.peaks[0], "u1").reshape(2, -1) for side in (review.before, review.after)
    ]
    assert [[bool(half[50:].any()) for half in side] for side in halves] == [
        [True, True],
        [True, False],
    ]
    with av.open(io.BytesIO(review.after.audio)) as file:
        assert sum(frame.samples for frame in file.decode()) == pytest.approx(2 * RATE, abs=100)


def test_a_scene_without_sound_loads_nothing_for_it(root):
    film(root / "film.mp4")
    script = "import framegate, sys; framegate.bless(reason='a')"
    script += "; assert framegate.check().outcome == 'pass'"
    script += "; assert 'framegate.sound' not in sys.modules"
    subprocess.run([sys.executable, "-c", script], cwd=root, check=True)
