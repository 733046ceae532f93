"""CSV and its relatives."""

from __future__ import annotations

import contextlib
import importlib.util
import io
import itertools
import re
from collections import Counter
from collections.abc import Callable, Generator, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from rocline.errors import InputError
from rocline.inputs.notation import is_number
from rocline.io.content import Content, decoded
from rocline.io.grid import (
    SAMPLE_ROWS,
    Block,
    EmptyTable,
    Grid,
    Numbering,
    Row,
    Wanted,
    block_of,
)
from rocline.io.header import TOP_ROWS, find_header
from rocline.io.limits import LONGEST_ROW
from rocline.phrasing import counted

if TYPE_CHECKING:
    from _csv import Reader

# In order of preference, since commas also occur inside the cells of the other kinds.
_SEPARATORS = "\t;,|"
# Below this many bytes, importing Arrow takes longer than it saves.
ARROW_PAYS_FROM = 1_000_000
# A line that tells Excel the separator, or a code fence that was copied along with the table.
_MARKUP = re.compile(r"sep=.?|```\w*")
_NUMERAL = re.compile(r"\s*[+.-]?\d")
_QUOTED = re.compile(rb'"[^"]*"')
_FILLED_LINE = re.compile(rb"[^\s,;|].*\n")


def _own_csv_module() -> Any:
    """A second instance of the parser behind `csv`, whose limit on a cell's size is ours alone."""
    spec = importlib.util.find_spec("_csv")
    assert spec
    assert spec.loader
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.field_size_limit(4 * LONGEST_ROW)
    return module


_csv = _own_csv_module()


class Delimited(Grid):
    def __init__(self, content: Content) -> None:
        self._content = content
        text, done = _beginning(content)
        self._separator = _find_separator(text)
        rows = list(itertools.islice(_filled_rows(text, self._separator), SAMPLE_ROWS + TOP_ROWS))
        if not rows:
            raise EmptyTable("The file is empty.")
        if done < 1 and len(rows) > 1:
            rows.pop()  # it may be cut off inside a cell
        header = find_header(rows[:TOP_ROWS])
        data = [row for row in rows if row.number >= header.first_data_row][:SAMPLE_ROWS]
        self.names = self._names(header.row, data)
        self.numbering = Numbering("row", header.number)
        self.notes = header.notes
        self.implies_decimal_point = self._separator == ","
        self._first_data_row = header.first_data_row
        named = [place for place, name in enumerate(self.names) if name.strip()]
        self._least_width = max(named, default=len(self.names) - 1) + 1
        self.sample = [Row(number, self._fitted(number, cells)) for number, cells in data]
        self._is_long = len(text) / done > ARROW_PAYS_FROM
        whole = not data or (done == 1 and len(data) < SAMPLE_ROWS)
        lines = round(text.count("\n") / done) - header.first_data_row + 1
        self.estimated_rows = len(data) if whole else max(lines, len(data))

    def blocks(self, wanted: Sequence[Wanted], size: int) -> Generator[Block, None, None]:
        rows_before, unfinished = 0, b""
        with contextlib.closing(self._content.pieces()) as pieces:
            for piece, done in pieces:
                unfinished += piece
                is_long = self._is_long or len(piece) > ARROW_PAYS_FROM
                is_quick = is_long and rows_before >= self._first_data_row
                for read in (self._read_regular, self._read) if is_quick else (self._read,):
                    if unfinished and (found := read(unfinished, rows_before, wanted, done)):
                        block, n_rows, unfinished = found
                        rows_before += n_rows
                        yield block
                if len(unfinished) > LONGEST_ROW:
                    break
        if unfinished:
            raise InputError(
                f"A quotation mark in {self.numbering.place(rows_before + 1)} is never closed. "
                "Close it or remove it."
            )

    def _read(
        self, piece: bytes, rows_before: int, wanted: Sequence[Wanted], done: float
    ) -> tuple[Block, int, bytes]:
        """The block, how many rows it spans, and the start of a row that the piece cuts off."""
        lines = io.StringIO(decoded(piece, rows_before), newline="\n").readlines()
        # The extra line is a row of its own unless an open quotation mark swallows it.
        reader = _reader([*lines, "\n"], self._separator)
        numbers, rows, width = [], [], len(self.names)
        number, lines_used = rows_before, 0
        for cells in reader:
            if reader.line_num > len(lines):
                break
            number += 1
            if reader.line_num > lines_used + 1:
                self._require_sound_quotes(lines[lines_used : reader.line_num], number)
            lines_used = reader.line_num
            if number >= self._first_data_row and _is_filled(cells):
                numbers.append(number)
                rows.append(cells if len(cells) == width else self._fitted(number, cells))
        unfinished = "".join(lines[lines_used:]).encode()
        return block_of(numbers, rows, wanted, done), number - rows_before, unfinished

    def _read_regular(
        self, piece: bytes, rows_before: int, wanted: Sequence[Wanted], done: float
    ) -> tuple[Block, int, bytes] | None:
        from rocline.io.formats.delimited_arrow import read_regular, rows_of

        found = read_regular(piece, self._separator, len(self.names), wanted)
        if found is None:
            return None
        first = rows_before + 1
        rows = range(first, first + found.n_rows) if found.kept is None else found.kept + first

        def whole_rows(indices: Sequence[int]) -> list[Sequence[str]]:
            text = rows_of(piece, [rows[i] - first for i in indices]).decode(errors="replace")
            return list(_reader(io.StringIO(text, newline="\n"), self._separator))

        is_last = done == 1 and not found.rest
        return Block(rows, found.columns, whole_rows, done, is_last), found.n_rows, found.rest

    def _require_sound_quotes(self, lines: list[str], number: int) -> None:
        """Two stray quotation marks would otherwise hide all the rows between them in one cell."""
        try:
            list(_reader(lines, self._separator, strict=True))
        except _csv.Error:
            raise InputError(
                f"A quotation mark in {self.numbering.place(number)} is not closed at the end of "
                "its cell. Close it or remove it."
            ) from None

    def _names(self, header: Row | None, data: Sequence[Row]) -> list[str]:
        widths = Counter(len(row.cells) for row in data)
        width = widths.most_common(1)[0][0] if data else 0
        if header is None:
            return [""] * width
        names = list(header.cells)
        if width <= len(names) or len(widths) > 1:
            return names
        if not any("".join(row.cells[len(names) :]).strip() for row in data):
            return names + [""] * (width - len(names))
        # R's write.table gives its column of row names no header cell. With commas, the same
        # shape comes from unquoted decimal commas.
        named_rows = len({row.cells[0] for row in data}) == len(data) > 1
        return ["", *names] if named_rows and self._separator != "," else names

    def _fitted(self, number: int, cells: Sequence[str]) -> list[str]:
        width = len(self.names)
        if self._least_width <= len(cells) <= width:
            return [*cells, *[""] * (width - len(cells))]
        remedy = "Add the missing cells, or delete the row if it is not data."
        if len(cells) > width:
            remedy = f"Put quotation marks around any cell that holds {self._separator!r}."
        raise InputError(
            f"{self.numbering.place(number).capitalize()} has {counted(len(cells), 'cell')}, but "
            f"the table has {counted(width, 'column')}. {remedy}"
        )


