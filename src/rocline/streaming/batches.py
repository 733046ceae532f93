"""A table's columns as batches of a bounded size, read by the same rules as a small file."""

from __future__ import annotations

import contextlib
from collections.abc import Generator, Iterable
from functools import partial
from typing import Any

from rocline.errors import InputError
from rocline.inputs.column import Column
from rocline.io.labels import match_label
from rocline.io.layout.checks import match_order, require_amounts, require_two_labels
from rocline.io.source import Cells, Source
from rocline.io.spelling import text_of
from rocline.phrasing import counted
from rocline.streaming.job import Batch, Job


def read_batches(source: Source, job: Job) -> Generator[Batch, None, None]:
    """The job's columns, then an empty batch with the reader's notes."""
    names, choice = job.names, job.choice
    given_labels = (*choice.positive, *choice.negative, *choice.ignored)
    rated = [
        name
        for name, order in job.orders.items()
        if any(isinstance(rating, str) for rating in order) or source.is_ordered(name)
    ]
    # Ordered categories keep their order only if they are read as numbers are.
    unordered = (name for name in names.by if not source.is_ordered(name))
    labels = list(dict.fromkeys([names.label, *rated, *unordered]))
    others = (names.label, *names.by, names.sample_weight, names.frequency, *job.orders)
    shares = [0.0]
    notes: tuple[str, ...] = ()
    amounts = filter(None, (*names.scores, names.sample_weight, names.frequency))
    numbers = [name for name in amounts if name not in (names.label, *rated)]
    batches = source.batches(
        numbers=numbers + [name for name in names.by if name not in labels],
        labels=labels,
        progress=shares.append,
        stored=[name for name in names.scores if name not in others],
        batch_rows=job.budget.batch_rows,
    )
    with contextlib.closing(batches):
        for cells in batches:
            if not (choice.regroups or choice.ignored or job.multiclass):
                try:
                    require_two_labels(cells, names.label)
                except InputError as error:  # whose counts are those of this batch
                    rows = f"Among the {counted(cells.n_rows, 'row')} that were read last"
                    raise error.within(rows) from None
            for name, whole in ((names.sample_weight, False), (names.frequency, True)):
                if name is not None:
                    require_amounts(cells, name, whole=whole)
            found = {**cells, **cells.stored}
            columns = {name: found[source.find(name)] for name in names.distinct}
            columns[names.label] = _as_given(cells[names.label], given_labels)
            for name in rated:
                match_order(cells, name, list(map(str, job.orders[name])))
                columns[name] = _as_given(cells[name], job.orders[name])
            notes = cells.notes
            yield Batch(columns, cells.n_rows, None, shares[-1] or None, (), partial(_row, cells))
    nothing = dict.fromkeys(names.distinct, ())
    yield Batch(nothing, 0, share_read=1.0, notes=source.notes + notes)


def _row(cells: Cells, index: int) -> str:
    return cells.numbering.place(cells.row_number(index))


def _as_given(column: Column, given: Iterable[Any]) -> Column:
    """The column with its labels or ratings as the caller wrote them."""
    own = {"False": False, "True": True}
    own |= {match_label(text_of(value), column): value for value in given}
    return column._replace(levels=[own.get(level, level) for level in column.levels or ()])
