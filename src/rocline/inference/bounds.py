"""Confidence limits of metrics that lie between 0 and 1, for one curve or a million.

The default treats the metric as a proportion among as many cases as its variance is worth, and
takes Wilson's score interval of that proportion.
"""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rocline.inference.estimate import Estimate
from rocline.inference.p_values import critical_z
from rocline.inference.variance import Spread
from rocline.methods import Method

Bounds = tuple[NDArray[np.float64], NDArray[np.float64]]

# How many misranked cases the worst-case variance counts for. Chosen by simulation.
_PRIOR_ERRORS = 1 / 3
_NEWCOMBE_STEPS = 30
_ENDLESS_DF = 1e30  # stands in for infinity, which would give NaN


class Share(NamedTuple):
    """A metric that is as precise as a proportion of `size` cases. Arrays hold several."""

    value: float
    variance: float
    size: float
    df: float = math.inf  # finite where the variance rests on few clusters

    def limit(self, z: Any) -> NDArray[np.float64]:
        """The limit `z` normal deviates above the value, or below it if `z` is negative."""
        return wilson_limit(self.value, self.size, widened(z, self.df))

    def z_against(self, null: Any) -> Any:
        """The normal deviate whose limit is `null`, with the sign of value - null."""
        t = (self.value - null) * np.sqrt(self.size / (null * (1 - null)))
        df = np.minimum(self.df, _ENDLESS_DF)
        return np.copysign(np.sqrt((df - 0.5) * np.log1p(t * t / df)), t)

    def estimate(self, level: float, method: Method, notes: tuple[str, ...] = ()) -> Estimate:
        z = critical_z(level)
        low, high = self.limit(np.array([-z, z])).tolist()
        return Estimate(self.value, low, high, math.sqrt(self.variance), level, method, notes)


def auc_share(spread: Spread) -> Share:
    """An AUC of independent cases, as a proportion."""
    size = effective_size(spread.auc, spread.variance, min(spread.size_pos, spread.size_neg))
    return Share(spread.auc, spread.variance, size)


def default_bounds(auc: Any, variance: Any, n_pos: Any, n_neg: Any, level: float) -> Bounds:
    """The default limits of many AUCs. Arguments broadcast, and NaN gives NaN limits."""
    z = critical_z(level)
    with np.errstate(divide="ignore", invalid="ignore"):
        size = effective_size(auc, variance, np.minimum(n_pos, n_neg, dtype=np.float64))
        return wilson_limit(auc, size, -z), wilson_limit(auc, size, z)


def effective_size(value: Any, variance: Any, cases: Any, units: Any = None) -> Any:
    """value (1 - value) / variance, drawn towards the worst case where errors are few.

    A variance estimated from a handful of errors is often far too small, and with none it is 0.
    The worst case is a plain proportion of the independent `units`: the cases, unless clustered.
    """
    prior = _PRIOR_ERRORS / cases
    return (value * (1 - value) + prior) / (variance + prior / (cases if units is None else units))


def wilson_limit(value: Any, size: Any, z: Any) -> NDArray[np.float64]:
    """The proportion from which `value` lies `z` standard errors away: above it if `z` > 0."""
    pull = z * z / size
    reach = np.copysign(np.sqrt(pull * (value * (1 - value) + pull / 4)), z)
    # As a shift, the limit is exactly the value where that is 0 or 1.
    limit = value + (pull * (0.5 - value) + reach) / (1 + pull)
    return np.minimum(np.maximum(limit, 0.0), 1.0)  # type: ignore[no-any-return]


def widened(z: Any, df: Any) -> Any:
    """Student's t for a normal deviate, by Wallace's formula, which errs on the wide side."""
    if np.isinf(df).all():
        return z
    df = np.minimum(df, _ENDLESS_DF)
    return np.copysign(np.sqrt(df * np.expm1(np.minimum(np.square(z) / (df - 0.5), 200))), z)


def wald_bounds(value: Any, variance: Any, level: float) -> Bounds:
    """The symmetric interval, cut off at 0 and 1."""
    reach = critical_z(level) * np.sqrt(variance)
    return np.maximum(value - reach, 0.0), np.minimum(value + reach, 1.0)


def logit_bounds(value: Any, variance: Any, level: float) -> Bounds:
    """The interval that is symmetric in the log odds. At 0 and 1 it is the value itself."""
    slope = np.where((value > 0) & (value < 1), value * (1 - value), np.inf)
    shrink = np.exp(-critical_z(level) * np.sqrt(variance) / slope)
    return value * shrink / (value * shrink + (1 - value)), value / (value + (1 - value) * shrink)


def newcombe_size(auc: Any, n_pos: float, n_neg: float) -> Any:
    """AUC (1 - AUC) over Hanley and McNeil's variance, made symmetric in the class sizes."""
    shared = (1 - auc) / (2 - auc) + auc / (1 + auc)
    return n_pos * n_neg / (1 + ((n_pos + n_neg) / 2 - 1) * shared)


def newcombe_bounds(auc: Any, n_pos: Any, n_neg: Any, level: float) -> Bounds:
    """Newcombe's score interval (his method 5)."""
    limits = np.array([auc, auc])
    z = critical_z(level) * np.array([-1, 1]).reshape(2, *[1] * np.ndim(auc))
    # The size changes by at most a third with the AUC, so each step gains about a digit.
    for _ in range(_NEWCOMBE_STEPS):
        limits = wilson_limit(auc, newcombe_size(limits, n_pos, n_neg), z)
    return limits[0], limits[1]
