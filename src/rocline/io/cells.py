"""Columns read from a file, which remember the rows that they came from."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from rocline.inputs.column import Column
from rocline.io.grid import Numbering, RowNumbers
from rocline.io.names import find_name


@dataclass(frozen=True, eq=False)
class Cells(Mapping[str, Column]):
    """Columns by name. Empty rows are gone, and rows with a missing value are still there."""

    columns: Mapping[str, Column]
    rows: Sequence[RowNumbers]  # block by block
    numbering: Numbering
    notes: tuple[str, ...] = ()

    def __getitem__(self, name: str) -> Column:
        return self.columns[name if name in self.columns else find_name(name, list(self.columns))]

    def __contains__(self, name: object) -> bool:
        return name in self.columns

    def __iter__(self) -> Iterator[str]:
        return iter(self.columns)

    def __len__(self) -> int:
        return len(self.columns)

    @property
    def n_rows(self) -> int:
        return sum(map(len, self.rows))

    def row_number(self, index: int) -> int:
        """The row of the file, as a spreadsheet numbers it, that holds the values at `index`."""
        for numbers in self.rows:
            if index < len(numbers):
                return int(numbers[index])
            index -= len(numbers)
        raise IndexError("The index is past the last row.")

    def place(self, index: int, name: str) -> str:
        """The start of a sentence about one value: "Row 7 (data row 6), column 'age'"."""
        return self.numbering.cell(self.row_number(index), name)
