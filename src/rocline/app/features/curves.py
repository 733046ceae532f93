"""The curve of each score, with its areas, their intervals and the test of its AUC."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from rocline.analyses.curve.presenting import CURVE_METRICS, curve_section
from rocline.analyses.curve.roc import Roc, table_parts
from rocline.app.feature import (
    Feature,
    Figure,
    Headline,
    if_defined,
    interval_cells,
    stacked,
    verdict,
)
from rocline.app.options import CLASSES, Outputs, Request
from rocline.errors import InputError, option
from rocline.inference.estimate import Estimate, limits
from rocline.inference.p_values import CLAIMS
from rocline.inference.significance import AucTest
from rocline.methods import Statement
from rocline.phrasing import cell, ci_title, listed, number, p_text, percent
from rocline.results import Table
from rocline.sections import Section

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_OVERLAID = 12
_OF_PAIRS = ("reference", "margin", "at_specificity", "at_sensitivity", "venkatraman")
SIDES = {"two-sided": "two-sided", "greater": "one-sided (above)", "less": "one-sided (below)"}
_CAPTIONS = {
    "roc": "ROC curve. The dashed diagonal is chance.",
    "pr": "Precision against recall. A dashed line is the prevalence.",
    "det": "Detection error trade-off, on normal scales.",
    "gains": "Cumulative gains (CAP), between chance and a perfect score.",
    "threshold": "Sensitivity and specificity against the threshold.",
}


class Areas(NamedTuple):
    """What goes with one curve, by its keys in the JSON. What the data do not allow is None."""

    auc_interval: Estimate | None = None
    gini_interval: Estimate | None = None
    average_precision_interval: Estimate | None = None
    auc_test: AucTest | None = None
    assumed_average_precision: float | None = None  # at the request's prevalence
    delong_interval: Estimate | None = None  # beside one that other software does not give
    notes: tuple[str, ...] = ()


def resampling(request: Request) -> dict[str, Any]:
    """The keywords with which other areas follow the AUC into the bootstrap, if it is there."""
    if request.interval not in ("bootstrap", "bca"):
        return {}
    return {"method": request.interval, "replicates": request.replicates, "rng": request.seed}


def other_areas(request: Request) -> dict[str, Any]:
    """The keywords of the intervals of the partial AUC and of average precision."""
    formula = request.formula if request.published else None
    return resampling(request) or {"method": "delong" if formula == "newcombe" else formula}


class CurveAreas(Feature):
    def run(self) -> None:
        self._curves, self.resampled = self.study.curves, bool(resampling(self.request))
        if len(self.request.scores) < 2:
            self.request.refuse(_OF_PAIRS, "to a single score")
        self.areas: dict[str, Areas] = {}
        for name, curve in self._curves.items():
            with self.study.naming(name):
                self.areas[name] = self._measure(curve)

    def score_fields(self, name: str) -> dict[str, Any]:
        return self._curves[name].summary() | self.areas[name]._asdict()

    def score_row(self, name: str) -> dict[str, Any]:
        curve, areas = self._curves[name], self.areas[name]
        row = {part: getattr(curve, part) for part in ("direction", "n_pos", "n_neg", "auc")}
        row |= interval_cells("auc", areas.auc_interval)
        row["p_value"] = areas.auc_test and areas.auc_test.p_value
        return row | {part: getattr(curve, part) for part in ("gini", "ks", "average_precision")}

    def score_notes(self, name: str) -> Iterator[str]:
        areas = self.areas[name]
        for part in (areas, areas.auc_interval, areas.auc_test):
            yield from part.notes if part else ()

    def answers(self) -> Iterator[str]:
        for name in self._curves if self.request.null_auc is not None else ():
            if (test := self.areas[name].auc_test) and test.p_value is not None:
                shown = verdict(test.p_value, self.request.level)
                yield (
                    f"{shown} that the AUC of {name}, {cell(test.auc)}, "
                    f"{CLAIMS[test.alternative]} {test.null:g} (p {p_text(test.p_value)})."
                )

    def headlines(self) -> Iterator[Headline]:
        for name in self.study.ranked[:4] if self.study.shape not in CLASSES else ():
            title = "AUC" if len(self._curves) == 1 else f"AUC of {name}"
            yield Headline.of(title, self._curves[name].auc, self.areas[name].auc_interval)

    def sections(self, detailed: bool) -> Iterator[Section]:
        several = len(self._curves) > 1
        if several and self.study.shape in ("cases", "grades"):
            yield self._ranking()
        for name in self.study.ranked if detailed or not several else ():
            section = self.section(name, name if several else "Curve")
            usual = self.areas[name].delong_interval if detailed else None
            yield section.saying(f"To check elsewhere: AUC {usual.sentence}." if usual else "")

    def section(self, name: str, title: str) -> Section:
        """Every number of one curve."""
        areas = self.areas[name]
        intervals = {part: getattr(areas, f"{part}_interval", None) for part in CURVE_METRICS}
        section = curve_section(title, self._curves[name], intervals)
        if areas.assumed_average_precision is not None:
            assumed = f"Average precision at prevalence {percent(self.request.prevalence)}"
            rows = [section.rows[row] for row in range(len(section.rows))]
            rows.append((assumed, cell(areas.assumed_average_precision), ""))
            section = section._replace(rows=rows)
        test, interval = areas.auc_test, areas.auc_interval
        return section.saying(
            f"{test.sentence}." if test else "",
            f"AUC interval: {interval.method}." if interval else "",
        )

    def figures(self) -> Iterator[Figure]:
        request, of_points = self.request, self.study.shape == "points"
        has_precision = not of_points or request.prevalence is not None
        reported = {"roc": True, "pr": has_precision, "gains": request.gains is not None}
        for kind, caption in _CAPTIONS.items():
            draw = functools.partial(self._draw, kind)
            yield Figure(kind, caption, draw, reported.get(kind, False))

    def draw_one(
        self, ax: Axes | None, name: str, label: str | None, kind: Any, look: Outputs, style: Any
    ) -> Axes:
        """One curve, with what the other features add to it."""
        interval = self.areas[name].auc_interval if kind == "roc" else None
        options: dict[str, Any] = {"label": label, "interval": interval or False}
        for feature in self.study.features:
            options |= feature.plot_options(name, kind)
        options |= {
            "log_fpr": look.log_fpr,
            "log_tpr": look.log_tpr,
            "prevalence": self.request.prevalence,
        }
        ax = self._curves[name].plot(ax, kind=kind, **options, **style)
        for feature in self.study.features:
            feature.overlay(ax, name, kind, look)
        return ax

    def tables(self) -> dict[str, Callable[[], Table]]:
        return {"thresholds": self._thresholds, "scores": self.table_of_scores}

    def table_parts(self, kind: str) -> Iterator[Table] | None:
        return self._threshold_parts() if kind == "thresholds" else None

    def table_of_scores(self) -> Table:
        """A row per score, with the cells that each feature adds."""
        rows = [{"score": name} for name in self.study.ranked]
        features, place = self.study.features, self.study.features.index(self)
        for feature in features[place:] + features[:place]:  # a score's own numbers come first
            for row in rows:
                row |= feature.score_row(row["score"])
        return Table.of_rows(rows)

    def methods(self) -> Iterator[Statement]:
        if self.study.shape == "points":
            yield Statement(
                "The given points, with (0, 0) and (1, 1), were joined by straight lines, and the "
                "area under the ROC curve (AUC) was found by the trapezoid rule."
            )
        else:
            yield Statement(
                "Empirical ROC curves were drawn through every distinct score, and the area under "
                "each (AUC) was found by the trapezoid rule, with tied scores counting half. "
                f"{self._direction_rule()} Average precision is the step-wise area under the "
                "precision-recall curve."
            )
        yield Statement(
            "Gini is 2 AUC - 1, KS is the largest gap between the true and false positive rates, "
            "and the equal error rate is where the curve has equal rates of both errors."
        )
        for areas in self.areas.values():
            if interval := areas.auc_interval:
                yield interval.method.stated("For the AUC and Gini, they come from {}.")
            if interval := areas.delong_interval:
                yield interval.method.stated("A second interval, to check by, comes from {}.")
            if interval := areas.average_precision_interval:
                yield interval.method.stated("For average precision, they come from {}.")
        for test in filter(None, (areas.auc_test for areas in self.areas.values())):
            side = SIDES[test.alternative]
            yield test.method.stated(f"The AUC was tested against {test.null:g}, {side}, by {{}}.")

    def _measure(self, curve: Roc) -> Areas:
        request, notes = self.request, list(curve.notes)
        found = Areas(notes=curve.notes)
        if request.prevalence is not None:
            area = curve.precision_recall(prevalence=request.prevalence).average_precision
            found = found._replace(assumed_average_precision=area)
        if curve.n_pos is None:
            return found
        formula: Any = {"method": request.formula} if request.formula else {}
        resampled = resampling(request)
        null = 0.5 if request.null_auc is None else request.null_auc
        # What the user asked for by name must not fail quietly.
        interval = if_defined(
            lambda: curve.auc_interval(request.level, **resampled or formula),
            None if request.interval else notes,
        )

        def tested() -> AucTest:
            if request.interval != request.formula:  # the default may be a published one
                default = curve.auc_test(null, request.alternative)
                if default.method.published or not request.published:
                    return default
            return curve.auc_test(null, request.alternative, **formula)

        test = if_defined(tested, notes if request.null_auc is None else None)
        precision = if_defined(
            lambda: curve.average_precision_interval(request.level, **other_areas(request)),
            notes,
        )
        is_own = interval is not None and not interval.method.published
        return found._replace(
            auc_interval=interval,
            gini_interval=interval and interval.rescaled(2, -1),
            average_precision_interval=precision,
            auc_test=test,
            delong_interval=curve.auc_interval(request.level, method="delong") if is_own else None,
            notes=tuple(dict.fromkeys(notes)),
        )

    def _ranking(self) -> Section:
        rows, sentences = [], ["AP is average precision, at the observed prevalence."]
        for name in self.study.ranked:
            curve, (interval, _, _, test, *_) = self._curves[name], self.areas[name]
            rows.append(
                (
                    name,
                    curve.direction or "",
                    *map(number, (curve.n_pos, curve.n_neg, curve.auc)),
                    limits(interval),
                    p_text(test.p_value) if test else "",
                    *map(number, (curve.gini, curve.ks, curve.average_precision)),
                )
            )
            if test:
                sentences.append(f"p tests that the AUC {CLAIMS[test.alternative]} {test.null:g}.")
            if interval:
                sentences.append(f"AUC intervals: {interval.method}.")
        ci = ci_title(self.request.level)
        head = ("Score", "Positive if", "Pos", "Neg", "AUC", ci, "p", "Gini", "KS", "AP")
        return Section("Scores, from the best", head, rows, list(dict.fromkeys(sentences)), 2)

    def _direction_rule(self) -> str:
        lower = [name for name, curve in self._curves.items() if curve.direction == "lower"]
        rule = "A case was called positive when its score was at or {} the threshold"
        if len(lower) in (0, len(self._curves)):
            return rule.format("below" if lower else "above") + "."
        return f"{rule.format('above')}, or at or below it for {listed(lower, 50)}."

    def _draw(self, kind: str, look: Outputs) -> Axes:
        from rocline.plotting.style import line_style

        ax, names = None, self.study.ranked
        # In the order given, so that a score has one colour in every figure and on the page.
        for place, name in enumerate(self._curves):
            if name in names[:MOST_OVERLAID]:
                label = None if self.study.shape == "points" else name
                ax = self.draw_one(ax, name, label, kind, look, line_style(place))
        assert ax is not None
        if len(names) > MOST_OVERLAID:
            ax.set_title(f"The best {MOST_OVERLAID} of {len(names)} curves", fontsize=10)
        return ax

    def _thresholds(self) -> Table:
        if self.study.pieces:
            raise InputError(
                f"A table of all thresholds does not fit in memory. Save it with {option('table')}."
            )
        return stacked(
            {n: c.table(prevalence=self.request.prevalence) for n, c in self._curves.items()}
        )

    def _threshold_parts(self) -> Iterator[Table]:
        pieces, prevalence = self.study.pieces, self.request.prevalence
        for name, curve in self._curves.items():
            for part in pieces.thresholds(name) if pieces else table_parts(curve, prevalence):
                names = {"score": np.full(len(part), name, object)} if len(self._curves) > 1 else {}
                yield Table(names | {column: part[column] for column in part})
