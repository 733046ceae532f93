"""How far outcomes depart from predicted risks: overall, in level, in slope and along a curve."""

from __future__ import annotations

import copy
import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rocline.inference.bounds import effective_size, wald_bounds, widened, wilson_limit
from rocline.inference.estimate import Estimate
from rocline.inference.literature import WILSON
from rocline.inference.logistic import fit_logistic, information
from rocline.inference.p_values import critical_z
from rocline.inference.variance import kish_size
from rocline.measures.outcomes import Floats, Outcomes, log_odds, risk_of
from rocline.methods import Method
from rocline.results import Table

_COX = (
    "Cox DR (1958). Two further applications of a model for binary regression. Biometrika "
    "45:562-565."
)
_WHITE = (
    "White H (1982). Maximum likelihood estimation of misspecified models. Econometrica 50:1-25."
)
SPLINE = Method(
    "restricted cubic spline",
    "logistic regression on a restricted cubic spline of the risks' log odds",
    "Harrell FE (2015). Regression Modeling Strategies. 2nd ed. Cham: Springer.",
)
_DELTA = Method("Wald", "Wald limits on the sample variance, by the delta method for the ratio")
# Percentiles of the knots, by the least size of the smaller class.
_KNOTS = ((1000, (5, 27, 50, 73, 95)), (100, (5, 35, 65, 95)), (0, (10, 50, 90)))
_CURVE_POINTS = 101
_NO_INFORMATION = 1e-15  # per case


class Regression(NamedTuple):
    """A logistic fit, with each row's fitted risk and each term's influence per unit of error."""

    coefficients: Floats
    fitted: Floats
    pull: NDArray[Any]


class RiskDesign:
    """The sampling variation of sums over the rows.

    A sandwich variance is too small with few events, and the model's is wrong when the model is.
    So the larger is used, unless `classical`. With unequal weights only the sandwich has meaning.
    """

    def __init__(self, rows: Outcomes, n_cases: int, level: float, classical: bool) -> None:
        self.rows, self.level = rows, level
        total, squares = float(rows.amount.sum()), float(rows.square.sum())
        self.cases, self._unit = kish_size(total, squares), squares / total
        self.weighted = not math.isclose(self.cases, n_cases, rel_tol=1e-9)
        self._plain = not self.weighted and rows.cluster is None
        self._classical = classical and self._plain
        self._z, self._inflation = critical_z(level), 1.0
        self.name = "the model-based variance"
        if not self._classical:
            sandwich = f"the {'clustered ' * (rows.cluster is not None)}sandwich variance"
            self.name = sandwich if self.weighted else f"the larger of {self.name} and {sandwich}"
        if not self._plain:
            units = max(min(self._units(rows.positive), self._units(~rows.positive)), 2)
            self._z, self._inflation = widened(self._z, units - 1), units / (units - 1)
            self.name += f", times u/(u - 1) and with t on u - 1 df for u = {units:.1f} "
            self.name += "effective units in the smaller class"

    def of_part(self, rows: Outcomes) -> RiskDesign:
        """The same design, for sums over some of the rows."""
        part = copy.copy(self)
        part.rows = rows
        return part

    def _units(self, own: Any) -> float:
        amount, square = self.rows.amount[own], self.rows.square[own]
        if self.rows.cluster is not None:
            square = np.bincount(self.rows.cluster[own], amount) ** 2
        return kish_size(float(amount.sum()), float(square.sum()))

    def covariances(self, if_pos: Floats, if_neg: Floats, fitted: Floats) -> list[Floats]:
        """The candidate covariances, from each row's influence were it of either class."""
        rows, found = self.rows, []
        if not self.weighted:
            share = rows.amount * self._unit
            sides = ((if_pos, share * fitted), (if_neg, share * (1 - fitted)))
            found.append(np.sum([(own * mass) @ own.T for own, mass in sides], axis=0))
        if not self._classical:
            values, mass = np.where(rows.positive, if_pos, if_neg), rows.square
            if rows.cluster is not None:
                values = np.array([np.bincount(rows.cluster, own * rows.amount) for own in values])
                mass = np.ones(1)
            found.append((values * mass) @ values.T * self._inflation)
        return found

    def regress(self, terms: Floats, offset: Floats | None = None) -> Regression | None:
        """The fit of terms that start with a constant; None if they separate the classes."""
        rows, start = self.rows, np.zeros(len(terms))
        start[0] = math.log(rows.amount[rows.positive].sum() / rows.amount[~rows.positive].sum())
        start[0] -= 0 if offset is None else np.average(offset, weights=rows.amount)
        fits = fit_logistic(terms, rows.positive, rows.amount, start, offset=offset)
        fitted = risk_of(fits.coefficients[0] @ terms + (0 if offset is None else offset))
        known = information(terms, rows.amount, fitted)
        if (
            not fits.converged[0]
            or np.linalg.eigvalsh(known)[0] < _NO_INFORMATION * rows.amount.sum()
        ):
            return None
        return Regression(fits.coefficients[0], fitted, np.linalg.solve(known, terms))

    def combinations(self, fit: Regression, of: Floats) -> tuple[Floats, Floats, Floats]:
        """Each column of `of` applied to the coefficients: the value, its error and its reach."""
        found = self.covariances(fit.pull * (1 - fit.fitted), -fit.pull * fit.fitted, fit.fitted)
        errors = np.sqrt([((each @ of) * of).sum(axis=0).clip(0) for each in found])
        return fit.coefficients @ of, errors[0 if self._plain else -1], self._z * errors.max(axis=0)

    def coefficient(self, fit: Regression, scale: float = 1.0) -> Estimate:
        """The last coefficient, times `scale`."""
        last = np.eye(len(fit.coefficients))[:, -1:] * scale
        value, se, reach = (each.item() for each in self.combinations(fit, last))
        method = self._method("Wald", _COX)
        return Estimate(value, value - reach, value + reach, se, self.level, method)

    def mean(self, value: float, if_pos: Floats, if_neg: Floats, fitted: Floats) -> Estimate:
        """A mean from 0 to 1, given each row's deviation were it of either class."""
        total = self.rows.amount.sum()
        if self._classical:
            squares = np.where(self.rows.positive, if_pos, if_neg) ** 2 @ self.rows.square
            se = math.sqrt(squares) / float(total)
            low, high = map(float, wald_bounds(value, se**2, self.level))
            return Estimate(value, low, high, se, self.level, _DELTA)
        found = self.covariances(if_pos[None] / total, if_neg[None] / total, fitted)
        variance, se = max(each.item() for each in found), math.sqrt(found[-1].item())
        size = effective_size(value, variance, self.cases)
        low, high = wilson_limit(value, size, self._z * np.array([-1, 1])).tolist()
        return Estimate(value, low, high, se, self.level, self._method("Wilson score", WILSON))

    def _method(self, kind: str, reference: str) -> Method:
        name = kind if self._classical else f"robust {kind}"
        references = (reference,) if self._classical else (reference, _WHITE)
        wording = f"{kind} limits on {self.name}"
        return Method(name, wording, *references, published=self._classical)


