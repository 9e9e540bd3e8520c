import os
import threading

import msgspec
import pytest
from PIL import Image
from support import COMMAND, SLIDE, cli, edit, numbers, slide_frames, write_project

import framegate
from framegate import cache
from framegate.pipeline import context, digests, measurements
from framegate.runner import dispatch, workers

FOUR = "".join(SLIDE.replace("slide", f"s{n}").replace("0.5", f"0.{5 + n}") for n in range(4))
SCENES_PROCESS = "__import__('psutil').Process().parent().ppid()"  # as `draw` finds it


def numbers_of(result):
    return numbers(msgspec.to_builtins(result.row))


def kill_once(root, target, only_if="True"):
    """Make the first render of frame 5 kill `target`, an expression for a process id."""
    killing = (
        f"    if round(t * 24) == 5 and {only_if}:\n"
        "        try:\n"
        f"            os.close(os.open({str(root.parent / 'killed')!r}, os.O_CREAT | os.O_EXCL))\n"
        f"            os.kill({target}, 9)\n"
        "        except FileExistsError:\n"
        "            pass\n"
    )
    edit(root / "scene.py", "    fine =", killing + "    fine =")


@pytest.fixture
def corpus(tmp_path):
    root = write_project(tmp_path / "corpus", FOUR)
    framegate.bless(root=root, reason="first look")
    return root, numbers_of(framegate.run(root=root, jobs=1, cache=False))


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        local_directory=tmp_path_factory.mktemp("dask"),
        **options,
    ) as local:
        yield local


def test_jobs_give_the_plain_numbers_also_when_a_renderer_is_killed(corpus):
    root, plain = corpus
    kill_once(root, "os.getpid()")
    assert numbers_of(framegate.run(root=root, jobs=3, cache=False)) == plain
    assert (root.parent / "killed").exists()


def test_workers_give_the_plain_numbers_also_when_one_is_killed(corpus, monkeypatch):
    root, plain = corpus
    monkeypatch.setattr(dispatch, "SCENES_WORTH_WORKERS", 1)
    kill_once(root, SCENES_PROCESS, only_if=f"{SCENES_PROCESS} != {os.getpid()}")
    result = framegate.run(root=root, jobs=3, cache=False)
    assert (numbers_of(result), (root.parent / "killed").exists()) == (plain, True)


def test_a_crash_and_a_hang_are_reported_and_the_other_scenes_finish(corpus):
    root, plain = corpus
    (root / "bad.py").write_text(
        "import os, time\ndef crash(t): os.abort()\ndef hang(t): time.sleep(99)"
    )
    bad = "".join(
        f'[scenes.{n}]\npython = "bad.py:{n}"\nduration = 1\ntimeout = 2\n'
        for n in ("crash", "hang")
    )
    (root / "framegate.toml").write_text(bad + FOUR)
    ended = cli("run", "--json", cwd=root)
    assert (ended.status, numbers(ended.json), list(ended.json["errors"])) == (
        2,
        plain,
        ["crash", "hang"],
    )
    assert 'scene "hang"' in ended.err


def test_merged_shards_give_the_plain_numbers_and_can_be_judged(corpus, tmp_path):
    root, plain = corpus
    parts = [tmp_path / f"{index}.json" for index in (1, 2, 3)]
    for index, part in enumerate(parts, 1):
        assert 0 < len(framegate.run(root=root, shard=f"{index}/3", out=part).row.scenes) < 4
    assert cli("merge", *parts[:2], cwd=root).status == 2
    merged = cli("merge", *parts, "--out", tmp_path / "whole.json", "--json", cwd=root)
    assert (merged.status, numbers(merged.json)) == (0, plain)
    assert framegate.check(root=root, against=tmp_path / "whole.json").outcome == "pass"
    assert framegate.check(root=root, shard="2/3").outcome == "pass"


