"""DeLong's variance of one AUC, from the counts table alone.

A case's placement is the share of the other class that it is ranked correctly against. The AUC
is the mean placement of either class, and its variance is that of the two means.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rocline.ranking.threads import map_blocks

# The square of a few units of rounding in a placement: anything smaller is zero.
ROUNDING_VARIANCE = 1e-30


class Spread(NamedTuple):
    """An AUC with all that its interval needs. Sizes are in independent cases of equal weight."""

    auc: float
    variance: float
    size_pos: float
    size_neg: float


@dataclass(frozen=True)
class Moments:
    """Of the other class's total above each case, with the cases' squared weights as mass."""

    mass: float = 0.0
    mean: float = 0.0
    scatter: float = 0.0

    @staticmethod
    def of(values: NDArray[np.float64], mass: NDArray[Any]) -> Moments:
        """Those of any values, which it overwrites."""
        total = float(mass.sum())
        if not total:
            return Moments()
        # einsum, unlike dot, starts no BLAS threads of its own.
        mean = float(np.einsum("i,i", mass, values)) / total
        values -= mean
        values *= values
        return Moments(total, mean, float(np.einsum("i,i", mass, values)))

    def __add__(self, other: Moments) -> Moments:
        if not self.mass or not other.mass:
            return self if self.mass else other
        mass, shift = self.mass + other.mass, other.mean - self.mean
        share = other.mass / mass
        scatter = self.scatter + other.scatter + shift * shift * self.mass * share
        return Moments(mass, self.mean + shift * share, scatter)

    def variance_about(self, centre: float, own_total: float, other_total: float) -> float:
        """The variance of the class's mean placement, before the n / (n - 1) correction."""
        offset = self.mean / other_total - centre
        scatter = self.scatter / other_total / other_total + self.mass * offset * offset
        return scatter / own_total / own_total


@dataclass(frozen=True)
class PlacementSums:
    """What a range of scores adds to the variance. Ranges combine with `+`, in any order."""

    positives: Moments = Moments()
    negatives: Moments = Moments()

    def __add__(self, other: PlacementSums) -> PlacementSums:
        return PlacementSums(self.positives + other.positives, self.negatives + other.negatives)

    def spread(
        self, auc: float, total_pos: float, total_neg: float, n_pos: int, n_neg: int
    ) -> Spread:
        """Finish the sums of all ranges. Totals are weights; each class has 2 or more cases."""
        of_positives = self.positives.variance_about(1 - auc, total_pos, total_neg)
        of_negatives = self.negatives.variance_about(auc, total_neg, total_pos)
        variance = of_positives * n_pos / (n_pos - 1) + of_negatives * n_neg / (n_neg - 1)
        return Spread(
            auc,
            above_rounding(variance),
            kish_size(total_pos, self.positives.mass),
            kish_size(total_neg, self.negatives.mass),
        )


def placement_sums(
    tp: NDArray[Any],
    fp: NDArray[Any],
    squares: tuple[NDArray[np.float64], NDArray[np.float64]] | None = None,
) -> PlacementSums:
    """The sums of a range of scores, given as in `Counts`.

    `tp` and `fp` start at the class totals of all stricter scores, which need not be 0.
    """

    def of_block(steps: slice) -> PlacementSums:
        points = slice(steps.start, steps.stop + 1)
        pos, neg = (np.asarray(totals[points], np.float64) for totals in (tp, fp))
        if squares is None:
            return PlacementSums(_moments(np.diff(pos), neg), _moments(np.diff(neg), pos))
        return PlacementSums(_moments(squares[0][steps], neg), _moments(squares[1][steps], pos))

    return sum(map_blocks(of_block, len(tp) - 1), PlacementSums())


def tied_cubes(tp: NDArray[Any], fp: NDArray[Any]) -> float:
    """The sum of the cubes of each step's share of the total: 1 if all scores are the same."""
    total = float(tp[-1] + fp[-1])
    if tp.dtype.kind == "i" and total == len(tp) - 1:
        return total**-2

    def of_block(steps: slice) -> float:
        points = slice(steps.start, steps.stop + 1)
        shares = np.diff(tp[points] + fp[points]) / total
        return float(np.einsum("i,i,i", shares, shares, shares))

    return sum(map_blocks(of_block, len(tp) - 1))


def printed_variance(step: float, n_cases: int) -> float:
    """What to add for a published rate's rounding to `step`; 0 if the rate tells the count.

    In a large study that error is fixed and does not average out, so its largest size is used.
    """
    return max(step * step - 1 / n_cases**2, 0.0) / 4


def above_rounding(variance: float) -> float:
    """The variance, or 0 if it is only rounding."""
    return variance if variance > ROUNDING_VARIANCE else 0.0


def kish_size(total: float, sum_of_squares: float) -> float:
    """How many cases of equal weight are as informative as these weighted ones."""
    return max(total / sum_of_squares * total, 1.0) if sum_of_squares else 1.0


def _moments(mass: NDArray[np.float64], other_totals: NDArray[np.float64]) -> Moments:
    doubled = Moments.of(other_totals[1:] + other_totals[:-1], mass)
    return Moments(doubled.mass, doubled.mean / 2, doubled.scatter / 4)
