"""Each row's influence on an AUC, for covariances and for clustered rows."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rocline.ranking.counts import Counts
from rocline.ranking.memory import new_array
from rocline.ranking.threads import map_blocks

# For the positives and for the negatives, a value at each distinct score.
StepValues = tuple[NDArray[np.float64], NDArray[np.float64]]


def auc_influence(counts: Counts, auc: float, points: slice) -> StepValues:
    """(Placement - AUC) / class total, at each step between `points`."""
    tp, fp = counts.tp[points], counts.fp[points]
    pos, neg = float(counts.total_pos), float(counts.total_neg)
    of_pos, of_neg = (fp[1:] + fp[:-1]) * (-0.5 / neg / pos), (tp[1:] + tp[:-1]) * (0.5 / pos / neg)
    of_pos += (1 - auc) / pos
    of_neg -= auc / neg
    return of_pos, of_neg


def row_influence(counts: Counts, auc: float) -> NDArray[np.float64]:
    """Weight x (placement - AUC) / class total, for one case of each row, in the sample's order.

    `counts` must have kept its rows. The AUC's error is close to the sum of these over all cases,
    so the influence on an average or difference of AUCs is that average or difference.
    """
    rows = counts.rows
    assert rows is not None
    influence = new_array(len(rows.point), np.float64)

    def fill(block: slice) -> None:
        point = rows.point[block]
        pos, neg = auc_influence(counts, auc, slice(point[0] - 1, point[-1] + 1))
        if len(pos) < len(point):
            pos, neg = (each.take(point - point[0]) for each in (pos, neg))
        # Arithmetic, since np.where stalls on classes that alternate at random.
        positive = rows.positive[block]
        values = np.multiply(pos, positive, out=pos)
        values += np.multiply(neg, ~positive, out=neg)
        if rows.weight is not None:
            values *= rows.weight[block]
        influence[rows.position[block]] = values

    map_blocks(fill, len(influence))
    return influence


def covariance(
    influences: Sequence[NDArray[np.float64]],
    positive: NDArray[np.bool_],
    frequency: NDArray[np.int64] | None = None,
    cluster: NDArray[Any] | None = None,
    n_cases: tuple[int, int] | None = None,
) -> NDArray[np.float64]:
    """DeLong's covariance matrix, or Obuchowski's if rows are clustered.

    All arrays list the rows in one order. Each class needs 2 or more cases, or clusters.
    Given the `n_cases` of a whole sample, it is the part that some of its rows add.
    """
    if cluster is not None:
        return _clustered(influences, positive, frequency, cluster)
    if n_cases is None:
        total = len(positive) if frequency is None else int(frequency.sum())
        n_pos = int(np.count_nonzero(positive) if frequency is None else frequency.dot(positive))
        n_cases = n_pos, total - n_pos
    corrections = np.array([_bessel(n_cases[1]), _bessel(n_cases[0])])

    def of_block(rows: slice) -> NDArray[np.float64]:
        factor = corrections.take(positive[rows].view(np.uint8))
        if frequency is not None:
            factor *= frequency[rows]
        values = np.stack([influence[rows] for influence in influences])
        return _products(values * factor, values)

    matrix = np.sum(map_blocks(of_block, len(positive)), axis=0)
    return (matrix + matrix.T) / 2  # type: ignore[no-any-return]


def class_totals(
    values: NDArray[Any] | None, positive: NDArray[np.bool_], cluster: NDArray[Any]
) -> NDArray[Any]:
    """Each cluster's sum of `values`, or number of rows: the positives', then the negatives'."""
    cells = 2 * cluster.astype(np.intp, copy=False) + ~positive
    return np.bincount(cells, values, 2 * int(cluster.max()) + 2).reshape(-1, 2).T


def _clustered(
    influences: Sequence[NDArray[np.float64]],
    positive: NDArray[np.bool_],
    frequency: NDArray[np.int64] | None,
    cluster: NDArray[Any],
) -> NDArray[np.float64]:
    present = class_totals(None, positive, cluster) > 0
    with_pos, with_neg, in_all = map(int, map(np.count_nonzero, (*present, present.any(axis=0))))
    each = 1 if frequency is None else frequency
    pos, neg = np.stack([class_totals(v * each, positive, cluster) for v in influences], axis=1)
    across = _products(pos, neg)
    return (
        _bessel(with_pos) * _products(pos, pos)
        + _bessel(with_neg) * _products(neg, neg)
        + _bessel(in_all) * (across + across.T)
    )


def _bessel(size: int) -> float:
    return size / (size - 1)


def _products(left: NDArray[np.float64], right: NDArray[np.float64]) -> NDArray[np.float64]:
    # BLAS pays for its threads only with many markers.
    return left @ right.T if len(left) > 8 else np.einsum("in,jn->ij", left, right)