def test_the_cache_gives_the_plain_numbers_without_measuring(corpus, monkeypatch):
    root, plain = corpus
    first = framegate.run(root=root)
    framegate.exam("high_crf", root=root)
    monkeypatch.setattr(measurements, "SourcePass", None)
    second = framegate.run(root=root)
    assert (numbers_of(second), second.assets) == (plain, first.assets)
    for uncached in (
        lambda: framegate.run(root=root, cache=False),
        lambda: framegate.exam("high_crf", root=root),
    ):
        with pytest.raises(TypeError):
            uncached()


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("scene.py", "(20, 160, 70)", "(20, 100, 70)"),
        ("render.py", '"23"', '"35"'),
        ("framegate.toml", "fps = 24", "fps = 25"),
        ("framegate.toml", "fps = 24", 'fps = 24\npalette = ["#c81e3c"]'),
        ("framegate.toml", "fps = 24", 'fps = 24\nmetrics = ["vmaf"]'),
    ],
)
def test_whatever_changes_a_number_misses_the_cache(tmp_path, file, old, new):
    root = write_project(tmp_path, COMMAND)
    framegate.run(root=root)
    edit(root / file, old, new)
    assert numbers_of(framegate.run(root=root)) == numbers_of(framegate.run(root=root, cache=False))


def test_frames_whose_bytes_are_unchanged_are_not_hashed_again(corpus, monkeypatch):
    root, plain = corpus
    framegate.run(root=root)
    monkeypatch.setattr(digests, "pixels_sha256", None)
    assert numbers_of(framegate.run(root=root)) == plain


def test_a_changed_scene_is_measured_as_it_renders_and_not_read_twice(blessed, monkeypatch):
    framegate.run(root=blessed)
    edit(blessed / "scene.py", "(20, 160, 70)", "(20, 100, 70)")
    hashed, of = [], digests.Digests._of
    monkeypatch.setattr(digests.Digests, "_of", lambda *given: hashed.append(1) or of(*given))
    row = framegate.run(root=blessed).row
    assert len(hashed) == row.scenes["slide"].provenance.n_frames + 1


def test_undoing_an_edit_finds_the_earlier_measurements(blessed, monkeypatch):
    before = numbers_of(framegate.run(root=blessed))
    edit(blessed / "scene.py", "(20, 160, 70)", "(20, 100, 70)")
    framegate.run(root=blessed)
    edit(blessed / "scene.py", "(20, 100, 70)", "(20, 160, 70)")
    monkeypatch.setattr(measurements, "SourcePass", None)
    assert numbers_of(framegate.run(root=blessed)) == before


def test_the_cache_hides_no_edit_of_a_file_that_keeps_its_size_and_time(tmp_path):
    root = write_project(tmp_path, '[scenes.slide]\nframes = "out"')
    frames, file = slide_frames(), root / "out/frame_007.bmp"
    (root / "out").mkdir()
    for index, frame in enumerate(frames):
        Image.fromarray(frame).save(root / f"out/frame_{index:03d}.bmp")
    framegate.bless(root=root, reason="first look")
    assert framegate.run(root=root).outcome == "pass"
    before, content = file.stat(), file.read_bytes()
    file.write_bytes(content[:-1] + bytes([content[-1] ^ 1]))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert framegate.run(root=root).row.scenes["slide"].provenance.golden.changed_frames == [7]


def test_the_cache_follows_a_change_of_ignored_regions(blessed):
    framegate.run(root=blessed)
    edit(blessed / "framegate.toml", "duration", "ignore = [[0, 0, 8, 8]]\nduration")
    framegate.bless(root=blessed, reason="a clock in the corner")
    assert framegate.run(root=blessed).outcome == "pass"


def test_the_cache_follows_supersampling_of_the_same_drawing(project):
    edit(project / "scene.py", "    fine =", "    scale = 2\n    fine =")
    framegate.run(root=project)
    edit(project / "framegate.toml", "duration", "supersample = 2\nduration")
    cached, plain = (framegate.run(root=project, cache=cache) for cache in (True, False))
    assert numbers_of(cached) == numbers_of(plain)


