"""The default tests of differences between areas: classical where that holds, guarded elsewhere.

The classical z test errs too often when a class is small, when an area is near 1, and when nearly
all scores tie: the variance then rests on a few cases, and is smallest just when they mislead.
"""

from __future__ import annotations

import dataclasses
import itertools
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rocline.inference import contrasts, literature
from rocline.inference.bounds import Share, auc_share
from rocline.inference.contrasts import Hypothesis, Omnibus, Pair
from rocline.inference.p_values import SMALLEST_P, chi_square_p, critical_z, normal_p
from rocline.inference.two_shares import difference_limit, furthest
from rocline.inference.variance import ROUNDING_VARIANCE, Spread
from rocline.methods import Method

Matrix = NDArray[np.float64]

# Where the classical test holds its level. All were chosen by simulation.
_LEAST_FREEDOM, _LEAST_FREEDOM_OF_OTHERS = 36, 100
_LEAST_ERRORS = 8  # degrees of freedom times the area's distance from 0 or 1
_NEARLY_BALANCED = 1.5  # paired classes this near in size need half as many errors
_BALANCED = 1.25  # and these need only one of the next two
_LEAST_ERRORS_OF_EITHER = 1.25
_LEAST_CORRELATION, _LEAST_CASES = 0.3, 5  # whatever the degrees of freedom
_MOST_UNSEEN = 0.1  # of the variance
_MOST_Z = 38.0
_HALVINGS = 14


class Compared(NamedTuple):
    """All that a comparison needs of one area. `units` are each class's independent cases."""

    share: Share
    units: tuple[float, float]
    df: float  # the effective cases or clusters, less one
    tied: float = 0.0  # the sum of the cubes of each distinct score's share of the cases
    plain: bool = True  # a whole AUC of independent cases of equal weight

    @staticmethod
    def of(spread: Spread, tied: float = 0.0) -> Compared:
        """An AUC of independent cases."""
        units = spread.size_pos, spread.size_neg
        return Compared(auc_share(spread), units, sum(units) - 1, tied)

    @property
    def freedom(self) -> float:
        """Satterthwaite's degrees of freedom, if both classes vary alike."""
        pos, neg = (max(size, 2.0) for size in self.units)
        parts = 1 / pos / pos / (pos - 1) + 1 / neg / neg / (neg - 1)
        return min((1 / pos + 1 / neg) ** 2 / parts, self.df)

    @property
    def unseen(self) -> float:
        """The variance that one more case would add by leaving a score that nearly all share."""
        return self.tied / 4 / max(min(self.units), 1.0) ** 2


class Joint(NamedTuple):
    """How several areas vary together, as shares of their greatest value, and how that is known."""

    covariance: Matrix
    difference_variances: Matrix
    method: Method
    paired: bool = True


class Differences(NamedTuple):
    """The tests of the pairs, and of all areas at once."""

    pairs: tuple[Pair, ...]
    test: Omnibus
    method: Method
    notes: tuple[str, ...]


def differences(
    areas: Mapping[str, Compared],
    joint: Joint,
    hypothesis: Hypothesis,
    scale: float = 1.0,
    same_ranking: Callable[[int, int], bool] = lambda first, second: False,
) -> Differences:
    """Test the pairs that `hypothesis` asks for. Users see the areas multiplied by `scale`."""
    names, each = list(areas), list(areas.values())
    values, own = np.array([area.share.value for area in each]), joint.covariance.diagonal()
    variances, dfs = joint.difference_variances, np.array([area.df for area in each])
    places = hypothesis.places(names)
    classical = _classical_method(joint)
    pairs = [
        contrasts.contrast(
            (names[i], names[j]),
            float(values[i] * scale - values[j] * scale),
            float(variances[i, j] * scale**2),
            hypothesis,
            classical,
            df=None if joint.paired else contrasts.welch_df(own[[i, j]], dfs[[i, j]]),
            same_ranking=not variances[i, j] and same_ranking(i, j),
        )
        for i, j in places
    ]
    test = contrasts.omnibus(values, variances)
    test = test if joint.paired else contrasts.welch_p(test, own, dfs)
    method = classical
    notes: tuple[str, ...] = ()
    if not hypothesis.classical:
        guard, guarded = _Guard(each, joint), _guarded_method(joint, classical)
        doubtful = np.flatnonzero(guard.needed(hypothesis, *np.transpose(places)))
        if len(doubtful):
            first, second = np.transpose(places)[:, doubtful]
            found = guard.pairs(first, second, hypothesis, scale)
            for place, (low, high, z, p) in zip(doubtful, found.T.tolist(), strict=True):
                changes = {"low": low, "high": high, "z": z, "p_value": p, "df": None}
                pairs[place] = dataclasses.replace(
                    pairs[place], method=guarded, notes=(), **changes
                )
            method = guarded
        if len(each) > 2 and test.statistic and guard.needed_by_all(test.df):
            test, notes = guard.test_of_all(test)
            method = guarded
    if len(each) == 2:
        test = test._replace(p_value=pairs[0].p_value)
    return Differences(contrasts.with_holm(pairs), test, method, notes)


