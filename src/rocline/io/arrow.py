"""Arrow columns as NumPy arrays.

They are read from their buffers, because Arrow's own conversions import pandas where it is
installed, which takes longer than reading a million rows.
"""

from __future__ import annotations

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from rocline.inputs.column import Column
from rocline.io.grid import Coded
from rocline.io.spelling import text_of


def is_typed(kind: pa.DataType) -> bool:
    """Whether NumPy holds such values as they are."""
    return bool(pa.types.is_integer(kind) or pa.types.is_floating(kind) or kind == pa.bool_())


def to_typed(cells: pa.Array | pa.ChunkedArray) -> Column:
    """A column for which `is_typed` holds."""
    array = _whole(cells)
    validity, data = array.buffers()
    if array.type == pa.bool_():
        values = _bits(data, array)
    else:
        signed = "i" if pa.types.is_signed_integer(array.type) else "u"
        kind = np.dtype(
            f"{'f' if pa.types.is_floating(array.type) else signed}{array.type.byte_width}"
        )
        values = np.frombuffer(data, kind, len(array), array.offset * kind.itemsize)
    if not array.null_count:
        return Column(values)
    absent = ~_bits(validity, array)
    if values.dtype.kind == "f":
        return Column(np.where(absent, np.nan, values))
    return Column(np.where(absent, values.dtype.type(0), values), absent)


def to_coded(cells: pa.Array | pa.ChunkedArray) -> Coded:
    """A dictionary-encoded column."""
    array = _whole(cells)
    texts = array.dictionary.to_pylist()
    if array.dictionary.type != pa.string() or array.dictionary.null_count:
        texts = list(map(text_of, texts))
    codes = to_typed(array.indices)
    if codes.absent is None:
        return Coded(codes.values, texts)
    return Coded(np.where(codes.absent, len(texts), codes.values.astype(np.intp)), [*texts, ""])


def _whole(cells: pa.Array | pa.ChunkedArray) -> pa.Array:
    return cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells


def _bits(buffer: pa.Buffer, array: pa.Array) -> NDArray[Any]:
    bits = np.unpackbits(np.frombuffer(buffer, np.uint8), bitorder="little")
    return bits[array.offset : array.offset + len(array)].view(np.bool_)
