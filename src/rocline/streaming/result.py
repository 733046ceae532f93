"""What a scan returns: exact totals, and a curve that is thinned within a stated error."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
from numpy.typing import NDArray

from rocline.analyses.curve.point import OperatingPoint, best_point
from rocline.analyses.curve.presenting import curve_section
from rocline.errors import InputError, option
from rocline.inference.bounds import auc_share
from rocline.inference.design import require_cases
from rocline.inference.estimate import Estimate, to_level
from rocline.inference.formulas import formula_estimate, formula_method
from rocline.inference.p_values import Alternative
from rocline.inference.significance import AucTest, default_test
from rocline.inference.variance import Spread
from rocline.inputs.labels import Classes
from rocline.measures.criteria import CutoffOptions, Rule, Youden, to_criterion, to_prevalence
from rocline.measures.reading import reading, suspect_notes
from rocline.measures.thinning import RESOLUTION
from rocline.methods import Method
from rocline.phrasing import both_counted, counted
from rocline.results import Result, plain
from rocline.sections import Section
from rocline.streaming.ranges import ScanTotals

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from rocline.plotting.curves import Kind


@dataclass(frozen=True, repr=False, eq=False)
class Scan(Result):
    """The metrics of all rows. Names mean what they do on `Roc`."""

    auc: float
    gini: float
    ks: float
    average_precision: float
    n_pos: int
    n_neg: int
    n_scores: int  # distinct ones
    prevalence: float
    pos_label: Any
    neg_label: Any
    direction: str
    # Every point is one of the whole curve's, and each point left out is this close to the one
    # before it, in FPR and in TPR.
    curve_error: float
    reading: str
    notes: tuple[str, ...]
    _totals: ScanTotals

    @property
    def fpr(self) -> NDArray[np.float64]:
        """The false positive rate of each kept point."""
        return self._totals.counts.fpr

    @property
    def tpr(self) -> NDArray[np.float64]:
        """The true positive rate of each kept point."""
        return self._totals.counts.tpr

    @property
    def thresholds(self) -> NDArray[Any] | None:
        """An infinite threshold, then the score of each kept point."""
        return self._totals.counts.thresholds

    def auc_interval(self, level: float = 0.95) -> Estimate:
        """The AUC's confidence interval, equal to that of `roc` on the same rows."""
        return formula_estimate("wilson", self._spread(), to_level(level), self._method())

    def auc_test(self, null: float = 0.5, alternative: Alternative = "two-sided") -> AucTest:
        """The test of the AUC against `null`, equal to that of `roc` on the same rows."""
        return default_test(auc_share(self._spread()), null, alternative, self._method())

    def _method(self) -> Method:
        return formula_method("wilson", weighted=not self._totals.counts.exact)

    def _spread(self) -> Spread:
        counts, n_cases = self._totals.counts, (self.n_pos, self.n_neg)
        require_cases(n_cases)
        weights = (counts.total_pos, counts.total_neg)
        return self._totals.placements.spread(self.auc, *weights, *n_cases)

    def cutoff(self, rule: Rule | None = None, **options: Unpack[CutoffOptions]) -> OperatingPoint:
        """The exact best point under Youden's rule, or under one given to `scan` in `cutoffs`."""
        criterion = to_criterion(rule, **options)
        sought = Youden() if isinstance(criterion, Youden) else criterion
        crowded = self._totals.crowded
        if self.curve_error and sought not in crowded:
            keywords = ({"rule": rule} if rule else {}) | dict(options)
            raise InputError(
                f"The scan did not look for the {criterion.name}, and its curve is thinned. "
                f"Scan again with {option('cutoffs', repr([keywords]))}."
            )
        point = best_point(self._totals.counts, criterion)
        unkept = sum(
            count
            for place, count in crowded.get(sought, {}).items()
            if point._choice and place in point._choice.points
        )
        if not unkept:
            return point
        more = f"So are {unkept:,} more, which the scan did not keep."
        return dataclasses.replace(point, notes=(*point.notes, more))

    def plot(
        self,
        ax: Axes | None = None,
        *,
        kind: Kind = "roc",
        label: str | None = None,
        points: OperatingPoint | Sequence[OperatingPoint] = (),
        log_fpr: bool = False,
        interval: bool | Estimate = False,
        prevalence: float | None = None,
        **style: Any,
    ) -> Axes:
        """Draw the thinned curve as `Roc.plot` does, with the exact figure in the legend."""
        from rocline.plotting.curves import draw_curve

        exact = {"roc": f"AUC {self.auc:.3f}", "gains": f"Gini {self.gini:.3f}"}
        if prevalence is None:
            exact["pr"] = f"AP {self.average_precision:.3f}"
        return draw_curve(
            ax,
            self._totals.counts,
            kind=kind,
            label=label,
            points=[points] if isinstance(points, OperatingPoint) else list(points),
            log_fpr=log_fpr,
            prevalence=to_prevalence(prevalence),
            interval=self.auc_interval() if interval is True else interval or None,
            numbers=exact.get(kind),
            style=style,
        )

    def summary(self) -> dict[str, Any]:
        """`to_dict()` without the arrays of points."""
        return {name: plain(value) for name, value in super()._fields().items()}

    def _fields(self) -> dict[str, Any]:
        points = {"fpr": self.fpr, "tpr": self.tpr, "thresholds": self.thresholds}
        return super()._fields() | points

    def sections(self) -> Iterator[Section]:
        scores = counted(self.n_scores, "distinct score")
        thinned = (
            f"These numbers are exact. The curve keeps {len(self.fpr):,} points, and is "
            f"within {self.curve_error:g} of the whole."
        )
        title = f"Scan of {both_counted(self.n_pos, self.n_neg)}, with {scores}"
        yield curve_section(title, self).saying(thinned * bool(self.curve_error))


def to_scan(totals: ScanTotals, classes: Classes, notes: tuple[str, ...]) -> Scan:
    """The result for metrics whose table has its cases and its scores in the user's terms."""
    counts, auc = totals.counts, totals.auc
    assert counts.n_pos is not None
    assert counts.n_neg is not None
    assert counts.prevalence is not None
    return Scan(
        auc=auc,
        gini=2 * auc - 1,
        ks=totals.ks,
        average_precision=totals.average_precision,
        n_pos=counts.n_pos,
        n_neg=counts.n_neg,
        n_scores=totals.n_scores,
        prevalence=counts.prevalence,
        pos_label=classes.positive,
        neg_label=classes.negative,
        direction=counts.direction,
        curve_error=0.0 if len(counts.tp) > totals.n_scores else 1 / RESOLUTION,
        reading=reading(auc),
        notes=notes + suspect_notes(counts, auc),
        _totals=totals,
    )
