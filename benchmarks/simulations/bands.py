"""The simultaneous band."""

from __future__ import annotations

import itertools

import numpy as np
from scipy.special import ndtr, ndtri

import rocline

from simulations._runs import each, percent, table
from simulations._studies import draw_scores, holds, labels, separation


def band_cell(cell, runs, rng):
    size, (auc, spread, level) = cell
    y, held = labels(*size), []
    for _ in range(runs):
        band = rocline.roc(y, draw_scores(spread, auc, y, rng)[0]).band(level)
        held.append(holds(band, ndtr((separation(auc, spread) + ndtri(band.fpr)) / spread)))
    return np.mean(held)


def run(effort):
    """The band, over more sizes and shapes."""
    sizes = [(5, 5), (30, 30), (15, 3000), (200, 200), (20_000, 20_000)]
    kinds = [(0.5, 1.0, 0.95), (0.8, 2.0, 0.95), (0.6, 1.0, 0.8)]
    found = each(band_cell, list(itertools.product(sizes, kinds)), round(150 * effort))
    header = [f"{level:.0%} band, AUC {auc}, spread {spread:g}" for auc, spread, level in kinds]
    rows = [
        [f"{size[0]}+{size[1]}", *map(percent, shares)]
        for size, shares in zip(sizes, np.reshape(found, (len(sizes), -1)), strict=True)
    ]
    table(["Cases", *header], rows)
