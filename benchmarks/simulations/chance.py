"""The test against 0.5, of one score and in a screen of many."""

from __future__ import annotations

import itertools

import numpy as np

import rocline

from simulations._runs import MOST_ERRORS, each, judged, percent, table
from simulations._scores import Normal, Rated, Sparse, draw, named
from simulations._studies import labels

SIZES = [(5, 5), (5, 500), (10, 100), (30, 300), (100, 100), (200, 2000)]
NOISE = {
    "Normal": Normal(0.5),
    "Ratings": Rated(0.5),
    "20% non-zero": Sparse(0.2, 0.2),
    "2% non-zero": Sparse(0.02, 0.02),
}
SIGNALS = {"AUC 0.6": Normal(0.6), "Ratings": Rated(0.62), "Sparse": Sparse(0.15, 0.04)}
MARKERS = 200


def screen_cell(cell, runs, rng):
    """The share of p-values under 0.05, and of screens with any discovery."""
    size, kind = cell
    y, found = labels(*size), []
    for _ in range(runs):
        screen = rocline.markers(y, kind(y[:, None], rng.normal(size=(len(y), MARKERS))))
        found.append([np.mean(screen.p_value < 0.05), screen.q_value.min() < 0.05])
    return np.mean(found, axis=0)


def power_cell(kind, runs, rng):
    found = []
    for _ in range(runs):
        y, scores = draw([kind], (100, 100), rng)
        curve = rocline.roc(y, scores[0])
        found.append([curve.auc_test(method=m).p_value < 0.05 for m in (None, "wilson")])
    return np.mean(found, axis=0)


def spread_cell(cell, runs, rng):
    """False alarms at an AUC of 0.5: of the default test, and of a screen's Mann-Whitney test."""
    size, spread = cell
    y = labels(*size)
    scores = Normal(0.5, spread)(y[:, None], rng.normal(size=(len(y), runs)))
    own = [rocline.roc(y, column).auc_test().p_value for column in scores.T]
    return np.mean(np.array([own, rocline.markers(y, scores).p_value]) < 0.05, axis=1)


def run(effort):
    cells = list(itertools.product(SIZES, NOISE.values()))
    found = np.reshape(each(screen_cell, cells, round(100 * effort)), (len(SIZES), -1, 2))
    rows = [
        [named(size), *(", ".join(judged(s, s <= MOST_ERRORS) for s in pair) for pair in shares)]
        for size, shares in zip(SIZES, found, strict=True)
    ]
    table(["Noise: p < 0.05, any q < 0.05", *NOISE], rows)
    default, wilson = np.transpose(each(power_cell, list(SIGNALS.values()), round(1000 * effort)))
    rows = [["Mann-Whitney", *map(percent, default)], ["`wilson`", *map(percent, wilson)]]
    table(["Power at 100+100", *SIGNALS], rows)
    sizes, spreads = [(5, 500), (10, 100), (20, 200), (30, 60), (100, 100)], [0.5, 1, 1.5, 2]
    found = each(spread_cell, list(itertools.product(sizes, spreads)), round(2000 * effort))
    rows = [
        [named(size), *(f"{judged(a, a <= MOST_ERRORS)} ({percent(b)})" for a, b in shares)]
        for size, shares in zip(sizes, np.reshape(found, (len(sizes), -1, 2)), strict=True)
    ]
    table(["Positives' spread", *map(str, spreads)], rows)
