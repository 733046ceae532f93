"""The functions that make a curve or its area from users' data."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Unpack

from numpy.typing import NDArray

from rocline.analyses.curve.roc import Roc
from rocline.inputs.points import to_points
from rocline.inputs.sample import (
    Missing,
    Options,
    Sample,
    grades_to_sample,
    plain_sample,
    to_sample,
)
from rocline.inputs.scores import Direction
from rocline.measures.areas import sample_auc
from rocline.ranking.counts import Counts
from rocline.ranking.tally import curve_arrays, tally


def roc_auc(y_true: Any, y_score: Any, **options: Unpack[Options]) -> float:
    """The area under the ROC curve, by the fastest path. It takes the options of `roc`.

    >>> roc_auc([1, 1, 0, 1, 0], [0.9, 0.8, 0.7, 0.7, 0.4])
    0.9166666666666666
    """
    sample = None if options else plain_sample(y_true, y_score)
    return sample_auc(sample or to_sample(y_true, y_score, **options))


def roc_curve(y_true: Any, y_score: Any, **options: Unpack[Options]) -> dict[str, NDArray[Any]]:
    """Arrays `fpr`, `tpr` and `thresholds`: (0, 0), then a point per distinct score.

    It takes the options of `roc`.

    >>> roc_curve([1, 0, 1, 0], [0.9, 0.5, 0.5, 0.1])["tpr"]
    array([0. , 0.5, 1. , 1. ])
    """
    tpr, fpr, thresholds = curve_arrays(to_sample(y_true, y_score, **options))
    return {"fpr": fpr, "tpr": tpr, "thresholds": thresholds}


def roc(y_true: Any, y_score: Any, *, cluster: Any = None, **options: Unpack[Options]) -> Roc:
    """The curve of one score, with its areas, cutoffs, intervals and plots.

    Args:
        y_true: The labels, as a list, array, column or tensor. A mask of any shape, with scores of
            the same shape, is taken cell by cell.
        y_score: Numbers, booleans, dates or ordered categories, compared exactly.
        pos_label: The positive class. Inferred only for 0/1, -1/1, booleans and words like yes/no.
            A list joins several labels into one class.
        neg_label: The label or labels of the negative class. With `pos_label`, rows of any other
            label are left out and counted.
        against_rest: Whether all labels besides `pos_label`, or `neg_label`, form the other class.
        ignore_label: A label or labels whose rows are left out, such as 255 in a mask.
        direction: "higher" calls score >= threshold positive; "lower", score <= threshold.
        order: Text ratings from the lowest score to the highest.
        sample_weight: Sampling weights; their scale does not matter.
        frequency: How many cases each row stands for.
        missing: "raise" refuses rows with a missing value; "drop" leaves them out, with a note.
        cluster: The person or unit of each row, where several rows share one.

    >>> curve = roc(["ill", "well", "ill", "well"], [7.1, 3.0, 5.2, 4.4], pos_label="ill")
    >>> curve.cutoff().threshold
    5.2
    """
    return from_sample(to_sample(y_true, y_score, cluster=cluster, **options))


def from_counts(
    scores: Any,
    positives: Any,
    negatives: Any,
    *,
    direction: Direction = "higher",
    order: Sequence[Any] | None = None,
    missing: Missing = "raise",
) -> Roc:
    """The curve of a rating or grade table, equal to that of its cases one by one.

    >>> from_counts(["A", "B", "C"], [1, 3, 6], [6, 3, 1], order=["A", "B", "C"]).auc
    0.825
    """
    return from_sample(
        grades_to_sample(
            scores, positives, negatives, direction=direction, order=order, missing=missing
        )
    )


def from_points(fpr: Any, tpr: Any, percent: bool = False) -> Roc:
    """A published curve, from lists or text such as "0, 5%, 0.12". It is sorted and completed.

    >>> from_points([0, 0.5, 1], "0, 75%, 1").auc
    0.625
    """
    points = to_points(fpr, tpr, percent=percent)
    return Roc(Counts(points.tpr, points.fpr), None, points.notes)


def from_sample(sample: Sample) -> Roc:
    """The curve of checked rows."""
    # Intervals need the rows themselves only if they are weighted or clustered.
    keep_rows = sample.weight is not None or sample.cluster is not None
    return Roc(tally(sample, keep_rows=keep_rows), sample.classes, sample.notes)
