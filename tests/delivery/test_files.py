"""Whole files through `measure`: how players read them, finished files, and the page's pictures."""

import struct
from fractions import Fraction

import av
import numpy as np
import pytest
from delivery_art import frames_of
from delivery_videos import Encoding, write_video
from media_files import write_clip
from PIL import Image
from support import write_frames

import framegate
from framegate.delivery.players import player_notes
from framegate.media.info import Mp4Layout, VideoInfo
from framegate.media.stills import decode_image
from framegate.pixels.planes import PlaneFormat

FRAMES = frames_of("shapes", np.random.default_rng(3), (96, 64), 12)


@pytest.fixture
def measured(tmp_path):
    def of(video, source=FRAMES, **options):
        return framegate.measure(write_frames(tmp_path / "frames", source), video, **options)

    return of


@pytest.fixture
def encoded(tmp_path):
    return lambda pictures=FRAMES, **how: write_video(Encoding(pictures, **how), tmp_path / "v")


def faults(result):
    return {each.kind: each.frames for each in result.scene.findings if each.fails}


def animation(path, frames, milliseconds):
    first, *rest = map(Image.fromarray, frames)
    first.save(path, save_all=True, append_images=rest, duration=milliseconds)
    return path


@pytest.mark.parametrize("fps", [25, None])
@pytest.mark.parametrize("name", ["v.gif", "v.png"])
def test_a_merged_hold_counts_as_its_frames(measured, tmp_path, name, fps):
    held = FRAMES[:1] * 4 + FRAMES + FRAMES[-1:] * 3
    assert faults(measured(animation(tmp_path / name, held, 40), held, fps=fps)) == {}


def test_a_long_last_picture_that_the_source_lacks_is_a_gap(measured, tmp_path):
    path = animation(tmp_path / "v.gif", FRAMES, [40] * 11 + [2000])
    assert faults(measured(path, fps=25)) == {"timestamp_gap": [11]}


def test_gif_delays_under_20_ms_are_read_as_browsers_slow_them(measured, tmp_path):
    path = animation(tmp_path / "v.gif", FRAMES, 10)
    assert faults(measured(path, fps=100)) == {"rate_mismatch": []}


def test_an_empty_slot_in_an_avi_is_a_gap(measured, encoded):
    how = {"codec": "ffv1", "container": "avi", "matrix": "ITU601"}
    assert faults(measured(encoded(**how))) == {}
    ticks = [n + 3 * (n > 5) for n in range(12)]
    assert faults(measured(encoded(**how, ticks=ticks))) == {"timestamp_gap": [5]}


def test_an_avi_that_was_written_to_a_pipe_is_whole_unless_it_is_cut(measured, tmp_path):
    class Pipe:
        name, write = "v.avi", (written := bytearray()).extend

    write_clip(Pipe(), FRAMES, "ffv1", "yuv420p")
    (path := tmp_path / "v.avi").write_bytes(Pipe.written)
    assert Pipe.written[4:8] == b"\xff" * 4
    assert faults(measured(path)) == {}
    path.write_bytes(Pipe.written[:-100])
    with pytest.raises(framegate.FramegateError, match="ends early"):
        measured(path)


@pytest.mark.parametrize(
    ("held", "expected"), [("ITU709", {}), ("ITU601", {"matrix_mismatch": []})]
)
def test_vp8_is_read_by_the_tag_in_its_container(measured, encoded, held, expected):
    source = [frame.repeat(3, 0).repeat(3, 1) for frame in FRAMES[:4]]
    video = encoded(source, codec="libvpx", container="webm", matrix=held)
    assert faults(measured(video, source)) == expected


def test_prores_without_tags_of_its_own_is_read_by_its_container(measured, encoded):
    path = encoded(
        codec="prores_ks", pix_fmt="yuv422p10le", container="mov", transfer=1, primaries=1
    )
    content, start = bytearray(path.read_bytes()), 0
    while (start := content.find(b"icpf", start + 1)) > 0:
        content[start + 20] = 2  # the matrix in the frame's header
    path.write_bytes(content)
    assert measured(path).scene.findings == []


def test_a_pixel_aspect_in_the_h264_header_alone_is_seen(measured, tmp_path):
    options = {"x264-params": "sar=2/1"}
    path = write_clip(tmp_path / "v.mp4", FRAMES, "libx264", "yuv420p", options=options)
    assert faults(measured(path)) == {"size_mismatch": []}


def test_the_default_stream_is_the_delivery(measured, tmp_path):
    with av.open(str(tmp_path / "v.mkv"), "w") as output:
        streams = [output.add_stream("ffv1", 24, width=96, height=64) for _ in range(2)]
        streams[1].disposition = av.stream.Disposition.default
        for frame in FRAMES:
            for stream, picture in zip(streams, (frame, frame[::-1].copy()), strict=True):
                output.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "rgb24")))
    assert faults(measured(tmp_path / "v.mkv")) == {"geometry_mismatch": []}


