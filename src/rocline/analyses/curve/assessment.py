"""Any point, judged against a curve."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from rocline.analyses.curve.point import OperatingPoint, defined
from rocline.analyses.curve.presenting import point_section
from rocline.measures.areas import height_range
from rocline.measures.confusion import UNDEFINED_NOTE, predictive_values, rates
from rocline.measures.criteria import Youden
from rocline.measures.optimum import best_points
from rocline.ranking.counts import ROUNDING, Counts
from rocline.sections import Section

Position = Literal["on", "above", "below"]


@dataclass(frozen=True, repr=False, kw_only=True)
class Assessment(OperatingPoint):
    """A target point. It has a threshold only if it is one of the curve's own points."""

    position: Position
    curve_tpr: float  # the curve's nearest TPR at the target's FPR
    gap: float  # the target's TPR minus that
    best_youden: float
    youden_gap: float  # the best J minus the target's
    verdict: str

    def sections(self) -> Iterator[Section]:
        yield point_section(self).saying(self.verdict)


def assess(counts: Counts, fpr: float, tpr: float, prevalence: float | None) -> Assessment:
    """Compare (`fpr`, `tpr`) with the curve at the same FPR, and with its best Youden J."""
    point = min(int(counts.fpr.searchsorted(fpr - ROUNDING)), len(counts.fpr) - 1)
    # A step that is off the target by rounding alone is still the target's step.
    at = float(counts.fpr[point]) if abs(counts.fpr[point] - fpr) <= ROUNDING else fpr
    low, high = height_range(counts.fpr, counts.tpr, at)
    curve_tpr = min(max(tpr, low), high)
    gap = _beyond_rounding(tpr - curve_tpr)
    position: Position = "above" if gap > 0 else "below" if gap < 0 else "on"

    point = max(point, int(counts.tpr.searchsorted(tpr - ROUNDING)))
    is_own = abs(counts.fpr[point] - fpr) <= ROUNDING and abs(counts.tpr[point] - tpr) <= ROUNDING
    best = best_points(counts, Youden())[1]
    youden_gap = _beyond_rounding(best - (tpr - fpr))
    prevalence = prevalence or counts.prevalence
    metrics = rates(tpr, fpr, 1.0, 1.0)
    if prevalence is not None:
        metrics |= predictive_values(tpr, fpr, 1.0, 1.0, prevalence)
    metrics = defined(metrics)

    where = "The target is on the curve."
    if gap:
        where = (
            f"The target is {abs(gap):.4g} {position} the curve, whose TPR is {curve_tpr:.4g} "
            f"at FPR {fpr:.4g}."
        )
    versus = "equals the curve's best"
    if youden_gap:
        side = "short of" if youden_gap > 0 else "more than"
        versus = f"is {abs(youden_gap):.4g} {side} the curve's best, {best:.4g}"
    return Assessment(
        rule="target",
        threshold=counts.threshold(point) if is_own else None,
        prevalence=prevalence,
        position=position,
        curve_tpr=curve_tpr,
        gap=gap,
        best_youden=best,
        youden_gap=youden_gap,
        verdict=f"{where} Its Youden J, {tpr - fpr:.4g}, {versus}.",
        notes=(UNDEFINED_NOTE,) if None in metrics.values() else (),
        **metrics,
    )


def _beyond_rounding(difference: float) -> float:
    return difference if abs(difference) > ROUNDING else 0.0
