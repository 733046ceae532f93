"""One curve under the threshold and prevalence controls."""

from __future__ import annotations

import dataclasses
import functools
from typing import Any

import numpy as np

from rocline.analyses.curve.point import OperatingPoint
from rocline.analyses.curve.presenting import POINT_METRICS
from rocline.app.features.curves import Curves
from rocline.app.features.cutoffs import Cutoff, Cutoffs, find_cutoff, typed_threshold
from rocline.app.study import Study
from rocline.app.web.blocks import Block, band_line, drawn_points, figure, line, roc_line
from rocline.app.web.choices import PRESETS, preset_options
from rocline.app.web.forms import FieldError, Form, blaming
from rocline.app.web.histograms import histograms
from rocline.app.web.slider import Slider
from rocline.inference.estimate import limits
from rocline.measures.confusion import predictive_values
from rocline.measures.precision import average_precision
from rocline.measures.thinning import with_extremes
from rocline.phrasing import cell, ci_title, percent, rate

_SHOWN = ("sensitivity", "specificity", "youden", "ppv", "npv", "accuracy")


class Explorer:
    """Whatever takes a pass over the whole curve is worked out once, so that sliding is quick."""

    def __init__(self, study: Study, name: str) -> None:
        self._name, self._curve, self._request = name, study.whole_curve(name), study.request
        self._cutoff = study.required(Cutoffs).results[name]
        self._has_interval = study.required(Curves).areas[name].auc_interval is not None
        self._counts = counts = self._curve._counts
        self._slider, self._histograms = Slider(counts), histograms(counts)
        precision = self._curve.precision_recall().precision
        self._drawn = with_extremes(drawn_points(counts)[1:] - 1, precision) + 1
        self._chosen = functools.lru_cache(16)(self._choose)

    def by_hand(self, controls: Form) -> str:
        """The threshold of the slider or of its field, as it would be typed."""
        if controls.choice("rule", ("slider", "typed")) == "slider":
            point = self._slider.point(controls.whole("position"))
            return self._counts.spelled(self._counts.threshold(point))
        if not (typed := controls.text("threshold").strip()):
            raise FieldError.at("threshold", "Give a threshold, or move the slider.")
        return typed

    def curve(self, colour: int) -> Block:
        """The ROC curve and the histograms, which no control changes."""
        level = self._request.level
        lines = [roc_line(self._name, self._counts, colour=colour, strong=True)]
        if self._has_interval:
            lines.append(band_line(self._curve.band(level), colour))
        return {
            "lines": lines,
            "caption": f"AUC {cell(self._curve.auc)}",
            "histograms": self._histograms.block(),
            "score": self._name,
        }

    def precision(self, colour: int, prevalence: float | None) -> Block:
        """The precision-recall curve, above the line that chance would give."""
        counts, share = self._counts, prevalence or self._counts.prevalence
        tpr, fpr = counts.tpr[self._drawn], counts.fpr[self._drawn]
        ppv = predictive_values(tpr, fpr, 1.0, 1.0, share)["ppv"]
        area = average_precision(counts, prevalence)
        steps = {"colour": colour, "strong": True, "stepped": True}
        return {
            "lines": [
                line(self._name, np.r_[0, tpr], np.r_[ppv[0], ppv], **steps),
                line("", np.array([0, 1]), np.array([share, share]), colour="soft"),
            ],
            "caption": f"AP {cell(area)} at prevalence {percent(share)}",
        }

    def point(self, controls: Form) -> Block:
        """Where the controls put the threshold, and what it achieves."""
        prevalence, chosen = controls.prevalence(), None
        if controls.text("rule") in PRESETS:
            options = preset_options(controls)
            if "cost_fp" in options:  # no other preset moves with the prevalence
                options["prevalence"] = prevalence
            chosen = self._chosen(**options) if options else self._cutoff
            threshold = chosen.point.threshold
        with blaming("threshold"):
            if chosen is None:
                threshold = typed_threshold(self.by_hand(controls), self._curve)
            point = self._curve.at(threshold, prevalence=prevalence)
        place = self._counts.point_at(threshold)
        rule = point.condition_on(self._name)
        return {
            "position": self._slider.position(place),
            "last_position": self._slider.last,
            "threshold": self._counts.spelled(threshold),
            "condition": f"positive if {rule}".replace(" >= ", " ≥ ").replace(" <= ", " ≤ "),
            "spoken": (
                f"{rule}: sensitivity {percent(point.sensitivity)}, specificity "
                f"{percent(point.specificity)}, PPV {percent(point.ppv)}"
            ),
            "prevalence": point.prevalence,
            "prevalence_text": percent(point.prevalence),
            "observed_text": percent(self._counts.prevalence),
            "on_roc": [point.fpr, point.tpr],
            "on_precision": None if point.ppv is None else [point.tpr, point.ppv],
            "called": self._histograms.called_positive(place),
            "direction": self._counts.direction,
            "matrix": _matrix(point),
            "figures": self._figures(point),
            "remark": self._remark(chosen),
            "notes": list(point.notes if chosen is None else chosen.notes),
        }

    def _choose(self, **options: Any) -> Cutoff:
        return find_cutoff(self._curve, dataclasses.replace(self._request, **options))

    def _figures(self, point: OperatingPoint) -> list[Block]:
        has_intervals = self._cutoff.intervals is not None
        intervals: Any = point.intervals(self._request.level) if has_intervals else {}
        blocks = []
        for name in _SHOWN:
            words, spell = POINT_METRICS[name]
            value = spell(getattr(point, name)) or "undefined"
            blocks.append(figure(words, value, limits(intervals.get(name), spell)))
        return blocks

    def _remark(self, chosen: Cutoff | None) -> str:
        remark = f"The small figures are each one's {ci_title(self._request.level)}."
        if chosen is None or chosen.validation is None:
            return remark
        sensitivity, specificity = (
            rate(chosen.validation.corrected[name].value) for name in ("sensitivity", "specificity")
        )
        return (
            f"{remark} A threshold chosen on the data flatters itself: on new data, expect "
            f"sensitivity {sensitivity} and specificity {specificity}."
        )


def _matrix(point: OperatingPoint) -> Block:
    shares = {"tp": point.tpr, "fn": 1 - point.tpr, "fp": point.fpr, "tn": point.specificity}
    return {name: {"count": cell(getattr(point, name)), "share": s} for name, s in shares.items()}
