"""Tables as CSV or XLSX, in which text never becomes a formula."""

from __future__ import annotations

import csv
import io
import math
import numbers
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from rocline.errors import InputError
from rocline.inputs.notation import is_number
from rocline.io.exact import WHOLE_FLOATS_END
from rocline.io.writing import xlsx as sheet
from rocline.results import Table

SUFFIXES = (".csv", ".tsv", ".xlsx")
# Below this many cells, importing Polars takes longer than it saves.
POLARS_PAYS_FROM = 300_000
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
        file, cells = io.BytesIO(), ("".join(map(_sheet_cell, row)) for row in rows[1:])
        sheet.write_sheet(list(map(str, rows[0])), [cells], file)
        return file.getvalue()
    text = io.StringIO()
    writer = csv.writer(text, delimiter="," if suffix == ".csv" else "\t", lineterminator="\n")
    writer.writerows([_defused(str(cell)) for cell in row] for row in rows)
    return text.getvalue().encode("utf-8-sig")


def write_table(table: Table, suffix: str, file: IO[bytes]) -> None:
    """Write with every digit. Undefined cells are left empty."""
    suffix = check_suffix(suffix)
    if suffix == ".xlsx":
        _write_workbook(table, file)
    else:
        _write_text(table, "," if suffix == ".csv" else "\t", file)


def _write_text(table: Table, separator: str, file: IO[bytes]) -> None:
    names = list(map(_defused, table.columns))
    columns = [table[name] for name in table.columns]
    texts = {i: _texts(c) for i, c in enumerate(columns) if c.dtype.kind not in "iuf"}
    words = {*names, *(text for column in texts.values() for text in column)}
    if not all(word.isascii() for word in words):
        file.write(b"\xef\xbb\xbf")  # without which Excel misreads accents
    if _is_long(table):
        import polars as pl

        series = [
            pl.Series(name, texts.get(i, column), nan_to_null=True)
            for i, (name, column) in enumerate(zip(names, columns, strict=True))
        ]
        pl.DataFrame(series).write_csv(file, separator=separator)
        return
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator="\n")
    writer.writerow(names)
    writer.writerows(zip(*(texts.get(i) or _cells(c) for i, c in enumerate(columns)), strict=True))
    file.write(text.getvalue().encode())


def _write_workbook(table: Table, file: IO[bytes]) -> None:
    if len(table) >= sheet.MOST_ROWS:
        raise InputError(
            f"The table has {len(table):,} rows, but an Excel sheet holds only "
            f"{sheet.MOST_ROWS - 1:,} below its header. Save it as CSV."
        )
    sheet.write_sheet(table.columns, _sheet_blocks(table), file)


def _sheet_blocks(table: Table) -> Iterator[Iterable[str]]:
    for start in range(0, len(table), _BLOCK_ROWS):
        columns = [table[name][start : start + _BLOCK_ROWS] for name in table.columns]
        if not _is_long(table):
            yield map("".join, zip(*(map(_sheet_cell, _cells(c)) for c in columns), strict=True))
            continue
        import polars as pl

        parts = [
            sheet.BEFORE_NUMBER + pl.Series(column).cast(pl.String) + sheet.AFTER_NUMBER
            if column.dtype.kind in "iuf"
            and _fits_sheet(column.min())
            and _fits_sheet(column.max())
            else pl.Series(list(map(_sheet_cell, _cells(column))))
            for column in columns
        ]
        yield pl.select(pl.concat_str(parts)).to_series().to_list()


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


def _is_long(table: Table) -> bool:
    return len(table) * len(table.columns) >= POLARS_PAYS_FROM


def _cells(column: NDArray[Any]) -> list[Any]:
    if column.dtype.kind == "f" and column.itemsize < 8:
        column = column.astype(str).astype(float)
    cells = column.tolist()
    if column.dtype == object:
        cells = [cell.item() if isinstance(cell, np.generic) else cell for cell in cells]
    return [None if isinstance(cell, float) and math.isnan(cell) else cell for cell in cells]


def _texts(column: NDArray[Any]) -> list[str]:
    texts = ["" if cell is None else str(cell) for cell in _cells(column)]
    defused = {text: _defused(text) for text in set(texts)}
    return [defused[text] for text in texts]


def _defused(text: str) -> str:
    """A leading apostrophe makes a spreadsheet take the cell as text."""
    return text if is_number(text) else _FORMULA_START.sub("'", text.replace("\r", "\n"))
