"""Code the cells of a column of classes, groups or ratings."""

from __future__ import annotations

import itertools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rocline.errors import InputError
from rocline.inputs.column import Column, extremes
from rocline.inputs.groups import distinct
from rocline.inputs.notation import unwrapped
from rocline.io.grid import CellRules, Coded, Grid, Numbering, Parsable, RowNumbers, Stored
from rocline.io.spelling import (
    case_matters,
    formula_fault,
    is_missing_label,
    is_spreadsheet_error,
    label_key,
    text_of,
    tidy,
)
from rocline.phrasing import listed

_MISSING, _FAULTY, _NEW = -1, -2, -3
TRUTHS: dict[object, int] = {"true": 1, "false": 0}


class ValueLabel(str):
    """The name that SPSS, Stata or SAS gives to a code. Users may type either."""

    code: int | float | str

    @classmethod
    def of(cls, code: object, text: str) -> ValueLabel:
        label = cls(text)
        label.code = label_key(text_of(code))
        return label


def keys_of(text: str) -> tuple[object, object]:
    """What a cell may be called by in a list of codes for "missing"."""
    return label_key(text), getattr(text, "code", None)


class LabelCoder:
    """Gives a label the same code in every block, however it is spelled."""

    notation = None

    def __init__(self, name: str, place: int, numbering: Numbering, rules: CellRules) -> None:
        self.name = name
        self.place = place
        self._numbering = numbering
        self._rules = rules
        self._levels: list[Any] = []
        self._code_of_spelling: dict[str, int] = {}
        self._integers = np.empty((2, 0), np.int64)  # those met so far, in order, and their codes
        self._code_of_key: dict[Any, int] = {}
        self._respelled: dict[str, str] = {}

    def begin(self, grid: Grid) -> None:
        """Labels carry over from file to file."""

    def finish(self) -> None:
        """Labels leave nothing in doubt."""

    def parse(self, cells: Parsable, rows: RowNumbers) -> Column:
        if isinstance(cells, Column) and _are_many_integers(cells):
            return self._of_integers(cells)
        places, spellings = as_coded(cells)
        known = self._code_of_spelling
        table = np.fromiter(map(known.get, spellings, itertools.repeat(_NEW)), np.int32)
        if len(new := np.flatnonzero(table == _NEW)):
            table[new] = _MISSING
            new = new[np.bincount(places, minlength=len(table))[new] > 0]  # categories may be idle
            table[new] = [self._code(spellings[place]) for place in new.tolist()]
        codes = table.astype(np.int8 if len(self._levels) < 128 else np.int32).take(places)
        if _FAULTY in table and (faulty := codes == _FAULTY).any():
            first = int(faulty.argmax())
            cell = self._numbering.cell(rows[first], self.name)
            raise InputError(f"{cell} holds {formula_fault(spellings[places[first]])}")
        if _MISSING in table and (absent := codes == _MISSING).any():
            return Column(np.maximum(codes, 0), absent, self._levels)
        return Column(codes, None, self._levels)

    @property
    def notes(self) -> tuple[str, ...]:
        if not self._respelled:
            return ()
        spellings, levels = list(self._respelled), list(dict.fromkeys(self._respelled.values()))
        note = f"In column {self.name!r}, read {listed(spellings, 4)} as {listed(levels, 4)}."
        return (note,)

    def _of_integers(self, cells: Column) -> Column:
        """With no work in Python for numbers that were met before, which may be many."""
        absent = cells.absent
        places, numbers = distinct(Column(cells.values.astype(np.int64, copy=False)))
        used = numbers if absent is None else numbers[np.bincount(places, ~absent) > 0]
        if len(new := used[~np.isin(used, self._integers[0], assume_unique=True)]):
            added = list(map(self._code_of_integer, new.tolist()))
            both = np.hstack([self._integers, np.array([new, added])])
            self._integers = both[:, both[0].argsort(kind="stable")]
        table = np.r_[self._integers[1], _MISSING][self._integers[0].searchsorted(numbers)]
        codes = table.astype(np.int8 if len(self._levels) < 128 else np.int32).take(places)
        if _MISSING in table:
            absent = codes == _MISSING if absent is None else absent | (codes == _MISSING)
            codes = np.maximum(codes, 0)
        return Column(codes, absent, self._levels)

    def _code_of_integer(self, number: int) -> int:
        if number in self._code_of_key or number in self._rules.missing_keys:
            return self._code(str(number))
        self._levels.append(number)
        return self._code_of_key.setdefault(number, len(self._levels) - 1)

    def _code(self, text: str) -> int:
        if text in self._code_of_spelling:
            return self._code_of_spelling[text]
        key = label_key(text)
        if is_missing_label(text) or not self._rules.missing_keys.isdisjoint(keys_of(text)):
            code = _MISSING
        elif is_spreadsheet_error(text):
            code = _FAULTY
        else:
            level = text if isinstance(text, ValueLabel) else _level(text, key)
            if isinstance(level, ValueLabel):
                key = level.code
            elif isinstance(level, str) and self._keeps_case(level):
                key = level
            code = self._code_of_key.setdefault(TRUTHS.get(key, key), len(self._levels))
            if code == len(self._levels):
                self._levels.append(level)
            elif level != self._levels[code]:
                self._respelled[str(level)] = self._levels[code]
        self._code_of_spelling[text] = code
        return code

    def _keeps_case(self, text: str) -> bool:
        choice = self._rules.letter_case
        return case_matters(text) if choice is None else choice == "keep"


