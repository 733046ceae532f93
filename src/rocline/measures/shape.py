"""Metrics of a curve's shape: KS, equal error rate and convex hull."""

from __future__ import annotations

import bisect
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rocline.measures.areas import auc
from rocline.phrasing import cell, counted
from rocline.ranking.counts import ROUNDING, Counts
from rocline.ranking.threads import map_blocks
from rocline.results import OneLine, read_only


@dataclass(frozen=True, repr=False, eq=False)
class ConvexHull(OneLine):
    """The corners of the hull. Its `auc` is fitted to the data, and so flatters the score."""

    fpr: NDArray[np.float64]
    tpr: NDArray[np.float64]
    thresholds: NDArray[Any] | None
    auc: float

    @property
    def sentence(self) -> str:
        return f"Convex hull with {counted(len(self.fpr), 'corner')} and area {cell(self.auc)}"


def ks(counts: Counts) -> float:
    """The Kolmogorov-Smirnov distance: the largest gap between TPR and FPR, on either side."""
    tp, fp = counts.tp, counts.fp
    gaps = map_blocks(lambda rows: np.abs(tp[rows] / tp[-1] - fp[rows] / fp[-1]).max(), len(tp))
    return float(max(gaps))


def equal_error_rate(counts: Counts) -> float:
    """The FPR where the curve, with its straight segments, meets FPR = 1 - TPR."""
    tp, fp = counts.tp, counts.fp

    def rate_sum(point: Any) -> Any:
        return tp[point] / tp[-1] + fp[point] / fp[-1]

    after = bisect.bisect_left(range(len(tp)), 1.0, key=rate_sum)
    around = slice(after - 1, after + 1)
    return float(np.interp(1.0, rate_sum(around), fp[around] / fp[-1]))


def convex_hull(counts: Counts) -> ConvexHull:
    """The upper convex hull of a curve."""
    corners = _hull_points(counts)
    hull = Counts(counts.tp[corners], counts.fp[corners])
    thresholds = None if counts.thresholds is None else read_only(counts.thresholds[corners])
    return ConvexHull(hull.fpr, hull.tpr, thresholds, auc(hull))


def _hull_points(counts: Counts) -> NDArray[np.intp]:
    x: NDArray[Any] = counts.fp if counts.exact else counts.fpr
    y: NDArray[Any] = counts.tp if counts.exact else counts.tpr
    if counts.exact and counts.total_pos * counts.total_neg >= 2**63:
        x, y = x.astype(object), y.astype(object)
    margin = 1 if counts.exact else 1 + ROUNDING
    # Weights too small to move a total leave repeated points, which have no direction.
    points = np.flatnonzero(np.r_[True, (x[1:] != x[:-1]) | (y[1:] != y[:-1])])
    x, y = x[points], y[points]

    # Dropping every point that is not a right turn shrinks a real curve by half or more a pass.
    while True:
        dx, dy = np.diff(x), np.diff(y)
        kept = np.flatnonzero(np.r_[True, dy[:-1] * dx[1:] > margin * dy[1:] * dx[:-1], True])
        if len(kept) == len(points):
            return points
        slow = len(kept) > 0.9 * len(points)
        points, x, y = points[kept], x[kept], y[kept]
        if slow:
            return points[_scan(x.tolist(), y.tolist(), margin)]


def _scan(x: list[Any], y: list[Any], margin: float) -> list[int]:
    """Andrew's monotone chain, which takes linear time on any curve."""
    hull = [0]
    for new in range(1, len(x)):
        while len(hull) > 1:
            a, b = hull[-2:]
            if (y[b] - y[a]) * (x[new] - x[b]) > margin * (y[new] - y[b]) * (x[b] - x[a]):
                break
            hull.pop()
        hull.append(new)
    return hull
