"""One table, in whichever format, and the rules that turn its cells into columns."""

from __future__ import annotations

import contextlib
from collections import Counter
from collections.abc import Callable, Collection, Generator, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from rocline.errors import InputError
from rocline.inputs.column import Column
from rocline.io.exact import joined, joined_absence
from rocline.io.grid import (
    SAMPLE_ROWS,
    Block,
    CellRules,
    EmptyTable,
    Grid,
    Numbering,
    RowNumbers,
    Stored,
    is_blank,
)
from rocline.io.labels import LabelCoder
from rocline.io.limits import MOST_COLUMNS
from rocline.io.numbers import NumberParser
from rocline.io.spelling import find_name, label_key, text_of, tidy
from rocline.io.totals import TotalsCheck

BATCH_ROWS = 1 << 19

ShareReport = Callable[[float], object]
_Parser = NumberParser | LabelCoder


@dataclass(frozen=True, eq=False)
class Cells(Mapping[str, Column]):
    """Columns by name, which remember the rows that they came from.

    Empty rows are gone, and rows with a missing value are still there.
    """

    columns: Mapping[str, Column]
    rows: Sequence[RowNumbers]  # block by block
    numbering: Numbering
    notes: tuple[str, ...] = ()
    stored: Mapping[str, Any] = field(default_factory=dict)  # Arrow arrays, in place of columns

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


