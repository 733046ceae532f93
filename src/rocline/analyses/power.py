"""Sample size and power."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from scipy import optimize

from rocline.analyses.comparison import Comparison
from rocline.analyses.rate_plan import (
    MOST_CASES,
    RatePlan,
    fewest,
    rate_plan,
    refuse_with,
    require_effect,
    to_power,
)
from rocline.errors import InputError, option
from rocline.inference import planning as studies
from rocline.inference.p_values import CLAIMS, Alternative, to_alternative
from rocline.inputs.numbers import to_number, to_positive, to_rate, to_whole
from rocline.methods import Method
from rocline.phrasing import both_counted, cell, ci_title, percent
from rocline.ranking.counts import ROUNDING
from rocline.results import Result
from rocline.sections import Section

_FEW_CASES = 20


@dataclass(frozen=True, repr=False, kw_only=True)
class StudyPlan(Result):
    """A study's sizes with the power and interval width that they give.

    Unpaired curves each need these sizes. For two curves, `null` and `width` concern AUC - versus.
    """

    solved_for: Literal["n_pos", "power", "auc"]
    design: Literal["one curve", "paired", "unpaired"]
    n_pos: int
    n_neg: int
    power: float
    width: float
    auc: float
    versus: float | None
    correlation: float | None
    null: float
    alpha: float
    alternative: Alternative
    method: Method
    notes: tuple[str, ...] = ()

    def sections(self) -> Iterator[Section]:
        truth, tested = f"AUC {self.auc:.4g}", "AUC"
        if self.versus is not None:
            truth, tested = f"{truth} versus {self.versus:.4g}, {self.design}", "difference"
        if self.correlation is not None:
            truth += f", correlation {self.correlation:g}"
        claim = f"{tested} {CLAIMS[self.alternative]} {self.null:g}"
        rows = [
            ("Assuming", truth),
            ("Test", f"{claim}, at alpha {self.alpha:g}"),
            ("Power", percent(min(self.power, 0.9999))),
            (f"{ci_title(1 - self.alpha)} width", cell(self.width)),
            ("Method", self.method),
        ]
        each = " for each curve" * (self.design == "unpaired")
        yield Section(both_counted(self.n_pos, self.n_neg) + each, rows=rows, names=2)


def power(
    auc: float | None = None,
    *,
    null: float | None = None,
    versus: float | None = None,
    correlation: float | None = None,
    unpaired: bool = False,
    pilot: Comparison | None = None,
    n_pos: int | None = None,
    n_neg: int | None = None,
    ratio: float | None = None,
    power: float | None = None,
    width: float | None = None,
    alpha: float = 0.05,
    alternative: Alternative = "two-sided",
    spread: float | None = None,
    sensitivity: float | None = None,
    specificity: float | None = None,
    null_rate: float | None = None,
    prevalence: float | None = None,
    method: Literal["binormal", "obuchowski", "buderer"] | None = None,
) -> StudyPlan | RatePlan:
    """Solve for whichever is left out: the sample size, the power, or the AUC that can be detected.

    Args:
        auc: The true AUC that is expected.
        null: The AUC to test against, 0.5 by default; for two curves, the difference, 0.
        versus: The true AUC of a second curve. It needs `correlation` or `unpaired`.
        correlation: Of the two scores within each class, if measured on the same cases.
        unpaired: The two curves come from separate samples of the same sizes.
        pilot: A `compare` result of two markers, which gives both AUCs, the variance and `ratio`.
        n_pos: The number of positives.
        n_neg: The number of negatives; or give `ratio`.
        ratio: Negatives per positive, 1 by default.
        power: The chance of a significant result to aim for, 0.8 by default.
        width: Aim for an interval of this full width at level 1 - `alpha` instead.
        alpha: The significance level.
        alternative: "two-sided", "greater" or "less".
        spread: The positives' standard deviation over the negatives', 1 by default.
        sensitivity: Plan for this true sensitivity, in place of an AUC: for a `width`, or for
            the exact binomial test against `null_rate`.
        specificity: Likewise, for a specificity.
        null_rate: The sensitivity or specificity to test against.
        prevalence: With either of these, the share of positives, which gives the total to enrol.
        method: "obuchowski" gives pROC's numbers for one curve. "buderer" sizes the interval of a
            rate by the usual normal formula, in place of Wilson's interval.

    Returns:
        A `StudyPlan`, with `n_pos`, `n_neg`, `power` and `width`; for a rate, a `RatePlan`.

    Examples:
        >>> power(0.75).n_pos
        20
        >>> power(sensitivity=0.9, width=0.1, prevalence=0.2).n_total
        705

    References:
        Obuchowski, Lieber and Wians (2004), Clin Chem 50:1118-1125.
        Buderer (1996), Acad Emerg Med 3:895-900.
    """
    alpha = to_rate(alpha, "alpha", ends=False)
    if alpha >= 0.5:
        raise InputError(f"{option('alpha', f'{alpha:g}')} is too large. It is usually 0.05.")
    test: dict[str, Any] = {"alpha": alpha, "alternative": to_alternative(alternative)}
    model = {"versus": versus, "correlation": correlation, "unpaired": unpaired or None}
    if sensitivity is not None or specificity is not None:
        refuse_with(
            "a plan for a rate",
            **model,
            auc=auc,
            null=null,
            pilot=pilot,
            ratio=ratio,
            spread=spread,
        )
        if specificity is None:
            refuse_with(option("sensitivity"), n_neg=n_neg)
            name, rate, size = "sensitivity", sensitivity, n_pos
        else:
            refuse_with(option("specificity"), sensitivity=sensitivity, n_pos=n_pos)
            name, rate, size = "specificity", specificity, n_neg
        aims: dict[str, Any] = {
            "null": null_rate,
            "power": power,
            "width": width,
            "prevalence": prevalence,
        }
        return rate_plan(name, rate, size, method, **aims, **test)
    refuse_with("a plan for an AUC", null_rate=null_rate, prevalence=prevalence)
    if method not in (None, "binormal", "obuchowski"):
        raise InputError(f"The method {method!r} is unknown. Use 'binormal' or 'obuchowski'.")
    study: studies.StudyModel
    if pilot is not None:
        other_method = None if method == "binormal" else method
        given = {"auc": auc, "n_neg": n_neg, "ratio": ratio, "spread": spread}
        refuse_with(option("pilot"), **model, **given, method=other_method)
        auc, ratio, study = _like_pilot(pilot, _to_difference(null), test)
    elif method == "obuchowski":
        refuse_with(option("method", repr(method)), **model, spread=spread)
        study = studies.Obuchowski(null=_to_null(null), **test)
    else:
        test["spread"] = 1.0 if spread is None else to_positive(spread, "spread")
        if versus is None:
            refuse_with(f"one curve, without {option('versus')}", **model)
            study = studies.OneCurve(null=_to_null(null), **test)
        else:
            study = studies.TwoCurves(
                versus=to_rate(versus, "versus", ends=False),
                correlation=_to_correlation(correlation, unpaired),
                null=_to_difference(null),
                **test,
            )
    if not 0 < study.no_effect < 1:
        raise InputError(f"{option('null', str(null))} puts the first AUC outside 0 to 1.")
    design: Any = "unpaired" if unpaired else "paired" if hasattr(study, "versus") else "one curve"
    return _solve(study, design, auc, n_pos, n_neg, ratio, power, width)


def _solve(
    study: studies.StudyModel,
    design: Literal["one curve", "paired", "unpaired"],
    auc: float | None,
    n_pos: int | None,
    n_neg: int | None,
    ratio: float | None,
    power: float | None,
    width: float | None,
) -> StudyPlan:
    goal = to_power(power, study.alpha)
    per_positive = 1.0 if ratio is None else to_positive(ratio, "ratio")

    def negatives(positives: int) -> int:
        return max(math.ceil(positives * per_positive * (1 - ROUNDING)), 2)

    solved_for: Literal["n_pos", "power", "auc"]
    if n_pos is None:
        if auc is None or n_neg is not None:
            raise InputError(
                f"To find a sample size, give {option('auc')}, and {option('ratio')} if the "
                f"classes differ in size. To find the power, add {option('n_pos')}."
            )
        solved_for, truth = "n_pos", to_rate(auc, "auc", ends=False)
        if width is None:
            require_effect(f"an AUC of {truth:g}", truth - study.no_effect, study.alternative)
            n_pos = fewest(lambda size: study.power(truth, size, negatives(size)) >= goal)
        else:
            refuse_with(option("width"), power=power)
            widest = to_rate(width, "width", ends=False)
            n_pos = fewest(lambda size: study.width(truth, size, negatives(size)) <= widest)
        n_neg = negatives(n_pos)
    else:
        refuse_with(option("n_pos"), width=width)
        n_pos = to_whole(n_pos, "n_pos", 2, MOST_CASES)
        if n_neg is not None:
            refuse_with(option("n_neg"), ratio=ratio)
        n_neg = negatives(n_pos) if n_neg is None else to_whole(n_neg, "n_neg", 2, MOST_CASES)
        if auc is None:
            solved_for, truth = "auc", _detectable(study, n_pos, n_neg, goal)
        else:
            refuse_with(f"both an AUC and {option('n_pos')}, which fix it", power=power)
            solved_for, truth = "power", to_rate(auc, "auc", ends=False)
    rough = f"With fewer than {_FEW_CASES} cases in a class, the power is approximate."
    return StudyPlan(
        solved_for=solved_for,
        design=design,
        n_pos=n_pos,
        n_neg=n_neg,
        power=study.power(truth, n_pos, n_neg),
        width=study.width(truth, n_pos, n_neg),
        auc=truth,
        versus=getattr(study, "versus", None),
        correlation=getattr(study, "correlation", None),
        null=study.null,
        alpha=study.alpha,
        alternative=study.alternative,
        method=study.method,
        notes=(rough,) if min(n_pos, n_neg) < _FEW_CASES else (),
    )


def _detectable(study: studies.StudyModel, n_pos: int, n_neg: int, goal: float) -> float:
    extreme = studies.EDGE if study.alternative == "less" else 1 - studies.EDGE

    def surplus(auc: float) -> float:
        return study.power(auc, n_pos, n_neg) - goal

    if surplus(extreme) < 0 or surplus(study.no_effect) > 0:
        raise InputError(f"No AUC gives power {percent(goal)} with so few cases. Plan for more.")
    return float(optimize.brentq(surplus, study.no_effect, extreme))


def _like_pilot(
    pilot: Comparison, null: float, test: dict[str, Any]
) -> tuple[float, float, studies.StudyModel]:
    if not (isinstance(pilot, Comparison) and pilot.paired and len(pilot.pairs) == 1):
        raise InputError(f"{option('pilot')} takes the result of rocline.compare for two markers.")
    if pilot.measure != "AUC" or not pilot.pairs[0].se:
        raise InputError("The pilot must compare whole AUCs, and their difference must vary.")
    values = (pilot.values[name] for name in (pilot.pairs[0].first, pilot.pairs[0].second))
    auc, versus = (min(max(value, studies.EDGE), 1 - studies.EDGE) for value in values)
    covariance = pilot.covariance * pilot.n_pos
    study = studies.LikePilot(versus=versus, covariance_of_one=covariance, null=null, **test)
    return auc, pilot.n_neg / pilot.n_pos, study


def _to_null(null: float | None) -> float:
    return 0.5 if null is None else to_rate(null, "null", ends=False)


def _to_difference(null: float | None) -> float:
    return 0.0 if null is None else to_number(null, "null")


def _to_correlation(correlation: float | None, unpaired: bool) -> float | None:
    if (correlation is not None) == unpaired:
        raise InputError(
            f"Say how the two curves are sampled: {option('correlation', '0.5')} for scores of "
            f"the same cases, or {option('unpaired', 'True')} for separate samples."
        )
    if correlation is not None and not abs(to_number(correlation, "correlation")) < 1:
        raise InputError(f"{option('correlation', str(correlation))} must be between -1 and 1.")
    return None if correlation is None else float(correlation)
