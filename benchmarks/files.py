"""Whole processes: `rocline analyze` against scripts that print only the AUC.

The scripts use pandas with scikit-learn, or Polars with polars-ds.
LibreOffice writes the XLS and ODS files.

Usage: python benchmarks/files.py [FILE ...], with names from FILES; by default all but SLOW.
"""

from __future__ import annotations

import gzip
import json
import math
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
import psutil
import pyreadstat

from rocline import Table
from rocline.io.writing.tables import table_bytes

from timing import duration

# Rows, and how many times faster than pandas rocline should be; 0 where the peer is Polars.
FILES = {
    "small.csv": (200, 3),
    "medium.csv": (100_000, 2),
    "large.csv": (10_000_000, 3),
    "small.xlsx": (200, 2),
    "large.xlsx": (100_000, 2),
    "large.parquet": (10_000_000, 2),
    "large.jsonl": (1_000_000, 2),
    "wide.csv": (2_000_000, 0),
    "wide.csv.gz": (2_000_000, 0),
    "long.jsonl": (2_000_000, 0),
    **{f"small.{kind}": (1000, 2) for kind in ("sav", "dta", "xpt", "xls", "ods", "parts")},
    **{f"large.{kind}": (1_000_000, 2) for kind in ("sav", "dta", "xpt", "parts")},
    "large.xls": (65_000, 2),  # about the most that the format holds
    "large.ods": (1_000_000, 2),
}
SLOW = {"large.ods"}
PANDAS_READS = {
    ".csv": "read_csv(path)",
    ".parquet": "read_parquet(path)",
    ".parts": "read_parquet(path)",
    ".jsonl": "read_json(path, lines=True)",
    ".sav": "read_spss(path)",
    ".dta": "read_stata(path)",
    ".xpt": "read_sas(path)",
    **dict.fromkeys((".xlsx", ".xls", ".ods"), "read_excel(path, engine='calamine')"),
}
PANDAS_SCRIPT = """
import sys
import pandas
from sklearn.metrics import roc_auc_score
path = sys.argv[1]
table = pandas.{}
print(roc_auc_score(table["y"] > 0.5, table["score"]))
"""
POLARS_SCRIPT = """
import sys
import polars as pl
import polars_ds
path = sys.argv[1]
table = pl.scan_ndjson(path) if path.endswith(".jsonl") else pl.scan_csv(path)
positive = (pl.col("y") == "yes").cast(pl.UInt32)
print(table.select(polars_ds.query_roc_auc(positive, "score")).collect().item())
"""


class Run(NamedTuple):
    seconds: float
    peak_bytes: int
    output: bytes


def simulated(rows: int, *, word_labels: bool, wide: bool) -> pl.DataFrame:
    """Five columns or, if `wide`, fourteen, with text that needs quotation marks."""
    rng = np.random.default_rng(0)

    def words(*choices: str) -> pl.Series:
        return pl.Series(choices).gather(rng.integers(0, len(choices), rows))

    y = (rng.random(rows) < 0.3).astype(np.int64)
    columns = {
        "id": np.arange(rows),
        "y": pl.Series(["no", "yes"]).gather(y) if word_labels else y,
        "score": rng.normal(y),
        "age": rng.integers(20, 90, rows),
        "site": words("north", "south", "east"),
    }
    if wide:
        columns["product"] = words("loan, fixed", "loan, variable", 'card "gold"')
        columns["remark"] = words("seen, no change", "to follow up", "")
        columns |= {f"x{n}": rng.normal(size=rows).round(3) for n in range(7)}
    return pl.DataFrame(columns)


def write_sample(path: Path, frame: pl.DataFrame) -> None:
    kind = path.suffix[1:]
    if kind in ("xlsx", "xls", "ods"):
        table = Table({column.name: column.to_numpy() for column in frame})
        (book := path.with_suffix(".xlsx")).write_bytes(table_bytes(table, ".xlsx"))
        if kind != "xlsx":
            convert = ["soffice", "--headless", "--convert-to", kind, book.name]
            subprocess.run(convert, cwd=path.parent, check=True, capture_output=True)
    elif kind == "xpt":  # the only version that pandas reads
        pyreadstat.write_xport(frame.to_pandas(), path, file_format_version=5)
    elif kind in ("sav", "dta"):
        getattr(pyreadstat, f"write_{kind}")(frame.to_pandas(), path)
    elif kind == "parts":
        frame.to_pandas().to_parquet(path, partition_cols=["site"])
    elif kind == "gz":
        path.write_bytes(gzip.compress(frame.write_csv().encode(), 1))
    else:
        writers = {"csv": frame.write_csv, "parquet": frame.write_parquet}
        writers.get(kind, frame.write_ndjson)(path)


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
    write_sample(path, simulated(rows, word_labels=not goal, wide=path.name.startswith("wide")))
    script = PANDAS_SCRIPT.format(PANDAS_READS[path.suffix]) if goal else POLARS_SCRIPT
    peer_name, goal = ("pandas", goal) if goal else ("Polars", 1)
    ours = run("-m", "rocline", "analyze", str(path), "--label=y", "--score=score", "--json")
    peer = run("-c", script, str(path))
    auc = json.loads(ours.output)["curves"][0]["auc"]
    if not math.isclose(auc, float(peer.output), abs_tol=1e-9):
        raise SystemExit(f"{path.name}: the AUCs differ, {auc} and {float(peer.output)}.")
    ratio = peer.seconds / ours.seconds
    cells = [
        f"{path.name}, {rows:,} rows",
        peer_name,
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
    print("| File | Peer | rocline analyze | Script | Ratio | Goal |")
    print("|---|---|--:|--:|--:|--:|")
    for name in sys.argv[1:] or [name for name in FILES if name not in SLOW]:
        if name.endswith((".xls", ".ods")) and not shutil.which("soffice"):
            continue
        with tempfile.TemporaryDirectory() as folder:
            compare(Path(folder, name), *FILES[name])
    if not sys.argv[1:]:
        starts()


if __name__ == "__main__":
    main()
