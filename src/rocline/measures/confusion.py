"""Every metric of a confusion matrix, for one point or many."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rocline.ranking.counts import Counts
from rocline.ranking.memory import new_array
from rocline.ranking.threads import map_blocks

UNDEFINED_NOTE = (
    "PPV, LR+ and MCC are undefined where no case is called positive; NPV, LR- and MCC, where "
    "none is called negative."
)


def cells(counts: Counts, points: Any) -> dict[str, NDArray[Any]]:
    """The confusion matrices at `points`, in cases or in the user's weights."""
    tp, fp = counts.tp[points], counts.fp[points]
    matrix = {"tp": tp, "fp": fp, "fn": counts.tp[-1] - tp, "tn": counts.fp[-1] - fp}
    if counts.weight_unit == 1:
        return matrix
    with np.errstate(over="ignore"):
        return {name: amount * counts.weight_unit for name, amount in matrix.items()}


def class_scales(total_pos: Any, total_neg: Any, prevalence: Any) -> tuple[Any, Any]:
    """Factors for positives and negatives that bring their totals to `prevalence`, if given."""
    if prevalence is None:
        return 1, 1
    return prevalence / total_pos, (1 - prevalence) / total_neg


def rates(tp: Any, fp: Any, total_pos: Any, total_neg: Any) -> dict[str, Any]:
    """The metrics that hold at any prevalence. Undefined ones are NaN."""
    tpr, fpr = np.divide(tp, total_pos), np.divide(fp, total_neg)
    specificity = (total_neg - fp) / total_neg
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        return {
            "fpr": fpr,
            "tpr": tpr,
            "sensitivity": tpr,
            "specificity": specificity,
            "youden": tpr - fpr,
            "lr_positive": tpr / fpr,
            "lr_negative": np.divide((total_pos - tp) / total_pos, specificity),
        }


def predictive_values(
    tp: Any, fp: Any, total_pos: Any, total_neg: Any, prevalence: float | None = None
) -> dict[str, Any]:
    """The metrics that depend on prevalence: the observed one, unless given. Undefined is NaN."""
    per_pos, per_neg = map(np.float64, class_scales(total_pos, total_neg, prevalence))
    fn, tn = (total_pos - tp) * per_pos, (total_neg - fp) * per_neg
    tp, fp = tp * per_pos, fp * per_neg
    pos, neg = total_pos * per_pos, total_neg * per_neg
    with np.errstate(invalid="ignore"):
        return {
            "ppv": tp / (tp + fp),
            "npv": tn / (tn + fn),
            "accuracy": (tp + tn) / (pos + neg),
            "f1": 2 * tp / (tp + fp + pos),
            "mcc": (tp * tn - fp * fn) / np.sqrt((tp + fp) * (tn + fn) * (pos * neg)),
        }


def point_metrics(counts: Counts, points: Any, prevalence: float | None) -> dict[str, Any]:
    """All that the curve allows at `points`: a published one has no cases and no prevalence.

    `points` is one place, an array of places, or a slice of consecutive ones.
    """
    if not isinstance(points, slice):
        return _metrics(counts, points, prevalence)
    # By block, since the temporary arrays of a whole curve would cost more than the result.
    part = range(len(counts.tp))[points]
    first = _metrics(counts, slice(1), prevalence)
    columns = {name: new_array(len(part), values.dtype) for name, values in first.items()}
    columns["sensitivity"] = columns["tpr"]

    def fill(rows: slice) -> None:
        own = part[rows]
        for name, values in _metrics(counts, slice(own.start, own.stop), prevalence).items():
            columns[name][rows] = values

    map_blocks(fill, len(part))
    return columns


def _metrics(counts: Counts, points: Any, prevalence: float | None) -> dict[str, Any]:
    totals = (counts.tp[points], counts.fp[points], counts.total_pos, counts.total_neg)
    metrics = rates(*totals)
    if counts.scores is not None:
        metrics = cells(counts, points) | metrics
    if counts.scores is not None or prevalence is not None:
        metrics |= predictive_values(*totals, prevalence)
    return metrics
