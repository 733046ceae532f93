"""Whole processes: `rocline analyze` against a pandas + scikit-learn script that prints the AUC.

Usage: python benchmarks/files.py [FILE ...], with names from FILES; by default all of them.
"""

from __future__ import annotations

import json
import math
import statistics
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
import psutil

from rocline import Table
from rocline.io.writing.tables import table_bytes

from timing import duration

# Rows, and how many times faster rocline should be.
FILES = {
    "small.csv": (200, 3),
    "medium.csv": (100_000, 2),
    "large.csv": (10_000_000, 3),
    "small.xlsx": (200, 2),
    "large.xlsx": (100_000, 2),
    "large.parquet": (10_000_000, 2),
    "large.jsonl": (1_000_000, 2),
}
PANDAS_READS = {
    ".csv": "read_csv(path)",
    ".xlsx": "read_excel(path, engine='calamine')",
    ".parquet": "read_parquet(path)",
    ".jsonl": "read_json(path, lines=True)",
}
SCRIPT = """
import sys
import pandas
from sklearn.metrics import roc_auc_score
path = sys.argv[1]
table = pandas.{}
print(roc_auc_score(table["y"], table["score"]))
"""


class Run(NamedTuple):
    seconds: float
    peak_bytes: int
    output: bytes


def write_sample(path: Path, rows: int) -> None:
    rng = np.random.default_rng(0)
    y = (rng.random(rows) < 0.3).astype(np.int64)
    site = pl.Series(["north", "south", "east"]).gather(rng.integers(0, 3, rows))
    age = rng.integers(20, 90, rows)
    frame = pl.DataFrame(
        {"id": np.arange(rows), "y": y, "score": rng.normal(y), "age": age, "site": site}
    )
    if path.suffix == ".xlsx":
        path.write_bytes(table_bytes(Table({c.name: c.to_numpy() for c in frame}), ".xlsx"))
    else:
        writers = {".csv": frame.write_csv, ".parquet": frame.write_parquet}
        writers.get(path.suffix, frame.write_ndjson)(path)


def run_once(*arguments: str) -> Run:
    with tempfile.TemporaryFile() as output:
        start, peak = time.perf_counter(), 0
        process = psutil.Popen([sys.executable, *arguments], stdout=output)
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.005)
        seconds = time.perf_counter() - start
        if process.returncode:
            raise SystemExit(f"{arguments} failed.")
        output.seek(0)
        return Run(seconds, peak, output.read())


def run(*arguments: str) -> Run:
    """The median of three runs, or a single run that takes over four seconds."""
    runs = [run_once(*arguments)]
    if runs[0].seconds < 4:
        runs += [run_once(*arguments), run_once(*arguments)]
    return statistics.median_low(runs)


def compare(path: Path, rows: int, goal: float) -> None:
    write_sample(path, rows)
    ours = run("-m", "rocline", "analyze", str(path), "--label=y", "--score=score", "--json")
    peer = run("-c", SCRIPT.format(PANDAS_READS[path.suffix]), str(path))
    auc = json.loads(ours.output)["curves"][0]["auc"]
    if not math.isclose(auc, float(peer.output), abs_tol=1e-9):
        raise SystemExit(f"{path.name}: the AUCs differ, {auc} and {float(peer.output)}.")
    ratio = peer.seconds / ours.seconds
    cells = [
        f"{path.suffix[1:].upper()}, {rows:,} rows",
        *(f"{duration(r.seconds)}, {r.peak_bytes / 1e6:,.0f} MB" for r in (ours, peer)),
        f"{ratio:.1f}x",
        f"{goal}x" if ratio >= goal else f"{goal}x, **missed**",
    ]
    print(f"| {' | '.join(cells)} |", flush=True)


def starts() -> None:
    print("\n| Start | Time |\n|---|--:|")
    for name, arguments in {
        "`import numpy`": ["-c", "import numpy"],
        "`rocline --help`": ["-m", "rocline", "--help"],
        "`rocline points`": ["-m", "rocline", "points", "--fpr=0.1", "--tpr=0.6"],
        "`rocline power`": ["-m", "rocline", "power", "--auc=0.8"],
    }.items():
        print(f"| {name} | {duration(run(*arguments).seconds)} |")


def main() -> None:
    print("| File | rocline analyze | pandas + scikit-learn | Ratio | Goal |")
    print("|---|--:|--:|--:|--:|")
    for name in sys.argv[1:] or FILES:
        with tempfile.TemporaryDirectory() as folder:
            compare(Path(folder, name), *FILES[name])
    starts()


if __name__ == "__main__":
    main()
