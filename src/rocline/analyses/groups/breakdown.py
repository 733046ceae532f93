"""One score, measured within each group of rows."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rocline.analyses.curve.collections import CurvesByName
from rocline.analyses.curve.point import OperatingPoint
from rocline.analyses.curve.roc import Roc
from rocline.errors import refuse_unknown
from rocline.inference.design import row_amounts
from rocline.inference.formulas import Formula, formula_bounds
from rocline.inference.variance import Spread
from rocline.inputs.groups import Groups, key_columns, to_groups
from rocline.inputs.outcomes import LABEL_OPTIONS, to_label_choice
from rocline.inputs.rows import to_rows
from rocline.inputs.sample import Options, Sample, both_classes
from rocline.inputs.scores import Scores, to_scores
from rocline.measures.segments import Curves
from rocline.phrasing import counted
from rocline.ranking.counts import RankedRows
from rocline.ranking.order import gather
from rocline.ranking.segments import Segments, group_order, map_groups, picked_from
from rocline.ranking.tally import tally_rows
from rocline.results import read_only, restore_read_only

Floats = NDArray[np.float64]

_REASONS = np.array(
    ["", "one positive: no interval", "one negative: no interval", "no positives", "no negatives"],
    object,
)


class GroupTotals(NamedTuple):
    """A value per curve. Those in pairs have a row for the positives and one for the negatives."""

    auc: Floats
    ks: Floats
    tied: Floats  # the share of pairs
    cases: Floats  # the rest come in pairs
    weight: Floats
    squares: Floats  # the sum of the cases' squared shares of the weight
    cubes: Floats
    scatter: Floats


@dataclass(frozen=True, eq=False)
class Breakdown:
    """Groups with their metrics, whether from rows in memory or from a scan."""

    groups: Groups
    metrics: GroupTotals
    pooled: Roc

    __setstate__ = restore_read_only

    @property
    def scored(self) -> NDArray[np.bool_]:
        """Which groups hold both classes."""
        return ~np.isnan(self.metrics.auc)

    @property
    def weighted(self) -> bool:
        """Whether the rows have sampling weights."""
        return not self.pooled._counts.exact

    @cached_property
    def names(self) -> NDArray[Any]:
        """The groups in order; tuples if there are several grouping columns."""
        return read_only(self.groups.names)

    def notes(self, noun: str) -> tuple[str, ...]:
        """Those of the input, and how many groups lack an AUC or an interval."""
        notes = self.pooled.notes + self.groups.notes
        return notes + undefined_notes(self.metrics.cases, noun, ", and left out of the mean")

    def curves(self) -> Mapping[Any, Roc]:
        """The curve of each group that holds both classes."""
        raise NotImplementedError

    def cells(self, point: OperatingPoint) -> Floats:
        """Rows of TN, FP, FN and TP at a point of the pooled curve, with a column per group."""
        raise NotImplementedError

    def columns(self, level: float, formula: Formula) -> dict[str, NDArray[Any]]:
        """Each group's counts, AUC with limits, Gini and KS."""
        metrics = self.metrics
        n_pos, n_neg = metrics.cases.astype(np.int64)
        low, high = auc_limits(
            metrics.auc, metrics.scatter, metrics.cases, metrics.squares, level, formula
        )
        columns = {"n": n_pos + n_neg, "n_pos": n_pos, "n_neg": n_neg, "auc": metrics.auc}
        return columns | {"low": low, "high": high, "gini": 2 * metrics.auc - 1, "ks": metrics.ks}


@dataclass(frozen=True, eq=False)
class RowBreakdown(Breakdown):
    """A breakdown that has the ranked rows."""

    rows: RankedRows
    group: NDArray[np.intp]  # of each ranked row

    def curves(self) -> CurvesByName:
        places = np.flatnonzero(self.scored)
        named = zip(self.names[places].tolist(), places.tolist(), strict=True)
        return CurvesByName(dict(named), self.sample)

    def cells(self, point: OperatingPoint) -> Floats:
        # An infinite score meets an infinite threshold, unless the cutoff calls no row at all.
        reached = self.pooled._counts.point_at(point.threshold) if point.tpr or point.fpr else 0
        rows = self.rows
        cells = 4 * self.group + 2 * rows.positive.view(np.uint8) + (rows.point <= reached)
        return np.bincount(cells, row_amounts(rows), 4 * len(self.metrics.auc)).reshape(-1, 4).T

    def sample(self, place: int) -> Sample:
        """The rows of one group."""
        order, edges = self._by_group
        counts, rows, picked = (
            self.pooled._counts,
            self.rows,
            order[edges[place] : edges[place + 1]],
        )
        assert counts.scores is not None
        scores = Scores(counts.scores[rows.point[picked] - 1], counts.levels, counts.direction)
        return Sample(
            rows.positive[picked],
            scores,
            picked_from(rows.weight, picked),
            picked_from(rows.frequency, picked),
            counts.weight_unit,
            classes=self.pooled._classes,
        )

    @cached_property
    def _by_group(self) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        return group_order(self.group)


