"""How the cases behind a curve were sampled, and what that makes them worth."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rocline.errors import InputError, option
from rocline.inference.bounds import Share, effective_size
from rocline.inference.influence import StepValues, class_totals, covariance
from rocline.inference.variance import above_rounding, kish_size
from rocline.phrasing import counted
from rocline.ranking.counts import Counts, RankedRows

_CLASSES = ("positive", "negative")
FEW_CLUSTERS = 30


@dataclass(frozen=True, eq=False)
class Design:
    """Cases that may carry sampling weights and may share clusters. Pairs list positives first."""

    counts: Counts
    n_cases: tuple[int, int]

    @property
    def weighted(self) -> bool:
        """Whether cases of one class differ in weight."""
        return not self.counts.exact and not all(map(_same, self.sizes, self.n_cases))

    @property
    def simple(self) -> bool:
        """Whether the cases of each class are independent and of equal weight."""
        return not self.weighted and self.n_clusters == self.n_cases

    @property
    def sampling(self) -> dict[str, bool]:
        """What the description of a method must mention."""
        return {"weighted": self.weighted, "clustered": self.clustered_rows is not None}

    @property
    def clustered_rows(self) -> RankedRows | None:
        rows = self.counts.rows
        return None if rows is None or rows.cluster is None else rows

    @cached_property
    def sizes(self) -> tuple[float, float]:
        """Kish's effective number of cases."""
        if self.counts.squares is None:
            return float(self.n_cases[0]), float(self.n_cases[1])
        pos, neg = (float(squares.sum()) for squares in self.counts.squares)
        return kish_size(self.counts.total_pos, pos), kish_size(self.counts.total_neg, neg)

    @cached_property
    def n_clusters(self) -> tuple[int, int]:
        """How many clusters hold each class; unclustered cases are their own."""
        if self.clustered_rows is None:
            return self.n_cases
        pos, neg = np.count_nonzero(self._cluster_totals, axis=1).tolist()
        return pos, neg

    @cached_property
    def units(self) -> tuple[float, float]:
        """Kish's effective number of clusters."""
        if self.clustered_rows is None:
            return self.sizes
        pos, neg = (kish_size(t.sum().item(), (t * t).sum().item()) for t in self._cluster_totals)
        return pos, neg

    @property
    def df(self) -> float:
        """The degrees of freedom of a variance: the effective cases, or clusters, less one."""
        if self.clustered_rows is None:
            return sum(self.sizes) - 1
        holds = self._cluster_totals > 0
        return max(min(sum(self.units), float(np.count_nonzero(holds.any(axis=0)))) - 1, 1.0)

    @property
    def notes(self) -> tuple[str, ...]:
        """A warning for the methods that take a clustered variance at face value."""
        fewest = min(self.n_clusters)
        if self.n_clusters == self.n_cases or fewest >= FEW_CLUSTERS:
            return ()
        return (
            f"One class comes from only {fewest} clusters. With fewer than {FEW_CLUSTERS}, this "
            "method's intervals and p-values run somewhat small.",
        )

    @cached_property
    def _cluster_totals(self) -> NDArray[np.float64]:
        rows = self.clustered_rows
        assert rows is not None
        assert rows.cluster is not None
        return class_totals(row_amounts(rows), rows.positive, rows.cluster)

    def variance(self, influence: StepValues, *, independent: bool = False) -> float:
        """The variance of a metric, from the influence of a unit of weight at each score."""
        rows = self.clustered_rows
        if rows is None or independent:
            variance = self.variance_from(influence, slice(0, len(influence[0])))
        else:
            values = at_rows(influence, rows)
            if rows.weight is not None:
                values *= rows.weight
            variance = covariance([values], rows.positive, rows.frequency, rows.cluster).item()
        return above_rounding(variance)

    def variance_from(self, influence: StepValues, steps: slice) -> float:
        """What the cases at some scores add to the variance, if they are independent."""
        counts, points = self.counts, slice(steps.start, steps.stop + 1)
        if counts.squares is None:
            squares = [np.diff(counts.tp[points]), np.diff(counts.fp[points])]
        else:
            squares = [own[steps] for own in counts.squares]
        return sum(
            float((mass * values * values).sum()) * size / (size - 1)
            for mass, values, size in zip(squares, influence, self.n_cases, strict=True)
        )

    def share(
        self,
        value: float,
        variance: float,
        independent_variance: float,
        informative: tuple[float, float] = (1.0, 1.0),
    ) -> Share:
        """An area as a proportion. `informative` is the part of each class that bears on it."""
        cases, units = (
            min(pos * informative[0], neg * informative[1]) for pos, neg in (self.sizes, self.units)
        )
        df = min(map(cluster_df, self.sizes, self.units))
        return to_share(value, variance, independent_variance, cases, units, df)


