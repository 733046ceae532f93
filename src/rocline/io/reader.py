"""Open a table in any supported format."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, get_args

from rocline.errors import InputError, option
from rocline.inputs.containers import is_instance
from rocline.io.content import Content
from rocline.io.formats.delimited import Delimited
from rocline.io.formats.frame import Frame, named_columns
from rocline.io.formats.signatures import binary_format, text_format
from rocline.io.grid import CellRules, Grid
from rocline.io.labels import match_label
from rocline.io.numbers import DECIMAL_MARKS
from rocline.io.source import Cells, Source
from rocline.io.spelling import label_key, text_of

if TYPE_CHECKING:
    from rocline.io.table import FileTable

__all__ = ["Cells", "Source", "match_label", "open_source", "read"]

LetterCase = Literal["keep", "ignore"]
DecimalMark = Literal["point", "comma"]


def open_source(
    data: Any,
    *,
    name: str | None = None,
    sheet: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    na: Sequence[object] = (),
    letter_case: str | None = None,
    most_bytes: int | None = None,
) -> Source:
    """Open a path, a table in memory, or the bytes of standard input, an upload or pasted text.

    The content decides the format. `most_bytes` limits its size once unpacked.
    """
    rules = _cell_rules(decimal, na, letter_case)
    _require_known(encoding)
    if (grid := _in_memory(data)) is not None:
        _refuse_options(sheet, encoding)
        return Source(name or "the data", grid, rules)

    def open_file(file: Path | bytes) -> Grid:
        return _grid(Content(file, most_bytes, encoding), sheet)

    patterns = data if isinstance(data, list | tuple) else [data]
    if not isinstance(data, bytes):
        if not patterns or not all(isinstance(path, str | os.PathLike) for path in patterns):
            raise InputError(
                f"This {type(data).__name__} cannot be read. Pass a path, a pattern or a list of "
                "them; a file's bytes; a pandas, Polars, Arrow or DuckDB table; or a dict of "
                "columns."
            )
        patterns = list(map(os.fspath, patterns))
        name = name or ", ".join(patterns)
        data = Path(os.path.expanduser(patterns[0]))
        is_pattern = not os.path.exists(data) and re.search(r"[*?[]", patterns[0])
        if len(patterns) > 1 or is_pattern or os.path.isdir(data):
            from rocline.io.formats.parts import FileParts, find_parts

            return Source(name, FileParts(*find_parts(patterns), open_file), rules)
    try:
        return Source(name or "the data", open_file(data), rules)
    except InputError as error:
        raise (type(error)(error.within(name).marked) if name else error) from None


def read(
    data: Any,
    *,
    numbers: Sequence[str] = (),
    labels: Sequence[str] = (),
    sheet: str | None = None,
    decimal: DecimalMark | None = None,
    encoding: str | None = None,
    na: Sequence[object] = (),
    letter_case: LetterCase | None = None,
) -> FileTable:
    """Read a table, as people save it, into NumPy columns.

    The content decides the format: CSV and its relatives (gzipped too), XLSX, XLS, ODS, Parquet,
    JSON Lines, SPSS, Stata or SAS. Titles, empty rows, decimal commas and stray spaces do no
    harm, and numbers keep every digit.

    Args:
        data: A path; a folder, pattern or list of files that make one table; the bytes of a
            file; a pandas, Polars, Arrow or DuckDB table; or a dict of columns.
        numbers: Columns to read as numbers. If none is named here or in `labels`, all are read.
        labels: Columns to read as classes, groups or text ratings.
        sheet: The sheet of a workbook; by default the first that holds a table.
        decimal: "point" or "comma", for numbers such as 1,234 that do not show their mark.
        encoding: The encoding of a text, SPSS, Stata or SAS file, such as "cp1252". Text is
            UTF-8 by default.
        na: Codes for a missing value, such as `[-99, "unknown"]`, besides the usual ones.
        letter_case: "keep" or "ignore" the case of labels. By default "Yes" and "yes" are one
            label, while genotypes such as "AA" and "Aa", and codes such as "x7Kq", stay apart.

    Returns:
        A table whose columns are read as `table["name"]`, in any letter case. Missing cells are
        NaN or None, ordered categories keep their order as scores, and `notes` says what was
        skipped or respelled.

    Raises:
        InputError: If the file is damaged or ambiguous. The message names the row and column.

    Examples:
        >>> import rocline
        >>> table = rocline.read(b"Ill;Marker\\nyes;0,9\\nno;0,4\\nYes;0,3\\nno;0,1")
        >>> rocline.roc_auc(table["ill"], table["marker"])
        0.75

    References:
        Shafranovich Y (2005). Common format and MIME type for comma-separated values (CSV)
        files. RFC 4180.
    """
    from rocline.io.table import read_table

    source = open_source(
        data, sheet=sheet, decimal=decimal, encoding=encoding, na=na, letter_case=letter_case
    )
    return read_table(source, numbers, labels)


def _cell_rules(decimal: str | None, na: Sequence[object], letter_case: str | None) -> CellRules:
    for keyword, value, choices in (
        ("decimal", decimal, tuple(DECIMAL_MARKS)),
        ("letter_case", letter_case, get_args(LetterCase)),
    ):
        if value is not None and value not in choices:
            known = " or ".join(option(keyword, repr(choice)) for choice in choices)
            raise InputError(f"{option(keyword, repr(value))} is unknown. Use {known}.")
    codes = [na] if isinstance(na, str | int | float) else na
    keys = frozenset(label_key(text_of(code)) for code in codes)
    return CellRules(DECIMAL_MARKS.get(decimal or "", ""), keys, letter_case)


def _require_known(encoding: str | None) -> None:
    try:
        "a".encode(encoding or "utf-8")
    except (LookupError, ValueError):
        raise InputError(
            f"{option('encoding', repr(encoding))} is unknown. Use a name such as cp1252, "
            "utf-16, shift_jis or gb18030."
        ) from None


def _refuse_options(sheet: str | None, encoding: str | None) -> None:
    """Refuse options that the format at hand has no use for."""
    if sheet is not None:
        raise InputError(f"Only a workbook has sheets. Leave out {option('sheet', repr(sheet))}.")
    if encoding is not None:
        raise InputError(
            f"This format knows its own encoding. Leave out {option('encoding', repr(encoding))}."
        )


def _in_memory(data: Any) -> Grid | None:
    """The table, if `data` is one rather than a file."""
    if (columns := named_columns(data)) is not None:
        return Frame(columns)
    is_arrow = is_instance(data, "pyarrow", "Table", "RecordBatch")
    is_polars = is_instance(data, "polars", "DataFrame", "LazyFrame")
    if not (is_arrow or is_polars or is_instance(data, "duckdb", "DuckDBPyRelation")):
        return None
    from rocline.io.formats.arrow_tables import ArrowTable, DuckDBRelation, PolarsFrame

    return (ArrowTable if is_arrow else PolarsFrame if is_polars else DuckDBRelation)(data)


def _grid(content: Content, sheet: str | None) -> Grid:
    kind = binary_format(content.start) or text_format(content.unpacked_start())
    _refuse_options(
        None if kind == "workbook" else sheet,
        content.encoding if kind in ("workbook", "Parquet") else None,
    )
    if kind == "delimited":
        return Delimited(content)
    if kind == "workbook":
        from rocline.io.formats.workbook import Workbook

        return Workbook(content, sheet)
    if kind == "Parquet":
        from rocline.io.formats.parquet import Parquet

        return Parquet(content)
    if kind.startswith("JSON"):
        from rocline.io.formats.json_records import Records

        return Records(content, is_array=kind == "JSON array")
    from rocline.io.formats.statistics_files import StatisticsFile

    return StatisticsFile(content, kind)
