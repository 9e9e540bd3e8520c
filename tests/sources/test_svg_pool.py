"""Large SVG frames, which other processes draw."""

import pytest
import resvg_py

from framegate.errors import FramegateError
from framegate.media.svg import is_for_another_process
from framegate.model.settings import Scene
from framegate.model.spec import SceneSpec
from framegate.sources.child_process import ChildProcess
from framegate.sources.resources import SharedResources
from framegate.sources.svg_pool import with_svg_drawn

LARGE = '<svg xmlns="http://www.w3.org/2000/svg" width="500" height="400">%s</svg>'


@pytest.fixture
def drawn(tmp_path):
    with SharedResources() as resources:
        spec = SceneSpec("svg", tmp_path, Scene(python="scene.py:draw"))
        yield lambda pictures: list(with_svg_drawn(pictures, spec, resources))


def test_frames_keep_their_order_and_a_held_one_is_drawn_once(drawn, monkeypatch):
    sent, send = [], ChildProcess.send
    monkeypatch.setattr(ChildProcess, "send", lambda *args: sent.append(args) or send(*args))
    frames = [LARGE % f'<circle r="{1 + index // 2}"/>' for index in range(60)]
    pngs = [resvg_py.svg_to_bytes(frame) for frame in frames]
    assert drawn([*frames[:7], b"other", *frames[7:]]) == [*pngs[:7], b"other", *pngs[7:]]
    assert len(sent) == 30


@pytest.mark.parametrize(
    ("body", "said"),
    [("<g>", "cannot be read"), ('<text font-family="Gone">a</text>', 'the font "Gone"')],
)
def test_an_error_names_its_frame(body, said, drawn):
    with pytest.raises(FramegateError, match=f"frame 1: .*{said}"):
        drawn([LARGE % "", LARGE % body])


def test_what_depends_on_the_scenes_own_files_or_fonts_is_drawn_at_once(monkeypatch):
    assert is_for_another_process(LARGE % '<use href="#a"/><image href="data:,"/>')
    assert not is_for_another_process(LARGE % '<image href="rewritten.png"/>')
    monkeypatch.setenv("FONTCONFIG_FILE", "fonts.conf")
    assert not is_for_another_process(LARGE % "<text>a</text>")
