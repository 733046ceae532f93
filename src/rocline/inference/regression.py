"""One logistic model of named markers: its coefficients, and tests of what markers add."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rocline.errors import InputError
from rocline.inference.logistic import Fits, bartlett_excess, fit_logistic, information
from rocline.inference.p_values import chi_square_p, critical_z
from rocline.measures.outcomes import Floats, risk_of
from rocline.methods import Method
from rocline.phrasing import both_counted, counted, listed
from rocline.results import Table

LIKELIHOOD_RATIO = Method(
    "likelihood ratio with Bartlett's correction",
    "the likelihood-ratio test with Bartlett's correction or, with under three cases of a class "
    "per marker, by Rao's score test where its p-value is larger",
    "Cordeiro GM (1983). Improved likelihood ratio statistics for generalized linear models. J R "
    "Stat Soc B 45:404-413.",
    "Demler OV, Pencina MJ, D'Agostino RB (2012). Misuse of DeLong test to compare AUCs for "
    "nested models. Stat Med 31:2577-2587.",
)
UNBIASED_WALD = Method(
    "Wald, corrected for bias",
    "Wald limits about the coefficients less their first-order bias, with the standard errors at "
    "those values",
    "Cordeiro GM, McCullagh P (1991). Bias correction in generalized linear models. J R Stat Soc "
    "B 53:629-643.",
)
# The share of a marker's variance that the others must leave unexplained.
_LEAST_OWN_VARIANCE = 1e-9
_HIGH_INFLATION = 10
# With fewer cases of a class per marker, even the corrected test errs too often.
_CROWDED = 3
_LEAST_INFORMATION = 1e-12  # keeps errors finite where the classes are all but separated


@dataclass(frozen=True, eq=False)
class LogisticModel:
    """Markers in standard units, after a constant term. A marker's place counts from 1."""

    names: Sequence[Any]
    terms: Floats
    positive: NDArray[np.bool_]
    to_own_units: Floats  # turns coefficients of the terms into those of the markers as given

    def fit(self, places: Sequence[int]) -> Fits:
        """The fit of the constant and some markers."""
        return fit_logistic(self.terms[[0, *places]], self.positive, np.ones(len(self.positive)))

    @cached_property
    def whole(self) -> Fits:
        return self.fit(range(1, len(self.terms)))

    def coefficients(self, *, unbiased: bool = False) -> tuple[Floats, Floats]:
        """The intercept and coefficients in the markers' own units, and their standard errors."""
        found, own = self.whole.coefficients[0], self.to_own_units
        if unbiased:
            fitted, pull = risk_of(found @ self.terms), self._covariance(found) @ self.terms
            leverage = (pull * self.terms).sum(axis=0) * fitted * (1 - fitted)
            found = found - pull @ (leverage * (fitted - 0.5))
        return own @ found, np.sqrt((own @ self._covariance(found) @ own.T).diagonal())

    def _covariance(self, coefficients: Floats) -> NDArray[Any]:
        known = information(self.terms, 1.0, risk_of(coefficients @ self.terms))
        return np.linalg.inv(known + _LEAST_INFORMATION * np.eye(len(known)))

    def test(self, base: Sequence[int], added: Sequence[int]) -> dict[str, Any]:
        """The likelihood-ratio test of adding some markers to others."""
        places, without = sorted([*base, *added]), self.fit(base)
        within = self.whole if len(places) == len(self.names) else self.fit(places)
        statistic = max(2 * (within.log_likelihood - without.log_likelihood).item(), 0.0)
        terms, kept, df = self.terms[[0, *base, *added]], 1 + len(base), len(added)
        log_odds = without.coefficients[0] @ terms[:kept]
        excess = bartlett_excess(terms, log_odds, kept)
        # Where a few cases carry a marker, the expansion strays far and is no guide.
        p_value = chi_square_p(statistic * min(max(1 - excess / df, 0.5), 1), df)
        if min(self.positive.sum(), (~self.positive).sum()) < _CROWDED * len(places):
            fitted = risk_of(log_odds)
            score = terms @ (self.positive - fitted)
            rao = score @ np.linalg.solve(information(terms, 1.0, fitted), score)
            p_value = max(p_value, chi_square_p(float(rao), df))
        uncorrected = chi_square_p(statistic, df)
        return {"statistic": statistic, "df": df, "p_value": p_value, "p_uncorrected": uncorrected}

    def table(self, level: float, *, unbiased: bool) -> Table:
        """A row per marker, with its odds ratio and the test of what it adds to the others."""
        places, z = range(1, len(self.names) + 1), critical_z(level)
        rows = []
        found = np.array([*self.coefficients(), *self.coefficients(unbiased=unbiased)])
        for place in places:
            value, se, centre, error = found[:, place]
            ends = value, min(centre - z * error, value), max(centre + z * error, value)
            ratio, low, high = (math.exp(end) if end < 700 else math.inf for end in ends)
            row = {
                "marker": self.names[place - 1],
                "coefficient": value,
                "se": se,
                "odds_ratio": ratio,
            }
            others = [other for other in places if other != place]
            rows.append(row | {"low": low, "high": high} | self.test(others, [place]))
        return Table.of_rows(rows)

    @property
    def notes(self) -> tuple[str, ...]:
        inflation = np.linalg.inv(self.terms @ self.terms.T).diagonal()[1:] * len(self.positive)
        if not (
            alike := [self.names[i] for i in np.flatnonzero(inflation > _HIGH_INFLATION).tolist()]
        ):
            return ()
        return (
            f"The other markers nearly determine {listed(alike)} (variance inflation up to "
            f"{inflation.max():,.0f}), so those coefficients are unstable. The AUC still holds.",
        )


def to_model(names: Sequence[Any], values: Floats, positive: NDArray[np.bool_]) -> LogisticModel:
    """The model of a row of `values` per marker, refused if it has no single finite fit."""
    n_pos = int(positive.sum())
    crowded = f"{counted(len(names), 'marker')} on {both_counted(n_pos, len(positive) - n_pos)}"
    if len(names) + 2 > len(positive):
        raise InputError(f"A formula cannot be fitted to {crowded}. Use fewer markers.")
    for name, own in zip(names, values, strict=True):
        if not own.std() or own.min() == own.max():
            raise InputError(f"{name!r} is the same for every case. Leave it out.")
        pos, neg = own[positive], own[~positive]
        if pos.min() >= neg.max() or neg.min() >= pos.max():
            raise InputError(
                f"{name!r} separates the classes: on one side of some value, all cases are of one "
                "class. Its coefficient would be infinite. Leave it out and report it alone, and "
                "check that it is not derived from the outcome."
            )
    mean, sd = values.mean(axis=1), values.std(axis=1)
    standard = (values - mean[:, None]) / sd[:, None]
    variances, directions = np.linalg.eigh(standard @ standard.T / len(positive))
    if variances[0] < _LEAST_OWN_VARIANCE:
        tied = [
            name for name, part in zip(names, directions[:, 0], strict=True) if abs(part) > 1e-3
        ]
        raise InputError(
            f"{listed(tied)} are collinear: one is a weighted sum of the rest, so no formula can "
            "tell their effects apart. Leave one of them out."
        )
    to_own_units = np.diag(np.r_[1, 1 / sd])
    to_own_units[0, 1:] = -mean / sd
    terms = np.vstack([np.ones(len(positive)), standard])
    model = LogisticModel(names, terms, positive, to_own_units)
    if not model.whole.converged[0]:
        raise InputError(
            f"Together the markers separate the classes, so the coefficients would be infinite. "
            f"With {crowded}, that may be chance. Use fewer markers, or more cases."
        )
    return model
