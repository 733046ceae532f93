"""Covariate-adjusted AUCs of a marker that rises with age, where the positives are older."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

import rocline

from simulations._runs import GOAL, covers, each, judged, table


class Setting(NamedTuple):
    name: str
    n_pos: int
    n_neg: int
    auc: float  # at any one age
    strata: int = 0  # of age, in place of a linear model
    others: int = 0  # idle covariates
    graded: bool = False  # the marker's own part takes five values
    slope: float = 1.5

    def draw(self, rng):
        y = np.arange(self.n_pos + self.n_neg) < self.n_pos
        age, own = rng.normal(size=(2, len(y))) + y * np.array([[1], [self.shift]])
        if self.strata:
            age = np.floor(ndtr(age - 0.5) * self.strata)
        own = np.round(own).clip(-2, 2) if self.graded else own
        others = {f"other {n}": rng.normal(size=len(y)) for n in range(self.others)}
        return y, own + self.slope * age, {"age": age} | others

    @property
    def shift(self):
        return math.sqrt(2) * ndtri(self.auc)

    @property
    def truth(self):
        if not self.graded:
            return self.auc
        cuts = np.arange(-1.5, 2)
        pos, neg = (np.diff(ndtr(z), prepend=0, append=1) for z in (cuts - self.shift, cuts))
        return pos @ (neg.cumsum() - neg / 2)


SETTINGS = [
    Setting("Only age, 20+20", 20, 20, 0.5),
    Setting("Only age, 200+200", 200, 200, 0.5),
    Setting("AUC 0.8, 10+100", 10, 100, 0.8),
    Setting("AUC 0.95, 30+30", 30, 30, 0.95),
    Setting("AUC 0.8, 40+40, 5 covariates", 40, 40, 0.8, others=4),
    Setting("Only age, 30+30, 3 strata", 30, 30, 0.5, strata=3),
    Setting("AUC 0.95, 10+100, 3 strata", 10, 100, 0.95, strata=3),
    Setting("AUC 0.8, 100+100, 10 strata", 100, 100, 0.8, strata=10),
    Setting("Five grades, 40+40, 4 strata", 40, 40, 0.8, strata=4, graded=True),
    Setting("Only age, 5,000+5,000", 5000, 5000, 0.5),
    Setting("AUC 0.95, 10+9,990", 10, 9990, 0.95),
    Setting("AUC 0.95, 9,900+100", 9900, 100, 0.95),
    Setting("AUC 0.8, 9,500+500, 5 covariates", 9500, 500, 0.8, others=4),
    Setting("Five grades unrelated to age, 2,000+8,000", 2000, 8000, 0.8, graded=True, slope=0),
]


def cell(setting, runs, rng):
    results = []
    options = {"model": "strata"} if setting.strata else {"replicates": 200, "rng": rng}
    if setting.n_pos + setting.n_neg >= 10_000:
        options = {}
    while len(results) < runs:
        y, score, covariates = setting.draw(rng)
        try:
            curve = rocline.adjusted(y, score, covariates=covariates, **options)
        except rocline.InputError:  # a stratum without two negatives
            continue
        results.append([curve.pooled.auc, curve.auc, covers(curve.auc_interval(), setting.truth)])
    return np.mean(results, axis=0)


def run(effort):
    rows = [
        [s.name, *(f"{auc:.3f}" for auc in (s.truth, *means)), judged(share, share >= GOAL)]
        for s, (*means, share) in zip(
            SETTINGS, each(cell, SETTINGS, round(2000 * effort)), strict=True
        )
    ]
    table(["Marker", "True adjusted AUC", "Mean pooled", "Mean adjusted", "Interval covers"], rows)
