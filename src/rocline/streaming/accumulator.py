"""A curve from batches, for training loops and workers."""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np

from rocline.analyses.curve.point import OperatingPoint
from rocline.analyses.curve.roc import Roc
from rocline.errors import InputError, option
from rocline.inputs.numbers import to_whole
from rocline.inputs.outcomes import OtherLabels
from rocline.inputs.rows import to_rows
from rocline.inputs.sample import Missing
from rocline.inputs.scores import Direction
from rocline.measures.areas import auc
from rocline.phrasing import counted
from rocline.ranking.counts import ROUNDING
from rocline.results import OneLine
from rocline.streaming import storage
from rocline.streaming.bins import Bins, fit_cells
from rocline.streaming.ledger import Ledger, split, to_rules
from rocline.streaming.runs import Run, collapsed, table
from rocline.streaming.values import hashes

_FEWEST_ENTRIES_TO_TIDY = 1 << 17
_ENTRIES_PER_RUN = 32  # a run's own objects take as much memory as this many entries
_SAMPLED_SHARE = 64


@dataclass(frozen=True, repr=False)
class AucBounds(OneLine):
    """Limits that the exact AUC of the rows cannot pass. They are not a confidence interval."""

    low: float
    high: float

    @property
    def sentence(self) -> str:
        # Round outwards, so that the printed limits hold too.
        low, high = np.floor(self.low * 1e8) / 1e8, np.ceil(self.high * 1e8) / 1e8
        return f"The exact AUC is from {low:.8f} to {high:.8f}."


class BinnedRoc(Roc):
    """A curve that has only some of the exact curve's points."""

    def at(self, threshold: Any, *, prevalence: float | None = None) -> OperatingPoint:
        """The exact point of the bin edge at or beyond `threshold`, which is its own threshold."""
        edge = self._counts.threshold(self._counts.point_at(threshold))
        point = super().at(edge, prevalence=prevalence)
        moved = (
            f"Scores share bins, so these metrics are for the threshold {edge}, not {threshold}."
        )
        return dataclasses.replace(point, notes=(moved,) * bool(edge != threshold) + point.notes)


