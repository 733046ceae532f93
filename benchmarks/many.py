"""Many classes, groups and markers beside scikit-learn, polars-ds and SciPy.

Run `python benchmarks/many.py [classes] [groups] [markers] [extremes]`; the default is all.
The switches `--avx2` and `--one-thread` turn off AVX-512 and threads.
rocline's times include validation. Peers get their input ready-made and must agree with rocline.
"""

from __future__ import annotations

from typing import Any

import numpy as np
import polars as pl
import polars_ds
from scipy import special, stats
from sklearn.metrics import roc_auc_score

import rocline

from timing import Job, chosen_parts, duration, print_header, race, seconds

RNG = np.random.default_rng(0)


def class_scores(rows: int, classes: int) -> tuple[Any, Any]:
    labels = RNG.permutation(rows) % classes
    logits = RNG.standard_normal((rows, classes))
    logits[np.arange(rows), labels] += 1.5
    return labels, special.softmax(logits, axis=1)


def group_scores(rows: int, groups: int) -> tuple[Any, Any, Any]:
    labels = RNG.integers(0, 2, rows)
    return labels, special.expit(RNG.standard_normal(rows) + labels), RNG.permutation(rows) % groups


def race_classes(rows: int, classes: int, scheme: str, goal: float) -> None:
    labels, scores = class_scores(rows, classes)

    def ours() -> float:
        return rocline.multiclass(labels, scores).auc(scheme)

    def peer() -> float:
        return roc_auc_score(labels, scores, multi_class=scheme)

    assert abs(ours() - peer()) < 1e-12
    name = {"ovr": "One-vs-rest", "ovo": "One-vs-one"}[scheme]
    race(f"{name} macro AUC, {rows:,} x {classes:,}", ours, {"scikit-learn": peer}, goal)


def race_groups(rows: int, groups: int, goal: float) -> None:
    labels, scores, by = group_scores(rows, groups)
    frame = pl.DataFrame({"y": labels.astype(np.uint32), "s": scores, "g": by})

    def peer() -> pl.DataFrame:
        return frame.group_by("g").agg(polars_ds.query_roc_auc("y", "s").alias("auc"))

    theirs = peer().sort("g")["auc"].to_numpy()
    assert np.abs(rocline.grouped(labels, scores, by).auc - theirs).max() < 1e-9
    name = f"Grouped AUC, {rows:,} rows in {groups:,} groups"
    race(name, lambda: rocline.grouped(labels, scores, by).auc, {"polars-ds": peer}, goal)


def race_markers(rows: int, count: int, counts: bool = False) -> None:
    labels = RNG.integers(0, 2, rows)
    scores = RNG.poisson(2, (rows, count)) if counts else RNG.standard_normal((rows, count))
    positives, negatives = scores[labels == 1], scores[labels == 0]

    def peer() -> Any:
        return stats.mannwhitneyu(positives, negatives)

    assert np.allclose(rocline.markers(labels, scores).p_value, peer().pvalue, rtol=1e-9, atol=0)
    name = f"{rows:,} rows x {count:,} markers{', tied counts' if counts else ''}"
    race(name, lambda: rocline.markers(labels, scores), {"SciPy": peer}, 2)


def time_alone(name: str, job: Job) -> None:
    print(f"| {name} | {duration(seconds(job))} | | | | |", flush=True)


def time_extremes() -> None:
    """Jobs that take the peers minutes, or that they cannot do."""
    labels, scores = class_scores(20_000, 1000)
    size = "20,000 x 1,000"
    time_alone(f"One-vs-one AUC, {size}", lambda: rocline.multiclass(labels, scores).auc("ovo"))
    time_alone(f"Every interval, {size}", lambda: rocline.multiclass(labels, scores).to_dict())
    for rows, groups in ((10**6, 10**4), (4 * 10**6, 10**6)):
        columns = group_scores(rows, groups)
        size = f"{rows:,} rows in {groups:,} groups"

        def in_full(columns: Any = columns) -> object:
            result = rocline.grouped(*columns)
            return result.table, result.test

        time_alone(f"Grouped table with intervals, rates and test, {size}", in_full)
    time_alone(f"Grouped AUC, {size}", lambda: rocline.grouped(*columns).auc)


def main(parts: list[str]) -> None:
    print_header()
    if "classes" in parts:
        race_classes(200_000, 10, "ovr", 20)
        race_classes(200_000, 10, "ovo", 20)
        race_classes(500, 3, "ovr", 2)
        race_classes(20_000, 1000, "ovr", 2)
    if "groups" in parts:
        race_groups(10**6, 10**4, 20)
        race_groups(10**6, 10, 3)
        race_groups(2000, 10, 2)
    if "markers" in parts:
        race_markers(500, 20_000)
        race_markers(500, 20_000, counts=True)
        race_markers(100_000, 50)
    if "extremes" in parts:
        time_extremes()


if __name__ == "__main__":
    main(chosen_parts(["classes", "groups", "markers", "extremes"]))
