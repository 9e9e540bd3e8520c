"""A check proposes goldens, and another machine accepts them without rendering."""

import hashlib
import json
import shutil
import zipfile

import pytest
from delivery_support import Film
from support import SLIDE, cli, edit, files_under, write_project

import framegate
from framegate.golden import GoldenError, proposal
from framegate.golden.record import parse_record

RECORD, PICTURE, CLIP = (
    f"goldens/slide/{name}" for name in ("bless-python.json", "f0006-python.png", "clip-python.mkv")
)


@pytest.fixture(scope="module")
def proposed(tmp_path_factory):
    """A blessed project, and the entries of a proposal that another machine made for it."""
    root = write_project(
        tmp_path_factory.mktemp("proposed"), SLIDE + SLIDE.replace("slide", "second")
    )
    framegate.bless(root=root, reason="first look")
    assert cli("check", cwd=root, FAULT="pixel6").status == 1
    with zipfile.ZipFile(root / ".framegate/proposal.zip") as archive:
        return root, {name: archive.read(name) for name in archive.namelist()}


@pytest.fixture
def laptop(proposed, tmp_path):
    return shutil.copytree(proposed[0], tmp_path / "laptop")


def test_a_laptop_blesses_what_ci_drew_without_rendering(laptop):
    (laptop / "scene.py").rename(laptop / "moved.py")
    ended = cli(
        "bless",
        "--from",
        ".framegate/proposal.zip",
        "--reason",
        "as CI draws it",
        "slide",
        cwd=laptop,
    )
    assert ended.status == 0
    (laptop / "moved.py").rename(laptop / "scene.py")
    scenes = cli("check", "--json", cwd=laptop, FAULT="pixel6").json["row"]["scenes"]
    goldens = [scenes[name]["provenance"]["golden"] for name in ("slide", "second")]
    assert [(each["identical"], each["reason"]) for each in goldens] == [
        (True, "as CI draws it"),
        (False, "first look"),
    ]


def test_a_passing_check_leaves_no_proposal(laptop):
    assert framegate.check(root=laptop).proposal is None
    assert not (laptop / ".framegate/proposal.zip").exists()


def restated(entries, **fields):
    return entries | {RECORD: json.dumps(json.loads(entries[RECORD]) | fields).encode()}


def with_the_old_clip(entries, root):
    old = (root / CLIP).read_bytes()
    stated = json.loads(entries[RECORD])["clip"] | {"sha256": hashlib.sha256(old).hexdigest()}
    return restated(entries, clip=stated) | {CLIP: old}


def renamed(entries, old, new):
    return {
        name.replace(old, new): content.replace(old.encode(), new.encode())
        if name.endswith(".json")
        else content
        for name, content in entries.items()
    }


DAMAGE = {
    "is not a file of any scene's goldens": lambda entries, _: (
        entries | {"../../outside.txt": b"x"}
    ),
    "does not belong where it is": lambda entries, _: restated(entries, build="/../../../x"),
    "which this project lacks": lambda entries, _: renamed(entries, "second", "third"),
    "it lacks": lambda entries, _: {name: entries[name] for name in entries.keys() - {PICTURE}},
    "not the picture that was blessed": lambda entries, root: (
        entries | {PICTURE: (root / PICTURE).read_bytes()}
    ),
    "not the clip that was blessed": lambda entries, _: entries | {CLIP: entries[CLIP][:-9]},
    "does not hold the frames": with_the_old_clip,
    "larger than the scene's": lambda entries, _: entries | {CLIP: bytes(1_000_001)},
    "not of the size": lambda entries, _: restated(entries, size=[1, 1]),
    "other settings": lambda entries, _: restated(entries, ignore=[[0, 0, 64, 48]]),
    "two pinned frames": lambda entries, _: {
        name: content
        for name, content in restated(
            entries, pinned=json.loads(entries[RECORD])["pinned"][:1]
        ).items()
        if name != PICTURE
    },
    "larger than the limit": lambda entries, _: entries | {"padding": bytes(3_000_000)},
    "not written by a check": lambda entries, _: restated(
        entries, format_version=1, frame_sha256=parse_record(entries[RECORD], RECORD).digests
    ),
    "holds no goldens": lambda _entries, _: {},
}


@pytest.mark.parametrize("words", DAMAGE)
def test_a_bad_proposal_is_refused_with_nothing_written(proposed, laptop, monkeypatch, words):
    monkeypatch.setattr(proposal, "MAX_PROPOSAL_BYTES", 2**21)
    with zipfile.ZipFile(path := laptop / "bad.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in DAMAGE[words](proposed[1], laptop).items():
            archive.writestr(name, content)
    before = files_under(laptop.parent)
    with pytest.raises(GoldenError, match=words):
        framegate.bless(root=laptop, reason="from CI", proposal=path)
    assert files_under(laptop.parent) == before


def test_a_cut_or_absent_file_and_other_pins_are_refused(laptop):
    path = laptop / ".framegate/proposal.zip"
    edit(laptop / "framegate.toml", "0.25]", "0.125]")
    for words in ("other settings", "damaged", "cannot be read"):
        with pytest.raises(GoldenError, match=words):
            framegate.bless(root=laptop, reason="from CI", proposal=path)
        path.write_bytes(path.read_bytes()[:-30]) if words == "other settings" else path.unlink(
            True
        )


def test_a_proposed_video_that_is_worse_needs_to_be_allowed(tmp_path):
    film = Film(tmp_path).bless().make(crf=36, radius=33)
    film.check()
    with pytest.raises(GoldenError, match="--allow-worse"):
        film.bless(proposal=film.result.proposal)
    assert film.bless(proposal=film.result.proposal, allow_worse=True).check() == "pass"


@pytest.mark.parametrize(
    ("words", "change"),
    [
        ("says nothing of its video", lambda record: record.pop("delivery")),
        (
            "does not accept",
            lambda record: record["delivery"].update(faults=[{"kind": "frame_missing"}]),
        ),
    ],
)
def test_a_proposed_video_meets_the_refusals_of_a_bless(tmp_path, words, change):
    film = Film(tmp_path)
    film.check()
    with (
        zipfile.ZipFile(film.result.proposal) as honest,
        zipfile.ZipFile(path := tmp_path / "edited.zip", "w") as edited,
    ):
        for name in honest.namelist():
            content = honest.read(name)
            if name.endswith(".json"):
                change(record := json.loads(content))
                content = json.dumps(record)
            edited.writestr(name, content)
    with pytest.raises(GoldenError, match=words):
        film.bless(proposal=path)


def test_a_file_is_not_unpacked_if_its_size_or_its_packing_could_fill_the_memory(
    laptop, monkeypatch
):
    monkeypatch.setattr(proposal, "MAX_PROPOSAL_BYTES", 1000)
    with zipfile.ZipFile(packed := laptop / "packed.zip", "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr(RECORD, "{}")
    (large := laptop / "large.zip").write_bytes(bytes(1001))
    for path, words in ((packed, "unusual way"), (large, "larger than the limit")):
        with pytest.raises(GoldenError, match=words):
            framegate.bless(root=laptop, reason="from CI", proposal=path)
