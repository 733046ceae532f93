"""Draw one curve as ROC, precision-recall, DET, gains or rates against threshold."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, get_args

import numpy as np
from matplotlib import cbook
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from numpy.typing import NDArray

from rocline.errors import InputError, option
from rocline.inference.band import Band
from rocline.inference.estimate import Estimate
from rocline.measures.areas import auc
from rocline.measures.confusion import predictive_values
from rocline.measures.criteria import prevalence_needed
from rocline.measures.precision import precision_recall
from rocline.measures.shape import equal_error_rate
from rocline.measures.thinning import visible_points, with_extremes
from rocline.phrasing import fixed, listed, percent
from rocline.plotting import scales
from rocline.plotting.marks import Marked, caption, given_points, mark, remove_captions
from rocline.plotting.style import (
    as_text,
    axes_or_new,
    frame,
    interval_text,
    legend,
    line_style,
    reference_line,
    unit_square,
)
from rocline.ranking.counts import Counts

Kind = Literal["roc", "pr", "det", "gains", "threshold"]

FPR_LABEL = "False positive rate (1 \N{MINUS SIGN} specificity)"
TPR_LABEL = "True positive rate (sensitivity)"
_CURVE_ID = "curve-"


def draw_curve(
    ax: Axes | None,
    counts: Counts,
    *,
    kind: Kind = "roc",
    label: str | None = None,
    points: Sequence[Marked] = (),
    log_fpr: bool = False,
    log_tpr: bool = False,
    prevalence: float | None = None,
    band: Band | None = None,
    interval: Estimate | None = None,
    numbers: str | None = None,
    style: Mapping[str, Any] | None = None,
) -> Axes:
    """Add a curve to `ax`. `numbers` replaces the legend's "AUC 0.731" or the like."""
    if kind not in get_args(Kind):
        raise InputError(f"{option('kind', repr(kind))} is none of {listed(get_args(Kind))}.")
    if kind != "roc" and (log_fpr or log_tpr or band is not None or interval is not None):
        raise InputError(f"A log axis, a band or an interval needs {option('kind', repr('roc'))}.")
    if interval is not None:
        if not isinstance(interval, Estimate):
            raise InputError(f"{option('interval')} takes True, or a result of auc_interval().")
        numbers = (
            f"AUC {interval_text(interval.value, interval.low, interval.high, interval.level)}"
        )
    prevalence_used = prevalence or counts.prevalence
    if kind in ("pr", "gains") and prevalence_used is None:
        raise prevalence_needed("precision" if kind == "pr" else "gains")
    if kind == "threshold" and counts.scores is None:
        raise InputError("A curve from points has no thresholds to plot against.")

    ax = axes_or_new(ax)
    place = sum((line.get_gid() or "").startswith(_CURVE_ID) for line in ax.lines)
    if place:
        remove_captions(ax)
    look = line_style(place) | cbook.normalize_kwargs(dict(style or {}), Line2D)
    drawing = _Drawing(ax, counts, label, numbers, points, place, look)
    if kind == "roc":
        drawing.roc(log_fpr or ax.get_xscale() == "log", log_tpr or ax.get_yscale() == "log", band)
    elif kind == "pr":
        drawing.precision_recall(prevalence)
    elif kind == "gains":
        drawing.gains(prevalence_used or 0.0)
    elif kind == "det":
        drawing.det()
    else:
        drawing.thresholds()
    return ax


