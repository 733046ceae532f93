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
from rocline.app.bands import bands_before_reading
from rocline.app.options import NO_COLUMN, Request
from rocline.errors import InputError, option
from rocline.inputs.column import Column
from rocline.inputs.labels import choose_classes
from rocline.inputs.outcomes import LabelChoice, left_out_notes, to_label_choice
from rocline.inputs.typed import typed_orders
from rocline.io.layout import checks, reshaping
from rocline.io.layout.confidence import positive_probability
from rocline.io.layout.points import read_rates
from rocline.io.layout.summaries import describe_columns
from rocline.io.reader import Source, match_label
from rocline.io.source import Cells, ShareReport
from rocline.phrasing import counted, listed

# A gap in one of these columns does not take its row out of every curve.
_OWN_ROWS = (
    "scores",
    "indicators",
    "lower",
    "base",
    "by",
    "fold",
    "calibration_by",
    "covariates",
    "strata",
    "models",
)


@dataclass(frozen=True, eq=False)
class Data:
    """A row per case. A table of grades becomes two rows per grade, with frequencies.

    The labels have two classes, and rows of neither class are gone. Points have a row each.
    """

    request: Request
    columns: Mapping[str, Column]
    labels: Column | None
    pos_label: Any
    frequency: Any
    orders: Mapping[str, list[Any]]
    n_rows: int  # in the file
    notes: tuple[str, ...]
    n_gone: int = 0  # rows of the file that are not in `columns`
    every_repeat: Data | None = None  # of repeated folds, if these rows are the first repeat's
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
                yield gap_note(name, int(absent.sum()), part)

    def options(self, score: str) -> dict[str, Any]:
        """The library options of one score."""
        own = {"direction": self.request.direction_of(score), "order": self.orders.get(score)}
        return self.row_options | own | {"pos_label": self.pos_label}

    def n_left_out(self, *scores: str) -> int:
        """How many of the file's rows are in neither class, or lack a value for these scores."""
        request = self.request
        if request.positives or request.tp or request.positive_scores or request.tpr or request.fnr:
            return self.n_gone
        needed = (name for each, name in request.columns() if each.name not in _OWN_ROWS)
        names = (*needed, *(request.scores if request.complete_cases else scores))
        gaps = [gap for name in names if (gap := self.columns[name].missing()) is not None]
        if not gaps:
            return self.n_gone
        incomplete = np.any(gaps, axis=0)
        # A row that counts for nothing may lack its values, as in the library's notes.
        for name in filter(None, (request.weight, request.frequency)):
            incomplete &= (self.columns[name].values != 0) | ~checks.present(self.columns[name])
        return self.n_gone + int(np.count_nonzero(incomplete))

    def curve(self, score: str) -> Roc:
        """The curve of one score on all of its own rows."""
        if score not in self._curves:
            options: Any = self.options(score) | {"cluster": self.cluster}
            self._curves[score] = roc(self.labels, self.columns[score], **options)
        return self._curves[score]


def gap_note(name: str, n_rows: int, part: str) -> str:
    """The note that a column leaves some rows out of every group or fold."""
    return (
        f"Column {name!r} is empty, NA or n/a in {counted(n_rows, 'row')}. Those are in no {part}, "
        "but count in the overall results. If NA is a name, spell it out."
    )


def read_data(source: Source, request: Request, progress: ShareReport | None = None) -> Data:
    """Read and check the columns. Refusals name the row as the user sees it."""
    if request.tpr or request.fnr:
        return _from_points(source, request)
    ratings, named = rated_scores(source, request), list(request.columns())
    text = ratings + _with_text(source, request.covariates)
    # Ordered categories keep their order only if they are read as numbers are.
    ranked = [*bands_before_reading(source, request), *filter(source.is_ordered, request.by)]
    named = [(each, name) for each, name in named if each.name != "by" or name not in ranked]
    labels = [name for each, name in named if each.holds == "labels"] + text
    numbers = [name for each, name in named if each.holds != "labels" and name not in text]
    numbers += [name for name in ranked if name not in (*numbers, *labels)]
    cells = source.read(numbers=numbers, labels=labels, progress=progress)
    orders = {
        name: checks.match_order(
            cells, name, fitting_orders(cells, name, typed_orders(request.order))[0]
        )
        for name in ratings
    }
    if (stacked := _stacked(cells, request)) is not None:
        columns, column, frequency, n_gone, notes = stacked
        pos_label = (column.levels or ())[0]
        notes = cells.notes + notes
        return Data(
            request, columns, column, pos_label, frequency, orders, cells.n_rows, notes, n_gone
        )

    for declared, name in named:
        if declared.holds in ("weights", "counts"):
            checks.require_amounts(cells, name, whole=declared.holds == "counts")
    for name in request.indicators:
        checks.require_two_labels(cells, name)
    data = _from_cases(cells, request, orders)
    return data if request.repeat is None else _first_repeat(data, request.repeat)


def label_choice(request: Request, column: Column) -> LabelChoice:
    """The typed classes, as a column of labels spells them."""
    positive, negative = (
        [match_label(typed, column) for typed in side] or None
        for side in (request.positive, request.negative)
    )
    return to_label_choice(positive, negative, request.against_rest)


