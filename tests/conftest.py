import pytest
from hypothesis import settings
from support import write_project

import framegate

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture
def project(tmp_path):
    """A project of one small scene, not yet blessed."""
    return write_project(tmp_path / "project")


@pytest.fixture
def blessed(project):
    framegate.bless(root=project, reason="first look")
    return project
