"""The curve object behind every statistic."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
from numpy.typing import NDArray

from rocline.analyses.curve.assessment import Assessment, assess
from rocline.analyses.curve.point import OperatingPoint, best_point, point_at
from rocline.analyses.curve.presenting import curve_section
from rocline.analyses.curve.uncertainty import Uncertainty
from rocline.errors import InputError
from rocline.inference.band import Band
from rocline.inference.estimate import Estimate
from rocline.inputs.labels import Classes
from rocline.inputs.numbers import to_rate, to_whole
from rocline.inputs.signatures import passing_on
from rocline.measures import areas, precision, shape
from rocline.measures.confusion import UNDEFINED_NOTE, point_metrics
from rocline.measures.criteria import CutoffOptions, Rule, to_criterion, to_prevalence
from rocline.measures.gains import gains_table
from rocline.measures.reading import reading, suspect_notes
from rocline.phrasing import both_counted, counted
from rocline.ranking.counts import Counts
from rocline.results import Result, Table, plain
from rocline.sections import Section

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from rocline.plotting.curves import Kind


@dataclass(frozen=True, repr=False, eq=False)
class Roc(Result, Uncertainty):
    """An ROC curve. Make one with `roc`, `from_counts` or `from_points`.

    A curve from points has no thresholds and no cases, so what needs those is None.
    """

    _counts: Counts
    _classes: Classes | None = None
    _input_notes: tuple[str, ...] = ()

    @property
    def fpr(self) -> NDArray[np.float64]:
        """The false positive rate of each point, from 0 to 1."""
        return self._counts.fpr

    @property
    def tpr(self) -> NDArray[np.float64]:
        """The true positive rate of each point, from 0 to 1."""
        return self._counts.tpr

    @property
    def thresholds(self) -> NDArray[Any] | None:
        """An infinite threshold, then each distinct score from the strictest."""
        return self._counts.thresholds

    @property
    def levels(self) -> Sequence[Any] | None:
        """The scores from lowest to highest, if they are ratings or other ordered values."""
        return self._counts.levels

    @property
    def added_points(self) -> Sequence[int]:
        """The places of the corners that were added to a published curve."""
        return self._counts.added

    @property
    def is_rounded(self) -> bool:
        """Whether its intervals allow for the rounding of a published curve's rates."""
        return bool(self._counts.rate_step)

    @property
    def n_pos(self) -> int | None:
        """The number of positive cases, whatever their sampling weights."""
        return self._counts.n_pos

    @property
    def n_neg(self) -> int | None:
        """The number of negative cases, whatever their sampling weights."""
        return self._counts.n_neg

    @property
    def pos_label(self) -> Any:
        """The label of the positive class, for a curve from rows."""
        return self._classes and self._classes.positive

    @property
    def neg_label(self) -> Any:
        """The label of the negative class, for a curve from rows."""
        return self._classes and self._classes.negative

    @property
    def direction(self) -> str | None:
        """Whether "higher" or "lower" scores mean positive."""
        return None if self._counts.scores is None else self._counts.direction

    @property
    def prevalence(self) -> float | None:
        """The positives' share of the cases, or of the weight."""
        return self._counts.prevalence

    @cached_property
    def auc(self) -> float:
        """The chance that a positive outranks a negative, with ties counting half."""
        return areas.auc(self._counts)

    @property
    def gini(self) -> float:
        """2 AUC - 1: also Somers' D and the accuracy ratio."""
        return 2 * self.auc - 1

    @cached_property
    def ks(self) -> float:
        """The largest gap between TPR and FPR."""
        return shape.ks(self._counts)

    @cached_property
    def equal_error_rate(self) -> float:
        """The rate at which false positives and false negatives are equally likely."""
        return shape.equal_error_rate(self._counts)

    @cached_property
    def average_precision(self) -> float | None:
        """The step-wise area under the precision-recall curve."""
        return None if self.prevalence is None else precision.average_precision(self._counts)

    @property
    def reading(self) -> str:
        """What the AUC means, in plain words."""
        return reading(self.auc)

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """What was repaired, left out or looks suspect."""
        return self._input_notes + suspect_notes(self._counts, self.auc)

    def partial_auc(
        self, *, fpr: tuple[float, float] | None = None, tpr: tuple[float, float] | None = None
    ) -> areas.PartialAuc:
        """The area under part of the curve.

        Args:
            fpr: A range of false positive rates, such as (0, 0.1).
            tpr: A range of true positive rates instead, such as (0.9, 1).

        Returns:
            A `PartialAuc`, with the `raw` area and McClish's `standardized` one.

        Examples:
            >>> import rocline
            >>> curve = rocline.from_counts([1, 2, 3, 4], [5, 10, 15, 20], [40, 25, 10, 5])
            >>> round(curve.partial_auc(fpr=(0, 0.2)).standardized, 3)
            0.695

        References:
            McClish (1989), Med Decis Making 9:190-195.
        """
        return areas.partial_auc(self._counts, *areas.partial_range(fpr, tpr))

    def convex_hull(self) -> shape.ConvexHull:
        """The points that are best for some costs and prevalence.

        Returns:
            A `ConvexHull`, with those points and the area under them.

        Examples:
            >>> import rocline
            >>> curve = rocline.from_counts([1, 2, 3, 4], [5, 10, 15, 20], [40, 25, 10, 5])
            >>> round(curve.convex_hull().auc, 3)
            0.806

        References:
            Provost and Fawcett (2001), Mach Learn 42:203-231.
        """
        return shape.convex_hull(self._counts)

    @passing_on(to_criterion, CutoffOptions.__optional_keys__)
    def cutoff(self, rule: Rule | None = None, **options: Unpack[CutoffOptions]) -> OperatingPoint:
        """The best operating point under one rule; Youden's by default.

        Args:
            rule: "youden", "closest" to (0, 1), "f1", "fbeta" or "cost".
            min_specificity: Seek the best sensitivity that meets this.
            max_fpr: The same limit, as the greatest false positive rate.
            min_sensitivity: Seek the best specificity that meets this.
            min_precision: Seek the best sensitivity that meets this.
            beta: Seek the best F-beta.
            cost_fp: The cost of a false positive; seek the least expected cost.
            cost_fn: The cost of a false negative. Either cost is 1 by default.
            prevalence: The share of positives in real use, for the rule and for PPV and NPV.

        Returns:
            The strictest `OperatingPoint` of the best, with the others in `ties`.

        Examples:
            >>> import rocline
            >>> curve = rocline.from_counts([1, 2, 3, 4], [5, 10, 15, 20], [40, 25, 10, 5])
            >>> curve.cutoff().threshold, curve.cutoff(min_sensitivity=0.9).threshold
            (3, 2)

        References:
            Youden (1950), Cancer 3:32-35.
        """
        return best_point(self._counts, to_criterion(rule, **options))

    def at(
        self, threshold: Any, *, prevalence: float | None = None, prespecified: bool = False
    ) -> OperatingPoint:
        """The operating point of a given threshold.

        Args:
            threshold: Any score or rating, observed or not.
            prevalence: The share of positives in real use, in place of the observed one.
            prespecified: Record that it was fixed before these data were seen.

        Returns:
            An `OperatingPoint`.

        Examples:
            >>> import rocline
            >>> curve = rocline.from_counts([1, 2, 3, 4], [5, 10, 15, 20], [40, 25, 10, 5])
            >>> curve.at(3).sensitivity
            0.7
        """
        if self._counts.scores is None:
            raise InputError("A curve from points has no thresholds. Use assess(fpr=, tpr=).")
        rule = "pre-specified threshold" if prespecified else "given threshold"
        return point_at(self._counts, threshold, to_prevalence(prevalence), rule)

    def spelled(self, threshold: Any) -> str:
        """A threshold as short text: a long one is cut to what splits the cases the same way."""
        return self._counts.spelled(threshold)

    def assess(self, *, fpr: float, tpr: float, prevalence: float | None = None) -> Assessment:
        """Any point, judged against this curve.

        Args:
            fpr: The point's false positive rate.
            tpr: Its true positive rate.
            prevalence: The share of positives in real use, in place of the observed one.

        Returns:
            An `Assessment` of whether it is on, above or below the curve, and by how much.

        Examples:
            >>> import rocline
            >>> curve = rocline.from_counts([1, 2, 3, 4], [5, 10, 15, 20], [40, 25, 10, 5])
            >>> curve.assess(fpr=0.1, tpr=0.9).position
            'above'
        """
        rates = to_rate(fpr, "fpr"), to_rate(tpr, "tpr")
        return assess(self._counts, *rates, to_prevalence(prevalence))

    def table(self, *, prevalence: float | None = None) -> Table:
        """Every metric of an operating point, for all thresholds.

        Args:
            prevalence: The share of positives in real use, in place of the observed one.

        Returns:
            A `Table` with a row per point, and `to_pandas()`.

        Examples:
            >>> import rocline
            >>> curve = rocline.from_counts([1, 2, 3, 4], [5, 10, 15, 20], [40, 25, 10, 5])
            >>> curve.table().sensitivity.tolist()
            [0.0, 0.4, 0.7, 0.9, 1.0]
        """
        return next(table_parts(self, prevalence, len(self._counts.tp)))

    def to_pandas(self) -> Any:
        """`table()` as a pandas DataFrame; pandas must be installed."""
        return self.table().to_pandas()

    def to_polars(self) -> Any:
        """`table()` as a Polars DataFrame; Polars must be installed."""
        return self.table().to_polars()

    def precision_recall(self, *, prevalence: float | None = None) -> precision.PrecisionRecall:
        """The precision-recall curve.

        Args:
            prevalence: The share of positives in real use, in place of the observed one.

        Returns:
            A `PrecisionRecall`, with its points and `average_precision`.

        Examples:
            >>> import rocline
            >>> curve = rocline.from_counts([1, 2, 3, 4], [5, 10, 15, 20], [40, 25, 10, 5])
            >>> round(curve.precision_recall(prevalence=0.1).average_precision, 3)
            0.298
        """
        return precision.precision_recall(self._counts, to_prevalence(prevalence))

    def gains(self, quantiles: int = 10, *, prevalence: float | None = None) -> Table:
        """Captured positives (the CAP curve) and lift, in equal shares of the cases.

        Args:
            quantiles: How many shares.
            prevalence: The share of positives in real use, in place of the observed one.

        Returns:
            A `Table` with a row per share, from the strictest scores.

        Examples:
            >>> import rocline
            >>> curve = rocline.from_counts([1, 2, 3, 4], [5, 10, 15, 20], [40, 25, 10, 5])
            >>> len(curve.gains(5))
            5
        """
        quantiles = to_whole(quantiles, "quantiles", 1, 1_000_000)
        return gains_table(self._counts, quantiles, to_prevalence(prevalence))

    def plot(
        self,
        ax: Axes | None = None,
        *,
        kind: Kind = "roc",
        label: str | None = None,
        points: OperatingPoint | Sequence[OperatingPoint] = (),
        log_fpr: bool = False,
        log_tpr: bool = False,
        band: bool | float | Band = False,
        interval: bool | Estimate = False,
        prevalence: float | None = None,
        **style: Any,
    ) -> Axes:
        """Draw the curve. Draw again on the same axes to overlay another.

        Args:
            ax: The axes to draw on; by default those of a new figure.
            kind: "roc", "pr", "det", "gains" or "threshold".
            label: The curve's name in the legend.
            points: Operating points to mark.
            log_fpr: Make the axis of false positive rates logarithmic.
            log_tpr: Likewise for true positive rates.
            band: Draw a confidence band: True for 95%, a level, or a result of `band`.
            interval: Add the AUC's interval to the legend: True, or a result of `auc_interval`.
            prevalence: The share of positives in real use, in place of the observed one.
            **style: For matplotlib's `plot`.

        Returns:
            The axes.

        Examples:
            >>> import rocline
            >>> curve = rocline.from_counts([1, 2, 3, 4], [5, 10, 15, 20], [40, 25, 10, 5])
            >>> ax = curve.plot(points=curve.cutoff(), interval=True)
        """
        from rocline.plotting.curves import draw_curve

        if band and not isinstance(band, Band):
            band = self.band() if band is True else self.band(band)
        marked = [points] if isinstance(points, OperatingPoint) else list(points)
        return draw_curve(
            ax,
            self._counts,
            kind=kind,
            label=label,
            points=marked,
            log_fpr=log_fpr,
            log_tpr=log_tpr,
            prevalence=to_prevalence(prevalence),
            band=band if isinstance(band, Band) else None,
            interval=self.auc_interval() if interval is True else interval or None,
            numbers=self._in_legend(kind, prevalence),
            style=style,
        )

    def _in_legend(self, kind: Kind, prevalence: float | None) -> str | None:
        """What a legend says of the curve, where its points alone do not tell."""
        return None

    def summary(self) -> dict[str, Any]:
        """`to_dict()` without the arrays of points."""
        names = (
            *("auc", "gini", "ks", "equal_error_rate", "average_precision", "n_pos", "n_neg"),
            *("prevalence", "pos_label", "neg_label", "direction", "reading", "notes"),
        )
        return {name: plain(getattr(self, name)) for name in names}

    def _fields(self) -> dict[str, Any]:
        return self.summary() | {"fpr": self.fpr, "tpr": self.tpr, "thresholds": self.thresholds}

    def sections(self) -> Iterator[Section]:
        title = f"ROC curve of {counted(len(self._counts.tp), 'point')}"
        if self.n_pos is not None and self.n_neg is not None:
            title += f" from {both_counted(self.n_pos, self.n_neg)}"
        yield curve_section(title, self)


def table_parts(curve: Roc, prevalence: float | None, rows_each: int = 1 << 16) -> Iterator[Table]:
    """`Roc.table` in consecutive parts."""
    counts, prevalence = curve._counts, to_prevalence(prevalence)
    for start in range(0, len(counts.tp), rows_each):
        points = slice(start, start + rows_each)
        columns = point_metrics(counts, points, prevalence)
        if counts.thresholds is not None:
            columns = {"threshold": counts.thresholds[points]} | columns
        yield Table(columns, (UNDEFINED_NOTE,))
