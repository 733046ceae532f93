"""Curves from batches, for training loops and workers."""

from __future__ import annotations

import os
import threading
from collections.abc import Sequence
from typing import Any, Literal, TypeVar, Unpack, get_args

import numpy as np

from rocline.analyses.classes.multiclass import class_result
from rocline.analyses.classes.results import Multilabel
from rocline.analyses.curve.roc import Roc
from rocline.errors import InputError, option
from rocline.inference.formulas import Formula
from rocline.inputs.matching import to_labels
from rocline.inputs.numbers import to_whole
from rocline.inputs.outcomes import OtherLabels
from rocline.inputs.sample import Missing
from rocline.inputs.scores import Direction
from rocline.phrasing import listed
from rocline.streaming import storage
from rocline.streaming.ledger import to_rules
from rocline.streaming.row_pool import RowPool
from rocline.streaming.score_pool import AucBounds, ScorePool

Task = Literal["binary", "multiclass", "multilabel"]
PoolT = TypeVar("PoolT")

_TWO_CLASSES_ONLY = ("order", "max_bins", "neg_label", "against_rest")
_NOT_FOR = {
    "binary": ("labels",),
    "multiclass": ("pos_label", *_TWO_CLASSES_ONLY),
    "multilabel": _TWO_CLASSES_ONLY,
}


class Accumulator:
    """A collector of batches, which gives the exact result of all their rows together.

    Threads may share one. Processes each fill their own, and `merge` them. For two classes, memory
    follows the number of distinct scores; for more, every row is kept.

    Args:
        task: "binary" takes a label and a score per row, or masks of any shape, and gives `roc()`.
            "multiclass" and "multilabel" take what the functions of those names do, and give
            `by_class()`.
        labels: For those two tasks, the class or label of each column.
        pos_label, direction, order, missing: As in `roc`.
        max_bins: Fix the memory of a binary task. Scores then share bins, and `auc_bounds`
            brackets the exact AUC.
        **other_labels: `neg_label`, `against_rest` and `ignore_label`, as in `roc`.

    Examples:
        >>> batches = Accumulator()
        >>> batches.update([1, 1], [0.9, 0.4])
        >>> batches.update([0, 0], [0.5, 0.1])
        >>> batches.roc().auc
        0.75

    References:
        Fawcett T (2006). An introduction to ROC analysis. Pattern Recognit Lett 27:861-874.
    """

    def __init__(
        self,
        *,
        task: Task = "binary",
        labels: Any = None,
        pos_label: Any = None,
        direction: Direction = "higher",
        order: Sequence[Any] | None = None,
        missing: Missing = "raise",
        max_bins: int | None = None,
        **other_labels: Unpack[OtherLabels],
    ) -> None:
        if task not in get_args(Task):
            raise InputError(f"{option('task', repr(task))} is none of {listed(get_args(Task))}.")
        self._rules = to_rules(pos_label, direction, order, missing, **other_labels)
        self._options: dict[str, Any] = self._rules.to_options() | {
            "task": task,
            "labels": None if labels is None else to_labels(labels, np.size(labels)),
            "max_bins": None if max_bins is None else to_whole(max_bins, "max_bins", 16, 10**9),
        }
        for name in _NOT_FOR[task]:
            if self._options[name] is not None and self._options[name] is not False:
                raise InputError(
                    f"{option(name)} does not apply with {option('task', repr(task))}."
                )
        self._lock = threading.Lock()
        self.reset()

    def reset(self) -> None:
        """Forget all rows and keep the options."""
        task, labels, max_bins = (self._options[name] for name in ("task", "labels", "max_bins"))
        self._pool: Any = (
            ScorePool(self._rules, max_bins)
            if task == "binary"
            else RowPool(self._rules, task == "multilabel", labels)
        )

    def update(
        self, y_true: Any, y_score: Any, *, sample_weight: Any = None, frequency: Any = None
    ) -> None:
        """Add a copy of a batch of any size and any classes. A refused batch changes nothing."""
        with self._lock:
            self._pool.update(y_true, y_score, sample_weight, frequency)

    def merge(self, other: Accumulator) -> Accumulator:
        """Add the rows of `other`, which stays as it is, and return this accumulator."""
        if not isinstance(other, Accumulator):
            raise InputError(f"merge takes an Accumulator, not a {type(other).__name__}.")
        for name, own in self._options.items():
            if name != "missing" and own != (theirs := other._options[name]):
                raise InputError(
                    f"One accumulator has {option(name, repr(own))} and the other "
                    f"{option(name, repr(theirs))}. Make both with the same options."
                )
        with other._lock:
            contents = other._pool.contents()
        with self._lock:
            self._pool.add(contents)
        return self

    def roc(self) -> Roc:
        """The curve of all rows of a binary task so far. More can be added afterwards."""
        with self._lock:
            return self._pool_of(ScorePool).roc()

    def auc(self) -> float:
        """The AUC of all rows so far, by the quickest way; of several classes, the macro mean."""
        if self._options["task"] != "binary":
            return self.by_class().auc()
        with self._lock:
            return self._pool_of(ScorePool).auc()

    def auc_bounds(self) -> AucBounds:
        """The least and the most that the exact AUC can be. They are equal without binning."""
        with self._lock:
            return self._pool_of(ScorePool).auc_bounds()

    def by_class(
        self, *, skip_empty: bool = False, level: float = 0.95, method: Formula | None = None
    ) -> Multilabel:
        """What `multiclass` or `multilabel` gives for all rows so far, with those options."""
        with self._lock:
            class_scores = self._pool_of(RowPool).class_scores()
        return class_result(class_scores, skip_empty, level, method)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a file that `load` reads, in this release and later ones."""
        storage.write(path, self.__getstate__())

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Accumulator:
        """Read a file made by `save`. It holds only data, so reading it runs no code."""
        accumulator = cls.__new__(cls)
        storage.read(path, accumulator.__setstate__)
        return accumulator

    def __getstate__(self) -> storage.State:
        with self._lock:
            pool = self._pool
            contents = (
                pool.contents(compact=True) if isinstance(pool, ScorePool) else pool.contents()
            )
        return storage.State(self._options, contents)

    def __setstate__(self, state: storage.State) -> None:
        Accumulator.__init__(self, **state.options)
        self._pool.add(state.contents)

    def __repr__(self) -> str:
        with self._lock:
            return f"Accumulator with {self._pool}"

    def _pool_of(self, kind: type[PoolT]) -> PoolT:
        if not isinstance(self._pool, kind):
            result = "roc()" if kind is RowPool else "by_class()"
            raise InputError(f"With {option('task', repr(self._options['task']))}, use {result}.")
        return self._pool