class Accumulator:
    """Collects batches, and gives the curve of all their rows together.

    The options are those of `roc`. Memory follows the number of distinct scores, unless
    `max_bins` fixes it: scores then share bins, and `auc_bounds` brackets the exact AUC.

    >>> batches = Accumulator()
    >>> batches.update([1, 1], [0.9, 0.4])
    >>> batches.update([0, 0], [0.5, 0.1])
    >>> batches.roc().auc
    0.75
    """

    def __init__(
        self,
        *,
        pos_label: Any = None,
        direction: Direction = "higher",
        order: Sequence[Any] | None = None,
        missing: Missing = "raise",
        max_bins: int | None = None,
        **labels: Unpack[OtherLabels],
    ) -> None:
        self._rules = to_rules(pos_label, direction, order, missing, **labels)
        self._max_bins = None if max_bins is None else to_whole(max_bins, "max_bins", 16, 10**9)
        self.reset()

    def reset(self) -> None:
        """Forget all rows and keep the options."""
        self._ledger = Ledger()
        self._runs: dict[Any, list[Run]] = {}
        self._cells: list[Bins] = []
        self._ties_abound = False
        self._count_entries()

    def update(
        self, y_true: Any, y_score: Any, *, sample_weight: Any = None, frequency: Any = None
    ) -> None:
        """Add a batch of any size, of one class or both. A refused batch changes nothing."""
        rows = to_rows(
            {"y_true": y_true, "y_score": y_score},
            sample_weight=sample_weight,
            frequency=frequency,
            missing=self._rules.missing,
            choice=self._rules.choice,
        )
        runs, ledger = split(rows, self._rules)
        if self._max_bins and any(run.scores.dtype.kind not in "biuf" for run in runs.values()):
            raise InputError(f"{option('max_bins')} takes floats, integers or ratings as scores.")
        self._add({label: [run] for label, run in runs.items()}, ledger, [])

    def merge(self, other: Accumulator) -> Accumulator:
        """Add the rows of `other`, which stays as it is, and return this accumulator."""
        if not isinstance(other, Accumulator):
            raise InputError(f"merge takes an Accumulator, not a {type(other).__name__}.")
        for name, own in self._options().items():
            if name != "missing" and own != (theirs := other._options()[name]):
                raise InputError(
                    f"One accumulator has {option(name, repr(own))} and the other "
                    f"{option(name, repr(theirs))}. Make both with the same options."
                )
        self._add(other._runs, other._ledger, other._cells)
        return self

    def roc(self) -> Roc:
        """The curve of all rows so far. More can be added afterwards."""
        classes = self._ledger.classes(self._rules.choice)
        direction, notes = self._rules.direction, self._ledger.notes
        cells = self._settled_cells()
        positives, negatives = (self._runs[label] for label in classes)
        if cells is not None:
            # At a bin's laxest score, each point is a true point of the exact curve.
            laxest = cells.rounded_down if direction == "higher" else cells.rounded_up
            positives, negatives = [laxest(*positives)], [laxest(*negatives)]
            notes += (
                f"Scores share {counted(len(cells.low), 'bin')}, so the metrics are those of the "
                f"binned scores. {self.auc_bounds()}",
            )
        counts = table(positives, negatives, direction)
        if self._ledger.scale and self._ledger.scale.ratings:
            counts = dataclasses.replace(counts, levels=self._ledger.scale.ratings)
        return (Roc if cells is None else BinnedRoc)(counts, classes, notes)

    def auc_bounds(self) -> AucBounds:
        """The least and the most that the exact AUC can be. They are equal without binning."""
        classes = self._ledger.classes(self._rules.choice)
        cells = self._settled_cells()
        if cells is None:
            exact = self.roc().auc
            return AucBounds(exact, exact)
        (positives,), (negatives,) = (self._runs[label] for label in classes)
        up, down = cells.rounded_up, cells.rounded_down
        low, high = sorted(
            auc(table([one(positives)], [other(negatives)], self._rules.direction))
            for one, other in ((up, down), (down, up))
        )
        slack = 0.0 if positives.weight is None and negatives.weight is None else ROUNDING
        return AucBounds(max(low - slack, 0.0), min(high + slack, 1.0))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a file that `load` reads, in this release and later ones."""
        storage.write(path, self.__getstate__())

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Accumulator:
        """Read a file made by `save`. It holds only data, so reading it runs no code."""
        accumulator = cls.__new__(cls)
        accumulator.__setstate__(storage.read(path))
        return accumulator

    def __getstate__(self) -> storage.State:
        self._collapse()
        runs = {label: run for label, (run,) in self._runs.items()}
        cells = self._cells[0] if self._cells else None
        return storage.State(self._options(), self._ledger, runs, cells)

    def __setstate__(self, state: storage.State) -> None:
        Accumulator.__init__(self, **state.options)
        runs = {label: [run] for label, run in state.runs.items()}
        self._add(runs, state.ledger, [state.cells] if state.cells else [])

    def __repr__(self) -> str:
        cases = [f"{count:,} labelled {label!r}" for label, count in self._ledger.cases.items()]
        return f"Accumulator with {' and '.join(cases) or 'no cases'}"

    def _options(self) -> dict[str, Any]:
        return self._rules.to_options() | {"max_bins": self._max_bins}

    def _add(self, runs: Mapping[Any, list[Run]], ledger: Ledger, cells: list[Bins]) -> None:
        self._ledger = self._ledger.plus(ledger, self._rules.choice)
        self._cells += cells
        for label, added in runs.items():
            self._entries += _entries(added)
            self._runs.setdefault(label, []).extend(added)
        if self._entries >= self._tidy_at:
            self._tidy()

    def _tidy(self) -> None:
        half = self._entries // 2
        # Sorting scores that have few ties frees nothing, so look at a sample unless it just did.
        if self._max_bins or self._ties_abound or _roughly_distinct(self._runs.values()) < half:
            self._collapse()
        else:
            self._count_entries()
        self._ties_abound = self._entries < half

    def _settled_cells(self) -> Bins | None:
        if self._max_bins:
            self._collapse()
        return self._cells[0] if self._cells else None

    def _collapse(self) -> None:
        runs = {label: collapsed(parts) for label, parts in self._runs.items()}
        cells = None
        if self._max_bins and runs:
            cells = fit_cells(list(runs.values()), self._cells, self._max_bins)
        if cells is not None:
            runs = {label: collapsed([cells.rounded_down(run)]) for label, run in runs.items()}
            self._cells = [cells]
        self._runs = {label: [run] for label, run in runs.items()}
        self._count_entries()

    def _count_entries(self) -> None:
        self._entries = sum(map(_entries, self._runs.values()))
        self._tidy_at = max(4 * self._entries, _FEWEST_ENTRIES_TO_TIDY)


def _entries(runs: Sequence[Run]) -> int:
    return sum(run.size + _ENTRIES_PER_RUN for run in runs)


def _roughly_distinct(classes: Iterable[Sequence[Run]]) -> int:
    """Count one in so many scores, picked by their hash so that ties are picked together."""
    distinct = 0
    for runs in classes:
        if all(run.scores.dtype != object for run in runs):
            hashed = (hashes(run.scores) for run in runs)
            picked = np.concatenate([part[part < 2**64 // _SAMPLED_SHARE] for part in hashed])
            distinct += _SAMPLED_SHARE * int(np.count_nonzero(np.diff(np.sort(picked))))
    return distinct
