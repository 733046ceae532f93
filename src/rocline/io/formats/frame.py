"""Tables in memory: pandas frames and mappings of columns."""

from __future__ import annotations

import contextlib
from collections.abc import Generator, Mapping, Sequence, Sized
from functools import cached_property, partial
from typing import Any

import numpy as np

from rocline.errors import InputError
from rocline.inputs.column import Column
from rocline.inputs.containers import is_instance, require_same_row_order, to_column
from rocline.io.grid import (
    FROM_ZERO,
    SAMPLE_ROWS,
    Block,
    Grid,
    RawColumn,
    Row,
    Wanted,
    cells_of,
    holds_decimals,
    holds_times,
    is_rated,
)
from rocline.io.totals import CAPTION_COLUMNS
from rocline.results import Table


def named_columns(data: object) -> list[tuple[Any, Any]] | None:
    """The names and columns of such a table, or None if `data` is not one."""
    table: Any = data
    if isinstance(table, Table):
        return [(name, table[name]) for name in table.columns]
    if isinstance(table, Mapping) or is_instance(table, "pandas", "DataFrame"):
        return list(table.items())
    return None


class Frame(Grid):
    """A column is converted only when it is wanted, so the others may hold anything."""

    numbering = FROM_ZERO

    def __init__(self, columns: Sequence[tuple[Any, Any]]) -> None:
        self.names = [
            " ".join(map(str, name)) if isinstance(name, tuple) else str(name)
            for name, _ in columns
        ]
        self._columns = [
            cells
            if isinstance(cells, list) or getattr(cells, "ndim", None) or hasattr(cells, "slice")
            else to_column(cells, f"Column {name!r}")
            for name, cells in columns
        ]
        require_same_row_order(dict(zip(map(repr, self.names), self._columns, strict=True)))
        sizes = list(map(_size, self._columns))
        self.estimated_rows = sizes[0] if sizes else 0
        for name, size in zip(self.names, sizes, strict=True):
            if size != sizes[0]:
                raise InputError(
                    f"Column {name!r} has {size:,} rows, but {self.names[0]!r} has {sizes[0]:,}. "
                    "Give every column a value for each row."
                )

    @cached_property
    def sample(self) -> Sequence[Row]:  # type: ignore[override]
        return list(map(Row, range(SAMPLE_ROWS), self._rows(len(self.names), range(SAMPLE_ROWS))))

    @cached_property
    def ordered(self) -> frozenset[int]:  # type: ignore[override]
        firsts = (self._part(place, 0, 1) for place in range(len(self.names)))
        return frozenset(place for place, first in enumerate(firsts) if is_rated(first))

    def blocks(self, wanted: Sequence[Wanted], size: int) -> Generator[Block, None, None]:
        leading = partial(self._rows, min(len(self.names), CAPTION_COLUMNS))
        yield Block(range(self.estimated_rows), list(map(self._whole, wanted)), leading, 1, True)

    def _whole(self, column: Wanted) -> RawColumn:
        try:
            cells = to_column(self._columns[column.place], f"Column {column.name!r}")
        except InputError as error:
            return error
        if column.notation is not None and (holds_times(cells) or holds_decimals(cells)):
            with contextlib.suppress(ImportError):
                from rocline.io.formats.arrow_columns import as_stored

                return as_stored(cells, column.name)
        return cells

    def _rows(self, width: int, indices: Sequence[int]) -> list[Sequence[Any]]:
        """The first `width` cells of consecutive rows."""
        start, stop = (indices[0], indices[-1] + 1) if indices else (0, 0)
        parts = (self._part(place, start, stop) for place in range(width))
        return list(zip(*map(cells_of, parts), strict=True))

    def _part(self, place: int, start: int, stop: int) -> Column:
        cells, rows = self._columns[place], np.arange(start, min(stop, self.estimated_rows))
        if isinstance(cells, Column):
            return cells.take(rows)
        try:
            return to_column(getattr(cells, "iloc", cells)[start:stop], "")
        except (ValueError, TypeError):  # such as a list in each row
            return Column(np.zeros(len(rows), np.int8), None, ["<nested>"])


def _size(cells: Sized) -> int:
    return len(cells.values if isinstance(cells, Column) else cells)
