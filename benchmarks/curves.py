"""AUC and curves beside scikit-learn, scors, polars-ds and rapidstats.

Run `python benchmarks/curves.py [small] [1e6] [1e7] [inputs] [memory]`; the default is these five.
The part `inputs-1e7` repeats `inputs` at ten times the size.
The switches `--avx2` and `--one-thread` turn off AVX-512 and threads.

rocline's times include validation of int64 labels. Peers get their input ready-made, in the form
that they are quickest with, except in `inputs`, where everyone starts from what the user holds.
Every peer must agree with rocline's answer.
"""

from __future__ import annotations

import tracemalloc
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import polars_ds
import rapidstats
import scors
from sklearn import metrics

import rocline

from timing import Job, chosen_parts, print_header, race

PARTS = ["small", "1e6", "1e7", "inputs", "memory"]
rng = np.random.default_rng(0)


def make(kind: str, rows: int) -> tuple[Any, Any]:
    labels = (rng.random(rows) < (0.02 if kind == "2% positives" else 0.5)).astype(np.int64)
    logits = 2 * (rng.standard_normal(rows) + labels - 0.5)
    chances = 1 / (1 + np.exp(-logits))
    if kind in ("sorted", "reversed"):
        order = np.argsort(chances if kind == "sorted" else -chances)
        return labels[order], chances[order]
    special = {
        "logits": lambda: logits,
        "float32": lambda: chances.astype(np.float32),
        "1,000 distinct": lambda: chances.round(3),
        "constant": lambda: np.full(rows, 0.5),
    }
    return labels, special[kind]() if kind in special else chances


def same_area(ours: Any, theirs: Any) -> bool:
    return bool(np.allclose(ours, theirs, rtol=0, atol=1e-6))


def same_curve(ours: Any, theirs: Any) -> bool:
    """scikit-learn returns a tuple; polars-ds a frame of rising thresholds."""
    if isinstance(theirs, tuple):
        return same_area([ours["fpr"], ours["tpr"]], theirs[:2])
    points = theirs.unnest(theirs.columns[0]).sort("threshold", descending=True)
    return same_area([ours["fpr"], ours["tpr"]], [points["fpr"], points["tpr"]])


def auc_peers(labels: Any, scores: Any, weights: Any = None) -> dict[str, Job]:
    frame = pl.DataFrame({"y": labels.astype(np.uint32), "s": scores})
    small_labels = labels.astype(np.uint8)
    peers: dict[str, Job] = {
        "scors": lambda: scors.roc_auc(small_labels, scores, weights=weights),
        "rapidstats": lambda: rapidstats.metrics.roc_auc(labels, scores, weights),
        "scikit-learn": lambda: metrics.roc_auc_score(labels, scores, sample_weight=weights),
    }
    if weights is None:
        peers["polars-ds"] = lambda: frame.select(polars_ds.query_roc_auc("y", "s")).item()
    return peers


def race_auc(kind: str, rows: int, goal: float, only: str | None = None) -> None:
    labels, scores = make(kind, rows)
    weights = rng.lognormal(size=rows) if kind == "weighted" else None
    peers = auc_peers(labels, scores, weights)
    options = {} if weights is None else {"sample_weight": weights}
    race(
        f"`roc_auc`, {rows:,} rows, {kind}",
        lambda: rocline.roc_auc(labels, scores, **options),
        {only: peers[only]} if only else peers,
        goal,
        agree=same_area,
    )


def race_curve(kind: str, rows: int) -> None:
    labels, scores = make(kind, rows)
    frame = pl.DataFrame({"y": labels.astype(np.uint32), "s": scores})
    peers: dict[str, Job] = {
        "scikit-learn": lambda: metrics.roc_curve(labels, scores, drop_intermediate=False),
        "polars-ds": lambda: frame.select(polars_ds.query_tpr_fpr("y", "s")),
    }
    name = f"`roc_curve`, {rows:,} rows, {kind}"
    race(name, lambda: rocline.roc_curve(labels, scores), peers, 8, agree=same_curve)


