"""Tables that come as Arrow batches: Arrow's own, Polars frames and DuckDB relations."""

from __future__ import annotations

import contextlib
from abc import abstractmethod
from collections.abc import Generator, Sequence
from functools import cached_property, partial
from typing import Any

import pyarrow as pa

from rocline.inputs.containers import WIDE_POLARS_INTEGERS
from rocline.io.formats.arrow_columns import is_text, raw_column, shown_cells, with_period_names
from rocline.io.grid import FROM_ZERO, SAMPLE_ROWS, Block, Grid, Row, Wanted

_SHORT_TABLE = 200_000

Batches = Generator[Sequence[pa.Array], None, None]


def columns_of(batch: pa.RecordBatch) -> list[pa.Array]:
    """The columns of a batch, each of which then means the same without its field."""
    fields = zip(batch.columns, batch.schema, strict=True)
    return [with_period_names(cells, field.metadata) for cells, field in fields]


class ArrowGrid(Grid):
    """A table whose columns have Arrow types."""

    types: Sequence[pa.DataType]

    @abstractmethod
    def _batches(self, places: Sequence[int], size: int) -> Batches:
        """Some of the columns, at most `size` rows at a time."""

    def _cells_at(self, place: int, rows: Sequence[int]) -> Sequence[Any] | None:
        """Some cells of a column, by rising position; None if looking them up is too costly."""
        return None

    def _share(self, n_rows: int) -> float:
        return n_rows / self.estimated_rows

    @cached_property
    def ordered(self) -> frozenset[int]:  # type: ignore[override]
        return frozenset(p for p, kind in enumerate(self.types) if getattr(kind, "ordered", False))

    @cached_property
    def sample(self) -> Sequence[Row]:  # type: ignore[override]
        rows: list[Sequence[Any]] = []
        with contextlib.closing(self._batches(range(len(self.names)), SAMPLE_ROWS)) as batches:
            while len(rows) < SAMPLE_ROWS and (arrays := next(batches, None)):
                rows += zip(*map(shown_cells, arrays), strict=True)
        return [Row(n, cells) for n, cells in enumerate(rows[:SAMPLE_ROWS], self.numbering.first)]

    def blocks(self, wanted: Sequence[Wanted], size: int) -> Generator[Block, None, None]:
        start, first = 0, self.numbering.first
        with contextlib.closing(self._batches([c.place for c in wanted], size)) as batches:
            for arrays in batches:
                if not len(arrays[0]):
                    continue
                stop = start + len(arrays[0])
                columns = [raw_column(a, c.name) for a, c in zip(arrays, wanted, strict=True)]
                rows = range(start + first, stop + first)
                done = self._share(stop)
                # In a long table, a final total is found by its size, without reading more text.
                is_last = done == 1 and stop <= _SHORT_TABLE
                yield Block(rows, columns, partial(self._captions, start), done, is_last)
                start = stop

    def _captions(self, start: int, indices: Sequence[int]) -> list[Sequence[Any]]:
        """Only the first column of text is looked at, since any other would have to be read."""
        place = next((p for p, kind in enumerate(self.types) if is_text(kind)), None)
        cells = (
            None
            if place is None or not indices
            else self._cells_at(place, [start + i for i in indices])
        )
        return [[cell] for cell in cells or [None] * len(indices)]


class ArrowTable(ArrowGrid):
    numbering = FROM_ZERO

    def __init__(self, table: pa.Table | pa.RecordBatch) -> None:
        self._table = pa.table(table)
        self.names, self.types = table.schema.names, table.schema.types
        self.estimated_rows = table.num_rows

    def _batches(self, places: Sequence[int], size: int) -> Batches:
        for batch in self._table.select(list(places)).to_batches(size):
            yield columns_of(batch)

    def _cells_at(self, place: int, rows: Sequence[int]) -> Sequence[Any]:
        column = self._table.column(place)
        return [column[row].as_py() for row in rows]


class _Query(ArrowGrid):
    """Its rows are counted only on request, because that runs it once more."""

    numbering = FROM_ZERO
    is_empty = False

    def _share(self, n_rows: int) -> float:
        return 0.0


class PolarsFrame(_Query):
    def __init__(self, frame: Any) -> None:
        import polars as pl

        self._frame = frame
        self._is_lazy = isinstance(frame, pl.LazyFrame)
        schema = frame.collect_schema()
        self.names = schema.names()
        self.types = [_to_arrow(pl.Series(dtype=kind)).type for kind in schema.dtypes()]

    @cached_property
    def estimated_rows(self) -> int:  # type: ignore[override]
        import polars as pl

        return int(self._frame.lazy().select(pl.len()).collect().item())

    def _batches(self, places: Sequence[int], size: int) -> Batches:
        import polars as pl

        frame = self._frame.select(pl.nth(*places))
        parts = frame.collect_batches(chunk_size=size) if self._is_lazy else frame.iter_slices(size)
        for part in parts:
            yield list(map(_to_arrow, part))

    def _share(self, n_rows: int) -> float:
        return 0.0 if self._is_lazy else n_rows / len(self._frame)

    def _cells_at(self, place: int, rows: Sequence[int]) -> Sequence[Any] | None:
        return None if self._is_lazy else self._frame.to_series(place).gather(list(rows)).to_list()


def _to_arrow(series: Any) -> pa.Array:
    import polars as pl

    if str(series.dtype) in WIDE_POLARS_INTEGERS:
        return series.cast(pl.String).to_arrow()
    if series.dtype == pl.Object:
        return pa.array([None if cell is None else str(cell) for cell in series], pa.string())
    if hasattr(series.dtype, "ext_name"):
        table = series.to_frame().to_arrow()
        return with_period_names(table.column(0).combine_chunks(), table.field(0).metadata)
    return series.to_arrow()


class DuckDBRelation(_Query):
    def __init__(self, relation: Any) -> None:
        self._relation = relation
        self.names = relation.columns
        self.types = relation.limit(0).arrow().schema.types

    @cached_property
    def estimated_rows(self) -> int:  # type: ignore[override]
        return len(self._relation)

    def _batches(self, places: Sequence[int], size: int) -> Batches:
        selected = self._relation.project(", ".join(f"#{place + 1}" for place in places))
        with selected.arrow(size) as reader:
            for batch in reader:
                yield columns_of(batch)