def _are_many_integers(cells: Column) -> bool:
    if cells.levels is not None or not np.can_cast(cells.values.dtype, np.int64):
        return False
    low, high = extremes(cells.values)
    return bool(high - low > 1)


def as_coded(cells: Parsable) -> Coded:
    """Cells of any kind as text."""
    if isinstance(cells, Coded):
        return cells
    if isinstance(cells, Stored):
        return cells.as_text()
    if isinstance(cells, list):
        # Mixed types are spelled first, since True equals 1 and lists have no hash.
        alike = set(map(type, cells)) in ({str}, {int}, {float}, {bool})
        keys = cells if alike else list(map(text_of, cells))
        place_of = {key: place for place, key in enumerate(dict.fromkeys(keys))}
        places = np.fromiter(map(place_of.__getitem__, keys), np.intp, len(keys))
        return Coded(places, list(map(text_of, place_of)))
    if cells.levels is not None:
        return _with_gaps(cells.values, list(map(text_of, cells.levels)), cells.absent)
    low, high = extremes(cells.values)
    if high - low == 1 and (is_high := cells.values == high).sum() + (
        cells.values == low
    ).sum() == len(is_high):
        numbers, places = np.array([low, high], cells.values.dtype), is_high.view(np.uint8)
    else:
        numbers, places = np.unique(cells.values, return_inverse=True)
    return _with_gaps(places, numbers.astype(str).tolist(), cells.absent)


def _with_gaps(places: NDArray[Any], texts: list[str], absent: NDArray[np.bool_] | None) -> Coded:
    if absent is None:
        return Coded(places, texts)
    return Coded(np.where(absent, np.intp(len(texts)), places), [*texts, ""])


def _level(text: str, key: object) -> Any:
    return tidy(unwrapped(text)) if isinstance(key, str) else key


def match_label(text: str, column: Column) -> Any:
    """The level of `column` that typed `text` stands for or, if there is none, its own value."""
    key, levels = label_key(text), column.levels or ()
    own = _level(text, key)
    alike = [level for level in levels if level == own]
    alike = alike or [level for level in levels if label_key(text_of(level)) == key]
    alike = alike or [level for level in levels if _code_of(level) == _code_of(own)]
    return alike[0] if len(alike) == 1 else own


def _code_of(level: Any) -> Any:
    return getattr(level, "code", TRUTHS.get(str(level).lower(), level))
