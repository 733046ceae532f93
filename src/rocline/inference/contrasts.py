"""Differences between areas: pair by pair, and all at once."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rocline.inference.p_values import SMALLEST_P, chi_square_p, critical_z, holm, normal_p
from rocline.phrasing import cell, ci_title, p_text, span
from rocline.ranking.counts import ROUNDING
from rocline.results import OneLine

_LEAST_EIGENVALUE = 1e-10  # of a correlation matrix; below it, a contrast repeats the others
# Short of both, a 5% chi-square test errs up to about 7.5% of the time.
_MANY_CONTRASTS, _CROWDED = 4, 0.1


@dataclass(frozen=True, repr=False)
class Pair(OneLine):
    """`first` minus `second`. The interval and `p_value` are not adjusted for other pairs.

    What does not exist, because the difference has no variance, is None.
    """

    first: str
    second: str
    difference: float
    se: float
    level: float
    low: float | None = None
    high: float | None = None
    z: float | None = None
    p_value: float | None = None
    p_holm: float | None = None
    df: float | None = None  # where z is referred to Student's t
    notes: tuple[str, ...] = ()

    @property
    def sentence(self) -> str:
        ends = span(self.low, self.high) or "undefined"
        return (
            f"{self.first} - {self.second}: {cell(self.difference)} ({ci_title(self.level)} "
            f"{ends}), z {cell(self.z)}, p {p_text(self.p_value)}"
        )


class Omnibus(NamedTuple):
    """The test that all areas are equal."""

    statistic: float | None
    df: int
    p_value: float | None


def contrast(
    names: tuple[str, str],
    difference: float,
    variance: float,
    level: float,
    *,
    df: float | None = None,
    same_ranking: bool = False,
) -> Pair:
    """The Wald test and interval of one difference."""
    se = math.sqrt(variance)
    pair = Pair(*names, difference, se, level)
    both = f"{names[0]!r} and {names[1]!r}"
    if same_ranking:
        note = f"{both} rank the cases identically, so they cannot differ."
        return Pair(*names, 0.0, 0.0, level, 0.0, 0.0, 0.0, 1.0, notes=(note,))
    if not se:
        cause = f"The variance of the difference between {both} is zero, so"
        if abs(difference) > ROUNDING:
            return dataclasses.replace(pair, notes=(f"{cause} its test is undefined.",))
        note = f"{cause} it has no interval. The areas are equal here, but need not be on new data."
        return dataclasses.replace(pair, z=0.0, p_value=1.0, notes=(note,))
    z = difference / se
    if df is None:
        reach, p_value = critical_z(level) * se, float(normal_p(z))
    else:
        from scipy import special

        reach = -float(special.stdtrit(df, (1 - level) / 2)) * se
        p_value = max(2 * float(special.stdtr(df, -abs(z))), SMALLEST_P)
    low, high = max(difference - reach, -1.0), min(difference + reach, 1.0)
    return dataclasses.replace(pair, low=low, high=high, z=z, p_value=p_value, df=df)


def with_holm(pairs: Sequence[Pair]) -> tuple[Pair, ...]:
    """The pairs, with p-values adjusted for their number."""
    adjusted = holm([math.nan if pair.p_value is None else pair.p_value for pair in pairs])
    return tuple(
        pair if pair.p_value is None else dataclasses.replace(pair, p_holm=p_holm)
        for pair, p_holm in zip(pairs, adjusted.tolist(), strict=True)
    )


def omnibus(values: NDArray[np.float64], variances: NDArray[np.float64]) -> Omnibus:
    """The chi-square test, from the variance of each pair's difference.

    Areas that repeat others add no degree of freedom.
    """
    differences, own = values[1:] - values[0], variances[0, 1:]
    covariance = (own[:, None] + own - variances[1:, 1:]) / 2
    se = np.sqrt(np.where(own > 0, own, 1.0))
    spreads, axes = np.linalg.eigh(covariance / np.outer(se, se))
    deviates, varies = (differences / se) @ axes, spreads > _LEAST_EIGENVALUE
    df = int(np.count_nonzero(varies))
    if (np.abs(deviates[~varies]) > math.sqrt(_LEAST_EIGENVALUE) * 100).any():
        return Omnibus(None, df, None)
    statistic = float((deviates[varies] ** 2 / spreads[varies]).sum())
    return Omnibus(statistic, df, chi_square_p(statistic, df) if df else 1.0)


def for_few_cases(test: Omnibus, units: tuple[float, float]) -> tuple[Omnibus, tuple[str, ...]]:
    """Hotelling's F in place of chi-square, where that would reject far too often; and a note."""
    sizes = np.maximum(units, 2.0)
    freedom = welch_df(1 / sizes, sizes - 1) or 1.0
    if not test.statistic or test.df < _MANY_CONTRASTS or test.df**1.5 < _CROWDED * freedom:
        return test, ()
    crowded = "There are many curves for so few cases, so the test of all"
    if (spare := freedom - test.df + 1) < 1:
        return test._replace(p_value=None), (f"{crowded} has no p-value.",)
    from scipy import special

    p_value = float(special.fdtrc(test.df, spare, test.statistic * spare / (test.df * freedom)))
    note = f"{crowded} takes its p-value from Hotelling's F, not from chi-square."
    return test._replace(p_value=max(p_value, SMALLEST_P)), (note,)


def welch_df(variances: NDArray[np.float64], dfs: NDArray[np.float64]) -> float | None:
    """Satterthwaite's degrees of freedom of a sum of independent variances."""
    total = variances.sum()
    return float(1 / ((variances / total) ** 2 / dfs).sum()) if total else None


def welch_p(test: Omnibus, variances: NDArray[np.float64], dfs: NDArray[np.float64]) -> Omnibus:
    """Welch's small-sample p-value for independent areas. For two, it is that of their t test."""
    from scipy import special

    if not test.statistic:
        return test
    precision = 1 / np.maximum(variances, ROUNDING * variances[variances > 0].min())
    doubt = float(((1 - precision / precision.sum()) ** 2 / dfs).sum()) / (test.df * (test.df + 2))
    ratio = test.statistic / test.df / (1 + 2 * (test.df - 1) * doubt)
    p_value = float(special.fdtrc(test.df, 1 / (3 * doubt), ratio))
    return test._replace(p_value=max(p_value, SMALLEST_P))
