"""Arrow columns as NumPy arrays.

They are read from their buffers, because Arrow's own conversions import pandas where it is
installed, which takes longer than reading a million rows.
"""

from __future__ import annotations

import contextlib
from collections.abc import Mapping, Sequence, Set
from decimal import Decimal
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from rocline.errors import InputError
from rocline.inputs.column import Column
from rocline.inputs.containers import to_column
from rocline.inputs.dates import PANDAS_PERIOD, period_names
from rocline.io.grid import Coded, RawColumn, Stored, cells_of, is_rated
from rocline.io.labels import as_coded
from rocline.io.spelling import text_of

# Decimals of up to this many digits stay apart as floats.
_SHORT_DECIMAL = 15


def raw_column(cells: pa.Array, name: str) -> RawColumn:
    """An array of any type, in the form that is quickest to parse."""
    kind = cells.type
    if is_typed(kind):
        return to_typed(cells)
    if pa.types.is_dictionary(kind):
        if not is_text(kind) and not kind.ordered:
            return raw_column(cells.dictionary_decode(), name)
        coded = to_coded(cells)
        return Column(coded.values, None, coded.texts, True) if kind.ordered else coded
    if is_text(kind):
        return to_coded(cells.dictionary_encode())
    if pa.types.is_decimal(kind) or (pa.types.is_temporal(kind) and kind.bit_width <= 64):
        return _StoredArray(cells, name)
    if pa.types.is_nested(kind):
        if isinstance(kind, pa.ListType | pa.LargeListType | pa.FixedSizeListType):
            sizes = to_typed(cells.value_lengths())
            if (sizes.values == 1).all():  # such as a network's outputs, of shape (rows, 1)
                return raw_column(cells.flatten(), name)
        return InputError(f"Column {name!r} has type {kind}, not one value in each row.")
    return list(cells.to_pylist())


def with_period_names(cells: pa.Array, metadata: Mapping[bytes, bytes] | None = None) -> pa.Array:
    """pandas periods as text, and any other array as it is.

    Unless pandas is loaded, they come as integers, and only their field's `metadata` says more.
    """
    if getattr(cells.type, "extension_name", "") == PANDAS_PERIOD:
        cells, description = cells.storage, cells.type.__arrow_ext_serialize__()
    elif metadata and metadata.get(b"ARROW:extension:name") == PANDAS_PERIOD.encode():
        description = metadata[b"ARROW:extension:metadata"]
    else:
        return cells
    coded = cells.dictionary_encode()
    names = period_names(coded.dictionary.to_pylist(), description)
    return pa.DictionaryArray.from_arrays(coded.indices, pa.array(names, pa.string()))


def as_stored(column: Column, name: str) -> RawColumn:
    """Decimals, dates or times as a file would give them, if one Arrow type holds them all."""
    with contextlib.suppress(pa.ArrowException, TypeError):
        # As Python values, the times of pandas would lose their nanoseconds.
        levels = [getattr(level, "asm8", level) for level in column.levels or ()]
        distinct = pa.array(np.array(levels) if isinstance(levels[0], np.generic) else levels)
        if not is_rated(column):
            return raw_column(distinct.take(pa.array(column.values, mask=column.absent)), name)
    return column


def shown_cells(cells: pa.Array) -> list[Any]:
    """The cells of a short array as Python values."""
    column = raw_column(cells, "")
    try:
        column = column.as_text() if isinstance(column, Stored) else column
    except InputError as error:
        column = error
    if isinstance(column, InputError):
        return [f"<{cells.type}>"] * len(cells)
    if isinstance(column, Coded):
        return [column.texts[code] for code in column.values.tolist()]
    return cells_of(column) if isinstance(column, Column) else column


def exact_column(arrays: Sequence[pa.Array]) -> Column:
    """Decimals, dates or times of one type, end to end, with no two different ones merged."""
    cells = pa.concat_arrays(arrays)
    kind = cells.type
    if not pa.types.is_decimal(kind):
        return _times(cells)
    texts = cells.cast(pa.string())  # a direct cast is not always to the nearest float
    if kind.scale <= 0 and kind.precision - kind.scale <= 18:
        return to_typed(cells.cast(pa.int64()))
    floats = texts.cast(pa.float64())
    if kind.precision <= _SHORT_DECIMAL or len(floats.unique()) == len(texts.unique()):
        return to_typed(floats)
    return to_column(cells.to_pylist(), "")


class _StoredArray(Stored):
    """Decimals, dates or times."""

    def __init__(self, cells: pa.Array, name: str) -> None:
        self._cells, self._name = cells, name

    def as_numbers(self) -> Column:
        return exact_column([self._cells])

    def as_text(self) -> Coded:
        cells = self._cells
        if getattr(cells.type, "tz", None):
            import pyarrow.compute as pc

            try:
                cells = pc.local_timestamp(cells)
            except pa.ArrowInvalid:
                raise InputError(
                    f"Column {self._name!r} has the unknown time zone {cells.type.tz!r}. "
                    "Export it in a known one, such as UTC."
                ) from None
        if pa.types.is_timestamp(cells.type):
            return as_coded(_times(cells))
        if pa.types.is_decimal(cells.type):
            codes, texts = to_coded(cells.cast(pa.string()).dictionary_encode())
            return Coded(codes, [_without_zeros(text) for text in texts])
        return to_coded(cells.cast(pa.string()).dictionary_encode())

    def without(self, codes: Set[object]) -> pa.Array:
        cells, numbers = self._cells, [code for code in codes if not isinstance(code, str)]
        if not numbers or not pa.types.is_decimal(cells.type):
            return cells
        import pyarrow.compute as pc

        floats = cells.cast(pa.string()).cast(pa.float64())
        return pc.if_else(pc.is_in(floats, pa.array(numbers, pa.float64())), None, cells)


def _without_zeros(text: str) -> str:
    plain = f"{Decimal(text):f}" if text else ""
    return plain.rstrip("0").rstrip(".") if "." in plain else plain


def _times(cells: pa.Array) -> Column:
    kind = cells.type
    ticks = to_typed(cells.view(pa.int32() if kind.bit_width == 32 else pa.int64()))
    unit = getattr(kind, "unit", "D" if kind == pa.date32() else "ms")
    is_date = pa.types.is_date(kind) or pa.types.is_timestamp(kind)
    times = ticks.values.astype(np.int64).view(f"{'M' if is_date else 'm'}8[{unit}]")
    if ticks.absent is not None:
        times[ticks.absent] = "NaT"
    return to_column(times, "")


def is_text(kind: pa.DataType) -> bool:
    if pa.types.is_dictionary(kind):
        kind = kind.value_type
    return kind in (pa.string(), pa.large_string(), pa.string_view())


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
