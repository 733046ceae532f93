"""Screen thousands of markers at once, with p-values adjusted for false discoveries."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
from numpy.typing import NDArray

from rocline.analyses.auc_tables import auc_section
from rocline.analyses.classes.class_scores import (
    RowOptions,
    checked_direction,
    checked_rows,
    require_aligned,
)
from rocline.analyses.groups.breakdown import auc_limits, reasons, undefined_notes
from rocline.errors import InputError, option
from rocline.inference import literature, screening
from rocline.inference.estimate import to_level
from rocline.inference.formulas import Formula, formula_method, to_formula
from rocline.inference.p_values import Alternative, normal_p, p_notes, to_alternative
from rocline.inference.variance import ROUNDING_VARIANCE
from rocline.inputs.column import Column
from rocline.inputs.matrix import Matrix, members, to_matrix
from rocline.inputs.numbers import to_whole
from rocline.inputs.outcomes import to_label_choice
from rocline.inputs.rows import Rows
from rocline.inputs.sample import both_classes
from rocline.measures.segments import Curves
from rocline.methods import Method
from rocline.phrasing import counted
from rocline.ranking import threads
from rocline.ranking.segments import matrix_segments
from rocline.results import Table
from rocline.sections import Section

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Floats = NDArray[np.float64]

_SHOWN = 10
_WALD = Method(
    "Wald",
    "the z test on the weighted variance of DeLong et al. (1988); q-values are Benjamini and "
    "Hochberg's (1995)",
    literature.DELONG,
    literature.BENJAMINI,
)


def markers(
    y_true: Any,
    y_scores: Any,
    *,
    pos_label: Any = None,
    neg_label: Any = None,
    against_rest: bool = False,
    ignore_label: Any = None,
    alternative: Alternative = "two-sided",
    level: float = 0.95,
    method: Formula | None = None,
    **options: Unpack[RowOptions],
) -> Markers:
    """Screen many markers: a row for each, with its AUC, interval, p-value and q-value.

    `p_value` is that of the Mann-Whitney test, which is exact or nearly so with a small class or
    sparse scores. `q_value` adjusts it for the false discovery rate.

    Args:
        y_true: Two classes, as in `roc`.
        y_scores: A matrix, sparse matrix, frame or mapping, with a column per marker.
        pos_label: The positive class; it and the next three are as in `roc`.
        neg_label: The negative class, where there are other labels to leave out.
        against_rest: Set the named class against all other labels.
        ignore_label: Labels to leave out.
        alternative: "two-sided", or "greater" or "less" for AUCs on one side of 0.5.
        level: The confidence level of the intervals.
        method: The intervals' formula, as in `Roc.auc_interval`. With sampling weights, any but
            the default also takes the p-values from DeLong's variance.
        **options: `direction`, `sample_weight`, `frequency` and `missing`, as in `roc`. With
            `missing="drop"`, a missing score is left out of its own marker only.

    Returns:
        `Markers`, a table with `top()` and `plot()`.

    Examples:
        >>> markers([1, 1, 0, 0], {"a": [4, 3, 2, 1], "b": [1, 3, 2, 4]}).auc.tolist()
        [1.0, 0.25]

    References:
        Mann and Whitney (1947), Ann Math Stat 18:50-60.
        Benjamini and Hochberg (1995), J R Stat Soc B 57:289-300.
    """
    level, alternative = to_level(level), to_alternative(alternative)
    require_aligned({"y_true": y_true} | members(y_scores, "y_scores"), options)
    matrix = to_matrix(y_scores, "y_scores")
    size, count = matrix.values.shape
    choice = to_label_choice(pos_label, neg_label, against_rest, ignore_label)
    rows = checked_rows(
        {"y_true": y_true, "y_scores": Column(np.zeros(size, np.bool_))}, options, choice
    )
    positive = both_classes(rows)[0]
    if rows.weight is not None and not any(np.ptp(rows.weight[c]) for c in (positive, ~positive)):
        rows = rows._replace(weight=None)  # one weight for a whole class changes no rank
    names = np.arange(count) if matrix.names is None else np.fromiter(matrix.names, object, count)

    formula = to_formula(method, weighted := rows.weight is not None)
    step = max(threads.BLOCK_ROWS // size, 1)

    def measure(start: int) -> tuple[NDArray[Any], ...]:
        curves, *gaps = _curves(matrix, slice(start, start + step), rows, positive, options)
        tests = screening.first_p_values(curves, alternative, weighted)
        return curves.auc, *tests, *gaps, curves.cases, curves.squares, curves.scatter()

    batches = threads.map_threads(
        measure, range(0, count, step), threads.thread_count(size * count)
    )
    auc, p_value, rough, n_missing, first_missing, cases, squares, scatter = (
        np.concatenate(parts, axis=-1) for parts in zip(*batches, strict=True)
    )
    notes = rows.notes + _missing_notes(names, n_missing, first_missing, options)
    low, high = auc_limits(auc, scatter, cases, squares, level, formula)
    places = np.flatnonzero(rough)
    for place in places[p_value[places].argsort(kind="stable")[: screening.MOST_EXACT]].tolist():
        curve = _curves(matrix, slice(place, place + 1), rows, positive, options)[0]
        p_value[place] = screening.exact_p(curve, alternative) or p_value[place]
    test_method = screening.screening_method(weighted)
    if weighted and formula != "wilson":
        p_value, test_method = _wald_p(auc, scatter, cases, alternative), _WALD
    n_pos, n_neg = cases.astype(np.int64)
    columns = {"marker": names, "n_pos": n_pos, "n_neg": n_neg, "auc": auc, "low": low}
    columns |= {"high": high, "p_value": p_value, "q_value": screening.false_discovery(p_value)}
    notes += undefined_notes(cases, "marker")
    notes += p_notes(float(np.fmin.reduce(p_value)))
    return Markers(
        columns | {"reason": reasons(cases)},
        notes,
        level,
        method=formula_method(formula, weighted=weighted),
        test_method=test_method,
    )


@dataclass(frozen=True, repr=False, eq=False)
class Markers(Table):
    """The markers in the order given. An AUC below 0.5 means that the direction is reversed."""

    level: float = 0.95
    method: Method = field(kw_only=True)  # of the intervals
    test_method: Method = field(kw_only=True)

    @property
    def table(self) -> Table:
        """A row per marker."""
        return Table(self._columns, self.notes)

    def top(self, count: int = _SHOWN) -> Table:
        """The markers with the smallest p-values, the smallest first.

        Args:
            count: How many.

        Returns:
            A `Table` of their rows.

        Examples:
            >>> markers([1, 1, 0, 0], {"a": [1, 3, 2, 4], "b": [4, 3, 2, 1]}).top(1).marker.tolist()
            ['b']
        """
        best = self._best(to_whole(count, "count", 1, 10**9))
        return Table({name: self[name][best] for name in self}, self.notes)

    def plot(self, ax: Axes | None = None, *, count: int = 20) -> Axes:
        """Draw a forest plot of the top markers."""
        from rocline.plotting.groups import draw_forest

        top = self.top(count)
        title = f"Top {len(top):,} of {counted(len(self), 'marker')}"
        bounds = (top["low"], top["high"])
        return draw_forest(ax, top["marker"].tolist(), top["auc"], bounds, self.level, title)

    def _best(self, count: int) -> NDArray[np.intp]:
        return np.lexsort((-np.abs(self["auc"] - 0.5), self["p_value"]))[:count]

    def _fields(self) -> dict[str, Any]:
        return super()._fields() | {
            "level": self.level,
            "method": self.method,
            "test_method": self.test_method,
        }

    def sections(self) -> Iterator[Section]:
        table, found = self.top(len(self)), np.count_nonzero(self["q_value"] <= 0.05)
        yield auc_section(
            "Scores, by p-value", "Score", lambda row: str(table["marker"][row]), table, self.level
        ).saying(
            f"p is from the {self.test_method} test; q adjusts it for the false discovery rate.",
            f"Of {counted(len(self), 'score')}, {found:,} are found at a rate of 5%.",
        )


def _curves(
    matrix: Matrix, which: slice, rows: Rows, positive: NDArray[np.bool_], options: RowOptions
) -> tuple[Curves, NDArray[np.intp], NDArray[np.intp]]:
    """Some markers' curves, how many scores each lacks, and the first such row."""
    scores = matrix.columns(which)
    gaps = matrix.gaps(scores, which)
    frequency = rows.frequency
    n_missing = first_missing = np.zeros(len(scores), np.intp)
    if gaps is not None:
        scores[gaps] = 0  # any number will do, and NaN sorts slowly
        if rows.kept is not None:
            gaps &= rows.kept
        n_missing, first_missing = np.count_nonzero(gaps, axis=1), gaps.argmax(axis=1)
        present = ~gaps if rows.kept is None else ~gaps.compress(rows.kept, axis=1)
        frequency = present * (np.int64(1) if frequency is None else frequency)
    if rows.kept is not None:
        scores = scores.compress(rows.kept, axis=1)
    direction = checked_direction(options)
    curves = Curves(matrix_segments(scores, positive, direction, rows.weight, frequency))
    return curves, n_missing, first_missing


def _missing_notes(
    names: NDArray[Any], n_missing: NDArray[Any], first_missing: NDArray[Any], options: RowOptions
) -> tuple[str, ...]:
    gappy = np.flatnonzero(n_missing)
    if not len(gappy):
        return ()
    fact = f"{counted(n_missing.sum(), 'missing value')} in {counted(len(gappy), 'marker')}"
    if options.get("missing") == "drop":
        return (f"Left out {fact}, each from its own marker only.",)
    raise InputError(
        f"y_scores has {fact}, the first at row {first_missing[gappy[0]]} (counting from 0) of "
        f"column {names.item(gappy[0])!r}. Fill them in, or leave them out with "
        f"{option('missing', repr('drop'))}."
    )


def _wald_p(auc: Floats, scatter: Floats, cases: Floats, alternative: Alternative) -> Floats:
    with np.errstate(divide="ignore", invalid="ignore"):
        variance = (scatter * cases / (cases - 1)).sum(axis=0)
        z = np.where(variance > ROUNDING_VARIANCE, (auc - 0.5) / np.sqrt(variance), np.nan)
    return normal_p(z, alternative)