def to_design(counts: Counts, least: int = 2) -> Design:
    """The design of a curve that has `least` cases of each class, and 2 clusters."""
    if counts.refusal:
        raise InputError(counts.refusal)
    if counts.n_pos is None or counts.n_neg is None:
        raise InputError(
            "A curve from points has no cases, so its uncertainty is unknown. "
            f"Give its numbers of positives and negatives, as {option('n_pos')} and "
            f"{option('n_neg')}."
        )
    if not counts.exact and counts.squares is None:
        raise InputError(
            "This weighted curve did not keep its weights, so its uncertainty is unknown. "
            "Build it with rocline.roc."
        )
    design = Design(counts, (counts.n_pos, counts.n_neg))
    require_cases(design.n_cases, least)
    for name, n_cases, n_clusters in zip(_CLASSES, design.n_cases, design.n_clusters, strict=True):
        if n_clusters < min(n_cases, 2):
            raise InputError(
                f"An interval or test needs at least two clusters per class, but every {name} "
                "is in the same one."
            )
    return design


def require_cases(n_cases: tuple[int, int], least: int = 2) -> None:
    """Refuse a class that is too small to show its spread."""
    for name, count in zip(_CLASSES, n_cases, strict=True):
        if count < least:
            raise InputError(
                f"An interval or test needs at least two rows per class, but there is only "
                f"{counted(count, name)}."
            )


def to_share(
    value: float,
    variance: float,
    independent_variance: float,
    cases: float,
    units: float,
    df: float,
) -> Share:
    """A metric of `cases` in `units` clusters, whose variance would be smaller if independent."""
    worth = cases_worth(variance, independent_variance, cases, units)
    return Share(value, variance, effective_size(value, variance, worth.item(), units), df)


def cases_worth(variance: Any, independent_variance: Any, cases: Any, units: Any) -> Any:
    """The cases over the design effect. With no variation to judge by, a cluster is worth one."""
    larger = np.maximum(variance, independent_variance)
    return np.maximum(cases * (independent_variance / np.where(larger > 0, larger, 1.0)), units)


def cluster_df(cases: float, units: float) -> float:
    """Degrees of freedom for what a variance loses by resting on clusters instead of cases."""
    loss = 1 / max(units - 1, 1) - 1 / max(cases - 1, 1)
    return 1 / loss if loss > 0 and not _same(cases, units) else math.inf


def at_rows(values: StepValues, rows: RankedRows) -> NDArray[np.float64]:
    """The value for each row's class and score."""
    steps = rows.point - 1
    return np.where(rows.positive, values[0][steps], values[1][steps])


def row_amounts(rows: RankedRows) -> NDArray[np.float64]:
    """Each row's part of its class total."""
    amounts: NDArray[Any] = np.ones(len(rows.point)) if rows.weight is None else rows.weight
    return amounts if rows.frequency is None else amounts * rows.frequency


def _same(size: float, other: float) -> bool:
    return math.isclose(size, other, rel_tol=1e-9)
