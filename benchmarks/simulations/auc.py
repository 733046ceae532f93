"""The default interval of the AUC beside Wald's, in the worst of each size's cells."""

from __future__ import annotations

import itertools
import math

import numpy as np

import rocline

from simulations._runs import GOAL, covers, each, percent, table
from simulations._studies import draw_scores, labels

SIZES = [(10, 10), (20, 20), (15, 150), (50, 50), (200, 200), (2000, 2000)]
AUCS = [0.6, 0.8, 0.9, 0.95, 0.98]
SPREADS = [0.5, 1.0, 2.0]
WIDTH_GOALS = {(200, 200): 1.4, (2000, 2000): 1.05}


def auc_cell(cell, runs, rng):
    size, auc, family = cell
    y, results = labels(*size), []
    for _ in range(runs):
        scores, truth = draw_scores(family, auc, y, rng)
        curve = rocline.roc(y, scores)
        both = curve.auc_interval(), curve.auc_interval(method="delong")
        results.append([*(covers(e, truth) for e in both), *(e.high - e.low for e in both)])
    return np.mean(results, axis=0)


def run(effort):
    """The default interval beside Wald's, in the worst of each size's cells."""
    others = ["ratings", "exponential", "mixture"]
    cells = list(itertools.product(SIZES, AUCS, SPREADS + others))
    found = np.reshape(each(auc_cell, cells, round(1500 * effort)), (len(SIZES), len(AUCS), -1, 4))
    rows = []
    for size, results in zip(SIZES, found, strict=True):
        default, wald, width, wald_width = results[:, : len(SPREADS)].reshape(-1, 4).T
        ratio = width / wald_width
        met = default.min() >= GOAL and ratio.max() <= WIDTH_GOALS.get(size, math.inf)
        rows.append(
            [
                f"{size[0]}+{size[1]}",
                *map(percent, (wald.min(), default.min(), default.mean())),
                *map(percent, results[:, len(SPREADS) :, 0].min(axis=0)),
                f"{np.median(ratio):.2f}, {ratio.max():.2f}",
                "met" if met else "**missed**",
            ]
        )
    header = ["Cases", "Wald, worst", "Default, worst", "Default, mean"]
    header += [f"{family.capitalize()}, worst" for family in others]
    table([*header, "Width / Wald's: median, most", "Goals"], rows)
