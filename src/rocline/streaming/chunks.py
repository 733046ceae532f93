"""Checked rows in chunks of a bounded size, and the account of all rows that were read."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rocline.errors import InputError, option
from rocline.inputs.column import Column
from rocline.inputs.labels import choose_classes
from rocline.phrasing import counted, listed
from rocline.ranking.segments import picked_from
from rocline.streaming.job import Job
from rocline.streaming.ledger import Ledger


class Chunk(NamedTuple):
    """Checked rows in the order of the source. A row may lack its group or some of its scores."""

    label: Column  # codes into the labels
    scores: Mapping[str, Column]  # values that mean the same in every chunk
    group: Column | None  # codes into the keys, which are tuples if there are several columns
    weight: NDArray[np.float64] | None
    frequency: NDArray[np.int64] | None
    unit: float  # what `weight` counts in

    @property
    def size(self) -> int:
        return len(self.label.values)

    def take(self, rows: Any) -> Chunk:
        """The rows at a slice or at positions."""
        return Chunk(
            self.label.take(rows),
            {name: column.take(rows) for name, column in self.scores.items()},
            self.group and self.group.take(rows),
            picked_from(self.weight, rows),
            picked_from(self.frequency, rows),
            self.unit,
        )

    def having(self, scores: Sequence[str], *, group: bool = False) -> Chunk:
        """Only those scores, in the rows that have them all and, if `group`, have a group."""
        chunk = self._replace(
            scores={name: self.scores[name] for name in scores}, group=self.group if group else None
        )
        columns = filter(None, (*chunk.scores.values(), chunk.group))
        gaps = [column.absent for column in columns if column.absent is not None]
        return chunk.take(np.flatnonzero(~np.logical_or.reduce(gaps))) if gaps else chunk

    def labelled(self, label: Any) -> NDArray[np.bool_]:
        """Which rows have a label."""
        labels = list(self.label.levels or ())
        if label not in labels:
            return np.zeros(self.size, np.bool_)
        return np.asarray(self.label.values == labels.index(label))


@dataclass(frozen=True)
class Receipt:
    """What some rows held, besides their scores."""

    ledgers: Mapping[str, Ledger] = field(default_factory=dict)  # of each score's own rows
    labels: Mapping[Any, None] = field(default_factory=dict)
    keys: Mapping[Any, None] = field(default_factory=dict)  # of the groups
    n_rows: int = 0
    n_incomplete: int = 0  # rows with a missing value in any column
    group_gaps: Counter[str] = field(default_factory=Counter)  # missing values, by grouping column
    first_missing: str | None = None  # where, in words
    unit: float = 0.0  # the largest that weights count in
    group_orders: Mapping[str, Any] = field(default_factory=dict)  # of ordered categories

    def plus(self, other: Receipt, job: Job) -> Receipt:
        """The receipt of both sets of rows, if they can be pooled."""
        ledgers = dict(self.ledgers)
        for name, ledger in other.ledgers.items():
            ledgers[name] = ledgers.get(name, Ledger()).plus(ledger, job.choice)
        labels = {**self.labels, **other.labels}
        if not job.multiclass and len(labels) > len(self.labels):
            choose_classes(list(labels), *job.choice.names)
        elif job.multiclass and len(labels) > len(job.names.scores):
            raise InputError(
                f"There are {counted(len(job.names.scores), 'score')} but more classes: "
                f"{listed(list(labels))}. Give a score for each class."
            )
        keys = {**self.keys, **other.keys} if other.keys else self.keys
        if len(keys) > job.budget.most_groups:
            raise InputError(
                f"There are over {job.budget.most_groups:,} groups, and their table would not fit "
                f"in memory. Group by coarser columns, or allow more with {option('memory')}."
            )
        return Receipt(
            ledgers,
            labels,
            keys,
            self.n_rows + other.n_rows,
            self.n_incomplete + other.n_incomplete,
            self.group_gaps + other.group_gaps,
            self.first_missing or other.first_missing,
            max(self.unit, other.unit),
            self.group_orders or other.group_orders,
        )

    def require_complete(self, job: Job) -> None:
        """Refuse missing values, unless they may be dropped."""
        if self.n_incomplete and job.missing == "raise":
            raise InputError(
                f"There is a missing value (NaN or null) in {counted(self.n_incomplete, 'row')}. "
                f"The first is in {self.first_missing}. Fill them in, or leave those rows out "
                f"with {option('missing', repr('drop'))}."
            )
