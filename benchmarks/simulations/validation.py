"""Calibration, net benefit and combinations of markers, where they are weakest."""

from __future__ import annotations

import contextlib

import numpy as np
from scipy.special import expit, ndtr, ndtri

import rocline
from rocline.inference.regression import to_model

from ._runs import GOAL, MOST_ERRORS, covers, each, judged, percent, table

_GRID = ndtri((np.arange(20_000) + 0.5) / 20_000)
_THRESHOLDS = np.array([0.02, 0.1, 0.3, 0.6])
# Cases, the mean and SD of the predicted log odds, the true slope, and the design.
RISKS = {
    "30 cases, 12 events": (30, -0.5, 1.2, 1, None),
    "100 cases, 5 events": (100, -3.3, 1, 1, None),
    "2,000 cases, 8 events": (2000, -6.2, 1.2, 1, None),
    "60 cases, 6 without the event": (60, 2.6, 1, 1, None),
    "60 cases, AUC 0.93": (60, -1, 3, 1, None),
    "200 cases, slope 0.3": (200, -1.5, 3, 0.3, None),
    "100 cases, 5 tied grades": (100, -2, 1.2, 1, "grades"),
    "150 cases, lognormal weights": (150, -1.5, 1.2, 1, "weights"),
    "30 events and a tenth of 1,500 others": (1500, -4.4, 1, 1, "sampled"),
    "15 clusters of 10": (150, -1, 1.2, 1, "clusters"),
}
# Positives, negatives, markers, how far the first marker is shifted, and whether they are 0/1.
MARKERS = {
    "Noise, 15+15, 2 markers": (15, 15, 2, 0, False),
    "Noise, 15+15, 5 markers": (15, 15, 5, 0, False),
    "Noise, 10+10, 7 markers": (10, 10, 7, 0, False),
    "Noise, 30+30, 20 markers": (30, 30, 20, 0, False),
    "Noise, 30+30, 10 markers": (30, 30, 10, 0, False),
    "Noise, 8+200, 5 markers": (8, 200, 5, 0, False),
    "Noise, 20+40, 4 binary markers": (20, 40, 4, 0, True),
    "AUC 0.76, 20+20, 5 markers": (20, 20, 5, 1, False),
    "AUC 0.92, 40+40, 5 markers": (40, 40, 5, 2, False),
    "AUC 0.76, 100+100, 20 markers": (100, 100, 20, 1, False),
}


def _risks(cell, runs, rng):
    size, mean, sd, slope, design = cell

    def predicted(z):
        return mean + sd * (z.round().clip(-2, 2) if design == "grades" else z)

    risk, true = expit(predicted(_GRID)), expit(slope * predicted(_GRID))
    shifts = np.linspace(-3, 3, 601)
    means = [expit(predicted(_GRID) + shift).mean() for shift in shifts]
    truths = {
        "intercept": np.interp(true.mean(), means, shifts),
        "slope": slope,
        "observed_expected": true.mean() / risk.mean(),
        "brier": np.mean(true * (1 - risk) ** 2 + (1 - true) * risk**2),
    }
    gains = true - (1 - true) * (_THRESHOLDS / (1 - _THRESHOLDS))[:, None]
    benefit = np.mean(gains * (risk >= _THRESHOLDS[:, None]), axis=1)
    hits = {name: [] for name in (*truths, "band", "groups", "benefit", "p_value", "p_jeffreys")}
    for _ in range(runs):
        x, luck, options = predicted(rng.normal(size=size)), rng.normal(size=size), {}
        if design == "clusters":
            options["cluster"] = np.arange(size) // 10
            luck = (luck + rng.normal(size=size)[options["cluster"]]) / 2**0.5
        y = ndtr(luck) < expit(slope * x)
        if design == "weights":
            options["sample_weight"] = rng.lognormal(0, 0.8, size)
        if design == "sampled":
            options["sample_weight"] = np.where(y, 1, 10 * (rng.random(size) < 0.1))
        with contextlib.suppress(rocline.InputError):  # one class only
            fit = rocline.calibration(y, expit(x), **options)
            for name, truth in truths.items():
                hits[name] += [covers(own, truth)] if (own := getattr(fit, name)) else []
            if fit.curve:
                at, low, high = (fit.curve[name][::25] for name in ("predicted", "low", "high"))
                due = expit(slope * np.log(at / (1 - at)))
                hits["band"].append((low <= due) & (due <= high))
            if slope == 1:
                at, low, high = (fit.table[name][[0, -1]] for name in ("predicted", "low", "high"))
                hits["groups"].append((low <= at) & (at <= high))
                for name in ("p_value", "p_jeffreys"):
                    hits[name].append(fit.table[name][[0, len(fit.table) // 2, -1]] > 0.05)
            curves = (
                rocline.decision_curve(y, expit(x), thresholds=_THRESHOLDS, prevalence=p, **options)
                for p in (None, true.mean())
            )
            hits["benefit"].append([(c.low <= benefit) & (benefit <= c.high) for c in curves])
    *coverages, exact, jeffreys = (np.mean(own, 0).min() if own else None for own in hits.values())
    errors = [judged(1 - exact, 1 - exact <= MOST_ERRORS), percent(1 - jeffreys)] if exact else []
    return [*(judged(c, c >= GOAL) if c else "" for c in coverages), *(errors or ["", ""])]


def _markers(cell, runs, rng):
    n_pos, n_neg, count, shift, binary = cell
    y, found = np.arange(n_pos + n_neg) < n_pos, []
    for _ in range(runs):
        x = rng.normal(size=(count, len(y)))
        x[0] += shift * y
        x = (x > 0.5) * 1.0 if binary else x
        with contextlib.suppress(rocline.InputError):  # separation
            model = rocline.combine(y, dict(enumerate(x)), replicates=100, rng=rng)
            added = to_model(range(count), x, y).test([1], range(2, count + 1))
            terms = model.terms
            truth = ndtr(
                shift * terms["coefficient"][0] / np.hypot.reduce(terms["coefficient"]) / 2**0.5
            )
            found.append(
                [
                    *(truth, model.apparent_auc, model.auc, covers(model.interval, truth)),
                    terms["low"][0] <= np.exp(shift) <= terms["high"][0],
                    np.mean((terms["low"][1:] <= 1) & (terms["high"][1:] >= 1)),
                    np.mean(terms["p_value"][1:] <= 0.05),
                    added["p_value"] <= 0.05,
                    added["p_uncorrected"] <= 0.05,
                ]
            )
    *aucs, interval, first, others, one, every, uncorrected = np.mean(found, axis=0)
    return [
        percent(1 - len(found) / runs),
        *(f"{auc:.3f}" for auc in aucs),
        *(judged(share, share >= GOAL) for share in (interval, first, others)),
        *(judged(share, share <= MOST_ERRORS) for share in (one, every)),
        percent(uncorrected),
    ]


def run(effort):
    header = ["Risks", "Intercept", "Slope", "O/E", "Brier", "Curve", "Groups", "Net benefit"]
    rows = each(_risks, list(RISKS.values()), int(1000 * effort))
    table([*header, "Exact test", "Jeffreys"], ([n, *r] for n, r in zip(RISKS, rows, strict=True)))
    header = ["Markers", "Separated", "True AUC", "Apparent", "Corrected", "Its interval"]
    header += ["First odds ratio", "Other odds ratios", "Test of one", "Test of all", "Uncorrected"]
    rows = each(_markers, list(MARKERS.values()), int(1000 * effort))
    table(header, ([name, *row] for name, row in zip(MARKERS, rows, strict=True)))
