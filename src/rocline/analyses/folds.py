"""Curves of the folds of a cross-validation, their mean, and the pooled curve."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
from numpy.typing import NDArray

from rocline.analyses.auc_tables import auc_section
from rocline.analyses.curve.collections import AverageRoc, CurvesByName, average_roc
from rocline.analyses.curve.roc import Roc
from rocline.analyses.groups.rows import RowBreakdown, break_down
from rocline.errors import InputError
from rocline.inference.estimate import Estimate, to_level
from rocline.inference.fold_mean import mean_interval
from rocline.inference.formulas import Formula, formula_method, to_formula
from rocline.inputs.containers import require_same_row_order, to_array, to_column
from rocline.inputs.sample import Options
from rocline.measures.averaging import rises
from rocline.methods import Method
from rocline.phrasing import cell, counted
from rocline.ranking.counts import Counts
from rocline.ranking.tally import tally
from rocline.results import Table, Tabular
from rocline.sections import Section

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_FOLDS = 10_000
_NOTABLE_GAP = 0.02


def cross_validation(
    y_true: Any,
    y_score: Any,
    fold: Any,
    *,
    cluster: Any = None,
    level: float = 0.95,
    method: Formula | None = None,
    **options: Unpack[Options],
) -> CrossValidation:
    """The curves of held-out scores fold by fold, and their mean AUC with its interval.

    Args:
        y_true: Two classes, as in `roc`.
        y_score: Each row's held-out score or, with splits as `fold`, a list of each split's.
        fold: The fold that held out each row, or scikit-learn's `cv.split(X, y)`, which may be
            repeated. For repeats stacked by hand, pass `{"repeat": repeat, "fold": fold}`.
        cluster: The person or unit of each row, where several rows share one.
        level: The confidence level.
        method: The intervals' formula, as in `Roc.auc_interval`. For the mean, "delong" gives
            LeDell's interval, as in cvAUC; the default is wider where that one covers too little.
        **options: Those of `roc`.

    Returns:
        A `CrossValidation`, with `mean_auc`, `auc_interval`, `sd_auc`, a `table` of the folds,
        their `curves`, the `mean_curve`, the `pooled` curve and `plot`.

    Examples:
        >>> folds = cross_validation([1, 0, 1, 0], [0.9, 0.6, 0.5, 0.1], [1, 1, 2, 2])
        >>> folds.mean_auc, folds.pooled_auc
        (1.0, 0.75)

    References:
        LeDell E, Petersen M, van der Laan M (2015). Computationally efficient confidence intervals
        for cross-validated area under the ROC curve estimates. Electron J Stat 9:1583-1607.
    """
    fold = list(fold) if isinstance(fold, Iterator) else fold
    first = fold[0] if isinstance(fold, list) and fold else None
    if isinstance(first, tuple) and len(first) == 2 and np.ndim(first[1]):
        tests = [np.asarray(test) for _, test in fold]
        given = {**options, "cluster": cluster}
        y_true, y_score, fold, stacked = _stacked_splits(y_true, y_score, tests, given)
        cluster, options = stacked.pop("cluster"), stacked
    breakdown = break_down(y_true, y_score, fold, "fold", options, cluster)
    scored = int(np.count_nonzero(breakdown.scored))
    if scored < 2:
        raise InputError(
            f"Of {counted(len(breakdown.scored), 'fold')}, {scored} hold both classes, and a mean "
            "takes two. Use larger or stratified folds, or analyse all scores as one curve."
        )
    if scored > MOST_FOLDS:
        raise InputError(
            f"There are {scored:,} folds, over the limit of {MOST_FOLDS:,}. Treat them as groups."
        )
    formula = to_formula(method, any(breakdown.sampling.values()))
    return CrossValidation(breakdown, to_level(level), formula)


def _stacked_splits(
    y_true: Any, y_score: Any, tests: list[NDArray[Any]], options: dict[str, Any]
) -> tuple[Any, Any, Any, Any]:
    """The labels, scores, folds and options of the held-out rows, one split after the other."""
    sizes, positions = list(map(len, tests)), np.concatenate(tests)
    by_split = isinstance(y_score, list | tuple) and len(y_score) and np.ndim(y_score[0])
    by_split = by_split and len(y_score) == len(tests)
    amounts = {name: options.get(name) for name in ("sample_weight", "frequency", "cluster")}
    given = {"y_true": y_true} | ({} if by_split else {"y_score": y_score}) | amounts
    require_same_row_order(given)
    columns = {name: to_column(data, name) for name, data in given.items() if data is not None}
    size = len(columns["y_true"].values)
    repeat = (np.cumsum(sizes) - 1) // max(size, 1)
    visits = np.sort(positions + size * repeat.repeat(sizes))
    if not np.array_equal(visits, np.arange(size * (repeat[-1] + 1))):
        raise InputError(
            "The splits do not hold out each row exactly once in each repeat. Stack the held-out "
            "labels and scores of all splits, and pass {'repeat': split, 'fold': split} as fold."
        )
    fits = list(map(len, y_score)) == sizes if by_split else not repeat[-1]
    if not fits or any(len(column.values) != size for column in columns.values()):
        raise InputError(
            f"The splits hold out {counted(size, 'row')} {counted(repeat[-1] + 1, 'time')}. Pass "
            "a label for each row, and as y_score a list of each split's held-out scores."
        )
    stacked = {name: column.take(positions) for name, column in columns.items()}
    scores = np.concatenate(list(map(to_array, y_score))) if by_split else stacked.pop("y_score")
    number = (np.arange(len(tests)) - repeat.searchsorted(repeat) + 1).repeat(sizes)
    fold = {"repeat": repeat.repeat(sizes) + 1, "fold": number} if repeat[-1] else number
    return stacked.pop("y_true"), scores, fold, {**options, **stacked}


@dataclass(frozen=True, repr=False, eq=False)
class CrossValidation(Tabular):
    """The curve of each fold of a cross-validation, their mean, and the pooled curve.

    Folds share their training rows, so `sd_auc` describes them and is no standard error.
    """

    _breakdown: RowBreakdown
    level: float
    _formula: Formula

    @property
    def method(self) -> Method:
        """How the table's intervals were found."""
        return formula_method(self._formula, **self._breakdown.sampling)

    @property
    def mean_auc(self) -> float:
        """The mean of the folds' AUCs, as `cross_val_score(...).mean()` gives it."""
        return float(np.nanmean(self._breakdown.metrics.auc))

    def auc_interval(self, level: float | None = None) -> Estimate:
        """The interval of `mean_auc`, for the mean AUC that the folds' models have on new data."""
        metrics, scored = self._breakdown.metrics, self._breakdown.scored
        sums = metrics.cases[:, scored], metrics.scatter[:, scored], metrics.squares[:, scored]
        level = self.level if level is None else to_level(level)
        clusters = self._breakdown.clusters
        if clusters is not None:
            clusters = clusters.regrouped(np.where(scored, scored.cumsum() - 1, -1))
        repeat = np.unique(self._repeats[scored], return_inverse=True)[1]
        return mean_interval(metrics.auc[scored], sums, repeat, self._formula, level, clusters)

    @property
    def sd_auc(self) -> float:
        """The sample standard deviation of the folds' AUCs."""
        return float(np.nanstd(self._breakdown.metrics.auc, ddof=1))

    @property
    def pooled(self) -> Roc:
        """The curve of all scores together, which compares the scores of different models."""
        return self._breakdown.pooled

    @property
    def pooled_auc(self) -> float:
        """The AUC of `pooled`."""
        return self.pooled.auc

    @cached_property
    def curves(self) -> CurvesByName:
        """The curve of each fold that holds both classes."""
        return self._breakdown.curves()

    @cached_property
    def mean_curve(self) -> AverageRoc:
        """The mean TPR at each FPR, with its spread in `tpr_sd`. Its area is `mean_auc`."""
        count = len(self._fold_counts)
        return average_roc(list(map(rises, self._fold_counts)), np.full(count, 1 / count))

    @cached_property
    def table(self) -> Table:
        """A row per fold: counts, AUC with limits, Gini, KS and any `reason` for their absence."""
        breakdown = self._breakdown
        columns = {"fold": breakdown.names} | breakdown.columns(self.level, self._formula)
        return Table(columns | {"reason": breakdown.reasons}, self.notes)

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """What was left out or looks suspect."""
        notes = self._breakdown.notes("fold")
        if self._repeats.any():
            notes += ("The pooled curve has each row once a repeat, so do not use its intervals.",)
        clusters = self._breakdown.clusters
        if clusters is not None and len(clusters.regrouped(self._repeats).group) < len(
            clusters.group
        ):
            notes += (
                "Some clusters have rows in several folds, so models were tested on clusters that "
                "they were trained on. That can flatter them: keep each cluster in one fold.",
            )
        if abs(self.pooled_auc - self.mean_auc) > _NOTABLE_GAP:
            notes += (
                "The pooled and mean AUC differ. Pooling compares scores of different models, "
                "which misleads if those are on different scales: prefer the mean.",
            )
        return notes

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the folds, their mean with one standard deviation, and the pooled curve."""
        from rocline.plotting.folds import draw_folds

        mean = self.mean_curve
        return draw_folds(
            ax, self._fold_counts, mean._counts, mean.tpr_sd, self.sd_auc, self.pooled._counts
        )

    @cached_property
    def _repeats(self) -> NDArray[np.intp]:
        """Each fold's repeat, which the column "repeat" tells, or else all columns but the last."""
        keys = self._breakdown.groups.keys
        telling = [key for key in keys if key.name == "repeat"] or keys[:-1]
        places = [np.zeros_like(keys[0].places), *(key.places for key in telling)]
        return np.asarray(np.unique(places, axis=1, return_inverse=True)[1])

    @cached_property
    def _fold_counts(self) -> list[Counts]:
        breakdown = self._breakdown
        places = np.flatnonzero(breakdown.scored).tolist()
        return [tally(breakdown.sample(place)) for place in places]

    def _fields(self) -> dict[str, Any]:
        names = ("mean_auc", "sd_auc", "pooled_auc", "level", "method", "table", "notes")
        return {name: getattr(self, name) for name in names} | {"auc_interval": self.auc_interval()}

    def sections(self, score: str = "score") -> Iterator[Section]:
        yield auc_section(
            f"{score} by fold", "Fold", self._breakdown.groups.name_of, self.table, self.level
        ).saying(
            f"Mean AUC {self.auc_interval().sentence}.",
            f"Standard deviation {cell(self.sd_auc)}; pooled AUC {cell(self.pooled_auc)}.",
        )
