"""Batches of a table that is read by the same rules as a small file."""

from __future__ import annotations

import contextlib
from collections.abc import Generator, Iterable
from typing import Any

from rocline.inputs.column import Column
from rocline.io.layout.checks import match_order, require_amounts, require_two_labels
from rocline.io.source import Source
from rocline.io.spelling import label_key, text_of
from rocline.streaming.stream import Batch, Job


class TextReader:
    """Reads any number of tables, and spells a label or rating alike in all of them."""

    def __init__(self, job: Job) -> None:
        self._job = job
        choice = job.rules.choice
        self._labels = _Spellings((*choice.positive, *choice.negative, *choice.ignored))
        self._ratings = _Spellings(job.rules.order or ())

    def batches(self, source: Source) -> Generator[Batch, None, None]:
        """The job's columns, then an empty batch with the reader's notes."""
        names, order = self._job.names, self._job.rules.order or ()
        choice = self._job.rules.choice
        has_text_ratings = any(isinstance(rating, str) for rating in order)
        labels = [names.label, names.score] if has_text_ratings else [names.label]
        numbers = [name for name in names.distinct if name not in labels]
        shares = [0.0]
        notes: tuple[str, ...] = ()
        batches = source.batches(numbers=numbers, labels=labels, progress=shares.append)
        with contextlib.closing(batches):
            for cells in batches:
                if not (choice.regroups or choice.ignored):
                    require_two_labels(cells, names.label)
                for name, whole in ((names.sample_weight, False), (names.frequency, True)):
                    if name is not None:
                        require_amounts(cells, name, whole=whole)
                columns = {name: cells[name] for name in names.distinct}
                columns[names.label] = self._labels.of(cells[names.label])
                if has_text_ratings:
                    match_order(cells, names.score, list(map(str, order)))
                    columns[names.score] = self._ratings.of(cells[names.score])
                notes = cells.notes
                yield Batch(columns, cells.n_rows, share_read=shares[-1])
        nothing = dict.fromkeys(names.distinct, ())
        yield Batch(nothing, 0, share_read=1.0, notes=source.notes + notes)


class _Spellings:
    """Each value as the caller wrote it, or else as the first table did."""

    def __init__(self, given: Iterable[Any]) -> None:
        self._first = {label_key(text_of(value)): value for value in given}

    def of(self, column: Column) -> Column:
        levels = column.levels or ()
        return column._replace(
            levels=[self._first.setdefault(label_key(text_of(level)), level) for level in levels]
        )
