"""The binormal model, fitted to the order of the scores by maximum likelihood.

On some hidden scale, negatives are standard normal and positives normal too. Each boundary
between categories then has FPR = Phi(z) and TPR = Phi(a + b z) for some z of its own.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, special

from rocline.errors import InputError
from rocline.inference import literature
from rocline.inference.areas import Auc
from rocline.inference.design import Design
from rocline.inference.estimate import Estimate
from rocline.inference.formulas import Formula, formula_estimate, published_method, wilson_method
from rocline.inference.variance import Spread
from rocline.measures.thinning import visible_points
from rocline.methods import Method
from rocline.phrasing import cell
from rocline.ranking.counts import Counts
from rocline.results import OneLine, read_only

_RESOLUTION = 250  # beyond about 1,000 categories, neighbours are merged
_MOST_STEPS = 500
_MOST_HALVINGS = 40
_SETTLED = 1e-8
_SLOPES = (0.02, 50.0)  # past these, the fit is on its way to a curve with a corner
_VISIBLE_HOOK = 0.01
_FIT = Method(
    "binormal model, maximum likelihood",
    "maximum likelihood for ordered categories (Dorfman and Alf, 1969), with each run of one class "
    "as a category (Metz, Herman and Shen, 1998) and neighbours merged beyond about 1,000",
    literature.DORFMAN,
    literature.METZ,
)
_SANDWICH = Method("the sandwich variance", "the sandwich variance of the fitted area")
_NO_FIT = (
    "The binormal model has no best fit here: the classes overlap too little to fix its shape. "
    "Use the empirical curve."
)


@dataclass(frozen=True, repr=False, eq=False)
class Binormal(OneLine):
    """A smooth model of the curve, TPR = Phi(a + b probit(FPR)). It is not the data's own curve."""

    a: float
    b: float
    auc: float
    auc_interval: Estimate
    fpr: NDArray[np.float64]
    tpr: NDArray[np.float64]
    categories: int
    method: Method = _FIT
    notes: tuple[str, ...] = ()

    @property
    def sentence(self) -> str:
        return (
            f"Binormal model fitted to {self.categories:,} categories: a {cell(self.a)}, "
            f"b {cell(self.b)}; model AUC {self.auc_interval.sentence}"
        )


class _Fit(NamedTuple):
    a: float
    b: float
    z: NDArray[np.float64]

    def chances(self) -> NDArray[np.float64]:
        """Of each category, for positives and for negatives."""
        edges = np.pad([self.a + self.b * self.z, self.z], ((0, 0), (1, 1)))
        edges[:, 0], edges[:, -1] = -np.inf, np.inf
        # Each half is taken from its own tail, where it is not rounded away.
        upper = edges[:, :-1] > 0
        return np.where(upper, -np.diff(special.ndtr(-edges)), np.diff(special.ndtr(edges)))


def binormal(design: Design, level: float, formula: Formula = "wilson") -> Binormal:
    """The fit, with an interval for its AUC that does not rely on the model's own variance."""
    counts = design.counts
    points = _boundaries(counts)
    amounts = np.diff([counts.tpr[points], counts.fpr[points]]) * np.array(design.sizes)[:, None]
    fit = _maximise(amounts)
    a, b = fit.a, fit.b
    deviate = a / math.hypot(1, b)
    auc = float(special.ndtr(deviate))

    slope = np.zeros(len(fit.z) + 2)
    slope[:2] = _density(deviate) / math.hypot(1, b) * np.array([1, -a * b / (1 + b * b)])
    scoring = _Scoring(fit, amounts)
    per_case = scoring.log_chance_changes(scoring.solve(slope))
    pos, neg = (
        np.repeat(values - np.average(values, weights=own), np.diff(points)) * size / total
        for values, own, size, total in zip(
            per_case, amounts, design.sizes, (counts.total_pos, counts.total_neg), strict=True
        )
    )
    variances = design.variance((pos, neg)), design.variance((pos, neg), independent=True)
    method = wilson_method(_SANDWICH, "", **design.sampling)
    interval = design.share(auc, *variances).estimate(level, method)
    if formula != "wilson":
        spread = Spread(auc, variances[0], *design.sizes)
        interval = formula_estimate(formula, spread, level, published_method(formula, _SANDWICH))

    grid = np.linspace(-6, 6, 241)
    probits = np.unique(np.r_[-np.inf, grid, (grid - a) / b, np.inf])
    fpr, tpr = special.ndtr(probits), special.ndtr(a + b * probits)
    notes = ["The binormal model assumes that some rising map makes both classes' scores normal."]
    if a > 0 and (fpr - tpr).max() > _VISIBLE_HOOK:
        notes.append("The fitted curve dips below chance at one end, as it must unless b is 1.")
    return Binormal(
        a, b, auc, interval, read_only(fpr), read_only(tpr), len(points) - 1, notes=tuple(notes)
    )


