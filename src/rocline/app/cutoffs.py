"""The operating point that a request asks for, and how far it can be trusted."""

from __future__ import annotations

import dataclasses
from dataclasses import dataclass
from decimal import Decimal
from typing import TYPE_CHECKING, Any

import numpy as np

from rocline.analyses.curve.point import OperatingPoint
from rocline.analyses.curve.roc import Roc
from rocline.app.attempts import Attempts
from rocline.app.request import RULE_FIELDS, Request
from rocline.errors import InputError, option
from rocline.inputs.column import Column
from rocline.inputs.notation import written
from rocline.io.reader import match_label
from rocline.results import Result, plain

if TYPE_CHECKING:
    from rocline.inference.estimate import Estimate, Estimates
    from rocline.inference.validation import Validation

# Beyond this many cases a chosen cutoff hardly flatters itself, and resampling takes a while.
MOST_CASES_RESAMPLED = 20_000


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


def rule_options(request: Request) -> dict[str, Any]:
    """The keywords of `Roc.cutoff`."""
    options = {name: getattr(request, name) for name in (*RULE_FIELDS, "prevalence")}
    return {"rule": options.pop("cutoff")} | options


def find_cutoff(curve: Roc, request: Request, place: int) -> Cutoff:
    """The cutoff of the curve of the score at `place`."""
    point = _point(curve, request, place)
    if curve.n_pos is None or curve.n_neg is None:
        return Cutoff(point, notes=point.notes)
    attempts, level = Attempts(point.notes), request.level
    found = Cutoff(point, attempts.of(lambda: point.intervals(level)))
    if not (request.thresholds or request.guarantee):
        validation = None
        if request.bootstrap or curve.n_pos + curve.n_neg <= MOST_CASES_RESAMPLED:
            validation = attempts.of(
                lambda: point.validate(level, replicates=request.replicates, rng=request.seed)
            )
        at_limit = attempts.of(lambda: _at_limit(curve, request))
        found = dataclasses.replace(found, validation=validation, at_limit=at_limit)
    return dataclasses.replace(found, notes=attempts.notes)


def _point(curve: Roc, request: Request, place: int) -> OperatingPoint:
    if request.thresholds:
        request.refuse((*RULE_FIELDS, "guarantee"), "to a given threshold")
        if len(request.thresholds) not in (1, len(request.scores)):
            raise InputError(f"Give one {option('thresholds')}, or one for each score in order.")
        typed = request.thresholds[place % len(request.thresholds)]
        return curve.at(typed_threshold(typed, curve), prevalence=request.prevalence)
    if request.guarantee is None:
        return curve.cutoff(**rule_options(request))
    limits = ("min_specificity", "min_sensitivity")
    request.refuse(set(RULE_FIELDS).difference(limits), "to a guaranteed cutoff")
    if (request.min_specificity is None) == (request.min_sensitivity is None):
        raise InputError(f"A guarantee needs either {option(limits[0])} or {option(limits[1])}.")
    specificity = request.min_specificity
    return curve.guaranteed_cutoff(
        max_fpr=None if specificity is None else float(1 - Decimal(repr(specificity))),
        min_sensitivity=request.min_sensitivity,
        confidence=request.guarantee,
        prevalence=request.prevalence,
    )


def typed_threshold(typed: str, curve: Roc) -> Any:
    """A typed threshold, in a type that compares exactly with the curve's scores."""
    levels = curve._counts.levels
    if levels is not None:
        rating = match_label(typed, Column(np.arange(len(levels)), None, levels))
        if rating in levels:
            return rating
    number = written(typed)
    if number is None:
        return typed  # the curve refuses it, naming its ratings if it has any
    if number.otherwise and number.mark == ",":
        raise InputError(
            f"The threshold {typed!r} could mean {number.plain} or {number.otherwise}. "
            "Write it in one of those ways."
        )
    if number.plain.lstrip("+-").isdecimal():
        return int(number.plain)
    exact = Decimal(number.plain)
    return float(exact) if levels is None or exact.is_infinite() else exact


def _at_limit(curve: Roc, request: Request) -> Estimate | None:
    limits = [name for name in request.given() if name in RULE_FIELDS]
    if limits == ["min_specificity"] and 0 < (least := request.min_specificity or 0) < 1:
        return curve.sensitivity_interval(request.level, specificity=least)
    if limits == ["min_sensitivity"] and 0 < (least := request.min_sensitivity or 0) < 1:
        return curve.specificity_interval(request.level, sensitivity=least)
    return None
