"""`check` through the real command line, on a pipeline that encodes its own video."""

import json
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from git_repository import Repository

PIPELINE = """
import sys
import av
import numpy as np
from PIL import Image

CRF, WIDTH, RADIUS = 18, 96, 14

rows, columns = np.mgrid[:64, :WIDTH]
with av.open(f"{sys.argv[1]}/ball.mp4", "w") as container:
    stream = container.add_stream("libx264", 24, {"crf": str(CRF), "threads": "1"})
    stream.width, stream.height, stream.pix_fmt = WIDTH, 64, "yuv420p"
    stream.codec_context.colorspace, stream.codec_context.color_range = 6, 1
    for index in range(8):
        pixels = np.full((64, WIDTH, 3), (240, 236, 220), np.uint8)
        pixels[np.hypot(rows - 32, columns - 20 - 6 * index) < RADIUS] = (168, 50, 73)
        Image.fromarray(pixels).save(f"{sys.argv[1]}/{index}.png")
        container.mux(stream.encode(av.VideoFrame.from_ndarray(pixels)))
    container.mux(stream.encode())
"""
PROJECT = f"""
[scenes.ball]
command = [{json.dumps(sys.executable)}, "pipeline.py", "{{out}}"]
frames = "{{out}}/*.png"
video = "{{out}}/ball.mp4"
fps = 24
"""
HIGH_CRF = {"video/pipeline.py": PIPELINE.replace("= 18,", "= 38,")}
WIDER = {"video/pipeline.py": PIPELINE.replace("96, 14", "128, 20")}


def framegate(repo, *arguments, status):
    done = subprocess.run(
        [sys.executable, "-m", "framegate", *map(str, arguments)],
        cwd=repo.path / "video",
        capture_output=True,
        text=True,
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """A project in a subfolder of its repository, blessed, with one row committed."""
    repo = Repository.create(tmp_path_factory.mktemp("original"))
    repo.commit("Start", {"video/pipeline.py": PIPELINE, "video/framegate.toml": PROJECT})
    framegate(repo, "bless", "--reason", "first look", status=0)
    repo.commit("Bless")
    framegate(repo, "run", status=0)
    repo.commit("File a row")
    return repo


@pytest.fixture
def repo(original, tmp_path):
    return original.clone(tmp_path / "clone")


def test_an_unchanged_clone_passes_and_files_nothing(repo):
    assert "the scene passed" in framegate(repo, "check", status=0)
    assert repo.git("status", "--porcelain") == ""


def test_a_raised_crf_in_a_dirty_tree_fails_with_its_size(repo, tmp_path):
    repo.write(*next(iter(HIGH_CRF.items())))
    junit, summary = tmp_path / "junit.xml", tmp_path / "summary.md"
    text = framegate(repo, "check", "--junit", junit, "--summary", summary, status=1)
    failure = ElementTree.parse(junit).find(".//testcase[@name='ball']/failure").text
    for report in (text, failure, summary.read_text()):
        assert "crf 18 → 38" in report
        assert "dB worse than the blessed one" in report


def test_a_regression_accepted_on_a_branch_stays_accepted_after_a_squash(repo, tmp_path):
    repo.git("switch", "-c", "smaller")
    repo.commit("Raise the CRF", HIGH_CRF)
    framegate(repo, "run", status=1)
    framegate(repo, "compare", status=1)
    repo.commit("File a row")
    framegate(repo, "check", status=1)
    framegate(repo, "bless", "--reason", "smaller", "--allow-worse", status=0)
    repo.commit("Accept it")
    repo.git("switch", "main")
    repo.git("merge", "--squash", "smaller")
    repo.commit("Squashed")
    for where in (repo, repo.clone(tmp_path / "shallow", "--depth=1")):
        framegate(where, "check", status=0)


def test_a_scene_resized_on_purpose_fails_until_it_is_blessed(repo):
    repo.commit("Widen", WIDER)
    assert "--reason 'why it changed' ball\n" in framegate(repo, "check", status=1)
    framegate(repo, "bless", "--reason", "wider [stage]", status=0)
    assert ": wider [stage]" in framegate(repo, "check", "--against", "HEAD~1", status=0)


def test_a_revision_is_rendered_here_and_needs_no_goldens(repo):
    shutil.rmtree(repo.path / "video/goldens")
    repo.commit("Raise the CRF", HIGH_CRF)
    assert "not been blessed yet" in framegate(repo, "check", status=3)
    assert "crf 18 → 38" in framegate(repo, "check", "--against", "HEAD~1", status=1)
    assert len(repo.git("worktree", "list").splitlines()) == 1


def test_a_row_is_compared_exactly_on_top_of_the_goldens(repo):
    [row] = (repo.path / "video/ledger").iterdir()
    framegate(repo, "check", "--against", row, status=0)
    repo.write("video/pipeline.py", PIPELINE.replace("= 18,", "= 38,"))
    framegate(repo, "bless", "--reason", "smaller", "--allow-worse", status=0)
    assert "coded_luma_edge_error" in framegate(repo, "check", "--against", row, status=1)


def test_neither_git_nor_a_ledger_is_needed(repo):
    shutil.rmtree(repo.path / ".git")
    shutil.rmtree(repo.path / "video/ledger")
    framegate(repo, "check", status=0)
