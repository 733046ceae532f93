"""Tables as CSV or XLSX, in which text never becomes a formula."""

from __future__ import annotations

import io
import itertools
import math
import numbers
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import IO, TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from rocline.errors import InputError
from rocline.inputs.notation import is_number
from rocline.io.exact import WHOLE_FLOATS_END
from rocline.io.writing import xlsx as sheet
from rocline.ranking.threads import map_threads, thread_count
from rocline.results import Table

if TYPE_CHECKING:
    from rocline.io.writing.long_tables import Piece

_SEPARATORS = {".csv": ",", ".tsv": "\t"}
SUFFIXES = (*_SEPARATORS, ".xlsx")
# Below this many cells, importing Arrow takes longer than it saves.
ARROW_PAYS_FROM = 300_000
_BLOCK_ROWS = 1 << 15
# Quoted or not, a cell may be split at semicolons, which is how Excel reads CSV in many countries.
_FORMULA_START = re.compile(r'(?:^|(?<=[;\t\r\n]))(?=[\s"]*[=+@\uff1d\uff0b\uff0d\uff20-])')


def check_suffix(suffix: str) -> str:
    """The suffix in lower case, if it names a format for tables."""
    suffix = "." + suffix.lower().removeprefix(".")
    if suffix not in SUFFIXES:
        raise InputError("A table is saved as CSV, TSV or XLSX. End the name in .csv or .xlsx.")
    return suffix


def table_bytes(table: Table, suffix: str) -> bytes:
    file = io.BytesIO()
    write_table(table, suffix, file)
    return file.getvalue()


def rows_bytes(rows: Sequence[Sequence[str | float]], suffix: str) -> bytes:
    """A sheet of rows that may differ in length, such as several tables under one title."""
    suffix = check_suffix(suffix)
    if suffix == ".xlsx":
        xml = (f"<row>{''.join(map(_sheet_cell, row))}</row>".encode() for row in rows[1:])
        sheet.write_sheet(list(map(str, rows[0])), xml, file := io.BytesIO())
        return file.getvalue()
    return "".join(_line(row, _SEPARATORS[suffix]) for row in rows).encode("utf-8-sig")


def write_table(table: Table | Iterable[Table], suffix: str, file: IO[bytes]) -> None:
    """Write a table, or its parts in turn, with every digit. Undefined cells are left empty."""
    suffix = check_suffix(suffix)
    parts = iter([table] if isinstance(table, Table) else table)
    first = next(parts)
    parts = itertools.chain([first], parts)
    if suffix == ".xlsx":
        sheet.write_sheet(first.columns, _spelled(_within_sheet(parts), _sheet_pieces), file)
        return
    separator = _SEPARATORS[suffix]
    texts = (first[name] for name in first.columns if first[name].dtype.kind not in "iuf")
    if not all(str(text).isascii() for cells in (first.columns, *texts) for text in set(cells)):
        file.write(b"\xef\xbb\xbf")  # without which Excel misreads accents
    file.write(_line(first.columns, separator).encode())
    file.writelines(_spelled(parts, partial(_text_pieces, separator)))


def _spelled(
    tables: Iterable[Table], pieces_of: Callable[[list[NDArray[Any]]], list[Piece]]
) -> Iterator[bytes | memoryview]:
    """The text of all rows, a block at a time."""
    for table in tables:
        size, n_cells = len(table), len(table) * len(table.columns)
        join: Callable[[Sequence[Piece]], bytes | memoryview] = _joined_rows
        if n_cells >= ARROW_PAYS_FROM:
            from rocline.io.writing.long_tables import joined_rows as join

        threads = thread_count(n_cells)
        for turn in range(0, size, threads * _BLOCK_ROWS):
            starts = range(turn, min(turn + threads * _BLOCK_ROWS, size), _BLOCK_ROWS)
            blocks = ([table[n][at : at + _BLOCK_ROWS] for n in table.columns] for at in starts)
            yield from map_threads(join, list(map(pieces_of, blocks)), threads)


def _joined_rows(pieces: Sequence[Piece]) -> bytes:
    """Whole floats are spelled as Arrow spells them, since one file may have parts by both."""
    columns = [
        itertools.repeat(piece)
        if isinstance(piece, str)
        else piece
        if isinstance(piece, list)
        else ["" if cell is None else repr(cell).removesuffix(".0") for cell in _cells(piece)]
        for piece in pieces
    ]
    return "".join(map("".join, zip(*columns, strict=False))).encode()


def _text_pieces(separator: str, columns: list[NDArray[Any]]) -> list[Piece]:
    pieces: list[Piece] = []
    for column in columns:
        if _holds_numbers(column):
            pieces += [column, separator]
            continue
        texts = ["" if cell is None else str(cell) for cell in _cells(column)]
        fields = {text: _field(text, separator) for text in set(texts)}
        pieces += [[fields[text] for text in texts], separator]
    return [*pieces[:-1], "\n"]


def _sheet_pieces(columns: list[NDArray[Any]]) -> list[Piece]:
    pieces: list[Piece] = ["<row>"]
    for column in columns:
        if _holds_numbers(column) and _fits_sheet(column.min()) and _fits_sheet(column.max()):
            pieces += [sheet.BEFORE_NUMBER, column, sheet.AFTER_NUMBER]
        else:
            pieces.append(list(map(_sheet_cell, _cells(column))))
    return [*pieces, "</row>"]


def _within_sheet(tables: Iterable[Table]) -> Iterator[Table]:
    size = 0
    for table in tables:
        if (size := size + len(table)) >= sheet.MOST_ROWS:
            raise InputError(
                f"The table has at least {size:,} rows, but an Excel sheet holds only "
                f"{sheet.MOST_ROWS - 1:,} below its header. Save it as CSV."
            )
        yield table


def _holds_numbers(column: NDArray[Any]) -> bool:
    return column.dtype.kind in "iu" or column.dtype in (np.float32, np.float64)


def _sheet_cell(cell: Any) -> str:
    if cell is None:
        return sheet.EMPTY_CELL
    if type(cell) in (int, float) and _fits_sheet(cell):
        return f"{sheet.BEFORE_NUMBER}{cell!r}{sheet.AFTER_NUMBER}"
    return sheet.text_cell(str(cell))


def _fits_sheet(number: Any) -> bool:
    """A sheet holds finite floats. Other numbers are kept as text."""
    if isinstance(number, numbers.Integral):
        return abs(int(number)) <= WHOLE_FLOATS_END
    return math.isfinite(number)


def _cells(column: NDArray[Any]) -> list[Any]:
    if column.dtype.kind == "f" and column.itemsize < 8:
        column = column.astype(str).astype(float)
    cells = column.tolist()
    if column.dtype == object:
        cells = [cell.item() if isinstance(cell, np.generic) else cell for cell in cells]
    return [None if isinstance(cell, float) and math.isnan(cell) else cell for cell in cells]


def _line(cells: Sequence[object], separator: str) -> str:
    return separator.join(_field(str(cell), separator) for cell in cells) + "\n"


def _field(text: str, separator: str) -> str:
    """Text as a cell of CSV. A leading apostrophe keeps a spreadsheet from evaluating it."""
    text = text.replace("\r", "\n")
    text = text if is_number(text) else _FORMULA_START.sub("'", text)
    needs_quotes = separator in text or '"' in text or "\n" in text
    return '"' + text.replace('"', '""') + '"' if needs_quotes else text