class Source:
    """An open table. It holds no file handle, and can be read any number of times."""

    def __init__(self, name: str, grid: Grid, rules: CellRules) -> None:
        if grid.is_empty or not grid.names:
            raise EmptyTable("The table has no rows of data.")
        self.name = name
        self.notes = grid.notes
        self.sheets = grid.sheets
        self.sheet = grid.sheet
        self._grid = grid
        self._rules = rules
        self._name_columns()

    @cached_property
    def columns(self) -> tuple[str, ...]:
        """Every column's name. For JSON Lines, that takes a pass over the file."""
        if self._grid.find_late_names():
            self._name_columns()
        return tuple(self._places)

    @property
    def first_columns(self) -> tuple[str, ...]:
        """The names that are known without that pass."""
        return tuple(self._places)

    @property
    def estimated_rows(self) -> int:
        return self._grid.estimated_rows

    def find(self, name: str) -> str:
        """The column that a typed name means."""
        if name in self._places:
            return name
        found = find_name(name, [*self.columns, *self._repeated])
        if found in self._repeated:
            choices = " or ".join(map(repr, self._repeated[found]))
            raise InputError(f"Several columns are named {found!r}. Choose {choices}.")
        return found

    def preview(self, rows: int = 10, names: Sequence[str] = ()) -> list[list[str]]:
        """The first rows of data as text, up to a thousand, of some or all of `columns`."""
        places = [self._places[name] for name in names or self.columns]
        texts = [[text_of(row.cells[p]) for p in places] for row in self._grid.sample[:rows]]
        if codes := self._rules.missing_keys:
            return [["" if label_key(text) in codes else text for text in row] for row in texts]
        return texts

    def is_ordered(self, name: str) -> bool:
        """Whether a column holds ordered categories, which can be read as `numbers`."""
        return self._place(name) in self._grid.ordered

    @property
    def previews_all(self) -> bool:
        """Whether `preview` can show every row."""
        return self.estimated_rows == len(self._grid.sample) < SAMPLE_ROWS

    def read(
        self,
        *,
        numbers: Sequence[str] = (),
        labels: Sequence[str] = (),
        progress: ShareReport | None = None,
        refused: dict[str, InputError] | None = None,
    ) -> Cells:
        """Whole columns. `progress` is called with the share of the file read so far.

        Given `refused`, a column with a faulty cell is left out and its error is put there.
        """
        parsers = self._parsers(numbers, labels)
        stored = [parser.name for parser in parsers if isinstance(parser, NumberParser)]
        batches = list(self._batches(parsers, progress, refused, stored, BATCH_ROWS))
        if not batches:
            raise EmptyTable("The table has no rows of data.")
        columns = {}
        for parser in parsers:
            if parser.name in (refused or ()):
                continue
            if isinstance(parser, LabelCoder):
                columns[parser.name] = _joined_labels([batch[parser.name] for batch in batches])
                continue
            with _refusing(parser, refused):
                columns[parser.name] = self._joined_numbers(parser, batches)
        rows = [numbers for batch in batches for numbers in batch.rows]
        return Cells(columns, rows, self._grid.numbering, batches[-1].notes)

    def batches(
        self,
        *,
        numbers: Sequence[str] = (),
        labels: Sequence[str] = (),
        progress: ShareReport | None = None,
        refused: dict[str, InputError] | None = None,
        stored: Sequence[str] = (),
        batch_rows: int | None = None,
    ) -> Generator[Cells, None, None]:
        """The same columns, a block of rows at a time.

        A label keeps its code throughout, and later batches may add levels. Each batch holds
        numbers in the type that they need, so integers in one can be followed by floats.
        Those of the `numbers` that are named in `stored`, and that are Arrow decimals, dates or
        times, stay so. Text files come in pieces of some megabytes, whatever `batch_rows` is.
        """
        parsers, kept = self._parsers(numbers, labels), list(map(self.find, stored))
        return self._batches(parsers, progress, refused, kept, batch_rows or BATCH_ROWS)

    def _batches(
        self,
        parsers: Sequence[_Parser],
        progress: ShareReport | None,
        refused: dict[str, InputError] | None,
        stored: Collection[str],
        size: int,
    ) -> Generator[Cells, None, None]:
        grid, totals = self._grid, TotalsCheck(self._grid.numbering)
        unchecked: Block | None = None
        for parser in parsers:
            parser.begin(grid)
        with contextlib.closing(grid.blocks(parsers, size)) as blocks:
            for block in blocks:
                if len(block.rows):
                    unchecked = block
                if block.is_last and unchecked:  # before "Total" is refused as not a number
                    totals.check_ending(unchecked)
                    unchecked = None
                if len(block.rows):
                    columns, arrays = self._parsed(parsers, block, refused, stored)
                    totals.check_sums(block, columns.values())
                    notes = tuple(note for parser in parsers for note in parser.notes)
                    yield Cells(columns, [block.rows], grid.numbering, notes, arrays)
                if progress is not None:
                    progress(block.done)
        for parser in parsers:
            with _refusing(parser, refused):
                parser.finish()

    def _parsed(
        self,
        parsers: Sequence[_Parser],
        block: Block,
        refused: dict[str, InputError] | None,
        stored: Collection[str],
    ) -> tuple[dict[str, Column], dict[str, Any]]:
        columns, arrays = {}, {}
        for parser, cells in zip(parsers, block.columns, strict=True):
            if parser.name in (refused or ()):
                continue
            with _refusing(parser, refused):
                if isinstance(cells, InputError):
                    raise cells
                if isinstance(cells, Stored) and parser.name in stored:
                    arrays[parser.name] = cells.without(self._rules.missing_keys)
                else:
                    columns[parser.name] = parser.parse(cells, block.rows)
        return columns, arrays

    def _joined_numbers(self, parser: NumberParser, batches: Sequence[Cells]) -> Column:
        name = parser.name
        parts = [batch[name] for batch in batches if name in batch]
        if len(parts) < len(batches):
            from rocline.io.formats.arrow_columns import exact_column

            arrays = [batch.stored[name] for batch in batches if name in batch.stored]
            if not parts and len({array.type for array in arrays}) == 1:
                parts = [exact_column(arrays)]
            else:
                parts = [b[name] if name in b else exact_column([b.stored[name]]) for b in batches]
        column = joined(parts, name)
        if (absent := column.missing()) is not None and absent.all():
            raise InputError(f"Column {name!r} has no numbers.")
        if parser.exceeds_floats and len(parts) > 1:
            present = column.values if absent is None else column.values[~absent]
            if column.levels is not None or len(np.unique(present)) < len(present):
                # Numbers from different blocks may tie only because they were rounded.
                parser.keeps_decimals = True
                again = self._batches([parser], None, None, (), BATCH_ROWS)
                return joined([cells[name] for cells in again], name)
        return column

    def _place(self, name: str) -> int:
        found = self.find(name)
        return self._places[found]

    def _name_columns(self) -> None:
        names = [tidy(name) for name in self._grid.names]
        if len(names) > MOST_COLUMNS:
            raise InputError(
                f"The table has {len(names):,} columns, more than the limit of "
                f"{MOST_COLUMNS:,}. It needs a row for each case and a column for each score."
            )
        self._places: dict[str, int] = {}
        self._repeated: dict[str, list[str]] = {}
        uses = Counter(names)
        for place, name in enumerate(names):
            if not name and is_blank([row.cells[place] for row in self._grid.sample]):
                continue
            placeholder = f"column {place + 1}"
            unique = name or placeholder
            while unique in self._places or uses[unique] > (unique == name):
                unique = f"{unique} ({placeholder})"
            if name and unique != name:
                self._repeated.setdefault(name, []).append(unique)
            self._places[unique] = place

    def _parsers(self, numbers: Sequence[str], labels: Sequence[str]) -> list[_Parser]:
        parsers: dict[str, _Parser] = {}
        for kind, names in ((LabelCoder, labels), (NumberParser, numbers)):
            for name in map(self.find, names):
                if name in parsers and not isinstance(parsers[name], kind):
                    raise InputError(
                        f"Column {name!r} is named for two parts. Choose one for each."
                    )
                parsers[name] = kind(name, self._places[name], self._grid.numbering, self._rules)
        if not parsers:
            raise InputError("No column was named. Name at least one to read.")
        return list(parsers.values())


@contextlib.contextmanager
def _refusing(parser: _Parser, refused: dict[str, InputError] | None) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        if refused is None:
            raise
        refused.setdefault(parser.name, error)


def _joined_labels(parts: Sequence[Column]) -> Column:
    levels = list(parts[-1].levels or ())
    if any(isinstance(level, str) for level in levels):  # of one type, so that they can be sorted
        levels = [level if isinstance(level, str) else str(level) for level in levels]
    return Column(np.concatenate([part.values for part in parts]), joined_absence(parts), levels)
