"""The formulas for an area's interval, by name: their limits, and how a paper describes them."""

from __future__ import annotations

import functools
from typing import Any, Literal, get_args

import numpy as np

from rocline.errors import InputError, option
from rocline.inference import bounds, literature
from rocline.inference.estimate import Estimate
from rocline.inference.variance import Spread
from rocline.methods import Method
from rocline.phrasing import listed

Formula = Literal["wilson", "delong", "logit", "newcombe"]
FORMULAS = get_args(Formula)
AVERAGE_VARIANCE = Method(
    "DeLong's variance",
    "the variance of DeLong et al. (1988), with each row's terms summed over the classes",
    literature.DELONG,
)


def to_formula(method: Any, weighted: bool = False) -> Formula:
    """Check the name of a formula; None is the default."""
    if method is not None and method not in FORMULAS:
        raise InputError(
            f"{option('method', repr(method))} does not apply here. Use one of {listed(FORMULAS)}."
        )
    if method == "newcombe" and weighted:
        raise InputError(
            "Newcombe's method holds only for one whole AUC of independent cases of equal "
            f"weight. Leave out {option('method')} to get one that holds here."
        )
    return method or "wilson"


def to_average_formula(method: Any) -> Formula:
    """Check the name of a formula for averages of AUCs, for which Newcombe's does not hold."""
    return to_formula(method, weighted=True)


@functools.cache
def variance_method(*, auc: bool = True, weighted: bool = False, clustered: bool = False) -> Method:
    """How the variance of the AUC, or of another area, is found."""
    if not auc:
        name = f"the {'clustered ' * clustered}influence-function variance"
        wording = "the variance of the cases' influence values (Hampel, 1974)"
        wording += ", summed within clusters as by Obuchowski (1997)" * clustered
        cited = [literature.HAMPEL, *[literature.OBUCHOWSKI_1997] * clustered]
    elif clustered:
        name = "Obuchowski's clustered DeLong variance"
        wording = "Obuchowski's (1997) extension of DeLong's variance to clusters"
        cited = [literature.OBUCHOWSKI_1997, literature.DELONG]
    else:
        name, wording = "DeLong's variance", "the variance of DeLong et al. (1988)"
        cited = [literature.DELONG]
    wording += ", with each case's term multiplied by its sampling weight" * weighted
    return Method(name, wording, *cited)


def wilson_method(
    variance: Method, smaller: str = "", *, weighted: bool = False, clustered: bool = False
) -> Method:
    """The default interval. `smaller` says what k is, if not the size of the smaller class."""
    size, cited = "(A(1 - A) + q) / (V + q/k)", [literature.WILSON, *variance.references]
    smaller = smaller or "the size of the smaller class"
    if weighted:
        smaller += " (with sizes by Kish's (1965) formula)"
    student = ""
    if clustered:
        size = "(A(1 - A) + q) / (V + q/c)"
        smaller += (
            " over the design effect (but at least c), c is Kish's (1965) effective number of "
            "clusters in that class"
        )
        student = (
            "; its normal quantile became Student's t, by Wallace's (1959) formula, on "
            "1 / (1/(clusters - 1) - 1/(cases - 1)) degrees of freedom"
        )
        cited += [literature.KISH, literature.WALLACE]
    elif weighted:
        cited.append(literature.KISH)
    return Method(
        f"Wilson score on {variance}",
        f"Wilson's (1927) score interval for the area A as a proportion of {size} cases, where V "
        f"is {variance.wording}, k is {smaller}, and q = 1/(3k){student}",
        *cited,
        published=False,
    )


@functools.cache
def formula_method(
    formula: Formula,
    *,
    auc: bool = True,
    weighted: bool = False,
    clustered: bool = False,
    partial: bool = False,
) -> Method:
    """The description of a formula, for one way of sampling."""
    variance = variance_method(auc=auc, weighted=weighted, clustered=clustered)
    if formula == "wilson":
        smaller = "the size of the smaller class, of which only the share in range counts" * partial
        method = wilson_method(variance, smaller, weighted=weighted, clustered=clustered)
        if auc or partial:
            return method
        lowered = (
            "; for the lower limit, A was first lowered for its bias by "
            "A(1 - A) min(1, 1.5 (1 + ln m) / m), for m independent positives"
        )
        return Method(method, method.wording + lowered, *method.references, published=False)
    return published_method(formula, variance)


def average_method(formula: Formula) -> Method:
    """The description of a formula for an average of several AUCs of the same rows."""
    if formula != "wilson":
        return published_method(formula, AVERAGE_VARIANCE)
    return wilson_method(AVERAGE_VARIANCE, "1 over the most that one row can move the average")


def formula_bounds(formula: Formula, spread: Spread, level: float) -> bounds.Bounds:
    """The limits of one AUC or, if `spread` holds arrays, of many. NaN gives NaN limits."""
    auc, variance, n_pos, n_neg = spread
    if formula == "wilson":
        return bounds.default_bounds(auc, variance, n_pos, n_neg, level)
    if formula == "newcombe":
        return bounds.newcombe_bounds(auc, n_pos, n_neg, level)
    find = bounds.wald_bounds if formula == "delong" else bounds.logit_bounds
    return find(auc, variance, level)


def formula_estimate(
    formula: Formula, spread: Spread, level: float, method: Method, notes: tuple[str, ...] = ()
) -> Estimate:
    """The interval of one area of independent cases. `method` describes it."""
    value, variance = spread.auc, spread.variance
    if formula == "newcombe":
        variance = value * (1 - value) / bounds.newcombe_size(value, *spread[2:])
    elif not variance:
        notes += (zero_variance_note(formula),)
    low, high = map(float, formula_bounds(formula, spread, level))
    return Estimate(value, low, high, float(np.sqrt(variance)), level, method, notes)


def zero_variance_note(formula: Formula) -> str:
    """What a standard error of zero means for an interval."""
    if formula == "wilson":
        return (
            "The standard error is zero, which a finite sample cannot justify. The interval rests "
            "on the class sizes instead."
        )
    return (
        "The standard error is zero, so this interval claims a certainty that the data cannot "
        "give. The default method still has width."
    )


def published_method(formula: Formula, variance: Method) -> Method:
    if formula == "newcombe":
        wording = "Newcombe's (2006) score interval, his method 5"
        return Method("Newcombe score", wording, literature.NEWCOMBE_2006)
    if formula == "delong":
        wording = f"the normal (Wald) approximation on {variance.wording}"
        return Method(f"Wald on {variance}", wording, *variance.references)
    wording = f"the normal approximation to the log odds (Pepe, 2003) on {variance.wording}"
    return Method(f"logit on {variance}", wording, literature.PEPE, *variance.references)
