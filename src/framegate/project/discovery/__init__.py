"""Finding the scenes of a project that has no project file yet."""

from collections.abc import Callable
from pathlib import Path

from framegate.project.discovery import hyperframes, lottie, manim, pages, remotion, rendered
from framegate.project.discovery.search import Search
from framegate.sources.resources import SharedResources

_RENDERERS = (remotion, manim, hyperframes)
# Beside a renderer, files like these are its assets and its old output.
_OTHERWISE = (pages, lottie, rendered)


def discover(root: Path, say: Callable[[str], None]) -> Search:
    """Look through `root`. This runs the project's code, but writes nothing of its own there."""
    with SharedResources() as resources:
        search = Search(root, resources, say)
        if not any([renderer.add_scenes(search) for renderer in _RENDERERS]):  # noqa: C419 (ask all)
            for kind in _OTHERWISE:
                kind.add_scenes(search)
    return search
