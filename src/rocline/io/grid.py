"""What every file format provides: names, a sample of rows, and chosen columns block by block."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Generator, Sequence, Set
from typing import Any, NamedTuple, Protocol, TypeAlias

from numpy.typing import NDArray

from rocline.errors import InputError
from rocline.inputs.column import Column

SAMPLE_ROWS = 1000
# Totals can be followed by a mean, a count and the like.
LAST_ROWS = 5

RowNumbers: TypeAlias = Sequence[int] | NDArray[Any]


class EmptyTable(InputError):
    """A file without rows of data, which does no harm as one part among many."""


class Coded(NamedTuple):
    """Text cells as positions in a list of their distinct spellings."""

    values: NDArray[Any]
    texts: Sequence[str]

    def take(self, rows: NDArray[Any]) -> Coded:
        return self._replace(values=self.values[rows])


RawColumn: TypeAlias = list[Any] | Coded | Column


class Plain(NamedTuple):
    """How a column has written its numbers so far, so that a faster parser can take over."""

    mark: str  # empty while all are whole
    missing: Set[str]


class Wanted(Protocol):
    """A column to read."""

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

    def place(self, row: int) -> str:
        """Such as "row 7 (data row 6)"."""
        below = f" (data row {row - self.header})" if 0 < self.header < row else ""
        return f"{self.noun} {row}{below}"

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
    # Whether the format itself implies that 1.234 is a little over one.
    implies_decimal_point = True

    @abstractmethod
    def blocks(self, wanted: Sequence[Wanted]) -> Generator[Block, None, None]:
        """The wanted columns, for every row of data."""


def is_blank(cells: Sequence[Any]) -> bool:
    return all(cell is None or (isinstance(cell, str) and not cell.strip()) for cell in cells)


def block_of(
    numbers: Sequence[int], rows: Sequence[Sequence[Any]], wanted: Sequence[Wanted], done: float
) -> Block:
    """Pick columns out of whole rows."""
    places = [column.place for column in wanted]
    last = list(map(Row, numbers[-LAST_ROWS:], rows[-LAST_ROWS:]))
    return Block(numbers, [[row[place] for row in rows] for place in places], last, done)