def _beginning(content: Content) -> tuple[str, float]:
    """Enough text to find the header in, and its share of the file."""
    start, done = b"", 1.0
    with contextlib.closing(content.pieces()) as pieces:
        for piece, done in pieces:  # noqa: B007
            start += piece
            whole_rows = _QUOTED.sub(b"x", start).partition(b'"')[0]
            if len(_FILLED_LINE.findall(whole_rows)) > TOP_ROWS or len(start) > LONGEST_ROW:
                break
    return decoded(start, 0), done


def _reader(lines: Sequence[str] | io.StringIO, separator: str, *, strict: bool = False) -> Reader:
    reader: Callable[..., Reader] = _csv.reader
    if separator == " ":
        return reader(
            (line.rstrip(" \n") + "\n" for line in lines), delimiter=" ", skipinitialspace=True
        )
    return reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _is_filled(cells: Sequence[str]) -> bool:
    text = "".join(cells).strip()
    return bool(text) and not (text[0] in "s`" and _MARKUP.fullmatch(text))


def _filled_rows(text: str, separator: str) -> Iterator[Row]:
    for number, cells in enumerate(_reader(io.StringIO(text, newline="\n"), separator), 1):
        if _is_filled(cells):
            yield Row(number, cells)


def _find_separator(text: str) -> str:
    """The one that cuts most rows into the same number of cells and leaves numbers standing."""

    def merit(separator: str) -> tuple[bool, bool, int, int]:
        rows = [row.cells for row in itertools.islice(_filled_rows(text, separator), TOP_ROWS)]
        widths = Counter(len(cells) for cells in rows if len(cells) > 1)
        width, count = widths.most_common(1)[0] if widths else (0, 0)
        usual = [cells[:50] for cells in rows if len(cells) == width]
        # A title or header may hold commas, and so counts for less than the numbers do.
        numbers = sum(len(cell) for cells in usual[-10:] for cell in cells if is_number(cell))
        has_names = any(not any(map(_NUMERAL.match, cells)) for cells in usual[:10])
        return 2 * count > len(rows) and numbers > 0, has_names, numbers, count

    merits = {separator: merit(separator) for separator in _SEPARATORS if separator in text}
    if not any(count for *_, count in merits.values()):
        return " " if merit(" ")[0] else ","
    return max(merits, key=merits.__getitem__)
