"""Intervals for every metric of one operating point.

Proportions get Wilson's interval, likelihood ratios Koopman's and Youden's J Newcombe's. Any other
metric, and any of weighted or clustered cases, gets its extremes over the rates that a joint score
test accepts, so it stays in range and keeps its width when a cell is empty.
"""

from __future__ import annotations

import functools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rocline.inference import literature
from rocline.inference.bounds import Share
from rocline.inference.design import Design, cluster_df, row_amounts, to_share
from rocline.inference.estimate import Estimate
from rocline.inference.influence import class_totals
from rocline.inference.p_values import critical_z
from rocline.inference.two_shares import difference_bounds, ratio_bounds
from rocline.inference.variance import (
    ROUNDING_VARIANCE,
    above_rounding,
    kish_size,
    printed_variance,
)
from rocline.measures.confusion import predictive_values, rates
from rocline.methods import Method

_TP, _FN, _FP, _TN = np.eye(4)
# Each proportion's hits and misses.
_PROPORTIONS = {
    "sensitivity": (_TP, _FN),
    "specificity": (_TN, _FP),
    "prevalence": (_TP + _FN, _FP + _TN),
    "ppv": (_TP, _FP),
    "npv": (_TN, _FN),
    "accuracy": (_TP + _TN, _FN + _FP),
    "overlap": (_TP, _FN + _FP),  # F1 is 2 overlap / (1 + overlap)
}
_BASIC = ("sensitivity", "specificity", "prevalence")

_WILSON = Method("Wilson score", "Wilson's (1927) score interval", literature.WILSON)
_EFFECTIVE_WILSON = Method(
    "Wilson score on the effective sample size",
    "Wilson's (1927) score interval for a proportion p of (p(1 - p) + q) / (V + q/c) cases, where "
    "V is its linearised variance under the weights and clusters, c is Kish's (1965) effective "
    "number of independent cases or clusters, and q is a third over that of cases, itself divided "
    "by the clusters' design effect; with clusters, the normal quantile became Student's t",
    literature.WILSON,
    literature.KISH,
    published=False,
)
_F1 = Method(
    "Wilson score",
    "transforming Wilson's (1927) interval of TP / (TP + FP + FN), as in Lam et al. (2023)",
    literature.WILSON,
    literature.LAM,
)
_KOOPMAN = Method("Koopman score", "Koopman's (1984) score interval", literature.KOOPMAN)
_BAYES = Method(
    "Koopman score",
    "Bayes' rule on the limits of Koopman's (1984) score interval for the likelihood ratio",
    literature.KOOPMAN,
)
_NEWCOMBE = Method(
    "Newcombe hybrid score", "Newcombe's (1998) hybrid score interval", literature.NEWCOMBE_1998
)
_JOINT = Method(
    "joint Wilson score",
    "taking the extremes over all values of sensitivity, specificity and any estimated prevalence "
    "whose Wilson (1927) score statistics, allowing for their correlation, lie within the normal "
    "quantile of the origin",
    literature.WILSON,
    published=False,
)


