"""Read the columns of a request, in the form that the library takes."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from rocline.analyses.curve.build import roc
from rocline.analyses.curve.roc import Roc
from rocline.app.columns import Settled
from rocline.app.request import Request
from rocline.errors import InputError, option
from rocline.inputs.column import Column
from rocline.inputs.rows import dropped_notes
from rocline.io.cells import Cells
from rocline.io.layout import checks
from rocline.io.layout.choice import describe_columns
from rocline.io.reader import Source, match_label
from rocline.io.source import Progress
from rocline.phrasing import listed


@dataclass(frozen=True, eq=False)
class Data:
    """A row per case. A table of grades becomes two rows per grade, with frequencies."""

    request: Request
    columns: Mapping[str, Column]
    labels: Column | None
    pos_label: Any
    frequency: Any
    orders: Mapping[str, list[Any]]
    n_rows: int  # in the file
    notes: tuple[str, ...]

    @property
    def row_options(self) -> dict[str, Any]:
        """The library options that hold for every score."""
        weight = None if self.request.weight is None else self.columns[self.request.weight]
        return {"sample_weight": weight, "frequency": self.frequency, "missing": "drop"}

    @property
    def cluster(self) -> Column | None:
        return None if self.request.cluster is None else self.columns[self.request.cluster]

    @cached_property
    def groups(self) -> tuple[dict[str, Column], tuple[str, ...]]:
        """The columns to group by, with any dates joined into periods; and notes on those."""
        by = {name: self.columns[name] for name in self.request.by}
        if self.request.period is None:
            return by, ()
        from rocline.inputs.dates import in_periods

        return in_periods(by, self.request.period)

    def options(self, score: str) -> dict[str, Any]:
        """The library options of one score."""
        own = {"direction": self.request.direction_of(score), "order": self.orders.get(score)}
        return self.row_options | own | {"pos_label": self.pos_label}

    def n_left_out(self, *scores: str) -> int:
        """How many of the file's rows lack a value that these scores need."""
        request = self.request
        if request.positives is not None:
            return self.n_rows - len(self.frequency) // 2
        parts = (request.label, request.weight, request.frequency, request.cluster)
        names = (*filter(None, parts), *request.indicators, *scores)
        gaps = [gap for name in names if (gap := self.columns[name].missing()) is not None]
        return int(np.count_nonzero(np.any(gaps, axis=0))) if gaps else 0

    def curve(self, score: str) -> Roc:
        with self.naming(score):
            return roc(
                self.labels, self.columns[score], cluster=self.cluster, **self.options(score)
            )

    @contextlib.contextmanager
    def naming(self, score: str) -> Iterator[None]:
        """Say which score an error concerns, where there are several."""
        try:
            yield
        except InputError as error:
            several = len(self.request.scores) > 1
            raise (error.within(f"With score {score!r}") if several else error) from None


def read_data(source: Source, settled: Settled, progress: Progress | None = None) -> Data:
    """Read and check the columns. Refusals name the row as the user sees it."""
    request = settled.request
    ratings = rated_scores(source, request)
    amounts = (
        request.weight,
        request.frequency,
        request.positives,
        request.negatives,
        request.total,
    )
    numbers = [*(name for name in request.scores if name not in ratings), *filter(None, amounts)]
    named = (request.label, request.cluster, request.fold)
    labels = [*filter(None, named), *request.by, *request.indicators, *ratings]
    cells = source.read(numbers=numbers, labels=labels, progress=progress)
    orders = {name: _scale_of(cells, name, request.order) for name in ratings}
    if settled.shape == "grades":
        return _from_grades(cells, request, orders)

    for name, whole in ((request.weight, False), (request.frequency, True)):
        if name is not None:
            checks.require_amounts(cells, name, whole=whole)
    for name in request.indicators if settled.shape != "cases" else filter(None, named[:1]):
        checks.require_two_labels(cells, name)
    column = None if request.label is None else cells[request.label]
    pos_label = None
    if column is not None and request.positive is not None:
        pos_label = match_label(request.positive, column)
    frequency = None if request.frequency is None else cells[request.frequency]
    return Data(request, cells, column, pos_label, frequency, orders, cells.n_rows, cells.notes)


def rated_scores(source: Source, request: Request) -> list[str]:
    """The scores that `request.order` ranks: those that hold text, or else the only one."""
    if not request.order:
        return []
    if len(request.scores) == 1:
        return list(request.scores)
    text = {column.name for column in describe_columns(source) if column.kind == "text"}
    if not (ratings := [name for name in request.scores if name in text]):
        raise InputError(f"Every score holds numbers, so {option('order')} has nothing to rank.")
    return ratings


def _scale_of(cells: Cells, name: str, order: tuple[str, ...]) -> list[Any]:
    """The ratings of a score: from the one of several lists that has them all, if there is one."""
    for listing in order:
        if "," in listing:
            with contextlib.suppress(InputError):
                return checks.match_order(cells, name, [r.strip() for r in listing.split(",")])
    if all("," in listing for listing in order):
        with contextlib.suppress(InputError):
            return checks.match_order(cells, name, order)  # ratings that hold commas themselves
        ratings = listed(cells[name].levels or (), 30)
        raise InputError(f"No {option('order')} lists all ratings of {name!r}: {ratings}.")
    return checks.match_order(cells, name, order)


def _from_grades(cells: Cells, request: Request, orders: Mapping[str, list[Any]]) -> Data:
    positives, other = request.positives, request.negatives or request.total
    assert positives is not None
    assert other is not None
    for name in request.scores:
        checks.require_grades(cells, name, positives, other)
    complete = np.ones(cells.n_rows, np.bool_)
    for name in (*request.scores, positives, other):
        if (absent := cells[name].missing()) is not None:
            complete &= ~absent
    rows = np.flatnonzero(complete)
    counts = [cells[name].values[rows] for name in (positives, other)]
    if request.total is not None:
        if (short := counts[1] < counts[0]).any():
            place = cells.place(int(rows[short.argmax()]), other)
            raise InputError(f"{place} is a total, but is less than {positives!r}. Correct it.")
        counts[1], other = counts[1] - counts[0], f"{other} less {positives}"
    for name, count in zip((positives, other), counts, strict=True):
        if not count.any():
            raise InputError(f"{name!r} counts no cases. A curve needs both classes.")
    columns = {name: column.take(np.tile(rows, 2)) for name, column in cells.items()}
    labels = Column(np.repeat([0, 1], len(rows)), None, [positives, other])
    notes = cells.notes + dropped_notes(cells.n_rows - len(rows))
    frequency = np.concatenate(counts)
    return Data(request, columns, labels, positives, frequency, orders, cells.n_rows, notes)
