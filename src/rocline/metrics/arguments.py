"""Check arguments by scikit-learn's rules, and warn as it does."""

from __future__ import annotations

import math
import sys
import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rocline.errors import InputError
from rocline.inputs.column import Column, extremes
from rocline.inputs.containers import to_array, to_column
from rocline.inputs.labels import distinct_values, mark_ones
from rocline.inputs.sample import Sample
from rocline.inputs.scores import Scores
from rocline.inputs.weights import to_amounts
from rocline.phrasing import counted, listed


class Targets(NamedTuple):
    """`y_true`: a code for each row or, for several labels a row, for each cell."""

    codes: NDArray[Any]
    code_of: dict[Any, Any]  # the labels that occur, from the lowest

    def flags(self, label: Any) -> NDArray[np.bool_]:
        """Where `y_true` is `label`."""
        if label not in self.code_of:
            return np.zeros(self.codes.shape, np.bool_)
        code = self.code_of[label]
        return self.codes if code is True else self.codes == code

    def positive(self, pos_label: Any) -> NDArray[np.bool_]:
        """The flags of `pos_label`, which may be None for 0/1 and -1/1."""
        labels = self.code_of.keys()
        if pos_label is None and not (labels <= {0, 1} or labels <= {-1, 1}):
            raise InputError(
                f"y_true holds {listed(list(labels))}. Name the positive class with pos_label, or "
                "use the labels 0 and 1, or -1 and 1."
            )
        return self.flags(1 if pos_label is None else pos_label)


class Arguments(NamedTuple):
    """Checked arrays of one length. Rows of zero weight are gone, but their labels are known."""

    targets: Targets
    scores: NDArray[Any]
    weight: NDArray[np.float64] | None

    def sample(self, positive: NDArray[np.bool_]) -> Sample:
        """The problem of two classes."""
        if positive.ndim > 1 or self.scores.ndim > 1:
            raise InputError(
                f"y_true has shape {positive.shape} and y_score {self.scores.shape}, but this "
                "takes one label and one score per row. Of two class probabilities, pass [:, 1]."
            )
        return Sample(positive, Scores(self.scores, None, "higher"), self.weight)


def to_arguments(y_true: Any, y_score: Any, sample_weight: Any) -> Arguments:
    """Check what every metric takes. Rows pair by position, whatever their pandas indexes."""
    scores = to_numbers(y_score, "y_score")
    if not scores.size:
        raise InputError("y_score is empty. Pass at least one row.")
    if not all(map(math.isfinite, extremes(scores.ravel("K")))):
        raise InputError("y_score holds NaN or infinity. Leave those rows out, or replace them.")
    targets = _to_targets(y_true)
    require_same_length(y_true=targets.codes, y_score=scores)
    if sample_weight is None:
        return Arguments(targets, scores, None)
    column = to_column(sample_weight, "sample_weight")
    require_same_length(y_score=scores, sample_weight=column.values)
    weight, absent, least, largest = to_amounts(column, "sample_weight", whole=False)
    if absent is not None or not largest:
        raise InputError("sample_weight holds NaN, or only zeros. Give some rows a weight.")
    if least:
        return Arguments(targets, scores, weight)
    used = weight.nonzero()[0]
    return Arguments(targets._replace(codes=targets.codes[used]), scores[used], weight[used])


def to_numbers(data: Any, name: str) -> NDArray[Any]:
    """A vector or matrix of real numbers. A single column becomes a vector."""
    try:
        array = data if type(data) is np.ndarray else to_array(data)
        if array.dtype.kind not in "biuf" or not array.dtype.isnative:
            array = array.astype(np.float64, casting="unsafe" if array.dtype == object else "safe")
    except (TypeError, ValueError):
        raise InputError(f"{name} must hold only real numbers, in rows of one length.") from None
    if array.ndim not in (1, 2):
        raise InputError(f"{name} has shape {array.shape}. Pass a vector or a matrix.")
    return array[:, 0] if array.shape[1:] == (1,) else array


def require_same_length(**arrays: NDArray[Any]) -> None:
    """Refuse two arrays with different numbers of rows."""
    (name, array), (other_name, other) = arrays.items()
    if len(array) != len(other):
        raise InputError(
            f"{name} has {counted(len(array), 'row')} but {other_name} has {len(other):,}. "
            "Pass arrays of one length."
        )


def require_choice(value: Any, name: str, choices: Sequence[Any]) -> None:
    """Refuse a value that is none of the `choices`."""
    if value not in choices:
        raise InputError(f"{name}={value!r} does not apply here. Choose from {listed(choices)}.")


def warn_undefined(message: str) -> None:
    """Warn the caller of a metric, in the category that their scikit-learn filters name."""
    category = getattr(sys.modules.get("sklearn.exceptions"), "UndefinedMetricWarning", UserWarning)
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)


def _to_targets(y_true: Any) -> Targets:
    first = y_true[0] if isinstance(y_true, list | tuple) and y_true else None
    shape = getattr(y_true, "shape", None) or (1, *np.shape(first))  # type: ignore[arg-type]
    if len(shape) == 1 or shape[1:] == (1,):
        return _coded(to_column(y_true, "y_true"))
    cells = to_numbers(y_true, "y_true")
    targets = _coded(Column(cells.ravel()))
    if len(targets.code_of) > 2:
        raise InputError("y_true is a matrix with more than two values. Pass indicators, 0 or 1.")
    return targets._replace(codes=targets.codes.reshape(cells.shape))


def _coded(column: Column) -> Targets:
    if column.missing() is not None or not len(column.values):
        raise InputError("y_true is empty or has missing labels. Leave rows without a label out.")
    if column.levels is None and (ones := mark_ones(column.values)) is not None:
        return Targets(ones, {0: False, 1: True})
    codes = distinct_values(column.values)
    labels = codes if column.levels is None else [column.levels[code] for code in codes]
    if any(isinstance(label, bytes) for label in labels):
        raise TypeError("y_true holds bytes. Decode them to text.")
    if any(isinstance(label, float) and not label.is_integer() for label in labels):
        raise InputError("y_true holds fractions, not classes. Are y_true and y_score swapped?")
    try:
        return Targets(column.values, dict(sorted(zip(labels, codes, strict=True))))
    except TypeError:
        raise InputError(f"y_true mixes types: {listed(labels)}. Use one type.") from None
