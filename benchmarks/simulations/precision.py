"""The interval of average precision where positives are rare."""

from __future__ import annotations

import itertools

import numpy as np

import rocline

from simulations._runs import GOAL, covers, each, judged, table
from simulations._scores import Normal, Rated, Sparse, draw, named, true_average_precision

SIZES = [(5, 500), (10, 1000), (10, 5000), (20, 20), (30, 3000), (100, 1000)]
KINDS = {
    "AUC 0.7": Normal(0.7),
    "AUC 0.8, spread 2": Normal(0.8, 2),
    "AUC 0.9": Normal(0.9),
    "AUC 0.99, spread 0.5": Normal(0.99, 0.5),
    "Ratings": Rated(0.9),
    "Sparse": Sparse(0.3, 0.01),
}


def coverage(cell, runs, rng):
    size, kind = cell
    truth, hits = true_average_precision(kind, *size), []
    for _ in range(runs):
        y, scores = draw([kind], size, rng)
        hits.append(covers(rocline.roc(y, scores[0]).average_precision_interval(), truth))
    return np.mean(hits)


def run(effort):
    found = each(coverage, list(itertools.product(SIZES, KINDS.values())), round(500 * effort))
    rows = [
        [named(size), *(judged(share, share >= GOAL) for share in shares)]
        for size, shares in zip(SIZES, np.reshape(found, (len(SIZES), -1)), strict=True)
    ]
    table(["Average precision", *KINDS], rows)
