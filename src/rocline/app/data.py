"""Read the columns of a request, in the form that the library takes."""

from __future__ import annotations

import contextlib
import dataclasses
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from rocline.analyses.curve.build import roc
from rocline.analyses.curve.roc import Roc
from rocline.app.options import Request
from rocline.errors import InputError, option
from rocline.inputs.column import Column
from rocline.inputs.rows import dropped_notes
from rocline.inputs.typed import typed_orders
from rocline.io.layout import checks
from rocline.io.layout.choice import describe_columns
from rocline.io.reader import Source, match_label
from rocline.io.source import Cells, Progress
from rocline.phrasing import counted, listed

# A gap in one of these columns does not take its row out of every curve.
_OWN_ROWS = ("scores", "lower", "base", "by", "fold", "calibration_by")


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
    _curves: dict[str, Roc] = field(default_factory=dict)

    @property
    def row_options(self) -> dict[str, Any]:
        """The library options that hold for every score."""
        weight = None if self.request.weight is None else self.columns[self.request.weight]
        return {"sample_weight": weight, "frequency": self.frequency, "missing": "drop"}

    @property
    def cluster(self) -> Column | None:
        return None if self.request.cluster is None else self.columns[self.request.cluster]

    def serves(self, request: Request) -> bool:
        """Whether another request on the same table would read just these rows and curves."""
        return _reading(request) == _reading(self.request)

    def gap_notes(self, names: Iterable[str], part: str) -> Iterator[str]:
        """A note for each of these columns that leaves rows out of every group or fold."""
        for name in names:
            if (absent := self.columns[name].missing()) is not None:
                yield (
                    f"Column {name!r} is empty, NA or n/a in {counted(absent.sum(), 'row')}. Those "
                    f"are in no {part}, but count in the overall results. If NA is a name, spell "
                    "it out."
                )

    def options(self, score: str) -> dict[str, Any]:
        """The library options of one score."""
        own = {"direction": self.request.direction_of(score), "order": self.orders.get(score)}
        return self.row_options | own | {"pos_label": self.pos_label}

    def n_left_out(self, *scores: str) -> int:
        """How many of the file's rows lack a value that these scores need."""
        request = self.request
        if request.positives is not None:
            return self.n_rows - len(self.frequency) // 2
        needed = (name for each, name in request.columns() if each.name not in _OWN_ROWS)
        names = (*needed, *(request.scores if request.complete_cases else scores))
        gaps = [gap for name in names if (gap := self.columns[name].missing()) is not None]
        return int(np.count_nonzero(np.any(gaps, axis=0))) if gaps else 0

    def curve(self, score: str) -> Roc:
        """The curve of one score on all of its own rows."""
        if score not in self._curves:
            options: Any = self.options(score) | {"cluster": self.cluster}
            self._curves[score] = roc(self.labels, self.columns[score], **options)
        return self._curves[score]


def read_data(source: Source, request: Request, progress: Progress | None = None) -> Data:
    """Read and check the columns. Refusals name the row as the user sees it."""
    ratings, named = rated_scores(source, request), list(request.columns())
    labels = [name for each, name in named if each.holds == "labels"] + ratings
    numbers = [name for each, name in named if each.holds != "labels" and name not in ratings]
    cells = source.read(numbers=numbers, labels=labels, progress=progress)
    orders = {name: _scale_of(cells, name, request.order) for name in ratings}
    if request.positives is not None:
        return _from_grades(cells, request, orders)

    for declared, name in named:
        if declared.holds in ("weights", "counts"):
            checks.require_amounts(cells, name, whole=declared.holds == "counts")
    for name in filter(None, (*request.indicators, None if request.multiclass else request.label)):
        checks.require_two_labels(cells, name)
    column = None if request.label is None else cells[request.label]
    if column is not None and request.complete_cases:
        gaps = [gap for name in request.scores if (gap := cells[name].missing()) is not None]
        gaps += [gap for gap in [column.missing()] if gap is not None]
        column = column._replace(absent=np.any(gaps, axis=0)) if gaps else column
    pos_label = None
    if column is not None and request.positive is not None:
        pos_label = match_label(request.positive, column)
    frequency = None if request.frequency is None else cells[request.frequency]
    return Data(request, cells, column, pos_label, frequency, orders, cells.n_rows, cells.notes)


def _reading(request: Request) -> Request:
    """The request without the options that only choose the operating point."""
    rules = {each.name: each.default for each in request.options().values() if each.per_score}
    return dataclasses.replace(request, **rules, prevalence=None, own=())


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


def _scale_of(cells: Cells, name: str, typed: tuple[str, ...]) -> list[Any]:
    """The ratings of a score: from the one of several lists that has them all, if there is one."""
    orders = typed_orders(typed)
    if len(orders) == 1:
        return checks.match_order(cells, name, orders[0])
    for order in orders:
        with contextlib.suppress(InputError):
            return checks.match_order(cells, name, order)
    ratings = listed(cells[name].levels or (), 30)
    raise InputError(f"No {option('order')} lists all ratings of {name!r}: {ratings}.")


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