@dataclass(frozen=True)
class _Drawing:
    ax: Axes
    counts: Counts
    label: str | None
    numbers: str | None
    points: Sequence[Marked]
    place: int  # among the curves on these axes
    look: dict[str, Any]

    def roc(self, log_fpr: bool, log_tpr: bool, band: Band | None) -> None:
        (fpr, tpr), bent = self._rates(), log_fpr or log_tpr
        if not self.place:
            unit_square(self.ax, FPR_LABEL, TPR_LABEL)
            chance = np.r_[0, np.geomspace(1e-12, 1, 600)] if bent else [0, 1]
            reference_line(self.ax, chance, chance)
        left = scales.log_axis(self.ax, "x", fpr) if log_fpr else 0.0
        bottom = scales.log_axis(self.ax, "y", tpr) if log_tpr else 0.0
        if bent:
            fpr, tpr = scales.bendable(fpr, tpr)
        area = auc(self.counts)
        self._line(fpr, tpr, f"AUC {fixed(area, 3)}")
        if self.counts.is_published and "marker" not in self.look:
            given_points(self.ax, self.counts, self.look["color"])
        if band is not None:
            self.ax.fill_between(
                band.fpr,
                band.low,
                band.high,
                color=self.look["color"],
                alpha=0.14,
                linewidth=0,
                label=None if self.place else f"{percent(band.level)} simultaneous band",
            )
        self._mark([(max(p.fpr, left), max(p.tpr, bottom)) for p in self.points], below=True)
        # On a log axis, a curve can pass through any corner.
        legend(self.ax, "below" if bent else "upper left" if area < 0.4 else "lower right")

    def precision_recall(self, prevalence: float | None) -> None:
        curve = precision_recall(self.counts, prevalence)
        kept = visible_points(self.counts.tp[1:], self.counts.fp[1:])
        kept = with_extremes(kept, curve.precision)
        unit_square(self.ax, "Recall (sensitivity)", "Precision (PPV)")
        reference_line(self.ax, [0, 1], [curve.prevalence] * 2)
        # Steps, so that the area under the line is the average precision.
        recall, precision = np.r_[0, curve.recall[kept]], curve.precision[np.r_[0, kept]]
        numbers = f"AP {curve.average_precision:.3f}"
        if prevalence is not None:
            numbers += f" at prevalence {percent(prevalence)}"
        self._line(recall, precision, numbers, drawstyle="steps-pre")
        places = [
            (p.tpr, predictive_values(p.tpr, p.fpr, 1.0, 1.0, curve.prevalence)["ppv"])
            for p in self.points
        ]
        self._mark(places, below=False)
        legend(self.ax, "best" if prevalence is None else "below")

    def gains(self, prevalence: float) -> None:
        def called(fpr: Any, tpr: Any) -> Any:
            return prevalence * tpr + (1 - prevalence) * fpr

        if not self.place:
            unit_square(self.ax, "Share of cases called positive", "Share of positives captured")
            reference_line(self.ax, [0, 1, prevalence, 0], [0, 1, 1, 0])
        fpr, tpr = self._rates()
        self._line(called(fpr, tpr), tpr, f"Gini {2 * auc(self.counts) - 1:.3f}")
        self._mark([(called(p.fpr, p.tpr), p.tpr) for p in self.points], below=True)
        legend(self.ax)

    def det(self) -> None:
        fpr, tpr = self._rates()
        if not self.place:
            frame(self.ax, "False positive rate", "False negative rate")
            chance = scales.bendable(np.array([0.0, 1.0]), np.array([0.0, 1.0]))[0]
            reference_line(self.ax, chance, 1 - chance)
        low = scales.probit_axes(self.ax, np.r_[fpr, 1 - tpr])
        fpr, tpr = scales.bendable(fpr, tpr)
        self._line(fpr, 1 - tpr, f"EER {percent(equal_error_rate(self.counts))}")
        self._mark([(max(p.fpr, low), max(1 - p.tpr, low)) for p in self.points], below=False)
        legend(self.ax, "lower left")

    def thresholds(self) -> None:
        counts = self.counts
        assert counts.scores is not None
        kept = np.union1d(visible_points(counts.tp, counts.fp), [1])[1:]
        scores = counts.scores[kept - 1].astype(np.float64)
        frame(self.ax, "Threshold", "Rate")
        self.ax.set_ylim(-0.015, 1.015)
        if counts.levels is not None:
            ticks = kept[:: math.ceil(len(kept) / 12)].tolist()
            names = [as_text(counts.threshold(point)) for point in ticks]
            self.ax.set_xticks(counts.scores[np.array(ticks) - 1], names)
        steps: dict[str, Any] = {"drawstyle": "steps-post"}
        self._line(
            scores, counts.tp[kept] / counts.total_pos, "sensitivity", **steps | {"linestyle": "-"}
        )
        steps.update(linestyle=(0, (3, 1.5)), label=self._name("specificity"))
        self.ax.plot(scores, 1 - counts.fp[kept] / counts.total_neg, **self.look | steps)
        for point in self.points:
            if point.threshold is not None and (reached := counts.point_at(point.threshold)):
                at = point.threshold if counts.levels is None else counts.scores[reached - 1]
                mark(self.ax, point, [at, at], [point.tpr, 1 - point.fpr], self.look["color"])
        legend(self.ax, "below")

    def _rates(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        counts = self.counts
        kept = visible_points(counts.tp, counts.fp)
        return counts.fp[kept] / counts.total_neg, counts.tp[kept] / counts.total_pos

    def _name(self, numbers: str) -> str:
        if self.label is None:
            return numbers[0].upper() + numbers[1:]
        return f"{as_text(self.label)} ({numbers})"

    def _line(self, x: Any, y: Any, numbers: str, **own: Any) -> None:
        own = self.look | own
        own.update(label=self._name(self.numbers or numbers), gid=f"{_CURVE_ID}{self.place}")
        self.ax.plot(x, y, **own)

    def _mark(self, places: Sequence[tuple[float, float]], *, below: bool) -> None:
        for point, (x, y) in zip(self.points, places, strict=True):
            mark(self.ax, point, [x], [y], self.look["color"])
            if not self.place:
                caption(self.ax, point, x, y, below=below)
