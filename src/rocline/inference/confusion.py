"""Intervals for every metric of one operating point.

Proportions get Wilson's interval. Any other metric gets its extremes over the rates that a joint
score test accepts, so it stays in range and keeps its width when a cell is empty.
"""

from __future__ import annotations

import dataclasses
import functools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rocline.inference.bounds import Share
from rocline.inference.design import Design, cluster_df, row_amounts, to_share
from rocline.inference.estimate import Estimate
from rocline.inference.influence import class_totals
from rocline.inference.p_values import critical_z
from rocline.inference.variance import ROUNDING_VARIANCE, above_rounding, kish_size
from rocline.measures.confusion import predictive_values, rates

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


class Confusion:
    """The four cells at one point of a curve, with their sampling variation."""

    def __init__(self, design: Design, point: int) -> None:
        counts, rows = design.counts, design.clustered_rows
        tp, fp = counts.tp.item(point), counts.fp.item(point)
        self._cells = np.array([tp, counts.total_pos - tp, fp, counts.total_neg - fp], np.float64)
        squares = self._cells
        if counts.squares is not None:
            squares = np.array([p.sum() for s in counts.squares for p in (s[:point], s[point:])])
        # Sums, over cases and over clusters, of the products of their amounts in two cells.
        self._by_case = self._by_cluster = np.diag(squares)
        self._wilson = "Wilson score"
        if rows is not None:
            assert rows.cluster is not None
            amounts, called = row_amounts(rows), rows.point <= point
            parts = [
                class_totals(amounts * s, rows.positive, rows.cluster) for s in (called, ~called)
            ]
            table = np.stack(parts, axis=1).reshape(4, -1)
            self._by_cluster = np.einsum("ic,jc->ij", table, table)
        if rows is not None or design.weighted:
            self._wilson += " on the effective sample size"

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
        for name, values in metrics.items():
            if name in found or np.isnan(values[0]):
                continue
            if prevalence is None and centre is None and name in ("ppv", "npv", "accuracy", "f1"):
                found[name] = self._proportion(name, level)
            else:
                low, high = float(np.nanmin(values)), float(np.nanmax(values))
                found[name] = Estimate(values.item(0), low, high, None, level, "joint Wilson score")
        return found

    def _proportion(self, name: str, level: float) -> Estimate:
        if name != "f1":
            return self.share(name).estimate(level, self._wilson)
        overlap = self.share("overlap").estimate(level, self._wilson)
        value, low, high = (2 * j / (1 + j) for j in (overlap.value, overlap.low, overlap.high))
        return dataclasses.replace(overlap, value=value, low=low, high=high, se=None)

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


@functools.cache
def _sphere() -> NDArray[np.float64]:
    """Unit vectors. Those with no third part are the finest, as most metrics need only them."""
    rings = [(0.0, 720), *((tilt, 72) for tilt in np.linspace(-np.pi / 2, np.pi / 2, 36))]
    turn = np.concatenate([np.linspace(0, 2 * np.pi, size, endpoint=False) for _, size in rings])
    tilt = np.concatenate([np.full(size, tilt) for tilt, size in rings])
    return np.array([np.cos(turn) * np.cos(tilt), np.sin(turn) * np.cos(tilt), np.sin(tilt)])
