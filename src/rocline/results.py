"""What every result shares: it is read-only, prints well and converts to plain data."""

from __future__ import annotations

import dataclasses
import importlib
import itertools
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from types import MappingProxyType
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from rocline.phrasing import cell
from rocline.sections import Section, as_html, as_text

ArrayT = TypeVar("ArrayT", bound=NDArray[Any])

_ROWS_SHOWN = 30
# Shown with every digit, since users type these back in or look them up.
_VERBATIM_COLUMNS = frozenset(
    {"threshold", "first_score", "last_score", "group", "label", "marker"}
)


def read_only(array: ArrayT) -> ArrayT:
    """Lock an array that the caller owns."""
    array.flags.writeable = False
    return array


def restore_read_only(result: object, state: dict[str, Any]) -> None:
    """A `__setstate__` that locks arrays again, since pickling and copying unlock them."""
    vars(result).update(state)
    for value in state.values():
        for item in value.values() if isinstance(value, dict) else (value,):
            if isinstance(item, np.ndarray):
                read_only(item)


def plain(value: Any) -> Any:
    """`value` as strict JSON data: NaN becomes None, and infinities "inf" and "-inf"."""
    if isinstance(value, Result):
        return value.to_dict()
    if value is None or isinstance(value, bool | int):
        return value
    if isinstance(value, float | np.floating):
        return float(value) if math.isfinite(value) else None if value != value else str(value)
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuf" and value.itemsize <= 8:
        if np.isfinite(value).all():
            return value.tolist()
        items = value.astype(object)
        for odd in map(tuple, np.argwhere(~np.isfinite(value))):
            items[odd] = plain(value[odd])
        return items.tolist()
    if isinstance(value, np.bool_ | np.integer) and not isinstance(value, np.timedelta64):
        return value.item()
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, Sequence | np.ndarray) and not isinstance(value, str | bytes):
        return [plain(item) for item in value]
    return str(value)


class Result:
    """Base of results. Subclasses are dataclasses with `frozen=True, repr=False`."""

    __slots__ = ()
    __setstate__ = restore_read_only

    def __getstate__(self) -> dict[str, Any]:
        """Without the cached read-only views, which cannot be pickled and are made again."""
        return {
            name: value
            for name, value in vars(self).items()
            if not isinstance(value, MappingProxyType)
            or not isinstance(getattr(type(self), name, None), cached_property)
        }

    def _fields(self) -> dict[str, Any]:
        fields = dataclasses.fields(self)  # type: ignore[arg-type]
        return {f.name: getattr(self, f.name) for f in fields if not f.name.startswith("_")}

    def to_dict(self) -> dict[str, Any]:
        """The result as plain data that is valid strict JSON."""
        return {name: plain(value) for name, value in self._fields().items()}

    def to_scalars(self, prefix: str = "") -> dict[str, float]:
        """The finite numbers in one flat dict, for experiment trackers. Curves are left out.

        Keys are paths such as "table/cat/auc", in the characters that MLflow and the like accept.
        """
        scalars: dict[str, float] = {}
        for path, number in _scalars(self, ()):
            key = prefix + "/".join(re.sub(r"[^\w.\- ]|\.\.|^\.?$", "_", part) for part in path)
            while key in scalars:
                key += "_"
            scalars[key] = number
        return scalars

    def _scalar_fields(self) -> Mapping[str, Any]:
        return self._fields()

    def sections(self) -> Iterator[Section]:
        """The result as it is shown: in a terminal, a notebook, a report and the calculator."""
        fields = self._fields().items()
        yield Section(rows=[(name, cell(v)) for name, v in fields if name != "notes"], names=2)

    def __repr__(self) -> str:
        return as_text(self.sections(), getattr(self, "notes", ()))

    def _repr_html_(self) -> str:
        return as_html(self.sections(), getattr(self, "notes", ()))


class OneLine(Result):
    """Base of results that read as one sentence."""

    @property
    def sentence(self) -> str:
        """The result in words."""
        raise NotImplementedError

    def sections(self) -> Iterator[Section]:
        yield Section(sentences=[self.sentence])