def _from_cases(cells: Cells, request: Request, orders: Mapping[str, list[Any]]) -> Data:
    columns, notes, pos_label, n_gone = dict(cells), cells.notes, None, 0
    labels = None if request.label is None else cells[request.label]
    if request.label is not None and labels is not None and not request.multiclass:
        choice, unwanted = label_choice(request, labels), None
        if choice.regroups:
            labels, unwanted, other_labels, seen = choice.regroup(labels)
            choice.require_seen(seen)
            notes, n_gone = notes + left_out_notes(other_labels), sum(other_labels.values())
        checks.require_two_labels(cells, request.label, labels)
        pos_label = choice.names[0]
        if pos_label is None and choice.negative:
            others = (level for level in labels.levels or () if level != choice.names[1])
            pos_label = next(others, None)
        if request.predicted not in (None, NO_COLUMN):
            (score,), given = request.scores, cells[request.label]
            positive = choose_classes(labels.levels or [None], pos_label).positive
            columns[score] = positive_probability(cells, score, request.predicted, given, positive)
        if unwanted is not None and n_gone:
            rows = np.flatnonzero(~unwanted)
            columns, labels = {n: each.take(rows) for n, each in columns.items()}, labels.take(rows)
    if labels is not None and request.complete_cases:
        needed = (labels, *(columns[name] for name in request.scores))
        labels = labels._replace(absent=~np.all([checks.present(each) for each in needed], axis=0))
    frequency = None if request.frequency is None else columns[request.frequency]
    return Data(request, columns, labels, pos_label, frequency, orders, cells.n_rows, notes, n_gone)


def _first_repeat(data: Data, name: str) -> Data:
    """Each case once, since its other rows would narrow every interval."""
    repeat = data.columns[name]
    if repeat.missing() is not None:
        raise InputError(f"Column {name!r} has empty cells. Give every row its repeat.")
    rows = np.flatnonzero(repeat.values == repeat.values[:1])
    note = "So that each case counts once, only the folds use more than the first repeat."
    return dataclasses.replace(
        data,
        columns={each: column.take(rows) for each, column in data.columns.items()},
        labels=data.labels and data.labels.take(rows),
        frequency=data.frequency and data.frequency.take(rows),
        notes=(*data.notes, note),
        n_gone=data.n_gone + len(repeat.values) - len(rows),
        every_repeat=data,
        _curves={},
    )


def _stacked(cells: Cells, request: Request) -> reshaping.Stacked | None:
    if request.positives is not None:
        other, is_total = str(request.negatives or request.total), request.total is not None
        return reshaping.from_grades(
            cells, request.scores, request.positives, other, is_total=is_total
        )
    if request.tp is not None:
        (name,), counts = request.scores, (request.tp, request.fp, request.fn, request.tn)
        lower = request.direction_of(name) == "lower"
        return reshaping.from_thresholds(cells, name, list(map(str, counts)), lower=lower)
    if request.positive_scores is not None:
        return reshaping.from_class_columns(
            cells, request.positive_scores, str(request.negative_scores)
        )
    return None


def _from_points(source: Source, request: Request) -> Data:
    """The two rates as fractions, with the TPR under the name of any column of miss rates."""
    names = str(request.fpr or request.specificity), str(request.tpr or request.fnr)
    rates = read_rates(source, *names, percent=request.percent, is_miss_rate=request.tpr is None)
    columns = dict(zip(names, (Column(rates.across), Column(rates.tpr)), strict=True))
    skipped = (f"Skipped {counted(rates.n_skipped, 'row')} below the points.",)
    notes = skipped if rates.n_skipped else ()
    return Data(request, columns, None, None, None, {}, rates.n_rows, notes, rates.n_skipped)


def _reading(request: Request) -> Request:
    """The request without the options that only choose the operating point."""
    return dataclasses.replace(request.without_rules(), prevalence=None)


def rated_scores(source: Source, request: Request) -> list[str]:
    """The scores that `request.order` ranks: those that hold text, or else the only one."""
    if not request.order:
        return []
    if len(request.scores) == 1:
        return list(request.scores)
    if not (ratings := _with_text(source, request.scores)):
        raise InputError(f"Every score holds numbers, so {option('order')} has nothing to rank.")
    return ratings


def _with_text(source: Source, names: tuple[str, ...]) -> list[str]:
    """Those of some columns that hold words."""
    text = {c.name for c in describe_columns(source) if c.kind == "text"} if names else ()
    return [name for name in names if name in text]


def fitting_orders(cells: Cells, name: str, orders: list[tuple[str, ...]]) -> list[tuple[str, ...]]:
    """Those of several lists that have all ratings of a score. One list is checked in use."""
    fitting = []
    for order in orders if len(orders) > 1 else ():
        with contextlib.suppress(InputError):
            checks.match_order(cells, name, order)
            fitting.append(order)
    if len(orders) > 1 and not fitting:
        ratings = listed(cells[name].levels or (), 30)
        raise InputError(f"No {option('order')} lists all ratings of {name!r}: {ratings}.")
    return fitting or orders
