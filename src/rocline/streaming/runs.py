"""The scores of one class, in the form that is kept, spilled and shuffled."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rocline.inputs.sample import Sample
from rocline.inputs.scores import Direction
from rocline.ranking.counts import Counts
from rocline.ranking.order import gather, rank_rows
from rocline.ranking.tally import tally, tally_rows
from rocline.ranking.threads import sort_in_place
from rocline.streaming.values import joined, rankable, unranked

# A sorted run repeats no score more often than this, so one common score cannot swell a range.
MOST_REPEATS = 1024


class Run(NamedTuple):
    """Entries that each stand for the cases at one score. The arrays are never written to."""

    scores: NDArray[Any]
    frequency: NDArray[np.int64] | None = None  # None: one case each
    weight: NDArray[np.float64] | None = None  # of an entry's cases together; None: 1 a case
    squares: NDArray[np.float64] | None = None  # None: an entry's cases weigh the same
    unit: float = 1.0  # what `weight` counts in

    @property
    def size(self) -> int:
        return len(self.scores)

    @property
    def columns(self) -> tuple[NDArray[Any] | None, ...]:
        return self.scores, self.frequency, self.weight, self.squares

    @property
    def cases(self) -> int:
        return self.size if self.frequency is None else int(self.frequency.sum())

    def total(self, unit: float) -> Any:
        """The number of cases or, with weights, their weight in multiples of `unit`."""
        return self.cases if self.weight is None else float(self.weight.sum()) * (self.unit / unit)

    def take(self, entries: Any) -> Run:
        """The entries at a slice or at positions."""
        return self.with_columns([None if c is None else c[entries] for c in self.columns])

    def with_columns(self, columns: Sequence[Any]) -> Run:
        return Run._make((*columns, self.unit))

    def each_frequency(self) -> NDArray[np.int64]:
        return np.ones(self.size, np.int64) if self.frequency is None else self.frequency

    def each_weight(self, unit: float) -> NDArray[np.float64]:
        weight = self.each_frequency().astype(np.float64) if self.weight is None else self.weight
        return weight if unit == self.unit else weight * (self.unit / unit)

    def each_square(self, unit: float) -> NDArray[np.float64]:
        if self.squares is not None:
            return self.squares * (self.unit / unit) ** 2
        squares = np.square(self.each_weight(unit))
        return squares if self.frequency is None else squares / self.frequency


def pooled(runs: Sequence[Run], unit: float | None = None) -> Run:
    """One or more runs end to end, with any weights in `unit` or else in the largest one."""
    unit = unit or max(run.unit for run in runs)
    if len(runs) == 1 and runs[0].unit == unit:
        return runs[0]
    frequency = weight = squares = None
    if any(run.frequency is not None for run in runs):
        frequency = np.concatenate([run.each_frequency() for run in runs])
    if any(run.weight is not None for run in runs):
        weight = np.concatenate([run.each_weight(unit) for run in runs])
    if any(run.squares is not None for run in runs):
        squares = np.concatenate([run.each_square(unit) for run in runs])
    return Run(joined([run.scores for run in runs]), frequency, weight, squares, unit)


def collapsed(runs: Sequence[Run]) -> Run:
    """One entry per distinct score, from the lowest."""
    bare = [run for run in runs if is_bare(run)]
    others = [run for run in runs if not is_bare(run)]
    if not others:
        return _without_repeats(_sorted(bare))
    # Bare scores sort several times faster, and mostly shrink before they meet the others.
    return _without_repeats(_sorted([*others, collapsed(bare)] if bare else others))


def in_order(runs: Sequence[Run]) -> Run:
    """The entries from the lowest score, collapsed only where there are many ties."""
    run = _sorted(runs)
    scores = run.scores
    mostly_ties = 4 * np.count_nonzero(scores[1:] != scores[:-1]) < run.size
    if mostly_ties or np.any(scores[MOST_REPEATS:] == scores[:-MOST_REPEATS]):
        return _without_repeats(run)
    return run


def table(
    positives: Sequence[Run],
    negatives: Sequence[Run],
    direction: Direction,
    unit: float | None = None,
) -> Counts:
    """The counts table of both classes' runs, which hold at least one entry between them."""
    run = pooled([*positives, *negatives], unit)
    n_positive_entries = sum(part.size for part in positives)
    positive = np.zeros(run.size, np.bool_)
    positive[:n_positive_entries] = True
    scores = rankable(run.scores, direction)
    if run.weight is None:
        return tally(Sample(positive, scores, frequency=run.frequency))
    counts = tally_rows(Sample(positive, scores, run.weight, None, run.unit), keep_rows=True)
    rows, squares = counts.rows, counts.squares
    if rows is not None and run.frequency is not None:
        each = gather(run.each_square(run.unit), rows.position)
        of_positives = each * rows.positive
        of_pos, of_neg = (
            np.bincount(rows.point, c)[1:] for c in (of_positives, each - of_positives)
        )
        squares = of_pos.astype(np.float64, copy=False), of_neg.astype(np.float64, copy=False)
    n_pos, n_neg = (sum(part.cases for part in side) for side in (positives, negatives))
    return dataclasses.replace(counts, n_pos=n_pos, n_neg=n_neg, squares=squares, rows=None)


def is_bare(run: Run) -> bool:
    """Whether each entry is one case, with a score that NumPy can sort."""
    return run.frequency is None and run.weight is None and run.scores.dtype != object


def _sorted(runs: Sequence[Run]) -> Run:
    if all(map(is_bare, runs)):
        scores = joined([run.scores for run in runs])
        sort_in_place(scores)
        return Run(scores)
    run = pooled(runs)
    ranks = rankable(run.scores, "lower")
    order = rank_rows(ranks)
    amounts = [None if c is None else gather(c, order.rows) for c in run.columns[1:]]
    return run.with_columns([unranked(order.scores, ranks.levels), *amounts])


def _without_repeats(run: Run) -> Run:
    is_new = np.ones(run.size + 1, np.bool_)
    is_new[1:-1] = run.scores[1:] != run.scores[:-1]
    if is_new.all():
        return run
    edges = np.flatnonzero(is_new)
    starts = edges[:-1]
    frequency = np.diff(edges if run.frequency is None else _running(run.frequency)[edges])
    if run.weight is None:
        return Run(run.scores[starts], frequency)
    weight, squares = (np.add.reduceat(c, starts) for c in (run.weight, run.each_square(run.unit)))
    return Run(run.scores[starts], frequency, weight, squares, run.unit)


def _running(frequency: NDArray[np.int64]) -> NDArray[np.int64]:
    return np.cumulative_sum(frequency, include_initial=True)
