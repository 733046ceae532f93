"""Rows in order of follow-up time, and the weights that make up for those lost on the way."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rocline.inference.bounds import Share
from rocline.inference.design import cluster_df, to_share
from rocline.inference.variance import above_rounding, kish_size
from rocline.inputs.follow_up import FollowUp
from rocline.inputs.scores import Scores
from rocline.ranking.order import gather, rank_positions

Floats = NDArray[np.float64]


class Timeline:
    """Every array lists the rows by time. Within a time, the censored come last.

    A group is a run of rows with one time that are all censored, or all not.
    """

    def __init__(self, data: FollowUp, *, competing_as_censored: bool = False) -> None:
        censored = ~data.event if competing_as_censored else data.censored
        # The bits of a time rise with it. Shifting out the sign makes room, and merges the zeros.
        keys = data.time.view(np.uint64) << 1
        # Whole days end in many zeros, and the keys sort faster without them.
        used = int(np.bitwise_or.reduce(keys)) or 2
        spare = (used & -used).bit_length() - 2
        keys >>= spare
        keys |= censored
        self._order, is_new = rank_positions(Scores(keys, None, "lower"))
        keys = gather(keys, self._order)
        self.censored = (keys & 1).astype(np.bool_)
        keys >>= 1
        keys <<= spare
        self.time = keys.view(np.float64)
        self.size = len(keys)
        competing = data.codes.competing and not competing_as_censored
        self.event = gather(data.event, self._order) if competing else ~self.censored
        self.group_edges = None if is_new.all() else is_new.nonzero()[0]
        rows = data.rows
        weight, self.frequency = (
            None if each is None else gather(each, self._order)
            for each in (rows.weight, rows.frequency)
        )
        self.amount: NDArray[Any] | None = weight if weight is not None else self.frequency
        if weight is not None and self.frequency is not None:
            self.amount = weight * self.frequency
        self.weight, self.weight_unit, self.cluster = weight, rows.weight_unit, None
        self.n_units = self.n_cases = self.count(slice(None))
        if "cluster" in rows.columns:
            self.cluster = gather(rows.columns["cluster"].coded()[0], self._order)
            self.n_units = int(np.count_nonzero(np.bincount(self.cluster)))

    def in_order(self, scores: Scores) -> Scores:
        """A marker's scores, by time."""
        return scores._replace(values=gather(scores.values, self._order))

    def count(self, rows: slice, among: NDArray[np.bool_] | None = None) -> int:
        """How many cases some rows stand for, whatever their sampling weights."""
        if self.frequency is not None:
            cases = self.frequency[rows]
            return int(cases.sum() if among is None else cases.dot(among[rows]))
        return len(self.time[rows]) if among is None else int(np.count_nonzero(among[rows]))

    def weighed(self, values: NDArray[Any]) -> NDArray[Any]:
        """Values of the first rows, times how much each row counts."""
        return values if self.amount is None else values * self.amount[: len(values)]

    def at_group(self, values: Floats, *, end: bool) -> Floats:
        """Of values before each row and after the last, those at each row's group's edge."""
        at_edges = values if self.group_edges is None else values.take(self.group_edges)
        return self._by_row(at_edges[1:] if end else at_edges[:-1])

    def _by_row(self, of_groups: Floats) -> Floats:
        if (edges := self.group_edges) is None:
            return of_groups
        return of_groups.repeat(edges[1 : len(of_groups) + 1] - edges[: len(of_groups)])

    @cached_property
    def remaining(self) -> Floats:
        """The total from each row onwards, and then 0."""
        if self.amount is None:
            return np.arange(self.size, -1, -1, dtype=np.float64)
        return np.append(self.amount[::-1].cumsum(dtype=np.float64)[::-1], 0.0)

    @cached_property
    def inverse_uncensored(self) -> Floats:
        """1 over the Kaplan-Meier chance of not being censored before each row."""
        # Taken row by row, the factors of tied rows multiply to that of their group.
        factors = np.ones(self.size)
        factors[1:] += self.weighed(self.censored[:-1]) / self.remaining[1:-1]
        return factors.cumprod(out=factors)

    @cached_property
    def _hazards(self) -> tuple[Floats, Floats]:
        """For each group, what a unit of it adds to the hazard of censoring, and all of it."""
        edges, at_risk, censored = self.group_edges, self.remaining, self.censored
        if edges is not None:
            at_risk, censored = at_risk.take(edges), censored.take(edges[:-1])
        slopes = censored / at_risk[:-1]
        return slopes, slopes * (at_risk[:-1] - at_risk[1:])

    def allow_for_weights(self, influence: Floats, lost_by: int) -> Floats:
        """Add to each row's influence what it has through the weights of censoring.

        It holds for a metric of weights that were estimated from the first `lost_by` rows, and
        whose scale does not matter, so that the direct influences sum to zero.
        """
        head, edges = influence[:lost_by], self.group_edges
        sums = self.weighed(head)
        if edges is not None:
            sums = np.add.reduceat(sums, edges[: edges.searchsorted(lost_by)])
        slopes, hazards = (each[: len(sums)] for each in self._hazards)
        # Being censored raises the weight of every later row, and staying at risk lowers it.
        lost = sums.cumsum()
        lost *= slopes
        at_risk = (lost * hazards).cumsum()
        influence[lost_by:] += at_risk[-1]
        at_risk -= lost
        head += self._by_row(at_risk)
        return influence

    def variance(self, influence: Floats, *, independent: bool = False) -> float:
        """The sum of the squared influences of the cases, or of their clusters."""
        if self.cluster is not None and not independent:
            totals = np.bincount(self.cluster, self.weighed(influence))
            return above_rounding(float(np.einsum("i,i", totals, totals)))
        each = influence if self.weight is None else influence * self.weight
        return above_rounding(float(np.einsum("i,i", self.weighed(influence), each)))

    def sizes(self, weights: Floats, start: int = 0) -> tuple[float, float]:
        """Kish's effective numbers of cases and of clusters, for weights of rows from `start`."""
        rows = slice(start, start + len(weights))
        each = weights if self.weight is None else weights * self.weight[rows]
        amounts = each if self.frequency is None else each * self.frequency[rows]
        total = float(amounts.sum())
        cases = kish_size(total, float(np.einsum("i,i", amounts, each)))
        if self.cluster is None:
            return cases, cases
        totals = np.bincount(self.cluster[rows], amounts)
        return cases, kish_size(total, float(np.einsum("i,i", totals, totals)))

    def share(
        self, value: float, influence: Floats, sizes: tuple[float, float], correction: float = 1.0
    ) -> Share:
        """A metric as a proportion, given the `sizes` of the scarcest class that it rests on."""
        variance = alone = self.variance(influence) * correction
        if self.cluster is not None:
            alone = self.variance(influence, independent=True) * correction
        return to_share(min(max(value, 0.0), 1.0), variance, alone, *sizes, cluster_df(*sizes))
