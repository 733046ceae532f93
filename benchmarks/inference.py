"""Paired tests beside pROC and MLstatkit, and the bootstrap beside rapidstats.

Run `python benchmarks/inference.py [delong] [venkatraman] [bootstrap] [large] [memory]`.
The switches `--avx2` and `--one-thread` turn off AVX-512 and threads.
pROC runs through Rscript and is timed inside R, from data in memory. Every peer must agree.
"""

from __future__ import annotations

import math
import shutil
import subprocess
import tempfile
import tracemalloc
from functools import partial
from pathlib import Path

import numpy as np

import rocline

from timing import chosen_parts, duration, print_header, race, seconds

REPLICATES = 2000
PROC = """
suppressMessages(library(pROC))
given <- commandArgs(TRUE)
data <- matrix(readBin(given[1], "double", 3 * as.numeric(given[2])), ncol=3)
curve <- function(column) roc(data[, 1], data[, column], levels=c(0, 1), direction="<")
taken <- system.time(test <- roc.test(curve(2), curve(3), method=given[3], paired=TRUE,
                                      boot.n=2000, progress="none"))
cat(taken[["elapsed"]], sprintf("%.17g", test$statistic))
"""


def make(rows):
    rng = np.random.default_rng(0)
    labels = (rng.random(rows) < 0.5).astype(np.int64)
    first, second = labels + (rng.normal(size=rows) + rng.normal(size=(2, rows))) / math.sqrt(2)
    return labels, first, second


def proc(method, *columns):
    """pROC's time and statistic."""
    with tempfile.TemporaryDirectory() as folder:
        script, data = Path(folder, "test.R"), Path(folder, "data")
        script.write_text(PROC)
        np.array(columns, np.float64).tofile(data)
        command = ["Rscript", script, data, str(len(columns[0])), method]
        return map(float, subprocess.check_output(command, text=True).split())


def race_proc(name, ours, goal, *arguments):
    if shutil.which("Rscript"):
        (taken, statistic), own = proc(*arguments), seconds(ours)
        assert math.isclose(ours(), statistic, rel_tol=1e-6), "pROC disagrees"
        verdict = f"{goal}x" + ", **missed**" * (taken / own < goal)
        cells = [name, duration(own), f"pROC {duration(taken)}", f"{taken / own:.1f}x", verdict]
        print(f"| {' | '.join(cells)} | |")


def delong():
    from MLstatkit import Delong_test

    labels, first, second = make(10**6)

    def ours():
        return rocline.compare(labels, {"first": first, "second": second}).pairs[0].z

    def agree(z, other):
        return math.isclose(abs(z), abs(other), rel_tol=1e-6)

    def mlstatkit():
        return Delong_test(labels, first, second, return_ci=False, return_auc=False)[0]

    name = "Paired DeLong, 1e6 rows"
    race(name, ours, {"MLstatkit": mlstatkit}, 35, agree)
    race_proc(name, ours, 20, "delong", labels, first, second)


def venkatraman():
    labels, first, second = make(1000)

    def ours():
        scores = {"first": first, "second": second}
        return rocline.compare_curves(labels, scores, rng=0).pairs[0].statistic

    name = f"Venkatraman, 1,000 rows, {REPLICATES:,} permutations"
    race_proc(name, ours, 50, "venkatraman", labels, first, second)


def bootstrap(powers=(3, 4)):
    import polars
    import rapidstats

    def agree(estimate, other):
        low, _, high = other
        return max(abs(estimate.low - low), abs(estimate.high - high)) < 0.3 * estimate.se

    def ours(labels, scores):
        curve = rocline.roc(labels, scores)
        return curve.auc_interval(method="bootstrap", replicates=REPLICATES, rng=0)

    for power in powers:
        labels, scores, _ = make(10**power)
        columns, peers = (polars.Series(labels == 1), polars.Series(scores)), {}
        for draws in ("multinomial", "poisson"):
            # Without chunks, rapidstats can overflow its stack.
            peer = rapidstats.Bootstrap(REPLICATES, sampling_method=draws, seed=0, chunksize=100)
            peers[f"rapidstats, {draws}"] = partial(peer.roc_auc, *columns)
        name = f"{REPLICATES:,} bootstrap replicates, 1e{power} rows"
        race(name, partial(ours, labels, scores), peers, 15, agree)


def memory():
    print("\n| Job | rocline |\n|---|--:|")
    curve = rocline.roc(*make(10**5)[:2])
    for replicates in (200, REPLICATES):
        tracemalloc.start()
        curve.auc_interval(method="bootstrap", replicates=replicates, rng=0)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        print(f"| Peak memory, {replicates:,} replicates of 1e5 rows | {peak / 1e6:.1f} MB |")


PARTS = {
    "delong": delong,
    "venkatraman": venkatraman,
    "bootstrap": bootstrap,
    "large": partial(bootstrap, [5]),
    "memory": memory,
}

if __name__ == "__main__":
    parts = chosen_parts(PARTS)
    print_header()
    for part in parts:
        PARTS[part]()
