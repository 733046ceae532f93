"""The interval of one area of one curve, by each method."""

from __future__ import annotations

import dataclasses
from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist
from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray

from rocline.errors import InputError
from rocline.inference import bounds, formulas, literature
from rocline.inference.areas import Area, Auc, PartialArea
from rocline.inference.design import Design, at_rows, row_amounts
from rocline.inference.differences import Compared
from rocline.inference.estimate import Estimate, to_level
from rocline.inference.formulas import Formula
from rocline.inference.influence import StepValues
from rocline.inference.p_values import critical_z, normal_tail
from rocline.inference.resampling import Bootstrap, Rng, refuse_unused, to_replicates
from rocline.inference.variance import Spread, above_rounding, tied_cubes
from rocline.methods import Method
from rocline.phrasing import listed
from rocline.ranking.counts import ROUNDING

IntervalMethod = Literal[Formula, "bootstrap", "bca"]

_METHODS = get_args(IntervalMethod)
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

    @cached_property
    def tied(self) -> float:
        """The sum of the cubes of each distinct score's share of the cases."""
        counts, (n_pos, n_neg) = self.design.counts, self.design.n_cases
        if counts.exact:
            return tied_cubes(counts.tp, counts.fp)
        return tied_cubes(counts.tpr * n_pos, counts.fpr * n_neg)

    @property
    def compared(self) -> Compared:
        return self._compared(self.share)

    def compared_given(self, variance: float) -> Compared:
        """`compared`, where the rows' influence has given the variance already."""
        if self.design.clustered_rows is not None or not isinstance(self.area, Auc):
            return self.compared
        variance = above_rounding(variance)
        return self._compared(self.design.share(self.value, variance, variance))

    def _compared(self, share: bounds.Share) -> Compared:
        design, (of_pos, of_neg) = self.design, self.area.informative
        units = design.units[0] * of_pos, design.units[1] * of_neg
        plain = design.simple and isinstance(self.area, Auc)
        return Compared(share, units, design.df, self.tied, plain)

    @property
    def variance_method(self) -> Method:
        """How `variance` is found."""
        return formulas.variance_method(auc=isinstance(self.area, Auc), **self.design.sampling)

    def method(self, formula: Formula) -> Method:
        """How the interval of that formula is found. One that does not hold here is refused."""
        design, whole = self.design, isinstance(self.area, Auc)
        formulas.to_formula(formula, not whole or not design.simple)
        kind = {"partial": isinstance(self.area, PartialArea), "auc": whole}
        return formulas.formula_method(formula, **kind, **design.sampling)

    def interval(
        self,
        level: float,
        method: IntervalMethod | None = None,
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

    def _by_formula(self, level: float, formula: Formula) -> Estimate:
        method, design = self.method(formula), self.design
        if formula == "wilson":
            notes = (formulas.zero_variance_note(formula),) * (not self.variance)
            found = self.share.estimate(level, method, notes)
            lowered = self.value - self.area.flattery(self.value, design.units[0])
            low = self.share._replace(value=lowered).limit(-critical_z(level))
            return dataclasses.replace(found, low=float(low))
        spread = Spread(self.value, self.variance, *design.sizes)
        return formulas.formula_estimate(formula, spread, level, method, design.notes)

    def _resampled(self, level: float, corrected: bool, replicates: int, rng: Rng) -> Estimate:
        values, bootstrap = self.replicates(replicates, rng)
        z = critical_z(level) * np.array([-1, 1])
        if corrected:
            z = _bca_deviates(z, values, self.value, self._acceleration())
        tails = normal_tail(-z)
        low, high = np.quantile(values, tails).clip(0, 1).tolist()  # sums of weights round
        kind = "BCa" if corrected else "percentile"
        drawn = bootstrap.method(kind, replicates)
        how = "Efron's (1987) bias-corrected and accelerated limits" if corrected else "percentiles"
        cited = (*[literature.EFRON_1987] * corrected, *drawn.references)
        method = Method(drawn, f"{how} of {drawn.wording}", *cited)
        few = min(tails[0], 1 - tails[1]) * replicates < _FEW_IN_TAIL
        doubt = f"Fewer than {_FEW_IN_TAIL} replicates lie beyond a limit: ask for more."
        notes = (doubt,) * bool(few) + (formulas.zero_variance_note("delong"),) * (
            not self.variance
        )
        se = float(values.std(ddof=1))
        return Estimate(self.value, low, high, se, level, method, notes + self.design.notes)

    def _acceleration(self) -> float:
        """A sixth of the skewness of the summed influence values."""
        terms, copies = _independent_terms(
            self.design, self.area.influence(self.design.counts, self.value)
        )
        variance = float((copies * terms**2).sum())
        return float((copies * terms**3).sum()) / (6 * variance**1.5) if self.variance else 0.0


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
