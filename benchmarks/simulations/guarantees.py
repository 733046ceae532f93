"""Thresholds with a guaranteed rate."""

from __future__ import annotations

import itertools

import numpy as np

import rocline

from simulations._runs import each, percent, table
from simulations._studies import Design


def guarantee_cell(cell, runs, rng):
    size, limit = cell
    design, kept = Design("", size, size), []
    for _ in range(runs):
        y, (scores, _), _ = design.draw(rng)
        truth = design.figures(rocline.roc(y, scores).guaranteed_cutoff(**limit).threshold)
        kept.append(
            truth["fpr"] <= limit.get("max_fpr", 1)
            and truth["tpr"] >= limit.get("min_sensitivity", 0)
        )
    return np.mean(kept)


def run(effort):
    """How often a threshold guaranteed with 95% confidence keeps its limit."""
    limits = [{"max_fpr": 0.05}, {"min_sensitivity": 0.9}]
    cells = list(itertools.product([59, 500], limits))
    found = each(guarantee_cell, cells, round(2000 * effort))
    rows = [
        [f"{size}+{size}", *(f"`{name}={rate}`" for name, rate in limit.items()), percent(kept)]
        for (size, limit), kept in zip(cells, found, strict=True)
    ]
    table(["Cases", "Limit", "Kept"], rows)
