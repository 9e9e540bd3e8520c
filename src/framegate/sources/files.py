"""The `frames` source: a folder, a glob or a video."""

from collections.abc import Iterator
from contextlib import contextmanager

from framegate.media.clips import open_clip
from framegate.model.take import Take
from framegate.sources.command import label_of
from framegate.sources.rendering import Renderer, Rendering, Studio


@contextmanager
def open_files(take: Take, _studio: Studio) -> Iterator[Rendering]:
    clip = open_clip(take.scene.frames or "", take.root)
    build = label_of(clip.lossy_encoder) if clip.lossy_encoder else ""
    commanded = bool(take.scene.command)
    yield Rendering(
        Renderer("command" if commanded else "frames", build),
        clip.frames,
        clip.count,
        clip.rate,
        knobs=frozenset(take.scene.knobs if commanded else ()),
        rereads=True,
    )
