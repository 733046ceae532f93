"""Turn the cells of one column into numbers, or say which cell is not one."""

from __future__ import annotations

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

import numpy as np

from rocline.errors import InputError, option
from rocline.inputs.column import Column, ranks_among
from rocline.inputs.notation import LIMIT_SIGNS, Written, is_number, written
from rocline.io.exact import WHOLE_FLOATS_END, any_exceeds_float, to_decimals, to_numbers
from rocline.io.grid import (
    SAMPLE_ROWS,
    CellRules,
    Coded,
    Grid,
    Notation,
    Numbering,
    Parsable,
    RowNumbers,
    Stored,
    holds_decimals,
    holds_times,
)
from rocline.io.labels import TRUTHS, as_coded, keys_of
from rocline.io.missing_codes import SuspectCodes
from rocline.io.spelling import (
    formula_fault,
    is_missing_label,
    is_missing_number,
    is_spreadsheet_error,
    label_key,
    quoted,
    text_of,
)

DECIMAL_MARKS = {"point": ".", "comma": ","}
_MARK_NAMES = {mark: name for name, mark in DECIMAL_MARKS.items()}
_PLAIN = re.compile(r"-?[0-9]{1,40}(\.[0-9]{1,40})?")
_WHOLE = re.compile(r"-?[0-9]{1,40}")
_SEVERAL = re.compile(r"[\w.]*[(\[]+ ?[\d.e+-]+,? +[\d.-].*")  # such as [0.2 0.8]
_TYPED = (int, float, Decimal)


