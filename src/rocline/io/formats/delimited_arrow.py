"""Read a piece of a long delimited file with Arrow, which checks the width of every row.

Whatever is in any doubt is left to the `csv` module and the ordinary rules for cells, so the
length of a file changes neither its values nor its refusals.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.csv
from numpy.typing import NDArray

from rocline.inputs.column import Column
from rocline.io.formats.arrow_columns import to_coded, to_typed
from rocline.io.formats.piece_checks import count_bytes, is_out_of_range, overlong_numbers
from rocline.io.grid import Coded, Notation, Wanted

_TEXT = pa.dictionary(pa.int32(), pa.string())
_TAIL = 4096


class Regular(NamedTuple):
    columns: Sequence[Column | Coded]
    n_rows: int  # with the empty ones
    kept: NDArray[np.intp] | None  # the rows that are not empty; None for all
    rest: bytes  # the end of the piece, if it was not read


def read_regular(
    piece: bytes, separator: str, width: int, wanted: Sequence[Wanted]
) -> Regular | None:
    """The wanted columns, or None if the piece needs a closer look."""
    if separator == " " and b"  " in piece:
        return None
    table = _Table(piece, separator, width)
    if b'"' not in piece:
        return table.read(wanted)
    n_quotes, n_lines = count_bytes(piece, '"\n')
    if n_quotes % 2 == 0:
        found = table.read(wanted)
        if found and found.n_rows == n_lines:
            return found
    # Some cell spans lines. Take the rows in which quotation marks enclose whole cells.
    edge = re.escape(separator) + r"\n"
    sound = rf'(?:(?:[^"\n]++|(?<![^{edge}])"(?:[^"]++|"")*+"(?=[{edge}]))*+\n)*+'
    match = re.compile(sound.encode()).match(piece, 0, max(len(piece) - _TAIL, 0))
    if not match or not match.end():
        return None
    found = _Table(match[0], separator, width, spans_lines=True).read(wanted)
    return found and found._replace(rest=piece[match.end() :])


def rows_of(piece: bytes, indices: Sequence[int]) -> bytes:
    """The text of some rows of a piece that `read_regular` has read."""
    text = np.frombuffer(piece, np.uint8)
    ends = np.flatnonzero(text == ord("\n"))
    if b'"' in piece:
        outside = np.searchsorted(np.flatnonzero(text == ord('"')), ends) % 2 == 0
        ends = ends[outside] if max(indices, default=0) < outside.sum() else ends
    starts = np.r_[0, ends + 1]
    return b"".join(piece[starts[index] : starts[index + 1]] for index in indices)


class _Table(NamedTuple):
    text: bytes
    separator: str
    width: int
    spans_lines: bool = False

    def read(self, wanted: Sequence[Wanted]) -> Regular | None:
        plain = {column.place: form for column in wanted if (form := column.notation) is not None}
        places = [column.place for column in wanted]
        found = self._columns(places, plain) or (self._columns(places, {}) if plain else None)
        if found is None:
            return None
        floats = {
            p: c for p, c in found.items() if isinstance(c, Column) and c.values.dtype == float
        }
        doubtful = [p for p, column in floats.items() if is_out_of_range(column, self.text)]
        if short := [p for p in floats if not plain[p].is_overlong]:
            overlong = overlong_numbers(self.text, plain[short[0]].mark)
            doubtful += [p for p in short if overlong and np.isin(overlong, floats[p].values).any()]
        if doubtful:
            found |= self._columns(list(set(doubtful)), {}) or {}
        columns = list(found.values())
        spaced = (text for c in columns if isinstance(c, Coded) for text in c.texts)
        if any(text[:1] == " " and text.lstrip()[:1] == '"' for text in spaced):
            return None
        n_rows = len(columns[0].values)
        bare = _without_values(columns)
        if not len(bare):
            return Regular(columns, n_rows, None, b"")
        if (empty := self._empty_lines(bare, n_rows)) is None:
            return None
        kept = np.delete(np.arange(n_rows), empty)
        return Regular([column.take(kept) for column in columns], n_rows, kept, b"")

    def _columns(self, places: Sequence[int], plain: dict[int, Notation]) -> dict[int, Any] | None:
        mark = next((form.mark for form in plain.values() if form.mark), ".")
        # Arrow would take 0x10 for an integer.
        has_x = any(not form.mark for form in plain.values()) and self._has_hexadecimal()
        kinds = {mark: pa.float64(), "": _TEXT if has_x else pa.int64()}
        types = {str(p): kinds.get(plain[p].mark, _TEXT) if p in plain else _TEXT for p in places}
        try:
            table = pyarrow.csv.read_csv(
                pa.BufferReader(self.text),
                pyarrow.csv.ReadOptions(column_names=list(map(str, range(self.width)))),
                pyarrow.csv.ParseOptions(
                    delimiter=self.separator,
                    newlines_in_values=self.spans_lines,
                    ignore_empty_lines=False,
                ),
                pyarrow.csv.ConvertOptions(
                    column_types=types,
                    include_columns=list(types),
                    null_values=["", *{text for form in plain.values() for text in form.missing}],
                    decimal_point=mark,
                ),
            )
        except pa.ArrowInvalid:
            return None
        return {
            place: to_coded(cells) if cells.type == _TEXT else to_typed(cells)
            for place, cells in zip(places, table.columns, strict=True)
        }

    def _has_hexadecimal(self) -> bool:
        return any(x in self.text and b"0" + x in self.text for x in (b"x", b"X"))

    def _empty_lines(self, rows: NDArray[np.intp], n_rows: int) -> NDArray[np.intp] | None:
        """Those of `rows` that are empty in every column; None if rows are not lines."""
        ends = np.flatnonzero(np.frombuffer(self.text, np.uint8) == ord("\n"))
        if len(ends) != n_rows:
            return None
        starts, ends = np.r_[0, ends + 1][rows], ends[rows]
        empty = ends - starts < self.width
        filler = f'{self.separator} \t"'.encode()
        for index in np.flatnonzero(~empty).tolist():
            empty[index] = not self.text[starts[index] : ends[index]].strip(filler)
        return np.compress(empty, rows)


def _without_values(columns: Sequence[Column | Coded]) -> NDArray[np.intp]:
    bare = np.ones(len(columns[0].values), np.bool_)
    for column in columns:
        if isinstance(column, Column):
            absent = column.missing()
        else:
            blank = np.array([not text.strip() for text in column.texts])
            absent = blank[column.values] if blank.any() else None
        if absent is None:
            return np.empty(0, np.intp)
        bare &= absent
    return np.flatnonzero(bare)
