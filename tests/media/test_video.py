import gc
import struct
import weakref
from fractions import Fraction

import av
import numpy as np
import pytest
from media_files import noise, write_clip

from framegate.errors import FramegateError
from framegate.media.stills import encode_png
from framegate.media.video import open_video
from framegate.pixels.convert import to_rgb

FRAMES = [noise((32, 48, 3), seed=seed) for seed in range(8)]
COLOUR = [200, 60, 40]
FASTSTART = {"movflags": "+faststart"}


def pictures_of(path, matte=(0, 0, 0)):
    with open_video(path, matte) as video:
        return list(video.pictures())


def info_of(path):
    with open_video(path) as video:
        return video.info


def packet_spans(path):
    with av.open(str(path)) as container:
        return [(packet.pos, packet.size) for packet in container.demux() if packet.size]


@pytest.mark.parametrize(
    ("codec", "pix_fmt", "depth", "chroma_shape"),
    [
        ("ffv1", "yuv420p", 8, (5, 9)),
        ("ffv1", "yuv422p10le", 10, (9, 9)),
        ("ffv1", "yuv444p12le", 12, (9, 17)),
        ("ffv1", "yuv440p", 8, (5, 17)),
        ("ffv1", "yuv410p", 8, (5, 9)),
        ("rawvideo", "uyvy422", 8, (9, 9)),
        ("ffv1", "bgr0", 8, (9, 17)),
    ],
)
def test_any_depth_and_chroma_format_reads_at_an_odd_size(
    tmp_path, codec, pix_fmt, depth, chroma_shape
):
    frames = [np.full((9, 17, 3), COLOUR, np.uint8)]
    path = write_clip(tmp_path / ("v.mkv" if codec == "ffv1" else "v.avi"), frames, codec, pix_fmt)
    planes = pictures_of(path)[0].planes
    assert (planes.format.depth, planes.cb.shape) == (depth, chroma_shape)
    assert all(plane.flags.c_contiguous for plane in (planes.y, planes.cb, planes.cr))
    np.testing.assert_allclose(to_rgb(planes), frames[0], atol=2)


def test_alpha_is_flattened_on_the_matte(tmp_path):
    clear = [np.full((8, 8, 4), [9, 9, 9, 0], np.uint8)]
    path = write_clip(tmp_path / "v.mov", clear, "png", "rgba", given="rgba")
    np.testing.assert_allclose(to_rgb(pictures_of(path, COLOUR)[0].planes)[0, 0], COLOUR, atol=1)


@pytest.mark.parametrize(
    ("shape", "tag", "matrix"),
    [
        ((718, 16), 2, "bt601"),
        ((720, 16), 2, "bt709"),
        ((16, 1280), 2, "bt709"),
        ((720, 16), 6, "bt601"),
        ((16, 16), 9, "bt2020"),
    ],
)
def test_the_matrix_is_the_tag_or_else_the_players_guess(tmp_path, shape, tag, matrix):
    frames = [np.zeros((*shape, 3), np.uint8)]
    info = info_of(write_clip(tmp_path / "v.mp4", frames, "libx264", "yuv420p", colorspace=tag))
    assert (info.format.matrix, info.colour) == (matrix, "untagged" if tag == 2 else "tagged")


def test_a_matrix_that_cannot_be_converted_is_refused(tmp_path):
    path = write_clip(tmp_path / "v.mp4", FRAMES, "libx264", "yuv420p", colorspace=1)
    with av.open(str(path)) as given, av.open(str(tmp_path / "w.mp4"), "w") as output:
        stream = output.add_stream("libx264", 24, {"x264-params": "colormatrix=YCgCo"})
        stream.codec_context.width, stream.codec_context.height = 48, 32
        output.mux([*stream.encode(next(given.decode(video=0))), *stream.encode(None)])
    with pytest.raises(FramegateError, match="colour matrix 8"):
        info_of(tmp_path / "w.mp4")


@pytest.mark.parametrize(
    ("codec", "build"), [("libx264", "x264 core "), ("libx265", "x265 (build")]
)
def test_the_encoder_and_its_settings_are_read_from_the_stream(tmp_path, codec, build):
    options = {"crf": "31.5"} | ({"x265-params": "log-level=none"} if "265" in codec else {})
    frames = [noise((64, 96, 3))] * 4  # x265 corrupts its heap when it encodes 48×32
    info = info_of(write_clip(tmp_path / "v.mp4", frames, codec, "yuv420p", options=options))
    assert info.encoder_build.startswith(build)
    assert info.encoder_threads >= 1
    assert (info.settings["crf"], info.settings["pix_fmt"]) == (31.5, "yuv420p")
    assert not {"threads", "cpuid"} & set(info.settings)


def test_times_and_sizes_are_those_of_the_file(tmp_path):
    path = write_clip(tmp_path / "v.mp4", FRAMES, "libx264", "yuv420p")
    with open_video(path) as video:
        assert [picture.time for picture in video.pictures()] == [Fraction(n, 24) for n in range(8)]
    assert video.stream_bytes == sum(size for _, size in packet_spans(path))
    assert video.file_bytes == path.stat().st_size


