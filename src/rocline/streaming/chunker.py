"""Check a stream of batches, and gather its rows into chunks of a bounded size."""

from __future__ import annotations

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rocline.errors import InputError
from rocline.inputs.column import Column
from rocline.inputs.containers import is_instance, to_column
from rocline.inputs.groups import distinct
from rocline.inputs.labels import split_classes
from rocline.inputs.rows import to_rows
from rocline.streaming.chunks import Chunk, Receipt
from rocline.streaming.job import Batch, Job
from rocline.streaming.ledger import Ledger
from rocline.streaming.stored_types import as_integers
from rocline.streaming.values import Scale, lasting_scores


class Chunker:
    """One pass over batches. Its `receipt` is complete once `chunks` is exhausted."""

    def __init__(self, job: Job) -> None:
        self.receipt = Receipt(dict.fromkeys(job.names.scores, Ledger()))
        self._job = job

    def chunks(self, batches: Iterable[Batch]) -> Iterator[Chunk]:
        """The rows that count."""
        held: list[tuple[Chunk, list[Column]]] = []
        place, first_row, n_held = None, 0, 0
        for batch in batches:
            if batch.place != place:
                place, first_row = batch.place, 0
            try:
                checked = self._checked(batch, first_row)
            except InputError as error:
                raise (error if place is None else error.within(place)) from None
            first_row += batch.size
            if checked is None or (self.receipt.n_incomplete and self._job.missing == "raise"):
                continue  # read on only to count the missing values
            if held and _types(*held[0]) != _types(*checked):  # no one type may hold both
                yield self._joined(held)
            n_held = checked[0].size + n_held * bool(held)
            held.append(checked)
            if n_held >= self._job.budget.chunk_rows:
                yield self._joined(held)
        if held:
            yield self._joined(held)

    def _checked(self, batch: Batch, first_row: int) -> tuple[Chunk, list[Column]] | None:
        """The batch's rows that count, with their grouping columns apart."""
        job, names, given = self._job, self._job.names, batch.columns
        rows = to_rows(
            {f"The label column {names.label!r}": given[names.label]},
            sample_weight=None if names.sample_weight is None else given[names.sample_weight],
            frequency=None if names.frequency is None else given[names.frequency],
            missing="drop",
            first_row=first_row,
            choice=job.choice,
        )
        stored = {name: _as_stored(given[name], name, job) for name in names.scores}
        columns = [column for column, _ in stored.values()]
        columns += [to_column(given[name], _title(name)) for name in names.by]
        kept = None if rows.kept is None else np.flatnonzero(rows.kept)
        columns = [column._replace(absent=column.missing()) for column in columns]
        counted_rows: Any = slice(None)
        if rows.other_labels and names.by:
            counted_rows = ~job.choice.regroup(to_column(given[names.label], ""))[1]
        group_gaps = {
            name: int(np.count_nonzero(column.absent[counted_rows]))
            for name, column in zip(names.by, columns[len(stored) :], strict=True)
            if column.absent is not None
        }
        if kept is not None:
            columns = [column.take(kept) for column in columns]
            columns = [column._replace(absent=column.missing()) for column in columns]

        gaps = [column.absent for column in columns if column.absent is not None]
        firsts = [rows.first_missing] if rows.first_missing else []
        for name, column in zip((*names.scores, *names.by), columns, strict=True):
            if column.absent is not None:
                row = column.absent.argmax()
                firsts.append((_title(name), first_row + int(row if kept is None else kept[row])))
        scores, by = dict(zip(names.scores, columns, strict=False)), columns[len(names.scores) :]
        (label,) = rows.columns.values()
        chunk = Chunk(label, scores, None, rows.weight, rows.frequency, rows.weight_unit)
        n_given = chunk.size
        if (useless := _useless_rows(list(scores.values()), job)) is not None:
            useful = np.flatnonzero(~useless)
            chunk, by = chunk.take(useful), [column.take(useful) for column in by]

        ledgers = {}
        if chunk.size:
            chunk = chunk._replace(label=_coded_labels(chunk.label, job))
        scores = dict(chunk.scores)
        for name, (_, stored_scale) in stored.items():
            own = chunk.having([name])
            cases, scale = {}, None
            if own.size:
                values, scale = lasting_scores(own.scores[name], _title(name), job.orders.get(name))
                scores[name] = _with_gaps(values, chunk.scores[name].absent, name)
                cases, scale = {} if job.multiclass else _cases(own), stored_scale or scale
            else:
                scores[name] = Column(np.zeros(chunk.size, np.bool_), np.ones(chunk.size, np.bool_))
            n_dropped = rows.n_dropped + n_given - own.size
            ledgers[name] = Ledger(
                cases,
                scale,
                n_dropped,
                rows.n_unused,
                batch.notes,
                rows.other_labels,
                rows.seen,
            )
        receipt = Receipt(
            ledgers,
            {label: None for label in chunk.label.levels or () if chunk.size and label is not None},
            n_rows=batch.size,
            n_incomplete=rows.n_dropped + int(np.count_nonzero(np.logical_or.reduce(gaps))),
            group_gaps=Counter(group_gaps),
            first_missing=_in_words(firsts, batch, first_row),
            unit=chunk.unit if chunk.size else 0.0,
            group_orders={n: c.levels for n, c in zip(names.by, by, strict=True) if c.ordered},
        )
        self.receipt = self.receipt.plus(receipt, job)
        return (chunk._replace(scores=scores), by) if chunk.size else None

    def _joined(self, held: list[tuple[Chunk, list[Column]]]) -> Chunk:
        """The held rows as one chunk. It empties the list."""
        parts, keys = zip(*held, strict=True)
        held.clear()
        names, first, group = self._job.names, parts[0], None
        if names.by:
            group = _keyed([_end_to_end(columns) for columns in zip(*keys, strict=True)])
            receipt = Receipt(keys=dict.fromkeys(group.levels or ()))
            self.receipt = self.receipt.plus(receipt, self._job)
        return Chunk(
            _end_to_end([part.label for part in parts]),
            {name: _end_to_end([part.scores[name] for part in parts]) for name in names.scores},
            group,
            None if first.weight is None else np.concatenate([part.weight for part in parts]),
            None if first.frequency is None else np.concatenate([part.frequency for part in parts]),
            first.unit,
        )


