"""Keep a scan's chunks on Spark. It uses only `mapInArrow` and shuffles, which Connect has too.

Chunks and their pieces travel whole, as binary cells, so Spark handles a few large rows. It may
evaluate a partition again, perhaps to other rows, so every job must add up to the same checksum:
each piece carries a share of it, and each task reports what it did not pass on.
"""

from __future__ import annotations

import collections
import contextlib
import functools
import itertools
import operator
import pickle
import weakref
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from pyspark import StorageLevel, TaskContext
from pyspark.errors import PySparkException
from pyspark.sql import functions, types

from rocline.errors import InputError
from rocline.inputs.column import Column
from rocline.io.spelling import find_name
from rocline.ranking.threads import blocks
from rocline.streaming.chunker import Chunker
from rocline.streaming.chunks import Chunk, Receipt
from rocline.streaming.job import Batch, Job
from rocline.streaming.stores import InputChangedError, Keyed, Reduce, ResultT, Split
from rocline.streaming.values import hashes

_CELLS = "key string, share long, payload binary"
_CHECKSUMS = 2**32
_SAMPLED_ROWS = 500
# The keys of cells that are not pieces: they pass through every later step, to the driver.
_RECEIPT, _NOTICE = "receipt", "notice"


class _Cell(NamedTuple):
    key: str
    share: int
    payload: bytes


class SparkStore:
    """A `Store` of one evaluation of a DataFrame, which is read when the store is made."""

    def __init__(self, frame: Any, job: Job) -> None:
        self.advanced: Callable[[float], object] = lambda share: None
        self._cells = _select(frame, job.names.distinct).mapInArrow(
            functools.partial(_read, job), _CELLS
        )
        self.close: Callable[[], object] = lambda: None
        # Serverless platforms forbid it. Each pass then reads the source again.
        with contextlib.suppress(PySparkException):
            self._cells = self._cells.persist(StorageLevel.DISK_ONLY)
            self.close = release = weakref.finalize(self, self._cells.unpersist)
            release.atexit = False  # by then the session may have stopped

    def read(self, job: Job) -> Receipt:
        """Check every row."""
        receipt, self._checksum = Receipt(), 0
        found = self._cells.where(functions.col("key") == _RECEIPT).select("payload").collect()
        for _, checksum, own in sorted(
            (pickle.loads(r.payload) for r in found), key=lambda r: r[0]
        ):
            if isinstance(own, InputError):
                raise own
            receipt, self._checksum = receipt.plus(own, job), self._checksum + checksum
        return receipt

    def total(self, work: Callable[[Chunk], ResultT]) -> ResultT:
        sums = self._collect(self._step(self._chunks(), functools.partial(_total, work)))
        return functools.reduce(operator.add, (each for _, each in sums))  # type: ignore[no-any-return]

    def shuffle(self, split: Split, *reducers: Reduce, n_keys: int) -> Keyed:
        cells = self._step(self._chunks(), functools.partial(_split, split))
        for place, reduce in enumerate(reducers, 1):
            cells = cells.repartition(n_keys, "key")
            work = functools.partial(_reduce, reduce, place == len(reducers))
            cells = self._step(cells.sortWithinPartitions("key"), work)
        return [each for _, each in self._collect(cells)]

    def _chunks(self) -> Any:
        return self._cells.where(functions.col("key") != _RECEIPT)

    def _step(self, cells: Any, work: Callable[[Keyed], Keyed]) -> Any:
        return cells.mapInArrow(functools.partial(_task, work), _CELLS)

    def _collect(self, cells: Any) -> list[tuple[Any, Any]]:
        found = [_Cell(*row) for row in cells.collect()]
        if (sum(cell.share for cell in found) - self._checksum) % _CHECKSUMS:
            raise InputChangedError
        for cell in found:
            if cell.key == _NOTICE and (error := pickle.loads(cell.payload)):
                raise error
        self.advanced(1.0)
        results = (pickle.loads(cell.payload) for cell in found if cell.key != _NOTICE)
        return sorted(results, key=operator.itemgetter(0))


def sample_rows(frame: Any, names: Sequence[str], label: str | None) -> Any:
    """An Arrow table of the first rows and one of each label: the plain columns and those named."""
    plain = [field.name for field in frame.schema if isinstance(field.dataType, types.AtomicType)]
    folded = {name.casefold() for name in plain}
    names = [*plain, *dict.fromkeys(name for name in names if name.casefold() not in folded)]
    selected = _select(frame, names)
    rows = selected.limit(_SAMPLED_ROWS)
    if label is not None:
        each_label = selected.dropDuplicates([f"c{names.index(find_name(label, names))}"])
        rows = each_label.limit(_SAMPLED_ROWS).unionAll(rows)
    return rows.toArrow().rename_columns(names)


def _select(frame: Any, names: Sequence[str]) -> Any:
    columns = []
    for place, typed in enumerate(names):
        name, item = _column_and_item(typed, frame.columns)
        if frame.columns.count(name) > 1:
            raise InputError(f"Several columns are named {name!r}. Rename the others.")
        kind, column = frame.schema[name].dataType, functions.col(f"`{name.replace('`', '``')}`")
        is_vector = type(kind).__name__ == "VectorUDT"
        if is_vector or (isinstance(kind, types.ArrayType) and item is not None):
            column = _item(column, is_vector, item, name, frame)
        elif item is not None or not isinstance(kind, types.AtomicType | types.NullType):
            raise InputError(
                f"The column {name!r} has type {kind.simpleString()}. Name a column with one value "
                f"a row, or one item of an array or a vector, as in '{name}[1]'."
            )
        columns.append(column.alias(f"c{place}"))
    return frame.select(*columns)


