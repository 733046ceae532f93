"""Open a table in any supported format."""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal

from rocline.errors import InputError, option
from rocline.io.cells import Cells
from rocline.io.content import Content
from rocline.io.formats.delimited import Delimited
from rocline.io.grid import Grid
from rocline.io.labels import match_label
from rocline.io.numbers import DECIMAL_MARKS
from rocline.io.source import Source

if TYPE_CHECKING:
    from rocline.io.table import FileTable

__all__ = ["Cells", "Source", "match_label", "open_source", "read"]

Data = str | os.PathLike[str] | bytes
DecimalMark = Literal["point", "comma"]

_JSON = re.compile(rb'(?:\s|(?:```|//)[^\n]*\n)*+(?:\{\s*["}]|(\[)\s*\{)')
_EXPORT = "Export the table as CSV or XLSX."
_UNREADABLE = {
    b"\xd0\xcf\x11\xe0": "This is an old XLS workbook, or one with a password. Save it as XLSX "
    "without a password.",
    b"$FL2": f"This is an SPSS file. {_EXPORT}",
    b"<stata_d": f"This is a Stata file. {_EXPORT}",
    b"%PDF-": f"This is a PDF document. {_EXPORT}",
    b"ARROW1": "This is an Arrow or Feather file. Save it as Parquet.",
}


def open_source(
    data: Data,
    *,
    name: str | None = None,
    sheet: str | None = None,
    decimal: str | None = None,
    most_bytes: int | None = None,
) -> Source:
    """Open a path, or the bytes of standard input, an upload or pasted text.

    The content decides the format. `most_bytes` limits its size once unpacked.
    """
    if not isinstance(data, str | os.PathLike | bytes):
        raise InputError(f"A {type(data).__name__} cannot be read. Pass a path or a file's bytes.")
    if decimal is not None and decimal not in DECIMAL_MARKS:
        choices = " or ".join(option("decimal", repr(mark)) for mark in DECIMAL_MARKS)
        raise InputError(f"The decimal mark {decimal!r} is unknown. Use {choices}.")
    name = name or ("" if isinstance(data, bytes) else os.fspath(data))
    try:
        grid = _grid(Content(data, most_bytes), sheet)
        return Source(name or "the data", grid, DECIMAL_MARKS.get(decimal or "", ""))
    except InputError as error:
        raise (type(error)(error.within(name).marked) if name else error) from None


def read(
    data: Data,
    *,
    numbers: Sequence[str] = (),
    labels: Sequence[str] = (),
    sheet: str | None = None,
    decimal: DecimalMark | None = None,
) -> FileTable:
    """Read a CSV, TSV, XLSX, Parquet or JSON Lines file into a table of NumPy columns.

    Args:
        data: A path, or the bytes of a file.
        numbers: Columns to read as numbers. If none is named here or in `labels`, all are read.
        labels: Columns to read as classes, groups or text ratings.
        sheet: The sheet of a workbook; by default the first that holds a table.
        decimal: The decimal mark, for numbers such as 1,234 that do not show it.

    >>> import rocline
    >>> table = rocline.read(b"Ill;Marker\\nyes;0,9\\nno;0,4\\nYes;0,3\\nno;0,1")
    >>> rocline.roc_auc(table["ill"], table["marker"])
    0.75
    """
    from rocline.io.table import read_table

    return read_table(open_source(data, sheet=sheet, decimal=decimal), numbers, labels)


def _grid(content: Content, sheet: str | None) -> Grid:
    for signature, message in _UNREADABLE.items():
        if content.start.startswith(signature):
            raise InputError(message)
    if content.start.startswith(b"PK\x03\x04"):
        from rocline.io.formats.workbook import Workbook

        return Workbook(content, sheet)
    if sheet is not None:
        raise InputError(f"Only a workbook has sheets. Leave out {option('sheet', repr(sheet))}.")
    if content.start.startswith(b"PAR1\x15"):
        from rocline.io.formats.parquet import Parquet

        return Parquet(content)
    with contextlib.closing(content.pieces()) as pieces:
        first, _ = next(pieces, (b"", 1.0))
    if match := _JSON.match(first):
        from rocline.io.formats.json_records import Records

        return Records(content, is_array=bool(match[1]))
    return Delimited(content)
