"""One curve under the threshold and prevalence controls."""

from __future__ import annotations

import dataclasses
import functools
from typing import Any

import numpy as np

from rocline.analyses.curve.point import OperatingPoint
from rocline.analyses.curve.presenting import POINT_METRICS
from rocline.app.feature import Headline
from rocline.app.features.cutoffs import Cutoff, Cutoffs, find_cutoff, typed_threshold
from rocline.app.options import Request
from rocline.app.study import Study
from rocline.app.web.blocks import Block, drawn_points, line, roc_line
from rocline.app.web.data.histograms import Histograms
from rocline.app.web.data.slider import Slider
from rocline.app.web.forms import FieldError, Form, blaming
from rocline.inference.estimate import limits
from rocline.measures.criteria import to_criterion
from rocline.measures.thinning import with_extremes
from rocline.phrasing import cell, ci_title, percent, rate, with_signs

_SHOWN = ("sensitivity", "specificity", "youden", "ppv", "npv", "accuracy")
# The options that each preset takes from its own fields.
_PRESETS = {
    "balanced": (),
    "screening": ("min_sensitivity",),
    "few-alarms": ("min_specificity",),
    "cost": ("cost_fp", "cost_fn"),
}
_BLIND_TO_PREVALENCE = (None, "youden", "closest")


class Explorer:
    """Whatever takes a pass over the whole curve is worked out once, so that sliding is quick."""

    def __init__(self, study: Study, name: str) -> None:
        self._name, self._colour = name, list(study.curves).index(name)
        self._curve = curve = study.curves[name]
        self._request = study.request_for(name)
        given = self._request.given().items()
        self._is_balanced = all(v == "youden" for n, v in given if Request.options()[n].per_score)
        self._slider, self._histograms = Slider(curve), Histograms(curve)
        self._drawn = with_extremes(drawn_points(curve)[1:] - 1, curve.precision_recall().precision)
        self._first = study.required(Cutoffs).results[name]
        self._cutoff_under = functools.lru_cache(16)(functools.partial(find_cutoff, curve))

    def rule(self, controls: Form) -> dict[str, Any]:
        """The options that the controls stand for; none until the user has touched them."""
        kind = controls.choice("rule", ("", "slider", "typed", *_PRESETS))
        if kind == "slider":
            assert self._curve.thresholds is not None
            threshold = self._curve.thresholds.item(
                self._slider.place_at(controls.whole("position"))
            )
            return {"thresholds": (self._curve.spelled(threshold),)}
        if kind == "typed":
            if not (typed := controls.text("threshold").strip()):
                raise FieldError.at("threshold", "Give a threshold, or move the slider.")
            return {"thresholds": (typed,)}
        if kind == "balanced":
            return {"cutoff": "youden"}
        return {name: self._setting(controls, name) for name in _PRESETS.get(kind, ())}

    def curve(self) -> Block:
        """The ROC curve and the histograms, which no control changes."""
        return {
            "lines": [roc_line(self._name, self._curve, colour=self._colour, strong=True)],
            "caption": f"AUC {cell(self._curve.auc)}",
            "histograms": self._histograms.block(),
            "score": self._name,
        }

    def precision(self, prevalence: float | None) -> Block:
        """The precision-recall curve, above the line that chance would give."""
        whole = self._curve.precision_recall(prevalence=prevalence)
        recall, ppv, share = (
            whole.recall[self._drawn],
            whole.precision[self._drawn],
            whole.prevalence,
        )
        steps = {"colour": self._colour, "strong": True, "stepped": True}
        return {
            "lines": [
                line(self._name, np.r_[0, recall], np.r_[ppv[0], ppv], **steps),
                line("", np.array([0, 1]), np.array([share, share]), colour="soft"),
            ],
            "caption": f"AP {cell(whole.average_precision)} at prevalence {percent(share)}",
        }

    def point(self, controls: Form, prevalence: float | None) -> Block:
        """Where the controls put the threshold, and what it achieves."""
        rule, chosen = self.rule(controls), None
        with blaming("threshold"):
            if "thresholds" in rule:
                threshold = typed_threshold(rule["thresholds"][0], self._curve)
            else:
                chosen = self._chosen(rule, prevalence)
                threshold = chosen.point.threshold
            point = self._curve.at(threshold, prevalence=prevalence)
        place, condition = self._slider.place_of(point), point.condition_on(self._name)
        return {
            "position": self._slider.position(place),
            "last_position": self._slider.last,
            "threshold": self._curve.spelled(threshold),
            "rule": (chosen.point if chosen else point).rule,
            "untouched_preset": "balanced" if self._is_balanced else "",
            "condition": f"positive if {with_signs(condition)}",
            "spoken": (
                f"{condition}: sensitivity {percent(point.sensitivity)}, specificity "
                f"{percent(point.specificity)}, PPV {percent(point.ppv)}"
            ),
            "prevalence": point.prevalence,
            "prevalence_text": percent(point.prevalence),
            "observed_text": percent(self._curve.prevalence),
            "on_roc": [point.fpr, point.tpr],
            "on_precision": None if point.ppv is None else [point.tpr, point.ppv],
            "called": self._histograms.called_positive(place),
            "direction": self._curve.direction,
            "matrix": _matrix(point),
            "metrics": self._metrics(point),
            "remark": self._remark(chosen),
            "notes": list(point.notes if chosen is None else chosen.notes),
        }

    def _setting(self, controls: Form, name: str) -> Any:
        """One field of a preset, checked as the library checks it."""
        with blaming(name):
            value = Request.options()[name].parse(controls.text(name))
            to_criterion(None, **{name: value})
        return value

    def _chosen(self, rule: dict[str, Any], prevalence: float | None) -> Cutoff:
        request = (
            dataclasses.replace(self._request.without_rules(), **rule) if rule else self._request
        )
        weighs = (request.cost_fp, request.cost_fn, request.beta, request.min_precision)
        # Choosing again resamples, which is too slow for a slider that changes nothing.
        if request.cutoff not in _BLIND_TO_PREVALENCE or any(each is not None for each in weighs):
            request = dataclasses.replace(request, prevalence=prevalence)
        return self._first if request == self._request else self._cutoff_under(request)

    def _metrics(self, point: OperatingPoint) -> list[Block]:
        intervals: Any = point.intervals(self._request.level) if self._first.intervals else {}
        shown = ((name, *POINT_METRICS[name]) for name in _SHOWN)
        return [
            Headline(
                words,
                spell(getattr(point, name)) or "undefined",
                limits(intervals.get(name), spell),
            )._asdict()
            for name, words, spell in shown
        ]

    def _remark(self, chosen: Cutoff | None) -> str:
        remark = f"The small numbers are each one's {ci_title(self._request.level)}."
        if chosen is None or chosen.validation is None:
            return remark
        return (
            f"{remark} A threshold chosen on the data flatters itself: on new data, expect "
            f"sensitivity {rate(chosen.corrected('sensitivity'))} and specificity "
            f"{rate(chosen.corrected('specificity'))}."
        )


def _matrix(point: OperatingPoint) -> Block:
    shares = {"tp": point.tpr, "fn": 1 - point.tpr, "fp": point.fpr, "tn": point.specificity}
    return {name: {"count": cell(getattr(point, name)), "share": s} for name, s in shares.items()}
