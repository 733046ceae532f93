"""Parquet."""

from __future__ import annotations

import contextlib
from collections.abc import Generator, Iterator, Sequence
from typing import Any

import pyarrow as pa
from pyarrow.parquet import ParquetFile

from rocline.errors import InputError, option
from rocline.io.content import Content
from rocline.io.formats.arrow_tables import ArrowGrid, Batches, columns_of
from rocline.io.grid import SAMPLE_ROWS, Block, Wanted

# With a buffer, pages are read as they are needed, however large a row group is.
_BUFFER = 1 << 20
_LOOK_UP_ROWS = 16 * SAMPLE_ROWS


class Parquet(ArrowGrid):
    def __init__(self, content: Content) -> None:
        self._stored = content.stored
        self._metadata = None
        with self._opened() as file:
            self._metadata, schema = file.metadata, file.schema_arrow
            groups = list(map(file.metadata.row_group, range(file.num_row_groups)))
        self.names, self.types = schema.names, schema.types
        self._group_sizes = [group.num_rows for group in groups]
        self.estimated_rows = sum(self._group_sizes)
        if len(set(self.names)) < len(self.names):
            raise InputError("Several columns have the same name. Rename them and export again.")
        if self.ordered:
            # Without a stored dictionary, Arrow calls categories ordered as it first meets them.
            chunks = (g.column(i) for g in groups if g.num_rows for i in range(g.num_columns))
            lost = {chunk.path_in_schema for chunk in chunks if not chunk.has_dictionary_page}
            self.ordered = frozenset(p for p in self.ordered if self.names[p] not in lost)

    def blocks(self, wanted: Sequence[Wanted], size: int) -> Generator[Block, None, None]:
        for column in wanted:
            was_ordered = getattr(self.types[column.place], "ordered", False)
            if was_ordered and column.place not in self.ordered and column.notation is not None:
                raise InputError(
                    f"The file does not keep the order of the categories in {column.name!r}. "
                    f"List them from the lowest score to the highest with {option('order')}."
                )
        return super().blocks(wanted, size)

    def _batches(self, places: Sequence[int], size: int) -> Batches:
        names = [self.names[place] for place in places]
        with self._opened() as file:
            for batch in file.iter_batches(size, columns=names):
                yield columns_of(batch.select(names))

    def _cells_at(self, place: int, rows: Sequence[int]) -> Sequence[Any]:
        cells: list[Any] = []
        group, start = 0, 0
        while start + self._group_sizes[group] <= rows[0]:
            group, start = group + 1, start + self._group_sizes[group]
        with self._opened() as file:
            groups = range(group, len(self._group_sizes))
            for batch in file.iter_batches(_LOOK_UP_ROWS, groups, [self.names[place]]):
                within = [row - start for row in rows if 0 <= row - start < len(batch)]
                column = batch.column(0)
                cells += [column[row].as_py() for row in within]
                if (start := start + len(batch)) > rows[-1]:
                    break
        return cells

    @contextlib.contextmanager
    def _opened(self) -> Iterator[ParquetFile]:
        stored = self._stored
        try:
            with (
                pa.BufferReader(stored)
                if isinstance(stored, bytes)
                else pa.OSFile(str(stored)) as file
            ):
                yield ParquetFile(
                    file,
                    metadata=self._metadata,
                    buffer_size=_BUFFER,
                    pre_buffer=False,
                    page_checksum_verification=True,
                )
        except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
            cause = str(error).partition("\n")[0]
            raise InputError(
                f"The Parquet file is damaged or cut short. Export it again. ({cause})"
            ) from None
