"""The checked input of one curve."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rocline.errors import InputError, refuse_unknown
from rocline.inputs.column import holds_nan
from rocline.inputs.containers import flattened, require_same_row_order, to_column
from rocline.inputs.labels import ONE_AND_ZERO, Classes, mark_ones, require_both, split_classes
from rocline.inputs.outcomes import OtherLabels, to_label_choice
from rocline.inputs.rows import Rows, to_rows
from rocline.inputs.scores import Direction, Scores, to_scores
from rocline.inputs.weights import to_amounts

Missing = Literal["raise", "drop"]

_PLAIN_SCORES = (np.dtype(np.float64), np.dtype(np.float32))


class Options(OtherLabels, total=False):
    """The keyword options that every function of labels and scores takes."""

    pos_label: Any
    direction: Direction
    order: Sequence[Any] | None
    sample_weight: Any
    frequency: Any
    missing: Missing


class Sample(NamedTuple):
    """Complete rows of positive weight. The arrays may be the caller's: read them, keep none."""

    positive: NDArray[np.bool_]
    scores: Scores
    weight: NDArray[np.float64] | None = None  # in multiples of weight_unit
    frequency: NDArray[np.int64] | None = None
    weight_unit: float = 1.0
    cluster: NDArray[Any] | None = None  # integer codes, possibly with gaps
    classes: Classes | None = None
    notes: tuple[str, ...] = ()

    def amounts(self, rows: Any) -> NDArray[Any] | None:
        """How much some rows count, by weight and frequency; None if each counts once."""
        if self.weight is None:
            return None if self.frequency is None else self.frequency[rows]
        weight: NDArray[Any] = self.weight[rows]
        return weight if self.frequency is None else weight * self.frequency[rows]


def to_sample(
    y_true: Any,
    y_score: Any,
    *,
    pos_label: Any = None,
    neg_label: Any = None,
    against_rest: bool = False,
    ignore_label: Any = None,
    direction: str = "higher",
    order: Sequence[Any] | None = None,
    sample_weight: Any = None,
    frequency: Any = None,
    missing: str = "raise",
    cluster: Any = None,
    **unknown: object,
) -> Sample:
    """Check labels and scores, which must hold both classes."""
    refuse_unknown(unknown, Options.__optional_keys__)
    y_true, y_score, sample_weight, frequency, cluster = flattened(
        y_true, y_score, sample_weight, frequency, cluster
    )
    inputs = {"y_true": y_true, "y_score": y_score}
    if cluster is not None:
        inputs["cluster"] = cluster
    choice = to_label_choice(pos_label, neg_label, against_rest, ignore_label)
    rows = to_rows(
        inputs, sample_weight=sample_weight, frequency=frequency, missing=missing, choice=choice
    )
    positive, classes = both_classes(rows)
    return Sample(
        positive,
        to_scores(rows.columns["y_score"], "y_score", direction, order),
        rows.weight,
        rows.frequency,
        rows.weight_unit,
        None if cluster is None else rows.columns["cluster"].coded()[0],
        classes,
        rows.notes,
    )


def plain_sample(y_true: Any, y_score: Any) -> Sample | None:
    """`to_sample` in half the time, for the usual arrays; None for any other or faulty input."""
    if not (
        type(y_true) is type(y_score) is np.ndarray
        and y_score.ndim == 1
        and y_true.shape == y_score.shape
        and y_score.dtype in _PLAIN_SCORES
        and (positive := mark_ones(y_true)) is not None
    ) or holds_nan(y_score):
        return None
    return Sample(positive, Scores(y_score, None, "higher"), classes=ONE_AND_ZERO)


def both_classes(rows: Rows) -> tuple[NDArray[np.bool_], Classes]:
    """Split the column "y_true" by the rows' choice of labels, unless just one class remains."""
    rows.choice.require_seen(rows.seen)
    labels = rows.columns["y_true"]
    positive, classes = np.empty(0, np.bool_), Classes(None, None)
    if len(labels.values):
        positive, classes = split_classes(labels, *rows.choice.names)
    require_both(classes, rows.n_dropped, rows.n_unused, sum(rows.other_labels.values()))
    return positive, classes


def grades_to_sample(
    scores: Any,
    positives: Any,
    negatives: Any,
    *,
    direction: str = "higher",
    order: Sequence[Any] | None = None,
    missing: str = "raise",
) -> Sample:
    """A table with a row per grade, as two rows per grade with frequencies."""
    inputs = {"scores": scores, "positives": positives, "negatives": negatives}
    require_same_row_order(inputs)
    columns = {name: to_column(data, name) for name, data in inputs.items()}
    rows = to_rows(columns, missing=missing)
    n_grades = len(rows.columns["scores"].values)
    if not n_grades:
        require_both(Classes(None, None), rows.n_dropped)
    counts = []
    for name in ("positives", "negatives"):
        given = to_amounts(columns[name], name, whole=True).values
        counts.append(given if rows.kept is None else given[rows.kept])
        if not counts[-1].any():
            raise InputError(f"There are no {name}: their counts are all 0. A curve needs both.")
    frequency = np.concatenate(counts)
    used = np.flatnonzero(frequency)
    grades = to_scores(rows.columns["scores"].take(used % n_grades), "scores", direction, order)
    return Sample(used < n_grades, grades, frequency=frequency[used], notes=rows.notes)