class _Guard:
    """The guarded tests, of many pairs at once. `first` and `second` are arrays of places."""

    def __init__(self, areas: Sequence[Compared], joint: Joint) -> None:
        self._joint = joint
        self._shares = np.array([area.share for area in areas]).T
        self._units = np.array([area.units for area in areas])
        self._freedom = np.array([area.freedom for area in areas])
        self._unseen = np.array([area.unseen for area in areas])
        self._plain = np.array([area.plain for area in areas])
        self._all_pairs = np.transpose(list(itertools.combinations(range(len(areas)), 2)))

    def needed(self, hypothesis: Hypothesis, first: Any, second: Any) -> Any:
        """Which pairs the classical test cannot be trusted with."""
        both, variance = np.array([first, second]), self._joint.difference_variances[first, second]
        freedom, value, units = self._freedom[both], self._shares[0][both], self._units[both]
        plain = self._plain[both].all(axis=0)
        many = freedom.min(axis=0) >= np.where(plain, _LEAST_FREEDOM, _LEAST_FREEDOM_OF_OTHERS)
        errors, fewest = freedom * np.minimum(value, 1 - value), units.min(axis=(0, 2))
        holds = many & (errors.min(axis=0) >= _LEAST_ERRORS)
        seen = self._unseen[both].max(axis=0) <= _MOST_UNSEEN * variance
        if hypothesis.margin:
            return ~(holds & seen)
        # Equal areas of balanced classes are skewed alike, which cancels in their difference.
        ratio = np.where(plain, units.max(axis=(0, 2)) / fewest, np.inf)
        if self._joint.paired:
            holds |= many & (ratio <= _NEARLY_BALANCED) & (2 * errors.min(axis=0) >= _LEAST_ERRORS)
        alike = (self._correlation(first, second) >= _LEAST_CORRELATION) & (fewest >= _LEAST_CASES)
        enough = many & (errors.max(axis=0) >= _LEAST_ERRORS_OF_EITHER)
        holds |= (ratio <= _BALANCED) & (alike | enough)
        return (variance > 0) & ~(holds & seen)

    def needed_by_all(self, df: int) -> bool:
        crowded = self._freedom.min() < 20 + 11 * df**1.5
        doubtful = self.needed(Hypothesis(), *self._all_pairs).any()
        return bool((crowded and self._joint.paired) or doubtful)

    def pairs(self, first: Any, second: Any, hypothesis: Hypothesis, scale: float) -> Matrix:
        """Rows of lower limits, upper limits, normal deviates and p-values."""
        z = critical_z(hypothesis.level)
        low, high = (self._limit(first, second, side * z) * scale for side in (-1, 1))
        deviate = self._deviate(first, second, hypothesis.null / scale)
        return np.array([low, high, deviate, normal_p(deviate, hypothesis.alternative)])

    def test_of_all(self, test: Omnibus) -> tuple[Omnibus, tuple[str, ...]]:
        from scipy import special

        if not self._joint.paired:
            shares, df = Share(*self._shares), len(self._units) - 1
            common = np.average(shares.value, weights=shares.size)
            statistic = float((shares.z_against(common) ** 2).sum())
            test = Omnibus(statistic, df, chi_square_p(statistic, df))
        else:
            freedom = self._freedom.min()
            if (spare := freedom - test.df + 1) < 1:
                note = "There are too many curves for so few cases: the test of all has no p-value."
                return test._replace(p_value=None), (note,)
            ratio = test.statistic * spare / (test.df * freedom)
            test = test._replace(p_value=float(special.fdtrc(test.df, spare, ratio)))
        first, second = self._all_pairs
        varies = self._joint.difference_variances[first, second] > 0
        least = float(normal_p(np.abs(self._deviate(first[varies], second[varies], 0.0)).max()))
        return test._replace(p_value=max(test.p_value or 0.0, least)), ()

    def _limit(self, first: Any, second: Any, z: float) -> Any:
        gap = self._shares[0][first] - self._shares[0][second]
        reach = np.abs(self._hybrid(first, second)(z) - gap)
        if self._joint.paired:
            from scipy import special

            t = -special.stdtrit(self._freedom[first], special.ndtr(-abs(z)))
            reach = np.maximum(reach, t * self._student_se(first, second))
        return np.clip(gap + np.sign(z) * reach, -1.0, 1.0)

    def _deviate(self, first: Any, second: Any, null: float) -> Any:
        """The normal deviate whose limit is `null`, with the sign of the difference from it."""
        lead = self._shares[0][first] - self._shares[0][second] - null
        side, limit, most = np.sign(lead), self._hybrid(first, second), np.full(len(lead), _MOST_Z)
        if self._joint.paired:
            from scipy import special

            t = np.abs(lead) / self._student_se(first, second)
            most = -special.ndtri(np.maximum(special.stdtr(self._freedom[first], -t), SMALLEST_P))

        def clearance(z: Any) -> Any:
            return side * (limit(-side * z) - null)

        if (clearance(most) >= 0).all():
            return side * most
        # A straight line across the last step gives as many digits again.
        z, step = (
            furthest(lambda z: clearance(z) > 0, 0 * most, most, _HALVINGS),
            most / 2**_HALVINGS,
        )
        before, after = clearance(np.array([z, z + step]))
        return side * (z + step * before / np.maximum(before - np.minimum(after, 0), SMALLEST_P))

    def _student_se(self, first: Any, second: Any) -> Any:
        unseen = np.maximum(self._unseen[first], self._unseen[second])
        return np.sqrt(self._joint.difference_variances[first, second] + unseen)

    def _correlation(self, first: Any, second: Any) -> Any:
        covariance = self._joint.covariance
        product = np.sqrt(covariance[first, first] * covariance[second, second])
        # A variance that is only rounding would give any correlation at all.
        varies = (
            np.minimum(covariance[first, first], covariance[second, second]) > ROUNDING_VARIANCE
        )
        return covariance[first, second] / np.where(varies, product, np.inf)

    def _hybrid(self, first: Any, second: Any) -> Callable[[Any], Any]:
        correlation = self._correlation(first, second)
        one, other = Share(*self._shares[:, first]), Share(*self._shares[:, second])
        return lambda z: difference_limit(one, other, z, correlation)


