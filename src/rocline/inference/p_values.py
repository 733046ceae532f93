"""Tail areas and p-values. SciPy has them too, but importing it would slow every start."""

from __future__ import annotations

import math
import sys
from statistics import NormalDist
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from rocline.errors import InputError

Alternative = Literal["two-sided", "greater", "less"]
CLAIMS = {"two-sided": "differs from", "greater": "is above", "less": "is below"}

# A p-value too small for a float is reported as this upper bound, never as 0.
SMALLEST_P = sys.float_info.min


def to_alternative(alternative: str) -> Alternative:
    """Check the name of an alternative hypothesis."""
    known: tuple[Alternative, ...] = ("two-sided", "greater", "less")
    for name in known:
        if alternative == name:
            return name
    raise InputError(
        f"The alternative {alternative!r} is unknown. Use 'two-sided', 'greater' or 'less'."
    )


def critical_z(level: float) -> float:
    """The normal quantile of a two-sided interval: 1.96 for 0.95."""
    return -NormalDist().inv_cdf((1 - level) / 2)


def normal_tail(z: Any) -> NDArray[np.float64]:
    """P(Z > z) for a number or an array, accurate far into the tail. NaN stays NaN."""
    scaled = np.asarray(z, np.float64) / math.sqrt(2)
    doubled = np.fromiter(map(math.erfc, scaled.ravel().tolist()), np.float64, scaled.size)
    return (doubled / 2).reshape(scaled.shape)


def normal_p(z: Any, alternative: Alternative = "two-sided") -> NDArray[np.float64]:
    """The p-values of z statistics."""
    if alternative == "two-sided":
        return np.maximum(2 * normal_tail(np.abs(z)), SMALLEST_P)
    return np.maximum(normal_tail(z if alternative == "greater" else np.negative(z)), SMALLEST_P)


def sided_p(above: Any, below: Any, alternative: Alternative) -> NDArray[np.float64]:
    """P-values from the chances of a result as high, and as low. Two sides double the smaller."""
    tails = {"greater": above, "less": below, "two-sided": 2 * np.minimum(above, below)}
    return np.asarray(np.clip(tails[alternative], SMALLEST_P, 1.0))


def chi_square_p(statistic: float, df: int) -> float:
    """P(chi-square > statistic), by the finite series for whole degrees of freedom."""
    half = statistic / 2
    if half <= 0:
        return 1.0
    powers = np.arange(df // 2) + df % 2 / 2
    log_gammas = np.fromiter(map(math.lgamma, (powers + 1).tolist()), np.float64, len(powers))
    with np.errstate(under="ignore"):
        series = float(np.exp(powers * math.log(half) - half - log_gammas).sum())
    return min(max(series + df % 2 * math.erfc(math.sqrt(half)), SMALLEST_P), 1.0)


def holm(p_values: Any) -> NDArray[np.float64]:
    """Holm's step-down adjustment. A NaN stays NaN and does not count as a test."""
    raw = np.asarray(p_values, np.float64)
    n_tests = np.count_nonzero(~np.isnan(raw))
    rising = np.argsort(raw)[:n_tests]
    adjusted = np.full(len(raw), np.nan)
    adjusted[rising] = np.maximum.accumulate(raw[rising] * np.arange(n_tests, 0, -1))
    return adjusted.clip(max=1.0)


def p_notes(*p_values: float | None) -> tuple[str, ...]:
    """A note if one of the p-values is only a bound."""
    bound = f"A p-value of {SMALLEST_P:.1e} is an upper bound: floats go no lower."
    return (bound,) if SMALLEST_P in p_values else ()
