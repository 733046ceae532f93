"""The functions that make a curve or its area from users' data."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Unpack

import numpy as np
from numpy.typing import NDArray

from rocline.analyses.curve.roc import Roc
from rocline.errors import InputError, option
from rocline.inputs.numbers import to_whole
from rocline.inputs.points import Points, to_points
from rocline.inputs.sample import (
    Missing,
    Options,
    Sample,
    grades_to_sample,
    plain_sample,
    to_sample,
)
from rocline.inputs.scores import Direction
from rocline.inputs.signatures import passing_on
from rocline.inputs.weights import MOST_CASES
from rocline.measures.areas import sample_auc
from rocline.ranking.counts import Counts
from rocline.ranking.tally import curve_arrays, tally

_with_options = passing_on(to_sample, Options.__optional_keys__)


@_with_options
def roc_auc(y_true: Any, y_score: Any, **options: Unpack[Options]) -> float:
    """The area under the ROC curve, by the fastest path.

    Args:
        y_true: The labels, as a list, array, column or tensor.
        y_score: Numbers, booleans, dates or ordered categories, compared exactly.
        pos_label: The positive class. Inferred only for 0/1, -1/1, booleans and words like yes/no.
        neg_label: The negative class. With `pos_label`, rows of any other label are left out.
        against_rest: Whether all labels besides the named class form the other.
        ignore_label: A label or labels whose rows are left out.
        direction: "higher" calls score >= threshold positive; "lower", score <= threshold.
        order: Text ratings from the lowest score to the highest.
        sample_weight: Sampling weights; their scale does not matter.
        frequency: How many cases each row stands for.
        missing: "raise" refuses rows with a missing value; "drop" leaves them out.

    Returns:
        The chance that a positive outranks a negative, with ties counting half.

    Examples:
        >>> roc_auc([1, 1, 0, 1, 0], [0.9, 0.8, 0.7, 0.7, 0.4])
        0.9166666666666666

    References:
        Hanley and McNeil (1982), Radiology 143:29-36.
    """
    return sample_auc(_checked(y_true, y_score, options))


@_with_options
def roc_curve(y_true: Any, y_score: Any, **options: Unpack[Options]) -> dict[str, NDArray[Any]]:
    """The points of the ROC curve, as plain arrays.

    Args:
        y_true: The labels, as a list, array, column or tensor.
        y_score: Numbers, booleans, dates or ordered categories, compared exactly.
        pos_label: The positive class. Inferred only for 0/1, -1/1, booleans and words like yes/no.
        neg_label: The negative class. With `pos_label`, rows of any other label are left out.
        against_rest: Whether all labels besides the named class form the other.
        ignore_label: A label or labels whose rows are left out.
        direction: "higher" calls score >= threshold positive; "lower", score <= threshold.
        order: Text ratings from the lowest score to the highest.
        sample_weight: Sampling weights; their scale does not matter.
        frequency: How many cases each row stands for.
        missing: "raise" refuses rows with a missing value; "drop" leaves them out.

    Returns:
        A dict of `fpr`, `tpr` and `thresholds`. After (0, 0) at an infinite threshold, it has a
        point for each distinct score.

    Examples:
        >>> roc_curve([1, 0, 1, 0], [0.9, 0.5, 0.5, 0.1])["tpr"]
        array([0. , 0.5, 1. , 1. ])

    References:
        Fawcett (2006), Pattern Recognit Lett 27:861-874.
    """
    tpr, fpr, thresholds = curve_arrays(_checked(y_true, y_score, options))
    return {"fpr": fpr, "tpr": tpr, "thresholds": thresholds}


@_with_options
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

    Returns:
        A `Roc`, which prints as a summary.

    Examples:
        >>> curve = roc(["ill", "well", "ill", "well"], [7.1, 3.0, 5.2, 4.4], pos_label="ill")
        >>> curve.cutoff().threshold
        5.2

    References:
        Fawcett (2006), Pattern Recognit Lett 27:861-874.
    """
    given: Mapping[str, Any] = options if cluster is None else {**options, "cluster": cluster}
    return from_sample(_checked(y_true, y_score, given))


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

    Args:
        scores: The grade or rating of each row of the table.
        positives: The number of positive cases in each.
        negatives: The number of negative cases in each.
        direction: Whether "higher" or "lower" scores mean positive.
        order: Text ratings from the lowest score to the highest.
        missing: "raise" refuses a row with a missing value; "drop" leaves it out, with a note.

    Returns:
        A `Roc`, with the same intervals and tests as the cases would have.

    Examples:
        >>> from_counts(["A", "B", "C"], [1, 3, 6], [6, 3, 1], order=["A", "B", "C"]).auc
        0.825

    References:
        Hanley and McNeil (1982), Radiology 143:29-36.
    """
    return from_sample(
        grades_to_sample(
            scores, positives, negatives, direction=direction, order=order, missing=missing
        )
    )


def from_points(
    fpr: Any,
    tpr: Any,
    percent: bool = False,
    *,
    specificity: bool = False,
    n_pos: int | None = None,
    n_neg: int | None = None,
) -> Roc:
    """A published curve, from its points. They are sorted, and missing corners are added.

    The points of a curve, with its numbers of cases, amount to a table of ratings. Intervals and
    tests are those of that table, so they concern the area under straight lines between these
    cutoffs. That is usually less than the area under the score's whole curve. Where the
    rates are too rounded to tell the counts, the AUC's and each point's intervals allow for that.

    Args:
        fpr: False positive rates, as a list or as text such as "0, 5%, 0.12".
        tpr: True positive rates, likewise.
        percent: Whether bare numbers run from 0 to 100.
        specificity: Whether `fpr` holds specificities instead.
        n_pos: The number of positive cases behind the curve.
        n_neg: That of negatives. With both, the curve has intervals, and `compare_unpaired`
            takes it.

    Returns:
        A curve without thresholds. The numbers of cases are not taken as a prevalence.

    Examples:
        >>> from_points([0, 0.5, 1], "0, 75%, 1").auc
        0.625
        >>> curve = from_points([0.1, 0.4], [0.5, 0.8], n_pos=50, n_neg=80)
        >>> round(curve.auc_interval().se, 3)
        0.042

    References:
        Bamber D (1975). The area above the ordinal dominance graph and the area below the receiver
        operating characteristic graph. Journal of Mathematical Psychology 12, 387-415.
    """
    points = to_points(fpr, tpr, percent=percent, specificity=specificity)
    return from_checked_points(points, n_pos, n_neg)


def from_checked_points(points: Points, n_pos: int | None, n_neg: int | None) -> Roc:
    """The curve of checked points."""
    if (n_pos is None) != (n_neg is None):
        raise InputError(f"Intervals need both {option('n_pos')} and {option('n_neg')}.")
    added = tuple(np.flatnonzero(points.places < 0).tolist())
    counts, notes = Counts(points.tpr, points.fpr, added=added, is_published=True), points.notes
    if n_pos is None:
        return Roc(counts, None, notes)
    n_pos, n_neg = to_whole(n_pos, "n_pos", 2, MOST_CASES), to_whole(n_neg, "n_neg", 2, MOST_CASES)
    # Rounded rates seldom give whole cases, so none are made up: the rates stay as given.
    squares = np.diff(points.tpr) / n_pos, np.diff(points.fpr) / n_neg
    step = points.step if points.step * max(n_pos, n_neg) > 1 else 0.0
    if step:
        notes += (f"The AUC's and each point's intervals allow for rates rounded to {step:g}.",)
    counts = replace(counts, n_pos=n_pos, n_neg=n_neg, squares=squares, rate_step=step)
    return Roc(counts, None, notes)


def from_sample(sample: Sample) -> Roc:
    """The curve of checked rows."""
    # Intervals need the rows themselves only if they are weighted or clustered.
    keep_rows = sample.weight is not None or sample.cluster is not None
    return Roc(tally(sample, keep_rows=keep_rows), sample.classes, sample.notes)


def _checked(y_true: Any, y_score: Any, options: Mapping[str, Any]) -> Sample:
    sample = None if options else plain_sample(y_true, y_score)
    return sample or to_sample(y_true, y_score, **options)
