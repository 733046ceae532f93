"""Published curves: rates at fixed cutoffs, in whole percents, with the numbers of cases."""

from __future__ import annotations

import itertools

import numpy as np
from scipy.special import ndtr, ndtri

import rocline

from simulations._runs import GOAL, MOST_ERRORS, covers, each, judged, percent, table

SIZES = ((5, 200), (15, 15), (50, 100), (300, 300), (2000, 2000), (20000, 20000))


def true_rates(auc, n_cutoffs):
    """FPR and TPR of binormal scores at evenly spaced cutoffs."""
    shift = np.sqrt(2) * ndtri(auc)
    cutoffs = np.linspace(shift + 1.5, -1.5, n_cutoffs + 2)[1:-1]
    return ndtr(-cutoffs), ndtr(shift - cutoffs)


def paper(rates, sizes, rng):
    n_pos, n_neg = sizes
    fpr, tpr = (
        (rng.multinomial(n, np.diff(np.r_[0, own, 1])).cumsum()[:-1] / n).round(2)
        for own, n in zip(rates, (n_neg, n_pos), strict=True)
    )
    return rocline.from_points(fpr, tpr, n_pos=n_pos, n_neg=n_neg)


def shares(cell, runs, rng):
    sizes, auc, n_cutoffs = cell
    rates = true_rates(auc, n_cutoffs)
    truth, found = rocline.from_points(*rates).auc, []
    for _ in range(runs):
        curve, other = paper(rates, sizes, rng), paper(rates, (300, 300), rng)
        p_value = rocline.compare_unpaired({"a": curve, "b": other}).p_value
        interval = curve.auc_interval()
        found.append((covers(interval, truth), covers(interval, auc), (p_value or 1) < 0.05))
    return np.mean(found, axis=0)


def run(effort):
    cells = list(itertools.product(SIZES, (0.7, 0.9, 0.97), (1, 3, 8)))
    found = np.reshape(each(shares, cells, int(1000 * effort)), (len(SIZES), -1, 3))
    worst = [(own[:, 0].min(), own[:, 1].min(), own[:, 2].max()) for own in found]
    table(
        ["Cases", "Covers the area at these cutoffs", "Covers the whole curve's AUC", "Test errs"],
        [
            [
                f"{pos}+{neg}",
                judged(own, own >= GOAL),
                percent(whole),
                judged(errs, errs <= MOST_ERRORS),
            ]
            for (pos, neg), (own, whole, errs) in zip(SIZES, worst, strict=True)
        ],
    )
