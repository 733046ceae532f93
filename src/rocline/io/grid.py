"""What every file format provides: names, a sample of rows, and chosen columns block by block."""

from __future__ import annotations

import datetime
from abc import ABC, abstractmethod
from collections.abc import Generator, Sequence, Set
from typing import Any, NamedTuple, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from rocline.errors import InputError
from rocline.inputs.column import Column

SAMPLE_ROWS = 1000
# Totals can be followed by a mean, a count and the like.
LAST_ROWS = 5

_TIMES = (np.datetime64, np.timedelta64, datetime.date, datetime.time, datetime.timedelta)

RowNumbers: TypeAlias = Sequence[int] | NDArray[Any]


class EmptyTable(InputError):
    """A file without rows of data, which does no harm as one part among many."""


class Coded(NamedTuple):
    """Text cells as positions in a list of their distinct spellings."""

    values: NDArray[Any]
    texts: Sequence[str]

    def take(self, rows: NDArray[Any]) -> Coded:
        return self._replace(values=self.values[rows])


Parsable: TypeAlias = list[Any] | Coded | Column
RawColumn: TypeAlias = Parsable | InputError  # the error says why the column cannot be read


class Plain(NamedTuple):
    """How a column has written its numbers so far, so that a faster parser can take over."""

    mark: str  # empty while all are whole
    missing: Set[str]


class Wanted(Protocol):
    """A column to read."""

    name: str
    place: int

    @property
    def plain(self) -> Plain | None:
        """None if its cells are needed as text."""


class Row(NamedTuple):
    number: int  # as the user sees it
    cells: Sequence[Any]


class Block(NamedTuple):
    """Consecutive rows, less the empty ones. A cell is text unless the format gives it a type."""

    rows: RowNumbers
    columns: Sequence[RawColumn]
    last: Sequence[Row]  # the final rows in full, where totals would be
    done: float  # the share of the file that has been read


class Numbering(NamedTuple):
    """How the user finds a row of the file."""

    noun: str = "row"
    header: int = 0
    remark: str = ""

    def place(self, row: int) -> str:
        """Such as "row 7 (data row 6)"."""
        below = f" (data row {row - self.header})" if 0 < self.header < row else ""
        return f"{self.noun} {row}{below}{self.remark}"

    def cell(self, row: int, column: str) -> str:
        """The start of a sentence about one cell."""
        return f"{self.place(row).capitalize()}, column {column!r}"


class Grid(ABC):
    """A table in one file format."""

    names: Sequence[str]  # as written, so possibly blank or repeated
    sample: Sequence[Row]  # the first rows of data
    estimated_rows: int
    numbering = Numbering()
    notes: tuple[str, ...] = ()
    sheets: tuple[str, ...] = ()
    sheet: str | None = None
    ordered: frozenset[int] = frozenset()  # the places of columns with ordered categories
    # Whether the format itself implies that 1.234 is a little over one.
    implies_decimal_point = True

    @abstractmethod
    def blocks(self, wanted: Sequence[Wanted]) -> Generator[Block, None, None]:
        """The wanted columns, for every row of data."""


class CellRules(NamedTuple):
    """What the user has said about how cells are written."""

    decimal_mark: str = ""
    missing_keys: frozenset[object] = frozenset()  # the `label_key` of each code for "missing"
    letter_case: str | None = None


def is_blank(cells: Sequence[Any]) -> bool:
    return all(cell is None or (isinstance(cell, str) and not cell.strip()) for cell in cells)


def holds_times(column: Column) -> bool:
    """Whether a typed column holds dates, times or durations."""
    return isinstance(next(iter(column.levels or ()), None), _TIMES)


def is_rated(column: Column) -> bool:
    """Whether a typed column holds ordered categories."""
    return column.ordered and not holds_times(column)


def cells_of(column: Column) -> list[Any]:
    """The cells of a typed column as Python values, with None for a missing one."""
    values, absent = column.values, column.missing()
    if values.dtype.kind == "f" and values.itemsize != 8:
        values = values.astype(str).astype(float)  # so 0.1 does not show as 0.10000000149
    gaps = [False] * len(values) if absent is None else absent.tolist()
    levels = column.levels
    return [
        None if gap else value if levels is None else levels[value]
        for value, gap in zip(values.tolist(), gaps, strict=True)
    ]


def block_of(
    numbers: Sequence[int], rows: Sequence[Sequence[Any]], wanted: Sequence[Wanted], done: float
) -> Block:
    """Pick columns out of whole rows."""
    places = [column.place for column in wanted]
    last = list(map(Row, numbers[-LAST_ROWS:], rows[-LAST_ROWS:]))
    return Block(numbers, [[row[place] for row in rows] for place in places], last, done)