def _boundaries(counts: Counts) -> NDArray[np.intp]:
    """The points between runs of one class, which carry all that the likelihood uses."""
    points = Auc().corners(counts)
    points = points[visible_points(counts.tpr[points], counts.fpr[points], resolution=_RESOLUTION)]
    fpr, tpr = counts.fpr[points], counts.tpr[points]
    inner = (fpr > 0) & (fpr < 1) & (tpr > 0) & (tpr < 1)
    if len(points) < 4 or not inner.any():
        raise InputError(
            "The binormal model needs three or more ratings, and classes that overlap on both "
            "sides of some threshold. Use the empirical curve."
        )
    return points


def _maximise(amounts: NDArray[np.float64]) -> _Fit:
    """Fisher scoring, with the step halved until the likelihood rises."""

    def log_likelihood(fit: _Fit) -> float:
        if fit.b <= 0 or (np.diff(fit.z) <= 0).any():
            return -math.inf
        return float(special.xlogy(amounts, np.maximum(fit.chances(), 0)).sum())

    padded = amounts + 0.5 / amounts.shape[1]
    pos, neg = special.ndtri(padded.cumsum(axis=1)[:, :-1] / padded.sum(axis=1, keepdims=True))
    shift = float(np.median(pos - neg))
    fit = _Fit(shift, 1.0, (neg + pos - shift) / 2)
    best = log_likelihood(fit)
    for _ in range(_MOST_STEPS):
        scoring = _Scoring(fit, amounts)
        step = scoring.solve(scoring.gradient)
        if np.abs(step[:2]).max() < _SETTLED and step @ scoring.gradient < _SETTLED:
            return fit
        for _ in range(_MOST_HALVINGS):
            trial = _Fit(fit.a + step.item(0), fit.b + step.item(1), fit.z + step[2:])
            if (likelihood := log_likelihood(trial)) > best:
                fit, best = trial, likelihood
                break
            step /= 2
        else:
            # Rounding hides any further gain. That is a peak only if the full step was small.
            if np.abs(step[:2]).max() * 2**_MOST_HALVINGS < math.sqrt(_SETTLED):
                return fit
            break
        if not _SLOPES[0] < fit.b < _SLOPES[1]:
            break
    raise InputError(_NO_FIT)


class _Scoring:
    """The gradient and expected information in (a, b, z). The z block is tridiagonal."""

    def __init__(self, fit: _Fit, amounts: NDArray[np.float64]) -> None:
        self._chances = np.maximum(fit.chances(), 1e-150)
        at_pos, at_neg = _density(fit.a + fit.b * fit.z), _density(fit.z)
        # How the positives' rate at each boundary moves with a and b, and each class's with z.
        self._by_shape = np.array([at_pos, at_pos * fit.z])
        self._by_z = np.array([fit.b * at_pos, at_neg])
        pull = -np.diff(amounts / self._chances)
        self.gradient = np.r_[self._by_shape @ pull[0], (self._by_z * pull).sum(axis=0)]

        weight = amounts.sum(axis=1, keepdims=True) / self._chances
        diagonal = (self._by_z**2 * (weight[:, :-1] + weight[:, 1:])).sum(axis=0)
        beside = -(self._by_z[:, :-1] * self._by_z[:, 1:] * weight[:, 1:-1]).sum(axis=0)
        self._banded = np.array([np.r_[0, beside], diagonal])
        changes = _per_category(self._by_shape)
        self._shape = (changes * weight[0]) @ changes.T
        self._across = -np.diff(changes * weight[0]) * self._by_z[0]

    def solve(self, vector: NDArray[np.float64]) -> NDArray[np.float64]:
        """The inverse of the information times `vector`."""
        try:
            parts = linalg.solveh_banded(self._banded, np.c_[self._across.T, vector[2:]])
            reduced = self._across @ parts
            shape = np.linalg.solve(self._shape - reduced[:, :2], vector[:2] - reduced[:, 2])
        except np.linalg.LinAlgError:
            raise InputError(_NO_FIT) from None
        return np.r_[shape, parts[:, 2] - parts[:, :2] @ shape]  # type: ignore[no-any-return]

    def log_chance_changes(self, step: NDArray[np.float64]) -> NDArray[np.float64]:
        """The slope of each category's log chance along `step`."""
        moves = self._by_z * step[2:]
        moves[0] += step[:2] @ self._by_shape
        return _per_category(moves) / self._chances


def _per_category(at_boundaries: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.diff(at_boundaries, prepend=0, append=0)


def _density(z: Any) -> Any:
    return np.exp(-z * z / 2) / math.sqrt(2 * math.pi)