def break_down(y_true: Any, y_score: Any, by: Any, name: str, options: Options) -> RowBreakdown:
    """Check the inputs and measure every group. `name` is what messages call `by`."""
    refuse_unknown(options, Options.__optional_keys__)
    keys = key_columns(by, name)
    titles = [name] if len(keys) == 1 else [f"{name}[{key!r}]" for key in keys]
    shared: dict[str, Any] = dict(options)
    direction, order = shared.pop("direction", "higher"), shared.pop("order", None)
    choice = to_label_choice(**{key: shared.pop(key) for key in LABEL_OPTIONS if key in shared})
    inputs = {"y_true": y_true, "y_score": y_score} | dict(zip(titles, keys.values(), strict=True))
    checked = to_rows(inputs, choice=choice, **shared)
    positive, classes = both_classes(checked)
    scores = to_scores(checked.columns["y_score"], "y_score", direction, order)
    groups = to_groups({key: checked.columns[at] for key, at in zip(keys, titles, strict=True)})

    sample = Sample(positive, scores, checked.weight, checked.frequency, checked.weight_unit)
    counts = tally_rows(sample, keep_rows=True)
    rows = counts.rows
    assert rows is not None
    group = gather(groups.codes, rows.position)
    own = counts if sample.weight is not None else dataclasses.replace(counts, rows=None)
    pooled = Roc(own, classes, checked.notes)
    return RowBreakdown(groups, group_totals(rows, group), pooled, rows, group)


def group_totals(rows: RankedRows, group: NDArray[np.intp]) -> GroupTotals:
    """The metrics of the groups of ranked rows, which are numbered from 0 without gaps."""
    batches = map_groups(_measure, rows, group)
    return GroupTotals(*(np.concatenate(parts, axis=-1) for parts in zip(*batches, strict=True)))


def auc_limits(
    auc: Floats, scatter: Floats, cases: Floats, squares: Floats, level: float, formula: Formula
) -> tuple[Floats, Floats]:
    """The limits of each AUC that has two or more cases of each class; else NaN."""
    enough = cases.min(axis=0) > 1
    scatter, cases, squares = (pair.compress(enough, axis=1) for pair in (scatter, cases, squares))
    variance = (scatter * cases / (cases - 1)).sum(axis=0)
    low, high = np.full((2, len(auc)), np.nan)
    low[enough], high[enough] = formula_bounds(
        formula, Spread(auc[enough], variance, *(1 / squares)), level
    )
    return low, high


def reasons(cases: Floats) -> NDArray[np.object_]:
    """Why each curve has no AUC or no interval; empty where it has both."""
    n_pos, n_neg = cases
    return _REASONS.take(np.select([n_pos == 0, n_neg == 0, n_pos == 1, n_neg == 1], [3, 4, 1, 2]))


def undefined_notes(cases: Floats, noun: str, consequence: str = "") -> tuple[str, ...]:
    """How many curves have no AUC, and how many no interval."""
    fewest = cases.min(axis=0)
    notes = []
    if unscored := np.count_nonzero(fewest == 0):
        notes.append(f"No AUC{consequence}: {counted(unscored, noun)} with only one class.")
    if lone := np.count_nonzero(fewest == 1):
        notes.append(f"No interval: {counted(lone, noun)} with a single positive or negative.")
    return tuple(notes)


def _measure(segments: Segments) -> GroupTotals:
    curves = Curves(segments)
    sides = (curves.cases, curves.weight, curves.squares, curves.cubes)
    return GroupTotals(curves.auc, curves.ks(), curves.tied(), *sides, curves.scatter())
