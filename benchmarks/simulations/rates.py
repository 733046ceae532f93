"""Paired tests at cutoffs, at a fixed rate and of whole curves, and the ratios of zones."""

from __future__ import annotations

from collections import defaultdict

import numpy as np
from scipy.special import ndtr

import rocline

from simulations._runs import GOAL, MOST_ERRORS, covers, each, judged, table
from simulations._scores import Normal, Rated, Sparse, draw, named
from simulations._studies import separation

SIZES = [(5, 200), (10, 100), (20, 20), (100, 100)]
BANDED = [(10, 5000), (500, 4510), (2505, 2505)]
KINDS = {"normal": Normal(0.8), "ratings": Rated(0.8), "sparse": Sparse(0.3, 0.05)}


def size_cell(size, runs, rng):
    errs, hits = defaultdict(list), defaultdict(list)
    first, second, drawn = separation(0.85), separation(0.75), {"replicates": 100, "rng": rng}
    for _ in range(runs):
        for name, kind in KINDS.items():
            data = draw([kind, kind], size, rng)
            tests = {
                "McNemar": rocline.compare_at(*data, thresholds=1).pairs[0].sensitivity,
                "At specificity 0.9": rocline.compare_at(*data, specificity=0.9, **drawn)
                .pairs[0]
                .sensitivity,
                "Venkatraman": rocline.compare_curves(*data, **drawn).pairs[0],
            }
            for test, found in tests.items():
                errs[f"{test}, {name}: errs"].append(found.p_value < 0.05)
        y, scores = draw([Normal(0.85), Normal(0.75)], size, rng)
        pair = rocline.compare_at(y, scores, thresholds=1).pairs[0].sensitivity
        hits["Tango's interval: covers"].append(covers(pair, ndtr(first - 1) - ndtr(second - 1)))
        ratio = rocline.roc(y, scores[0]).zones([0.3, 1.3]).zones[1].likelihood_ratio
        truth = (ndtr(1.3 - first) - ndtr(0.3 - first)) / (ndtr(1.3) - ndtr(0.3))
        if ratio is not None:
            hits["A grey zone's likelihood ratio: covers"].append(covers(ratio, truth))
    found = {
        name: judged(np.mean(e), np.mean(e) <= MOST_ERRORS) for name, e in sorted(errs.items())
    }
    return found | {name: judged(np.mean(h), np.mean(h) >= GOAL) for name, h in hits.items()}


def banded_cell(size, runs, rng):
    def errs(kind):
        test = rocline.compare_curves(*draw([kind, kind], size, rng), replicates=99, rng=rng)
        return test.pairs[0].p_value <= 0.05

    shares = (np.mean([errs(kind) for _ in range(runs)]) for kind in KINDS.values())
    return [judged(share, share <= MOST_ERRORS) for share in shares]


def run_banded(effort):
    found = each(banded_cell, BANDED, round(1000 * effort))
    names = [f"Venkatraman in bands, {name}: errs" for name in KINDS]
    table(["", *map(named, BANDED)], list(zip(names, *found, strict=True)))


def run(effort):
    found = each(size_cell, SIZES, round(500 * effort))
    table(["", *map(named, SIZES)], [[name, *(own[name] for own in found)] for name in found[0]])
    run_banded(effort)