class Tabular(Result):
    """Base of results that have a `table`."""

    @property
    def table(self) -> Table:
        """The main table."""
        raise NotImplementedError

    def to_pandas(self) -> Any:
        """The table as a pandas DataFrame; pandas must be installed."""
        return self.table.to_pandas()

    def to_polars(self) -> Any:
        """The table as a Polars DataFrame; Polars must be installed."""
        return self.table.to_polars()


@dataclasses.dataclass(frozen=True, repr=False, eq=False)
class Table(Result):
    """Named columns of one length, read as `table["name"]` or `table.name`."""

    _columns: Mapping[str, NDArray[Any]]
    notes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for column in self._columns.values():
            read_only(column)

    @staticmethod
    def of_rows(rows: Sequence[Mapping[str, Any]]) -> Table:
        """The table of rows that all have the same keys. Among floats, None becomes NaN."""
        return Table({name: _column([row[name] for row in rows]) for name in rows[0]})

    @property
    def columns(self) -> tuple[str, ...]:
        """The names of the columns."""
        return tuple(self._columns)

    def __getitem__(self, name: str) -> NDArray[Any]:
        return self._columns[name]

    def __getattr__(self, name: str) -> NDArray[Any]:
        if name.startswith("_") or name not in self._columns:
            raise AttributeError(f"{type(self).__name__} has no column or attribute {name!r}")
        return self._columns[name]

    def __len__(self) -> int:
        return len(next(iter(self._columns.values())))

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns)

    def _fields(self) -> dict[str, Any]:
        return {**self._columns, "notes": self.notes}

    def _scalar_fields(self) -> Mapping[str, Any]:
        """Each row under its name. A table that starts with measurements is a curve."""
        first, *others = self.columns
        if self[first].dtype.kind == "f" and first not in ("group", "fold"):
            return {}
        texts = itertools.takewhile(lambda name: self[name].dtype.kind in "OUM", others)
        naming = [first, *(name for name in texts if name != "direction")]
        rows: dict[str, Any] = {}
        for row in range(len(self)):
            cells = rows
            for name in naming:
                cells = cells.setdefault(str(self[name][row]), {})
            cells |= {name: self[name][row] for name in others if name not in naming}
        return rows

    def to_pandas(self) -> Any:
        """A pandas DataFrame; pandas must be installed."""
        return importlib.import_module("pandas").DataFrame(dict(self._columns))

    def to_polars(self) -> Any:
        """A Polars DataFrame. Undefined cells are null, and columns of mixed types are text."""
        polars = importlib.import_module("polars")
        columns = {
            name: _of_one_type(values) if values.dtype == object else values
            for name, values in self._columns.items()
        }
        return polars.DataFrame(columns, nan_to_null=True)

    def sections(self) -> Iterator[Section]:
        def spell(row: int) -> list[str]:
            return [
                str(values[row]) if name in _VERBATIM_COLUMNS else cell(values[row])
                for name, values in self._columns.items()
            ]

        size, half = len(self), _ROWS_SHOWN // 2
        if size <= _ROWS_SHOWN:
            yield Section("", self.columns, list(map(spell, range(size))))
            return
        first, last = map(spell, range(half)), map(spell, range(size - half, size))
        rows = [*first, ["..."] * len(self.columns), *last]
        yield Section("", self.columns, rows, [f"{size:,} rows"])


def _scalars(value: Any, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], float]]:
    if isinstance(value, Result):
        value = value._scalar_fields()
    if isinstance(value, tuple | list):
        value = {place: item for place, item in enumerate(value) if isinstance(item, Result)}
    if isinstance(value, Mapping):
        for name, item in value.items():
            if name not in ("pos_label", "neg_label"):
                yield from _scalars(item, (*path, str(name)))
    elif isinstance(value, int | float | np.integer | np.floating) and math.isfinite(value):
        yield path, float(value)


def _column(cells: Sequence[Any]) -> NDArray[Any]:
    if all(cell is None or isinstance(cell, float) for cell in cells):
        return np.array(cells, np.float64)
    if all(type(cell) is int and abs(cell) < 2**63 for cell in cells):
        return np.array(cells, np.int64)
    return np.fromiter(cells, object, len(cells))


def _of_one_type(values: NDArray[np.object_]) -> list[Any]:
    if len(set(map(type, values)) - {type(None)}) <= 1:
        return list(values)
    return [None if value is None else str(value) for value in values]