def _classical_method(joint: Joint) -> Method:
    source = joint.method
    if joint.paired:
        wording = f"the z test on {source.wording}, and chi-square for several curves at once"
        return Method(f"paired test on {source}", wording, *source.references)
    wording = f"Welch's (1951) test on {source.wording}"
    return Method(f"unpaired Welch test on {source}", wording, literature.WELCH, *source.references)


def _guarded_method(joint: Joint, classical: Method) -> Method:
    hybrid = "Zou and Donner's (2008) combination of the two areas' default (Wilson) intervals"
    cited = [literature.ZOU_DONNER, literature.WILSON]
    if joint.paired:
        guard = (
            f"the wider, on each side, of {hybrid} at their correlation, and Student's t interval "
            "on Satterthwaite's (1946) degrees of freedom for the two class sizes, whose variance "
            "was raised by the sum of the cubed shares of tied scores over 4 k squared"
        )
        of_all = "Hotelling's (1931) F"
        cited += [literature.SATTERTHWAITE, literature.HOTELLING]
    else:
        guard, of_all = hybrid, "Pearson's chi-square of the areas as proportions of those sizes"
    return Method(
        f"guarded {'paired' if joint.paired else 'unpaired'} test on {joint.method}",
        f"{classical.wording}, guarded where cases or misranked cases were too few for it: there "
        f"the interval was {guard}; the p-value was that at which this interval reaches the null "
        f"value; and several curves were tested at once by {of_all}, with a p-value no smaller "
        "than the pairs' least",
        *classical.references,
        *cited,
        published=False,
    )
