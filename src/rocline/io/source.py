"""One table, in whichever format, and the rules that turn its cells into columns."""

from __future__ import annotations

import contextlib
from collections import Counter
from collections.abc import Callable, Generator, Sequence
from functools import cached_property

import numpy as np

from rocline.errors import InputError
from rocline.inputs.column import Column
from rocline.inputs.notation import written
from rocline.io.cells import Cells
from rocline.io.exact import joined, joined_absence
from rocline.io.grid import SAMPLE_ROWS, Block, CellRules, EmptyTable, Grid, Row, is_blank
from rocline.io.labels import LabelCoder
from rocline.io.limits import MOST_COLUMNS
from rocline.io.names import find_name, placeholder
from rocline.io.numbers import NumberParser
from rocline.io.spelling import label_key, text_of, tidy
from rocline.io.totals import refuse_totals

__all__ = ["EmptyTable", "Progress", "Source"]

Progress = Callable[[float], object]
_Parser = NumberParser | LabelCoder


class Source:
    """An open table. It holds no file handle, and can be read any number of times."""

    def __init__(self, name: str, grid: Grid, rules: CellRules) -> None:
        if len(grid.names) > MOST_COLUMNS:
            raise InputError(
                f"The table has {len(grid.names):,} columns, more than the limit of "
                f"{MOST_COLUMNS:,}. It needs a row for each case and a column for each score."
            )
        if not grid.estimated_rows:
            raise EmptyTable("The table has no rows of data.")
        self.name = name
        self.notes = grid.notes
        self.sheets = grid.sheets
        self.sheet = grid.sheet
        self.estimated_rows = grid.estimated_rows
        self._grid = grid
        self._rules = rules
        self._places: dict[str, int] = {}
        self._repeated: dict[str, list[str]] = {}
        self._name_columns()
        self.columns = tuple(self._places)

    def find(self, name: str) -> str:
        """The column that a typed name means."""
        if name in self._places:
            return name
        found = find_name(name, [*self.columns, *self._repeated])
        if found in self._repeated:
            choices = " or ".join(map(repr, self._repeated[found]))
            raise InputError(f"Several columns are named {found!r}. Choose {choices}.")
        return found

    def preview(self, rows: int = 10) -> list[list[str]]:
        """The first rows of data as text, up to a thousand, with a cell for each of `columns`."""
        places = self._places.values()
        texts = [[text_of(row.cells[p]) for p in places] for row in self._grid.sample[:rows]]
        if codes := self._rules.missing_keys:
            return [["" if label_key(text) in codes else text for text in row] for row in texts]
        return texts

    def is_ordered(self, name: str) -> bool:
        """Whether a column holds ordered categories, which can be read as `numbers`."""
        return self._places[self.find(name)] in self._grid.ordered

    @property
    def previews_all(self) -> bool:
        """Whether `preview` can show every row."""
        return self.estimated_rows == len(self._grid.sample) < SAMPLE_ROWS

    def read(
        self,
        *,
        numbers: Sequence[str] = (),
        labels: Sequence[str] = (),
        progress: Progress | None = None,
        refused: dict[str, InputError] | None = None,
    ) -> Cells:
        """Whole columns. `progress` is called with the share of the file read so far.

        Given `refused`, a column with a faulty cell is left out and its error is put there.
        """
        parsers = self._parsers(numbers, labels)
        batches = list(self._batches(parsers, progress, refused))
        columns = {}
        for parser in parsers:
            if parser.name in batches[-1]:
                parts = [batch[parser.name] for batch in batches]
                if isinstance(parser, LabelCoder):
                    columns[parser.name] = _joined_labels(parts)
                else:
                    columns[parser.name] = self._joined_numbers(parser, parts)
        rows = [numbers for batch in batches for numbers in batch.rows]
        return Cells(columns, rows, self._grid.numbering, batches[-1].notes)

    def batches(
        self,
        *,
        numbers: Sequence[str] = (),
        labels: Sequence[str] = (),
        progress: Progress | None = None,
        refused: dict[str, InputError] | None = None,
    ) -> Generator[Cells, None, None]:
        """The same columns, a block of rows at a time.

        A label keeps its code throughout, and later batches may add levels. Each batch holds
        numbers in the type that they need, so integers in one can be followed by floats.
        """
        return self._batches(self._parsers(numbers, labels), progress, refused)

    def _batches(
        self,
        parsers: Sequence[_Parser],
        progress: Progress | None,
        refused: dict[str, InputError] | None,
    ) -> Generator[Cells, None, None]:
        grid = self._grid
        coders = [parser for parser in parsers if isinstance(parser, LabelCoder)]
        last: Sequence[Row] = ()
        with contextlib.closing(grid.blocks(parsers)) as blocks:
            for block in blocks:
                if len(block.rows):
                    last = block.last
                    if block.done == 1:  # before the word "Total" is refused as not a number
                        refuse_totals(grid, last)
                        last = ()
                    columns = _parse_block(parsers, block, refused)
                    notes = tuple(note for coder in coders for note in coder.notes)
                    yield Cells(columns, [block.rows], grid.numbering, notes)
                if progress is not None:
                    progress(block.done)
        refuse_totals(grid, last)

    def _joined_numbers(self, parser: NumberParser, parts: Sequence[Column]) -> Column:
        column = joined(parts)
        if (absent := column.missing()) is not None and absent.all():
            formulas = (
                " If it holds formulas, open the workbook and save it, so that they have values."
            )
            raise InputError(f"Column {parser.name!r} has no numbers.{formulas * bool(self.sheet)}")
        if parser.exceeds_floats and len(parts) > 1:
            present = column.values if absent is None else column.values[~absent]
            if column.levels is not None or len(np.unique(present)) < len(present):
                # Numbers from different blocks may tie only because they were rounded.
                parser.keeps_decimals = True
                return joined([cells[parser.name] for cells in self._batches([parser], None, None)])
        return column

    def _name_columns(self) -> None:
        names = [tidy(name) for name in self._grid.names]
        uses = Counter(names)
        for place, name in enumerate(names):
            if not name and is_blank([row.cells[place] for row in self._grid.sample]):
                continue
            unique = name or placeholder(place)
            while unique in self._places or uses[unique] > (unique == name):
                unique = f"{unique} ({placeholder(place)})"
            if name and unique != name:
                self._repeated.setdefault(name, []).append(unique)
            self._places[unique] = place

    def _parsers(self, numbers: Sequence[str], labels: Sequence[str]) -> list[_Parser]:
        numbering = self._grid.numbering
        parsers: dict[str, _Parser] = {
            name: LabelCoder(name, self._places[name], numbering, self._rules)
            for name in map(self.find, labels)
        }
        for name in map(self.find, numbers):
            if isinstance(parsers.get(name), LabelCoder):
                raise InputError(f"Column {name!r} is named for two parts. Choose one for each.")
            parsers[name] = NumberParser(
                name, self._places[name], numbering, self._rules, self._usual_mark
            )
        if not parsers:
            raise InputError("No column was named. Name at least one to read.")
        return list(parsers.values())

    @cached_property
    def _usual_mark(self) -> str:
        """The decimal mark that the first rows show or the format implies, if just one."""
        if self._grid.implies_decimal_point:
            return "."
        cells = (cell for row in self._grid.sample[:100] for cell in row.cells[:100])
        numbers = filter(None, (written(cell) for cell in cells if isinstance(cell, str)))
        marks = {number.mark for number in numbers if number.mark and not number.otherwise}
        return marks.pop() if len(marks) == 1 else ""


def _parse_block(
    parsers: Sequence[_Parser], block: Block, refused: dict[str, InputError] | None
) -> dict[str, Column]:
    columns = {}
    for parser, cells in zip(parsers, block.columns, strict=True):
        try:
            if isinstance(cells, InputError):
                raise cells
            if parser.name not in (refused or ()):
                columns[parser.name] = parser.parse(cells, block.rows)
        except InputError as error:
            if refused is None:
                raise
            refused[parser.name] = error
    return columns


def _joined_labels(parts: Sequence[Column]) -> Column:
    levels = list(parts[-1].levels or ())
    if any(isinstance(level, str) for level in levels):
        levels = list(map(str, levels))  # of one type, so that they can be sorted
    return Column(np.concatenate([part.values for part in parts]), joined_absence(parts), levels)
