"""The analysis of a published curve."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from rocline.analyses.curve.assessment import Assessment
from rocline.analyses.curve.point import OperatingPoint
from rocline.analyses.curve.roc import Roc
from rocline.app.document import document
from rocline.errors import InputError, option
from rocline.inputs.points import complement, rates_in_range, to_points
from rocline.ranking.counts import Counts
from rocline.results import Result, plain
from rocline.sections import Section

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, repr=False, eq=False)
class PointsAnalysis(Result):
    """A curve, its two usual optima, and the verdict on a target if there is one."""

    curve: Roc
    cutoff: OperatingPoint
    closest: OperatingPoint
    target: Assessment | None

    @property
    def notes(self) -> tuple[str, ...]:
        return self.curve.notes

    def to_dict(self) -> dict[str, Any]:
        points = {"cutoff": self.cutoff, "closest": self.closest, "target": self.target}
        return document([{"score": None} | self.curve.to_dict() | plain(points)])

    def plot(self, ax: Axes | None = None, **options: Any) -> Axes:
        """Draw the curve with its optima and the target."""
        points = [self.cutoff, self.closest, *filter(None, [self.target])]
        return self.curve.plot(ax, points=points, **options)

    def sections(self) -> Iterator[Section]:
        for part in filter(None, (self.curve, self.cutoff, self.closest, self.target)):
            yield from part.sections()


def analyze_points(
    fpr: Any,
    tpr: Any,
    *,
    target_fpr: Any = None,
    target_specificity: Any = None,
    target_tpr: Any = None,
    specificity: bool = False,
    percent: bool = False,
    prevalence: float | None = None,
) -> PointsAnalysis:
    """Take typed text or numbers. With `specificity`, `fpr` is 1 - FPR."""
    curve = points_curve(fpr, tpr, percent=percent, specificity=specificity)
    target = None
    across = [value for value in (target_fpr, target_specificity) if value is not None]
    if across or target_tpr is not None:
        if len(across) != 1 or target_tpr is None:
            raise InputError(
                f"A target needs {option('target_tpr')}, and either {option('target_fpr')} or "
                f"{option('target_specificity')}."
            )
        flip = target_fpr is None
        name = "Target specificity" if flip else "Target FPR"
        target = curve.assess(
            fpr=one_rate(across[0], name, percent=percent, flip=flip),
            tpr=one_rate(target_tpr, "Target TPR", percent=percent),
            prevalence=prevalence,
        )
    cutoff = curve.cutoff("youden", prevalence=prevalence)
    return PointsAnalysis(curve, cutoff, curve.cutoff("closest", prevalence=prevalence), target)


def points_curve(fpr: Any, tpr: Any, *, percent: bool = False, specificity: bool = False) -> Roc:
    """`from_points`, with the choice of giving specificities."""
    points = to_points(fpr, tpr, percent=percent, specificity=specificity)
    return Roc(Counts(points.tpr, points.fpr), None, points.notes)


def one_rate(value: Any, name: str, *, percent: bool = False, flip: bool = False) -> float:
    """One typed rate, such as "0.12", "0,12" or "12%"; with `flip`, 1 minus it."""
    typed = value.replace(",", ".") if isinstance(value, str) else value
    try:
        rates = rates_in_range([typed], name, percent=percent)
    except InputError as error:
        raise InputError(error.marked.replace(" of point 1", "")) from None
    return float((complement(rates) if flip else rates)[0])