@pytest.mark.parametrize(
    ("name", "codec", "pix_fmt", "muxer"),
    [
        ("v.mp4", "libx264", "yuv420p", {}),
        ("v.mp4", "libx264", "yuv420p", FASTSTART),
        ("v.mp4", "libx264", "yuv420p", {"movflags": "+empty_moov+frag_keyframe"}),
        ("v.mkv", "libx264", "yuv420p", {}),
        ("v.mp4", "mpeg4", "yuv420p", FASTSTART),
        ("v.webm", "libvpx-vp9", "yuv420p", {"live": "1"}),
        ("v.avi", "ffv1", "yuv420p", {}),
        ("v.gif", "gif", "rgb8", {}),
        ("v.apng", "apng", "rgb24", {}),
    ],
)
def test_a_video_cut_short_is_an_error_even_between_packets(tmp_path, name, codec, pix_fmt, muxer):
    path = write_clip(tmp_path / name, FRAMES, codec, pix_fmt, muxer=muxer)
    assert len(pictures_of(path)) == 8
    whole, (start, size) = path.read_bytes(), packet_spans(path)[5]
    for end in (start, start + size // 2, 30):
        path.write_bytes(whole[:end])
        with pytest.raises(FramegateError, match="truncated or corrupt"):
            pictures_of(path)


def test_a_cut_is_found_when_the_mp4_leaves_its_length_open(tmp_path):
    path = write_clip(tmp_path / "v.mp4", FRAMES, "libx264", "yuv420p", muxer=FASTSTART)
    content = bytearray(path.read_bytes()[: packet_spans(path)[5][0]])
    struct.pack_into(">I", content, content.index(b"mdat") - 4, 0)
    path.write_bytes(content)
    with pytest.raises(FramegateError, match="5 of its 8 frames"):
        pictures_of(path)


@pytest.mark.parametrize(
    ("name", "codec", "pix_fmt", "offset"),
    [
        ("v.mp4", "libx264", "yuv420p", 40),
        ("v.mkv", "rawvideo", "yuv420p", 40),
        ("v.webm", "libvpx-vp9", "yuv420p", -8),
    ],
)
def test_damage_in_the_middle_is_an_error(tmp_path, name, codec, pix_fmt, offset):
    path = write_clip(tmp_path / name, FRAMES, codec, pix_fmt)
    content, start = bytearray(path.read_bytes()), packet_spans(path)[4][0] + offset
    content[start : start + 32] = bytes(32)
    path.write_bytes(content)
    with pytest.raises(FramegateError, match="truncated or corrupt"):
        pictures_of(path)


@pytest.mark.parametrize(
    "text",
    [
        "ffconcat version 1.0\nfile real.mp4\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nreal.mp4\n#EXT-X-ENDLIST\n",
        "some notes\n",
    ],
)
def test_playlists_and_scripts_are_not_videos(tmp_path, text):
    write_clip(tmp_path / "real.mp4", FRAMES, "libx264", "yuv420p")
    (tmp_path / "v.mp4").write_text(text)
    with pytest.raises(FramegateError, match="no format that framegate knows"):
        pictures_of(tmp_path / "v.mp4")


@pytest.mark.parametrize("name", ["concat:other.mp4", "p%d.png", "été 100%.mov"])
def test_a_name_is_only_a_name(tmp_path, monkeypatch, name):
    write_clip(tmp_path / "other.mp4", FRAMES[:1], "libx264", "yuv420p")
    write_clip(tmp_path / "v.mp4", FRAMES, "libx264", "yuv420p").rename(tmp_path / name)
    monkeypatch.chdir(tmp_path)
    assert len(pictures_of((tmp_path / name).relative_to(tmp_path))) == 8


def test_a_video_that_is_left_halfway_is_freed_without_the_garbage_collector(tmp_path):
    gc.disable()
    try:
        with open_video(write_clip(tmp_path / "v.mp4", FRAMES, "libx264", "yuv420p")) as video:
            left = weakref.ref(video)
        del video
        assert left() is None
    finally:
        gc.enable()


def test_a_file_with_only_sound_is_refused(tmp_path):
    with av.open(str(tmp_path / "v.mkv"), "w") as output:
        silence = av.AudioFrame.from_ndarray(np.zeros((1, 800), np.int16), "s16", "mono")
        silence.sample_rate = 8000
        output.mux(output.add_stream("pcm_s16le", 8000, layout="mono").encode(silence))
    with pytest.raises(FramegateError, match="holds no video stream"):
        pictures_of(tmp_path / "v.mkv")


def test_a_change_of_size_part_way_is_refused(tmp_path):
    with av.open(str(tmp_path / "v.mov"), "w") as output:
        stream = output.add_stream("png", 24)
        stream.codec_context.pix_fmt = "rgb24"
        for index, frame in enumerate([FRAMES[0], FRAMES[0][:16]]):
            packet = av.Packet(encode_png(frame))
            packet.stream, packet.pts, packet.dts = stream, index, index
            packet.time_base, packet.duration, packet.is_keyframe = Fraction(1, 24), 1, True
            output.mux(packet)
    with pytest.raises(FramegateError, match="changes its size or colour format at frame 1"):
        pictures_of(tmp_path / "v.mov")


def test_a_side_past_the_limit_is_refused_from_the_header(tmp_path):
    path = write_clip(tmp_path / "v.mov", [np.zeros((2, 16_386, 3), np.uint8)], "png", "rgb24")
    path.write_bytes(path.read_bytes().replace(b"IDAT", b"junk"))
    with pytest.raises(FramegateError, match="16386×2; the limit is 16,384"):
        info_of(path)
