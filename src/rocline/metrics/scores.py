"""The AUC and average precision, for two classes, several classes or several labels."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from rocline.analyses.classes import averages
from rocline.analyses.classes.class_scores import ClassScores
from rocline.errors import InputError
from rocline.inputs.containers import to_array
from rocline.inputs.matrix import Matrix
from rocline.inputs.sample import Sample
from rocline.measures.areas import auc_up_to, to_max_fpr
from rocline.measures.precision import sample_average_precision
from rocline.metrics.arguments import Arguments, require_choice, to_arguments, warn_undefined
from rocline.phrasing import listed

Average = Literal["micro", "macro", "samples", "weighted"] | None

_AVERAGES = ("macro", "weighted", None, "micro", "samples")
_ONE_CLASS = "y_true has only one class, so the AUC is undefined, and is given as NaN."
_NO_POSITIVES = "y_true has no positives, so the average precision is given as 0."


def roc_auc_score(
    y_true: Any,
    y_score: Any,
    *,
    average: Average = "macro",
    sample_weight: Any = None,
    max_fpr: float | None = None,
    multi_class: Literal["raise", "ovr", "ovo"] = "raise",
    labels: Any = None,
) -> Any:
    """The area under the ROC curve, as `sklearn.metrics.roc_auc_score` gives it.

    Args:
        y_true: A label per row, or a matrix of indicators. Of two labels, the greater is positive.
        y_score: A score per row, or a column per class or label. For several classes, each row
            holds probabilities, in the order of the sorted classes.
        average: Over classes or labels: "macro", "weighted" by their positives, "micro" over all
            cells, "samples" over rows, or None for the AUC of each.
        sample_weight: A weight per row, zero or more.
        max_fpr: Give McClish's standardized partial area, up to this false positive rate.
        multi_class: For several classes: "ovr", each against the rest, or "ovo", each pair.
        labels: The class of each column, sorted, where `y_true` may lack some.

    Returns:
        A float or, with `average=None`, an array. One class alone gives NaN and a warning.

    Examples:
        >>> roc_auc_score([0, 0, 1, 1], [0.2, 0.6, 0.5, 0.9])
        0.75

    References:
        Hand DJ, Till RJ (2001). A simple generalisation of the area under the ROC curve for
        multiple class classification problems. Machine Learning 45, 171-186.
        McClish DK (1989). Analyzing a portion of the ROC curve. Medical Decision Making 9, 190-195.
    """
    require_choice(average, "average", _AVERAGES)
    require_choice(multi_class, "multi_class", ("raise", "ovr", "ovo"))
    limit = to_max_fpr(max_fpr)
    given = to_arguments(y_true, y_score, sample_weight)
    targets = given.targets

    def area(sample: Sample) -> float:
        return auc_up_to(sample, limit)

    if targets.codes.ndim == 2:
        found = _averaged(area, _by_label(given, targets.positive(None)), average)
    elif len(targets.code_of) > 2 or given.scores.shape[1:] > (2,):
        if limit < 1:
            raise InputError("max_fpr does not apply to several classes. Leave it out.")
        if multi_class == "raise":
            raise InputError("There are several classes. Set multi_class to 'ovr' or 'ovo'.")
        classes = _by_class(given, labels)
        if not np.allclose(1, given.scores.sum(axis=1)):
            raise InputError(
                "The rows of y_score do not add up to 1. Pass probabilities, or use "
                "rocline.multiclass, which takes any scores."
            )
        require_choice(average, "average", _AVERAGES[: 4 if multi_class == "ovr" else 3])
        found = (
            _averaged(area, classes, average)
            if multi_class == "ovr"
            else _by_pair(classes, average)
        )
    else:
        found = area(given.sample(targets.flags(max(targets.code_of))))
    if np.isnan(found).any() if isinstance(found, np.ndarray) else math.isnan(found):
        warn_undefined(_ONE_CLASS)
    return found


def average_precision_score(
    y_true: Any,
    y_score: Any,
    *,
    average: Average = "macro",
    pos_label: Any = 1,
    sample_weight: Any = None,
) -> Any:
    """The step-wise area under the precision-recall curve, as scikit-learn gives it.

    Args:
        y_true: A label per row, or a matrix of indicators.
        y_score: A score per row, or a column per sorted class or per label.
        average: As in `roc_auc_score`.
        pos_label: The positive one of two classes. It stays 1 for several classes or labels.
        sample_weight: A weight per row, zero or more.

    Returns:
        A float or, with `average=None`, an array. No positives give 0 and a warning.

    Examples:
        >>> average_precision_score([0, 1, 0, 1], [0.2, 0.3, 0.5, 0.9])
        0.8333333333333333

    References:
        Manning CD, Raghavan P, Schütze H (2008). Introduction to Information Retrieval,
        section 8.4. Cambridge University Press.
    """
    require_choice(average, "average", _AVERAGES)
    given = to_arguments(y_true, y_score, sample_weight)
    targets = given.targets
    if targets.codes.ndim == 2 or len(targets.code_of) > 2:
        require_choice(pos_label, "pos_label", (1,))
        several = targets.codes.ndim == 2
        classes = _by_label(given, targets.flags(1)) if several else _by_class(given, None)
        found = _averaged(sample_average_precision, classes, average)
        totals = classes.positive(slice(None)).any(
            axis={"samples": 0, "micro": None}.get(average or "", 1)
        )
        lacking = not totals.all()
    else:
        if len(targets.code_of) == 2:
            require_choice(pos_label, "pos_label", list(targets.code_of))
        found = sample_average_precision(given.sample(targets.flags(pos_label)))
        lacking = not found
    if lacking:
        warn_undefined(_NO_POSITIVES)
    return found


def _by_label(given: Arguments, positive: NDArray[np.bool_]) -> ClassScores:
    if given.scores.shape != positive.shape:
        raise InputError(
            f"y_true has shape {positive.shape} but y_score has {given.scores.shape}. Pass a "
            "score for each indicator."
        )
    scores, truth = Matrix(given.scores).columns(), Matrix(positive).columns()
    return ClassScores(tuple(range(len(scores))), scores, truth, weight=given.weight)


def _by_class(given: Arguments, labels: Any) -> ClassScores:
    codes, code_of = given.targets
    classes = list(code_of) if labels is None else to_array(labels).ravel().tolist()
    if classes != sorted(set(classes)) or not code_of.keys() <= set(classes):
        raise InputError(
            f"labels is {listed(classes)}. It must be sorted, without repeats, and hold every "
            f"label of y_true: {listed(list(code_of))}."
        )
    if given.scores.shape[1:] != (len(classes),):
        raise InputError(
            f"There are {len(classes):,} classes, but y_score has shape {given.scores.shape}. "
            "Pass a column for each class."
        )
    place_of = {label: place for place, label in enumerate(classes)}
    rising, present = zip(*sorted((code, label) for label, code in code_of.items()), strict=True)
    places = np.array([place_of[label] for label in present], np.min_scalar_type(len(classes)))
    truth = places[np.searchsorted(rising, codes)]
    return ClassScores(tuple(classes), Matrix(given.scores).columns(), truth, weight=given.weight)


def _averaged(area: Callable[[Sample], float], classes: ClassScores, average: Average) -> Any:
    if average == "weighted" and not classes.totals(None).any():
        return 0.0
    if average is None:
        return np.array(classes.map_classes(lambda place: area(classes.sample(place))))
    if average != "samples":
        return averages.mean_area(classes, area, average)
    truth = classes.positive(slice(None)).T.copy()
    by_row = ClassScores(tuple(range(len(truth))), classes.scores.T.copy(), truth)
    return float(np.average(_averaged(area, by_row, None), weights=classes.weight))


def _by_pair(classes: ClassScores, average: Average) -> float:
    if average is None:
        raise NotImplementedError("multi_class='ovo' takes average='macro' or 'weighted'.")
    if classes.weight is not None:
        raise InputError("multi_class='ovo' takes no sample_weight here. rocline.multiclass does.")
    present, truth = np.unique(classes.truth, return_inverse=True)
    if len(present) < 2:
        return math.nan
    classes = ClassScores(tuple(present), classes.scores[present], truth)
    aucs = averages.mean_pair_aucs(averages.pair_aucs(classes))
    return averages.mean(aucs, averages.class_shares(classes, average))
