"""The sections of a curve and of an operating point, with whichever intervals are at hand."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from rocline.inference.estimate import Estimate, limits
from rocline.phrasing import cell, ci_title, number, percent, rate
from rocline.sections import Section

if TYPE_CHECKING:
    from rocline.analyses.curve.point import OperatingPoint

CURVE_METRICS = {
    "auc": "AUC",
    "gini": "Gini",
    "ks": "KS",
    "average_precision": "Average precision",
    "equal_error_rate": "Equal error rate",
}
# The words for each metric of a point, and how its values are spelled.
POINT_METRICS: dict[str, tuple[str, Callable[[Any], str]]] = {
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

Intervals = Mapping[str, Estimate | None]


def curve_section(title: str, curve: Any, intervals: Intervals | None = None) -> Section:
    """The metrics of a whole curve, which is a `Roc` or a `Scan`."""
    intervals = intervals or {}
    rows = [
        (words, cell(value), limits(intervals.get(name)))
        for name, words in CURVE_METRICS.items()
        if (value := getattr(curve, name, None)) is not None
    ]
    return Section(title, ("", "Value", _ci_title(intervals)), rows, [curve.reading])


def point_section(
    point: OperatingPoint,
    score: str = "score",
    intervals: Intervals | None = None,
    corrected: Mapping[str, Estimate] | None = None,
) -> Section:
    """Every metric of one operating point of the score of that name."""
    intervals, corrected = intervals or {}, corrected or {}
    rows = [
        (
            words,
            spell(getattr(point, name)),
            limits(intervals.get(name), spell),
            spell(corrected[name].value) if name in corrected else "",
            limits(corrected.get(name), spell),
        )
        for name, (words, spell) in POINT_METRICS.items()
        if getattr(point, name) is not None
    ]
    sentences = []
    if point.tp is not None:
        matrix = {"TP": point.tp, "FP": point.fp, "FN": point.fn, "TN": point.tn}
        counts = "; ".join(f"{name} {cell(count)}" for name, count in matrix.items())
        sentences.append(f"{'Sums of weights: ' * isinstance(point.tp, float)}{counts}.")
    if point.prevalence is not None:
        sentences.append(f"PPV, NPV, accuracy, F1, MCC: at prevalence {percent(point.prevalence)}.")
    if len(point.ties) > 1:
        others = [tie.condition_on("").strip() for tie in point.ties[1:_TIES_LISTED]]
        more = "; ..." * (len(point.ties) > _TIES_LISTED)
        sentences.append(f"Equally good: {'; '.join(others)}{more}.")
    title = f"{point.rule[0].upper()}{point.rule[1:]}: {point.condition_on(score)}"
    head = ("", "Value", _ci_title(intervals), "Corrected", _ci_title(corrected))
    return Section(title, head, rows, sentences)


def _ci_title(intervals: Intervals) -> str:
    return next((ci_title(each.level) for each in intervals.values() if each is not None), "")
