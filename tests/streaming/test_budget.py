import pytest

from rocline.streaming import budget

UNLIMITED = 2**63 - 4096


@pytest.mark.parametrize(
    ("own", "files", "free"),
    [
        ("0::/", {"memory.max": 5000}, 5000),
        (
            "0::/job/step",
            {
                "job/memory.max": 5000,
                "job/memory.current": 3000,
                "job/memory.stat": "active_file 7\ninactive_file 1000\n",
                "job/step/memory.max": "max",
            },
            3000,
        ),
        (
            "5:pids:/\n4:memory:/slurm/job\n0::/",
            {
                "memory/memory.limit_in_bytes": UNLIMITED,
                "memory/slurm/memory.limit_in_bytes": 9000,
                "memory/slurm/job/memory.limit_in_bytes": 4000,
                "memory/slurm/job/memory.usage_in_bytes": 1500,
                "memory/slurm/job/memory.stat": "inactive_file 1\ntotal_inactive_file 500\n",
            },
            3000,
        ),
        ("4:memory:/docker/unseen", {"memory/memory.limit_in_bytes": 2000}, 2000),
    ],
    ids=["version 2", "nested", "version 1", "seen as the root"],
)
def test_free_memory_keeps_within_every_cgroup(own, files, free, tmp_path, monkeypatch):
    for name, text in {"own": own, **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    monkeypatch.setattr(budget, "_OWN_CGROUPS", tmp_path / "own")
    monkeypatch.setattr(budget, "_CGROUPS", tmp_path)
    assert budget.free_bytes() == free


def test_free_memory_without_cgroups(tmp_path, monkeypatch):
    monkeypatch.setattr(budget, "_OWN_CGROUPS", tmp_path / "absent")
    assert budget.free_bytes() > 10**7