class Confusion:
    """The four cells at one point of a curve, with their sampling variation.

    With `start`, only the cases between that point and this one count as called positive.
    """

    def __init__(self, design: Design, point: int, start: int = 0) -> None:
        counts, rows = design.counts, design.clustered_rows
        tp, fp = (totals.item(point) - totals.item(start) for totals in (counts.tp, counts.fp))
        self._cells = np.array([tp, counts.total_pos - tp, fp, counts.total_neg - fp], np.float64)
        squares = self._cells
        if counts.squares is not None:
            squares = np.ravel(
                [(s[start:point].sum(), s[:start].sum() + s[point:].sum()) for s in counts.squares]
            )
        # Sums, over cases and over clusters, of the products of their amounts in two cells.
        self._by_case = self._by_cluster = np.diag(squares)
        self._simple, self._rate_step = design.simple, counts.rate_step
        self._n_cases = dict(zip(_BASIC, design.n_cases, strict=False))
        self._wilson = _WILSON if self._simple else _EFFECTIVE_WILSON
        if rows is not None:
            assert rows.cluster is not None
            amounts, called = row_amounts(rows), (rows.point > start) & (rows.point <= point)
            parts = [
                class_totals(amounts * s, rows.positive, rows.cluster) for s in (called, ~called)
            ]
            table = np.stack(parts, axis=1).reshape(4, -1)
            self._by_cluster = np.einsum("ic,jc->ij", table, table)

    def share(self, name: str) -> Share:
        """One of the proportions, whose denominator must not be empty."""
        among = sum(_PROPORTIONS[name], np.zeros(4))
        total = float(among @ self._cells)
        value, slopes = self._slopes(name)
        (cases, independent), (units, variance) = (
            (kish_size(total, float(among @ products @ among)), float(slopes @ products @ slopes))
            for products in (self._by_case, self._by_cluster)
        )
        variance = above_rounding(variance)
        if self._rate_step and name in self._n_cases and 0 < value < 1:
            variance += printed_variance(self._rate_step, self._n_cases[name])
            independent = variance
        if units > 1 and units < cases:
            variance *= (1 - 1 / cases) / (1 - 1 / units)
        return to_share(value, variance, independent, cases, units, cluster_df(cases, units))

    def intervals(
        self, level: float, prevalence: float | None, centre: tuple[float, float] | None = None
    ) -> dict[str, Estimate]:
        """Each metric that is defined. `centre` replaces the sensitivity and specificity."""
        basic = [self.share(name) for name in _BASIC]
        if centre is not None:
            basic[:2] = (s._replace(value=v) for s, v in zip(basic[:2], centre, strict=True))
        sensitivity, specificity = (share.estimate(level, self._wilson) for share in basic[:2])
        fpr = basic[1]._replace(value=1 - specificity.value).estimate(level, self._wilson)
        found = {"sensitivity": sensitivity, "specificity": specificity}
        found |= {"tpr": sensitivity, "fpr": fpr}

        deviates = critical_z(level) * self._correlation_root() @ _sphere()
        tprs, tnrs, shares = (
            np.r_[share.value, share.limit(z)] for share, z in zip(basic, deviates, strict=True)
        )
        pos: Any = shares if prevalence is None else prevalence
        metrics = rates(tprs, 1 - tnrs, 1.0, 1.0)
        metrics |= predictive_values(tprs * pos, (1 - tnrs) * (1 - pos), pos, 1 - pos)
        published = _published_limits(basic[0], basic[1], level, prevalence) if self._simple else {}
        for name, values in metrics.items():
            if name in found or np.isnan(values[0]):
                continue
            if name in published:
                low, high, method = published[name]
                found[name] = Estimate(values.item(0), low, high, None, level, method)
            elif prevalence is None and centre is None and name in ("ppv", "npv", "accuracy", "f1"):
                found[name] = self._proportion(name, level)
            else:
                low, high = float(np.nanmin(values)), float(np.nanmax(values))
                found[name] = Estimate(values.item(0), low, high, None, level, _JOINT)
        return found

    def _proportion(self, name: str, level: float) -> Estimate:
        if name != "f1":
            return self.share(name).estimate(level, self._wilson)
        overlap = self.share("overlap").estimate(level, self._wilson)
        value, low, high = (2 * j / (1 + j) for j in (overlap.value, overlap.low, overlap.high))
        return Estimate(value, low, high, None, level, _F1 if self._simple else self._wilson)

    def _slopes(self, name: str) -> tuple[float, NDArray[np.float64]]:
        """A proportion, and how it changes with each cell."""
        hits, misses = _PROPORTIONS[name]
        total = float((hits + misses) @ self._cells)
        value = float(hits @ self._cells) / total
        return value, (hits * (1 - value) - misses * value) / total

    def _correlation_root(self) -> NDArray[np.float64]:
        slopes = np.array([self._slopes(name)[1] for name in _BASIC])
        covariance = slopes @ self._by_cluster @ slopes.T
        variances = covariance.diagonal()
        se = np.sqrt(np.where(variances > ROUNDING_VARIANCE, variances, np.inf))
        # Two or three clusters can give a singular matrix, which has no Cholesky factor.
        correlation = covariance / np.outer(se, se) * (1 - 1e-6)
        np.fill_diagonal(correlation, 1.0)
        return np.linalg.cholesky(correlation)


def _published_limits(
    sensitivity: Share, specificity: Share, level: float, prevalence: float | None
) -> dict[str, tuple[float, float, Method]]:
    """The limits of the metrics that compare two independent proportions."""
    fnr, fpr = (share._replace(value=1 - share.value) for share in (sensitivity, specificity))
    positive, negative = (
        ratio_bounds(sensitivity, fpr, level),
        ratio_bounds(fnr, specificity, level),
    )
    limits = {
        "youden": (*difference_bounds(sensitivity, fpr, level), _NEWCOMBE),
        "lr_positive": (*positive, _KOOPMAN),
        "lr_negative": (*negative, _KOOPMAN),
    }
    if prevalence is not None:
        odds = prevalence / (1 - prevalence)
        limits["ppv"] = (1 - 1 / (1 + odds * positive[0]), 1 - 1 / (1 + odds * positive[1]), _BAYES)
        limits["npv"] = (1 / (1 + odds * negative[1]), 1 / (1 + odds * negative[0]), _BAYES)
    return limits


@functools.cache
def _sphere() -> NDArray[np.float64]:
    """Unit vectors. Those with no third part are the finest, as most metrics need only them."""
    rings = [(0.0, 720), *((tilt, 72) for tilt in np.linspace(-np.pi / 2, np.pi / 2, 36))]
    turn = np.concatenate([np.linspace(0, 2 * np.pi, size, endpoint=False) for _, size in rings])
    tilt = np.concatenate([np.full(size, tilt) for tilt, size in rings])
    return np.array([np.cos(turn) * np.cos(tilt), np.sin(turn) * np.cos(tilt), np.sin(tilt)])
