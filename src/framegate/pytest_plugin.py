"""framegate in pytest. Every test run loads this, so it imports nothing else until it is used.

A lazy import would not do: pytest reads every name of a plugin, and its fixtures' annotations.
"""

from __future__ import annotations

from collections.abc import Generator
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from framegate.testing import FrameGate


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("framegate").addoption(
        "--framegate-bless", metavar="REASON", help="Record today's frames as the goldens."
    )


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.File | None:
    """Scenes may take long to render, so they run only where the command line names the file."""
    if file_path.name != "framegate.toml" or not parent.session.isinitpath(file_path):
        return None
    from framegate.testing import ProjectTests

    return ProjectTests.from_parent(parent, path=file_path)


@pytest.fixture
def framegate_gate(request: pytest.FixtureRequest) -> FrameGate:
    """Call it with frames that the test made, to compare them with their goldens."""
    from framegate.testing import FrameGate

    return FrameGate(request)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None]:
    """A test that wrote its own goldens has compared nothing, so it does not pass."""
    yield
    if gate := getattr(item, "funcargs", {}).get("framegate_gate"):
        gate.skip_if_blessed()
