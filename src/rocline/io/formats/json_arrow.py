"""Read a piece of long JSON Lines with Arrow, told the types that the lines before it had.

Whatever is in any doubt is left to the `json` module, so the length of a file changes neither
its values nor its refusals.
"""

from __future__ import annotations

import contextlib
from collections.abc import Mapping, Set

import numpy as np
import pyarrow as pa
import pyarrow.json

from rocline.io.formats.arrow_columns import raw_column, to_typed
from rocline.io.formats.piece_checks import count_bytes, is_out_of_range, overlong_numbers
from rocline.io.grid import RawColumn

_MOST_DEPTH = 500
_TYPES = {
    frozenset({int}): pa.int64(),
    frozenset({float}): pa.float64(),
    frozenset({int, float}): pa.float64(),
    frozenset({bool}): pa.bool_(),
    frozenset({str}): pa.string(),
    frozenset(): pa.null(),
}


def read_lines(piece: bytes, types: Mapping[str, Set[type]]) -> tuple[int, list[RawColumn]] | None:
    """The number of lines and the named columns, or None if the piece needs a closer look."""
    fields = [(name, _TYPES.get(frozenset(kinds - {type(None)}))) for name, kinds in types.items()]
    if any(kind is None for _, kind in fields):
        return None
    table = _table(piece, pa.schema(fields), "ignore")
    if table is None:
        return None
    floats = [to_typed(cells) for cells in table.columns if cells.type == pa.float64()]
    overlong = overlong_numbers(piece) if floats else []
    if any(
        is_out_of_range(c, piece) or (overlong and np.isin(overlong, c.values).any())
        for c in floats
    ):
        return None
    return len(table), [raw_column(table[name].combine_chunks(), name) for name in types]


def read_names(piece: bytes) -> tuple[int, list[str]] | None:
    """The number of lines and all their keys, or None if the piece needs a closer look."""
    table = _table(piece, None, "infer")
    return None if table is None else (len(table), table.column_names)


def _table(piece: bytes, schema: pa.Schema | None, other_keys: str) -> pa.Table | None:
    options = pyarrow.json.ParseOptions(schema, unexpected_field_behavior=other_keys)
    n_lines, *openings = count_bytes(piece, "\n[{")
    # Arrow's parser recurses without a limit.
    if sum(openings) - n_lines > _MOST_DEPTH and _depth(piece) > _MOST_DEPTH:
        return None
    with contextlib.suppress(pa.ArrowException, UnicodeDecodeError):
        if not piece.isascii():
            piece.decode()
        table = pyarrow.json.read_json(pa.BufferReader(piece), parse_options=options)
        return table if len(table) == n_lines else None
    return None


def _depth(piece: bytes) -> int:
    """The most brackets that any line opens."""
    text = np.frombuffer(piece, np.uint8)
    openings = np.flatnonzero((text | 0x20) == ord("{"))
    before = np.searchsorted(openings, np.flatnonzero(text == ord("\n")))
    return int(np.diff(before, prepend=0).max())
