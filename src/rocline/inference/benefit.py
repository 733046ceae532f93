"""Net benefit with its interval: a weighted difference of two proportions."""

from __future__ import annotations

import numpy as np

from rocline.inference.design import Design, row_amounts
from rocline.inference.proportions import CellTotals, Floats, agresti_coull
from rocline.methods import Method

MOVER = Method(
    "MOVER on Agresti-Coull limits",
    "combining the Agresti-Coull limits of the true and false positive proportions, with their "
    "correlation, by the method of variance estimates recovery (on the effective sample sizes "
    "where cases are weighted or clustered)",
    "Agresti A, Coull BA (1998). Approximate is better than 'exact' for interval estimation of "
    "binomial proportions. Am Stat 52:119-126.",
    "Zou GY, Donner A (2008). Construction of confidence limits about effect measures: a "
    "general approach. Stat Med 27:1693-1702.",
)
_TP, _FN, _FP, _TN = np.eye(4)


def net_benefit(cells: CellTotals, odds: Floats, prevalence: float | None, level: float) -> Floats:
    """Rows of the value, the lower limit and the upper limit, at the thresholds' `odds`."""
    among, worth = (np.ones(4), np.ones(4)), (1.0, 1.0)
    if prevalence is not None:
        among, worth = (_TP + _FN, _FP + _TN), (prevalence, 1 - prevalence)
    parts, slopes = [], []
    for hits, base, factor in zip((_TP, _FP), among, (worth[0], worth[1] * odds), strict=True):
        share, slope = cells.proportion(hits, base)
        low, high = agresti_coull(share, cells.size(hits, base, level), level)
        parts.append(factor * np.array([share, share - low, high - share]))
        slopes.append(slope)
    scale = np.sqrt(np.prod([cells.covariance(own, own).clip(0) for own in slopes], axis=0))
    correlation = (cells.covariance(*slopes) / np.where(scale > 0, scale, np.inf)).clip(-1, 1)
    gain, harm = parts
    # The lower limit pairs less gain with more harm, and the upper limit the reverse.
    value, a, b = gain[0] - harm[0], gain[1:], harm[:0:-1]
    down, up = np.sqrt((a * a + b * b - 2 * correlation * a * b).clip(0))
    return np.array([value, value - down, value + up])


def cluster_products(design: Design, thresholds: Floats) -> Floats:
    """`CellTotals.products` of a clustered curve's four cells at each threshold."""
    rows = design.clustered_rows
    assert rows is not None
    assert rows.cluster is not None
    amounts, width = row_amounts(rows), int(rows.cluster.max()) + 1
    slots = rows.cluster + width * ~rows.positive
    ends = rows.point.searchsorted(
        [design.counts.point_at(t) for t in thresholds.tolist()], "right"
    )
    cells, done = np.zeros((2, 2, width)), 0
    cells[:, 1] = np.bincount(slots, amounts, 2 * width).reshape(2, -1)
    products = np.empty((4, 4, len(thresholds)))
    for place in ends.argsort():
        part, done = slice(done, ends[place]), ends[place]
        called = np.bincount(slots[part], amounts[part], 2 * width).reshape(2, -1)
        cells[:, 0] += called
        cells[:, 1] -= called
        products[..., place] = cells.reshape(4, -1) @ cells.reshape(4, -1).T
    return products
