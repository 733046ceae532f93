"""Running simulated cells side by side, and printing their tables."""

from __future__ import annotations

import itertools
from concurrent.futures import ProcessPoolExecutor

import numpy as np

GOAL = 0.92  # the least coverage of a default 95% interval
MOST_ERRORS = 0.07  # of a default 5% test


def table(header, rows):
    print(f"\n| {' | '.join(header)} |\n|---|{'--:|' * (len(header) - 1)}")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)


def percent(share):
    return f"{100 * share:.1f}%"


def covers(estimate, truth):
    return estimate.low <= truth <= estimate.high


def judged(share, met):
    """A percentage, in bold if it misses its goal."""
    return percent(share) if met else f"**{percent(share)}**"


def each(work, cells, runs):
    """`work(cell, runs, rng)` for each cell, side by side, with a seed of its own."""
    generators = np.random.default_rng(2024).spawn(len(cells))
    with ProcessPoolExecutor() as pool:
        return list(pool.map(work, cells, itertools.repeat(runs), generators))
