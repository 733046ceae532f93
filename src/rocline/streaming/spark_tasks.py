"""What Spark's executors run. Each task maps Arrow batches to Arrow batches.

Runs travel whole, as binary cells, so Spark handles a few large rows rather than one per score.
"""

from __future__ import annotations

import itertools
import pickle
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from rocline.errors import InputError
from rocline.inputs.labels import Classes
from rocline.inputs.scores import Direction
from rocline.streaming.ledger import Ledger
from rocline.streaming.ranges import RangePlan, summarise
from rocline.streaming.runs import Run, in_order, table
from rocline.streaming.stream import Batch, Job, Stream
from rocline.streaming.values import hashes

RUNS = "is_receipt boolean, payload binary"
MARKS = "mark double"
CENSUS = "range long, side long, cases long, weight double, checksum long"
PIECES = "range long, side long, payload binary"
SUMMARIES = "range long, payload binary"
CHECKSUMS = 2**32
# Spark copies a cell several times in the JVM, whose heap may be small.
_ENTRIES_PER_CELL = 1 << 20

Batches = Iterable[Any]


class Receipt(NamedTuple):
    """What one input partition held."""

    ledger: Ledger
    entries: int
    unit: float
    error: InputError | None  # returned, since Spark would retry a task that raised it


class RangeCuts(NamedTuple):
    """How runs are cut into ranges, which are numbered from the strictest."""

    cuts: NDArray[np.float64]
    classes: Classes
    direction: Direction
    unit: float


class Census(NamedTuple):
    """Sums over one class in a range, which do not depend on the order of its rows."""

    cases: int = 0
    weight: float = 0.0
    checksum: int = 0


def sort_runs(job: Job, batches: Batches) -> Iterator[Any]:
    """Check a partition's rows, and give their sorted runs and then a receipt."""
    from pyspark import TaskContext

    context = TaskContext.get()
    place = None if context is None else f"partition {context.partitionId()}"
    names = job.names.distinct
    named = (Batch(dict(zip(names, b.columns, strict=True)), b.num_rows, place) for b in batches)
    stream, entries, unit, error = Stream(job), 0, 0.0, None
    try:
        for group in stream.groups(named):
            for label in list(group):
                run = in_order(group.pop(label))
                entries, unit = entries + run.size, max(unit, run.unit)
                for start in range(0, run.size, _ENTRIES_PER_CELL):
                    part = run.take(slice(start, start + _ENTRIES_PER_CELL))
                    yield _batch([(False, _packed((label, part)))], RUNS)
    except InputError as refusal:
        error = refusal
    yield _batch([(True, _packed(Receipt(stream.ledger, entries, unit, error)))], RUNS)


def mark(step: int, batches: Batches) -> Iterator[Any]:
    """One score in every `step`, counted on across runs so that short ones have their share."""
    start = 0
    for _, run in _runs(batches):
        yield pa.record_batch([run.scores[start::step].astype(np.float64)], ["mark"])
        start = (start - run.size) % step


def count_pieces(layout: RangeCuts, batches: Batches) -> Iterator[Any]:
    """The census of each piece."""
    for pieces in _pieces(layout, batches):
        rows = [(place, side, *_census([piece], layout.unit)) for place, side, piece in pieces]
        yield _batch(rows, CENSUS)


def cut_pieces(layout: RangeCuts, batches: Batches) -> Iterator[Any]:
    """Each run's part in each range."""
    for pieces in _pieces(layout, batches):
        yield _batch([(place, side, _packed(piece)) for place, side, piece in pieces], PIECES)


def rank(plan: RangePlan, before: Mapping[int, tuple[Any, Any]], batches: Batches) -> Iterator[Any]:
    """The census and summary of each range, whose pieces arrive together."""
    for place, rows in itertools.groupby(_rows(batches), key=lambda row: row[0]):
        sides: tuple[list[Run], list[Run]] = [], []
        for _, side, payload in rows:
            sides[side].append(pickle.loads(payload))
        census = [_census(pieces, plan.unit) for pieces in sides]
        own = table(*sides, plan.direction, plan.unit)
        # A range that the census did not see is still reported, and the driver starts again.
        summary = summarise(own, *before[place], plan) if place in before else None
        yield _batch([(place, _packed((census, summary)))], SUMMARIES)


def _pieces(layout: RangeCuts, batches: Batches) -> Iterator[list[tuple[int, int, Run]]]:
    for label, run in _runs(batches):
        if label not in layout.classes:
            continue  # from an input that changed, which the counts of cases will show
        side = layout.classes.index(label)
        # Rounding to floats keeps the order and the ties, which is all that cutting needs.
        inner = run.scores.astype(np.float64, copy=False).searchsorted(layout.cuts)
        edges = np.r_[0, inner, run.size]
        yield [
            (
                len(inner) - place if layout.direction == "higher" else place,
                side,
                run.take(slice(edges[place], edges[place + 1])),
            )
            for place in np.flatnonzero(np.diff(edges)).tolist()
        ]


def _census(pieces: Iterable[Run], unit: float) -> Census:
    cases, weight, checksum = 0, 0.0, 0
    for piece in pieces:
        each = hashes(piece.scores) >> 32
        if piece.frequency is not None:
            each *= piece.frequency.view(np.uint64)
        cases, weight = cases + piece.cases, weight + piece.total(unit)
        checksum += int(each.sum())
    return Census(cases, weight, checksum % CHECKSUMS)


def _runs(batches: Batches) -> Iterator[tuple[Any, Run]]:
    return (pickle.loads(payload) for (payload,) in _rows(batches))


def _rows(batches: Batches) -> Iterator[tuple[Any, ...]]:
    for batch in batches:
        yield from zip(*(column.to_pylist() for column in batch.columns), strict=True)


def _packed(value: object) -> bytes:
    return pickle.dumps(value, protocol=5)


def _batch(rows: list[tuple[Any, ...]], schema: str) -> Any:
    names = [field.split()[0] for field in schema.split(",")]
    return pa.record_batch([pa.array(column) for column in zip(*rows, strict=True)], names)
