"""A file's columns as NumPy arrays, for users of the library."""

from __future__ import annotations

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rocline.errors import InputError
from rocline.inputs.column import Column
from rocline.inputs.containers import Ratings, to_column
from rocline.io.exact import WHOLE_FLOATS_END
from rocline.io.grid import cells_of, holds_times, is_rated
from rocline.io.layout.summaries import describe_columns
from rocline.io.source import Source
from rocline.io.spelling import find_name
from rocline.results import Table

# Fixed-width text is quick to compare, but every cell takes the room of the longest.
_SHORT_TEXT = 16


@dataclass(frozen=True, repr=False, eq=False)
class FileTable(Table):
    """A table whose column names may be typed in any case. Missing cells are NaN or None."""

    _refused: Mapping[str, InputError] = field(default_factory=dict)

    def __getitem__(self, name: str) -> NDArray[Any]:
        found = find_name(name, [*self.columns, *self._refused])
        if found in self._refused:
            raise self._refused[found]
        return self._columns[found]


def read_table(source: Source, numbers: Sequence[str], labels: Sequence[str]) -> FileTable:
    numbers, labels = ([names] if isinstance(names, str) else names for names in (numbers, labels))
    # A fault in a column that nobody named matters only if that column is used.
    refused: dict[str, InputError] | None = None
    if not (numbers or labels):
        refused = {}
        columns = describe_columns(source)
        # As numbers, the identifiers 007 and 7 would be one.
        numbers = [
            c.name
            for c in columns
            if (c.kind == "number" and not c.is_identifier) or source.is_ordered(c.name)
        ]
        labels = list(itertools.filterfalse(set(numbers).__contains__, source.columns))
    cells = source.read(numbers=numbers, labels=labels, refused=refused)
    arrays = {name: _array(cells[name]) for name in source.columns if name in cells}
    left_out = (f"Left out column {name!r}. {error}" for name, error in (refused or {}).items())
    return FileTable(arrays, (*source.notes, *cells.notes, *left_out), refused or {})


def _array(column: Column) -> NDArray[Any]:
    values, absent = column.values, column.missing()
    if is_rated(column):
        return Ratings.of(cells_of(column), column.levels or ())
    if holds_times(column):
        return np.array(cells_of(column), np.array(column.levels).dtype)
    if column.levels is not None:
        values = _levels(column.levels)[values]
    if absent is None:
        return values
    fits = values.dtype.kind in "iu" and np.abs(values.astype(float)).max() < WHOLE_FLOATS_END
    if fits or values.dtype.kind == "f":
        return np.where(absent, np.nan, values)
    values = values.astype(object)
    values[absent] = None
    return values


def _levels(levels: Sequence[Any]) -> NDArray[Any]:
    if not levels:
        return np.array([np.nan])
    if all(isinstance(level, str) and len(level) <= _SHORT_TEXT for level in levels):
        return np.array(levels)
    as_numbers = to_column(list(levels), "")
    return as_numbers.values if as_numbers.levels is None else np.array(levels, object)
