"""Recognise a row of totals or subtotals, which would otherwise count as one more case."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from rocline.errors import InputError
from rocline.inputs.column import Column
from rocline.inputs.notation import is_number
from rocline.io.grid import SAMPLE_ROWS, Block, Numbering
from rocline.io.spelling import folded, quoted, text_of, words

_TOTALS = frozenset(
    {"total", "totals", "subtotal", "sum", "totaal", "totale", "totaux", "totalt", "gesamt"}
    | {"summe", "insgesamt", "suma", "summa", "итого", "合计", "合計", "总计", "합계"}
    | {"zwischensumme", "ergebnis", "gesamtergebnis", "subtotaal", "小计", "小計"}
)
_ANY_TOTAL = re.compile("|".join(_TOTALS))
# These can also be ratings or groups, so they need other evidence.
_SUMMARIES = frozenset({"all", "overall", "mean", "average", "avg", "median", "count", "sd"})
CAPTION_COLUMNS = 10  # a caption such as "Subtotal" stands in one of the first columns
_LONGEST_CAPTION = 40
# Totals can be followed by a mean, a count and the like.
_LAST_ROWS = 5
# Scores around zero have small sums. Past a sheet's usual length, looking costs more than it finds.
_CLOSER_LOOK_ROWS = 200_000


def says_total(text: str) -> bool:
    """True for "Total", "Grand total:" and "Total (n=200)", not for "Total knee replacement"."""
    spelled = [word for word in words(text.partition("(")[0]) if word not in ("grand", "sub")]
    return len(spelled) == 1 and spelled[0] in _TOTALS


def may_summarise(text: str) -> bool:
    return any(word in _TOTALS or word in _SUMMARIES for word in words(text))


def totals_refusal(place: str, text: str) -> InputError:
    says = f" ({quoted(text)})" if text else ""
    return InputError(f"{place[0].upper()}{place[1:]} is a totals row{says}, not data. Delete it.")


class TotalsCheck:
    """Looks in full at a table's first rows, its last, and any whose number dwarfs the rest.

    A subtotal that is not among the first rows sums so many that it stands out.
    """

    def __init__(self, numbering: Numbering) -> None:
        self._numbering = numbering
        self._first_rows: list[Sequence[Any]] = []
        self._n_rows = 0

    def check_ending(self, block: Block) -> None:
        """Judge the last rows of a table by how their words stand out from the first rows."""
        size = len(block.rows)
        indices = range(max(size - _LAST_ROWS, 0), size)
        last = block.whole_rows(indices)
        for index, cells in zip(indices, last, strict=True):
            texts = [text_of(cell).strip() for cell in cells]
            for place, text in enumerate(texts):
                if len(text) > _LONGEST_CAPTION or not may_summarise(text):
                    continue
                earlier = [*self._first_rows, *block.whole_rows(range(min(index, SAMPLE_ROWS)))]
                others = [*earlier, *(other for other in last if other is not cells)]
                column = [folded(text_of(row[place])) for row in others if place < len(row)]
                if folded(text) in column:
                    continue
                among_numbers = 2 * sum(map(is_number, column)) > len(column)
                if among_numbers or (not any(texts[:place]) and says_total(text)):
                    raise self._refusal(block, index, text)

    def check_sums(self, block: Block, columns: Iterable[Column]) -> None:
        """Refuse a row that has a caption such as "Site A total", and numbers to match."""
        numbers = [c for c in columns if c.levels is None and c.values.dtype.kind != "b"]
        if count := min(len(block.rows), SAMPLE_ROWS - len(self._first_rows)):
            rows = block.whole_rows(range(count))
            self._first_rows += rows
            captions = {i: text for i, cells in enumerate(rows) if (text := _caption(cells))}
            if captions and any(_adds_up(column, list(captions), count) for column in numbers):
                raise self._refusal(block, *next(iter(captions.items())))
        self._n_rows += len(block.rows)
        times = 2 if self._n_rows <= _CLOSER_LOOK_ROWS else 20
        for index in {_outlier(column, times) for column in numbers} - {-1}:
            if (text := _caption(block.whole_rows([index])[0])) and not any(
                _caption(cells) == text for cells in self._first_rows
            ):
                raise self._refusal(block, index, text)

    def _refusal(self, block: Block, index: int, text: str) -> InputError:
        return totals_refusal(self._numbering.place(int(block.rows[index])), text)


def _caption(cells: Sequence[Any]) -> str:
    """The first of a row's leading cells that begins or ends in a word for a total."""
    for cell in cells[:CAPTION_COLUMNS]:
        if isinstance(cell, str) and _ANY_TOTAL.search(cell.lower()):
            spelled = words(cell.partition("(")[0])
            if len(cell) <= _LONGEST_CAPTION and _TOTALS.intersection(spelled[:1] + spelled[-1:]):
                return cell.strip()
    return ""


def _adds_up(column: Column, marked: list[int], count: int) -> bool:
    """Whether most marked rows hold the sum of the rows since the last, or until the next."""
    values = column.values[:count].astype(np.float64)
    values[~np.isfinite(values)] = 0
    if column.absent is not None:
        values[column.absent[:count]] = 0
    runs = [np.delete(run, 0) if n else run for n, run in enumerate(np.split(values, marked))]

    def is_sum(row: int, run: Any) -> bool:
        # Each cell may have been rounded on its own.
        error = abs(run.sum() - values[row])
        return bool(np.count_nonzero(run) > 1 and error <= abs(values[row]) / 500)

    with np.errstate(over="ignore"):
        return any(2 * sum(map(is_sum, marked, side)) >= len(marked) for side in (runs, runs[1:]))


def _outlier(column: Column, times: int) -> int:
    """The row whose number is so many times larger than nearly all others, or -1."""
    values = column.values
    index = max(int(values.argmax()), int(values.argmin()), key=lambda i: abs(values.item(i)))
    if values[index] != values[index]:
        values = np.nan_to_num(values)
        index = int(np.abs(values).argmax())
    bound = abs(values.item(index)) / times
    if bound * times < 2:
        return -1
    n_near = np.count_nonzero(values > bound) + np.count_nonzero(values < -bound)
    return index if n_near <= 2 + len(values) // 500 else -1
