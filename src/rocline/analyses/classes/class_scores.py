"""Checked rows with a score for each class, seen as one binary problem per class."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypedDict, TypeVar

import numpy as np
from numpy.typing import NDArray

from rocline.errors import refuse_unknown
from rocline.inputs.column import Column
from rocline.inputs.containers import require_same_row_order
from rocline.inputs.labels import Classes
from rocline.inputs.outcomes import PLAIN_LABELS, LabelChoice
from rocline.inputs.rows import Rows, to_rows
from rocline.inputs.sample import Missing, Sample
from rocline.inputs.scores import Direction, Scores, to_scores
from rocline.ranking.threads import map_threads, thread_count

ResultT = TypeVar("ResultT")

# Fixed, so that sums over batches round alike on any number of threads.
_BATCHES = 8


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
