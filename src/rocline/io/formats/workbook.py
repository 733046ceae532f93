"""Workbooks: XLSX, XLSB, XLS and ODS."""

from __future__ import annotations

import bisect
import zipfile
import zlib
from collections.abc import Generator, Sequence
from typing import IO, Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError, PasswordError
from python_calamine import SheetTypeEnum as SheetType
from python_calamine import SheetVisibleEnum as Visibility

from rocline.errors import InputError, option
from rocline.inputs.notation import is_number
from rocline.io.content import Content, too_large
from rocline.io.formats.sheet_marks import Place, SheetMarks, ods_marks, xlsx_marks
from rocline.io.grid import (
    SAMPLE_ROWS,
    Block,
    EmptyTable,
    Grid,
    Numbering,
    Row,
    Wanted,
    block_of,
    is_blank,
)
from rocline.io.header import TOP_ROWS, find_header
from rocline.io.limits import LARGEST_WORKBOOK, MOST_SHEET_CELLS
from rocline.io.spelling import UNCALCULATED, find_name, text_of
from rocline.phrasing import counted, listed

_FAULTS = (
    CalamineError,
    zipfile.BadZipFile,
    zlib.error,
    RuntimeError,
    SyntaxError,
    KeyError,
    UnicodeError,
)
_KINDS = {"xl/workbook.xml": "xlsx", "xl/workbook.bin": "xlsb", "content.xml": "ods"}


class Workbook(Grid):
    implies_decimal_point = False  # for numbers that are stored as text

    def __init__(self, content: Content, sheet: str | None) -> None:
        with content.opened() as file:
            try:
                chosen, marks = self._load(file, content, sheet)
            except PasswordError:
                raise InputError("The workbook has a password. Save it without one.") from None
            except BaseException as error:
                # Rust's panics, on a damaged file, have no class that could be imported.
                if not isinstance(error, _FAULTS) and type(error).__name__ != "PanicException":
                    raise
                raise InputError(
                    f"The workbook cannot be read ({error}). Open it and save it again as XLSX."
                ) from None
        self.sheet = chosen.name
        rows = _filled_rows(chosen, marks.uncalculated)
        if not rows:
            raise EmptyTable(f"The sheet {chosen.name!r} is empty.")
        header = find_header(rows[:TOP_ROWS])
        self._rows = [row for row in rows if row.number >= header.first_data_row]
        _spread_merged_cells(marks.merged, self._rows)
        self.names = list(map(text_of, header.row.cells if header.row else [""] * len(rows[0][1])))
        self.sample = self._rows[:SAMPLE_ROWS]
        self.estimated_rows = len(self._rows)
        self.numbering = Numbering("row", header.number)
        self.notes = header.notes + _hidden_notes(marks.hidden, self._rows)
        if sheet is None and (others := [name for name in self.sheets if name != chosen.name]):
            self.notes = (f"Read the sheet {chosen.name!r}, not {listed(others)}.", *self.notes)

    def blocks(self, wanted: Sequence[Wanted], size: int) -> Generator[Block, None, None]:
        for start in range(0, len(self._rows), size):
            numbers, rows = zip(*self._rows[start : start + size], strict=True)
            yield block_of(numbers, rows, wanted, (start + len(rows)) / len(self._rows))

    def _load(
        self, file: IO[bytes], content: Content, sheet: str | None
    ) -> tuple[CalamineSheet, SheetMarks]:
        archive = zipfile.ZipFile(file) if content.start.startswith(b"PK") else None
        kind = "xls" if archive is None else _kind(archive, content.most_bytes)
        self._has_merges = kind != "ods"
        file.seek(0)
        chosen = self._choose(CalamineWorkbook.from_filelike(file), sheet)
        if archive and kind == "ods":
            return chosen, ods_marks(archive, chosen.name)
        marks = xlsx_marks(archive, chosen.name) if archive and kind == "xlsx" else SheetMarks()
        return chosen, marks._replace(merged=chosen.merged_cell_ranges)

    def _choose(self, book: CalamineWorkbook, wanted: str | None) -> CalamineSheet:
        """The sheet asked for, or else the first visible one that holds a table."""
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetType.WorkSheet]
        self.sheets = tuple(sheet.name for sheet in sheets if sheet.visible == Visibility.Visible)
        if wanted is not None:
            return self._sheet(book, find_name(wanted, [s.name for s in sheets], "sheet"))
        if not self.sheets:
            raise InputError(f"No sheet is visible. Name one with {option('sheet')}.")
        for name in self.sheets:
            sheet = self._sheet(book, name)
            if len(self.sheets) == 1 or _holds_table(sheet):
                return sheet
        return self._sheet(book, self.sheets[0])

    def _sheet(self, book: CalamineWorkbook, name: str) -> CalamineSheet:
        refusal = InputError(
            f"The sheet {name!r} spans more than the limit of {MOST_SHEET_CELLS:,} cells. Delete "
            "stray cells far from the table, or save the table as CSV."
        )
        try:
            sheet = book.get_sheet_by_name(name, load_merged_cells=self._has_merges)
        except CalamineError as error:
            raise (refusal if "limit exceeded" in str(error) else error) from None
        if sheet.end and (sheet.end[0] + 1) * (sheet.end[1] + 1) > MOST_SHEET_CELLS:
            raise refusal
        return sheet


