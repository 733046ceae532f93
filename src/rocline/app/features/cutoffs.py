"""The operating point of each score, and how far it can be trusted."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rocline.analyses.curve.point import OperatingPoint
from rocline.analyses.curve.presenting import POINT_METRICS, point_section
from rocline.analyses.curve.roc import Roc
from rocline.app.feature import Headline, PerScore, if_defined, interval_cells
from rocline.app.options import RULE_OPTIONS, Request
from rocline.errors import option
from rocline.inference.estimate import Estimate, Estimates, limits
from rocline.inference.literature import WILKS
from rocline.inference.validation import Validation
from rocline.inputs.column import Column
from rocline.inputs.notation import is_number
from rocline.inputs.typed import typed_exact
from rocline.io.labels import match_label
from rocline.methods import Method, Statement
from rocline.phrasing import cell, ci_title, listed, percent, rate
from rocline.results import Result, plain
from rocline.sections import Section

# Beyond this many cases a chosen cutoff hardly flatters itself, and resampling takes a while.
MOST_CASES_RESAMPLED = 20_000
_RATES = ("sensitivity", "specificity")
_UNCORRECTED = (
    "The cutoff was chosen on these data, which flatter it. The correction for that is rocline's "
    "own, so it is left out."
)
_CORRECTED = "Choosing a cutoff on the data flatters it; “Corrected” is {} to expect on new data."


@dataclass(frozen=True, repr=False, eq=False)
class Cutoff(Result):
    """A point with its uncertainty. What cannot be had for this curve or rule is None."""

    point: OperatingPoint
    intervals: Estimates | None = None
    validation: Validation | None = None
    at_limit: Estimate | None = None  # the rate sought, where the other is exactly at its minimum
    notes: tuple[str, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        parts = {name: getattr(self, name) for name in ("intervals", "validation", "at_limit")}
        return {**self.point.to_dict(), **plain(parts), "notes": list(self.notes)}

    def interval(self, name: str) -> Estimate | None:
        return None if self.intervals is None else self.intervals.get(name)

    def corrected(self, name: str) -> float | None:
        return self.validation.corrected[name].value if self.validation else None


def find_cutoff(curve: Roc, request: Request) -> Cutoff:
    """The cutoff of one curve, under the request as it holds for that score."""
    if request.rule_out is not None:  # of the two cutoffs, this is the one that is described
        request = replace(request, min_sensitivity=request.rule_out)
    point, level = _point(curve, request), request.level
    if curve.n_pos is None or curve.n_neg is None:
        return Cutoff(point, notes=point.notes)
    notes, validation, at_limit = list(point.notes), None, None
    intervals = if_defined(lambda: point.intervals(level), notes)
    if request.published:
        intervals = intervals and published_only(intervals, notes)
        notes += [_UNCORRECTED] * request.picks_best
    elif request.picks_best:
        if request.bootstrap or curve.n_pos + curve.n_neg <= MOST_CASES_RESAMPLED:
            resampling: Any = {"replicates": request.replicates, "rng": request.seed}
            validation = if_defined(lambda: point.validate(level, **resampling), notes)
        at_limit = if_defined(lambda: _at_limit(curve, request), notes)
    return Cutoff(point, intervals, validation, at_limit, tuple(dict.fromkeys(notes)))


def published_only(intervals: Estimates, notes: list[str]) -> Estimates | None:
    """Those by published methods. The others are named in `notes`."""
    kept = {name: each for name, each in intervals.items() if each.method.published}
    if lost := [w for name, (w, _) in POINT_METRICS.items() if name in intervals.keys() - kept]:
        notes.append(f"No published method is at hand for intervals of {', '.join(lost)}.")
    return Estimates(kept, intervals.notes) if kept else None


def typed_threshold(typed: Any, curve: Roc) -> Any:
    """A typed threshold, in a type that compares exactly with the curve's scores."""
    if not isinstance(typed, str):
        return typed
    levels = curve.levels
    if levels is not None:
        if isinstance(levels[0], np.datetime64) and not is_number(typed):
            with contextlib.suppress(ValueError):
                return np.datetime64(typed)
        rating = match_label(typed, Column(np.arange(len(levels)), None, levels))
        if rating in levels:
            return rating
    if not is_number(typed):
        return typed  # the curve refuses it, naming its ratings if it has any
    exact = typed_exact(typed, "The threshold")
    if exact.is_finite() and exact.as_tuple().exponent == 0:
        return int(exact)
    return float(exact) if levels is None or exact.is_infinite() else exact


