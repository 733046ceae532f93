"""Checked rows with a score for each class, seen as one binary problem per class."""

from __future__ import annotations

import copy
import dataclasses
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypedDict, TypeVar

import numpy as np
from numpy.typing import NDArray

from rocline.errors import InputError, option, refuse_unknown
from rocline.inputs.column import Column
from rocline.inputs.containers import require_same_row_order, to_column
from rocline.inputs.groups import distinct
from rocline.inputs.labels import Classes, split_classes
from rocline.inputs.matching import are_positions, column_labels, telling_parts, to_labels
from rocline.inputs.matrix import Matrix, members, named_columns, to_grid, to_matrix
from rocline.inputs.outcomes import PLAIN_LABELS, LabelChoice
from rocline.inputs.rows import Rows, to_rows
from rocline.inputs.sample import Missing, Sample
from rocline.inputs.scores import Direction, Scores, to_scores
from rocline.phrasing import listed
from rocline.ranking.threads import map_threads, thread_count

ResultT = TypeVar("ResultT")

# Fixed, so that sums over batches round alike on any number of threads.
_BATCHES = 8
_ROWS_LOOKED_AT = 1000


class RowOptions(TypedDict, total=False):
    """The options that apply to a matrix of scores."""

    direction: Direction
    sample_weight: Any
    frequency: Any
    missing: Missing


