"""Curves of the folds of a cross-validation, their mean, and the pooled curve."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from rocline.analyses.auc_tables import auc_section
from rocline.analyses.curve.collections import AverageRoc, CurvesByName, average_roc
from rocline.analyses.curve.roc import Roc
from rocline.analyses.groups.breakdown import RowBreakdown, break_down, reasons
from rocline.errors import InputError
from rocline.inference.estimate import to_level
from rocline.inference.formulas import Formula, formula_method, to_formula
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
    level: float = 0.95,
    method: Formula | None = None,
    **options: Unpack[Options],
) -> CrossValidation:
    """The curves of held-out scores, fold by fold. It takes the options of `roc`.

    `fold` names the fold that held out each row, or is scikit-learn's `cv.split(X, y)`. For
    repeated cross-validation, stack the repeats and pass `{"repeat": repeat, "fold": fold}`.
    `method` is the formula of the folds' intervals, as in `Roc.auc_interval`.

    >>> folds = cross_validation([1, 0, 1, 0], [0.9, 0.6, 0.5, 0.1], [1, 1, 2, 2])
    >>> folds.mean_auc, folds.pooled_auc
    (1.0, 0.75)
    """
    breakdown = break_down(y_true, y_score, _fold_column(fold), "fold", options)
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
    return CrossValidation(breakdown, to_level(level), to_formula(method, breakdown.weighted))


def _fold_column(fold: Any) -> Any:
    """Pairs of training and test positions as the fold of each row; anything else as it is."""
    fold = list(fold) if isinstance(fold, Iterator) else fold
    first = fold[0] if isinstance(fold, list) and fold else None
    if not (isinstance(first, tuple) and len(first) == 2 and np.ndim(first[1])):
        return fold
    tests = [np.asarray(test) for _, test in fold]
    positions = np.concatenate(tests)
    order = positions.argsort()
    if not np.array_equal(positions[order], np.arange(len(positions))):
        raise InputError(
            "The splits do not hold out each row exactly once. Stack the held-out labels and "
            "scores of all splits, and pass the split of each as fold."
        )
    return np.arange(1, len(tests) + 1).repeat(list(map(len, tests)))[order]


@dataclass(frozen=True, repr=False, eq=False)
class CrossValidation(Tabular):
    """Folds share their training rows, so their spread describes them and is no standard error."""

    _breakdown: RowBreakdown
    level: float
    _formula: Formula

    @property
    def method(self) -> Method:
        """How the table's intervals were found."""
        return formula_method(self._formula, weighted=self._breakdown.weighted)

    @property
    def mean_auc(self) -> float:
        """The mean of the folds' AUCs, as `cross_val_score(...).mean()` gives it."""
        return float(np.nanmean(self._breakdown.metrics.auc))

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
        return Table(columns | {"reason": reasons(breakdown.metrics.cases)}, self.notes)

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """What was left out or looks suspect."""
        notes = self._breakdown.notes("fold")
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
    def _fold_counts(self) -> list[Counts]:
        breakdown = self._breakdown
        places = np.flatnonzero(breakdown.scored).tolist()
        return [tally(breakdown.sample(place)) for place in places]

    def _fields(self) -> dict[str, Any]:
        names = ("mean_auc", "sd_auc", "pooled_auc", "level", "method", "table", "notes")
        return {name: getattr(self, name) for name in names}

    def sections(self, score: str = "score") -> Iterator[Section]:
        yield auc_section(
            f"{score} by fold", "Fold", self._breakdown.name_of, self.table, self.level
        ).saying(
            f"Mean AUC {cell(self.mean_auc)}, with standard deviation {cell(self.sd_auc)}; "
            f"pooled AUC {cell(self.pooled_auc)}."
        )
