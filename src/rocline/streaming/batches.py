"""A table's columns as batches of a bounded size, read by the same rules as a small file."""

from __future__ import annotations

import contextlib
from collections.abc import Generator, Iterable
from functools import partial
from typing import Any

from rocline.inputs.column import Column
from rocline.io.labels import match_label
from rocline.io.layout.checks import match_order, require_amounts, require_two_labels
from rocline.io.source import Cells, Source
from rocline.io.spelling import text_of
from rocline.streaming.stream import Batch, Job


def read_batches(source: Source, job: Job) -> Generator[Batch, None, None]:
    """The job's columns, then an empty batch with the reader's notes."""
    names, choice, order = job.names, job.rules.choice, job.rules.order or ()
    given_labels = (*choice.positive, *choice.negative, *choice.ignored)
    has_text_ratings = any(isinstance(rating, str) for rating in order)
    is_rated = has_text_ratings or (bool(order) and source.is_ordered(names.score))
    labels = [names.label, names.score] if is_rated else [names.label]
    shares = [0.0]
    notes: tuple[str, ...] = ()
    batches = source.batches(
        numbers=[name for name in names.distinct if name not in labels],
        labels=labels,
        progress=shares.append,
        stored=[] if order or names.count(names.score) > 1 else [names.score],
        batch_rows=job.budget.batch_rows,
    )
    with contextlib.closing(batches):
        for cells in batches:
            if not (choice.regroups or choice.ignored):
                require_two_labels(cells, names.label)
            for name, whole in ((names.sample_weight, False), (names.frequency, True)):
                if name is not None:
                    require_amounts(cells, name, whole=whole)
            found = {**cells, **cells.stored}
            columns = {name: found[source.find(name)] for name in names.distinct}
            columns[names.label] = _as_given(cells[names.label], given_labels)
            if is_rated:
                match_order(cells, names.score, list(map(str, order)))
                columns[names.score] = _as_given(cells[names.score], order)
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
