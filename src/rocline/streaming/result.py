"""The curve of a scan: exact numbers, on points that are thinned within a stated error."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, Unpack

import numpy as np
from numpy.typing import NDArray

from rocline.analyses.curve.assessment import Assessment
from rocline.analyses.curve.point import OperatingPoint
from rocline.analyses.curve.presenting import curve_section
from rocline.analyses.curve.roc import Roc
from rocline.errors import InputError, option
from rocline.inference.areas import Area, Auc, PartialArea
from rocline.inference.confusion import Confusion
from rocline.inference.estimate import Estimate, to_level
from rocline.inference.formulas import Formula, to_formula
from rocline.inference.intervals import Measured
from rocline.inference.p_values import critical_z
from rocline.inputs.containers import to_column
from rocline.inputs.labels import Classes
from rocline.inputs.risks import require_risks
from rocline.inputs.scores import to_scores
from rocline.measures import areas
from rocline.measures.criteria import CutoffOptions, Rule, Youden, to_criterion, to_prevalence
from rocline.measures.gains import called_share
from rocline.measures.outcomes import Outcomes
from rocline.measures.precision import PrecisionRecall
from rocline.measures.shape import ConvexHull
from rocline.measures.thinning import RESOLUTION
from rocline.phrasing import both_counted, counted, fixed, percent
from rocline.ranking.counts import ROUNDING, Counts
from rocline.results import Table
from rocline.sections import Section
from rocline.streaming import sums
from rocline.streaming.ranges import CurveSummary
from rocline.streaming.stored_types import from_integers
from rocline.streaming.values import Scale, unranked

if TYPE_CHECKING:
    from rocline.analyses.calibration import Calibration
    from rocline.analyses.curve.zones import Zones
    from rocline.analyses.decision import DecisionCurve
    from rocline.analyses.groups.grouped import Grouped
    from rocline.inference.band import Band
    from rocline.inference.binormal import Binormal
    from rocline.plotting.curves import Kind


@dataclass(frozen=True, eq=False)
class _Summed(Measured):
    """An area whose variance was summed over the ranges of scores."""

    summed_variance: float
    tied: float = 0.0

    @property
    def _variances(self) -> tuple[float, float]:
        return self.summed_variance, self.summed_variance


@dataclass(frozen=True, repr=False, eq=False)
class Scan(Roc):
    """The curve that `scan` returns. Each number equals that of `roc` on the same rows.

    Only the points are thinned, to those that draw the curve and those that the scan was asked
    for. A method that would need others says what to pass to `scan`, or that it needs the rows.
    """

    _summary: CurveSummary = field(kw_only=True)
    _groups: Grouped | None = field(default=None, kw_only=True)

    @property
    def n_scores(self) -> int:
        """The number of distinct scores."""
        return int(self._spans.sum())

    @property
    def curve_error(self) -> float:
        """How close each point left out is to the kept one before it, in FPR and in TPR."""
        return self._counts.thinned / RESOLUTION

    @property
    def auc(self) -> float:
        return self._summary.auc

    @property
    def ks(self) -> float:
        return self._summary.ks

    @property
    def average_precision(self) -> float:
        return sums.average_precision(self._summary.sums, None)

    def cutoff(self, rule: Rule | None = None, **options: Unpack[CutoffOptions]) -> OperatingPoint:
        """The exact best point under Youden's rule, or under one given to `scan` in `cutoffs`."""
        criterion, crowded = to_criterion(rule, **options), self._summary.crowded
        sought = Youden() if isinstance(criterion, Youden) else criterion
        keywords = ({"rule": rule} if rule else {}) | dict(options)
        self._require(sought in crowded, f"the {criterion.name}", "cutoffs", [keywords])
        choice = super().cutoff(rule, **options)._choice
        assert choice is not None
        unkept = (n for place, n in crowded.get(sought, {}).items() if place in choice.points)
        return dataclasses.replace(choice, n_unkept=sum(unkept)).point()

    def at(self, threshold: Any, **options: Any) -> OperatingPoint:
        """The operating point of one of the curve's `thresholds`, or of one given to `scan`."""
        point, spans = self._counts.point_at(threshold), self._spans
        known = point == len(spans) or spans[point] == 1 or self._is_kept(threshold, point)
        self._require(known, "that threshold", "thresholds", [threshold])
        return super().at(threshold, **options)

    def zones(self, thresholds: Iterable[Any], **options: Any) -> Zones:
        """As for `Roc`, between thresholds that `at` takes."""
        found = super().zones(thresholds, **options)
        for point in found.points:
            self.at(point.threshold)
        return found

    def grey_zone(self, *, rule_out: float = 0.95, rule_in: float = 0.95, **options: Any) -> Zones:
        """As for `Roc`, if both limits were given to `scan` in `cutoffs`."""
        self.cutoff(min_sensitivity=rule_out)
        self.cutoff(min_specificity=rule_in)
        return super().grey_zone(rule_out=rule_out, rule_in=rule_in, **options)

    def partial_auc(
        self, *, fpr: tuple[float, float] | None = None, tpr: tuple[float, float] | None = None
    ) -> areas.PartialAuc:
        """The area over a range that was given to `scan` in `partial_areas`."""
        span = areas.partial_range(fpr, tpr)
        return areas.partial_auc(self._counts, *span, self._hidden_area(PartialArea(*span)))

    def gains(self, quantiles: int = 10, *, prevalence: float | None = None) -> Table:
        """Gains in any number of shares that divides 100, or the `gains` given to `scan`."""
        table = super().gains(quantiles, prevalence=prevalence)
        called, edges = called_share(self._counts, to_prevalence(prevalence)), table["share"][:-1]
        # The table gives the scores on both sides of each edge.
        steps = called.searchsorted(np.r_[edges - ROUNDING, edges + ROUNDING]) - 1
        known = self._spans[steps] == 1
        if prevalence is not None:
            self._require(known.all() or self._knows(prevalence), "them", "prevalence", prevalence)
        self._require(known.all(), "those gains", "gains", quantiles)
        return table

    def precision_recall(self, *, prevalence: float | None = None) -> PrecisionRecall:
        """The kept points, with the exact area at the observed prevalence or that of `scan`."""
        curve = super().precision_recall(prevalence=prevalence)
        if not self._counts.thinned:
            return curve
        self._require(self._knows(prevalence), "that precision", "prevalence", prevalence)
        area = sums.average_precision(self._summary.sums, to_prevalence(prevalence))
        return dataclasses.replace(curve, average_precision=area)

    def sensitivity_interval(self, level: float = 0.95, *, specificity: float) -> Estimate:
        """As for `Roc`, at a `min_specificity` given to `scan` in `cutoffs`."""
        found = super().sensitivity_interval(level, specificity=specificity)
        self._require_near("specificity", specificity, found.level)
        return found

    def specificity_interval(self, level: float = 0.95, *, sensitivity: float) -> Estimate:
        """As for `Roc`, at a `min_sensitivity` given to `scan` in `cutoffs`."""
        found = super().specificity_interval(level, sensitivity=sensitivity)
        self._require_near("sensitivity", sensitivity, found.level)
        return found

    def guaranteed_cutoff(self, **limit: Any) -> OperatingPoint:
        """As for `Roc`, at a limit given to `scan` in `cutoffs`."""
        found = super().guaranteed_cutoff(**limit)
        point = found._on_curve()[1]
        known = (self._spans[max(point - 1, 0) : point + 1] == 1).all()
        rule = {name: rate for name, rate in limit.items() if name.startswith("min_") and rate}
        rule = rule or {"min_specificity": 1 - limit["max_fpr"]}
        self._require(known, "that guarantee", "cutoffs", [rule])
        return found

    def grouped(self, *, level: float = 0.95, method: Formula | None = None) -> Grouped:
        """The table of the groups in `by`, as `rocline.grouped` gives it."""
        if self._groups is None:
            raise _not_sought("groups", "by", "COLUMN")
        formula = to_formula(method, not self._counts.exact)
        return dataclasses.replace(self._groups, level=to_level(level), _formula=formula)

    def calibration(
        self, *, level: float = 0.95, method: Literal["robust", "wald"] = "robust"
    ) -> Calibration:
        """As `rocline.calibration`, if `scan` was given `calibration`."""
        from rocline.analyses.calibration import calibration_of

        whole = self._summary.whole
        if not whole.questions.calibration:
            raise _not_sought("calibration", "calibration", True)
        if method not in ("robust", "wald"):
            raise InputError(f"{option('method', repr(method))} is neither 'robust' nor 'wald'.")
        return calibration_of(
            Outcomes.joined([each.outcomes for each in self._risks() if each.outcomes]),
            (whole.n_pos, whole.n_neg),
            groups=whole.questions.calibration_groups,
            level=to_level(level),
            classical=method == "wald",
            weight_unit=whole.unit,
            notes=self._input_notes,
        )

    def decision_curve(
        self, *, prevalence: float | None = None, level: float = 0.95
    ) -> DecisionCurve:
        """As `rocline.decision_curve`, if `scan` was given `decision_curve`."""
        return decision_curves({"risk": self}, prevalence, level, named=False)

    def table(self, *, prevalence: float | None = None) -> Table:
        """Every metric of an operating point, for the kept thresholds."""
        table = super().table(prevalence=prevalence)
        return dataclasses.replace(table, notes=table.notes + self._thinning)

    def convex_hull(self) -> ConvexHull:
        self._require_every_point("The convex hull")
        return super().convex_hull()

    def assess(self, *, fpr: float, tpr: float, prevalence: float | None = None) -> Assessment:
        self._require_every_point("Judging a target point")
        return super().assess(fpr=fpr, tpr=tpr, prevalence=prevalence)

    def band(self, level: float = 0.95, **options: Any) -> Band:
        self._require_every_point("A band")
        return super().band(level, **options)

    def binormal(self, level: float = 0.95, **options: Any) -> Binormal:
        self._require_every_point("The binormal model")
        return super().binormal(level, **options)

    def summary(self) -> dict[str, Any]:
        """`to_dict()` without the arrays of points."""
        return super().summary() | {"n_scores": self.n_scores, "curve_error": self.curve_error}

    def sections(self) -> Iterator[Section]:
        whole, scores = self._summary.whole, counted(self.n_scores, "distinct score")
        title = f"Scan of {both_counted(whole.n_pos, whole.n_neg)}, with {scores}"
        yield curve_section(title, self).saying(*self._thinning)
        yield from self._groups.sections() if self._groups is not None else ()

    def _in_legend(self, kind: Kind, prevalence: float | None) -> str | None:
        if kind == "pr" and self._knows(prevalence):
            area = sums.average_precision(self._summary.sums, to_prevalence(prevalence))
            assumed = f" at prevalence {percent(prevalence)}" if prevalence else ""
            return f"AP {fixed(area, 3)}{assumed}"
        return {"roc": f"AUC {fixed(self.auc, 3)}", "gains": f"Gini {fixed(self.gini, 3)}"}.get(
            kind
        )

    def _measured(self, area: Area) -> Measured:
        if not self._counts.thinned:
            return super()._measured(area)
        summary, design = self._summary, self._design
        if isinstance(area, Auc):
            value, totals = self.auc, (self._counts.total_pos, self._counts.total_neg)
            variance = summary.placements.spread(value, *totals, *design.n_cases).variance
        elif isinstance(area, PartialArea):
            value = self.partial_auc(**{area.axis: (area.low, area.high)}).raw / area.scale
            variance = sums.partial_variance(summary.sums, design, area)
        else:
            asked, value = summary.whole.questions.precision_interval, self.average_precision
            self._require(asked, "this interval", "precision_interval", True)
            variance = sums.precision_variance(summary.sums, design, value)
        return _Summed(design, area, value, variance, summary.tied)

    def _hidden_area(self, area: PartialArea) -> float:
        asked, span = self._summary.whole.questions.partial_areas, (area.low, area.high)
        self._require(area in asked, f"the {area.name}", "partial_areas", [{area.axis: span}])
        return sums.hidden_area(self._summary.sums, self._counts, area) if area in asked else 0.0

    def _risks(self, name: str = "The score") -> list[sums.Risks]:
        risks = [each.risks for each in self._summary.sums]
        if any(isinstance(each, InputError) for each in risks):
            lowest, highest = (self._counts.threshold(end) for end in (len(self.fpr) - 1, 1))
            require_risks(float(lowest), float(highest), name)
        return [each for each in risks if isinstance(each, sums.Risks)]

    @property
    def _spans(self) -> NDArray[np.intp]:
        assert self._counts.spans is not None
        return self._counts.spans

    def _knows(self, prevalence: float | None) -> bool:
        return to_prevalence(prevalence) in (None, self._summary.whole.questions.prevalence)

    def _is_kept(self, threshold: Any, point: int) -> bool:
        return bool(self._counts.threshold(point) == threshold)

    @property
    def _thinning(self) -> tuple[str, ...]:
        note = (
            f"These numbers are exact. The curve keeps {len(self.fpr):,} points, and is within "
            f"{self.curve_error:g} of the whole."
        )
        return (note,) * self._counts.thinned

    def _require_near(self, fixed: str, rate: float, level: float) -> None:
        """Refuse an interval at a fixed rate, if it reaches steps that were thinned."""
        along, at = (self.tpr, rate) if fixed == "sensitivity" else (self.fpr, 1 - rate)
        share = Confusion(self._design, int(along.searchsorted(at - ROUNDING))).share(fixed)
        reach = critical_z(level) * math.sqrt(at * (1 - at) / share.size) + ROUNDING
        first, last = along.searchsorted([at - reach, at + reach])
        known = (self._spans[max(first - 1, 0) : last] == 1).all()
        self._require(known, f"that {fixed}", "cutoffs", [{f"min_{fixed}": rate}])

    def _require(self, known: Any, what: str, name: str, value: Any) -> None:
        if self._counts.thinned and not known:
            raise _not_sought(f"{what}, and its curve is thinned", name, value)

    def _require_every_point(self, what: str) -> None:
        if self._counts.thinned:
            raise InputError(f"{what} needs every point of the curve, and so the rows in memory.")


