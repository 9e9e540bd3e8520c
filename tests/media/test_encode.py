import tempfile
import threading
from fractions import Fraction

import numpy as np
import pytest
from delivery_art import frames_of

from framegate.errors import FramegateError
from framegate.media.encode import OwnEncode
from framegate.media.video import open_video
from framegate.pixels.convert import to_planes

RATE = Fraction(30000, 1001)


def planes_for(encode, count=12):
    frames = frames_of("pan", np.random.default_rng(0), encode.info.size, count)
    return [to_planes(frame, encode.plane_format) for frame in frames]


def assert_same_planes(pictures, expected):
    for picture, planes in zip(pictures, expected, strict=True):
        for name in ("y", "cb", "cr"):
            np.testing.assert_array_equal(getattr(picture.planes, name), getattr(planes, name))


@pytest.mark.parametrize(("size", "shift"), [((64, 48), 1), ((65, 48), 0), ((1, 1), 0)])
def test_a_lossless_encode_returns_the_reference_planes(size, shift):
    with OwnEncode(size, RATE, 23, {"qp": 0}) as encode:
        given = planes_for(encode)
        assert_same_planes(encode.round_trip(iter(given)), given)
    assert encode.plane_format.shift_x == shift


def test_the_bytes_are_the_same_with_and_without_assembly():
    def file_made(params):
        with OwnEncode((320, 240), RATE, 23, params) as encode:
            list(encode.round_trip(iter(planes_for(encode, 24))))
            return encode.path.read_bytes()

    assert file_made({}) == file_made({"asm": 0})


def test_the_stream_tells_the_same_as_its_file():
    with OwnEncode((64, 48), RATE, 40) as encode:
        pictures = list(encode.round_trip(iter(planes_for(encode))))
        with open_video(encode.path) as video:
            from_file = list(video.pictures())
    assert_same_planes(pictures, [picture.planes for picture in from_file])
    assert [picture.time for picture in pictures] == [picture.time for picture in from_file]
    for fact in ("stream_bytes", "stream_sha256", "file_bytes"):
        assert getattr(encode, fact) == getattr(video, fact)
    for fact in ("format", "colour", "encoder_build", "encoder_threads", "settings"):
        assert getattr(encode.info, fact) == getattr(video.info, fact)
    assert (encode.info.settings["crf"], encode.info.encoder_threads) == (40, 1)


def test_pictures_come_out_long_before_the_clip_ends_and_leaving_cleans_up():
    with OwnEncode((64, 48), RATE, 23) as encode:
        waiting = iter(planes_for(encode, 1) * 500)
        next(encode.round_trip(waiting))
    assert len(list(waiting)) > 400
    assert not encode.path.parent.exists()
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("x264")]


def test_no_room_for_the_file_is_a_plain_error(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "gone"))
    with pytest.raises(FramegateError, match="cannot encode the clip in"), OwnEncode((8, 8), RATE):
        pass