def _column_and_item(typed: str, columns: list[str]) -> tuple[str, int | None]:
    """The column that a name means, and the item of it, as in "probability[2]"."""
    name, _, item = typed.removesuffix("]").rpartition("[")
    if typed not in columns and typed.endswith("]") and item.isdecimal():
        return find_name(name, columns), int(item)
    return typed if typed in columns else find_name(typed, columns), None


def _item(column: Any, is_vector: bool, item: int | None, name: str, frame: Any) -> Any:
    """One item of each row's vector or array: by default, the second of two probabilities."""
    if is_vector:
        from pyspark.ml.functions import vector_to_array

        column = functions.when(column.isNotNull(), vector_to_array(column))
    sizes = frame.where(column.isNotNull()).select(functions.size(column)).head(1)
    size = sizes[0][0] if sizes else 2
    if size != 2 if item is None else size <= item:
        raise InputError(
            f"The column {name!r} holds {size:,} values a row. Name one of '{name}[0]' to "
            f"'{name}[{size - 1}]', or name them all as the scores of classes."
        )
    return functions.get(column, 1 if item is None else item)


def _read(job: Job, batches: Iterable[Any]) -> Iterator[Any]:
    """Check a partition's rows, and give its chunks and then its receipt."""
    context = TaskContext.get()
    number = 0 if context is None else context.partitionId()
    named = (
        Batch(
            dict(zip(job.names.distinct, b.columns, strict=True)), b.num_rows, f"partition {number}"
        )
        for b in batches
    )
    chunker, checksum = Chunker(job), 0
    try:
        for place, chunk in enumerate(chunker.chunks(named)):
            share = _checksum(chunk)
            checksum += share
            yield _batch([_Cell("", share, _packed(((number, place), chunk)))])
        outcome: Receipt | InputError = chunker.receipt
    except InputError as refusal:  # returned, since Spark would retry a task that raised it
        outcome = refusal
    yield _batch([_Cell(_RECEIPT, 0, _packed((number, checksum, outcome)))])


def _checksum(chunk: Chunk) -> int:
    """A sum over the rows, which does not depend on their order or on how they are chunked."""
    columns = [chunk.label, *chunk.scores.values(), *filter(None, [chunk.group])]
    columns += [Column(own) for own in (chunk.frequency, chunk.weight) if own is not None]
    tables = [
        hashes(np.array([*(zlib.crc32(repr(each).encode()) for each in column.levels or ()), 0]))
        for column in columns
    ]

    def of_block(rows: slice) -> int:
        mixed = np.zeros(rows.stop - rows.start, np.uint64)
        for (values, absent, levels, _), table in zip(columns, tables, strict=True):
            own = hashes(values[rows]) if levels is None else table.take(values[rows])
            mixed ^= own if absent is None else own * ~absent[rows]
            mixed ^= mixed >> 29
            mixed *= 0xBF58476D1CE4E5B9
        return int((mixed >> 32).sum())

    return sum(map(of_block, blocks(chunk.size))) % _CHECKSUMS


def _task(work: Callable[[Keyed], Keyed], batches: Iterable[Any]) -> Iterator[Any]:
    """Run one step on a partition's pieces, and account for their shares of the checksum."""
    owed, errors = 0, []

    def pieces() -> Iterator[tuple[Any, Any]]:
        nonlocal owed
        for batch in batches:
            for cell in map(_Cell, *(column.to_pylist() for column in batch.columns)):
                owed += cell.share
                if cell.key != _NOTICE:
                    yield pickle.loads(cell.payload)
                else:
                    errors.append(pickle.loads(cell.payload))

    given = pieces()
    try:
        for key, piece in work(given):
            payload = _packed((key, piece))
            share = zlib.crc32(payload)
            owed -= share
            yield _batch([_Cell(repr(key), share, payload)])
    except (LookupError, ValueError) as error:
        # Rows that have changed can break a step. The driver tells that from the checksum.
        errors.append(error)
        collections.deque(given, maxlen=0)
    yield _batch([_Cell(_NOTICE, owed % _CHECKSUMS, _packed(next(filter(None, errors), None)))])


def _total(work: Callable[[Chunk], Any], chunks: Keyed) -> Keyed:
    each = iter(chunks)
    for name, first in each:
        yield name, functools.reduce(operator.add, (work(c) for _, c in each), work(first))


def _split(split: Split, chunks: Keyed) -> Keyed:
    return itertools.chain.from_iterable(itertools.starmap(split, chunks))


def _reduce(reduce: Reduce, is_last: bool, pieces: Keyed) -> Keyed:
    for key, own in itertools.groupby(pieces, operator.itemgetter(0)):
        for made in reduce(key, [piece for _, piece in own]):
            yield (key, made) if is_last else made


def _packed(value: object) -> bytes:
    return pickle.dumps(value, protocol=5)


def _batch(cells: list[_Cell]) -> Any:
    return pa.record_batch([pa.array(column) for column in zip(*cells, strict=True)], _Cell._fields)
