"""The interval of the mean AUC of cross-validation folds."""

from __future__ import annotations

import dataclasses
import functools

import numpy as np
from numpy.typing import NDArray

from rocline.errors import InputError
from rocline.inference.estimate import Estimate
from rocline.inference.formulas import Formula, formula_estimate, wilson_method
from rocline.inference.group_clusters import GroupClusters, clustered_bounds
from rocline.inference.literature import DELONG, OBUCHOWSKI_1997, PEPE
from rocline.inference.variance import Spread, above_rounding
from rocline.methods import Method

Floats = NDArray[np.float64]

LEDELL = (
    "LeDell E, Petersen M, van der Laan M (2015). Computationally efficient confidence intervals "
    "for cross-validated area under the ROC curve estimates. Electron J Stat 9:1583-1607."
)
# Chosen by simulation.
_MOST_ALLOWANCE = 1.5  # above 1, since the error then has long tails too
_HALF_STABLE = 5  # this many standard errors from 0.5, half of the allowance is left


def mean_interval(
    auc: Floats,
    sums: tuple[Floats, Floats, Floats],
    repeat: NDArray[np.intp],
    formula: Formula,
    level: float,
    clusters: GroupClusters | None = None,
) -> Estimate:
    """The interval, from folds that hold both classes.

    `sums` are their cases, scatter and squared shares, with a row for each class, positives first.
    Repeats reuse the rows, so together they are taken to be as precise as one is on average.
    """
    cases, scatter, squares = sums
    value, n_repeats = float(auc.mean()), len(np.unique(repeat))
    share = n_repeats / len(auc)  # of a fold in its repeat's mean
    size_pos, size_neg = 1 / (squares.sum(axis=1) * share**2 / n_repeats)
    effect = 1.0
    if clusters is not None:
        effect, units = _design_effect(clusters, cases, scatter, repeat)
    if formula in ("delong", "logit"):
        # LeDell's influence curve divides by the prevalence of all folds, not by the fold's own.
        rows, prevalence = cases.sum(axis=0), cases.sum(axis=1, keepdims=True) / cases.sum()
        mean_squares = (scatter * (cases / prevalence) ** 2).sum(axis=0) / rows
        variance = float(mean_squares.mean() / rows.sum() * n_repeats)
    else:
        # A class's only case in a fold shows no spread, so it gets the most that it can have.
        each = np.where(cases > 1, scatter * cases / np.maximum(cases - 1, 1), value * (1 - value))
        # Each row also trains the other folds' models. Where those have learnt little, that moves
        # their AUCs as much as the row moves its own fold's, and so doubles the variance.
        z_squared = (value - 0.5) ** 2 * 12 / (1 / size_pos + 1 / size_neg) / max(effect, 1.0)
        allowance = 1 + _MOST_ALLOWANCE / (1 + z_squared / _HALF_STABLE**2)
        variance, formula = float(each.sum() * share**2 / n_repeats * allowance), "wilson"
    spread = Spread(value, above_rounding(variance), size_pos, size_neg)
    method = _method(formula, n_repeats > 1, clusters is not None)
    estimate = formula_estimate(formula, spread, level, method)
    if clusters is None:
        return estimate
    variance = spread.variance * effect
    low, high = map(float, clustered_bounds(formula, spread, variance, units, level))
    return dataclasses.replace(estimate, low=low, high=high, se=variance**0.5)


def _design_effect(
    clusters: GroupClusters, cases: Floats, scatter: Floats, repeat: NDArray[np.intp]
) -> tuple[float, Floats]:
    """The mean's variance over that of independent rows, and each class's effective clusters."""
    whole = clusters.regrouped(repeat)
    if whole.counts.min() < 2:
        raise InputError("The interval of the folds' mean needs at least two clusters per class.")
    # Each fold's terms are centred on its own AUC, which costs it one case, or one cluster.
    counts = clusters.counts
    independent = (scatter * cases / np.maximum(cases - 1, 1)).sum()
    kept = np.sqrt(counts / np.maximum(counts - 1, 1))[:, clusters.group]
    terms = dataclasses.replace(clusters, influence=clusters.influence * kept).regrouped(repeat)
    units = whole.units.mean(axis=1)
    if not above_rounding(independent):
        return 1.0, units
    effect = float((terms.influence.sum(axis=0) ** 2).sum() / independent)
    # A class's only cluster in a fold shows no spread, so it is taken for one case.
    unseen = np.where((counts == 1) & (cases > 1), cases, 0).sum(axis=1) / cases.sum(axis=1)
    return effect + float((unseen * cases.sum(axis=1) / counts.sum(axis=1)).max()), units


@functools.cache
def _method(formula: Formula, repeated: bool, clustered: bool) -> Method:
    averaged = ", averaged over the repeats" * repeated + clustered * (
        ", times the design effect of summing influence values within clusters (Obuchowski, 1997)"
    )
    cited = [LEDELL, *[OBUCHOWSKI_1997] * clustered]
    if formula == "wilson":
        variance = Method(
            "LeDell's variance, widened for shared training rows",
            "the sum of the K folds' DeLong variances over K squared, after LeDell et al. (2015)"
            f"{averaged}, times 1 + {_MOST_ALLOWANCE}/(1 + z squared/{_HALF_STABLE**2}), "
            "where z is the Mann-Whitney deviate of A for all cases together",
            *cited,
            DELONG,
        )
        return wilson_method(variance, clustered=clustered)
    variance_wording = f"the influence-curve variance of LeDell et al. (2015){averaged}"
    if formula == "delong":
        wording = f"the normal (Wald) approximation on {variance_wording}"
        return Method("Wald on LeDell's variance", wording, *cited)
    wording = f"the normal approximation to the log odds (Pepe, 2003) on {variance_wording}"
    return Method("logit on LeDell's variance", wording, PEPE, *cited)
