"""Recognise a row of totals, which would otherwise count as one more case."""

from __future__ import annotations

from collections.abc import Sequence

from rocline.errors import InputError
from rocline.inputs.notation import is_number
from rocline.io.grid import Grid, Row
from rocline.io.spelling import folded, quoted, text_of, words

_TOTALS = frozenset(
    {"total", "totals", "subtotal", "sum", "totaal", "totale", "totaux", "totalt", "gesamt"}
    | {"summe", "insgesamt", "suma", "summa", "итого", "合计", "合計", "总计", "합계"}
)
# These can also be ratings or groups, so they need other evidence.
_SUMMARIES = frozenset({"all", "overall", "mean", "average", "avg", "median", "count", "sd"})


def says_total(text: str) -> bool:
    """True for "Total", "Grand total:" and "Total (n=200)", not for "Total knee replacement"."""
    spelled = [word for word in words(text.partition("(")[0]) if word not in ("grand", "sub")]
    return len(spelled) == 1 and spelled[0] in _TOTALS


def may_summarise(text: str) -> bool:
    return any(word in _TOTALS or word in _SUMMARIES for word in words(text))


def totals_refusal(place: str, text: str) -> InputError:
    says = f" ({quoted(text)})" if text else ""
    return InputError(f"{place.capitalize()} is a totals row{says}, not data. Delete it.")


def refuse_totals(grid: Grid, last: Sequence[Row]) -> None:
    """Judge the `last` rows of a table by how their words stand out from the first rows."""
    for row in last:
        texts = [text_of(cell).strip() for cell in row.cells]
        for place, text in enumerate(texts):
            if len(text) > 40 or not may_summarise(text):
                continue
            others = [r.cells for r in (*grid.sample, *last) if r.number != row.number]
            column = [folded(text_of(cells[place])) for cells in others if place < len(cells)]
            if folded(text) in column:
                continue
            among_numbers = 2 * sum(map(is_number, column)) > len(column)
            leads = not any(texts[:place])
            if among_numbers or (leads and says_total(text)):
                raise totals_refusal(grid.numbering.place(row.number), text)
