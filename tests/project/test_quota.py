import pytest

from framegate import quota
from framegate.threads import cores

MB = 2**20
VERSION_2 = {
    "self": "0::/pod/job\n",
    "pod/cpu.max": "50000 100000\n",
    "pod/memory.max": f"{300 * MB}\n",
    "pod/memory.current": f"{250 * MB}\n",
    "pod/memory.stat": f"anon 1\ninactive_file {20 * MB}\n",
    "pod/job/cpu.max": "max 100000\n",
    "pod/job/memory.max": "max\n",
}
# Docker shows a container its own group at the top, under a name that leads nowhere.
VERSION_1 = {
    "self": "4:memory:/docker/1f\n2:cpu,cpuacct:/docker/1f\n0::/\n",
    "cpu/cpu.cfs_quota_us": "100000\n",
    "cpu/cpu.cfs_period_us": "100000\n",
    "memory/memory.limit_in_bytes": f"{300 * MB}\n",
    "memory/memory.usage_in_bytes": f"{250 * MB}\n",
    "memory/memory.stat": f"inactive_file 0\ntotal_inactive_file {20 * MB}\n",
}


@pytest.fixture
def container(tmp_path, monkeypatch):
    def enter(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
        monkeypatch.setattr(quota, "_MEMBERSHIP", tmp_path / "self")
        monkeypatch.setattr(quota, "_GROUPS", tmp_path)
        quota.core_limits.cache_clear()

    yield enter
    quota.core_limits.cache_clear()


@pytest.mark.parametrize("files", [VERSION_1, VERSION_2], ids=["v1", "v2"])
def test_a_containers_limits_count(container, files):
    container(files)
    assert (cores(), quota.core_limits(), quota.free_bytes()) == (1, [1], 70 * MB)


@pytest.mark.parametrize("files", [{}, VERSION_1 | {"cpu/cpu.cfs_quota_us": "-1\n"}])
def test_without_a_quota_every_core_counts(container, files):
    container(files)
    assert quota.core_limits() == []
