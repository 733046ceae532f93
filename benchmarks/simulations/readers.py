"""Reader studies from Roe and Metz's model, in which two modalities are equally good."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

import rocline

from simulations._runs import GOAL, MOST_ERRORS, covers, each, judged, percent, table

CUTS = np.array([0, 0.6, 1.2, 2])


class Panel(NamedTuple):
    readers: int
    n_pos: int
    n_neg: int
    shift: float = 1.5  # between the classes' mean ratings
    skill: float = 0.15  # the SD of that between readers, and again between their modalities
    rated: bool = False  # on five points

    @property
    def name(self):
        notes = [f"{self.readers} readers", f"{self.n_pos}+{self.n_neg}", f"AUC {self.auc:.2f}"]
        return ", ".join(notes + ["uneven"] * (self.skill > 0.2) + ["five points"] * self.rated)

    @property
    def auc(self):
        spread = math.sqrt(1 + 2 * self.skill**2)
        if not self.rated:
            return ndtr(self.shift / math.hypot(1, spread))
        bounds = ((CUTS - self.shift) / spread, CUTS)
        pos, neg = (np.diff(ndtr(z), prepend=0, append=1) for z in bounds)
        return pos @ (neg.cumsum() - neg / 2)

    def draw(self, rng):
        """Labels, ratings by modality and reader, and the scores of a model as good as the mean."""
        y = np.arange(self.n_pos + self.n_neg) < self.n_pos
        shapes = {(1, 1): 0.3, (2, 1): 0.3, (1, self.readers): 0.2, (2, self.readers): 0.2}
        parts = [math.sqrt(share) * rng.normal(size=(*at, len(y))) for at, share in shapes.items()]
        skill = rng.normal(size=(self.readers, 1)) + rng.normal(size=(2, self.readers, 1))
        ratings = sum(parts) + y * (self.shift + self.skill * skill)
        model = parts[0][0, 0] + math.sqrt(0.7) * rng.normal(size=len(y))
        model += y * (self.shift + self.skill * math.sqrt(2) * rng.normal(size=len(y)))
        return y, *(CUTS.searchsorted(each) if self.rated else each for each in (ratings, model))


PANELS = [
    Panel(2, 50, 50),
    Panel(2, 200, 200, skill=0.4),
    Panel(3, 25, 25),
    Panel(3, 100, 100, skill=0.4),
    Panel(3, 100, 100, shift=2.7, skill=0.4),
    Panel(4, 100, 100, skill=0.4),
    Panel(5, 10, 90),
    Panel(5, 25, 25, shift=2.7),
    Panel(5, 100, 100, shift=2.7, skill=0.4),
    Panel(5, 40, 60, rated=True),
    Panel(8, 5, 60),
    Panel(10, 20, 80),
    Panel(10, 50, 50),
]


def cell(panel, runs, rng):
    results, truth = [], panel.auc
    for _ in range(runs):
        y, ratings, model = panel.draw(rng)
        named = {name: dict(enumerate(own)) for name, own in zip("ab", ratings, strict=True)}
        study = rocline.readers(y, named, model=model)
        wald = rocline.readers(y, named, published=True)
        p_values = (study.p_value, study.pairs[1].p_value, wald.p_value)
        intervals = (study.means["a"], wald.means["a"])
        results.append(
            [*((p or 1) < 0.05 for p in p_values), *(covers(e, truth) for e in intervals)]
        )
    return np.mean(results, axis=0)


def run(effort):
    found = each(cell, PANELS, round(2000 * effort))
    rows = [
        [
            panel.name,
            *(judged(share, share <= MOST_ERRORS) for share in (modalities, model)),
            percent(hillis),
            judged(mean, mean >= GOAL),
            percent(wald),
        ]
        for panel, (modalities, model, hillis, mean, wald) in zip(PANELS, found, strict=True)
    ]
    head = ["False alarms: modalities", "Model", "Modalities, published"]
    table(["Study", *head, "Mean's interval covers", "Published"], rows)
