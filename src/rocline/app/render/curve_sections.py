"""Sections about curves and their cutoffs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from rocline.analyses.curve.point import OperatingPoint
from rocline.app.render.section import Section, section, shown_rows
from rocline.app.request import Request
from rocline.app.scores import Score
from rocline.inference.estimate import limits
from rocline.inference.p_values import CLAIMS
from rocline.phrasing import cell, ci_title, number, p_text, percent, rate

# The words for each figure of a point, and how its values are spelled.
POINT_FIGURES: dict[str, tuple[str, Any]] = {
    "sensitivity": ("Sensitivity", rate),
    "specificity": ("Specificity", rate),
    "ppv": ("PPV", rate),
    "npv": ("NPV", rate),
    "accuracy": ("Accuracy", rate),
    "youden": ("Youden J", number),
    "lr_positive": ("LR+", number),
    "lr_negative": ("LR-", number),
    "f1": ("F1", number),
    "mcc": ("MCC", number),
}
_TIES_LISTED = 6
_CORRECTED = "Choosing a cutoff on the data flatters it; “Corrected” is what to expect on new data."


def areas(score: Score, request: Request, title: str) -> Section:
    """The figures of one whole curve."""
    curve = score.curve
    figures = [
        ("AUC", curve.auc, score.auc_interval),
        ("Gini", curve.gini, score.gini_interval),
        ("KS", curve.ks, None),
        ("Average precision", curve.average_precision, score.average_precision_interval),
        ("Equal error rate", getattr(curve, "equal_error_rate", None), None),
    ]
    if score.assumed_average_precision is not None:
        name = f"  at prevalence {percent(request.prevalence)}"
        figures.insert(4, (name, score.assumed_average_precision, None))
    if partial := score.partial_auc:
        area = partial.area
        name = f"Partial AUC, {area.axis.upper()} {area.low:g} to {area.high:g}"
        figures += [(name, area.raw, partial.raw)]
        figures += [("  standardized", area.standardized, partial.standardized)]
    if model := score.binormal:
        figures += [("Binormal model's AUC", model.auc, model.auc_interval)]
    rows = [(name, cell(value), limits(ci)) for name, value, ci in figures if value is not None]
    sentences = [curve.reading]
    if test := score.auc_test:
        claim = f"{CLAIMS[test.alternative]} {test.null:g}"
        sentences.append(f"Test that the AUC {claim}: z {cell(test.z)}, p {p_text(test.p_value)}.")
    if score.auc_interval:
        sentences.append(f"AUC interval: {score.auc_interval.method}.")
    if model:
        sentences.append(
            f"The binormal curve is a model, with a {model.a:.4f} and b {model.b:.4f}."
        )
    return section(title, ("", "Value", ci_title(request.level)), rows, sentences)


def ranking(scores: Sequence[Score], request: Request) -> Section:
    """A row for each of several curves."""
    head = ("Score", "Positive if", "Pos", "Neg", "AUC", ci_title(request.level), "p", "Gini", "KS")
    rows = [
        (
            score.name,
            score.curve.direction or "",
            *map(number, (score.curve.n_pos, score.curve.n_neg, score.curve.auc)),
            limits(score.auc_interval),
            p_text(score.auc_test.p_value) if score.auc_test else "",
            *map(number, (score.curve.gini, score.curve.ks, score.curve.average_precision)),
        )
        for score in scores
    ]
    sentences = ["AP is average precision, at the observed prevalence."]
    if test := next(filter(None, (score.auc_test for score in scores)), None):
        sentences[0] += f" p tests that the AUC {CLAIMS[test.alternative]} {test.null:g}."
    if interval := next(filter(None, (score.auc_interval for score in scores)), None):
        sentences.append(f"AUC intervals: {interval.method}.")
    return section("Scores, from the best", (*head, "AP"), rows, sentences, names=2)


def condition(point: OperatingPoint, name: str) -> str:
    """The rule of the cutoff, with the column's name in it."""
    rule = point.condition
    return name + rule.removeprefix("score") if rule.startswith("score") else rule


