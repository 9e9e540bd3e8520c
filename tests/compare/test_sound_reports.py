"""Sound in the terminal, the reports for CI, the history and `bisect`, from real files."""

import pytest
from support import COMMAND, SCENE, cli, commit, edit, write_project

# A GAIN of 0 leaves the track out.
RENDERER = """
import sys
import av
import numpy as np
from PIL import Image
from scene import draw

GAIN, GAP, BITS = 1.0, 0.0, 128_000

time = np.arange(48_000) / 48_000
tune = 0.3 * GAIN * np.sin(2 * np.pi * (300 * time + 400 * time**2))
tune[(time >= 0.4) & (time < 0.4 + GAP)] = 0
with av.open(f"{sys.argv[1]}/clip.mp4", "w", options={"movflags": "faststart"}) as file:
    video = file.add_stream("libx264", 24, width=64, height=48, pix_fmt="yuv420p")
    video.codec_context.colorspace, video.codec_context.color_range = 6, 1
    video.codec_context.thread_count = 1
    if GAIN:
        audio = file.add_stream("aac", 48_000, layout="mono", bit_rate=BITS)
        frame = av.AudioFrame.from_ndarray(tune[None].astype(np.float32), "flt", "mono")
        frame.sample_rate, frame.pts = 48_000, 0
        file.mux([*audio.encode(frame), *audio.encode(None)])
    for index in range(24):
        Image.fromarray(pixels := draw(index / 24)).save(f"{sys.argv[1]}/{index:02}.png")
        file.mux(video.encode(av.VideoFrame.from_ndarray(pixels, "rgb24")))
    file.mux(video.encode(None))
"""


@pytest.fixture
def film(tmp_path):
    write_project(tmp_path, COMMAND, scene=SCENE, render=RENDERER)
    assert cli("bless", "--reason", "first", cwd=tmp_path).status == 0
    commit(tmp_path, "Start")
    assert cli("run", cwd=tmp_path).status == 0
    return tmp_path


def test_a_gap_is_told_with_its_time_everywhere_and_traced_to_its_commit(film):
    edit(film / "render.py", "128_000", "96_000")
    commit(film, "Use fewer bits")
    assert "The sound is as blessed in 1 scene." in cli("check", cwd=film).out
    edit(film / "render.py", "1.0, 0.0", "1.0, 0.2")
    culprit = commit(film, "Leave a gap")
    commit(film, "Later")
    said = cli("check", "--junit", ".framegate/j.xml", "--summary", ".framegate/s.md", cwd=film).out
    files = [(film / ".framegate" / name).read_text("utf-8") for name in ("j.xml", "s.md")]
    assert 'id="audio-0-1"' in (film / ".framegate/report.html").read_text("utf-8")
    assert cli("run", cwd=film).status == 1
    told = cli("history", cwd=film).out
    found = cli(*told.partition("run: framegate ")[2].splitlines()[0].split(), cwd=film).out
    assert culprit in found
    for report in (said, *files, told, found):
        assert "drops out from 0.4" in report


def test_rows_compare_across_a_bless_that_took_the_sound_away(film):
    edit(film / "render.py", "1.0, 0.0", "0, 0.0")
    assert cli("bless", "--reason", "silent now", "--allow-worse", cwd=film).status == 0
    commit(film, "Take the sound away")
    cli("run", cwd=film)
    assert cli("compare", cwd=film).status == 0
