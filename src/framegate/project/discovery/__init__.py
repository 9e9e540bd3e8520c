"""Finding the scenes of a project that has no project file yet."""

from collections.abc import Callable
from pathlib import Path

from framegate.errors import FramegateError
from framegate.project.discovery import hyperframes, lottie, manim, pages, remotion, rendered
from framegate.project.discovery.search import Search
from framegate.sources.resources import SharedResources

_RENDERERS = {"Remotion": remotion, "Manim": manim, "HyperFrames": hyperframes}
# Beside a renderer, files like these are its assets and its old output.
_OTHERWISE = (pages, lottie, rendered)


def discover(root: Path, say: Callable[[str], None]) -> Search:
    """Look through `root`. This runs the project's code, but writes nothing of its own there."""
    with SharedResources() as resources:
        search = Search(root, resources, say)
        if not _ask_the_renderers(search):
            for kind in _OTHERWISE:
                kind.add_scenes(search)
    return search


def _ask_the_renderers(search: Search) -> bool:
    """Tell whether the project uses any. One that fails does not hide the scenes of another."""
    used, failures = False, {}
    for name, renderer in _RENDERERS.items():
        try:
            used |= renderer.add_scenes(search)
        except FramegateError as error:
            failures[name] = str(error)
    if failures and not search.drafts:
        raise FramegateError("\n".join(failures.values()))
    search.left_out |= failures
    return used
