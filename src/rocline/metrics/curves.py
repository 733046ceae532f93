"""Curves as tuples of arrays, and the area under any of them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rocline.errors import InputError
from rocline.metrics.arguments import (
    require_same_length,
    to_arguments,
    to_numbers,
    warn_undefined,
)
from rocline.ranking.counts import Counts, to_rates
from rocline.ranking.memory import new_array
from rocline.ranking.order import gather
from rocline.ranking.tally import tally
from rocline.ranking.threads import map_blocks

Arrays = tuple[NDArray[np.float64], NDArray[np.float64], NDArray[Any]]


def roc_curve(
    y_true: Any,
    y_score: Any,
    *,
    pos_label: Any = None,
    sample_weight: Any = None,
    drop_intermediate: bool = True,
) -> Arrays:
    """The ROC curve, as `sklearn.metrics.roc_curve` gives it.

    Args:
        y_true: A label per row.
        y_score: A finite score per row; higher means positive.
        pos_label: The positive class. It may be left out for 0/1 and -1/1.
        sample_weight: A weight per row, zero or more.
        drop_intermediate: Leave out points midway between their neighbours.

    Returns:
        `fpr, tpr, thresholds`, from (0, 0) at an infinite threshold. The rate of a class without
        rows is NaN, with a warning.

    Examples:
        >>> fpr, tpr, thresholds = roc_curve([0, 1, 0, 1], [0.2, 0.3, 0.5, 0.9])
        >>> tpr
        array([0. , 0.5, 0.5, 1. , 1. ])

    References:
        Fawcett T (2006). An introduction to ROC analysis. Pattern Recognition Letters 27, 861-874.
    """
    counts = _to_counts(y_true, y_score, pos_label, sample_weight)
    if drop_intermediate:
        counts = _thinned(counts, _bends, first=1)
    return _rates(counts.fp, "negative"), _rates(counts.tp, "positive"), _thresholds(counts)


def precision_recall_curve(
    y_true: Any,
    y_score: Any,
    *,
    pos_label: Any = None,
    sample_weight: Any = None,
    drop_intermediate: bool = False,
) -> Arrays:
    """The precision-recall curve, as `sklearn.metrics.precision_recall_curve` gives it.

    Args:
        y_true, y_score, pos_label, sample_weight: As in `roc_curve`.
        drop_intermediate: Keep only the first and last point at each recall.

    Returns:
        `precision, recall, thresholds`, from the lowest threshold. The last point, precision 1
        at recall 0, has no threshold. Without positives, recall is 1, with a warning.

    Examples:
        >>> precision, recall, thresholds = precision_recall_curve([0, 1, 1], [0.5, 0.3, 0.9])
        >>> recall
        array([1. , 0.5, 0.5, 0. ])

    References:
        Davis J, Goadrich M (2006). The relationship between precision-recall and ROC curves.
        Proceedings of the 23rd International Conference on Machine Learning, 233-240.
    """
    counts = _to_counts(y_true, y_score, pos_label, sample_weight)
    if drop_intermediate:
        counts = _thinned(counts, _recall_changes, first=1)
    tp, fp, total = counts.tp[::-1], counts.fp[::-1], counts.total_pos
    precision, recall = new_array(len(tp), np.float64), new_array(len(tp), np.float64)

    def fill(rows: slice) -> None:
        recall[rows] = tp[rows]
        np.divide(
            recall[rows], np.add(recall[rows], fp[rows], out=precision[rows]), out=precision[rows]
        )
        recall[rows] /= total or 1

    map_blocks(fill, len(tp) - 1)
    if not total:
        warn_undefined("y_true has no positives, so recall is given as 1 at every threshold.")
        recall[:] = 1
    precision[-1], recall[-1] = 1, 0
    assert counts.scores is not None
    return precision, recall, counts.scores[::-1]


def det_curve(
    y_true: Any,
    y_score: Any,
    pos_label: Any = None,
    sample_weight: Any = None,
    drop_intermediate: bool = False,
) -> Arrays:
    """The detection error tradeoff curve, as `sklearn.metrics.det_curve` gives it.

    Args:
        y_true, y_score, pos_label, sample_weight: As in `roc_curve`. There must be two classes.
        drop_intermediate: Keep only the first and last point at each false negative rate.

    Returns:
        `fpr, fnr, thresholds`, from the strictest threshold that misses no positive to the
        laxest that gives no false alarm.

    Examples:
        >>> fpr, fnr, thresholds = det_curve([0, 1, 0, 1], [0.2, 0.3, 0.5, 0.9])
        >>> fnr
        array([0. , 0.5, 0.5])

    References:
        Martin A, Doddington G, Kamm T, Ordowski M, Przybocki M (1997). The DET curve in
        assessment of detection task performance. Proceedings of Eurospeech, 1895-1898.
    """
    counts = _to_counts(y_true, y_score, pos_label, sample_weight, two_classes=True)
    if not (counts.total_pos and counts.total_neg):
        raise InputError("This curve takes positives and negatives. Check pos_label and weights.")
    if drop_intermediate:
        counts = _thinned(counts, _recall_changes, first=0)
    tp, fp, scores = counts.tp, counts.fp, counts.scores
    assert scores is not None
    first, last = int(fp.searchsorted(0, "right")) - 1, int(tp.searchsorted(tp[-1]))
    found, alarms = tp[first : last + 1][::-1], fp[first : last + 1][::-1]
    fpr, fnr = new_array(len(found), np.float64), new_array(len(found), np.float64)

    def fill(rows: slice) -> None:
        np.divide(alarms[rows], fp[-1], out=fpr[rows])
        np.divide(tp[-1] - found[rows], tp[-1], out=fnr[rows])

    map_blocks(fill, len(found))
    thresholds = _thresholds(counts)[: last + 1] if not first else scores[first - 1 : last]
    return fpr, fnr, thresholds.astype(np.float64, copy=False)[::-1]


def auc(x: Any, y: Any) -> float:
    """The area under any curve by the trapezoid rule, as `sklearn.metrics.auc` gives it.

    Args:
        x: Two or more values that never fall, or never rise.
        y: The height at each.

    Returns:
        The area, whichever way `x` runs.

    Examples:
        >>> auc([0, 0.5, 1], [0, 0.75, 1])
        0.625

    References:
        Bamber D (1975). The area above the ordinal dominance graph and the area below the receiver
        operating characteristic graph. Journal of Mathematical Psychology 12, 387-415.
    """
    x, y = (to_numbers(*each).astype(np.float64, copy=False) for each in ((x, "x"), (y, "y")))
    require_same_length(x=x, y=y)
    if x.ndim > 1 or y.ndim > 1 or len(x) < 2:
        raise InputError("An area takes two or more points. Pass x and y as vectors.")

    def add_up(steps: slice) -> tuple[float, bool, bool]:
        widths, heights = x[1:][steps] - x[:-1][steps], y[1:][steps] + y[:-1][steps]
        heights *= widths
        return (
            np.add.reduce(heights),
            widths.item(widths.argmin()) < 0,
            widths.item(widths.argmax()) > 0,
        )

    areas, falls, rises = zip(*map_blocks(add_up, len(x) - 1), strict=True)
    if any(falls) and any(rises):
        raise InputError("x both rises and falls. Sort the points by x.")
    return float(sum(areas) / (-2 if any(falls) else 2))


def _to_counts(
    y_true: Any, y_score: Any, pos_label: Any, sample_weight: Any, two_classes: bool = False
) -> Counts:
    given = to_arguments(y_true, y_score, sample_weight)
    if two_classes and (found := len(given.targets.code_of)) != 2:
        raise InputError(f"This curve takes two classes, but y_true has {found:,}.")
    return tally(given.sample(given.targets.positive(pos_label)))


def _thinned(
    counts: Counts, matters: Callable[[NDArray[Any], NDArray[Any]], NDArray[np.bool_]], first: int
) -> Counts:
    """The points up to `first`, the last, and those between that `matters` picks."""
    tp, fp = counts.tp[first:], counts.fp[first:]
    kept = np.ones(len(counts.tp), np.bool_)

    def pick(inner: slice) -> None:
        around = slice(inner.start, inner.stop + 2)
        kept[first + 1 :][inner] = matters(tp[around], fp[around])

    map_blocks(pick, len(tp) - 2)
    points = kept.nonzero()[0]
    assert counts.scores is not None
    return Counts(
        gather(counts.tp, points), gather(counts.fp, points), gather(counts.scores, points[1:] - 1)
    )


def _bends(tp: NDArray[Any], fp: NDArray[Any]) -> NDArray[np.bool_]:
    up, across = tp[1:] - tp[:-1], fp[1:] - fp[:-1]
    return (up[1:] != up[:-1]) | (across[1:] != across[:-1])  # type: ignore[no-any-return]


def _recall_changes(tp: NDArray[Any], _fp: NDArray[Any]) -> NDArray[np.bool_]:
    return tp[2:] != tp[:-2]  # type: ignore[no-any-return]


def _rates(totals: NDArray[Any], noun: str) -> NDArray[np.float64]:
    if totals[-1]:
        return to_rates(totals)
    warn_undefined(f"y_true has no {noun}s, so their rate is undefined, and is given as NaN.")
    return np.full(len(totals), np.nan)


def _thresholds(counts: Counts) -> NDArray[np.float64]:
    return counts.new_thresholds().astype(np.float64, copy=False)
