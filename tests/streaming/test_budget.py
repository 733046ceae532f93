import numpy as np
import pytest

import rocline
from rocline.streaming import budget, scanning
from rocline.streaming.job import Budget, Names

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


def test_what_a_scan_keeps_does_not_grow_with_its_ranges(monkeypatch):
    monkeypatch.setattr(scanning, "to_budget", lambda *_: Budget(50_000, 50_000, 2000))
    rng = np.random.default_rng(0)
    risk = rng.random(300_000)
    rows = {"y": rng.random(len(risk)) < risk, "risk": risk}
    curve = rocline.scan(rows, label="y", score="risk", calibration=True)
    assert len(curve.fpr) < 30_000
    assert len(curve.calibration()._rows.risk) < 30_000


def test_more_curves_than_fit_are_refused():
    with pytest.raises(rocline.InputError, match=r"100 scores do not fit .* at least 440MB"):
        budget.to_budget("300MB", Names("y", tuple(map(str, range(100))), (), None, None))
