"""JSON Lines, and one JSON array of the same records."""

from __future__ import annotations

import contextlib
import json
from collections.abc import Generator, Iterable, Sequence
from decimal import Decimal
from functools import partial
from typing import Any

from rocline.errors import InputError
from rocline.io.content import Content, decoded
from rocline.io.exact import SMALLEST_FULL_FLOAT, WHOLE_FLOATS_END, exceeds_float
from rocline.io.grid import SAMPLE_ROWS, Block, Grid, Numbering, Row, Wanted
from rocline.io.limits import LARGEST_JSON_ARRAY, megabytes

_Records = tuple[list[int], list[dict[str, Any]], float]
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
        with contextlib.closing(self._batches()) as batches:
            numbers, records, done = next((batch for batch in batches if batch[0]), ([], [], 1.0))
        self._first = list(zip(numbers[:SAMPLE_ROWS], records, strict=False))
        self._names_are_all = done == 1
        self._set_names(dict.fromkeys(key for record in records for key in record))
        self.estimated_rows = round(len(records) / done)

    def find_late_names(self) -> bool:
        names, n_known = dict.fromkeys(self.names), len(self.names)
        if not self._names_are_all:
            for _, records, _ in self._batches():
                names |= dict.fromkeys(key for record in records for key in record)
            self._set_names(names)
            self._names_are_all = True
        return len(names) > n_known

    def _set_names(self, names: Iterable[str]) -> None:
        self.names = list(names)
        self.sample = [Row(n, list(map(record.get, self.names))) for n, record in self._first]

    def blocks(self, wanted: Sequence[Wanted], size: int) -> Generator[Block, None, None]:
        names = [self.names[column.place] for column in wanted]
        with contextlib.closing(self._batches()) as batches:
            for numbers, records, done in batches:
                columns = [[record.get(name) for record in records] for name in names]
                yield Block(numbers, columns, partial(self._whole_rows, records), done, done == 1)

    def _whole_rows(self, records: Sequence[Any], indices: Sequence[int]) -> list[Sequence[Any]]:
        return [list(map(records[index].get, self.names)) for index in indices]

    def _batches(self) -> Generator[_Records, None, None]:
        if self._array is not None:
            yield list(range(1, len(self._array) + 1)), self._array, 1.0
            return
        lines_before = 0
        with contextlib.closing(self._content.pieces()) as pieces:
            for piece, done in pieces:
                lines = decoded(piece, lines_before).split("\n")[:-1]
                texts = {
                    number: line
                    for number, line in enumerate(map(str.strip, lines), lines_before + 1)
                    if line and not line.startswith(("```", "//"))
                }
                lines_before += len(lines)
                yield list(texts), _records(texts), done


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
    source = decoded(bytes(text), 0)
    try:
        records: list[Any] = _DECODER.decode(source)
    except (ValueError, ArithmeticError, RecursionError) as error:
        raise InputError(f"The file is not valid JSON: {error}. {_ONE_A_LINE}") from None
    for number, record in enumerate(records, 1):
        if not isinstance(record, dict):
            raise InputError(f"Record {number} is not a JSON object. {_ONE_A_LINE}")
    return records
