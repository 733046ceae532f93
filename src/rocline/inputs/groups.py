"""Number the groups that one or several columns form, in the order that people expect."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rocline.errors import InputError
from rocline.inputs.column import Column, extremes
from rocline.inputs.dates import Dates, to_dates
from rocline.inputs.matrix import named_columns

# A table with this many slots per row is still quicker than a sort.
_SLOTS_A_ROW = 4


class Key(NamedTuple):
    """One grouping column: its distinct values in order, and each group's place among them."""

    name: str
    values: NDArray[Any]
    moments: NDArray[np.datetime64] | None  # the date of each value, if they are dates
    places: NDArray[np.intp]

    @property
    def column(self) -> NDArray[Any]:
        """The value of each group."""
        return self.values[self.places]


class Groups(NamedTuple):
    """Each row's group, numbered from 0 without gaps."""

    codes: NDArray[np.intp]
    keys: tuple[Key, ...]
    notes: tuple[str, ...]

    @property
    def names(self) -> NDArray[Any]:
        """The groups in order; tuples if there are several grouping columns."""
        columns = [key.column for key in self.keys]
        if len(columns) == 1:
            return columns[0]
        rows = zip(*(column.tolist() for column in columns), strict=True)
        return np.fromiter(rows, object, len(columns[0]))

    def name_of(self, place: int) -> str:
        """One group, in words."""
        return ", ".join(str(key.values[key.places[place]]) for key in self.keys)

    def key_columns(self, taken: Collection[str]) -> dict[str, NDArray[Any]]:
        """The columns that name the groups in a table, whose other columns' names are `taken`."""
        columns: dict[str, NDArray[Any]] = {}
        for key in self.keys:
            name = key.name if len(self.keys) > 1 else "group"
            while name in taken or name in columns or name == "notes":
                name += "_"
            columns[name] = key.column
        return columns


def key_columns(by: Any, name: str) -> dict[str, Any]:
    """One column, a mapping or frame of columns, a list of columns or a matrix, by name."""
    columns = named_columns(by, name)
    if columns is None and isinstance(by, np.ndarray) and by.ndim == 2:
        by = list(by.T)
    if columns is None and _lists_columns(by):
        names = [getattr(column, "name", None) or f"group {at}" for at, column in enumerate(by, 1)]
        columns = dict(zip(names, by, strict=True))
        if len(columns) < len(by):
            raise InputError(f"Two columns of {name} have the same name. Give each its own.")
    if columns is None:
        if by is None or isinstance(by, str):
            raise InputError(f"{name} is {by!r}. Pass the column itself, with a value per row.")
        return {str(getattr(by, "name", None) or "group"): by}
    if not columns:
        raise InputError(f"{name} has no columns. Pass at least one.")
    return {str(key): column for key, column in columns.items()}


def to_groups(columns: dict[str, Column]) -> Groups:
    """The combinations that occur in columns with one or more rows and none missing."""
    codes: Any = None
    keys: list[Key] = []
    notes: tuple[str, ...] = ()
    for name, column in columns.items():
        own, values = distinct(column)
        moments = None
        dates = _dates(values, name)
        if dates is not None:
            notes += dates.notes
            moments = dates.moments if len(dates.moments) else None
        if moments is not None and not column.ordered:
            order = moments.argsort(kind="stable")
            own, values, moments = order.argsort()[own], values[order], moments[order]
        places = np.arange(len(values))
        if keys:
            own, pairs = _numbered(codes * len(values) + own)
            earlier, places = np.divmod(pairs, len(values))
            keys = [key._replace(places=key.places[earlier]) for key in keys]
        codes = own
        keys.append(Key(name, values, moments, places))
    return Groups(codes, tuple(keys), notes)


def distinct(column: Column, *, as_numbers: bool = True) -> tuple[NDArray[np.intp], NDArray[Any]]:
    """Each row's place among the sorted values that occur, and those values.

    Ordered categories keep their order. If `as_numbers`, the text "10" comes after "9".
    """
    codes, used = _numbered(column.values)
    if column.levels is None:
        return codes, used
    levels = [column.levels[code] for code in used.tolist()]
    if all(isinstance(level, np.datetime64) for level in levels):
        values = _in_common_unit(np.array(levels))
    else:
        values = np.fromiter(levels, object, len(levels))
    if column.ordered:
        return codes, values
    order = np.array(_rising(levels, as_numbers))
    places = np.empty_like(order)
    places[order] = np.arange(len(order))
    return places[codes], values[order]


def _lists_columns(by: Any) -> bool:
    if isinstance(by, Column) or not isinstance(by, list | tuple) or not by:
        return False
    if type(by[0]) is tuple:  # as from zip: a key for each row, unless there are too few
        return len(by) < len(by[0])
    return hasattr(by[0], "__len__") and not isinstance(by[0], str | bytes)


def _numbered(values: NDArray[Any]) -> tuple[NDArray[np.intp], NDArray[Any]]:
    if values.dtype.kind in "iu":
        low, high = extremes(values)
        if high - low < _SLOTS_A_ROW * len(values) and high < 2**63:
            slots = np.subtract(values, low, dtype=np.intp, casting="unsafe")
            taken = np.zeros(high - low + 1, np.bool_)
            taken[slots] = True
            used = (np.flatnonzero(taken) + low).astype(values.dtype)
            return slots if len(used) == len(taken) else (taken.cumsum() - 1)[slots], used
    used, codes = np.unique(values, return_inverse=True)
    return codes, used


def _rising(levels: Sequence[Any], as_numbers: bool) -> list[int]:
    places = range(len(levels))
    if as_numbers and isinstance(levels[0], str):
        with contextlib.suppress(TypeError, ValueError):
            numbers = [float(level) for level in levels]
            if all(map(math.isfinite, numbers)):
                return sorted(places, key=lambda place: (numbers[place], levels[place]))
    try:
        return sorted(places, key=levels.__getitem__)
    except TypeError:
        return sorted(places, key=lambda place: str(levels[place]))


def _dates(values: NDArray[Any], name: str) -> Dates | None:
    if values.dtype.kind == "M":
        return Dates(values)
    if values.dtype.kind not in "iuO" or to_dates(values[:1].tolist(), name) is None:
        return None
    return to_dates(values.tolist(), repr(name))


def _in_common_unit(dates: NDArray[np.datetime64]) -> NDArray[np.datetime64]:
    """Whole days as days, which print briefly, and the rest in a unit that frames accept."""
    days = dates.astype("M8[D]")
    if (days == dates).all():
        return days
    return dates.astype(np.result_type(dates.dtype, "M8[ms]"))
