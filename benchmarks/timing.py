"""Time several ways of doing one job in the same run, and print the rows of a Markdown table."""

from __future__ import annotations

import os
import statistics
import sys
import time
from collections.abc import Callable, Collection, Mapping
from typing import Any

import numpy as np

Job = Callable[[], object]


def chosen_parts(usual: Collection[str], others: Collection[str] = ()) -> list[str]:
    """The parts that the command line names, or the usual ones.

    `--avx2` turns NumPy's AVX-512 off, and `--one-thread` holds rocline and its peers to one.
    Libraries read these settings as they load, so the script starts again with them.
    """
    found = np.show_config("dicts")["SIMD Extensions"].get("found", [])
    wide = [name for name in found if name.startswith(("AVX512", "X86_V4"))]
    limits = ("ROCLINE_NUM_THREADS", "POLARS_MAX_THREADS", "RAYON_NUM_THREADS", "OMP_NUM_THREADS")
    switches = {
        "--avx2": {"NPY_DISABLE_CPU_FEATURES": " ".join(wide)} if wide else {},
        "--one-thread": dict.fromkeys(limits, "1"),
    }
    given, known = sys.argv[1:], [*usual, *others, *switches]
    if not set(given) <= set(known):
        sys.exit(f"Choose among: {' '.join(known)}")
    parts = [word for word in given if word not in switches]
    if settings := {name: to for word in given for name, to in switches.get(word, {}).items()}:
        os.execve(sys.executable, [sys.executable, sys.argv[0], *parts], os.environ | settings)
    return parts or list(usual)


def seconds(job: Job, budget: float = 0.3) -> float:
    """The median time of `job` after a warm-up. A job that takes over a second runs only once."""
    return _timed(job, budget)[0]


def _timed(job: Job, budget: float = 0.3) -> tuple[float, object]:
    start = time.perf_counter()
    answer = job()
    first = time.perf_counter() - start
    if first > 1:
        return first, answer
    times: list[float] = []
    deadline = time.perf_counter() + budget
    while len(times) < 3 or time.perf_counter() < deadline:
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return statistics.median(times), answer


def duration(time_taken: float) -> str:
    """Three significant digits in a fitting unit."""
    scale, unit = (
        (1, "s") if time_taken >= 1 else (1e3, "ms") if time_taken >= 1e-3 else (1e6, "µs")
    )
    return f"{time_taken * scale:.3g} {unit}"


def print_header() -> None:
    print("| Job | rocline | Fastest peer | Ratio | Goal | Other peers |")
    print("|---|--:|---|--:|--:|---|")


def race(
    name: str,
    ours: Job,
    peers: Mapping[str, Job],
    goal: float,
    agree: Callable[[Any, Any], bool] | None = None,
) -> None:
    """Print how many times faster `ours` is than the fastest of `peers`.

    `agree`, if given, must hold for our answer and each peer's.
    """
    own, our_answer = _timed(ours)
    timed = []
    for peer, job in peers.items():
        taken, answer = _timed(job)
        assert agree is None or agree(our_answer, answer), f"{name}: {peer} disagrees"
        timed.append((taken, peer))
    timed.sort()
    fastest, *others = (f"{peer} {duration(taken)}" for taken, peer in timed)
    ratio = timed[0][0] / own
    verdict = f"{goal:g}x" if ratio >= goal else f"{goal:g}x, **missed**"
    cells = [name, duration(own), fastest, f"{ratio:.1f}x", verdict, ", ".join(others)]
    print(f"| {' | '.join(cells)} |", flush=True)
