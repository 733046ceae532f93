import os

import pytest
from hypothesis import HealthCheck, settings

from rocline.ranking import grid, order, pairs, probe, repeats, threads

os.environ.setdefault("MPLBACKEND", "Agg")

settings.register_profile(
    "rocline",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=100,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("rocline")

_SORTING = [(pairs, "FEW_ROWS", 0), (order, "FEW_ROWS", 0)]
_THREADED = [*_SORTING, (threads, "BLOCK_ROWS", 5), (threads, "ROWS_PER_THREAD", 6)]
_PROBING = [*_SORTING, (threads, "BLOCK_ROWS", 7), (probe, "LEAST_ROWS", 0)]
_GRID = [
    *_PROBING,
    (repeats, "MOST_UNSEEN", -1),
    (grid, "LEAST_ROWS", 0),
    (grid, "MOST_CROWDED", 1),
]
# Each way of ranking is meant for large inputs. These limits send small ones down it.
_ROUTES = {
    "as shipped": [],
    "one block": _SORTING,
    "threads": _THREADED,
    "hashing": [*_PROBING, (repeats, "MOST_UNSEEN", 1)],
    "fine grid": _GRID,
    "coarse grid": [*_GRID, (grid, "LAST_CELL", 5)],
}


@pytest.fixture(params=_ROUTES)
def route(request, monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 1, 2}, raising=False)
    monkeypatch.setenv("ROCLINE_NUM_THREADS", "3")
    for module, name, value in _ROUTES[request.param]:
        monkeypatch.setattr(module, name, value)
    if request.param in ("hashing", "coarse grid"):
        # A probe that misses most scores must cost time only.
        look = probe.probe
        monkeypatch.setattr(probe, "probe", lambda values, times=1: look(values[::3], times))
