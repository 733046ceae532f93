"""One operating point of a curve."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from rocline.analyses.curve.presenting import point_section
from rocline.errors import InputError
from rocline.inference import validation
from rocline.inference.confusion import Confusion
from rocline.inference.design import to_design
from rocline.inference.estimate import Estimates, to_level
from rocline.inference.guarantee import guarantee
from rocline.inference.resampling import Rng, to_replicates
from rocline.measures.confusion import UNDEFINED_NOTE, point_metrics
from rocline.measures.criteria import Criterion, to_prevalence
from rocline.measures.optimum import best_points
from rocline.ranking.counts import Counts
from rocline.results import Result
from rocline.sections import Section

MOST_TIES_LISTED = 1000  # in `to_dict`, which counts them all


@dataclass(frozen=True, repr=False, kw_only=True)
class OperatingPoint(Result):
    """A threshold and what it achieves. A metric that does not exist here is None.

    PPV, NPV, accuracy, F1 and MCC hold at `prevalence`. `objective` is the metric that the rule
    optimised: J, the distance, F-beta, the expected cost per case, or the rate sought.
    """

    rule: str
    threshold: Any
    fpr: float
    tpr: float
    sensitivity: float
    specificity: float
    youden: float
    lr_positive: float | None
    lr_negative: float | None
    tp: float | None = None
    fp: float | None = None
    fn: float | None = None
    tn: float | None = None
    prevalence: float | None = None
    ppv: float | None = None
    npv: float | None = None
    accuracy: float | None = None
    f1: float | None = None
    mcc: float | None = None
    objective: float | None = None
    notes: tuple[str, ...] = ()
    _choice: Choice | None = field(default=None, compare=False)
    _place: int = field(default=0, compare=False)  # among the tied points

    @property
    def ties(self) -> Sequence[OperatingPoint]:
        """Every equally good point: this one, then the others from the strictest threshold."""
        return (self,) if self._choice is None or len(self._choice.points) == 1 else _Ties(self)

    def intervals(self, level: float = 0.95) -> Estimates:
        """An interval for each metric that is defined here, taking the threshold as given.

        Args:
            level: The confidence level.

        Returns:
            `Estimates` by name, such as "sensitivity", "ppv" and "lr_positive".

        Examples:
            >>> import rocline
            >>> curve = rocline.from_counts([1, 2, 3, 4], [5, 10, 15, 20], [40, 25, 10, 5])
            >>> round(curve.at(3).intervals()["sensitivity"].low, 3)
            0.562

        References:
            Wilson (1927), J Am Stat Assoc 22:209-212. Koopman (1984), Biometrics 40:513-517.
        """
        choice, point = self._on_curve()
        confusion = Confusion(to_design(choice.counts, least=1), point)
        chosen = "The threshold was chosen on these data, so they flatter it."
        notes = (chosen + " See validate()." * (self.tp is not None),) * bool(choice.criterion)
        found = confusion.intervals(to_level(level), choice.prevalence)
        # A curve from points has no prevalence of its own, and so none of what depends on it.
        return Estimates({n: e for n, e in found.items() if getattr(self, n) is not None}, notes)

    def validate(
        self, level: float = 0.95, *, replicates: int | None = None, rng: Rng = None
    ) -> validation.Validation:
        """The metrics to expect of a chosen cutoff on new data, and an interval for its threshold.

        Args:
            level: The confidence level.
            replicates: In how many bootstrap samples to choose the cutoff again; 500 by default.
            rng: Their seed or generator.

        Returns:
            A `Validation`, with `apparent` and `corrected` metrics.

        Examples:
            >>> import rocline
            >>> curve = rocline.from_counts([1, 2, 3, 4], [5, 10, 15, 20], [40, 25, 10, 5])
            >>> found = curve.cutoff().validate(rng=0)
            >>> found.corrected["youden"].value < found.apparent["youden"]
            True

        References:
            Efron (1983), J Am Stat Assoc 78:316-331.
        """
        choice, point = self._on_curve()
        if choice.criterion is None:
            raise InputError(
                "This threshold was not chosen as the best on these data, so there is no "
                "optimism to correct. Use intervals()."
            )
        replicates = to_replicates(replicates, validation.REPLICATES)
        return validation.validate(
            to_design(choice.counts), choice.criterion, point, to_level(level), replicates, rng
        )

    def _on_curve(self) -> tuple[Choice, int]:
        if self._choice is None:
            raise InputError(
                "A target point has no cases of its own, so its uncertainty is unknown. "
                "Use a point from cutoff() or at()."
            )
        return self._choice, self._choice.points.item(self._place)

    def _fields(self) -> dict[str, Any]:
        n_ties = 1 if self._choice is None else self._choice.n_ties
        return super()._fields() | {"n_ties": n_ties, "ties": self._tie_rows()}

    def _tie_rows(self) -> list[dict[str, Any]]:
        if self._choice is None or len(self._choice.points) == 1:
            return [{"threshold": self.threshold, "fpr": self.fpr, "tpr": self.tpr}]
        counts, points = self._choice.counts, self._choice.points[:MOST_TIES_LISTED]
        fprs, tprs = counts.fp[points] / counts.fp[-1], counts.tp[points] / counts.tp[-1]
        return [
            {"threshold": counts.threshold(point), "fpr": fpr, "tpr": tpr}
            for point, fpr, tpr in zip(points.tolist(), fprs.tolist(), tprs.tolist(), strict=True)
        ]

    @property
    def condition(self) -> str:
        """When a case is called positive, such as "score >= 0.22"; or the point's coordinates."""
        return self.condition_on("score")

    def condition_on(self, score: str) -> str:
        """`condition`, for a score of that name."""
        if self._choice is None or self.threshold is None:
            return f"FPR {self.fpr:.4g}, TPR {self.tpr:.4g}"
        return f"{score} {self._choice.counts.condition(self.threshold)}"

    def sections(self) -> Iterator[Section]:
        yield point_section(self)