def brier(design: RiskDesign, fitted: Floats) -> Estimate:
    """The mean squared difference between outcome and risk."""
    rows = design.rows
    value = float(np.average((rows.positive - rows.risk) ** 2, weights=rows.amount))
    return design.mean(value, (1 - rows.risk) ** 2 - value, rows.risk**2 - value, fitted)


def observed_expected(design: RiskDesign, fitted: Floats) -> Estimate | None:
    """The events over the sum of the risks; None if that is 0."""
    rows = design.rows
    observed, expected = (
        float(np.average(own, weights=rows.amount)) for own in (rows.positive, rows.risk)
    )
    if expected < 1e-300:
        return None
    scaled = rows.risk / expected * observed
    return design.mean(observed, 1 - scaled, -scaled, fitted).rescaled(1 / expected)


def standardised(rows: Outcomes) -> tuple[Floats, float, float]:
    """The risks' log odds in standard units, with their mean and standard deviation."""
    values = log_odds(rows.risk)
    mean = float(np.average(values, weights=rows.amount))
    sd = math.sqrt(np.average((values - mean) ** 2, weights=rows.amount))
    return (values - mean) / sd, mean, sd


def smooth_curve(
    design: RiskDesign, line: Regression, every: Outcomes, smaller_class: int
) -> tuple[Table, Floats, Floats]:
    """The curve between the 1st and 99th percentiles, the rows' fitted risks, and the knots.

    It is the straight `line` if the risks are too few for a spline.
    """
    rows, (x, mean, sd) = design.rows, standardised(design.rows)
    inner = rows.risk.min(), rows.risk.max()
    percentiles = next(own for least, own in _KNOTS if smaller_class >= least)
    at = every.quantiles(np.array([1, 99, *percentiles]) / 100).clip(*inner)
    places = (log_odds(at) - mean) / sd
    knots = np.unique(places[2:])
    fit = design.regress(_spline(x, knots)) if len(knots) > 2 else None
    if fit is None:
        fit, knots = line, knots[:0]
    grid = np.linspace(places[0], places[1], _CURVE_POINTS)
    value, _, reach = design.combinations(fit, _spline(grid, knots))
    columns = {"predicted": grid * sd + mean, "observed": value}
    columns |= {"low": value - reach, "high": value + reach}
    curve = Table({name: risk_of(column) for name, column in columns.items()})
    return curve, fit.fitted, risk_of(knots * sd + mean)


def _spline(x: Floats, knots: Floats) -> Floats:
    """A constant, the line, and cubic terms that are straight beyond the outer knots."""
    terms = [np.ones(len(x)), x]
    if len(knots):
        cubes = np.maximum(x - knots[:, None], 0) ** 3
        ramps = (cubes[:-1] - cubes[-1]) / (knots[-1] - knots[:-1, None])
        terms += list((ramps[:-1] - ramps[-1]) / (knots[-1] - knots[0]))
    return np.array(terms)