def test_a_crop_in_the_container_is_applied(measured, encoded):
    path = encoded(container="mov")
    content = bytearray(path.read_bytes())
    aperture = struct.pack(">I4s8I", 40, b"clap", 80, 1, 48, 1, 0, 1, 0, 1)
    entry = content.rindex(b"avcC") - 4
    for kind in (b"moov", b"trak", b"mdia", b"minf", b"stbl", b"stsd", b"avc1"):
        at = content.rindex(kind, 0, entry) - 4
        struct.pack_into(">I", content, at, int.from_bytes(content[at : at + 4]) + len(aperture))
    path.write_bytes(content[:entry] + aperture + content[entry:])
    assert "crops the picture to 80×48" in measured(path).scene.findings[0].detail
    for stale in path.with_name("frames").iterdir():
        stale.unlink()
    assert faults(measured(path, [frame[8:-8, 8:-8] for frame in FRAMES])) == {}


def test_a_track_matrix_of_zeros_is_ignored(measured, encoded):
    content = bytearray((path := encoded()).read_bytes())
    start = content.rindex(b"tkhd") + 44
    content[start : start + 36] = bytes(36)
    path.write_bytes(content)
    assert faults(measured(path)) == {}


def test_a_gif_that_is_damaged_in_the_middle_is_an_error(measured, tmp_path):
    path = animation(tmp_path / "v.gif", FRAMES, 40)
    content = bytearray(path.read_bytes())
    content[content.index(b"\0\x21\xf9\x04", len(content) // 2) + 1] = 0x3B
    path.write_bytes(content)
    with pytest.raises(framegate.FramegateError, match="truncated or corrupt"):
        measured(path)


def test_a_16_bit_delivery_is_measured(measured, encoded):
    result = measured(encoded(codec="ffv1", pix_fmt="yuv444p16le", container="mkv"))
    assert faults(result) == {}
    assert result.scene.metrics["psnr_y"].value > 60


@pytest.mark.parametrize(
    ("facts", "said"),
    [
        ({}, None),
        ({"settings": {"codec": "h264", "pix_fmt": "yuv420p10le"}}, "-pix_fmt yuv420p"),
        ({"interlaced": True}, "interlaced"),
        ({"mp4": Mp4Layout(True, (), False)}, "hvc1"),
        ({"mp4": Mp4Layout(False, ("mp3",), False)}, "-c:a aac"),
        ({"mp4": Mp4Layout(False, ("aac",), True)}, "+faststart"),
    ],
)
def test_what_some_players_refuse_is_a_note_with_its_mend(facts, said):
    plain = {"settings": {"codec": "h264", "pix_fmt": "yuv420p"}}
    notes = player_notes(VideoInfo((96, 64), PlaneFormat(), **plain | facts))
    assert [said in each.detail and each.severity for each in notes] == ["note"] * bool(said)


def test_the_index_and_the_interlace_flag_are_read_from_the_file(tmp_path):
    def said(**how):
        path = write_clip(tmp_path / "v.mp4", FRAMES, "libx264", "yuv420p", colorspace=6, **how)
        return " ".join(each.detail for each in framegate.measure(path).scene.findings)

    assert said(muxer={"movflags": "+faststart"}) == ""
    both = said(options={"x264-params": "tff=1"})
    assert "+faststart" in both and "interlaced" in both


def test_a_finished_file_is_measured_as_itself(encoded):
    scene = framegate.measure(path := encoded(crf=51), fps=Fraction(25), metrics=["vmaf"]).scene
    assert scene.metrics["file_bytes"].value == path.stat().st_size
    assert scene.provenance.environment.encode_side["settings"]["crf"] == 51
    assert {scene.metrics[name].state for name in ("psnr_y", "vmaf")} == {"unavailable"}
    assert [each.kind for each in scene.findings if each.fails] == ["rate_mismatch"]


def test_blank_and_frozen_stretches_of_a_finished_file_are_notes(encoded):
    pictures = FRAMES[:4] + [FRAMES[0] * 0] * 2 + FRAMES[4:] + FRAMES[-1:] * 10
    findings = framegate.measure(encoded(pictures)).scene.findings
    spans = {each.kind: each.frames for each in findings if "span" in each.kind and not each.fails}
    assert spans == {"blank_span": [4, 5], "frozen_span": list(range(13, 24))}
    assert faults(framegate.measure(encoded(FRAMES[:1] * 12))) == {"clip_frozen": []}


def test_the_page_shows_the_frame_that_is_missing(measured, encoded):
    (shown,) = measured(encoded(FRAMES[:5] + FRAMES[6:]), pictures=True).assets.worst
    assert (shown.index, shown.caption.split(":")[0]) == (5, "frame missing")


def test_the_page_shows_colour_for_a_wrong_matrix(measured, encoded):
    source = np.full((3, 200, 800, 3), 255, np.uint8)
    marks = np.random.default_rng(0).integers(0, 2, (3, 50, 50, 1)) * 255
    source[:, :, :200] = marks.repeat(4, 1).repeat(4, 2)
    source[:, 60:140, 680:760] = (60, 160, 60)
    video = encoded(list(source), matrix="ITU601", crf=40)
    (shown,) = measured(video, list(source), pictures=True).assets.worst
    assert shown.caption == "matrix mismatch"
    assert (decode_image(shown.source, "") == (60, 160, 60)).all(axis=2).any()


@pytest.mark.parametrize(
    ("size", "state"), [((1920, 120), "unavailable"), ((640, 120), "measured")]
)
def test_cambi_is_withheld_from_strips_that_libvmaf_overruns(encoded, size, state):
    path = encoded(frames_of("soft", np.random.default_rng(0), size, 2))
    assert framegate.measure(path, metrics=["cambi"]).scene.metrics["cambi"].state == state