def test_a_damaged_cache_is_measured_again(corpus):
    root, plain = corpus
    framegate.run(root=root)
    for entry in (root / ".framegate/cache/measurements").iterdir():
        entry.write_bytes(entry.read_bytes().replace(b"measured", b"unavaila"))
    assert numbers_of(framegate.run(root=root)) == plain


def test_the_cache_drops_what_went_unused_the_longest(tmp_path):
    store = cache.Cache(tmp_path, "test", 25_000)
    for key in "abc":
        store.write(key, bytes(10_000))
    for entry in tmp_path.glob(".framegate/cache/test/*"):
        os.utime(entry, (0, 0))
    assert store.read("a") and store.read("c")
    store.trim()
    assert [store.read(key) is not None for key in "abc"] == [True, False, True]


def test_a_small_machine_gets_fewer_jobs_than_it_has_cores(monkeypatch):
    monkeypatch.setattr(workers, "cores", lambda: 64)
    for spare, jobs in ((0, 1), (2**30, 4), (2**40, 64)):
        monkeypatch.setattr(workers, "spare_bytes", lambda spare=spare: spare)
        assert workers.default_jobs() == jobs


def test_a_scene_waits_until_there_is_memory_for_it(monkeypatch):
    monkeypatch.setattr(context, "spare_bytes", lambda: 10)
    budget, started = context.MemoryBudget(), threading.Event()

    def second():
        with budget.reserved(20):
            started.set()

    with budget.reserved(6):
        threading.Thread(target=second).start()
        assert not started.wait(0.2)
    assert started.wait(10)


def test_a_cluster_gives_the_plain_numbers_also_when_a_worker_is_killed(corpus, cluster):
    root, plain = corpus
    kill_once(root, SCENES_PROCESS)
    before = {worker.pid for worker in cluster.workers.values()}
    result = framegate.run(root=root, cluster=cluster.scheduler_address, cache=False)
    assert (numbers_of(result), result.row_path.parent.name) == (plain, "ledger")
    assert result.assets["s0"].worst
    assert {worker.pid for worker in cluster.workers.values()} != before


def test_bless_and_exam_work_on_a_cluster(project, cluster):
    framegate.bless(root=project, reason="first look", cluster=cluster.scheduler_address)
    assert (
        framegate.exam("frozen", root=project, cluster=cluster.scheduler_address).outcome == "pass"
    )


def test_a_worker_whose_copy_differs_is_refused(blessed, cluster, monkeypatch):
    from framegate.runner import cluster as executor

    callers = executor.manifest_of(blessed)
    edit(blessed / "scene.py", "import os", "import os  # stale")
    monkeypatch.setattr(executor, "manifest_of", lambda _root: callers)
    with pytest.raises(
        framegate.FramegateError, match=r"is refused: its copy of the project differs in scene\.py"
    ):
        framegate.run(root=blessed, cluster=cluster.scheduler_address)


def test_a_cluster_refuses_to_bless_what_follows_the_hash_seed(tmp_path, cluster, monkeypatch):
    monkeypatch.delenv("PYTHONHASHSEED", raising=False)
    root = write_project(tmp_path / "project")
    seeded = "    frame[1, :8, 0] = list(hash('a').to_bytes(8, signed=True))\n    return frame"
    edit(root / "scene.py", "    return frame", seeded)
    with pytest.raises(framegate.FramegateError, match="repeat"):
        framegate.bless(root=root, reason="first look", cluster=cluster.scheduler_address)
    monkeypatch.setenv("PYTHONHASHSEED", "7")
    framegate.bless(root=root, reason="first look", cluster=cluster.scheduler_address)
    assert framegate.check(root=root).outcome == "pass"