@dataclass(frozen=True, eq=False)
class Choice:
    """Which points of a curve were picked, and how."""

    counts: Counts
    points: NDArray[np.intp]
    rule: str
    prevalence: float | None
    criterion: Criterion | None = None
    objective: float | None = None
    n_unkept: int = 0  # equally good points that a thinned table lacks

    @property
    def n_ties(self) -> int:
        return len(self.points) + self.n_unkept

    def point(self, place: int = 0) -> OperatingPoint:
        index = int(self.points[place])
        metrics = defined(point_metrics(self.counts, index, self.prevalence))
        notes = [UNDEFINED_NOTE] if None in metrics.values() else []
        if self.criterion is not None and (called := self.counts.calls_alike(index)):
            notes.append(f"This point calls {called} case positive: no threshold does better.")
        if len(self.points) > 1:
            notes.append(f"{self.n_ties:,} points are equally good.")
        return OperatingPoint(
            rule=self.rule,
            threshold=self.counts.threshold(index),
            prevalence=self.prevalence or self.counts.prevalence,
            objective=self.objective,
            notes=tuple(notes),
            _choice=self,
            _place=place,
            **metrics,
        )


class _Ties(Sequence[OperatingPoint]):
    """Built on request, since a large curve can have very many."""

    def __init__(self, first: OperatingPoint) -> None:
        assert first._choice is not None
        self._first, self._choice = first, first._choice

    def __len__(self) -> int:
        return len(self._choice.points)

    @overload
    def __getitem__(self, index: int) -> OperatingPoint: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[OperatingPoint]: ...
    def __getitem__(self, index: int | slice) -> OperatingPoint | Sequence[OperatingPoint]:
        if isinstance(index, slice):
            return tuple(self[place] for place in range(len(self))[index])
        place = range(len(self))[index]
        if place == 0:
            return self._first
        return self._choice.point(place - 1 if place <= self._first._place else place)

    def __repr__(self) -> str:
        shown = [point.condition for point in self[:10]] + ["..."] * (len(self) > 10)
        return f"{len(self):,} equally good points: {'; '.join(shown)}"


def best_point(counts: Counts, criterion: Criterion) -> OperatingPoint:
    """The strictest of the best points under `criterion`."""
    points, objective = best_points(counts, criterion)
    return Choice(
        counts, points, criterion.name, criterion.prevalence, criterion, objective
    ).point()


def point_at(
    counts: Counts, threshold: Any, prevalence: float | None, rule: str = "given threshold"
) -> OperatingPoint:
    """The point of a given threshold, which need not be an observed score."""
    choice = Choice(counts, np.array([counts.point_at(threshold)]), rule, prevalence)
    point, last = choice.point(), len(counts.tp) - 1
    if called := counts.calls_alike(choice.points.item()):
        ends = f"the scores run from {counts.threshold(last)} to {counts.threshold(1)}"
        note = f"This threshold calls {called} case positive: {ends}."
        point = dataclasses.replace(point, notes=(*point.notes, note))
    return dataclasses.replace(point, threshold=threshold)


def guaranteed_point(
    counts: Counts,
    max_fpr: float | None,
    min_sensitivity: float | None,
    confidence: float,
    prevalence: float | None,
) -> OperatingPoint:
    """The point that meets one limit on new data, with the stated confidence."""
    found = guarantee(to_design(counts, least=1), max_fpr, min_sensitivity, confidence)
    point = Choice(
        counts, np.array([found.point]), found.rule, to_prevalence(prevalence), None, found.bound
    ).point()
    return dataclasses.replace(point, notes=point.notes + found.notes)


def defined(metrics: Mapping[str, Any]) -> dict[str, Any]:
    """NumPy scalars as Python numbers, with None for NaN."""
    numbers = {name: np.asarray(value).item() for name, value in metrics.items()}
    return {name: None if math.isnan(value) else value for name, value in numbers.items()}
