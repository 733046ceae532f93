"""Curves and AUCs for several classes, or for several labels a row."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Unpack

from rocline.analyses.classes.class_scores import (
    ClassScores,
    RowOptions,
    checked_direction,
)
from rocline.analyses.classes.columns import named_scores, without_empty
from rocline.analyses.classes.results import Multiclass, Multilabel
from rocline.analyses.classes.scored_rows import class_rows, label_rows
from rocline.inference.estimate import to_level
from rocline.inference.formulas import (
    Formula,
    to_average_formula,
)
from rocline.inputs.outcomes import to_label_choice

if TYPE_CHECKING:
    pass


def multiclass(
    y_true: Any,
    y_scores: Any,
    labels: Any = None,
    *,
    ignore_label: Any = None,
    skip_empty: bool = False,
    level: float = 0.95,
    method: Formula | None = None,
    **options: Unpack[RowOptions],
) -> Multiclass:
    """A curve for each class against the rest, and the averages of their AUCs.

    Args:
        y_true: The class of each row, or a mask with the class of each pixel.
        y_scores: A matrix, frame or mapping with a column per class. Rows need not add up to 1.
            For a mask, the classes are on the second axis or on the last.
        labels: The class of each column. By default the columns' names tell or, without names,
            the columns follow the sorted classes, as `predict_proba` orders them.
        ignore_label: A label, or a list of labels, whose rows are left out.
        skip_empty: Leave out a class that has no rows, instead of refusing it.
        level: The confidence level of the tables.
        method: The intervals' formula: "wilson" (the default), "delong" or "logit".
        **options: `direction`, `sample_weight`, `frequency` and `missing`, as in `roc`.

    Returns:
        A `Multiclass`, with `auc(scheme, average)`, `auc_interval`, a `table` of the classes,
        their curves in `per_class`, their `pairs`, and `plot`.

    Examples:
        >>> scores = {"cat": [8, 4, 1, 5], "dog": [1, 5, 2, 3], "fox": [1, 1, 7, 2]}
        >>> round(multiclass(["cat", "cat", "fox", "dog"], scores).auc("ovo"), 4)
        0.8333

    References:
        Hand DJ, Till RJ (2001). A simple generalisation of the area under the ROC curve for
        multiple class classification problems. Mach Learn 45:171-186.
        Fawcett T (2006). An introduction to ROC analysis. Pattern Recognit Lett 27:861-874.
    """
    choice = to_label_choice(ignore_label=ignore_label)
    (rows,) = class_rows(y_true, {"y_scores": y_scores}, choice, options)
    named = named_scores(rows, labels, checked_direction(options))
    return class_result(named, skip_empty, level, method)  # type: ignore[return-value]


def multilabel(
    y_true: Any,
    y_scores: Any,
    labels: Any = None,
    *,
    pos_label: Any = None,
    ignore_label: Any = None,
    skip_empty: bool = False,
    level: float = 0.95,
    method: Formula | None = None,
    **options: Unpack[RowOptions],
) -> Multilabel:
    """A curve for each label, where a row may have any number, and the averages of their AUCs.

    Args:
        y_true: A matrix, frame or mapping with an indicator column per label.
        y_scores: A column of scores per label, paired with the indicators by name or by place.
        labels: A name for each column.
        pos_label: The indicators' positive value, as in `roc`.
        ignore_label: A value, or a list of values, that marks a label as unknown for a row.
        skip_empty: Leave out a label that lacks positives or negatives, instead of refusing it.
        level, method: As in `multiclass`.
        **options: `direction`, `sample_weight`, `frequency` and `missing`, as in `roc`. A cell that
            is ignored or dropped is left out of its own label only: the others keep the row.

    Returns:
        A `Multilabel`, with `auc(average=)`, `auc_interval`, a `table` of the labels, their
        curves in `per_class`, and `plot`.

    Examples:
        >>> multilabel([[1, 1], [0, 1], [0, 0]], [[0.9, 0.8], [0.2, 0.3], [0.4, 0.6]]).auc()
        0.75

    References:
        Zhang ML, Zhou ZH (2014). A review on multi-label learning algorithms. IEEE Trans Knowl
        Data Eng 26:1819-1837.
    """
    choice = to_label_choice(pos_label, ignore_label=ignore_label)
    rows = label_rows(y_true, y_scores, choice, options)
    return class_result(
        named_scores(rows, labels, checked_direction(options)), skip_empty, level, method
    )


def class_result(
    class_scores: ClassScores, skip_empty: bool, level: float, method: Formula | None = None
) -> Multilabel:
    """The result for checked rows: a `Multiclass` if each has one class."""
    kind = Multiclass if class_scores.truth.ndim == 1 else Multilabel
    return kind(
        without_empty(class_scores, skip_empty), to_level(level), to_average_formula(method)
    )
