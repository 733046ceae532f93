"""JSON Lines, and one JSON array of the same records."""

from __future__ import annotations

import contextlib
import json
import re
from collections.abc import Generator, Iterable, Sequence
from decimal import Decimal
from typing import Any

from rocline.errors import InputError
from rocline.io.content import Content, decoded
from rocline.io.exact import SMALLEST_FULL_FLOAT, WHOLE_FLOATS_END, exceeds_float
from rocline.io.grid import SAMPLE_ROWS, Block, Grid, Numbering, Row, Wanted
from rocline.io.limits import LARGEST_JSON_ARRAY, megabytes

_Record = dict[str, Any]
_ARROW_PAYS_FROM = 20_000  # lines
_ONE_A_LINE = 'Write one object on each line, such as {"label": 1, "score": 0.8}.'


def _fraction(text: str) -> float | Decimal:
    """A float, unless the number may be too long, too large or too small for one."""
    value = float(text)
    if len(text) < 20 and "e" not in text and "E" not in text:
        return value
    in_range = SMALLEST_FULL_FLOAT < abs(value) < WHOLE_FLOATS_END
    return value if in_range and not exceeds_float(text) else Decimal(text)


_DECODER = json.JSONDecoder(parse_float=_fraction)


class Records(Grid):
    def __init__(self, content: Content, *, is_array: bool) -> None:
        self._content = content
        self._array = _array(content) if is_array else None
        self.numbering = Numbering("record" if is_array else "line")
        numbers, records, done = self._beginning()
        self._first = list(zip(numbers[:SAMPLE_ROWS], records, strict=False))
        self._names_are_all = done == 1
        self._set_names(_keys(records))
        self.estimated_rows = round(len(records) / done)

    def find_late_names(self) -> bool:
        if self._names_are_all:
            return False
        from rocline.io.formats.json_arrow import read_names

        names, n_known, n_lines = dict.fromkeys(self.names), len(self.names), 0
        for piece, _ in self._content.pieces():
            found = read_names(piece) or (piece.count(b"\n"), _keys(_lines(piece, n_lines)[1]))
            n_lines += found[0]
            names |= dict.fromkeys(found[1])
        self._set_names(names)
        self._names_are_all = True
        return len(names) > n_known

    def blocks(self, wanted: Sequence[Wanted], size: int) -> Generator[Block, None, None]:
        names = [self.names[column.place] for column in wanted]
        if self._array is not None:
            yield self._block(range(1, len(self._array) + 1), self._array, names, 1)
            return
        n_lines = 0
        types: dict[str, set[type]] = {}
        with contextlib.closing(self._content.pieces()) as pieces:
            for piece, done in pieces:
                if types and (block := self._quick_block(piece, n_lines, types, done)):
                    n_lines += len(block.rows)
                    yield block
                    continue
                numbers, records = _lines(piece, n_lines)
                n_lines += piece.count(b"\n")
                if records and max(self.estimated_rows, n_lines) > _ARROW_PAYS_FROM:
                    types = {name: {type(each.get(name)) for each in records} for name in names}
                yield self._block(numbers, records, names, done)

    def _beginning(self) -> tuple[Sequence[int], list[_Record], float]:
        if self._array is not None:
            return range(1, len(self._array) + 1), self._array, 1
        n_lines = 0
        with contextlib.closing(self._content.pieces()) as pieces:
            for piece, done in pieces:
                numbers, records = _lines(piece, n_lines)
                if records:
                    return numbers, records, done
                n_lines += piece.count(b"\n")
        return [], [], 1

    def _set_names(self, names: Iterable[str]) -> None:
        self.names = list(names)
        self.sample = [Row(number, self._cells(record)) for number, record in self._first]

    def _cells(self, record: _Record) -> list[Any]:
        return list(map(record.get, self.names))

    def _block(
        self, numbers: Sequence[int], records: list[_Record], names: list[str], done: float
    ) -> Block:
        columns = [[record.get(name) for record in records] for name in names]
        return Block(
            numbers, columns, lambda at: [self._cells(records[i]) for i in at], done, done == 1
        )

    def _quick_block(
        self, piece: bytes, n_lines: int, types: dict[str, set[type]], done: float
    ) -> Block | None:
        from rocline.io.formats.json_arrow import read_lines

        def whole_rows(indices: Sequence[int]) -> list[Sequence[Any]]:
            lines = piece.split(b"\n")
            return [
                self._cells(_record(lines[i].decode().strip(), n_lines + i + 1)) for i in indices
            ]

        if (found := read_lines(piece, types)) is None:
            return None
        rows = range(n_lines + 1, n_lines + found[0] + 1)
        return Block(rows, found[1], whole_rows, done, done == 1)


def _keys(records: Iterable[_Record]) -> list[str]:
    return list(dict.fromkeys(key for record in records for key in record))


def _lines(piece: bytes, lines_before: int) -> tuple[list[int], list[_Record]]:
    """The numbers of the lines that hold records, and those records."""
    lines = decoded(piece, lines_before).split("\n")[:-1]
    texts = {
        number: line
        for number, line in enumerate(map(str.strip, lines), lines_before + 1)
        if line and not line.startswith(("```", "//"))
    }
    return list(texts), _records(texts)


def _records(lines: dict[int, str]) -> list[dict[str, Any]]:
    """A record for each numbered line. One call is quicker; a call per line finds the fault."""
    with contextlib.suppress(ValueError, ArithmeticError, RecursionError):
        records: list[Any] = _DECODER.decode("[" + "\n,".join(lines.values()) + "]")
        if len(records) == len(lines) and set(map(type, records)) == {dict}:
            return records
    return [_record(line, number) for number, line in lines.items()]


def _record(line: str, number: int) -> dict[str, Any]:
    try:
        record, end = _DECODER.raw_decode(line)
    except (ValueError, ArithmeticError, RecursionError) as error:
        cause = getattr(error, "msg", "a value is too long or too deeply nested")
        raise InputError(f"Line {number} is not valid JSON: {cause}. {_ONE_A_LINE}") from None
    if not isinstance(record, dict) or line[end:] not in ("", ","):
        raise InputError(f"Line {number} is not one JSON object. {_ONE_A_LINE}")
    return record


def _array(content: Content) -> list[dict[str, Any]]:
    text = bytearray()
    for piece, _ in content.pieces():
        text += piece
        if len(text) > LARGEST_JSON_ARRAY:
            limit = megabytes(LARGEST_JSON_ARRAY)
            raise InputError(f"The JSON array is larger than the limit of {limit}. {_ONE_A_LINE}")
    source = re.sub(r"(?m)^[ \t]*(?:```|//).*", "", decoded(bytes(text), 0))
    try:
        records: list[Any] = _DECODER.decode(source)
    except (ValueError, ArithmeticError, RecursionError) as error:
        raise InputError(f"The file is not valid JSON: {error}. {_ONE_A_LINE}") from None
    for number, record in enumerate(records, 1):
        if not isinstance(record, dict):
            raise InputError(f"Record {number} is not a JSON object. {_ONE_A_LINE}")
    return records
