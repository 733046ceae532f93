"""Simulated studies whose true values are known."""

from __future__ import annotations

import functools
import math
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri

from rocline.measures.confusion import predictive_values, rates


def holds(band, curve):
    return np.all((band.low <= curve) & (curve <= band.high))


def separation(auc, spread=1.0):
    return ndtri(auc) * math.hypot(1, spread)


def labels(n_pos, n_neg):
    return np.arange(n_pos + n_neg) < n_pos


def draw_scores(family, auc, y, rng):
    """Scores of one family, and their true AUC."""
    if family == "exponential":
        return rng.exponential(np.where(y, auc / (1 - auc), 1)), auc
    if family == "mixture":  # some positives are obvious, and the rest look like negatives
        return rng.random(len(y)) + y * (rng.random(len(y)) < 2 * auc - 1), auc
    spread = 1.5 if family == "ratings" else family
    shift = separation(auc, spread)
    scores = rng.normal(y * shift, np.where(y, spread, 1))
    if family != "ratings":
        return scores, auc
    cuts = np.array([0, 0.6, 1.2, 2]) + shift / 4
    pos, neg = (np.diff(ndtr(z), prepend=0, append=1) for z in ((cuts - shift) / spread, cuts))
    return cuts.searchsorted(scores), pos @ (neg.cumsum() - neg / 2)


@dataclass(frozen=True)
class Design:
    """A way of sampling two markers that have one binormal curve and correlation 0.5."""

    name: str
    n_pos: int
    n_neg: int
    auc: float = 0.8
    weights: bool = False  # cases under the midpoint are sampled a quarter as often
    clusters: int = 0  # each explains half of the variance within a class

    def draw(self, rng):
        y, shift = labels(self.n_pos, self.n_neg), separation(self.auc)
        options = {}

        def noise(size):
            common, *own = rng.normal(size=(3, size))
            return (common + np.array(own)) / math.sqrt(2)

        if self.weights:
            y = np.repeat(y, 2)
        scores = noise(len(y))
        if self.clusters:
            # Clusters differ in their mix of classes, too.
            mix = np.argsort(np.argsort(y + rng.normal(size=len(y))))
            options["cluster"] = mix * self.clusters // len(y)
            scores = (scores + noise(self.clusters)[:, options["cluster"]]) / math.sqrt(2)
        scores += y * shift
        if self.weights:
            weight = np.where(scores[0] < shift / 2, 4, 1)
            kept = rng.random(len(y)) < 1 / weight
            y, scores, options["sample_weight"] = y[kept], scores[:, kept], weight[kept]
        return y, scores, options

    def tpr(self, fpr):
        return ndtr(separation(self.auc) + ndtri(fpr))

    @functools.cached_property
    def areas(self):
        """The true partial AUCs and average precision."""
        grid, shift = (np.arange(100_000) + 0.5) / 100_000, separation(self.auc)
        false_alarms = self.n_neg * ndtr(ndtri(grid) - shift)
        return (
            0.2 * self.tpr(0.2 * grid).mean(),
            0.2 * ndtr(shift - ndtri(0.8 + 0.2 * grid)).mean(),
            np.mean(self.n_pos * grid / (self.n_pos * grid + false_alarms)),
        )

    def figures(self, threshold):
        """The true figures of a threshold."""
        tp, fp = self.n_pos * ndtr(separation(self.auc) - threshold), self.n_neg * ndtr(-threshold)
        totals = (tp, fp, self.n_pos, self.n_neg)
        return rates(*totals) | predictive_values(*totals)


DESIGNS = [
    Design("20+20", 20, 20),
    Design("30+30, AUC 0.95", 30, 30, 0.95),
    Design("15+150", 15, 150),
    Design("300+300", 300, 300),
    Design("Weighted", 60, 60, weights=True),
    Design("50 clusters of 4", 100, 100, clusters=50),
    Design("12 clusters of 20", 120, 120, clusters=12),
]
