"""The AUC of one score within each segment, month, site or user."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, Unpack

import numpy as np
from numpy.typing import NDArray

from rocline.analyses.auc_tables import auc_section
from rocline.analyses.classes.averages import mean
from rocline.analyses.curve.point import OperatingPoint
from rocline.analyses.curve.roc import Roc
from rocline.analyses.groups.breakdown import Breakdown
from rocline.analyses.groups.equality_test import GroupTest, equal_aucs_test
from rocline.analyses.groups.rows import break_down
from rocline.errors import InputError, option
from rocline.inference.estimate import to_level
from rocline.inference.formulas import Formula, formula_method, to_formula
from rocline.inputs.groups import Key
from rocline.inputs.sample import Options
from rocline.methods import Method
from rocline.phrasing import cell, counted, listed
from rocline.results import Table, Tabular, plain, read_only
from rocline.sections import Section

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Weighting = Literal["cases", "positives", "pairs", "equal"]


def grouped(
    y_true: Any,
    y_score: Any,
    by: Any,
    *,
    bands: Any = None,
    cluster: Any = None,
    threshold: Any = None,
    level: float = 0.95,
    method: Formula | None = None,
    **options: Unpack[Options],
) -> Grouped:
    """The AUC, Gini and KS of one score within each group, and a test that the AUCs are equal.

    Args:
        y_true: Two classes, as in `roc`.
        y_score: The score of each row.
        by: A column, or several as a mapping of name to column, a frame or a list.
        bands: Cuts a `by` of numbers into this many bands of equal shares, or at a list of
            edges. With several columns, it is a mapping by name.
        cluster: The borrower or other unit of each row. Its rows may be in several groups.
        threshold: Where to give each group's rates. By default, Youden's cutoff of all rows.
        level: The confidence level of the limits.
        method: The intervals' formula, as in `Roc.auc_interval`. With "delong", "logit" or
            "newcombe", the test of all groups is the classical chi-square too.
        **options: Those of `roc`.

    Returns:
        A `Grouped`, which reads like its `table` and has `mean_auc`, `test`, `curves` and `plot`.

    Examples:
        >>> labels, scores = [1, 0, 1, 0, 0], [0.9, 0.2, 0.5, 0.7, 0.1]
        >>> table = grouped(labels, scores, ["b", "b", "a", "a", "a"])
        >>> table.groups.tolist(), table.auc.tolist()
        (['a', 'b'], [0.5, 1.0])
        >>> grouped(labels, scores, [25, 31, 40, 52, 67], bands=[40]).groups.tolist()
        ['under 40', '40 or more']

    References:
        Brunner E, Dette H, Munk A (1997). Box-type approximations in nonparametric factorial
        designs. J Am Stat Assoc 92:1494-1502.
        Obuchowski NA (1997). Nonparametric analysis of clustered ROC curve data. Biometrics
        53:567-578.
    """
    breakdown = break_down(y_true, y_score, by, "by", options, cluster, bands)
    given = None if threshold is None else breakdown.pooled.at(threshold)
    formula = to_formula(method, any(breakdown.sampling.values()))
    return Grouped(breakdown, given, to_level(level), formula)


@dataclass(frozen=True, repr=False, eq=False)
class Grouped(Tabular):
    """One score within each group, from `grouped`.

    It reads like its `table`: `result.gini`, `result["n_pos"]`, `result.to_pandas()`. The columns
    name the group, and then are `n`, `n_pos`, `n_neg`, `auc`, `low`, `high`, `gini`, `ks`, the
    rates `tpr`, `fpr` and `called` at the shared threshold, and the `reason` for any NaN.
    """

    _breakdown: Breakdown
    _given_point: OperatingPoint | None
    level: float
    _formula: Formula

    @property
    def method(self) -> Method:
        """How the table's intervals were found."""
        return formula_method(self._formula, **self._breakdown.sampling)

    @property
    def groups(self) -> NDArray[Any]:
        """The groups in order; tuples if there are several grouping columns."""
        return self._breakdown.names

    @property
    def auc(self) -> NDArray[np.float64]:
        """The AUC of each group; NaN where the `reason` column says that a class is lacking."""
        return read_only(self._breakdown.auc)

    @property
    def key_names(self) -> tuple[str, ...]:
        """The columns of `table` that name the group: "group", or one per grouping column."""
        return self.table.columns[: len(self._keys)]

    @cached_property
    def table(self) -> Table:
        """Counts, AUC with limits, Gini, KS, rates at the shared threshold, and any `reason`."""
        breakdown = self._breakdown
        metrics = breakdown.columns(self.level, self._formula) | self._rates()
        metrics["reason"] = breakdown.reasons
        return Table(breakdown.groups.key_columns(metrics) | metrics, self.notes)

    @property
    def pooled(self) -> Roc:
        """The curve of all rows together, which also credits differences between groups."""
        return self._breakdown.pooled

    @property
    def pooled_auc(self) -> float:
        """The AUC of `pooled`."""
        return self.pooled.auc

    @property
    def shared_clusters(self) -> int:
        """How many clusters have rows in several groups."""
        return 0 if (clusters := self._breakdown.clusters) is None else clusters.n_shared

    @cached_property
    def point(self) -> OperatingPoint:
        """The shared threshold, with its metrics for all rows together."""
        return self._given_point or self.pooled.cutoff()

    @cached_property
    def curves(self) -> Mapping[Any, Roc]:
        """The curve of each group that holds both classes."""
        return self._breakdown.curves()

    def mean_auc(self, weighting: Weighting = "cases") -> float | None:
        """The mean AUC of the groups that hold both classes, or None if none does.

        Groups count by their "cases" (the group AUC of recommender systems), by their
        "positives", by their "pairs" of a positive and a negative, or all "equal".
        """
        scored = self._breakdown.scored
        pos, neg = self._breakdown.metrics.weight.compress(scored, axis=1)
        weights = {"cases": pos + neg, "positives": pos, "pairs": pos * neg}
        weights["equal"] = np.ones(len(pos))
        if weighting not in weights:
            raise InputError(
                f"{option('weighting', repr(weighting))} is none of {listed(list(weights))}."
            )
        return mean(self.auc[scored], weights[weighting]) if len(pos) else None

    @cached_property
    def test(self) -> GroupTest:
        """The test that all groups have the same AUC."""
        own = self._breakdown
        return equal_aucs_test(own.metrics, own.clusters, classical=self._formula != "wilson")

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """What was assumed, left out or looks suspect."""
        return self._breakdown.notes("group")

    def plot(
        self,
        ax: Axes | None = None,
        *,
        kind: Literal["forest", "trend"] | None = None,
        label: str = "score",
        beside: Mapping[str, Grouped] | None = None,
    ) -> Axes:
        """Draw a forest plot or, if a grouping column holds dates, a trend along it.

        Args:
            ax: Where to draw. Without it, a trend has a panel for each of the other groups.
            kind: "forest" or "trend", if not the one that suits the groups.
            label: The name of this score, beside others.
            beside: Other scores in the same groups, such as challengers, by name.
        """
        from rocline.plotting.groups import Line, draw_groups

        results, level = [(label, self), *(beside or {}).items()], self.level
        if len({(tuple(key.name for key in r._keys), r.level) for _, r in results}) > 1:
            raise InputError("Scores in one figure need the same grouping columns and level.")
        lines = [
            Line(name, place, own._keys, own.auc, own["low"], own["high"])
            for place, (name, own) in enumerate(results)
        ]
        mean = None if beside else self.mean_auc()
        rule = None if mean is None else (f"Weighted mean {mean:.3f}", mean)
        return draw_groups(ax, lines, level, kind, rule)

    @property
    def _keys(self) -> tuple[Key, ...]:
        return self._breakdown.groups.keys

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "table":
            raise AttributeError(name)
        return getattr(self.table, name)

    def __getitem__(self, name: str) -> NDArray[Any]:
        return self.table[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.table)

    def __len__(self) -> int:
        return len(self.auc)

    def _rates(self) -> dict[str, NDArray[np.float64]]:
        tn, fp, fn, tp = self._breakdown.cells(self.point)
        with np.errstate(invalid="ignore"):
            rates = {"tpr": tp / (tp + fn), "fpr": fp / (fp + tn)}
        return rates | {"called": (tp + fp) / ((tp + fp) + (fn + tn))}

    def _fields(self) -> dict[str, Any]:
        return {
            "by": [key.name for key in self._keys],
            "level": self.level,
            "method": self.method,
            "mean_auc": self.mean_auc(),
            "pooled_auc": self.pooled.auc,
            "threshold": plain(self.point.threshold),
            "test": self.test,
            "table": self.table,
            "notes": self.notes,
        }

    def sections(self, score: str = "score") -> Iterator[Section]:
        noun = ", ".join(key.name for key in self._keys)
        shared = self.test.p_value is not None and self.shared_clusters
        yield auc_section(
            f"{score} by {noun}", noun, self._breakdown.groups.name_of, self.table, self.level
        ).saying(
            "Sensitivity and specificity are at the shared cutoff, "
            f"{self.point.condition_on(score)}.",
            f"Mean AUC, weighted by cases: {cell(self.mean_auc())}; "
            f"pooled AUC {cell(self.pooled_auc)}.",
            f"{self.test.sentence}.",
            f"It allows for the {counted(shared, 'cluster')} in several groups." * bool(shared),
        )