def to_scan(summary: CurveSummary, classes: Classes, notes: tuple[str, ...]) -> Scan:
    """The result, with its scores in the user's terms."""
    return Scan(in_own_terms(summary.counts, summary.whole.scale), classes, notes, _summary=summary)


def in_own_terms(counts: Counts, scale: Scale) -> Counts:
    """The table with the ratings, decimals or dates that its integer scores stand for."""
    if scale.arrow_type is None or counts.scores is None:
        return dataclasses.replace(counts, levels=scale.ratings or counts.levels)
    stored = from_integers(unranked(counts.scores, counts.levels), scale.arrow_type)
    scores = to_scores(to_column(stored, "The score"), "The score")
    return dataclasses.replace(counts, scores=scores.values, levels=scores.levels)


def decision_curves(
    curves: Mapping[str, Scan],
    prevalence: float | None,
    level: float,
    named: bool = True,
) -> DecisionCurve:
    """The decision curve of scans of the same rows."""
    from rocline.analyses.decision import decision_curve_of, to_thresholds

    first = next(iter(curves.values()))
    thresholds, notes = first._summary.whole.questions.risk_thresholds, first._input_notes
    if not thresholds:
        raise _not_sought("a decision curve", "decision_curve", True)
    cells = {
        name: np.sum([each.cells for each in risks if each.cells is not None], axis=0)
        for name, curve in curves.items()
        for risks in [curve._risks(f"The score {name!r}" if named else "The score")]
    }
    return decision_curve_of(
        cells,
        to_thresholds(thresholds),
        prevalence=prevalence,
        level=level,
        notes=notes,
        named=named,
    )


def _not_sought(what: str, name: str, value: Any) -> InputError:
    return InputError(
        f"The scan did not look for {what}. Scan again with {option(name, repr(value))}."
    )