class Cutoffs(PerScore[Cutoff]):
    key = "cutoff"

    def run(self) -> None:
        if not any(self.study.request_for(name).thresholds for name in self.study.curves):
            self.request.refuse(["prespecified"], f"without {option('thresholds')}")
        super().run()
        self.resampled = any(cutoff.validation for cutoff in self.results.values())

    def measure(self, name: str) -> Cutoff:
        return find_cutoff(self.study.curves[name], self.study.request_for(name))

    def score_row(self, name: str) -> dict[str, Any]:
        cutoff = self.results[name]
        point = cutoff.point
        row = {"threshold": point.threshold}
        for part in (*_RATES, "ppv", "npv"):
            row |= {part: getattr(point, part)} | interval_cells(part, cutoff.interval(part))
        row |= {f"{part}_corrected": cutoff.corrected(part) for part in _RATES}
        others = ("tp", "fp", "fn", "tn", "prevalence", "lr_positive", "lr_negative", "rule")
        return row | {part: getattr(point, part) for part in others}

    def score_notes(self, name: str) -> Iterator[str]:
        cutoff = self.results[name]
        yield from cutoff.notes + (cutoff.validation.notes if cutoff.validation else ())

    def headlines(self) -> Iterator[Headline]:
        if len(self.results) == 1:
            ((name, cutoff),) = self.results.items()
            for part in _RATES:
                at = f"at {cutoff.point.condition_on(name)}"
                yield Headline(part.capitalize(), rate(getattr(cutoff.point, part)), at)

    def sections(self, detailed: bool) -> Iterator[Section]:
        if len(self.results) > 1:
            yield self._side_by_side()
        if len(self.results) == 1 or detailed:
            yield from map(self._section, self.study.ranked)

    def plot_options(self, name: str, kind: str) -> dict[str, Any]:
        return {"points": self.results[name].point}

    def methods(self) -> Iterator[Statement]:
        holders: dict[tuple[str, tuple[str, ...]], list[str]] = {}
        for name, cutoff in self.results.items():
            request = self.study.request_for(name)
            how = f"chosen on these data ({cutoff.point.rule})"
            if request.thresholds and request.prespecified:
                how = "specified before these data were seen"
            elif request.thresholds:
                how = "entered by hand; any choice made on these data is uncorrected"
            elif request.guarantee:
                how = f"the order statistic (Wilks, 1941) that keeps {cutoff.point.rule}"
            elif cutoff.intervals and not cutoff.validation:
                how += ", and was not corrected for optimism"
            cited = (WILKS,) * bool(request.guarantee)
            holders.setdefault((how, cited), []).append(name)
        for (how, cited), names in holders.items():
            whose = f" of {listed(names, 50)}" * (len(holders) > 1)
            yield Statement(f"The cutoff{whose} was {how}.", cited)
        yield from self._uncertainty_methods()
        if self.request.prevalence is not None:
            yield Statement(
                "Predictive values, accuracy, F1, MCC and any costs or gains assume a prevalence "
                f"of {percent(self.request.prevalence)}."
            )

    def _uncertainty_methods(self) -> Iterator[Statement]:
        """How each interval and correction that is printed was found."""
        users: dict[tuple[Method, str], dict[str, None]] = {}  # one name can have two wordings
        for part, (words, _) in POINT_METRICS.items():
            for interval in filter(None, (each.interval(part) for each in self.results.values())):
                users.setdefault((interval.method, interval.method.wording), {})[words] = None
        for (method, _), names in users.items():
            yield method.stated(f"At the cutoff, intervals of {', '.join(names)} come from {{}}.")
        for cutoff in self.results.values():
            if cutoff.at_limit:
                yield cutoff.at_limit.method.stated(
                    "The rate at the limit has its interval from {}."
                )
            if cutoff.validation:
                yield cutoff.validation.method.stated("The cutoff's optimism was corrected by {}.")

    def _section(self, name: str) -> Section:
        cutoff, request = self.results[name], self.study.request_for(name)
        point, validation, ci = cutoff.point, cutoff.validation, ci_title(request.level)
        corrected = None if validation is None else validation.corrected
        section = point_section(point, name, cutoff.intervals, corrected)
        if request.cost_fp or request.cost_fn or request.cutoff == "cost":
            section = section.saying(f"Expected cost per case: {cell(point.objective)}.")
        if sought := cutoff.at_limit:
            words = "Sensitivity" if request.min_specificity else "Specificity"
            ends = f"{ci} {limits(sought, rate)}"
            section = section.saying(
                f"{words} exactly at the limit: {rate(sought.value)} ({ends})."
            )
        if validation:
            spell = self.study.curves[name].spelled
            ends = f"{spell(validation.threshold_low)} to {spell(validation.threshold_high)}"
            section = section.saying(f"{ci} of the threshold: {ends}.", _CORRECTED.format("what"))
        return section

    def _side_by_side(self) -> Section:
        rules = list(dict.fromkeys(cutoff.point.rule for cutoff in self.results.values()))
        rows = []
        for name, cutoff in self.ranked():
            point = cutoff.point
            row = [point.condition_on(name), point.rule * (len(rules) > 1)]
            for part in _RATES:
                row += [rate(getattr(point, part)), limits(cutoff.interval(part), rate)]
            corrected = ", ".join(filter(None, (rate(cutoff.corrected(part)) for part in _RATES)))
            rows.append([*row, rate(point.ppv), rate(point.npv), corrected])
        ci, prevalence = ci_title(self.request.level), self.request.prevalence
        head = ("Positive if", "Rule", "Sens.", ci, "Spec.", ci, "PPV", "NPV", "Corrected")
        return Section("Cutoffs" + f": {rules[0]}" * (len(rules) == 1), head, rows, names=2).saying(
            _CORRECTED.format("the sensitivity and specificity") * any(row[-1] for row in rows),
            f"PPV and NPV hold at prevalence {percent(prevalence)}." if prevalence else "",
        )


def _point(curve: Roc, request: Request) -> OperatingPoint:
    if request.picks_best:
        return curve.cutoff(**request.rule())
    if request.guarantee is None:
        threshold = typed_threshold(request.thresholds[0], curve)
        return curve.at(threshold, prevalence=request.prevalence, prespecified=request.prespecified)
    return curve.guaranteed_cutoff(
        min_specificity=request.min_specificity,
        min_sensitivity=request.min_sensitivity,
        confidence=request.guarantee,
        prevalence=request.prevalence,
    )


def _at_limit(curve: Roc, request: Request) -> Estimate | None:
    given = [name for name in request.given() if name in RULE_OPTIONS]
    if given == ["min_specificity"] and 0 < (least := request.min_specificity or 0) < 1:
        return curve.sensitivity_interval(request.level, specificity=least)
    if given == ["min_sensitivity"] and 0 < (least := request.min_sensitivity or 0) < 1:
        return curve.specificity_interval(request.level, sensitivity=least)
    return None
