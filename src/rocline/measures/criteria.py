"""What makes one operating point better than another.

Each criterion is a function of the four counts. It broadcasts over arrays of any shape, and its
`ratio` is exact when given Python integers.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, ClassVar, Literal, TypedDict

import numpy as np

from rocline.errors import InputError, option, refuse_unknown
from rocline.inputs.numbers import to_positive, to_rate
from rocline.inputs.typed import complement
from rocline.measures.confusion import class_scales
from rocline.phrasing import percent

Rule = Literal["youden", "closest", "f1", "fbeta", "cost"]
Convert = Callable[[float], Any]


class CutoffOptions(TypedDict, total=False):
    """The keywords that choose an operating point."""

    min_specificity: float | None
    max_fpr: float | None
    min_sensitivity: float | None
    min_precision: float | None
    beta: float | None
    cost_fp: float | None
    cost_fn: float | None
    prevalence: float | None


@dataclass(frozen=True, kw_only=True)
class Criterion:
    """Higher merit is better. `prevalence` replaces the observed one."""

    prevalence: float | None = None
    needs_prevalence: ClassVar[bool] = False

    @property
    def name(self) -> str:
        raise NotImplementedError

    def ratio(self, tp: Any, fp: Any, pos: Any, neg: Any, number: Convert) -> tuple[Any, Any]:
        """The merit as a numerator and a positive denominator; `number` converts parameters."""
        raise NotImplementedError

    def merit(self, tp: Any, fp: Any, pos: Any, neg: Any, slack: float = 0.0) -> Any:
        """The merit as floats, at most 1 in size; -inf where a limit is missed by over `slack`."""
        numerator, denominator = self.ratio(tp * 1.0, fp * 1.0, pos * 1.0, neg * 1.0, float)
        return numerator / denominator

    def objective(self, merit: float) -> float:
        """The metric that users know this criterion by."""
        return merit

    def _scales(self, pos: Any, neg: Any, number: Convert) -> tuple[Any, Any]:
        return class_scales(pos, neg, self.prevalence and number(self.prevalence))


@dataclass(frozen=True, kw_only=True)
class Youden(Criterion):
    @property
    def name(self) -> str:
        return "best Youden J"

    def ratio(self, tp: Any, fp: Any, pos: Any, neg: Any, number: Convert) -> tuple[Any, Any]:
        return tp * neg - fp * pos, pos * neg


@dataclass(frozen=True, kw_only=True)
class Closest(Criterion):
    @property
    def name(self) -> str:
        return "closest to (0, 1)"

    def ratio(self, tp: Any, fp: Any, pos: Any, neg: Any, number: Convert) -> tuple[Any, Any]:
        return -((fp * pos) ** 2) - ((pos - tp) * neg) ** 2, (pos * neg) ** 2

    def objective(self, merit: float) -> float:
        return float(abs(merit) ** 0.5)


@dataclass(frozen=True, kw_only=True)
class FBeta(Criterion):
    beta: float
    needs_prevalence: ClassVar[bool] = True

    @property
    def name(self) -> str:
        return f"best F{self.beta:g}"

    def ratio(self, tp: Any, fp: Any, pos: Any, neg: Any, number: Convert) -> tuple[Any, Any]:
        per_pos, per_neg = self._scales(pos, neg, number)
        square = number(self.beta) ** 2
        hit, found, alarm, base = _cleared(
            (1 + square) * per_pos, per_pos, per_neg, square * per_pos * pos
        )
        return hit * tp, found * tp + alarm * fp + base


@dataclass(frozen=True, kw_only=True)
class LeastCost(Criterion):
    cost_fp: float
    cost_fn: float
    needs_prevalence: ClassVar[bool] = True

    @property
    def name(self) -> str:
        return f"least expected cost ({self.cost_fp:g} a false alarm, {self.cost_fn:g} a miss)"

    def ratio(self, tp: Any, fp: Any, pos: Any, neg: Any, number: Convert) -> tuple[Any, Any]:
        per_pos, per_neg = self._scales(pos, neg, number)
        miss, alarm, worst = _cleared(
            number(self.cost_fn) * per_pos,
            number(self.cost_fp) * per_neg,
            number(max(self.cost_fp, self.cost_fn)) * (pos * per_pos + neg * per_neg),
        )
        return miss * (tp - pos) - alarm * fp, worst

    def objective(self, merit: float) -> float:
        return abs(merit) * max(self.cost_fp, self.cost_fn)


@dataclass(frozen=True, kw_only=True)
class Limited(Criterion):
    """The best of one rate among the points where other metrics reach their minimums."""

    min_specificity: float | None = None
    min_sensitivity: float | None = None
    min_precision: float | None = None

    @property
    def seeks_sensitivity(self) -> bool:
        return self.min_specificity is not None or self.min_sensitivity is None

    @property
    def limits(self) -> str:
        limits = {
            "specificity": self.min_specificity,
            "sensitivity": self.min_sensitivity,
            "precision": self.min_precision,
        }
        return " and ".join(
            f"{name} at least {percent(rate)}" for name, rate in limits.items() if rate is not None
        )

    @property
    def name(self) -> str:
        sought = "sensitivity" if self.seeks_sensitivity else "specificity"
        return f"best {sought} with {self.limits}"

    def ratio(self, tp: Any, fp: Any, pos: Any, neg: Any, number: Convert) -> tuple[Any, Any]:
        return (tp, pos) if self.seeks_sensitivity else (neg - fp, neg)

    def merit(self, tp: Any, fp: Any, pos: Any, neg: Any, slack: float = 0.0) -> Any:
        # A correctly rounded rate equals its limit exactly when the fraction does: 9/10 meets 0.9.
        def reaches(rate: Any, least: float, slack: float) -> Any:
            return rate >= (least - slack if least < 1 else least)

        allowed: Any = True
        if self.min_specificity is not None:
            allowed &= reaches((neg - fp) / neg, self.min_specificity, slack)
        if self.min_sensitivity is not None:
            allowed &= reaches(tp / pos, self.min_sensitivity, slack)
        if self.min_precision is not None:
            per_pos, per_neg = self._scales(pos, neg, float)
            with np.errstate(invalid="ignore"):
                precision = np.divide(tp * per_pos, tp * per_pos + fp * per_neg)
            rounding = slack if self.prevalence is None else max(slack, 1e-15)
            allowed &= reaches(precision, self.min_precision, rounding)
        return np.where(allowed, super().merit(tp, fp, pos, neg), -np.inf)


def to_criterion(
    rule: str | None = None,
    *,
    min_specificity: float | None = None,
    max_fpr: float | None = None,
    min_sensitivity: float | None = None,
    min_precision: float | None = None,
    beta: float | None = None,
    cost_fp: float | None = None,
    cost_fn: float | None = None,
    prevalence: float | None = None,
    **unknown: object,
) -> Criterion:
    """The one criterion that the options describe; Youden's if they name none."""
    refuse_unknown(unknown, CutoffOptions.__optional_keys__)
    if rule not in (None, "youden", "closest", "f1", "fbeta", "cost"):
        raise InputError(
            f"The cutoff rule {rule!r} is unknown. "
            "Use 'youden', 'closest', 'f1', 'fbeta' or 'cost'."
        )
    prevalence = to_prevalence(prevalence)
    given = {
        "min_specificity": least_specificity(min_specificity, max_fpr),
        "min_sensitivity": min_sensitivity,
        "min_precision": min_precision,
    }
    limits = {name: to_rate(rate, name) for name, rate in given.items() if rate is not None}
    asked: list[Criterion] = []
    if limits:
        asked.append(Limited(prevalence=prevalence, **limits))
    if rule in ("youden", "closest"):
        asked.append((Youden if rule == "youden" else Closest)(prevalence=prevalence))
    if rule == "f1":
        asked.append(FBeta(beta=1.0, prevalence=prevalence))
    if rule == "fbeta" or beta is not None:
        asked.append(FBeta(beta=_one_unless(beta, "beta"), prevalence=prevalence))
    if rule == "cost" or cost_fp is not None or cost_fn is not None:
        alarm, miss = _one_unless(cost_fp, "cost_fp"), _one_unless(cost_fn, "cost_fn")
        asked.append(LeastCost(cost_fp=alarm, cost_fn=miss, prevalence=prevalence))
    if len(set(asked)) > 1:
        raise InputError(
            f"Ask for one cutoff, not both the {asked[0].name} and the {asked[1].name}."
        )
    return asked[0] if asked else Youden(prevalence=prevalence)


