"""What an accumulator holds for two classes: each one's scores, with ties merged as they come."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from rocline.analyses.curve.point import OperatingPoint
from rocline.analyses.curve.roc import Roc
from rocline.errors import InputError, option
from rocline.inputs.containers import flattened
from rocline.inputs.rows import to_rows
from rocline.inputs.sample import Sample
from rocline.measures.areas import auc, sample_auc
from rocline.phrasing import counted
from rocline.ranking.counts import ROUNDING
from rocline.results import OneLine
from rocline.streaming.bins import Bins, fit_cells
from rocline.streaming.ledger import Ledger, Rules, split
from rocline.streaming.runs import Run, collapsed, is_bare, table
from rocline.streaming.small_batches import SmallBatches
from rocline.streaming.values import Scale, hashes, joined, rankable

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

    def at(self, threshold: Any, **options: Any) -> OperatingPoint:
        """The exact point of the bin edge at or beyond `threshold`, which is its own threshold."""
        edge = self._counts.threshold(self._counts.point_at(threshold))
        point = super().at(edge, **options)
        moved = (
            f"Scores share bins, so these metrics are for the threshold {edge}, not {threshold}."
        )
        return dataclasses.replace(point, notes=(moved,) * bool(edge != threshold) + point.notes)


class PooledScores(NamedTuple):
    """The contents of a pool."""

    runs: Mapping[Any, list[Run]]  # by label
    ledger: Ledger
    cells: list[Bins]


class ScorePool:
    """Checked batches of two classes. With `max_bins`, neighbouring scores share bins."""

    def __init__(self, rules: Rules, max_bins: int | None) -> None:
        self._rules, self._max_bins = rules, max_bins
        self._ledger = Ledger()
        self._runs: dict[Any, list[Run]] = {}
        self._cells: list[Bins] = []
        self._small = SmallBatches()
        self._takes_small = self._suits_small_batches()
        self._ties_abound = False
        self._count_entries()

    def update(self, y_true: Any, y_score: Any, sample_weight: Any, frequency: Any) -> None:
        """Check a batch, and keep it."""
        plain = sample_weight is None and frequency is None
        if plain and self._takes_small and self._small.add(y_true, y_score):
            return
        labels, scores = (tuple(getattr(each, "shape", ())) for each in (y_true, y_score))
        if len(labels) == 1 and len(scores) == 2 and scores[1] > 2:
            raise InputError(
                f"y_score has {scores[1]:,} columns. For a score per class, make the accumulator "
                f"with {option('task', repr('multiclass'))}."
            )
        self.add(self._checked(*flattened(y_true, y_score, sample_weight, frequency)))

    def add(self, contents: PooledScores) -> None:
        """Keep checked rows, unless they do not go with the earlier ones."""
        self._flush()
        self._ledger = self._ledger.plus(contents.ledger, self._rules.choice)
        self._takes_small = self._suits_small_batches()
        self._cells += contents.cells
        for label, added in contents.runs.items():
            self._entries += _entries(added)
            self._runs.setdefault(label, []).extend(added)
        if self._entries >= self._tidy_at:
            self._tidy()

    def contents(self, compact: bool = False) -> PooledScores:
        """All rows so far; if `compact`, in one run per label."""
        self._flush()
        if compact:
            self._collapse()
        runs = {label: list(parts) for label, parts in self._runs.items()}
        return PooledScores(runs, self._ledger, list(self._cells))

    def roc(self) -> Roc:
        """The curve of all rows so far."""
        self._flush()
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

    def auc(self) -> float:
        """The area of `roc()`, without the curve if the scores are still as they came."""
        self._flush()
        positives, negatives = (
            self._runs[label] for label in self._ledger.classes(self._rules.choice)
        )
        runs = [*positives, *negatives]
        if self._max_bins or not all(map(is_bare, runs)):
            return self.roc().auc
        scores = rankable(joined([run.scores for run in runs]), self._rules.direction)
        positive = np.zeros(len(scores.values), np.bool_)
        positive[: sum(run.size for run in positives)] = True
        return sample_auc(Sample(positive, scores))

    def auc_bounds(self) -> AucBounds:
        """The least and the most that the exact AUC can be. They are equal without binning."""
        self._flush()
        classes = self._ledger.classes(self._rules.choice)
        cells = self._settled_cells()
        if cells is None:
            exact = self.auc()
            return AucBounds(exact, exact)
        (positives,), (negatives,) = (self._runs[label] for label in classes)
        up, down = cells.rounded_up, cells.rounded_down
        low, high = sorted(
            auc(table([one(positives)], [other(negatives)], self._rules.direction))
            for one, other in ((up, down), (down, up))
        )
        slack = 0.0 if positives.weight is None and negatives.weight is None else ROUNDING
        return AucBounds(max(low - slack, 0.0), min(high + slack, 1.0))

    def __str__(self) -> str:
        cases = self.contents().ledger.cases.items()
        return " and ".join(f"{count:,} labelled {label!r}" for label, count in cases) or "no cases"

    def _checked(
        self, y_true: Any, y_score: Any, sample_weight: Any = None, frequency: Any = None
    ) -> PooledScores:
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
        return PooledScores({label: [run] for label, run in runs.items()}, ledger, [])

    def _suits_small_batches(self) -> bool:
        """Whether any labels 0 and 1, with float scores, would be accepted as they are."""
        choice, ledger = self._rules.choice, self._ledger
        return (
            self._rules.order is None
            and not choice.regroups
            and {0, 1}.isdisjoint(choice.ignored)
            and {0, 1}.issuperset([*choice.positive, *ledger.cases])
            and ledger.scale in (None, Scale())
        )

    def _flush(self) -> None:
        if batch := self._small.take():
            self.add(self._checked(*batch))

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
