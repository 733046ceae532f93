"""Refusals that name the user's row, for faults that depend on the part a column plays."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rocline.errors import InputError, option
from rocline.inputs import labels
from rocline.inputs.column import Column
from rocline.inputs.weights import to_amounts
from rocline.io.labels import match_label
from rocline.io.source import Cells
from rocline.io.spelling import quoted, text_of
from rocline.io.totals import may_summarise, says_total, totals_refusal
from rocline.phrasing import listed


def require_two_labels(cells: Cells, name: str, regrouped: Column | None = None) -> None:
    """Refuse a third label in a column, or in its `regrouped` form, saying where it is."""
    column = cells[name] if regrouped is None else regrouped

    def place(index: int) -> str:
        label = text_of((column.levels or ())[column.values[index]])
        if says_total(label):
            raise totals_refusal(cells.numbering.place(cells.row_number(index)), label)
        return cells.place(index, name)

    labels.require_two_labels(column, place)


def require_amounts(cells: Cells, name: str, *, whole: bool) -> None:
    """Refuse a weight or, if `whole`, a count that is not one, saying where it is."""
    to_amounts(cells[name], name, whole=whole, place=lambda index: cells.place(index, name))


def require_grades(cells: Cells, grade: str, positives: str, negatives: str) -> None:
    """Refuse a table of grades with a totals row, or with a count that is absent or not one."""
    for name in (positives, negatives):
        require_amounts(cells, name, whole=True)
    column = cells[grade]
    graded = present(column)
    counts = [np.where(present(cells[n]), cells[n].values, 0) for n in (positives, negatives)]
    adds_up = (2 * counts[0] == counts[0].sum()) & (2 * counts[1] == counts[1].sum())
    texts = list(map(text_of, column.levels or ()))
    suspect = np.array([*map(may_summarise, texts), False])[column.values] if texts else False
    for index in np.flatnonzero(np.where(graded, suspect, adds_up)).tolist():
        text = texts[column.values[index]] if graded[index] else ""
        if adds_up[index] or says_total(text):
            raise totals_refusal(cells.numbering.place(cells.row_number(index)), text)
    for name, other in ((positives, negatives), (negatives, positives)):
        # Leaving the row out would also lose the cases of the other class.
        if (lone := graded & ~present(cells[name]) & present(cells[other])).any():
            raise InputError(
                f"{cells.place(int(lone.argmax()), name)} has no count. Enter 0 if there are none."
            )


def match_order(cells: Cells, name: str, typed: Sequence[str]) -> list[Any]:
    """Typed ratings as the levels of a column, all of which they must list."""
    column = cells[name]
    order = [match_label(text, column) for text in typed]
    levels = column.levels or ()
    unlisted = [code for code, level in enumerate(levels) if level not in order]
    if unlisted and (stray := present(column) & np.isin(column.values, unlisted)).any():
        index = int(stray.argmax())
        raise InputError(
            f"{cells.place(index, name)} holds {quoted(levels[column.values[index]])}, which "
            f"{option('order')} does not list. Correct the cell or add the rating. The ratings "
            f"are {listed(levels, 30)}."
        )
    return order


def present(column: Column) -> NDArray[np.bool_]:
    """Which rows have a value."""
    absent = column.missing()
    return np.ones(len(column.values), np.bool_) if absent is None else ~absent
