"""How often the tests of differences between AUCs err, and their power, beside DeLong's."""

from __future__ import annotations

import itertools

import numpy as np

import rocline

from simulations._runs import MOST_ERRORS, each, judged, percent, table
from simulations._scores import Normal, Rated, Sparse, draw, named

SIZES = [(6, 6), (5, 500), (10, 100), (20, 200), (20, 20), (40, 400)]
# Two kinds of score with one true AUC. More scores than two repeat them in turn.
EQUAL = {
    "AUC 0.5": (Normal(0.5), Normal(0.5)),
    "AUC 0.8": (Normal(0.8), Normal(0.8)),
    "AUC 0.95, unlike shapes": (Normal(0.95, 2), Normal(0.95, 0.5)),
    "Ratings": (Rated(0.8), Rated(0.8)),
    "Sparse": (Sparse(0.1, 0.02), Sparse(0.1, 0.02)),
    "Sparse, unlike rates": (Sparse(0.3, 0.2), Sparse(0.12, 0.02)),
}
UNEQUAL = {
    "0.85 and 0.78": (Normal(0.85), Normal(0.78)),
    "0.97 and 0.94": (Normal(0.97), Normal(0.94)),
    "Ratings": (Rated(0.85), Rated(0.75)),
    "Sparse": (Sparse(0.25, 0.02), Sparse(0.12, 0.02)),
}
TESTS = {
    "Two scores": ("paired", 2),
    "Four scores, test of all": ("paired", 4),
    "Unpaired, against 300+300": ("unpaired", 2),
    "Unpaired, test of all four": ("unpaired", 4),
}


def rejections(cell, runs, rng):
    """The share of runs in which the default test rejects, and in which the classical one does."""
    (design, count), size, other_size, kinds, options = cell
    kinds, found = (kinds * 2)[:count], []
    for _ in range(runs):
        if design == "paired":
            compare, data = rocline.compare, draw(kinds, size, rng)
        else:
            samples = zip(kinds, (size, other_size) * 2, strict=False)
            drawn = (draw([kind], own, rng) for kind, own in samples)
            curves = {place: rocline.roc(y, scores[0]) for place, (y, scores) in enumerate(drawn)}
            compare, data = rocline.compare_unpaired, [curves]
        default = classical = compare(*data, **options)
        if not default.method.published:
            classical = compare(*data, **options, method="delong")
        found.append([(result.p_value or 1) < 0.05 for result in (default, classical)])
    return np.mean(found, axis=0)


def errors_table(title, test, runs, **options):
    cells = [(test, s, (300, 300), k, options) for s, k in itertools.product(SIZES, EQUAL.values())]
    rates_table([title, *EQUAL], SIZES, cells, runs)


def rates_table(header, sizes, cells, runs):
    found = np.reshape(each(rejections, cells, runs), (len(sizes), -1, 2))
    rows = [
        [named(size), *(f"{judged(a, a <= MOST_ERRORS)} ({percent(b)})" for a, b in shares)]
        for size, shares in zip(sizes, found, strict=True)
    ]
    table(header, rows)


def margins_table(runs):
    """False claims of non-inferiority, when the first score is worse by just the margin."""
    aucs = [(0.75, 0.8), (0.8, 0.9), (0.9, 0.95), (0.94, 0.99)]
    sizes = [(20, 20), (50, 50), (100, 100), (20, 200)]
    cells = [
        (("paired", 2), s, s, (Normal(a), Normal(b)), {"alternative": "greater", "margin": b - a})
        for s, (a, b) in itertools.product(sizes, aucs)
    ]
    rates_table(["Non-inferiority", *(f"{a} and {b}" for a, b in aucs)], sizes, cells, runs)


def run(effort):
    runs = round(500 * effort)
    for title, test in TESTS.items():
        errors_table(title, test, runs)
    for side in ("less", "greater"):
        errors_table(f"Two scores, `{side}`", TESTS["Two scores"], runs, alternative=side)
    errors_table("Unpaired, `greater`", ("unpaired", 2), runs, alternative="greater")
    margins_table(runs)
    size = (100, 100)
    cells = [(t, size, size, k, {}) for t, k in itertools.product(TESTS.values(), UNEQUAL.values())]
    found = np.reshape(each(rejections, cells, runs), (len(TESTS), -1, 2))
    rows = [
        [title.replace("300+300", "100+100"), *(f"{percent(a)} ({percent(b)})" for a, b in shares)]
        for title, shares in zip(TESTS, found, strict=True)
    ]
    table(["Power at 100+100", *UNEQUAL], rows)
