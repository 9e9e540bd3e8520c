from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from delivery_art import frames_of
from delivery_videos import Encoding, findings_of, write_video

from framegate.media.encode import OwnEncode
from framegate.pixels.convert import to_planes


def clip(name="shapes", size=(160, 120), count=6):
    return frames_of(name, np.random.default_rng(3), size, count)


@pytest.fixture
def findings(tmp_path):
    def of(source, pictures=None, **settings):
        path = write_video(Encoding(pictures or source, **settings), tmp_path / "v")
        return findings_of(source, path, None)

    return of


@pytest.mark.parametrize("crf", [18, 40])
@pytest.mark.parametrize(
    ("settings", "kinds"),
    [
        ({"matrix": "ITU601", "tagged_matrix": "ITU601"}, []),
        ({"full_range": True, "tagged_full_range": True}, []),
        ({"matrix": "ITU601"}, ["matrix_mismatch"]),
        ({"matrix": "ITU601", "pix_fmt": "yuv422p10le"}, ["matrix_mismatch"]),
        ({"tagged_matrix": "ITU601"}, ["matrix_mismatch"]),
        ({"full_range": True}, ["range_mismatch"]),
        ({"tagged_full_range": True}, ["range_mismatch"]),
        ({"matrix": "ITU601", "full_range": True}, ["matrix_mismatch", "range_mismatch"]),
        ({"matrix": "ITU601", "tagged_matrix": None}, ["colour_untagged"]),
        ({"tagged_matrix": None}, ["matrix_mismatch"]),
    ],
    ids=str,
)
def test_planes_are_held_to_what_players_will_assume(findings, settings, kinds, crf):
    assert [finding.kind for finding in findings(clip(), crf=crf, **settings)] == kinds


def test_the_same_untagged_planes_are_a_note_when_small_and_a_fault_in_hd(findings):
    untagged = {"matrix": "ITU601", "tagged_matrix": None}
    (small,), (large,) = (findings(clip(size=(w, 96)), **untagged) for w in (1278, 1280))
    assert (small.severity, large.severity) == ("note", "fault")
    assert "hold BT.601" in large.detail
    assert "players assume BT.709" in large.detail


def test_a_grey_picture_says_nothing_about_the_matrix_but_tells_the_range(findings):
    assert findings(clip("grey"), matrix="ITU601") == []
    both_wrong = findings(clip("grey"), matrix="ITU601", full_range=True)
    assert [finding.kind for finding in both_wrong] == ["range_mismatch"]


def test_a_wrong_range_does_not_pass_for_a_shifted_fade(findings):
    fade = [np.full((48, 64, 3), level, np.uint8) for level in range(0, 72, 3)]
    assert [finding.kind for finding in findings(fade, full_range=True)] == ["range_mismatch"]


def test_a_wrong_matrix_and_a_lost_frame_are_both_named(findings):
    source = clip(count=12)
    found = findings(source, source[:5] + source[6:], matrix="ITU601")
    assert {f.kind: f.frames for f in found} == {"frame_missing": [5], "matrix_mismatch": []}


@pytest.mark.parametrize(
    ("held", "kind"),
    [({"matrix": "bt2020"}, "matrix_mismatch"), ({"full_range": True}, "range_mismatch")],
)
def test_wrong_planes_are_found_in_framegates_own_encode(held, kind):
    source = clip(size=(320, 240))
    with OwnEncode((320, 240), Fraction(24)) as encode:
        wrong = replace(encode.plane_format, **held)
        list(encode.round_trip(to_planes(frame, wrong) for frame in source))
        assert [finding.kind for finding in findings_of(source, encode.path, None)] == [kind]
