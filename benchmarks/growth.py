"""Jobs that have no peer, at a usual large size and at ten times that.

Run `python benchmarks/growth.py`. Each job starts from the rows, so no cached result helps it.
The switches `--avx2` and `--one-thread` turn off AVX-512 and threads.
"""

from __future__ import annotations

import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from click.testing import CliRunner

import rocline
from rocline.app.cli import main
from rocline.plotting.saving import figure_bytes

from timing import chosen_parts, duration, seconds

SIZES = (10**6, 10**7)


def jobs(rows, folder):
    rng = np.random.default_rng(1)
    y = (rng.random(rows) < 0.2).astype(np.int64)
    s, t = rng.lognormal(y), rng.gamma(2 + y)
    weight, person = rng.lognormal(size=rows), rng.integers(0, rows // 4, rows)
    tenth, tags = slice(rows // 10), rng.integers(0, 2, (rows // 10, 10))
    kind, matrix = person[tenth] % 10, s.reshape(-1, 10)
    path = folder / "rows.parquet"
    pl.DataFrame({"y": y, "s": s, "t": t, "g": person % 12}).write_parquet(path)

    def roc(**options):
        return rocline.roc(y, s, **options)

    def command(*flags):
        result = CliRunner().invoke(main, ["analyze", str(path), "--label=y", "--score=s", *flags])
        assert result.exit_code == 0, result.output

    month = np.arange(rows) % 24
    return {
        "`roc` and `auc_interval`": lambda: roc().auc_interval(),
        "The same, weighted": lambda: roc(sample_weight=weight).auc_interval(),
        "The same, clustered": lambda: roc(cluster=person).auc_interval(),
        "`from_counts`": lambda: rocline.from_counts(s, y, 2 - y).auc,
        "Cutoff by cost, with intervals": lambda: roc().cutoff(cost_fn=7).intervals(),
        "`guaranteed_cutoff`": lambda: roc().guaranteed_cutoff(max_fpr=0.001),
        "`validate`, a hundredth of the rows": lambda: (
            rocline.roc(y[::100], s[::100]).cutoff().validate(rng=0)
        ),
        "`table`": lambda: roc().table(),
        "`convex_hull`": lambda: roc().convex_hull(),
        "`gains`": lambda: roc().gains(),
        "`partial_auc_interval`": lambda: roc().partial_auc_interval(fpr=(0, 0.1)),
        "`average_precision_interval`": lambda: roc().average_precision_interval(),
        "`band`": lambda: roc().band(),
        "`binormal`": lambda: roc().binormal(),
        "`compare`": lambda: rocline.compare(y, {"s": s, "t": t}),
        "`cross_validation` and its mean curve": lambda: (
            rocline.cross_validation(y, s, person % 5).mean_curve
        ),
        "`grouped` by 24 months, in full": lambda: rocline.grouped(y, s, month).to_dict(),
        "The same with clusters": lambda: rocline.grouped(y, s, month, cluster=person).to_dict(),
        "`grouped` in ten bands": lambda: rocline.grouped(y, s, t, bands=10).to_dict(),
        "`cross_validation` with clusters": lambda: rocline.cross_validation(
            y, s, person % 5, cluster=person
        ).auc_interval(),
        "`multiclass` with every interval, as many cells": lambda: rocline.multiclass(
            kind, matrix
        ).to_dict(),
        "`multilabel`, as many cells": lambda: rocline.multilabel(tags, matrix).auc(),
        "ROC figure as PNG": lambda: figure_bytes(roc().plot, "png"),
        "`analyze`, two scores by group": lambda: command("--score=t", "--by=g"),
        "`analyze --report`": lambda: command(f"--report={folder / 'report.html'}"),
    }


if __name__ == "__main__":
    chosen_parts([])
    with tempfile.TemporaryDirectory() as folder:
        small, large = (
            {name: seconds(job) for name, job in jobs(rows, Path(folder)).items()} for rows in SIZES
        )
    print(f"| Job | {SIZES[0]:,} rows | {SIZES[1]:,} rows | Growth |\n|---|--:|--:|--:|")
    for name, taken in small.items():
        print(
            f"| {name} | {duration(taken)} | {duration(large[name])} | {large[name] / taken:.0f}x |"
        )