def cutoff(score: Score, request: Request, name: str, title: str = "") -> Section:
    """Every figure of one operating point."""
    point, validation = score.cutoff.point, score.cutoff.validation
    intervals: Any = score.cutoff.intervals or {}
    corrected: Any = validation.corrected if validation else {}
    rows = [
        (
            words,
            spell(getattr(point, figure)),
            limits(intervals.get(figure), spell),
            spell(corrected[figure].value) if figure in corrected else "",
            limits(corrected.get(figure), spell),
        )
        for figure, (words, spell) in POINT_FIGURES.items()
        if getattr(point, figure) is not None
    ]
    ci = ci_title(request.level)
    sentences = []
    if point.tp is not None:
        matrix = {"TP": point.tp, "FP": point.fp, "FN": point.fn, "TN": point.tn}
        counts = "; ".join(f"{name} {cell(count)}" for name, count in matrix.items())
        sentences.append(f"Sums of weights: {counts}." if request.weight else f"{counts}.")
    if point.prevalence is not None:
        sentences.append(f"PPV, NPV, accuracy, F1, MCC: at prevalence {percent(point.prevalence)}.")
    if request.cost_fp or request.cost_fn or request.cutoff == "cost":
        sentences.append(f"Expected cost per case: {cell(point.objective)}.")
    if len(point.ties) > 1:
        others = [tie.condition.removeprefix("score ") for tie in point.ties[1:_TIES_LISTED]]
        more = "; ..." * (len(point.ties) > _TIES_LISTED)
        sentences.append(f"Equally good: {'; '.join(others)}{more}.")
    if sought := score.cutoff.at_limit:
        figure = "Sensitivity" if request.min_specificity else "Specificity"
        sentences.append(
            f"{figure} exactly at the limit: {rate(sought.value)} ({ci} {limits(sought, rate)})."
        )
    if validation:
        ends = f"{validation.threshold_low} to {validation.threshold_high}"
        sentences += [f"{ci} of the threshold: {ends}.", _CORRECTED]
    title = f"{title or _capital(point.rule)}: {condition(point, name)}"
    return section(title, ("", "Value", ci, "Corrected", ci), rows, sentences)


def cutoffs(scores: Sequence[Score], request: Request, title: str = "") -> Section:
    """A row for the operating point of each of several curves."""
    rows = []
    for score in scores:
        point, validation = score.cutoff.point, score.cutoff.validation
        intervals: Any = score.cutoff.intervals or {}
        corrected = validation and [validation.corrected[n].value for n in ("tpr", "fpr")]
        rows.append(
            (
                condition(point, score.name),
                rate(point.sensitivity),
                limits(intervals.get("sensitivity"), rate),
                rate(point.specificity),
                limits(intervals.get("specificity"), rate),
                rate(point.ppv),
                rate(point.npv),
                f"{rate(corrected[0])}, {rate(1 - corrected[1])}" if corrected else "",
            )
        )
    ci = ci_title(request.level)
    head = ("Positive if", "Sens.", ci, "Spec.", ci, "PPV", "NPV", "Corrected")
    sentences = []
    if any(score.cutoff.validation for score in scores):
        sentences.append(_CORRECTED.replace("what", "the sensitivity and specificity"))
    if request.prevalence is not None:
        sentences.append(f"PPV and NPV hold at prevalence {percent(request.prevalence)}.")
    return section(title or f"Cutoffs: {scores[0].cutoff.point.rule}", head, rows, sentences)


def gains(score: Score, request: Request) -> Iterator[Section]:
    if (table := score.gains) is None:
        return
    shown, more = shown_rows(table)
    rows = [
        (
            str(table["quantile"][row]),
            *(rate(table[name][row]) for name in ("share", "captured", "positive_rate")),
            *(f"{table[name][row]:.2f}" for name in ("lift", "cumulative_lift")),
        )
        for row in shown
    ]
    head = ("Quantile", "Cases so far", "Positives so far", "Positive rate", "Lift", "Lift so far")
    assumed = f" at prevalence {percent(request.prevalence)}" if request.prevalence else ""
    yield section(f"Gains of {score.name}{assumed}", head, rows, more)


def _capital(text: str) -> str:
    return text[0].upper() + text[1:]
