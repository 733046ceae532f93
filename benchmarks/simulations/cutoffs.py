"""Cutoffs that were chosen on the data."""

from __future__ import annotations

import numpy as np
from scipy.special import ndtri

import rocline

from simulations._runs import covers, each, percent, table
from simulations._studies import DESIGNS, Design, separation


def cutoff_cell(cell, runs, rng):
    design, least = cell
    # Youden's best cutoff lies midway between the classes, whatever their sizes.
    best = separation(design.auc) / 2 if least is None else ndtri(least)
    names, results = ("sensitivity", "specificity"), []
    for _ in range(runs):
        y, (scores, _), options = design.draw(rng)
        point = rocline.roc(y, scores, **options).cutoff(min_specificity=least)
        found, truth = point.validate(replicates=200, rng=rng), design.figures(point.threshold)
        results.append(
            [
                *(found.apparent[name] - truth[name] for name in names),
                *(found.corrected[name].value - truth[name] for name in names),
                *(covers(found.corrected[name], truth[name]) for name in names),
                found.threshold_low <= best <= found.threshold_high,
            ]
        )
    return np.mean(results, axis=0)


def run(effort):
    """The flattery of a chosen cutoff, in points of sensitivity and specificity."""
    small = Design("30+30", 30, 30)
    cells = [(design, None) for design in (small, *DESIGNS[1:6])]
    cells += [(Design("5+500", 5, 500), None), (small, 0.9), (Design("50+50", 50, 50), 0.99)]
    cells += [(Design("5+500", 5, 500), 0.95), (Design("500+10", 500, 10), 0.9)]
    rows = [
        [
            design.name + (f", specificity at least {least}" if least else ""),
            *(f"{100 * a:+.1f}, {100 * b:+.1f}" for a, b in (found[:2], found[2:4])),
            ", ".join(map(percent, found[4:6])),
            percent(found[6]),
        ]
        for (design, least), found in zip(
            cells, each(cutoff_cell, cells, round(400 * effort)), strict=True
        )
    ]
    header = ["Cases", "Apparent bias", "Corrected bias", "Corrected intervals cover"]
    table([*header, "Threshold interval covers"], rows)
