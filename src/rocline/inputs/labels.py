"""Decide which rows are positive."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rocline.errors import InputError, option
from rocline.inputs.column import CACHED_ROWS, Column, extremes
from rocline.inputs.outcomes import label_counts
from rocline.phrasing import counted, listed

# (negative, positive). 1/2 is absent on purpose: both codings are common.
UNMISTAKABLE: tuple[tuple[Any, Any], ...] = (
    (0, 1),
    (-1, 1),
    ("0", "1"),
    ("-1", "1"),
    ("no", "yes"),
    ("n", "y"),
    ("false", "true"),
    ("negative", "positive"),
    ("neg", "pos"),
)


class Classes(NamedTuple):
    """The labels of the two classes; None for a class without rows."""

    positive: Any
    negative: Any


ONE_AND_ZERO = Classes(1, 0)


def infer_positive(levels: Sequence[Any]) -> int | None:
    """Which of two labels is the positive one, or None if that takes the user's word."""
    # A value label from SPSS, Stata or SAS has its code too.
    codes = tuple(getattr(level, "code", None) for level in levels)
    for spelled in (tuple(map(_spelling, levels)), codes):
        for pair in UNMISTAKABLE:
            if spelled in (pair, pair[::-1]):
                return spelled.index(pair[1])
    return None


def choose_classes(labels: Sequence[Any], pos_label: Any, neg_label: Any = None) -> Classes:
    """Name the classes among the distinct `labels`, of which there may be only one."""
    if len(labels) > 2:
        raise _too_many(labels)
    if pos_label is None and neg_label is not None:
        negative, positive = choose_classes(labels, neg_label)
        return Classes(positive, negative)
    if pos_label is not None:
        is_positive = [bool(label == pos_label) for label in labels]
        if len(labels) == 2 and not any(is_positive):
            alike = [label for label in labels if str(label) == str(pos_label)] or labels
            choices = " or ".join(option("pos_label", repr(label)) for label in alike)
            raise InputError(
                f"The positive class {pos_label!r} is not among the labels, {listed(labels)}. "
                f"Use {choices}."
            )
    elif len(labels) == 2:
        place = infer_positive(labels)
        if place is None:
            first, second = (option("pos_label", repr(label)) for label in labels)
            raise InputError(
                f"The labels are {listed(labels)}. Say which is the positive class: "
                f"{first} or {second}."
            )
        is_positive = [place == 0, place == 1]
    else:
        is_positive = [any(_spelling(labels[0]) == positive for _, positive in UNMISTAKABLE)]
    found = dict(zip(is_positive, labels, strict=True))
    return Classes(found.get(True), found.get(False))


def require_two_labels(column: Column, place: Callable[[int], str]) -> None:
    """Refuse a third label, taking the two most frequent ones to be the classes.

    `place` says where a row is, as the start of a sentence.
    """
    if column.levels is not None and len(column.levels) <= 2:
        return
    counts = label_counts(column)
    if len(counts) <= 2:
        return
    classes = sorted(counts, key=counts.__getitem__, reverse=True)[:2]
    codes, levels = column.coded()
    stray = ~np.isin(codes, [levels.index(label) for label in classes])
    if (absent := column.missing()) is not None:
        stray &= ~absent
    row = int(stray.argmax())
    raise _too_many(
        list(counts),
        f"{place(row)} holds a third label, {levels[codes[row]]!r}, besides "
        f"{listed([label for label in counts if label in classes])}; "
        f"{counted(np.count_nonzero(stray), 'row is', 'rows are')} outside these two. ",
    )


def require_both(classes: Classes, n_dropped: int = 0, n_unused: int = 0, n_other: int = 0) -> None:
    """Refuse rows of one class, saying how many rows were left out and why."""
    if classes.positive is not None and classes.negative is not None:
        return
    lacking = "positive" if classes.positive is None else "negative"
    label = classes.negative if classes.positive is None else classes.positive
    message = "There are no rows. A curve needs at least one positive and one negative."
    if label is not None:
        message = (
            f"There is only one class: every label is {label!r}, so there are no {lacking}s. "
            "A curve needs rows of both classes."
        )
    left_out = {"with a missing value": n_dropped, "of zero weight or frequency": n_unused}
    left_out["of other labels"] = n_other
    reasons = [f"{counted(count, 'row')} {reason}" for reason, count in left_out.items() if count]
    if reasons:
        message += f" That is after leaving out {' and '.join(reasons)}."
    if n_unused:
        message += f" The {lacking} class has zero total weight."
    raise InputError(message)


def split_classes(
    column: Column, pos_label: Any, neg_label: Any = None
) -> tuple[NDArray[np.bool_], Classes]:
    """Which rows are positive, for a column with at least one row and none missing."""
    values = column.values
    usual = column.levels is None and pos_label is None and neg_label is None
    positive = mark_ones(values) if usual else None
    if positive is not None:
        return positive, ONE_AND_ZERO
    codes = distinct_values(values)
    labels = codes if column.levels is None else [column.levels[code] for code in codes]
    classes = choose_classes(labels, pos_label, neg_label)
    if classes.positive is None:
        return np.zeros(len(values), np.bool_), classes
    return values == codes[labels.index(classes.positive)], classes


def mark_ones(values: NDArray[Any]) -> NDArray[np.bool_] | None:
    """Which rows are 1, if the labels are the usual integers 0 and 1 and both occur."""
    if values.dtype.kind not in "iu":
        return None
    ones, n_nonzero = np.empty(len(values), np.bool_), 0
    for start in range(0, len(values), CACHED_ROWS):
        part = values[start : start + CACHED_ROWS]
        np.equal(part, 1, out=ones[start : start + CACHED_ROWS])
        n_nonzero += int(np.count_nonzero(part))
    return ones if 0 < n_nonzero < len(values) and n_nonzero == np.count_nonzero(ones) else None


def _too_many(labels: Sequence[Any], where: str = "") -> InputError:
    return InputError(
        f"{where}There are {len(labels):,} different labels, {listed(labels)}, but a curve takes "
        f"two classes. Correct any that are slips. Or name the labels of each class with "
        f"{option('pos_label')} and {option('neg_label')}, which leaves the other rows out; or set "
        f"one class against all others with {option('against_rest', 'True')}; or use the "
        "multiclass analysis. If these are scores, swap the labels and the scores."
    )


def distinct_values(values: NDArray[Any]) -> list[Any]:
    """The numbers that occur, in rising order; quick where there are one or two."""
    low, high = extremes(values)
    if low == high:
        return [low]
    if values.dtype.kind != "f" and high - low == 1:
        return [low, high]
    if np.count_nonzero(values == low) + np.count_nonzero(values == high) == len(values):
        return [low, high]
    return list(np.unique(values).tolist())


def _spelling(label: Any) -> Any:
    text = label.decode(errors="replace") if isinstance(label, bytes) else label
    return text.strip().casefold() if isinstance(text, str) else text
