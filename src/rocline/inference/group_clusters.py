"""What clusters do to the AUCs of groups, including clusters that have rows in several groups."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rocline.inference.bounds import Bounds, Share, effective_size
from rocline.inference.design import cases_worth, cluster_df
from rocline.inference.formulas import Formula, formula_bounds
from rocline.inference.p_values import critical_z
from rocline.inference.variance import ROUNDING_VARIANCE, Spread
from rocline.inputs.scores import Scores
from rocline.ranking.order import rank_positions

Floats = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class GroupClusters:
    """Sums for each cell, which is one cluster's rows in one group.

    `amount` and `influence` have a row for the positives and a row for the negatives.
    """

    group: NDArray[np.intp]
    cluster: NDArray[np.intp]
    amount: Floats
    influence: Floats  # on the group's AUC

    @staticmethod
    def of(
        group: NDArray[Any], cluster: NDArray[Any], amount: Floats, influence: Floats
    ) -> GroupClusters:
        """Add up rows, or smaller cells."""
        count = int(cluster.max()) + 1
        cells = group.astype(np.int64) * count + cluster
        order, is_new = rank_positions(Scores(cells, None, "lower"))
        cell = np.empty_like(order)
        cell[order] = is_new[:-1].cumsum() - 1
        sums = (np.stack([np.bincount(cell, side) for side in own]) for own in (amount, influence))
        return GroupClusters(*np.divmod(cells[order[is_new[:-1]]], count), *sums)

    def regrouped(self, group: NDArray[np.intp]) -> GroupClusters:
        """With a new number for each group, or -1 to leave it out. Influences add up."""
        if np.array_equal(group, np.arange(len(group))):
            return self
        own = group[self.group]
        kept = own >= 0
        return self.of(own[kept], self.cluster[kept], self.amount[:, kept], self.influence[:, kept])

    @cached_property
    def n_shared(self) -> int:
        """How many clusters have rows in several groups."""
        return int(np.count_nonzero(np.bincount(self.cluster) > 1))

    @cached_property
    def counts(self) -> Floats:
        """Each group's clusters that hold positives, and that hold negatives."""
        return self._sums(self.amount > 0)

    @cached_property
    def units(self) -> Floats:
        """Kish's effective number of those."""
        squares = self._sums(self.amount**2)
        return np.maximum(self._sums(self.amount) ** 2 / np.where(squares > 0, squares, 1), 1.0)

    @cached_property
    def variance(self) -> Floats:
        """Obuchowski's variance of each AUC; NaN without two clusters of each class."""
        sizes = np.vstack((self.counts, np.bincount(self.group)))
        pos, neg = self.influence
        parts = self._sums(np.stack((pos * pos, neg * neg, 2 * pos * neg)))
        variance = (parts * sizes / np.where(sizes > 1, sizes - 1, np.nan)).sum(axis=0)
        return np.where(variance <= ROUNDING_VARIANCE, 0.0, variance)

    def correlation(self) -> Floats:
        """Between the groups' AUCs, with zeros on the diagonal."""
        from scipy import sparse

        totals = sparse.csr_array((self.influence.sum(axis=0), (self.cluster, self.group)))
        matrix: Floats = (totals.T @ totals).toarray()
        own = np.sqrt(np.where(matrix.diagonal() > ROUNDING_VARIANCE, matrix.diagonal(), np.inf))
        np.fill_diagonal(matrix, 0.0)
        return matrix / own / own[:, None]

    def _sums(self, values: NDArray[Any]) -> Floats:
        return np.stack([np.bincount(self.group, row) for row in values])


def clustered_bounds(
    formula: Formula, independent: Spread, variance: Any, units: Floats, level: float
) -> Bounds:
    """The limits of AUCs with a clustered `variance`, and each class's effective clusters."""
    if formula != "wilson":
        return formula_bounds(formula, independent._replace(variance=variance), level)
    sizes, fewest = np.array(independent[2:]), units.min(axis=0)
    worth = cases_worth(variance, independent.variance, sizes.min(axis=0), fewest)
    df = np.vectorize(cluster_df, [float])(sizes, units).min(axis=0)
    size = effective_size(independent.auc, variance, worth, fewest)
    share, z = Share(independent.auc, variance, size, df), critical_z(level)
    return share.limit(-z), share.limit(z)
