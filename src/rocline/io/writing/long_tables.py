"""Spell the rows of a long table with Arrow, which is many times faster than Python."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

# Numbers; the text of each row; or a text that all rows share.
Piece = NDArray[Any] | list[str] | str


def joined_rows(pieces: Sequence[Piece]) -> memoryview:
    """Each row's pieces, and then the rows, end to end. NaN gives no text."""
    rows = pc.binary_join_element_wise(
        *map(_strings, pieces), _strings(""), null_handling="replace"
    )
    _, offsets, text = rows.buffers()
    return memoryview(text)[: np.frombuffer(offsets, np.int32)[len(rows)]]


def _strings(piece: Piece) -> Any:
    # From buffers, because `pa.array` imports pandas where it is installed.
    if isinstance(piece, str):
        return _strings([piece])[0]
    if isinstance(piece, list):
        encoded = [text.encode() for text in piece]
        ends = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
        buffers = [None, pa.py_buffer(ends), pa.py_buffer(b"".join(encoded))]
        return pa.Array.from_buffers(pa.string(), len(piece), buffers)
    if piece.dtype.kind != "f":
        return _numbers(piece).cast(pa.string())
    # Spelling a float is the main cost, and a curve's rates repeat from row to row.
    is_new = np.r_[True, piece[1:] != piece[:-1]]
    texts = _numbers(piece[is_new]).cast(pa.string())
    return texts if len(texts) == len(piece) else texts.take(_numbers(np.cumsum(is_new) - 1))


def _numbers(values: NDArray[Any]) -> pa.Array:
    values = np.ascontiguousarray(values)
    valid = pa.py_buffer(np.packbits(values == values, bitorder="little"))
    kind = pa.from_numpy_dtype(values.dtype)
    return pa.Array.from_buffers(kind, len(values), [valid, pa.py_buffer(values)])