def least_specificity(min_specificity: float | None, max_fpr: float | None) -> float | None:
    """The limit on the negatives, by either of its names."""
    if max_fpr is None:
        return min_specificity
    if min_specificity is not None:
        raise InputError(f"Give {option('min_specificity')} or {option('max_fpr')}, not both.")
    return complement(to_rate(max_fpr, "max_fpr"))


def to_prevalence(prevalence: float | None) -> float | None:
    """Check an optional prevalence."""
    return None if prevalence is None else to_rate(prevalence, "prevalence", ends=False)


def prevalence_needed(what: str) -> InputError:
    """The refusal of a metric that points alone cannot give."""
    return InputError(
        f"Points alone do not give {what}: that depends on how common positives are. "
        f"Add it, as in {option('prevalence', '0.1')}."
    )


def _one_unless(value: float | None, name: str) -> float:
    number = 1.0 if value is None else to_positive(value, name)
    if not 1e-50 <= number <= 1e50:
        raise InputError(f"{option(name, f'{number:g}')} is out of range: use 1e-50 to 1e50.")
    return number


def _cleared(*factors: Any) -> tuple[Any, ...]:
    """Exact factors as integers in the same proportions, which multiply far quicker."""
    if not any(isinstance(factor, Fraction) for factor in factors):
        return factors
    common = math.lcm(*(factor.denominator for factor in factors))
    return tuple(int(factor * common) for factor in factors)
