"""Differences between areas: pair by pair, and all at once."""

from __future__ import annotations

import dataclasses
import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rocline.errors import InputError, option
from rocline.inference.estimate import to_level
from rocline.inference.p_values import (
    CLAIMS,
    SMALLEST_P,
    Alternative,
    chi_square_p,
    critical_z,
    holm,
    normal_p,
    sided_p,
    to_alternative,
)
from rocline.inputs.numbers import to_rate
from rocline.methods import Method
from rocline.phrasing import cell, ci_title, listed, p_text, span
from rocline.ranking.counts import ROUNDING
from rocline.results import OneLine

_LEAST_EIGENVALUE = 1e-10  # of a correlation matrix; below it, a contrast repeats the others


class Hypothesis(NamedTuple):
    """What a comparison asks. `classical` forgoes the guard for small samples."""

    level: float = 0.95
    alternative: Alternative = "two-sided"
    margin: float = 0.0
    reference: Any = None
    classical: bool = False

    @property
    def null(self) -> float:
        """The difference that is tested against."""
        return 0.0 - self.margin if self.alternative == "greater" else self.margin

    def places(self, names: Sequence[Any]) -> list[tuple[int, int]]:
        """The pairs to test: all of them, or each name against the reference."""
        if self.reference is None:
            return list(itertools.combinations(range(len(names)), 2))
        if self.reference not in names:
            raise InputError(
                f"{option('reference', repr(self.reference))} is none of {listed(names)}."
            )
        own = list(names).index(self.reference)
        return [(other, own) for other in range(len(names)) if other != own]


def to_hypothesis(
    level: float,
    alternative: str = "two-sided",
    margin: float | None = None,
    reference: Any = None,
    *,
    classical: bool = False,
) -> Hypothesis:
    """Check what a comparison asks."""
    side, size = to_alternative(alternative), 0.0 if margin is None else to_rate(margin, "margin")
    if size and side == "two-sided":
        raise InputError(
            f"{option('margin')} needs a one-sided test. To show that a score is no worse than "
            f"the reference, add {option('alternative', repr('greater'))}."
        )
    return Hypothesis(to_level(level), side, size, reference, classical)


@dataclass(frozen=True, repr=False)
class Pair(OneLine):
    """`first` minus `second`. The interval and `p_value` are not adjusted for other pairs.

    `p_value` tests the difference against `null`; the interval is always two-sided.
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
    alternative: Alternative = "two-sided"
    null: float = 0.0
    method: Method = dataclasses.field(kw_only=True)
    notes: tuple[str, ...] = ()

    @property
    def claim(self) -> str:
        """What a small p-value supports, if the test is one-sided."""
        claim = f"p is one-sided, and tests that the difference {CLAIMS[self.alternative]}"
        return f"{claim} {self.null:g}." * (self.alternative != "two-sided")

    @property
    def sentence(self) -> str:
        ends = span(self.low, self.high) or "undefined"
        claim = f" that it {CLAIMS[self.alternative]} {self.null:g}"
        z = "" if self.z is None else f"z {cell(self.z)}, "
        return (
            f"{self.first} - {self.second}: {cell(self.difference)} ({ci_title(self.level)} "
            f"{ends}), {z}p {p_text(self.p_value)}{claim * (self.alternative != 'two-sided')}"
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
    hypothesis: Hypothesis,
    method: Method,
    *,
    df: float | None = None,
    same_ranking: bool = False,
) -> Pair:
    """The Wald test and interval of one difference."""
    se, level, side, null = math.sqrt(variance), *hypothesis[:2], hypothesis.null
    pair = Pair(*names, difference, se, level, alternative=side, null=null, method=method)
    both = f"{names[0]!r} and {names[1]!r}"
    if same_ranking and not null:
        note = f"{both} rank the cases identically, so they cannot differ."
        return dataclasses.replace(
            pair, difference=0.0, low=0.0, high=0.0, z=0.0, p_value=1.0, notes=(note,)
        )
    if not se:
        cause = f"The variance of the difference between {both} is zero, so"
        if null or abs(difference) > ROUNDING:
            return dataclasses.replace(pair, notes=(f"{cause} its test is undefined.",))
        note = f"{cause} it has no interval. The areas are equal here, but need not be on new data."
        return dataclasses.replace(pair, z=0.0, p_value=1.0, notes=(note,))
    z = (difference - null) / se
    if df is None:
        reach, p_value = critical_z(level) * se, float(normal_p(z, side))
    else:
        from scipy import special

        reach = -float(special.stdtrit(df, (1 - level) / 2)) * se
        p_value = sided_p(float(special.stdtr(df, -z)), float(special.stdtr(df, z)), side).item()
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
