"""Parquet."""

from __future__ import annotations

import contextlib
from collections.abc import Generator, Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow.parquet import ParquetFile

from rocline.errors import InputError
from rocline.io.arrow import is_typed, to_coded, to_typed
from rocline.io.content import Content
from rocline.io.grid import SAMPLE_ROWS, Block, Grid, RawColumn, Row, Wanted

BATCH_ROWS = 1 << 19
_BUFFER = 1 << 20


class Parquet(Grid):
    def __init__(self, content: Content) -> None:
        self._stored = content.stored
        with self._opened() as file:
            self.names = file.schema_arrow.names
            self.estimated_rows = file.metadata.num_rows
        if len(set(self.names)) < len(self.names):
            raise InputError("Several columns have the same name. Rename them and export again.")

    @cached_property
    def sample(self) -> Sequence[Row]:  # type: ignore[override]
        with self._opened() as file:
            columns = map(_cells, next(file.iter_batches(SAMPLE_ROWS)).columns)
            return [Row(n, cells) for n, cells in enumerate(zip(*columns, strict=True), 1)]

    def blocks(self, wanted: Sequence[Wanted]) -> Generator[Block, None, None]:
        names = [self.names[column.place] for column in wanted]
        rows_before = 0
        with self._opened() as file:
            for batch in file.iter_batches(BATCH_ROWS, columns=names):
                rows = range(rows_before + 1, rows_before + len(batch) + 1)
                rows_before += len(batch)
                columns = [_column(name, batch.column(name)) for name in names]
                yield Block(rows, columns, (), rows_before / self.estimated_rows)

    @contextlib.contextmanager
    def _opened(self) -> Iterator[ParquetFile]:
        stored = self._stored
        try:
            with (
                pa.BufferReader(stored)
                if isinstance(stored, bytes)
                else pa.OSFile(str(stored)) as file
            ):
                yield ParquetFile(file, buffer_size=_BUFFER, pre_buffer=False)
        except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
            cause = str(error).partition("\n")[0]
            raise InputError(
                f"The Parquet file is damaged or cut short. Export it again. ({cause})"
            ) from None


def _column(name: str, cells: pa.Array) -> RawColumn:
    if is_typed(cells.type):
        return to_typed(cells)
    if pa.types.is_nested(cells.type):
        raise InputError(f"Column {name!r} has type {cells.type}, not one value in each row.")
    if pa.types.is_dictionary(cells.type):
        return to_coded(cells)
    if cells.type in (pa.string(), pa.large_string(), pa.string_view()):
        return to_coded(cells.dictionary_encode())
    return _cells(cells)


def _cells(cells: pa.Array) -> list[Any]:
    if pa.types.is_nested(cells.type):
        return [f"<{cells.type}>"] * len(cells)
    if pa.types.is_floating(cells.type) and cells.type != pa.float64():
        # Through text, a 32-bit 0.1 does not show as 0.10000000149.
        return list(to_typed(cells).values.astype(np.str_).astype(np.float64).tolist())
    if pa.types.is_temporal(cells.type):  # as Python values, nanoseconds would need pandas
        cells = cells.cast(pa.string())
    return list(cells.to_pylist())
