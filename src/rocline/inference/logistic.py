"""Logistic regression by Newton's method, for many weightings of the same rows at once."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rocline.measures.outcomes import Floats, risk_of

_MOST_STEPS = 60
# Keeps the equations solvable while the coefficients of separated classes run off.
_RIDGE = 1e-13


class Fits(NamedTuple):
    """A row per weighting. A fit fails to converge when its terms separate the classes."""

    coefficients: Floats
    converged: NDArray[np.bool_]
    log_likelihood: Floats


def fit_logistic(
    terms: Floats,
    positive: NDArray[np.bool_],
    amounts: Floats,
    start: Any = 0.0,
    *,
    offset: Floats | None = None,
    tolerance: float = 1e-7,
) -> Fits:
    """Fit `terms` (terms x rows, of a size near 1) under each row of `amounts`."""
    amounts, sign = np.atleast_2d(amounts), np.where(positive, 1.0, -1.0)
    signed, size = terms * sign, len(terms)
    trial = np.zeros((len(amounts), size)) + start
    best, step, likelihood = trial.copy(), 0 * trial, np.full(len(trial), -np.inf)
    active = np.arange(len(trial))
    for _ in range(_MOST_STEPS):
        amount = amounts if len(active) == len(amounts) else amounts[active]
        margin = trial[active] @ signed
        if offset is not None:
            margin += offset * sign
        against = np.exp(-np.maximum(margin, -700, out=margin), out=margin)
        reached = -np.einsum("ij,ij->i", amount, np.log1p(against))
        right = 1 / (1 + against)
        miss = against * right * amount
        curvature = (terms * (miss * right)[:, None]) @ terms.T
        ridge = _RIDGE * curvature.trace(axis1=1, axis2=2) + 1e-300
        curvature += ridge[:, None, None] * np.eye(size)
        newton = np.linalg.solve(curvature, (miss @ signed.T)[..., None])[..., 0]

        rose = reached >= likelihood[active] * (1 + 1e-12)
        risen = active[rose]
        best[risen], likelihood[risen] = trial[risen], reached[rose]
        length = np.abs(newton).max(axis=1)
        scale = 1 + np.abs(best[active]).max(axis=1)
        newton *= (5 * scale / np.maximum(length, 5 * scale))[:, None]
        step[active] = np.where(rose[:, None], newton, step[active] / 2)
        trial = best + step
        active = active[~(rose & (length <= tolerance * scale))]
        if not len(active):
            break
    return Fits(trial, ~np.isin(np.arange(len(trial)), active), likelihood)


def information(terms: Floats, amount: Any, fitted: Floats) -> Floats:
    """Fisher's information about the coefficients, at the `fitted` risks."""
    return np.asarray((terms * (amount * fitted * (1 - fitted))) @ terms.T)


def bartlett_excess(terms: Floats, log_odds: Floats, kept: int) -> float:
    """How far the mean likelihood-ratio statistic exceeds its degrees of freedom (Cordeiro).

    The test is of the `terms` after the first `kept`, whose fit gave `log_odds`.
    """
    fitted = risk_of(log_odds)
    variance = fitted * (1 - fitted)
    third, fourth = variance * (1 - 2 * fitted), variance * (1 - 6 * variance)
    white = np.linalg.inv(np.linalg.cholesky(information(terms, 1.0, fitted))) @ terms

    def by_leverage(own: Floats) -> Any:
        leverage = (own**2).sum(axis=0)
        return (((own @ (third * leverage)) ** 2).sum() - fourth @ leverage**2) / 4

    # Triples of kept terms cancel, and any other is met once for each tested term in it.
    tested = np.arange(len(terms)) >= kept
    copies = 3 / (1 + tested + tested[:, None].astype(int))
    cubes = sum((((white * (third * row)) @ white.T) ** 2 * copies).sum() for row in white[kept:])
    return float(cubes / 6 + by_leverage(white) - by_leverage(white[:kept]))
