"""The section of a table with a row per curve, as groups, folds, classes and markers have."""

from __future__ import annotations

from collections.abc import Callable

from rocline.phrasing import ci_title, number, p_value_cell, rate, span
from rocline.results import Table
from rocline.sections import LazyRows, Section

# Shown after the AUC, wherever the table has them.
_OTHER_COLUMNS: dict[str, tuple[str, Callable[..., str]]] = {
    "gini": ("Gini", number),
    "ks": ("KS", number),
    "average_precision": ("AP", number),
    "tpr": ("Sens.", rate),
    "fpr": ("Spec.", lambda fpr: rate(1 - fpr)),
    "p_value": ("p", p_value_cell),
    "q_value": ("q", p_value_cell),
    "reason": ("", str),
}


def auc_section(
    title: str, noun: str, name_of: Callable[[int], str], table: Table, level: float
) -> Section:
    """`name_of` a row goes in the first column, under `noun`."""
    others = {name: shown for name, shown in _OTHER_COLUMNS.items() if name in table.columns}

    def spell(row: int) -> list[str]:
        return [
            name_of(row),
            *(number(table[name][row]) for name in ("n_pos", "n_neg", "auc")),
            span(table["low"][row], table["high"][row]),
            *(spelled(table[name][row]) for name, (_, spelled) in others.items()),
        ]

    head = (noun, "Pos", "Neg", "AUC", ci_title(level), *(words for words, _ in others.values()))
    return Section(title, head, LazyRows(len(table), spell))
