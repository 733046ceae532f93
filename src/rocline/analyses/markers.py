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
from rocline.inference import literature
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
_TEST = Method(
    "Mann-Whitney",
    "the test of Mann and Whitney (1947), with Benjamini and Hochberg's (1995) adjustment",
    literature.MANN_WHITNEY,
    literature.BENJAMINI,
)
# As for a chi-square test, fewer cases than this make the normal approximation unreliable.
_FEW_EXPECTED = 5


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
    """A table with a row per column of `y_scores`: a matrix, sparse matrix, frame or mapping.

    `p_value` is that of the Mann-Whitney test, and `q_value` is Benjamini and Hochberg's
    adjustment of it. With `missing="drop"`, a missing score is left out of its own marker only.

    >>> markers([1, 1, 0, 0], {"a": [4, 3, 2, 1], "b": [1, 3, 2, 4]}).auc.tolist()
    [1.0, 0.25]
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
    names = np.arange(count) if matrix.names is None else np.fromiter(matrix.names, object, count)

    formula = to_formula(method, weighted := rows.weight is not None)
    step = max(threads.BLOCK_ROWS // size, 1)
    batches = threads.map_threads(
        lambda start: _measure(matrix, slice(start, start + step), rows, positive, options),
        range(0, count, step),
        threads.thread_count(size * count),
    )
    auc, rank_variance, n_missing, first_missing, cases, squares, scatter = (
        np.concatenate(parts, axis=-1) for parts in zip(*batches, strict=True)
    )
    notes = rows.notes + _missing_notes(names, n_missing, first_missing, options)
    low, high = auc_limits(auc, scatter, cases, squares, level, formula)
    p_value = _mann_whitney(auc, rank_variance, cases, squares, alternative)
    n_pos, n_neg = cases.astype(np.int64)
    columns = {"marker": names, "n_pos": n_pos, "n_neg": n_neg, "auc": auc, "low": low}
    columns |= {"high": high, "p_value": p_value, "q_value": _false_discovery(p_value)}
    notes += undefined_notes(cases, "marker") + _sparse_notes(rank_variance, cases)
    notes += p_notes(float(np.fmin.reduce(p_value)))
    return Markers(
        columns | {"reason": reasons(cases)},
        notes,
        level,
        method=formula_method(formula, weighted=weighted),
    )


@dataclass(frozen=True, repr=False, eq=False)
class Markers(Table):
    """The markers in the order given. An AUC below 0.5 means that the direction is reversed."""

    level: float = 0.95
    method: Method = field(kw_only=True)  # of the intervals
    test_method: Method = _TEST

    @property
    def table(self) -> Table:
        return Table(self._columns, self.notes)

    def top(self, count: int = _SHOWN) -> Table:
        """The markers with the smallest p-values, the smallest first."""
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
            "p is from the Mann-Whitney test; q adjusts it for the false discovery rate.",
            f"Of {counted(len(self), 'score')}, {found:,} are found at a rate of 5%.",
        )


def _measure(
    matrix: Matrix, which: slice, rows: Rows, positive: NDArray[np.bool_], options: RowOptions
) -> tuple[NDArray[Any], ...]:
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
    sides = (curves.cases, curves.squares, curves.scatter())
    return curves.auc, curves.rank_variance(), n_missing, first_missing, *sides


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


def _mann_whitney(
    auc: Floats, rank_variance: Floats, cases: Floats, squares: Floats, alternative: Alternative
) -> Floats:
    """P-values by the normal approximation, corrected for ties and for continuity."""
    total, lead = cases.sum(axis=0), auc - 0.5
    with np.errstate(divide="ignore", invalid="ignore"):
        half_step = 0.5 / cases.prod(axis=0)
        if alternative == "two-sided":
            lead = np.maximum(np.abs(lead) - half_step, 0)
        else:
            lead += half_step if alternative == "less" else -half_step
        z = lead / np.sqrt(rank_variance * squares.sum(axis=0) * total / (total - 1))
    # A constant marker gives this result under every permutation.
    return np.where(rank_variance < ROUNDING_VARIANCE, 1.0, normal_p(z, alternative))


def _false_discovery(p_values: Floats) -> Floats:
    """Benjamini and Hochberg's adjustment. SciPy's takes a second to import, and refuses NaN."""
    count = np.count_nonzero(~np.isnan(p_values))
    falling = np.argsort(p_values)[:count][::-1]
    adjusted = np.full(len(p_values), np.nan)
    adjusted[falling] = np.minimum.accumulate(p_values[falling] * count / np.arange(count, 0, -1))
    return adjusted


def _sparse_notes(rank_variance: Floats, cases: Floats) -> tuple[str, ...]:
    # If one value has the share s of the cases, the variance of the ranks is (1 - s**3) / 12.
    others = 1 - np.cbrt(1 - 12 * rank_variance)
    sparse = (others < 0.25) & (others > 1e-12) & (others * cases.min(axis=0) < _FEW_EXPECTED)
    note = (
        f"In {counted(np.count_nonzero(sparse), 'marker')}, nearly all cases share one value, so "
        "the p-value rests on a few cases and may be too small."
    )
    return (note,) if sparse.any() else ()
