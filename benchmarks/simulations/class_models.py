"""False alarms of the paired test of multiclass models that are equally good."""

from __future__ import annotations

import numpy as np

import rocline

from simulations._runs import MOST_ERRORS, each, judged, table

SIZES = ((5, 5, 5), (5, 50, 500), (20, 20, 20, 20, 20), (100, 100, 100))
AVERAGES = (("ovr", "macro"), ("ovr", "micro"), ("ovo", "macro"))
SCORES = {
    "weak": lambda scores, truth: scores + 0.5 * truth,
    "strong": lambda scores, truth: scores + 2.5 * truth,
    "rated": lambda scores, truth: (scores + truth).round(),
    "sparse": lambda scores, truth: scores + truth > 2,
}


def false_alarms(cell, runs, rng):
    sizes, (scheme, average), kind = cell
    labels = np.arange(len(sizes)).repeat(sizes)
    truth, alarms = labels[:, None] == np.arange(len(sizes)), 0
    for _ in range(runs):
        shared, *own = rng.normal(size=(3, *truth.shape)) / np.sqrt(2)
        models = {
            name: SCORES[kind](shared + noise, truth) for name, noise in zip("ab", own, strict=True)
        }
        p_value = rocline.compare_multiclass(labels, models, scheme=scheme, average=average).p_value
        alarms += p_value is not None and p_value < 0.05
    return alarms / runs


def run(effort):
    cells = [(sizes, average, kind) for sizes in SIZES for average in AVERAGES for kind in SCORES]
    found = np.reshape(
        each(false_alarms, cells, int(400 * effort)), (len(SIZES), len(AVERAGES), -1)
    )
    table(
        ["Multiclass models: most false alarms", *map(" ".join, AVERAGES)],
        [
            ["+".join(map(str, sizes)), *(judged(share, share <= MOST_ERRORS) for share in most)]
            for sizes, most in zip(SIZES, found.max(axis=2), strict=True)
        ],
    )
