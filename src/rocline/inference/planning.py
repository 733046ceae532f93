"""What a planned study can expect of its test and its interval."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, special

from rocline.inference import literature
from rocline.inference.bounds import default_bounds
from rocline.inference.contrasts import Hypothesis, Pair
from rocline.inference.differences import Compared, Joint, differences
from rocline.inference.p_values import Alternative, critical_z
from rocline.inference.variance import ROUNDING_VARIANCE, Spread
from rocline.methods import Method

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(32)
EDGE = 1e-9  # how near 0 and 1 an AUC is sought


@dataclass(frozen=True, kw_only=True)
class StudyModel:
    """A model of the data and a test. Each method takes the true AUC and the class sizes."""

    method: ClassVar[Method]
    null: float
    alpha: float
    alternative: Alternative

    @property
    def no_effect(self) -> float:
        """The AUC under the null hypothesis."""
        return self.null

    def variance(self, auc: float, n_pos: int, n_neg: int) -> float:
        raise NotImplementedError

    def power(self, auc: float, n_pos: int, n_neg: int) -> float:
        effect = (auc - self.no_effect) / math.sqrt(self.variance(auc, n_pos, n_neg))
        return sum(float(special.ndtr(side * effect - self._z)) for side in self._sides)

    def width(self, auc: float, n_pos: int, n_neg: int) -> float:
        """Of the two-sided interval at level 1 - alpha."""
        return 2 * critical_z(1 - self.alpha) * math.sqrt(self.variance(auc, n_pos, n_neg))

    @property
    def _sides(self) -> tuple[int, ...]:
        return {"two-sided": (1, -1), "greater": (1,), "less": (-1,)}[self.alternative]

    @property
    def _z(self) -> float:
        return -float(special.ndtri(self.alpha / len(self._sides)))


@dataclass(frozen=True, kw_only=True)
class OneCurve(StudyModel):
    """The default test and interval of an AUC."""

    method = Method(
        "binormal variance, for the default test and interval",
        "the exact variance of an empirical AUC under normal scores, with a beta distribution for "
        "the estimate",
        published=False,
    )
    spread: float

    def variance(self, auc: float, n_pos: int, n_neg: int) -> float:
        return binormal_covariance(auc, auc, 1.0, self.spread, n_pos, n_neg)

    def power(self, auc: float, n_pos: int, n_neg: int) -> float:
        # A beta distribution has the skew of an estimate that cannot pass 1.
        size = auc * (1 - auc) / self.variance(auc, n_pos, n_neg) - 1

        def rejects(side: int) -> float:
            def clearance(seen: float) -> float:
                if self.null == 0.5:  # the Mann-Whitney test
                    se = math.sqrt((n_pos + n_neg + 1) / 12 / n_pos / n_neg)
                    return side * (seen - 0.5) - 0.5 / n_pos / n_neg - self._z * se
                variance = self.variance(seen, n_pos, n_neg)
                low, high = default_bounds(seen, variance, n_pos, n_neg, level)
                return float(low - self.null if side > 0 else self.null - high)

            extreme = 1 - EDGE if side > 0 else EDGE
            if clearance(extreme) <= 0:
                return 0.0
            critical = optimize.brentq(clearance, self.null, extreme)
            tail = special.betaincc if side > 0 else special.betainc
            return float(tail(auc * size, (1 - auc) * size, critical))

        level = 1 - 2 * self.alpha / len(self._sides)
        return sum(map(rejects, self._sides))

    def width(self, auc: float, n_pos: int, n_neg: int) -> float:
        variance = self.variance(auc, n_pos, n_neg)
        low, high = default_bounds(auc, variance, n_pos, n_neg, 1 - self.alpha)
        return float(high - low)


@dataclass(frozen=True, kw_only=True)
class Obuchowski(StudyModel):
    """The formula that most protocols cite, with its published rounded constants."""

    method = Method(
        "Obuchowski's formula",
        "the formula in Obuchowski, Lieber and Wians (2004)",
        literature.OBUCHOWSKI_2004,
    )

    def variance(self, auc: float, n_pos: int, n_neg: int) -> float:
        square = (1.414 * float(special.ndtri(auc))) ** 2
        return 0.0099 * math.exp(-square / 2) * ((5 * square + 8) / n_pos + (square + 8) / n_neg)

    def power(self, auc: float, n_pos: int, n_neg: int) -> float:
        null_se, se = (math.sqrt(self.variance(a, n_pos, n_neg)) for a in (self.null, auc))
        effect = max(side * (auc - self.null) for side in self._sides)
        return float(special.ndtr((effect - self._z * null_se) / se))


@dataclass(frozen=True, kw_only=True)
class Difference(StudyModel):
    """The default test of AUC - `versus`, guarded where a study that goes as expected would be."""

    versus: float

    @property
    def no_effect(self) -> float:
        return self.versus + self.null

    def covariance(self, auc: float, n_pos: int, n_neg: int) -> Joint:
        """Of the two AUCs."""
        raise NotImplementedError

    def variance(self, auc: float, n_pos: int, n_neg: int) -> float:
        return self.covariance(auc, n_pos, n_neg).difference_variances.item(0, 1)

    def power(self, auc: float, n_pos: int, n_neg: int) -> float:
        pair = self._pair(auc, n_pos, n_neg, 1 - 2 * self.alpha / len(self._sides))
        leads = {1: (pair.low or 0.0) - self.null, -1: self.null - (pair.high or 0.0)}
        return sum(float(special.ndtr(leads[side] / pair.se)) for side in self._sides)

    def width(self, auc: float, n_pos: int, n_neg: int) -> float:
        pair = self._pair(auc, n_pos, n_neg, 1 - self.alpha)
        return (pair.high or 0.0) - (pair.low or 0.0)

    def _pair(self, auc: float, n_pos: int, n_neg: int, level: float) -> Pair:
        joint = self.covariance(auc, n_pos, n_neg)
        areas = {
            str(place): Compared.of(
                Spread(value, joint.covariance.item(place, place), n_pos, n_neg)
            )
            for place, value in enumerate((auc, self.versus))
        }
        return differences(areas, joint, Hypothesis(level, margin=abs(self.null))).pairs[0]

    def _joint(self, first: float, second: float, shared: float, paired: bool = True) -> Joint:
        apart = max(first + second - 2 * shared, ROUNDING_VARIANCE) * (1 - np.eye(2))
        return Joint(np.array([[first, shared], [shared, second]]), apart, self.method, paired)


@dataclass(frozen=True, kw_only=True)
class TwoCurves(Difference):
    """Two binormal curves. Unpaired ones have no `correlation`."""

    method = Method(
        "binormal variance, for the default test",
        "the exact variance of a difference of empirical AUCs under normal scores",
        published=False,
    )
    correlation: float | None
    spread: float

    def covariance(self, auc: float, n_pos: int, n_neg: int) -> Joint:
        terms = (
            (auc, auc, 1.0),
            (self.versus, self.versus, 1.0),
            (auc, self.versus, self.correlation or 0.0),
        )
        first, second, shared = (binormal_covariance(*t, self.spread, n_pos, n_neg) for t in terms)
        return self._joint(first, second, shared, self.correlation is not None)


@dataclass(frozen=True, kw_only=True)
class LikePilot(Difference):
    """A study that is a pilot scaled up."""

    method = Method(
        "the pilot's variance, for the paired test",
        "scaling the pilot's variance of the difference (DeLong et al., 1988) to the planned size",
        literature.DELONG,
    )
    covariance_of_one: NDArray[np.float64]  # the pilot's covariance times its positives

    def covariance(self, auc: float, n_pos: int, n_neg: int) -> Joint:
        (first, shared), (_, second) = (self.covariance_of_one / n_pos).tolist()
        return self._joint(first, second, shared)


def binormal_covariance(
    first: float, second: float, correlation: float, spread: float, n_pos: int, n_neg: int
) -> float:
    """The exact covariance of two empirical AUCs whose scores are jointly normal in each class.

    `spread` is the positives' standard deviation over the negatives'.
    """
    h, k = float(special.ndtri(first)), float(special.ndtri(second))

    def of_wins(shared: float) -> float:
        """For two pairs of cases whose score differences share this part of their variance."""
        top = math.asin(correlation * shared)
        angle = top * (_NODES + 1) / 2
        exponent = ((h - k) ** 2 / np.cos(angle) ** 2 + 2 * h * k / (1 + np.sin(angle))) / 2
        return float(_WEIGHTS @ np.exp(-exponent)) * top / (4 * math.pi)

    of_positive = spread**2 / (1 + spread**2)
    same_pair, same_pos, same_neg = map(of_wins, (1.0, of_positive, 1 - of_positive))
    return (same_pair + (n_neg - 1) * same_pos + (n_pos - 1) * same_neg) / n_pos / n_neg
