"""Kinds of score whose true AUC is known, each made from standard normal noise."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri

from simulations._studies import labels, separation

_CUTS = np.array([2.5, 1.8, 1.0, 0.0])


@dataclass(frozen=True)
class Normal:
    """Normal scores. `spread` is the positives' standard deviation over the negatives'."""

    auc: float
    spread: float = 1.0

    def __call__(self, y, noise):
        return noise * np.where(y, self.spread, 1) + y * separation(self.auc, self.spread)

    def rates(self):
        """The true TPR and FPR at many thresholds."""
        tpr = np.arange(1, 200_001) / 200_000
        return tpr, ndtr(ndtri(tpr) * self.spread - separation(self.auc, self.spread))


@dataclass(frozen=True)
class Rated:
    """Five ratings, cut from normal scores that have this AUC."""

    auc: float

    def __call__(self, y, noise):
        return np.digitize(Normal(self.auc)(y, noise), _CUTS[::-1])

    def rates(self):
        return np.r_[ndtr(separation(self.auc) - _CUTS), 1], np.r_[ndtr(-_CUTS), 1]


@dataclass(frozen=True)
class Sparse:
    """A score of 0 or 1, which is 1 for these shares of the positives and of the negatives."""

    pos: float
    neg: float

    def __call__(self, y, noise):
        return noise > -ndtri(np.where(y, self.pos, self.neg))

    def rates(self):
        return np.array([self.pos, 1]), np.array([self.neg, 1])


def true_average_precision(kind, n_pos, n_neg):
    tpr, fpr = kind.rates()
    return np.diff(tpr, prepend=0) @ (n_pos * tpr / (n_pos * tpr + n_neg * fpr))


def draw(kinds, size, rng, correlation=0.5):
    """Labels, and a score of each kind by its place, with noise that they partly share."""
    y = labels(*size)
    common, *own = rng.normal(size=(len(kinds) + 1, len(y)))
    noise = math.sqrt(correlation) * common + math.sqrt(1 - correlation) * np.array(own)
    return y, {place: kind(y, noise[place]) for place, kind in enumerate(kinds)}


def named(size):
    return f"{size[0]}+{size[1]}"
