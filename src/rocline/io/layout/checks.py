"""Refusals that name the user's row, for faults that depend on the part a column plays."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rocline.errors import InputError, option
from rocline.inputs.column import Column
from rocline.io.cells import Cells
from rocline.io.labels import match_label
from rocline.io.spelling import quoted, text_of
from rocline.io.totals import may_summarise, says_total, totals_refusal
from rocline.phrasing import counted, listed


def require_two_labels(cells: Cells, name: str) -> None:
    """Refuse a third label, taking the two most frequent ones to be the classes."""
    column = cells[name]
    levels = column.levels or ()
    if len(levels) <= 2:
        return
    present = _present(column)
    counts = np.bincount(column.values[present], minlength=len(levels))
    classes = np.argsort(-counts, kind="stable")[:2]
    stray = present & ~np.isin(column.values, classes)
    if not stray.any():
        return
    index = int(stray.argmax())
    label = levels[column.values[index]]
    if says_total(text_of(label)):
        raise totals_refusal(cells.numbering.place(cells.row_number(index)), label)
    raise InputError(
        f"{cells.place(index, name)} holds a third label, {quoted(label)}, besides "
        f"{listed([levels[code] for code in sorted(classes)])}. A curve takes two classes, but "
        f"the column has {len(levels):,}, with {counted(int(stray.sum()), 'row')} outside these "
        "two. Correct such cells, empty them to leave the rows out, or choose another column."
    )


def require_amounts(cells: Cells, name: str, *, whole: bool) -> None:
    """Refuse a weight or, if `whole`, a count that is negative, infinite or fractional."""
    column = cells[name]
    values = column.values
    if column.levels is not None:
        values = np.array([float(str(level)) for level in column.levels])[values]
    faults = [(values < 0, "is negative. Use zero or more"), (np.isinf(values), "is not finite")]
    if whole and values.dtype.kind == "f":
        weights = f"Counts are whole; for weights use {option('sample_weight')}"
        faults.append((values != np.floor(values), f"is not a whole number. {weights}"))
    for faulty, fault in faults:
        if faulty.any() and (faulty := faulty & _present(column)).any():
            index = int(faulty.argmax())
            value = quoted(values.item(index))
            raise InputError(f"{cells.place(index, name)} holds {value}, which {fault}.")


def require_grades(cells: Cells, grade: str, positives: str, negatives: str) -> None:
    """Refuse a table of grades with a totals row, or with a count that is absent or not one."""
    for name in (positives, negatives):
        require_amounts(cells, name, whole=True)
    column = cells[grade]
    graded = _present(column)
    counts = [np.where(_present(cells[n]), cells[n].values, 0) for n in (positives, negatives)]
    adds_up = (2 * counts[0] == counts[0].sum()) & (2 * counts[1] == counts[1].sum())
    texts = list(map(text_of, column.levels or ()))
    suspect = np.array([*map(may_summarise, texts), False])[column.values] if texts else False
    for index in np.flatnonzero(np.where(graded, suspect, adds_up)).tolist():
        text = texts[column.values[index]] if graded[index] else ""
        if adds_up[index] or says_total(text):
            raise totals_refusal(cells.numbering.place(cells.row_number(index)), text)
    for name, other in ((positives, negatives), (negatives, positives)):
        # Leaving the row out would also lose the cases of the other class.
        if (lone := graded & ~_present(cells[name]) & _present(cells[other])).any():
            raise InputError(
                f"{cells.place(int(lone.argmax()), name)} has no count. Enter 0 if there are none."
            )


def match_order(cells: Cells, name: str, typed: Sequence[str]) -> list[Any]:
    """Typed ratings as the levels of a column, all of which they must list."""
    column = cells[name]
    order = [match_label(text, column) for text in typed]
    levels = column.levels or ()
    unlisted = [code for code, level in enumerate(levels) if level not in order]
    if unlisted and (stray := _present(column) & np.isin(column.values, unlisted)).any():
        index = int(stray.argmax())
        raise InputError(
            f"{cells.place(index, name)} holds {quoted(levels[column.values[index]])}, which "
            f"{option('order')} does not list. Correct the cell or add the rating. The ratings "
            f"are {listed(levels, 30)}."
        )
    return order


def _present(column: Column) -> NDArray[np.bool_]:
    absent = column.missing()
    return np.ones(len(column.values), np.bool_) if absent is None else ~absent