def other_inputs(rows: int) -> Iterator[tuple[str, Any, Any, dict[str, Any], Callable[..., Any]]]:
    """A name, labels, scores, options, and what a user must do to them before calling a peer."""

    def as_given(y: Any, s: Any) -> Any:
        return y, s

    def from_text(y: Any, s: Any) -> Any:
        return y == "yes", s

    def without_gaps(y: Any, s: Any) -> Any:
        kept = np.flatnonzero(~np.isnan(s))
        return y[kept], s[kept]

    labels, logits = make("logits", rows)
    chances, words = 1 / (1 + np.exp(-logits)), np.array(["no", "yes"])[labels]
    odd = rng.random(rows) < 0.01
    yield "Python lists", labels.tolist(), chances.tolist(), {}, as_given
    yield "text labels, NumPy", words, chances, {}, from_text
    yield "text labels, pandas", pd.Series(words), pd.Series(chances), {}, from_text
    yield "text labels, Polars", pl.Series(words), pl.Series(chances), {}, from_text
    yield "text labels, objects", words.astype(object), chances, {}, from_text
    yield "pandas columns", pd.Series(labels), pd.Series(chances), {}, as_given
    yield "Polars columns", pl.Series(labels), pl.Series(chances), {}, as_given
    yield "a column of a matrix", labels, np.c_[1 - chances, chances][:, 1], {}, as_given
    yield "integers, 300 to 850", labels, (300 + 550 * chances).astype(np.int64), {}, as_given
    yield "wide integers", labels, (logits * 1e14).astype(np.int64), {}, as_given
    yield "100,000 distinct", labels, chances.round(5), {}, as_given
    yield "skewed", labels, np.exp(4 * logits), {}, as_given
    yield "half zeros", labels, np.maximum(logits, 0), {}, as_given
    yield "1% infinities", labels, np.where(odd, logits * np.inf, logits), {}, as_given
    weights = {"sample_weight": rng.lognormal(size=rows)}
    yield (
        "near-equal, weighted",
        labels,
        np.where(odd, chances, 1 + logits / 1e11),
        weights,
        as_given,
    )
    yield "float32, weighted", labels, chances.astype(np.float32), weights, as_given
    yield "frequency", labels, chances, {"frequency": rng.integers(1, 9, rows)}, as_given
    yield "lower is positive", labels, -logits, {"direction": "lower"}, lambda y, s: (y, -s)
    yield "1% dropped", labels, np.where(odd, np.nan, chances), {"missing": "drop"}, without_gaps


def race_input(name: str, y: Any, s: Any, options: dict[str, Any], prepare: Any) -> None:
    weights = options.get("sample_weight", options.get("frequency"))

    def with_scors() -> Any:
        labels, scores = prepare(y, s)
        amounts = None if weights is None else np.asarray(weights, float)
        labels, scores = np.asarray(labels, np.uint8), np.asarray(scores, float)
        return scors.roc_auc(labels, scores, weights=amounts)

    def with_polars_ds() -> Any:
        frame = pl.DataFrame(dict(zip("ys", prepare(y, s), strict=True)))
        return frame.select(polars_ds.query_roc_auc(pl.col("y").cast(pl.UInt32), "s")).item()

    peers = {"scors": with_scors} | ({"polars-ds": with_polars_ds} if weights is None else {})
    title = f"`roc_auc`, {len(y):,} rows, {name}"
    race(title, lambda: rocline.roc_auc(y, s, **options), peers, 1, agree=same_area)


def race_analysis(name: str, labels: Any, scores: Any) -> None:
    small_labels = labels.astype(np.uint8)
    frame = pl.DataFrame({"y": labels.astype(np.uint32), "s": scores})

    def ours() -> Any:
        curve = rocline.roc(labels, scores)
        return curve.auc, curve.cutoff().youden, curve.average_precision

    def theirs() -> Any:
        points = frame.select(polars_ds.query_tpr_fpr("y", "s").struct.unnest())
        youden = (points["tpr"] - points["fpr"]).max()
        area = scors.roc_auc(small_labels, scores)
        return area, youden, scors.average_precision(small_labels, scores)

    title = f"`roc`, cutoff and average precision, {len(labels):,} rows, {name}"
    race(title, ours, {"polars-ds and scors": theirs}, 1, agree=same_area)


def race_inputs(rows: int) -> None:
    for case in other_inputs(rows):
        race_input(*case)
    race_analysis("probabilities", *make("probabilities", rows))
    order = rng.permutation(rows)
    race_analysis("half of them tied optima", order % 2, order.astype(float))


def print_memory(rows: int) -> None:
    for kind in ("probabilities", "logits", "float32", "1,000 distinct"):
        labels, scores = make(kind, rows)
        tracemalloc.start()
        rocline.roc_auc(labels, scores)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        print(f"Extra memory, {rows:,} rows, {kind}: {peak / rows:.1f} bytes a row (goal 12)")


def main(parts: list[str]) -> None:
    print_header()
    if "small" in parts:
        race_auc("probabilities", 100, 30, only="scikit-learn")
        race_auc("logits", 100, 30, only="scikit-learn")
        race_auc("probabilities", 100, 1)
        race_auc("probabilities", 10_000, 2)
        race_auc("logits", 10_000, 2)
    for part, rows, goal in (("1e6", 10**6, 5), ("1e7", 10**7, 10)):
        if part in parts:
            for kind in ("probabilities", "logits", "float32", "2% positives"):
                race_auc(kind, rows, goal)
            for kind in ("probabilities", "logits"):
                race_curve(kind, rows)
    if "1e6" in parts:
        for kind in ("1,000 distinct", "weighted"):
            race_auc(kind, 10**6, 2)
        for kind in ("sorted", "reversed", "constant"):
            race_auc(kind, 10**6, 1)
    for part, rows in (("inputs", 10**6), ("inputs-1e7", 10**7)):
        if part in parts:
            race_inputs(rows)
    if "memory" in parts:
        print()
        print_memory(10**6)
        print_memory(10**7)


if __name__ == "__main__":
    main(chosen_parts(PARTS, ["inputs-1e7"]))
