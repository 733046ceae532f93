"""Groups and folds whose rows share clusters, such as borrowers who are seen in several months."""

from __future__ import annotations

import itertools

import numpy as np
from scipy.special import ndtri

import rocline

from simulations._runs import GOAL, MOST_ERRORS, covers, each, judged, percent, table

SIZES = ((8, 80), (25, 25), (40, 400))  # clusters of each class, in a group
MODELS = ((0.7, 0.5), (0.9, 0.95))  # the AUC, and the correlation within a cluster
# The groups, a cluster's rows in each of its groups, and whether it is in all of them.
DESIGNS = {
    "3 rows, in one of 4 groups": (4, 3, False),
    "1 row in each of 6 groups": (6, 1, True),
    "3 rows in each of 2 groups": (2, 3, True),
}


def rates(cell, runs, rng):
    """Coverage in one group and of the mean; errors of two tests, and of one blind to clusters."""
    n_pos, n_neg, groups, rows, shared, auc, correlation = cell
    group, unit, _ = np.indices((groups, n_pos + n_neg, rows)).reshape(3, -1)
    labels, cluster = unit < n_pos, unit if shared else unit + group * (n_pos + n_neg)
    found = np.zeros(5)

    def noise():
        own = np.sqrt(correlation) * rng.normal(size=cluster.max() + 1)[cluster]
        return own + np.sqrt(1 - correlation) * rng.normal(size=len(labels))

    for _ in range(runs):
        common, first = noise(), group == 0
        old, new = (np.sqrt(2) * ndtri(auc) * labels + 0.8 * common + 0.6 * noise() for _ in "ab")
        result = rocline.grouped(labels, old, group, cluster=cluster)
        mean = rocline.cross_validation(labels, old, group, cluster=cluster).auc_interval()
        scores = {"old": old[first], "new": new[first]}
        paired = rocline.compare_by_group(labels[first], scores, group[first], cluster=unit[first])
        blind = rocline.grouped(labels, old, group).test
        p_values = np.array([result.test.p_value, paired.table.p_value[0], blind.p_value])
        found += [result.low[0] <= auc <= result.high[0], covers(mean, auc), *(p_values < 0.05)]
    return found / runs


def run(effort):
    designs = list(itertools.product(DESIGNS, SIZES))
    cells = [(*size, *DESIGNS[name], *model) for name, size in designs for model in MODELS]
    found = np.reshape(each(rates, cells, int(600 * effort)), (len(designs), len(MODELS), -1))
    header = ["A cluster has", "Clusters in a group", "A group's interval", "Mean of folds"]
    header += ["Equal AUCs", "Paired difference", "Equal AUCs, ignoring clusters"]
    rows = [
        [
            name,
            "{}+{}".format(*size),
            *(judged(share, share >= GOAL) for share in own.min(axis=0)[:2]),
            *(judged(share, share <= MOST_ERRORS) for share in own.max(axis=0)[2:4]),
            percent(own[:, 4].max()),
        ]
        for (name, size), own in zip(designs, found, strict=True)
    ]
    table(header, rows)
