"""One score, measured within each group of rows."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rocline.analyses.curve.point import OperatingPoint
from rocline.analyses.curve.roc import Roc
from rocline.inference.formulas import Formula, formula_bounds
from rocline.inference.group_clusters import GroupClusters, clustered_bounds
from rocline.inference.variance import Spread
from rocline.inputs.groups import Groups
from rocline.measures.segments import Curves
from rocline.phrasing import counted
from rocline.ranking.counts import RankedRows
from rocline.ranking.segments import Segments, map_groups
from rocline.results import read_only, restore_read_only

Floats = NDArray[np.float64]

_ONE_CLUSTER = "one cluster: no interval"
_REASONS = np.array(
    ["", "one positive: no interval", "one negative: no interval", "no positives", "no negatives"],
    object,
)


class GroupTotals(NamedTuple):
    """A value per curve. Those in pairs have a row for the positives and one for the negatives."""

    auc: Floats
    ks: Floats
    tied: Floats  # the share of pairs
    cases: Floats  # the rest come in pairs
    weight: Floats
    squares: Floats  # the sum of the cases' squared shares of the weight
    cubes: Floats
    scatter: Floats


class Breakdown:
    """Groups with their metrics, whether from rows in memory or from a scan."""

    groups: Groups
    metrics: GroupTotals
    pooled: Roc
    clusters: GroupClusters | None = None

    __setstate__ = restore_read_only

    @property
    def auc(self) -> Floats:
        return self.metrics.auc

    @property
    def scored(self) -> NDArray[np.bool_]:
        """Which groups hold both classes."""
        return ~np.isnan(self.metrics.auc)

    @property
    def sampling(self) -> dict[str, bool]:
        """Whether the rows have sampling weights, and whether they have clusters."""
        return {"weighted": not self.pooled._counts.exact, "clustered": False}

    @cached_property
    def names(self) -> NDArray[Any]:
        """The groups in order; tuples if there are several grouping columns."""
        return read_only(self.groups.names)

    def notes(self, noun: str) -> tuple[str, ...]:
        """Those of the input, and how many groups lack an AUC or an interval."""
        notes = self.pooled.notes + self.groups.notes
        notes += undefined_notes(self.metrics.cases, noun, ", and left out of the mean")
        if lone := np.count_nonzero(self.reasons == _ONE_CLUSTER):
            notes += (f"No interval: {counted(lone, noun)} with a class in a single cluster.",)
        return notes

    @cached_property
    def reasons(self) -> NDArray[np.object_]:
        """Why each group has no AUC or no interval; empty where it has both."""
        found = reasons(self.metrics.cases)
        if self.clusters is not None:
            found[(self.clusters.counts.min(axis=0) < 2) & (found == "")] = _ONE_CLUSTER
        return found

    def curves(self) -> Mapping[Any, Roc]:
        """The curve of each group that holds both classes."""
        raise NotImplementedError

    def cells(self, point: OperatingPoint) -> Floats:
        """Rows of TN, FP, FN and TP at a point of the pooled curve, with a column per group."""
        raise NotImplementedError

    def columns(self, level: float, formula: Formula) -> dict[str, NDArray[Any]]:
        """Each group's counts, AUC with limits, Gini and KS."""
        metrics = self.metrics
        n_pos, n_neg = metrics.cases.astype(np.int64)
        low, high = auc_limits(
            metrics.auc,
            metrics.scatter,
            metrics.cases,
            metrics.squares,
            level,
            formula,
            self.clusters,
        )
        columns = {"n": n_pos + n_neg, "n_pos": n_pos, "n_neg": n_neg, "auc": self.auc}
        return columns | {"low": low, "high": high, "gini": 2 * self.auc - 1, "ks": metrics.ks}


def group_totals(rows: RankedRows, group: NDArray[np.intp]) -> GroupTotals:
    """The metrics of the groups of ranked rows, which are numbered from 0 without gaps."""
    return joined_totals(map_groups(_measure, rows, group))


def joined_totals(batches: Sequence[GroupTotals]) -> GroupTotals:
    """Those of consecutive groups."""
    return GroupTotals(*(np.concatenate(parts, axis=-1) for parts in zip(*batches, strict=True)))


def auc_limits(
    auc: Floats,
    scatter: Floats,
    cases: Floats,
    squares: Floats,
    level: float,
    formula: Formula,
    clusters: GroupClusters | None = None,
) -> tuple[Floats, Floats]:
    """The limits of each AUC that has two or more cases, or clusters, of each class; else NaN."""
    enough = (cases if clusters is None else clusters.counts).min(axis=0) > 1
    scatter, cases, squares = (pair.compress(enough, axis=1) for pair in (scatter, cases, squares))
    spread = Spread._make((auc[enough], delong_variance(scatter, cases), *(1 / squares)))
    limits = np.full((2, len(auc)), np.nan)
    if clusters is None:
        limits[:, enough] = formula_bounds(formula, spread, level)
    else:
        own = clusters.variance[enough], clusters.units[:, enough]
        limits[:, enough] = clustered_bounds(formula, spread, *own, level)
    return limits[0], limits[1]


def delong_variance(scatter: Floats, cases: Floats) -> Floats:
    """That of each AUC of independent cases, of which each class has two or more."""
    return np.sum(scatter * cases / (cases - 1), axis=0)  # type: ignore[no-any-return]


def reasons(cases: Floats) -> NDArray[np.object_]:
    """Why each curve has no AUC or no interval; empty where it has both."""
    n_pos, n_neg = cases
    return _REASONS.take(np.select([n_pos == 0, n_neg == 0, n_pos == 1, n_neg == 1], [3, 4, 1, 2]))


def undefined_notes(cases: Floats, noun: str, consequence: str = "") -> tuple[str, ...]:
    """How many curves have no AUC, and how many no interval."""
    fewest = cases.min(axis=0)
    notes = []
    if unscored := np.count_nonzero(fewest == 0):
        notes.append(f"No AUC{consequence}: {counted(unscored, noun)} with only one class.")
    if lone := np.count_nonzero(fewest == 1):
        notes.append(f"No interval: {counted(lone, noun)} with a single positive or negative.")
    return tuple(notes)


def _measure(segments: Segments) -> GroupTotals:
    curves = Curves(segments)
    sides = (curves.cases, curves.weight, curves.squares, curves.cubes)
    return GroupTotals(curves.auc, curves.ks(), curves.tied(), *sides, curves.scatter())