def _title(name: str) -> str:
    return f"The column {name!r}"


def _in_words(firsts: Sequence[tuple[str, int]], batch: Batch, first_row: int) -> str | None:
    if not firsts:
        return None
    title, row = min(firsts, key=lambda first: first[1])
    at = f"row {row} of {batch.place} (counting from 0)"
    at = batch.locate(row - first_row) if batch.locate else at
    return f"{title.replace('The', 'the', 1)}, at {at}"


def _as_stored(scores: Any, name: str, job: Job) -> tuple[Column, Scale | None]:
    """A column of scores and, if they are the integers behind decimals or dates, its scale."""
    kind = None
    if name not in job.orders and is_instance(scores, "pyarrow", "Array"):
        scores, kind = as_integers(scores)
    return to_column(scores, _title(name)), kind and Scale(f"of type {kind}", arrow_type=kind)


def _useless_rows(scores: Sequence[Column], job: Job) -> NDArray[np.bool_] | None:
    """The rows that lack every score or, where a row needs them all, any."""
    gaps = [column.absent for column in scores if column.absent is not None]
    needs_all = job.multiclass or job.complete
    if len(gaps) < (1 if needs_all else len(scores)):
        return None
    return np.asarray((np.logical_or if needs_all else np.logical_and).reduce(gaps))


def _coded_labels(column: Column, job: Job) -> Column:
    if job.multiclass:
        return _keyed([column])
    positive, classes = split_classes(column, *job.choice.names)
    return Column(positive.view(np.uint8), None, classes[::-1])


def _cases(chunk: Chunk) -> dict[Any, int]:
    """The cases of each label that has any."""
    masks = ((label, chunk.labelled(label)) for label in chunk.label.levels or ())
    each = chunk.frequency
    cases = {k: int(np.count_nonzero(m) if each is None else each.dot(m)) for k, m in masks}
    return {label: count for label, count in cases.items() if count}


def _with_gaps(values: NDArray[Any], absent: NDArray[np.bool_] | None, name: str) -> Column:
    """The scores of the rows that have one, spread over all rows."""
    if values.dtype == object and set(map(type, values)) != {int}:  # as wide decimals are
        raise InputError(f"{_title(name)} fits no 64-bit number type. Cast it to one.")
    if absent is None:
        return Column(values)
    filled = np.zeros(len(absent), values.dtype)
    filled[~absent] = values
    return Column(filled, absent)


def _types(chunk: Chunk, by: Sequence[Column]) -> list[Any]:
    return [
        chunk.unit,
        *(c.levels is None and c.values.dtype.str for c in (*chunk.scores.values(), *by)),
    ]


def _end_to_end(parts: Sequence[Column]) -> Column:
    """Columns of numbers of one type, or of codes that each have their own levels."""
    absent = None
    if any(part.absent is not None for part in parts):
        gaps = (np.zeros(len(p.values), np.bool_) if p.absent is None else p.absent for p in parts)
        absent = np.concatenate(list(gaps))
    if all(part.levels == parts[0].levels for part in parts[1:]):
        return Column(np.concatenate([part.values for part in parts]), absent, parts[0].levels)
    code_of: dict[Any, int] = defaultdict(itertools.count().__next__)
    tables = [np.array([*map(code_of.__getitem__, part.levels or ()), 0]) for part in parts]
    code_type = np.min_scalar_type(len(code_of))
    codes = [
        t.astype(code_type).take(p.values, mode="clip") for t, p in zip(tables, parts, strict=True)
    ]
    return Column(np.concatenate(codes), absent, list(code_of))


def _keyed(columns: Sequence[Column]) -> Column:
    """Codes into the values that occur in one column, or the tuples that occur in several."""
    gaps = [column.absent for column in columns if column.absent is not None]
    absent = np.asarray(np.logical_or.reduce(gaps)) if gaps else None
    rows: Any = slice(None) if absent is None else ~absent
    if absent is not None and absent.all():
        return Column(np.zeros(len(absent), np.uint8), absent, [])
    codes: Any = None
    values: list[NDArray[Any]] = []
    for column in columns:
        own, used = distinct(Column(column.values[rows]))
        if column.levels is not None:
            used = np.fromiter(column.levels, object, len(column.levels))[used]
        if values:
            own, pairs = distinct(Column(codes * len(used) + own))
            earlier, places = np.divmod(pairs, len(used))
            values, used = [each[earlier] for each in values], used[places]
        codes, values = own, [*values, used]
    keys = (
        values[0].tolist()
        if len(values) == 1
        else list(zip(*(v.tolist() for v in values), strict=True))
    )
    filled = np.zeros(len(columns[0].values), np.min_scalar_type(len(keys)))
    filled[rows] = codes
    return Column(filled, absent, keys)
