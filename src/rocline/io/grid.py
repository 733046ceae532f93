"""What every file format provides: names, a sample of rows, and chosen columns block by block."""

from __future__ import annotations

import datetime
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Sequence, Set
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Any, NamedTuple, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from rocline.errors import InputError
from rocline.inputs.column import Column
from rocline.inputs.notation import written

SAMPLE_ROWS = 1000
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


class Stored(ABC):
    """An Arrow array of decimals, dates or times, which is converted once its use is known."""

    @abstractmethod
    def as_numbers(self) -> Column: ...

    @abstractmethod
    def as_text(self) -> Coded: ...

    @abstractmethod
    def without(self, codes: Set[object]) -> Any:
        """The array itself, in which the `codes` are null."""


Parsable: TypeAlias = list[Any] | Coded | Column | Stored
RawColumn: TypeAlias = Parsable | InputError  # the error says why the column cannot be read


class CellRules(NamedTuple):
    """What the user has said about how cells are written."""

    decimal_mark: str = ""
    missing_keys: frozenset[object] = frozenset()  # the `label_key` of each code for "missing"
    letter_case: str | None = None


class Notation(NamedTuple):
    """How a column has written its numbers so far, so that a faster parser can take over."""

    mark: str  # empty while all are whole
    missing: Set[str]
    is_overlong: bool  # whether it is known to have more digits than floats keep


class Wanted(Protocol):
    """A column to read."""

    name: str
    place: int

    @property
    def notation(self) -> Notation | None:
        """None if its cells are needed as text."""

    def begin(self, grid: Grid) -> None:
        """Told before the first block of each file."""


class Row(NamedTuple):
    number: int  # as the user sees it
    cells: Sequence[Any]


class Block(NamedTuple):
    """Consecutive rows, less the empty ones. A cell is text unless the format gives it a type."""

    rows: RowNumbers
    columns: Sequence[RawColumn]
    whole_rows: Callable[[Sequence[int]], Sequence[Sequence[Any]]]  # consecutive ones, by position
    done: float  # the share of the table that has been read
    is_last: bool  # of its file


@dataclass(frozen=True)
class Numbering:
    """How the user finds a row of the file."""

    noun: str = "row"
    header: int = 0
    first: int = 1

    def place(self, row: int) -> str:
        """Such as "row 7 (data row 6)"."""
        below = f" (data row {row - self.header})" if 0 < self.header < row else ""
        return f"{self.noun} {row}{below if self.first else ' (counting from 0)'}"

    def cell(self, row: int, column: str) -> str:
        """The start of a sentence about one cell."""
        place = self.place(int(row))
        return f"{place[0].upper()}{place[1:]}, column {column!r}"


FROM_ZERO = Numbering(first=0)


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
    def blocks(self, wanted: Sequence[Wanted], size: int) -> Generator[Block, None, None]:
        """The wanted columns for every row of data, `size` rows at a time where there is choice."""

    @property
    def is_empty(self) -> bool:
        return not self.estimated_rows

    def find_late_names(self) -> bool:
        """Add the columns that the start of the file does not show, and say if there are any."""
        return False

    @cached_property
    def usual_mark(self) -> str:
        """The decimal mark that the first rows show or the format implies, if just one."""
        if self.implies_decimal_point:
            return "."
        cells = (cell for row in self.sample[:100] for cell in row.cells[:100])
        numbers = filter(None, (written(cell) for cell in cells if isinstance(cell, str)))
        marks = {number.mark for number in numbers if number.mark and not number.otherwise}
        return marks.pop() if len(marks) == 1 else ""


def is_blank(cells: Sequence[Any]) -> bool:
    return all(cell is None or (isinstance(cell, str) and not cell.strip()) for cell in cells)


def holds_times(column: Column) -> bool:
    """Whether a typed column holds dates, times or durations."""
    return isinstance(next(iter(column.levels or ()), None), _TIMES)


def holds_decimals(column: Column) -> bool:
    return bool(column.levels) and all(isinstance(level, Decimal) for level in column.levels or ())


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
    columns = [[row[column.place] for row in rows] for column in wanted]
    return Block(numbers, columns, lambda indices: [rows[i] for i in indices], done, done == 1)
