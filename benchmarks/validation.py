"""Time calibration, decision curves and combinations against statsmodels, dcurves and R's rms.

python benchmarks/validation.py [--rows N] [--dcurves PYTHON]

dcurves and R run in processes of their own, and only their calls are timed.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import statsmodels.api as sm
from scipy.special import expit, logit

import rocline

from timing import duration, print_header, race, seconds

DCURVES = """
import sys, time, dcurves, pandas
rows = pandas.read_csv(sys.argv[1], float_precision="round_trip")
start = time.perf_counter()
found = dcurves.dca(rows, "y", ["risk"], [percent / 100 for percent in range(1, 100)])
print(time.perf_counter() - start, found.net_benefit[found.model == "risk"].sum())
"""
RMS = """
suppressMessages(library(rms)); rows <- read.csv(commandArgs(TRUE))
taken <- system.time(found <- validate(lrm(y ~ ., rows, x = TRUE, y = TRUE), B = 1000))
cat(taken[["elapsed"]], found["Dxy", "index.corrected"] / 2 + 0.5)
"""


def elsewhere(command, rows):
    """The seconds and the answer that a peer prints for these rows; None if it cannot run."""
    with tempfile.TemporaryDirectory() as folder:
        rows.to_csv(path := Path(folder, "rows.csv"), index=False)
        try:
            done = subprocess.run([*command, path], capture_output=True, text=True, check=True)
        except (OSError, subprocess.CalledProcessError):
            return None
    return tuple(map(float, done.stdout.split()))


def against(name, ours, peer, theirs, goal, tolerance):
    own = seconds(ours)
    if theirs is None:
        print(f"| {name} | {duration(own)} | {peer} could not run | | {goal}x | |")
        return
    assert abs(ours() - theirs[1]) < tolerance, f"{name}: {peer} disagrees"
    ratio = theirs[0] / own
    verdict = f"{goal}x" if ratio >= goal else f"{goal}x, **missed**"
    print(
        f"| {name} | {duration(own)} | {peer} {duration(theirs[0])} | {ratio:.1f}x | {verdict} | |"
    )


def main(size, python):
    rng = np.random.default_rng(0)
    risk = expit(rng.normal(-1.5, 1.2, size))
    y = (rng.random(size) < risk**0.9).astype(np.int64)
    print_header()
    race(
        f"All of calibration, {size:,} rows",
        lambda: rocline.calibration(y, risk).slope.value,
        {
            "statsmodels, the slope alone": lambda: (
                sm.Logit(y, sm.add_constant(logit(risk))).fit(disp=0).params[1]
            )
        },
        1,
        lambda ours, theirs: abs(ours - theirs) < 1e-8,
    )
    against(
        f"Decision curve with intervals, {size:,} rows",
        lambda: rocline.decision_curve(y, risk).net_benefit.sum(),
        "dcurves",
        elsewhere([python, "-c", DCURVES], pd.DataFrame({"y": y, "risk": risk})),
        50,
        1e-9,
    )
    markers = pd.DataFrame(rng.normal(size=(2000, 5)), columns=list("abcde"))
    ill = (rng.logistic(size=2000) < markers @ [0.8, 0.5, 0.3, 0, 0] - 1).astype(np.int64)
    theirs = elsewhere(["Rscript", "-e", RMS], markers.assign(y=ill))
    for method in ("cross-validation", "bootstrap"):
        against(
            f"5 markers, 2,000 rows, 1,000 refits by {method}",
            lambda method=method: rocline.combine(ill, markers, method=method, rng=0).auc,
            "rms validate",
            theirs,
            25,
            0.003,
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--dcurves", default=sys.executable, help="a Python that has dcurves")
    arguments = parser.parse_args()
    main(arguments.rows, arguments.dcurves)