def _kind(archive: zipfile.ZipFile, most_bytes: int | None) -> str:
    """Which kind of workbook an archive is, if it is one of a modest size."""
    kind = next((_KINDS[name] for name in archive.namelist() if name in _KINDS), None)
    if kind is None:
        raise InputError(
            "This is a ZIP archive or another kind of document, not an XLSX workbook. "
            "Unpack it, or save the table as XLSX or CSV."
        )
    limit = min(LARGEST_WORKBOOK, most_bytes or LARGEST_WORKBOOK)
    if sum(part.file_size for part in archive.infolist()) > limit:
        raise too_large(limit)
    return kind


def _hidden_notes(hidden: Sequence[range], rows: Sequence[Row]) -> tuple[str, ...]:
    def before(number: int) -> int:
        return bisect.bisect_left(rows, number, key=lambda row: row.number)

    if not (count := sum(before(run.stop) - before(run.start) for run in hidden)):
        return ()
    return (
        f"{counted(count, 'row is', 'rows are')} hidden or filtered out in the sheet, but all "
        "rows were used. To use only the visible ones, copy them to a new sheet.",
    )


def _holds_table(sheet: CalamineSheet) -> bool:
    rows = [
        [text_of(cell) for cell in row if cell != ""] for row in sheet.to_python(nrows=TOP_ROWS)
    ]
    return sum(len(texts) > 1 and any(map(is_number, texts)) for texts in rows) > 1


def _filled_rows(sheet: CalamineSheet, uncalculated: Sequence[Place]) -> list[Row]:
    """Rows with their cells from column A on."""
    cells: list[list[Any]] = sheet.to_python(
        skip_empty_area=False, preserve_errors=True, empty_as_none=True
    )
    if uncalculated and cells:  # a last column of them alone lies outside the sheet's values
        width = max(len(cells[0]), *(column + 1 for _, column in uncalculated))
        if width * len(cells) <= MOST_SHEET_CELLS:
            cells = [row + [None] * (width - len(row)) for row in cells]
        for index, column in uncalculated:
            if index < len(cells) and column < len(cells[index]):
                cells[index][column] = UNCALCULATED
    rows = []
    for number, row in enumerate(cells, 1):
        if CellError in map(type, row):
            row = [cell.value if isinstance(cell, CellError) else cell for cell in row]
        if type(row[-1]) is float or not is_blank(row):
            rows.append(Row(number, row))
    return rows


def _spread_merged_cells(merged: Sequence[tuple[Place, Place]], rows: list[Row]) -> None:
    """A cell that is merged down several rows belongs to each, but is stored only in the first."""
    cells_of: dict[int, Any] = {row.number - 1: row.cells for row in rows} if merged else {}
    for (top, left), (bottom, _) in merged:
        if top in cells_of and left < len(cells_of[top]):
            for index in range(top + 1, min(bottom + 1, rows[-1].number)):
                if index in cells_of:
                    cells_of[index][left] = cells_of[top][left]
