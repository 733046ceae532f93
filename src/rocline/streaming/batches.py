"""Read files, Polars frames and DuckDB relations as batches of a bounded size."""

from __future__ import annotations

import glob
import os
from collections.abc import Generator, Iterator, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from rocline.errors import InputError
from rocline.inputs.containers import is_instance
from rocline.io.reader import open_source
from rocline.io.source import EmptyTable, Source
from rocline.streaming.stream import Batch, Job, Names
from rocline.streaming.text_files import TextReader

_PARQUET_MAGIC = b"PAR1\x15"


def read_batches(source: Any, job: Job) -> Generator[Batch, None, None]:
    """The job's columns of any source but Spark."""
    if isinstance(source, Source):
        return TextReader(job).batches(source)
    if is_instance(source, "polars", "LazyFrame", "DataFrame"):
        return _from_polars(source.lazy(), job)
    if is_instance(source, "duckdb", "DuckDBPyRelation"):
        return _from_duckdb(source, job)
    patterns = source if isinstance(source, list | tuple) else [source]
    if patterns and all(isinstance(pattern, str | os.PathLike) for pattern in patterns):
        return _from_files(_paths(patterns), job)
    raise InputError(
        f"scan cannot read this {type(source).__name__}. Pass paths or patterns of Parquet or CSV "
        "files, a Polars LazyFrame, a DuckDB relation or a PySpark DataFrame. For data in memory, "
        "use rocline.roc."
    )


def _paths(patterns: Sequence[str | os.PathLike[str]]) -> list[Path]:
    """The files that are named or matched, each once."""
    found: dict[Path, Path] = {}
    for pattern in map(os.path.expanduser, patterns):
        if os.path.isdir(pattern):
            raise InputError(
                f"{pattern} is a folder. Name its files with a pattern, such as "
                f"{os.path.join(pattern, '*.parquet')}."
            )
        names = [pattern] if os.path.exists(pattern) else glob.glob(pattern, recursive=True)
        files = [path for path in map(Path, sorted(names)) if path.is_file()]
        if not files:
            raise InputError(f"No file matches {pattern}. Check the path; it must be a local one.")
        found |= {path.resolve(): path for path in files}
    return list(found.values())


def _from_files(paths: list[Path], job: Job) -> Generator[Batch, None, None]:
    sizes = [path.stat().st_size for path in paths]
    bytes_done, bytes_in_all, reader = 0, sum(sizes), TextReader(job)
    for path, size in zip(paths, sizes, strict=True):
        if not size:
            continue
        try:
            with path.open("rb") as file:
                is_parquet = file.read(len(_PARQUET_MAGIC)) == _PARQUET_MAGIC
            for batch in _from_parquet(path, job) if is_parquet else _from_text(path, reader):
                share = (bytes_done + size * (batch.share_read or 0.0)) / bytes_in_all
                yield batch._replace(place=str(path), share_read=share)
        except InputError as error:
            raise (error if path.name in str(error) else error.within(str(path))) from None
        except (OSError, pa.ArrowException) as error:
            raise InputError(f"Cannot read {path}: {error}") from error
        bytes_done += size


def _from_parquet(path: Path, job: Job) -> Iterator[Batch]:
    # With a buffer, pages are read as they are needed, however large a row group is.
    with pq.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False) as file:
        job.names.require_among(file.schema_arrow.names)
        rows_done = 0
        for rows in file.iter_batches(
            job.budget.batch_rows, columns=job.names.distinct, use_threads=False
        ):
            rows_done += rows.num_rows
            yield _from_arrow(rows, job.names, rows_done / file.metadata.num_rows)


def _from_text(path: Path, reader: TextReader) -> Iterator[Batch]:
    try:
        return reader.batches(open_source(path))
    except EmptyTable:
        return iter(())


def _from_polars(frame: Any, job: Job) -> Generator[Batch, None, None]:
    import polars as pl

    job.names.require_among(frame.collect_schema().names())
    places = map(frame.collect_schema().names().index, job.names.distinct)
    for rows in frame.select(pl.nth(*places)).collect_batches(chunk_size=job.budget.batch_rows):
        columns = rows.to_dict()
        scores = columns[job.names.score]
        if scores.dtype.is_decimal() or scores.dtype.is_temporal():
            columns[job.names.score] = scores.to_arrow()
        yield Batch(columns, rows.height)


def _from_duckdb(relation: Any, job: Job) -> Generator[Batch, None, None]:
    job.names.require_among(relation.columns)
    places = (relation.columns.index(name) + 1 for name in job.names.distinct)
    selected = relation.project(", ".join(f"#{place}" for place in places))
    with selected.to_arrow_reader(job.budget.batch_rows) as reader:
        for rows in reader:
            yield _from_arrow(rows, job.names)


def _from_arrow(rows: Any, names: Names, share_read: float | None = None) -> Batch:
    columns = {name: rows.column(name) for name in names.distinct}
    return Batch(columns, rows.num_rows, share_read=share_read)
