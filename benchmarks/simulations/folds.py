"""The interval of the mean AUC of cross-validation folds, around models that are really fitted."""

from __future__ import annotations

import itertools

import numpy as np
from scipy.special import ndtr, ndtri

import rocline

from simulations._runs import GOAL, covers, each, judged, percent, table

SIZES = ((5, 500), (10, 100), (25, 25), (100, 100), (30, 600))
DESIGNS = ((5, 1), (10, 1), (5, 5))  # folds and repeats
MODELS = tuple(itertools.product((2, 30), (0.5, 0.7, 0.9)))  # features, and the best possible AUC


def coverage(cell, runs, rng):
    """Of the default and of LeDell's. A model scores along the difference of its class means."""
    n_pos, n_neg, features, best, folds, repeats = cell
    labels, shift = np.arange(n_pos + n_neg) < n_pos, np.sqrt(2) * ndtri(best)
    hits = np.zeros(2)
    for _ in range(runs):
        X = rng.normal(size=(len(labels), features))
        X[labels, 0] += shift
        splits, scores, truths = [], [], []
        for _ in range(repeats):
            fold = np.r_[rng.permutation(n_pos), rng.permutation(n_neg)] % min(folds, n_pos)
            for held in fold == np.c_[: min(folds, n_pos)]:
                slope = X[labels & ~held].mean(axis=0) - X[~labels & ~held].mean(axis=0)
                splits.append((None, np.flatnonzero(held)))
                scores.append(X[held] @ slope)
                truths.append(ndtr(slope[0] * shift / np.sqrt(2 * slope @ slope)))
        for place, method in enumerate((None, "delong")):
            result = rocline.cross_validation(labels, scores, splits, method=method)
            hits[place] += covers(result.auc_interval(), np.mean(truths))
    return hits / runs


def run(effort):
    cells = [(*size, *model, *design) for size in SIZES for design in DESIGNS for model in MODELS]
    found = np.reshape(each(coverage, cells, int(400 * effort)), (len(SIZES), len(DESIGNS), -1, 2))
    header = ["Mean AUC of folds: least coverage of the default (and of LeDell's)"]
    header += [
        f"{folds} folds" + f", {repeats} repeats" * (repeats > 1) for folds, repeats in DESIGNS
    ]
    rows = [
        [
            f"{n_pos}+{n_neg}",
            *(f"{judged(ours, ours >= GOAL)} ({percent(theirs)})" for ours, theirs in least),
        ]
        for (n_pos, n_neg), least in zip(SIZES, found.min(axis=2), strict=True)
    ]
    table(header, rows)
