"""The interval of one area of one curve, by each method."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from rocline.errors import InputError, option
from rocline.inference import bounds
from rocline.inference.areas import Area, Auc
from rocline.inference.design import Design, at_rows, row_amounts
from rocline.inference.estimate import Estimate, to_level
from rocline.inference.influence import StepValues
from rocline.inference.p_values import critical_z, normal_tail
from rocline.inference.resampling import Bootstrap, Rng, refuse_unused, to_replicates
from rocline.phrasing import listed
from rocline.ranking.counts import ROUNDING

Method = Literal["wilson", "delong", "logit", "newcombe", "bootstrap", "bca"]

_METHODS = ("wilson", "delong", "logit", "newcombe", "bootstrap", "bca")
_FEW_IN_TAIL = 5


@dataclass(frozen=True, eq=False)
class Measured:
    """An area of a curve, which works out its variance once."""

    design: Design
    area: Area
    value: float

    @cached_property
    def _variances(self) -> tuple[float, float]:
        return self.area.variances(self.design, self.value)

    @property
    def variance(self) -> float:
        return self._variances[0]

    @property
    def share(self) -> bounds.Share:
        return self.design.share(self.value, *self._variances, self.area.informative)

    @property
    def variance_name(self) -> str:
        clustered = self.design.clustered_rows is not None
        if not isinstance(self.area, Auc):
            return f"the {'clustered ' * clustered}influence-function variance"
        return "Obuchowski's clustered DeLong variance" if clustered else bounds.DELONG

    def interval(
        self,
        level: float,
        method: Method | None = None,
        replicates: int | None = None,
        rng: Rng = None,
    ) -> Estimate:
        """The interval, in the units that users see."""
        level = to_level(level)
        if method is not None and method not in _METHODS:
            raise InputError(
                f"The method {method!r} is unknown. The methods are {listed(_METHODS)}."
            )
        if method in ("bootstrap", "bca"):
            estimate = self._resampled(level, method == "bca", to_replicates(replicates), rng)
        else:
            refuse_unused(replicates, rng)
            estimate = self._by_formula(level, method or "wilson")
        return estimate.rescaled(self.area.scale)

    def replicates(self, replicates: int, rng: Rng) -> tuple[NDArray[np.float64], Bootstrap]:
        """The area in each bootstrap replicate, and how they were drawn."""
        counts, area = self.design.counts, self.area
        bootstrap = Bootstrap(self.design, [counts], [area.corners(counts)])
        values = bootstrap.run(lambda batch: area.of_replicates(*batch.in_bag()), replicates, rng)
        return values, bootstrap

    def newcombe_sizes(self) -> tuple[int, int]:
        """The class sizes, if Newcombe's model of the variance applies."""
        design = self.design
        if not isinstance(self.area, Auc) or design.weighted or design.n_clusters != design.n_cases:
            raise InputError(
                "Newcombe's method holds only for the whole AUC of independent cases of equal "
                f"weight. Leave out {option('method')} to get one that holds here."
            )
        return design.n_cases

    def _by_formula(self, level: float, method: Method) -> Estimate:
        value, variance = self.value, self.variance
        if method == "wilson":
            return bounds.default_estimate(self.share, level, self.variance_name)
        if method == "newcombe":
            sizes = self.newcombe_sizes()
            se = math.sqrt(value * (1 - value) / bounds.newcombe_size(value, *sizes))
            limits = bounds.newcombe_bounds(value, *sizes, level)
            return Estimate(value, *limits, se, level, "Newcombe score")
        find, name = (
            (bounds.wald_bounds, "Wald") if method == "delong" else (bounds.logit_bounds, "logit")
        )
        name = f"{name} on {self.variance_name}"
        return self._noted(*find(value, variance, level), math.sqrt(variance), level, name)

    def _resampled(self, level: float, corrected: bool, replicates: int, rng: Rng) -> Estimate:
        values, bootstrap = self.replicates(replicates, rng)
        z = critical_z(level) * np.array([-1, 1])
        if corrected:
            z = _bca_deviates(z, values, self.value, self._acceleration())
        tails = normal_tail(-z)
        low, high = np.quantile(values, tails).tolist()
        name = bootstrap.name("BCa" if corrected else "percentile", replicates)
        few = min(tails[0], 1 - tails[1]) * replicates < _FEW_IN_TAIL
        doubt = f"Fewer than {_FEW_IN_TAIL} replicates lie beyond a limit: ask for more."
        notes = (doubt,) if few else ()
        return self._noted(low, high, float(values.std(ddof=1)), level, name, notes)

    def _acceleration(self) -> float:
        """A sixth of the skewness of the summed influence values."""
        terms, copies = _independent_terms(
            self.design, self.area.influence(self.design.counts, self.value)
        )
        variance = float((copies * terms**2).sum())
        return float((copies * terms**3).sum()) / (6 * variance**1.5) if self.variance else 0.0

    def _noted(
        self,
        low: float,
        high: float,
        se: float,
        level: float,
        name: str,
        notes: tuple[str, ...] = (),
    ) -> Estimate:
        if not self.variance:
            notes += (
                f"The standard error is zero by {self.variance_name}, so this interval claims a "
                "certainty that the data cannot give. The default method still has width.",
            )
        return Estimate(self.value, low, high, se, level, name, notes + self.design.notes)


def _independent_terms(
    design: Design, influence: StepValues
) -> tuple[NDArray[np.float64], NDArray[np.int64] | int]:
    """The influence of each case or cluster, and how many share it."""
    counts, rows = design.counts, design.counts.rows
    if rows is None:
        return np.concatenate(influence), np.r_[np.diff(counts.tp), np.diff(counts.fp)]
    values = at_rows(influence, rows)
    if rows.cluster is not None:
        return np.bincount(rows.cluster, values * row_amounts(rows)).astype(np.float64), 1
    weight = 1 if rows.weight is None else rows.weight
    return values * weight, 1 if rows.frequency is None else rows.frequency


def _bca_deviates(
    z: NDArray[np.float64], replicates: NDArray[np.float64], value: float, acceleration: float
) -> NDArray[np.float64]:
    # Replicates equal to the estimate count half, as small samples have many.
    below = ((replicates < value - ROUNDING).mean() + (replicates <= value + ROUNDING).mean()) / 2
    least = 0.5 / len(replicates)
    bias = NormalDist().inv_cdf(min(max(float(below), least), 1 - least))
    return bias + (bias + z) / np.maximum(1 - acceleration * (bias + z), ROUNDING)
