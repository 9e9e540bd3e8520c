import os
import subprocess
import sys

import av
import numpy as np
import plain_panel as plain
import pytest
from support import cli, slide_frames, write_frames, write_video

import framegate
from framegate.media.video import open_video
from framegate.panel import METRICS
from framegate.panel.sound import SOUND_METRICS


@pytest.fixture
def frames(tmp_path):
    return write_frames(tmp_path / "frames", slide_frames())


def large_frames(count=60):
    """Large enough to be spread over threads, and longer than x264's lookahead."""
    return [np.roll(slide_frames(1)[0].repeat(9, 0).repeat(9, 1), 3 * i, 1) for i in range(count)]


def test_a_real_encode_measures_as_the_plain_statement_does(frames, tmp_path):
    video = write_video(tmp_path / "clip.mp4", slide_frames(), crf="30")
    with open_video(video) as opened:
        delivered = [picture.planes for picture in opened.pictures()]
    expected = (
        plain.render_side(slide_frames(), [(200, 30, 60)])
        | plain.encode_side(slide_frames(), delivered)[0]
    )
    scene = framegate.measure(frames, video, palette=["#C81E3C"]).scene
    for name, value in expected.items():
        assert scene.metrics[name].value == round(float(value), METRICS[name].digits), name
    assert scene.metrics["file_bytes"].value == video.stat().st_size
    assert scene.cells.keys() == METRICS.keys() - {"vmaf", "cambi", *SOUND_METRICS}


@pytest.mark.parametrize("pix_fmt", ["yuv420p", "yuv444p", "yuv420p10le"])
def test_a_lossless_encode_has_no_luma_error(frames, tmp_path, pix_fmt):
    video = write_video(tmp_path / "clip.mp4", slide_frames(), pix_fmt=pix_fmt, qp="0")
    cells = framegate.measure(frames, video).scene.metrics
    assert [
        cells[name].value for name in ("psnr_y", "coded_luma_edge_error", "flat_field_deviation")
    ] == [100, 0, 0]
    assert cells["chroma_edge_dCr_over_dY"].state == "unavailable"


def test_an_empty_mask_is_unavailable_and_never_zero(tmp_path):
    greys = [np.full((32, 32, 3), 40 * index, np.uint8) for index in range(3)]
    cells = framegate.measure(write_frames(tmp_path, greys)).scene.metrics
    for name in ("edge_transition_width", "coded_luma_edge_error", "encode_flicker_on_held_pixels"):
        assert (cells[name].state, cells[name].value) == ("unavailable", None)
        assert cells[name].detail


@pytest.mark.parametrize(
    ("delivered", "kind"),
    [
        (slide_frames(11), "frame_missing"),
        ([each[:32] for each in slide_frames()], "size_mismatch"),
    ],
)
def test_frames_that_cannot_be_paired_are_not_scored(frames, tmp_path, delivered, kind):
    result = framegate.measure(frames, write_video(tmp_path / "clip.mp4", delivered))
    faults = [finding.kind for finding in result.scene.findings if finding.fails]
    assert (result.outcome, faults) == ("fail", [kind])
    paired = [cell for cell in result.scene.metrics.values() if cell.family in "CDEG"]
    assert {(cell.state, cell.gate, cell.value) for cell in paired} == {("gated", kind, None)}
    assert result.scene.metrics["edge_transition_width"].state == "measured"


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="cores cannot be withheld here")
@pytest.mark.parametrize("own_encode", [True, False])
def test_one_core_gives_the_numbers_of_all(tmp_path, own_encode):
    arguments = [
        "measure",
        write_frames(tmp_path / "frames", large_frames()),
        "--palette",
        "#c81e3c",
        "--json",
    ]
    arguments += [] if own_encode else [write_video(tmp_path / "clip.mp4", large_frames())]
    alone = subprocess.run(
        [sys.executable, "-m", "framegate", *arguments],
        preexec_fn=lambda: os.sched_setaffinity(0, [min(os.sched_getaffinity(0))]),
        capture_output=True,
        text=True,
    )
    together = cli(*arguments, cwd=tmp_path)
    assert together.json["metrics"]["psnr_y"]["value"] > 30
    assert alone.stdout == together.out


def test_a_lossless_video_as_the_source_measures_as_its_frames_do(tmp_path):
    video = write_video(tmp_path / "source.mkv", large_frames(), "libx264rgb", "rgb24", qp="0")
    stills = framegate.measure(write_frames(tmp_path / "frames", large_frames())).scene
    assert framegate.measure(video).scene.metrics == stills.metrics


def test_vmaf_falls_with_compression_and_cambi_sees_banding(tmp_path):
    clip = large_frames(3)
    folder = write_frames(tmp_path / "art", clip)

    def scores(source, video):
        cells = framegate.measure(source, video, metrics=["vmaf", "cambi"]).scene.metrics
        return cells["vmaf"].value, cells["cambi"].value

    good, bad = (
        scores(folder, write_video(tmp_path / "v.mp4", clip, crf=crf)) for crf in ("10", "48")
    )
    ramp = [
        np.tile(np.linspace(20 + i, 40, 576, dtype=np.uint8)[None, :, None], (432, 1, 3))
        for i in range(3)
    ]
    assert good[0] > 90 > bad[0]
    assert scores(write_frames(tmp_path / "ramp", ramp), None)[1] > 5 > good[1]


def test_cambi_of_a_small_picture_is_unavailable(frames):
    cells = framegate.measure(frames, metrics=["vmaf", "cambi"]).scene.metrics
    assert (cells["vmaf"].state, cells["cambi"].state) == ("measured", "unavailable")


def test_diff_locates_a_change_and_explains_a_missing_frame(frames, tmp_path):
    changed = slide_frames()
    changed[4][40, 3, 2] += 2
    result = framegate.diff(frames, write_frames(tmp_path / "changed", changed))
    [change] = result.changes
    assert (result.changed_frames, change.bbox, change.max_delta) == ([4], (3, 40, 1, 1), 2)
    shorter = framegate.diff(
        frames, write_frames(tmp_path / "shorter", slide_frames()[:5] + slide_frames()[6:])
    )
    assert (shorter.identical, shorter.n_frames) == (False, (12, 11))
    assert "missing: 5" in shorter.detail
    assert framegate.diff(frames, frames / "*.png").identical


def test_diff_refuses_a_damaged_frame_even_where_both_sides_have_it(frames):
    picture = frames / "frame_005.png"
    picture.write_bytes(picture.read_bytes()[:100])
    with pytest.raises(framegate.FramegateError, match="frame_005"):
        framegate.diff(frames, frames)


def test_a_tag_that_is_not_utf8_harms_nothing(frames, tmp_path):
    video = write_video(tmp_path / "clip.mov", slide_frames(), "mjpeg", "yuv420p", strict="-2")
    with av.open(video) as plain_file, av.open(tmp_path / "tagged.mov", "w") as tagged:
        stream = tagged.add_stream_from_template(plain_file.streams[0])
        stream.metadata["encoder"] = "cafX"
        for packet in filter(lambda packet: packet.size, plain_file.demux()):
            packet.stream = stream
            tagged.mux(packet)
    video.write_bytes((tmp_path / "tagged.mov").read_bytes().replace(b"cafX", b"caf\xe9"))
    environment = cli("measure", frames, video, "--json", cwd=tmp_path).json["provenance"][
        "environment"
    ]
    assert environment["encode_side"]["encoder_build"].startswith("caf")