@dataclass(frozen=True, eq=False)
class ClassScores:
    """The checked input of a multiclass or multilabel analysis: a binary problem per class.

    It owns its arrays, so that metrics worked out later are those of the data as given.
    """

    labels: tuple[Any, ...]
    scores: NDArray[Any]  # classes x rows
    truth: NDArray[Any]  # each row's class, or for several labels a row, flags like `scores`
    direction: Direction = "higher"
    weight: NDArray[np.float64] | None = None
    frequency: NDArray[np.int64] | None = None
    weight_unit: float = 1.0
    notes: tuple[str, ...] = ()
    known: NDArray[np.bool_] | None = None  # flags like `scores`, if labels have gaps

    @property
    def amounts(self) -> NDArray[Any] | None:
        """How much each row counts; None if each counts once."""
        if self.weight is None or self.frequency is None:
            return self.frequency if self.weight is None else self.weight
        return self.weight * self.frequency

    def own_rows(self, classes: int | slice) -> slice | NDArray[np.intp]:
        """The rows that count for a class or, end to end, for several."""
        return slice(None) if self.known is None else np.flatnonzero(self.known[classes])

    def positive(self, classes: slice) -> NDArray[np.bool_]:
        """Flags of the rows that are in each of some classes."""
        if self.truth.ndim == 2:
            return self.truth[classes]
        places = np.arange(len(self.labels), dtype=self.truth.dtype)[classes]
        return np.asarray(places[:, None] == self.truth)

    def sample(self, place: int) -> Sample:
        """One class against the rest."""
        sample = self.stacked(slice(place, place + 1))
        return sample._replace(classes=Classes(self.labels[place], "the rest"))

    def stacked(self, classes: slice = slice(None)) -> Sample:
        """The problems of some classes, one after the other, as a single problem."""
        scores, rows = self.scores[classes], self.own_rows(classes)

        def repeated(column: NDArray[Any] | None) -> NDArray[Any] | None:
            if column is None:
                return None
            return (column if len(scores) == 1 else np.tile(column, len(scores)))[rows]

        return Sample(
            self.positive(classes).ravel()[rows],
            Scores(scores.ravel()[rows], None, self.direction),
            repeated(self.weight),
            repeated(self.frequency),
            self.weight_unit,
        )

    def totals(self, values: NDArray[Any] | None) -> NDArray[Any]:
        """Each class's sum of a value per row, or its number of rows."""
        if self.truth.ndim == 1:
            return np.bincount(self.truth, values, len(self.labels))
        return _flagged_totals(self.truth, values)

    def known_totals(self, values: NDArray[Any] | None) -> Any:
        """As `totals`, over each class's positives and negatives together."""
        if self.known is not None:
            return _flagged_totals(self.known, values)
        return self.scores.shape[1] if values is None else values.sum()

    def map_batches(self, work: Callable[[range], ResultT]) -> list[ResultT]:
        """`work` on batches of classes, side by side unless each class fills the threads alone."""
        count, rows = self.scores.shape
        parts = min(count, _BATCHES)
        batches = [range(count * at // parts, count * (at + 1) // parts) for at in range(parts)]
        busy = thread_count(rows) > 1 or rows < 10_000  # small arrays only fight over the GIL
        return map_threads(work, batches, 1 if busy else thread_count(self.scores.size))

    def map_classes(self, work: Callable[[int], ResultT]) -> list[ResultT]:
        """`work` on the place of each class."""
        batches = self.map_batches(lambda places: [work(place) for place in places])
        return [result for batch in batches for result in batch]


def _flagged_totals(flags: NDArray[np.bool_], values: NDArray[Any] | None) -> NDArray[Any]:
    if values is None:
        return np.array(list(map(np.count_nonzero, flags)))
    return np.einsum("cr,r->c", flags, values)  # type: ignore[no-any-return]


def multiclass_scores(
    y_true: Any, y_scores: Any, labels: Any, skip_empty: bool, options: RowOptions
) -> ClassScores:
    """Check a label per row and a score per class."""
    shape: Sequence[int] = getattr(y_true, "shape", ())
    if len(shape) == 2 and shape[1] > 1:
        raise InputError(
            f"y_true has shape {shape}. Pass one label per row, such as y_true.argmax(axis=1), or "
            "use rocline.multilabel for an indicator matrix."
        )
    require_aligned({"y_true": y_true} | members(y_scores, "y_scores"), options)
    matrix = to_matrix(y_scores, "y_scores")
    scores = _number_columns(matrix)
    gaps = matrix.gaps(scores)
    rows = _rows_with_scores(
        {"y_true": y_true}, scores, None if gaps is None else gaps.any(axis=0), options
    )
    scores = _kept(scores, rows)
    codes, found = distinct(rows.columns["y_true"], as_numbers=False)
    seen = _plain_order(found.tolist())
    columns, notes = column_labels(seen, matrix.names, labels, len(scores))
    if len(seen) < 2:
        raise InputError(f"There is only one class: every label is {seen[0]!r}. It takes two.")
    present = set(seen)
    used = np.array([label in present for label in columns])
    notes += _logit_notes(scores)
    notes += _skipped_notes(columns, used, "no rows", skip_empty)
    kept = [label for label in columns if label in present]
    place_of = {label: place for place, label in enumerate(kept)}
    places = np.array([place_of[label] for label in found.tolist()], np.min_scalar_type(len(kept)))
    return _class_scores(
        kept, scores if used.all() else scores[used], places[codes], rows, notes, options
    )


def multilabel_scores(
    y_true: Any, y_scores: Any, labels: Any, pos_label: Any, skip_empty: bool, options: RowOptions
) -> ClassScores:
    """Check an indicator and a score per row and label."""
    if isinstance(y_scores, list) and y_scores and getattr(y_scores[0], "shape", ())[1:] == (2,):
        y_scores = np.column_stack([each[:, 1] for each in y_scores])  # a multi-output classifier's
    require_aligned(members(y_true, "y_true") | members(y_scores, "y_scores"), options)
    matrix = to_matrix(y_scores, "y_scores")
    given = named_columns(y_true, "y_true")
    names = None if given is None else list(given)
    if given is None:
        grid = Matrix(to_grid(y_true, "y_true"))
        given = dict(enumerate(y_true.T if np.ma.is_masked(y_true) else grid.columns()))
    if len(given) != matrix.values.shape[1]:
        raise InputError(
            f"y_true has {len(given):,} columns but y_scores has {matrix.values.shape[1]:,}. "
            "Pass one of each for every label."
        )
    titled = {title: to_column(data, title) for title, data in members(given, "y_true").items()}
    scores = _number_columns(matrix)
    gaps = matrix.gaps(scores)
    if (order := _partners(names, matrix.names)) is not None:
        scores, gaps = scores[order], None if gaps is None else gaps[order]
    rows, truth, known = _label_cells(titled, scores, gaps, pos_label, options)
    scores = _kept(scores, rows)
    columns = _label_names(list(names or matrix.names or given), labels, names or matrix.names)
    used = np.asarray(truth.any(axis=1) & (~truth if known is None else known & ~truth).any(axis=1))
    if not used.any():
        raise InputError("No label has both positive and negative rows, so there is no curve.")
    notes = _skipped_notes(columns, used, "no positive rows or no negative rows", skip_empty)
    if not used.all():
        scores, truth, known = scores[used], truth[used], None if known is None else known[used]
    if known is not None and (n_gaps := known.size - np.count_nonzero(known)):
        notes += (
            f"Each label keeps its own rows: {n_gaps:,} of {known.size:,} cells lack a label or "
            "a score, and are left out.",
        )
    kept = [label for label, keep in zip(columns, used, strict=True) if keep]
    return dataclasses.replace(
        _class_scores(kept, scores, truth, rows, notes, options), known=known
    )


def require_aligned(inputs: dict[str, Any], options: RowOptions) -> None:
    """Refuse unknown options, and pandas inputs whose rows are in different orders."""
    refuse_unknown(options, RowOptions.__optional_keys__)
    require_same_row_order(inputs | dict(options))


def checked_rows(
    inputs: dict[str, Any], options: RowOptions, choice: LabelChoice = PLAIN_LABELS
) -> Rows:
    """The rows that count."""
    return to_rows(
        inputs,
        sample_weight=options.get("sample_weight"),
        frequency=options.get("frequency"),
        missing=options.get("missing", "raise"),
        choice=choice,
    )


def checked_direction(options: RowOptions) -> Direction:
    """The direction, if it is one of the two."""
    return to_scores(Column(np.empty(0)), "y_scores", options.get("direction", "higher")).direction


def _number_columns(matrix: Matrix) -> NDArray[Any]:
    if matrix.ranked:
        raise InputError("y_scores holds ratings or exact decimals. Convert them to floats.")
    return matrix.columns()


def _rows_with_scores(
    truth: dict[str, Any], scores: NDArray[Any], incomplete: Any, options: RowOptions
) -> Rows:
    marker = Column(np.zeros(scores.shape[1], np.bool_), incomplete)
    rows = checked_rows(truth | {"y_scores": marker}, options)
    if not len(rows.columns["y_scores"].values):
        raise InputError(" ".join(("There are no rows to analyse.", *rows.notes)))
    return rows


def _kept(cells: NDArray[Any], rows: Rows) -> NDArray[Any]:
    return cells if rows.kept is None else cells.compress(rows.kept, axis=1)


def _label_cells(
    indicators: dict[str, Column],
    scores: NDArray[Any],
    gaps: NDArray[np.bool_] | None,
    pos_label: Any,
    options: RowOptions,
) -> tuple[Rows, NDArray[np.bool_], NDArray[np.bool_] | None]:
    """The rows that count, their positive cells and, if there are gaps, their complete cells."""
    known = np.ones(scores.shape, np.bool_) if gaps is None else ~gaps
    if options.get("missing") == "drop":
        blanks = {
            title: Column(np.zeros(len(c.values), np.bool_)) for title, c in indicators.items()
        }
        to_rows(blanks | {"y_scores": known[0]})  # of one length
        for complete, column in zip(known, indicators.values(), strict=True):
            if (absent := column.missing()) is not None:
                complete &= ~absent
        rows = _rows_with_scores({}, scores, ~known.any(axis=0), options)
    else:
        rows = _rows_with_scores(indicators, scores, ~known.all(axis=0), options)
    if rows.kept is not None:
        known &= rows.kept
    truth = np.zeros(scores.shape, np.bool_)
    for place, (title, column) in enumerate(indicators.items()):
        own: Any = slice(None) if known[place].all() else np.flatnonzero(known[place])
        try:
            if known[place].any():
                truth[place, own] = split_classes(column.take(own), pos_label)[0]
        except InputError as error:
            raise error.within(title) from None
    known = _kept(known, rows)
    return rows, _kept(truth, rows), None if known.all() else known


def _class_scores(
    labels: list[Any],
    scores: NDArray[Any],
    truth: NDArray[Any],
    rows: Rows,
    notes: tuple[str, ...],
    options: RowOptions,
) -> ClassScores:
    return ClassScores(
        tuple(labels),
        scores,
        truth,
        checked_direction(options),
        copy.copy(rows.weight),
        copy.copy(rows.frequency),
        rows.weight_unit,
        rows.notes + notes,
    )


def _plain_order(labels: list[Any]) -> list[Any]:
    """As classifiers order their columns, whatever order a categorical type gives the labels."""
    try:
        return sorted(labels)
    except TypeError:
        return labels


def _label_names(own: list[Any], labels: Any, names: Sequence[Any] | None) -> list[Any]:
    """`labels` names the columns in order, but never takes one column's name for another."""
    wanted = to_labels(own if labels is None else labels, len(own))
    moved = any(label != name and label in own for label, name in zip(wanted, own, strict=True))
    if moved and names is not None and not are_positions(names):
        raise InputError(
            f"The columns are named {listed(own)}, but {option('labels')} gives {listed(wanted)}. "
            "Leave it out, or pass arrays without names."
        )
    return wanted


def _partners(names: Sequence[Any] | None, scores: Sequence[Any] | None) -> list[int] | None:
    """The score column of each indicator, if their names tell; None to pair them by position."""
    if names is None or scores is None:
        return None
    place_of = {stem: place for place, stem in enumerate(telling_parts(scores))}
    stems = telling_parts(names)
    if sorted(stems) == sorted(place_of):
        return [place_of[stem] for stem in stems]
    if set(names) & set(scores) and not are_positions(scores):
        raise InputError(
            f"y_true has the columns {listed(names)} but y_scores has {listed(scores)}. "
            "Give both the same names, or pass arrays to pair the columns by position."
        )
    return None


def _skipped_notes(
    labels: Sequence[Any], used: NDArray[np.bool_], fault: str, skip_empty: bool
) -> tuple[str, ...]:
    empty = [labels[place] for place in np.flatnonzero(~used).tolist()]
    if not empty:
        return ()
    one = len(empty) == 1
    fact = f"{'Class' if one else 'Classes'} {listed(empty)} {'has' if one else 'have'} {fault}"
    if not skip_empty:
        raise InputError(
            f"{fact}, so no curve. Skip {'it' if one else 'them'} with "
            f"{option('skip_empty', 'True')}."
        )
    return (f"{fact}, and {'is' if one else 'are'} left out of every metric.",)


def _logit_notes(scores: NDArray[Any]) -> tuple[str, ...]:
    some = scores[:, :_ROWS_LOOKED_AT]
    if some.min() >= 0 or some.max() <= 0:  # probabilities, votes or log-probabilities
        return ()
    return (
        "The scores are not probabilities. Each column is ranked as given: a softmax would "
        "reorder the rows, and so change the AUCs.",
    )