class NumberParser:
    """Remembers from block to block how its column writes numbers.

    A spelling such as 1,234 is a decimal only where other numbers show the same decimal mark,
    and a thousand only where the column also has one such as 1,234.5 or 1,234,567.
    """

    def __init__(self, name: str, place: int, numbering: Numbering, rules: CellRules) -> None:
        self.name = name
        self.place = place
        self.exceeds_floats = False
        self.keeps_decimals = False
        self._numbering = numbering
        self._rules = rules
        self._is_boolean: bool | None = None  # until a cell shows it
        self._ratings: Sequence[Any] | None = None
        self._suspects = SuspectCodes(name)
        self._doubt: InputError | None = None  # raised unless the file shows its mark after all

    def begin(self, grid: Grid) -> None:
        """Each file has its own notation."""
        self.finish()
        self._grid = grid
        self._mark = self._rules.decimal_mark
        self._groups_thousands = bool(self._mark)
        self._mark_shown_by = f"{option('decimal', repr(_MARK_NAMES.get(self._mark)))} was given"
        self._missing = {"NA"}
        self._first_twofold: InputError | None = None
        self._only_twofold = self._all_thousands = True
        self._has_percent = False
        self._not_a_percentage: InputError | None = None

    def finish(self) -> None:
        if self._doubt:
            raise self._doubt

    @property
    def notation(self) -> Notation | None:
        if self._has_percent or self.keeps_decimals or self._first_twofold or self._is_boolean:
            return None
        return Notation(self._mark, self._missing, self.exceeds_floats)

    @property
    def notes(self) -> tuple[str, ...]:
        return self._suspects.notes

    def parse(self, cells: Parsable, rows: RowNumbers) -> Column:
        column = self._parse(cells.as_numbers() if isinstance(cells, Stored) else cells, rows)
        if codes := [key for key in self._rules.missing_keys if not isinstance(key, str)]:
            column = _without(column, codes)
        if column.levels is None:
            largest = self._suspects.add(column)
            if isinstance(cells, Column) and not np.all(column.missing()):
                self._only_twofold = False
                self._is_boolean = self._is_boolean or cells.values.dtype.kind == "b"
                if largest > 1 and not self._not_a_percentage:
                    index = int((np.abs(column.values) > 1).argmax())
                    self._not_a_percentage = self._lacks_percent(rows[index], column.values[index])
        return column

    def _parse(self, cells: list[Any] | Coded | Column, rows: RowNumbers) -> Column:
        if isinstance(cells, Column):
            if cells.levels is None or holds_times(cells) or holds_decimals(cells):
                return cells
            if cells.ordered:
                return self._rated(cells)
            cells = as_coded(cells)
        if isinstance(cells, Coded):
            # Each spelling is judged once, in the order of the rows where they first stand.
            firsts = np.sort(np.unique(cells.values, return_index=True)[1])
            used = cells.values[firsts]
            places = np.zeros(len(cells.texts), np.intp)
            places[used] = np.arange(len(used))
            distinct = [cells.texts[code] for code in used.tolist()]
            return self._parse(distinct, np.asarray(rows)[firsts]).take(places[cells.values])
        if self._is_boolean is None:
            filled = (text for text in map(text_of, cells) if not self._is_missing(text))
            self._is_boolean = next((label_key(text) in TRUTHS for text in filled), None)
        if self._is_boolean:
            return self._truths(cells, rows)
        if set(map(type, cells)) <= {float, type(None)}:
            return from_floats(cells)
        codes = self._rules.missing_keys
        plain = _PLAIN if self._mark == "." and not self._first_twofold else _WHOLE
        texts: list[str] = []
        twofold: dict[int, Written] = {}
        for place, cell in enumerate(cells):
            if type(cell) in _TYPED:
                texts.append(text_of(cell))
            elif type(cell) is str and plain.fullmatch(cell):
                texts.append(cell)
            elif codes and label_key(text_of(cell)) in codes:
                texts.append("nan")
                self._missing.add(text_of(cell))
            elif number := written(text_of(cell)):
                texts.append(number.plain)
                self._has_percent |= number.percent
                if number.otherwise:
                    twofold[place] = number
                elif number.mark:
                    self._learn(number, cell, rows[place])
            elif is_missing_number(text_of(cell)):
                texts.append("nan")
                self._missing.add(text_of(cell))
            else:
                raise self._not_a_number(cells, place, rows[place])
        if twofold or self._first_twofold:
            self._resolve(texts, twofold, cells, rows)
        elif texts.count("nan") < len(texts):
            self._only_twofold = False
        self._require_percent_signs(texts, cells, rows)
        self.exceeds_floats = self.exceeds_floats or any_exceeds_float(texts)
        return to_decimals(texts) if self.keeps_decimals else to_numbers(texts)

    def _is_missing(self, text: str) -> bool:
        return is_missing_number(text) or label_key(text) in self._rules.missing_keys

    def _truths(self, cells: list[Any], rows: RowNumbers) -> Column:
        """A column that began with true or false, and so may hold nothing else."""
        places, texts = as_coded(cells)
        truths = [-1 if self._is_missing(t) else TRUTHS.get(label_key(t), 2) for t in texts]
        values = np.array(truths, np.int8)[places]
        if (stray := values == 2).any():
            holds = self._holds(rows[(first := int(stray.argmax()))], cells[first])
            raise InputError(f"{holds}, but the column began with true or false. Correct it.")
        return Column(values == 1, values < 0 if -1 in truths else None)

    def _rated(self, cells: Column) -> Column:
        """Ordered categories, ranked alike in every block."""
        levels, codes = cells.levels or (), self._rules.missing_keys
        gaps = [
            is_missing_label(t) or not codes.isdisjoint(keys_of(t)) for t in map(text_of, levels)
        ]
        kept = [level for level, gap in zip(levels, gaps, strict=True) if not gap]
        self._ratings = ratings = self._ratings or kept
        missing = np.array([*gaps, True])
        ranks = np.zeros(len(missing), np.intp)
        ranks[~missing] = ranks_among(kept, ratings, f"Column {self.name!r}")
        places = (
            cells.values
            if cells.absent is None
            else np.where(cells.absent, -1, cells.values.astype(np.intp))
        )
        return Column(ranks[places], missing[places], ratings, ordered=True)

    def _learn(self, number: Written, cell: str, row: int) -> None:
        """Take note of a number that shows its decimal mark beyond doubt."""
        if self._mark and number.mark != self._mark:
            raise self._first_twofold or InputError(
                f"{self._holds(row, cell)}, which needs a decimal {_MARK_NAMES[number.mark]}, "
                f"but {self._mark_shown_by}. Use one decimal mark throughout the column."
            )
        if not self._mark or self._first_twofold:
            self._settle(number.mark, cell, row)
        self._groups_thousands |= number.grouped

    def _settle(self, mark: str, cell: str, row: int) -> None:
        self._mark, self._first_twofold, self._doubt = mark, None, None
        self._mark_shown_by = f"{self._numbering.place(int(row))} holds {quoted(cell)}"

    def _resolve(
        self, texts: list[str], twofold: dict[int, Written], cells: Sequence[Any], rows: RowNumbers
    ) -> None:
        """Read numbers such as 1.234, for now as decimals if nothing has shown the mark yet."""
        if not self._mark:
            place, number = next(iter(twofold.items()))
            self._settle(number.mark, cells[place], rows[place])
            if number.mark != self._grid.usual_mark:
                self._first_twofold = self._ambiguous(number, cells[place], rows[place])
        for place, number in twofold.items():
            if number.mark != self._mark:
                if not self._groups_thousands:
                    raise self._first_twofold or self._ambiguous(number, cells[place], rows[place])
                texts[place] = number.otherwise
        if self._first_twofold:
            # Where every cell has three digits after a point, both readings rank alike,
            # but 12.000 and 4.000 would pass for small counts.
            self._only_twofold &= len(twofold) == len(texts) - texts.count("nan")
            self._all_thousands &= all(n.plain.endswith("000") for n in twofold.values())
            harmless = self._only_twofold and not self._all_thousands
            is_point = self._mark == "." and not self._grid.usual_mark
            self._doubt = None if harmless and is_point else self._first_twofold

    def _require_percent_signs(
        self, texts: list[str], cells: Sequence[Any], rows: RowNumbers
    ) -> None:
        if not self._not_a_percentage:
            large = np.abs(np.fromiter(map(float, texts), float)) > 1
            for index in map(int, np.flatnonzero(large)):
                if text_of(cells[index]).rstrip()[-1] not in "%\uff05":
                    self._not_a_percentage = self._lacks_percent(rows[index], cells[index])
                    break
        if self._has_percent and self._not_a_percentage:
            raise self._not_a_percentage

    def _lacks_percent(self, row: int, cell: Any) -> InputError:
        return InputError(
            f"{self._holds(row, cell)}, but other cells of the column are percentages. "
            "Write a % sign in all of them or in none."
        )

    def _holds(self, row: int, cell: Any) -> str:
        return f"{self._numbering.cell(row, self.name)} holds {quoted(cell)}"

    def _ambiguous(self, number: Written, cell: str, row: int) -> InputError:
        other = "." if number.mark == "," else ","
        as_decimal, as_whole = (
            option("decimal", repr(_MARK_NAMES[mark])) for mark in (number.mark, other)
        )
        return InputError(
            f"{self._holds(row, cell)}, which is ambiguous: it could be {number.plain} or "
            f"{number.otherwise}. Use {as_decimal} for the first or {as_whole} for the second."
        )

    def _not_a_number(self, cells: Sequence[Any], place: int, row: int) -> InputError:
        text = text_of(cells[place]).strip()
        remedy = "Correct it, or empty the cell to leave the row out."
        if is_spreadsheet_error(text):
            return InputError(f"{self._numbering.cell(row, self.name)} holds {formula_fault(text)}")
        if is_number(text.lstrip(LIMIT_SIGNS)):
            remedy = (
                "For a result beyond a detection limit, enter one number beyond all measured "
                "values, the same in each such row."
            )
        elif is_number(re.split(r"[(\[\u00b1]", text)[0]):
            remedy = "Keep only the number, without its interval or remark."
        elif _SEVERAL.fullmatch(text):
            remedy = "It holds several. Save the positive class's number in a column of its own."
        elif text.casefold() == self.name.casefold():
            remedy = "It repeats the header: delete the row."
        elif re.match(r"\d{1,4}([-/.])\d\d?\1\d{1,4}|\d+ days?\b", text):
            remedy = "Turn dates and durations into plain numbers, such as the days of follow-up."
        elif not any(is_number(text_of(cell)) for cell in cells[:SAMPLE_ROWS]):
            remedy = (
                "If the column holds ratings, list them from the lowest score to the highest "
                f"with {option('order')}."
            )
        return InputError(f"{self._holds(row, text)}, which is not a number. {remedy}")


def _without(column: Column, codes: Sequence[Any]) -> Column:
    """The column with its codes for "missing" left out."""
    if column.levels is not None:
        hits = np.array([*(level in codes for level in column.levels), False])[column.values]
    else:
        with np.errstate(over="ignore"):  # Python numbers compare in the column's own precision
            hits = np.any([column.values == code for code in codes], axis=0)
    return column._replace(absent=hits if column.absent is None else hits | column.absent)


def from_floats(cells: Sequence[float | None]) -> Column:
    """A column of floats, or of integers if it can be: spreadsheets store whole numbers so."""
    values = np.array(cells, np.float64)
    absent = np.isnan(values)
    filled = np.where(absent, 0, values)
    if ((filled == np.floor(filled)) & (np.abs(filled) <= WHOLE_FLOATS_END)).all():
        return Column(filled.astype(np.int64), absent if absent.any() else None)
    return Column(values)
