"""Check a stream of batches and gather its rows into runs of a bounded size."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from rocline.errors import InputError, option
from rocline.inputs.containers import is_instance
from rocline.inputs.rows import to_rows
from rocline.phrasing import counted, listed
from rocline.streaming.budget import Budget
from rocline.streaming.ledger import Ledger, Rules, split
from rocline.streaming.runs import Run
from rocline.streaming.stored_types import as_integers
from rocline.streaming.values import Scale


class Names(NamedTuple):
    """The columns to read."""

    label: str
    score: str
    sample_weight: str | None
    frequency: str | None

    @property
    def distinct(self) -> list[str]:
        return list(dict.fromkeys(name for name in self if name is not None))

    def require_among(self, columns: Sequence[str]) -> None:
        for name in self.distinct:
            if name not in columns:
                raise InputError(
                    f"There is no column {name!r}. The columns are {listed(columns, 30)}."
                )
            if columns.count(name) > 1:
                raise InputError(f"Several columns are named {name!r}. Rename the others.")


class Job(NamedTuple):
    """What to read, by which rules, and how much of it at once."""

    names: Names
    rules: Rules
    budget: Budget


class Batch(NamedTuple):
    """Consecutive rows of a source."""

    columns: Mapping[str, Any]
    size: int
    place: str | None = None  # the file or partition, whose rows are counted from 0
    share_read: float | None = None  # of the whole source, once this batch is in
    notes: tuple[str, ...] = ()
    locate: Callable[[int], str] | None = None  # says where a row of the batch is, in words


class Stream:
    """One pass over batches. Its `ledger` is complete once `groups` is exhausted."""

    def __init__(self, job: Job) -> None:
        self.ledger = Ledger()
        self._job = job

    def groups(self, batches: Iterable[Batch]) -> Iterator[dict[Any, list[Run]]]:
        """Unsorted runs by label, of about a run's rows in all."""
        group: dict[Any, list[Run]] = {}
        held, place, first_row = 0, None, 0
        for batch in batches:
            if batch.place != place:
                place, first_row = batch.place, 0
            try:
                runs = self._take(batch, first_row)
            except InputError as error:
                raise (error if place is None else error.within(place)) from None
            first_row += batch.size
            if self.ledger.n_dropped and self._job.rules.missing == "raise":
                continue  # read on only to count the missing values
            types = {run.scores.dtype for run in (*runs.values(), *(g[0] for g in group.values()))}
            if len(types) > 1:  # together they might fit no type that can be stored
                yield group
                group, held = {}, 0
            for label, run in runs.items():
                group.setdefault(label, []).append(run)
                held += run.size
            if held >= self._job.budget.run_rows:
                yield group
                group, held = {}, 0
        if group:
            yield group

    def _take(self, batch: Batch, first_row: int) -> dict[Any, Run]:
        (names, rules, _), columns = self._job, batch.columns
        score_name, scores, stored_type = f"The column {names.score!r}", columns[names.score], None
        if rules.order is None and is_instance(scores, "pyarrow", "Array"):
            scores, stored_type = as_integers(scores, score_name)
        rows = to_rows(
            {f"The label column {names.label!r}": columns[names.label], score_name: scores},
            sample_weight=None if names.sample_weight is None else columns[names.sample_weight],
            frequency=None if names.frequency is None else columns[names.frequency],
            missing="drop",
            first_row=first_row,
            choice=rules.choice,
        )
        runs, ledger = split(rows, rules)
        if any(run.scores.dtype == object for run in runs.values()):
            raise InputError(f"{score_name} fits no 64-bit number type. Cast it to one.")
        if runs and stored_type is not None:
            scale = Scale(f"of type {stored_type}", arrow_type=stored_type)
            ledger = dataclasses.replace(ledger, scale=scale)
        if rows.first_missing:
            name, row = rows.first_missing
            where = f" of {batch.place}" if batch.place else ""
            at = f"row {row}{where} (counting from 0)"
            at = batch.locate(row - first_row) if batch.locate else at
            first = f"{name.replace('The', 'the', 1)}, at {at}"
            ledger = dataclasses.replace(ledger, first_missing=first)
        if batch.notes:
            ledger = dataclasses.replace(ledger, reader_notes=batch.notes)
        self.ledger = self.ledger.plus(ledger, rules.choice)
        return runs


def require_complete(ledger: Ledger, rules: Rules) -> None:
    """Refuse a source with missing values, unless they may be dropped."""
    if ledger.n_dropped and rules.missing == "raise":
        raise InputError(
            f"There is a missing value (NaN or null) in {counted(ledger.n_dropped, 'row')}. The "
            f"first is in {ledger.first_missing}. Fill them in, or leave those rows out with "
            f"{option('missing', repr('drop'))}."
        )
