"""Time each feature through each interface, on a small and a large table that has gaps and ties.

python benchmarks/features.py [FEATURE ...]
"""

from __future__ import annotations

import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import rocline
from rocline.app.command import command_line
from rocline.app.options import Request
from rocline.app.web.data.choices import as_controls
from rocline.app.web.data.view import DataView
from rocline.app.web.forms import Form

from timing import duration

SIZES = (1_000, 300_000)
ONE: dict[str, Any] = {"label": "ill", "scores": ["a"]}
TWO = ONE | {"scores": ["a", "b"]}
FEATURES: dict[str, dict[str, Any]] = {
    "one score": ONE,
    "two scores": TWO,
    "rule-out and rule-in": ONE | {"rule_out": 0.95, "rule_in": 0.95},
    "at a specificity": TWO | {"at_specificity": 0.9},
    "Venkatraman": TWO | {"venkatraman": True},
    "calibration": ONE | {"calibration": True},
    "decision curve": TWO | {"decision_curve": True},
    "combining": TWO | {"combine": True},
    "covariate": ONE | {"covariates": ["age"]},
    "two scores by two columns": TWO | {"by": ["site", "month"]},
    "clustered groups": ONE | {"by": ["site"], "cluster": "person"},
    "folds": ONE | {"fold": "site"},
    "follow-up": {"time": "days", "event": "died", "scores": ["a", "b"], "horizons": [90, 365]},
    "readers": {"label": "ill", "scores": ["a", "c", "d"], "reader_columns": True},
}


def simulated(size: int) -> pd.DataFrame:
    rng = np.random.default_rng(7)
    ill = rng.random(size) < 0.2
    a, b, c, d = (1 / (1 + np.exp(2 - rng.normal(ill * gap))) for gap in (1.3, 1, 0.8, 1.1))
    return pd.DataFrame(
        {
            "ill": np.where(ill, "yes", "no"),
            "a": a,
            "b": np.where(rng.random(size) < 0.01, np.nan, b.round(3)),
            "c": c.round(2),
            "d": d.round(2),
            "site": rng.choice(["north", "south", "east", "west"], size),
            "month": rng.choice([f"2026-{month:02}" for month in range(1, 13)], size),
            "person": rng.integers(0, size // 3, size),
            "age": rng.normal(60, 10, size).round(1),
            "days": (rng.exponential(300, size) / (0.5 + a)).round(),
            "died": (rng.random(size) < 0.6).astype(int),
        }
    )


def once(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def interfaces(rows: pd.DataFrame, path: Path, options: dict[str, Any]) -> list[float]:
    request = Request.of(**options)
    command = [sys.executable, "-m", *shlex.split(command_line(request, str(path)))]
    run = partial(subprocess.run, check=True, capture_output=True)
    view = DataView(path.name, path.read_bytes(), 10**10)
    return [
        once(lambda: repr(rocline.analyze(rows, **options))),
        once(lambda: run(command)),
        once(lambda: view.analysis(Form({"choices": as_controls(request.typed())}))),
        once(lambda: run([*command, "--report", str(path.with_suffix(".docx"))])),
    ]


def main() -> None:
    print("| Feature | Rows | `rocline.analyze` | Command | Calculator | Command, with Word |")
    print("|---|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        tables = {Path(folder, f"{size}.csv"): simulated(size) for size in SIZES}
        for path, rows in tables.items():
            rows.to_csv(path, index=False)
        for name in sys.argv[1:] or FEATURES:
            repr(rocline.analyze(simulated(500), **FEATURES[name]))  # loads its libraries
            for path, rows in tables.items():
                times = map(duration, interfaces(rows, path, FEATURES[name]))
                print(f"| {name.capitalize()} | {len(rows):,} | {' | '.join(times)} |", flush=True)


if __name__ == "__main__":
    main()
