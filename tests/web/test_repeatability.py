import asyncio
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from browser_support import need_npm_file
from msgspec.structs import replace
from PIL import Image
from playwright.async_api import CDPSession
from support import write_project
from web_support import KINDS, digests_with_delays, pixels_of, spec_of_kind

import framegate
from framegate.model.spec import SceneSpec
from framegate.runner import dispatch
from framegate.sources.web.page import open_page
from framegate.sources.web.tab import Tab


@pytest.mark.parametrize("kind", KINDS)
def test_real_delays_change_no_pixel(kind, resources, tmp_path):
    spec = spec_of_kind(kind, tmp_path, need_npm_file)
    first, *others = digests_with_delays(spec, resources, runs=3)
    assert len(set(first)) == 6, "the page moves on every frame"
    assert others == [first, first]


@pytest.mark.parametrize(
    ("kind", "keys"),
    [
        ("gsap", {"seek": "timeline.seek(t, false)"}),
        ("lottie", {"ready": "anim.isLoaded", "seek": "anim.goToAndStop(t * 1000)"}),
    ],
)
def test_seeking_shows_what_playing_shows(kind, keys, resources, tmp_path):
    playing = spec_of_kind(kind, tmp_path, need_npm_file)
    playing = SceneSpec("playing", tmp_path, replace(playing.scene, fps=8))
    seeking = SceneSpec("seeking", tmp_path, replace(playing.scene, **keys))
    assert np.array_equal(pixels_of(playing, resources), pixels_of(seeking, resources))


def test_a_photo_is_shrunk_alike_whenever_the_browser_gets_to_paint(render, tmp_path, monkeypatch):
    noise = np.random.default_rng(1).integers(0, 255, (400, 400, 3), np.uint8)
    Image.fromarray(noise).save(tmp_path / "photo.jpg")
    body = (
        "<script>document.body.append(Object.assign(new Image(48), { src: 'photo.jpg' }))</script>"
    )
    prompt, send = render(body, duration=0.1), CDPSession.send

    async def send_late(*args):
        await asyncio.sleep(0.1)
        return await send(*args)

    monkeypatch.setattr(CDPSession, "send", send_late)
    assert np.array_equal(render(body, duration=0.1), prompt)


def test_threads_share_the_browser_without_disturbing_each_other(resources, tmp_path):
    spec = spec_of_kind("css", tmp_path)
    alone = pixels_of(spec, resources)
    with ThreadPoolExecutor(3) as pool:
        together = list(pool.map(pixels_of, [spec] * 3, [resources] * 3))
    assert np.array_equal(together, [alone] * 3)


def test_frames_can_be_continued_on_another_thread_and_abandoned(resources, tmp_path):
    with open_page(spec_of_kind("canvas", tmp_path), resources) as clip:
        whole = list(clip.frames())
    with open_page(spec_of_kind("canvas", tmp_path), resources) as clip:
        partly = clip.frames()
        next(partly)
        with ThreadPoolExecutor(1) as pool:
            assert np.array_equal(pool.submit(next, partly).result().load(), whole[1].load())
        partly.close()


def test_a_corpus_that_has_workers_still_has_one_browser(resources, tmp_path, monkeypatch):
    spec_of_kind("css", tmp_path)
    page = 'page = "css.html"\nsize = [160, 120]\nduration = 0.1\n'
    write_project(tmp_path, f"[defaults]\n{page}[scenes.a]\n[scenes.b]\n[scenes.c]\n")
    browsers, open_tab = [], Tab.open
    monkeypatch.setattr(dispatch, "SCENES_WORTH_WORKERS", 1)
    monkeypatch.setattr(Tab, "open", lambda *of: browsers.append(of[1]) or open_tab(*of))
    assert not framegate.run(root=tmp_path, jobs=3).row.errors
    assert (len(browsers), len(set(browsers))) == (3, 1)
