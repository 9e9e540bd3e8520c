import subprocess
import sys
from importlib import import_module

import numpy as np
import pytest
import resvg_py
from browser_support import need_chromium, need_npm_file
from web_support import pixels_of, spec_of

from framegate.errors import FramegateError
from framegate.media.stills import decode_image
from framegate.sources.resources import SharedResources
from framegate.stage.pixi import PIXI, write_page
from framegate.stage.project import DRAWN

SCENES = {each.name: import_module(f"framegate.stage.scenes.{each.name}") for each in DRAWN}


@pytest.fixture(scope="module")
def resources():
    need_chromium()
    need_npm_file(PIXI)
    with SharedResources() as resources:
        yield resources


def by_resvg(scene, t, **knobs):
    png = resvg_py.svg_to_bytes(svg_string=scene.draw(t, **knobs), dpi=96, skip_system_fonts=True)
    return decode_image(bytes(png), "the scene")[..., :3]


def by_pixi(scene, folder, resources, duration=0.5, **keys):
    write_page(scene.shapes, folder, fps=4, duration=0.5)
    return pixels_of(spec_of(folder, size=(320, 240), fps=4, duration=duration, **keys), resources)


@pytest.mark.parametrize("name", SCENES)
def test_both_painters_draw_the_same_picture(name, resources, tmp_path):
    pixi = by_pixi(SCENES[name], tmp_path, resources)[1]
    apart = np.abs(pixi.astype(int) - by_resvg(SCENES[name], 0.25)).max(axis=2)
    assert (apart > 64).mean() < 0.005
    assert np.median(apart) <= 1


def test_both_painters_heed_both_knobs(resources, tmp_path):
    scene, knobs = SCENES["aa_probe"], {"antialias": False, "scale": 2}
    for frame in (by_resvg(scene, 0, **knobs), by_pixi(scene, tmp_path, resources, knobs=knobs)[1]):
        assert frame.shape == (480, 640, 3)
        assert len(np.unique(frame.astype(int) @ [65536, 256, 1])) == 6, "only the scene's colours"


def test_the_pixi_page_refuses_a_time_that_it_has_no_shapes_for(resources, tmp_path):
    with pytest.raises(FramegateError, match="no shapes for 500 ms"):
        by_pixi(SCENES["sunset"], tmp_path, resources, duration=1)


def test_only_the_owl_holds_still():
    pictures = {
        name: len({scene.draw(index / 24) for index in range(24)}) for name, scene in SCENES.items()
    }
    assert 2 < pictures.pop("single_character") < 12
    assert set(pictures.values()) == {24}


def test_a_scene_loads_no_heavy_library():
    code = "import sys, framegate.stage.scenes.sprite, framegate.stage.pixi; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"av", "llvmlite", "numpy", "playwright"} & set(loaded)
