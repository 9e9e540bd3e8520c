"""A scene is rendered once, and its verdict is decided once."""

import weakref
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from support import SLIDE, cli, edit, slide_frames, write_frames, write_project

import framegate
from framegate.golden import Capture, bless_scene
from framegate.golden.gate import Gate
from framegate.media import clip
from framegate.pipeline import cache, render
from framegate.pixels.frame import Frame

NOISE = """
import os
import numpy as np

with open("renders", "a") as file:
    file.write("x")

def draw(t):
    index = round(t * 24)
    seed = [index, index >= int(os.environ.get("CHANGED_FROM", 9999))]
    return np.random.default_rng(seed).integers(0, 256, (48, 64, 3), np.uint8)
"""
SHOTS = SLIDE.replace("slide", "part") + '[scenes.slide]\nshots = ["part"]\n'


@pytest.mark.parametrize("toml", [SLIDE, SHOTS], ids=["scene", "shots"])
@pytest.mark.parametrize("held_back", [20_000, 2**30])
def test_run_and_check_render_once_whatever_the_buffers_hold(
    tmp_path, monkeypatch, toml, held_back
):
    monkeypatch.setattr(clip, "_BYTES_IN_MEMORY", 1)
    monkeypatch.setattr(render, "_MOST_BYTES_KEPT", held_back)
    root = write_project(tmp_path, toml, scene=NOISE)

    def renders(verb, **options):
        (root / "renders").write_text("")
        result = verb("slide", root=root, **options)
        return len((root / "renders").read_text()), result.outcome

    assert renders(framegate.bless, reason="first look") == (2, "pass")
    assert [renders(verb) for verb in (framegate.run, framegate.check)] == [(1, "pass")] * 2
    for first, verb in enumerate((framegate.check, framegate.run), 4):
        monkeypatch.setenv("CHANGED_FROM", str(first))
        assert [renders(verb, cache=each) for each in (True, True, False)] == [(1, "fail")] * 3
    cached, plain = (framegate.run("slide", root=root, cache=each) for each in (True, False))
    assert cached.row.scenes["slide"].metrics == plain.row.scenes["slide"].metrics
    shown = cached.assets["slide"].changed
    assert shown and all(each.change.changed_px > 3000 for each in shown)


def test_the_gate_keeps_only_a_few_frames_of_a_long_failing_clip(tmp_path):
    capture = Capture.of("clip", slide_frames())
    bless_scene(capture, reason="first look", root=tmp_path)
    gate, alive = Gate(replace(capture, digests=[]), None, tmp_path), weakref.WeakSet()
    for index in range(5000):
        alive.add(frame := Frame(f"frame {index}", lambda: np.zeros((48, 64, 3), np.uint8)))
        gate.see(index, f"another picture, {index}", frame)
    assert len(alive) < 10
    shown = [picture.index for picture in gate.sampled_pictures(gate.report())]
    assert (shown[0], shown[-1], any(1000 < index < 4000 for index in shown)) == (0, 4999, True)


def test_every_report_says_that_a_clip_is_reversed(blessed):
    edit(blessed / "scene.py", "round(t * 24)", "11 - round(t * 24)")
    ended = cli("check", "--junit", "junit.xml", "--summary", "summary.md", cwd=blessed)
    reports = [
        ended.out,
        cli("run", cwd=blessed).out,
        ElementTree.parse(blessed / "junit.xml").find(".//failure").get("message"),
        (blessed / "summary.md").read_text("utf-8"),
        (blessed / ".framegate/report.html").read_text("utf-8"),
    ]
    assert ["reordered so that they play backwards" in report for report in reports] == [True] * 5


def test_every_verb_returns_an_outcome(blessed, tmp_path):
    results = [
        framegate.init(tmp_path / "new"),
        framegate.bless(root=blessed, reason="again"),
        framegate.prune(root=blessed),
        framegate.diff(*[write_frames(tmp_path / "frames", slide_frames())] * 2),
    ]
    assert [result.outcome for result in results] == ["pass"] * 4


def test_measurements_by_other_code_are_not_reused(blessed, monkeypatch):
    framegate.run(root=blessed)
    monkeypatch.setattr(cache, "measure_clip", None)
    framegate.run(root=blessed)
    monkeypatch.setattr(cache, "code_sha256", lambda: "after an upgrade")
    with pytest.raises(TypeError):
        framegate.run(root=blessed)


def test_a_held_frame_is_measured_as_if_its_file_were_another(tmp_path):
    frames = [slide_frames()[index] for index in (0, 0, 0, 1, 2, 2, 3)]
    for name in ("same", "other"):
        write_frames(tmp_path / name, frames)
    for level, file in enumerate(sorted((tmp_path / "other").iterdir())):
        file.write_bytes(file.read_bytes() + bytes(level))
    same, other = (
        framegate.measure(tmp_path / name, palette=["#faf0dc"]).scene for name in ("same", "other")
    )
    strays = [each.provenance.off_palette_top_colours for each in (same, other)]
    assert same.metrics == other.metrics and strays[0] == strays[1] != []
