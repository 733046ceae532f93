"""Turn arrays, frames and mappings with a column per class or marker into one matrix."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rocline.errors import InputError
from rocline.inputs.column import Column, extremes
from rocline.inputs.containers import (
    is_instance,
    require_same_row_order,
    to_array,
    to_cells,
    to_column,
)
from rocline.inputs.scores import to_scores
from rocline.phrasing import counted

_TILE_CELLS = 1 << 15
_TILE_ROWS = 256


class Matrix(NamedTuple):
    """Numbers with a row per case. `values` may be the caller's: read it, and do not keep it."""

    values: Any  # an array, or a SciPy matrix compressed by column
    names: Sequence[Any] | None = None
    absent: NDArray[np.bool_] | None = None  # missing cells, besides those that are NaN
    ranked: bool = False  # whether a column holds ranks, which compare with no other column

    def columns(self, which: slice = slice(None)) -> NDArray[Any]:
        """A new array with a row for each of some columns."""
        part = self.values[:, which]
        if not isinstance(part, np.ndarray):
            return np.ascontiguousarray(part.T.toarray())
        turned = np.empty(part.shape[::-1], part.dtype.newbyteorder("="))
        # Turning a few rows at a time keeps both sides in cache.
        step = len(part) if part.flags.f_contiguous else _TILE_CELLS // max(len(turned), 1)
        step = max(step, _TILE_ROWS)
        for start in range(0, len(part), step):
            turned[:, start : start + step] = part[start : start + step].T
        return turned

    def gaps(self, columns: NDArray[Any], which: slice = slice(None)) -> NDArray[np.bool_] | None:
        """Which cells of `self.columns(which)` are missing, or None if none is."""
        absent = None if self.absent is None else self.absent[:, which].ravel("F")
        missing = Column(columns.ravel(), absent).missing()
        return None if missing is None else missing.reshape(columns.shape)


def named_columns(data: Any, name: str) -> Mapping[Any, Any] | None:
    """The columns of a mapping or a frame by name; None for any other container."""
    if isinstance(data, Mapping):
        return data
    names = _frame_names(data, name)
    return None if names is None else {each: data[each] for each in names}


def members(data: Any, name: str) -> dict[str, Any]:
    """What holds the pandas indexes of `data`, under the names that messages use."""
    if isinstance(data, Mapping):
        return {f"{name}[{key!r}]": column for key, column in data.items()}
    return {name: data}


def to_matrix(data: Any, name: str) -> Matrix:
    """`data` as a matrix, sharing its memory where possible. `name` is used in messages."""
    names = _frame_names(data, name)
    if names is not None and _of_one_number_type(data):
        return Matrix(data.to_numpy(), names)
    if (columns := named_columns(data, name)) is not None:
        return _from_columns(columns, name)
    array = to_grid(data, name)
    if array.dtype.kind in "biuf":
        if isinstance(data, list | tuple) and hasattr(data[0], "mask"):
            data = to_cells(data)
        return Matrix(array, None, np.ma.getmaskarray(data) if np.ma.is_masked(data) else None)
    return _from_columns(dict(enumerate(array.T)), name)._replace(names=None)


def to_grid(data: Any, name: str) -> Any:
    """A two-dimensional array, or a sparse matrix compressed by column."""
    if is_instance(data, "scipy.sparse", "sparray", "spmatrix"):
        array = data.tocsc() if data.ndim == 2 else data
    else:
        try:
            array = to_array(data.values if isinstance(data, Column) else data)
        except ValueError:
            raise InputError(f"The rows of {name} differ in length. Make them equal.") from None
    if array.ndim != 2 or not array.shape[1]:
        remedy = " For one score, use rocline.roc." if array.ndim == 1 else ""
        raise InputError(
            f"{name} has shape {array.shape}. Pass a matrix with a row per case and a column per "
            f"class or marker.{remedy}"
        )
    return array


def _frame_names(data: Any, name: str) -> list[Any] | None:
    if is_instance(data, "pyarrow", "Table", "RecordBatch"):
        names = list(data.column_names)
    elif is_instance(data, "pandas", "DataFrame") or is_instance(data, "polars", "DataFrame"):
        names = list(data.columns)
    else:
        return None
    if len(set(names)) < len(names):
        raise InputError(f"Two columns of {name} have the same name. Give each its own.")
    return names


def _of_one_number_type(frame: Any) -> bool:
    types = set(getattr(frame, "dtypes", ()))
    if len(types) != 1:
        return False
    (dtype,) = types
    if is_instance(frame, "polars", "DataFrame"):
        return bool(dtype.is_float())  # nulls become NaN
    return isinstance(dtype, np.dtype) and dtype.kind in "biuf"


def _from_columns(given: Mapping[Any, Any], name: str) -> Matrix:
    if not given:
        raise InputError(f"{name} has no columns. Pass a column per class or marker.")
    titled = members(given, name)
    require_same_row_order(titled)
    columns = {title: _as_numbers(to_column(data, title), title) for title, data in titled.items()}
    common = np.result_type(*{column.values.dtype for column in columns.values()})
    first = next(iter(columns))
    size = len(columns[first].values)
    values = np.empty((size, len(columns)), common, order="F")
    gappy = any(column.absent is not None for column in columns.values())
    absent = np.zeros(values.shape, np.bool_, order="F") if gappy else None
    for place, (title, column) in enumerate(columns.items()):
        if len(column.values) != size:
            raise InputError(
                f"{first} has {counted(size, 'row')} but {title} has {len(column.values):,}. "
                "Pass columns of one length."
            )
        widened = size and column.values.dtype.kind in "iu" and common.kind == "f"
        if widened and max(map(abs, extremes(column.values))) > 2**53:
            raise InputError(
                f"{title} holds integers too large to share a type with the other columns. "
                "Convert all columns to one type, or analyse this one alone."
            )
        values[:, place] = column.values
        if absent is not None and column.absent is not None:
            absent[:, place] = column.absent
    return Matrix(values, list(given), absent, any(column.ordered for column in columns.values()))


def _as_numbers(column: Column, name: str) -> Column:
    """Coded values as the numbers that they stand for, or else as ranks, marked `ordered`."""
    if column.levels is None:
        return column
    absent = column.missing()
    present = np.arange(len(column.values)) if absent is None else np.flatnonzero(~absent)
    if not len(present):
        return Column(np.zeros(len(column.values), np.bool_), absent)
    scores = to_scores(column.take(present), name)
    values = np.zeros(len(column.values), scores.values.dtype)
    values[present] = scores.values
    return Column(values, absent, ordered=scores.levels is not None)
