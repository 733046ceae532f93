"""One published curve, with its best points and the verdict on a target."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from rocline.analyses.curve.assessment import Assessment
from rocline.analyses.curve.build import from_checked_points
from rocline.analyses.curve.point import OperatingPoint
from rocline.analyses.curve.presenting import curve_section, point_section
from rocline.analyses.curve.roc import Roc
from rocline.errors import InputError
from rocline.inference.estimate import Estimate, Estimates
from rocline.inputs.points import Points
from rocline.inputs.typed import typed_orders
from rocline.phrasing import both_counted, cell, counted, fixed
from rocline.results import plain
from rocline.sections import Section

_COARSE = "The interval is for the area at these cutoffs; the score's whole curve usually has more."
_CHOSEN = "The point was chosen as the best on these cases, so its rates flatter it."


class Settings(NamedTuple):
    """What all curves of an analysis share."""

    target: tuple[float, float] | None = None  # FPR and TPR
    prevalence: float | None = None
    level: float = 0.95


@dataclass(frozen=True, eq=False)
class Published:
    """A curve, the cutoff that its source gives for each point, and its place in the palette."""

    name: str
    curve: Roc
    cutoffs: tuple[str, ...]
    settings: Settings
    colour: int = 0

    @property
    def title(self) -> str:
        """What the curve was made from."""
        curve = self.curve
        given = (
            f"ROC curve through {counted(len(curve.tpr) - len(curve.added_points), 'given point')}"
        )
        if curve.n_pos is None or curve.n_neg is None:
            return given
        return f"{given}, from {both_counted(curve.n_pos, curve.n_neg)}"

    @cached_property
    def best(self) -> OperatingPoint:
        return self.curve.cutoff("youden", prevalence=self.settings.prevalence)

    @cached_property
    def closest(self) -> OperatingPoint:
        return self.curve.cutoff("closest", prevalence=self.settings.prevalence)

    @cached_property
    def target(self) -> Assessment | None:
        if self.settings.target is None:
            return None
        fpr, tpr = self.settings.target
        return self.curve.assess(fpr=fpr, tpr=tpr, prevalence=self.settings.prevalence)

    @property
    def marked(self) -> dict[str, OperatingPoint]:
        """The points that a figure marks, by their keys in JSON."""
        points = {"cutoff": self.best, "closest": self.closest, "target": self.target}
        return {key: point for key, point in points.items() if point is not None}

    @cached_property
    def auc_interval(self) -> Estimate | None:
        return None if self.curve.n_pos is None else self.curve.auc_interval(self.settings.level)

    def intervals(self, point: OperatingPoint) -> Estimates | None:
        if self.auc_interval is None or point is self.target:
            return None
        return point.intervals(self.settings.level)

    def cutoff_of(self, point: OperatingPoint) -> str:
        """The source's cutoff, if the point is one of the curve's own and has one."""
        same = np.flatnonzero((self.curve.fpr == point.fpr) & (self.curve.tpr == point.tpr))
        return self.cutoffs[same[0]] if len(same) else ""

    def where(self, point: OperatingPoint) -> str:
        cutoff = self.cutoff_of(point)
        return f"cutoff {cutoff} ({point.condition})" if cutoff else point.condition

    def curve_section(self) -> Section:
        auc = self.auc_interval
        intervals = {"auc": auc, "gini": auc and auc.rescaled(2, -1)}
        return curve_section(self.title, self.curve, intervals).saying(_COARSE * bool(auc))

    def point_section(self, point: OperatingPoint) -> Section:
        section = point_section(point, intervals=self.intervals(point))
        section = section._replace(title=section.title.replace(point.condition, self.where(point)))
        if isinstance(point, Assessment):
            return section.saying(point.verdict)
        distance = f"Its distance from (0, 1) is {cell(point.objective)}."
        return section.saying(distance * (point is self.closest), self._cases_at(point))

    def sections(self) -> Iterator[Section]:
        yield self.curve_section()
        yield from map(self.point_section, self.marked.values())

    def to_dict(self) -> dict[str, Any]:
        points = {
            key: point.to_dict()
            | {"published_cutoff": self.cutoff_of(point) or None}
            | {"intervals": plain(self.intervals(point))}
            for key, point in self.marked.items()
        }
        return (
            {"score": self.name or None}
            | self.curve.to_dict()
            | {"auc_interval": plain(self.auc_interval), "target": None}
            | {"published_cutoffs": [cutoff or None for cutoff in self.cutoffs]}
            | points
        )

    def _cases_at(self, point: OperatingPoint) -> str:
        n_pos, n_neg = self.curve.n_pos, self.curve.n_neg
        if n_pos is None or n_neg is None:
            return ""
        tp, fp = int(fixed(point.tpr * n_pos, 0)), int(fixed(point.fpr * n_neg, 0))
        cases = f"TP {tp:,}; FP {fp:,}; FN {n_pos - tp:,}; TN {n_neg - fp:,}"
        return f"To the nearest case: {cases}. {_CHOSEN}"


def to_published(
    points: Points,
    settings: Settings,
    *,
    name: str = "",
    cutoffs: str = "",
    n_pos: int | None = None,
    n_neg: int | None = None,
    colour: int = 0,
) -> Published:
    """A curve from checked points and typed cutoffs."""
    curve = from_checked_points(points, n_pos, n_neg)
    return Published(name, curve, _cutoffs_by_point(cutoffs, points), settings, colour)


def _cutoffs_by_point(text: str, points: Points) -> tuple[str, ...]:
    """Typed cutoffs, which are only names, in the order of the curve's points."""
    typed = next(iter(typed_orders(text)), ())
    if len(typed) == 1 < points.n_given:
        typed = tuple(text.split())
    if typed and len(typed) != points.n_given:
        raise InputError(
            f"The list of cutoffs has {counted(len(typed), 'value')}, for "
            f"{counted(points.n_given, 'point')}. Give one each, set off by semicolons, with ? "
            "for an unknown one."
        )
    return tuple(
        typed[place] if typed and place >= 0 and typed[place] != "?" else ""
        for place in points.places.tolist()
    )
