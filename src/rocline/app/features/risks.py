"""Calibration and decision curves: of the scores as risks, or of the combined markers."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar, Generic

from rocline.analyses.calibration import Calibration, calibration
from rocline.analyses.decision import DecisionCurve, decision_curve
from rocline.app.data import Data, read_data
from rocline.app.feature import (
    Feature,
    Figure,
    Headline,
    ResultT,
    interval_cells,
    plain_figure,
    stacked,
)
from rocline.app.features.applied import Applied
from rocline.app.features.combined import Combined
from rocline.errors import InputError, option
from rocline.methods import Statement
from rocline.results import Table
from rocline.sections import Section

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from rocline.app.study import Study

_APPLIED = "applied-"
# Below this mean risk, the groups crowd into a corner of linear axes.
_RARE = 0.03
_MOST_OVERLAID = 4


class OfRisks(Feature, Generic[ResultT]):
    """A feature with a result for the table, and another for the second table if there is one.

    A formula is judged on the second table alone, if there is one.
    """

    kind: ClassVar[str]

    def measure(self, study: Study, risks: dict[str, Any]) -> ResultT:
        """Call the library for the table of `study`. In pieces, `risks` has only names."""
        raise NotImplementedError

    def run(self) -> None:
        self.combined, self.applied = self.study.feature(Combined), self.study.feature(Applied)
        if not self.combined and "lower" in map(self.request.direction_of, self.request.scores):
            given = option("lower" if self.request.lower else "direction")
            raise InputError(
                "Calibration and decision curves need risks of the positive class, which are "
                f"higher for positives. Leave out {given}, and give such risks or name the other "
                f"class with {option('positive')}."
            )
        # By the kind of their figure and table.
        self.results: dict[str, ResultT] = {}
        if not (self.combined and self.applied):
            self.results[self.kind] = self.measure(self.study, self._risks(self.study))
        if self.applied:
            there = self.applied.there
            try:
                self.results[_APPLIED + self.kind] = self.measure(there, self._risks(there))
            except InputError as error:
                raise error.within(there.source.name) from None
        elif self.combined:
            self.notes.append(
                "On the cases that the formula was fitted to, its calibration and net benefit are "
                "flattered. Judge them on a second data set."
            )
        self.leading_figure = self.leading_table = next(iter(self.results))

    def placed(self, kind: str, section: Section) -> Section:
        return self.applied.placed(section) if self.applied and kind != self.kind else section

    def where(self, kind: str) -> str:
        return " on the second data set" * (kind != self.kind)

    def note(self, kind: str, title: str, notes: tuple[str, ...]) -> None:
        """Keep the notes that the curves do not have already."""
        known = {note for curve in self.study.curves.values() for note in curve.notes}
        self.notes += (f"{title}{self.where(kind)}: {note}" for note in notes if note not in known)

    def row_options(self, data: Data) -> dict[str, Any]:
        shared = {"pos_label": data.pos_label, "cluster": data.cluster, "level": self.request.level}
        return data.row_options | shared

    def _risks(self, study: Study) -> dict[str, Any]:
        if self.combined:
            return {self.combined.name: self.combined.risks(second=study is not self.study)}
        columns = {} if study.in_pieces else study.data.columns
        return {name: columns.get(study.source.find(name)) for name in self.request.scores}


class Calibrations(OfRisks[dict[str, Calibration]]):
    kind = "calibration"

    def measure(self, study: Study, risks: dict[str, Any]) -> dict[str, Calibration]:
        if study.pieces:
            return {name: self._of_curve(study, name) for name in risks}
        request, data, found = self.request, study.data, {}
        grade = None
        if by := request.calibration_by:
            by = study.source.find(by)
            if by not in data.columns:  # as in the second table
                data = read_data(study.source, replace(study.request, calibration_by=by))
            grade = data.columns[by]
        options: Any = self.row_options(data) | {
            "groups": request.calibration_groups,
            "grade": grade,
        }
        options |= {"method": "wald"} if request.published else {}
        for name, risk in risks.items():
            try:
                found[name] = calibration(data.labels, risk, **options)
            except InputError as error:
                raise error.within(f"Calibration of {name!r}") from None
        return found

    def run(self) -> None:
        super().run()
        for kind, name, fit in self._fits():
            self.note(kind, f"Calibration of {name}", fit.notes)
        if self.request.prevalence is not None:
            self.notes.append("Calibration is at the observed prevalence, not the given one.")

    def fields(self) -> dict[str, Any]:
        return self._by_key(self.combined.name, "combined_") if self.combined else {}

    def score_fields(self, name: str) -> dict[str, Any]:
        return {} if self.combined else self._by_key(name)

    def answers(self) -> Iterator[str]:
        for kind, name, fit in self._telling():
            yield f"Calibration of {name}{self.where(kind)}. {fit.reading}"

    def headlines(self) -> Iterator[Headline]:
        for kind, name, fit in list(self._telling())[:2]:
            if fit.slope:
                label = f"Calibration slope of {name}{self.where(kind)}"
                yield Headline.of(label, fit.slope.value, fit.slope)

    def sections(self, detailed: bool) -> Iterator[Section]:
        for kind, name, fit in self._fits():
            yield from (self.placed(kind, section) for section in fit.sections(name))

    def figures(self) -> Iterator[Figure]:
        def draw(fits: dict[str, Calibration]) -> Axes:
            ax, log = None, max(fit.mean_risk for fit in fits.values()) < _RARE
            for name, fit in fits.items():
                ax = fit.plot(ax, label=name, log=log)
            assert ax is not None
            return ax

        for kind, fits in self.results.items():
            overlaid = len(fits) <= _MOST_OVERLAID
            for shown in [fits] if overlaid else ({name: fit} for name, fit in fits.items()):
                caption = (
                    f"Calibration{self.where(kind)}: the smooth curve with its pointwise band, and "
                    f"the groups. Below is the distribution of {next(iter(shown))} in each class."
                )
                yield plain_figure(kind, caption, partial(draw, shown))

    def tables(self) -> dict[str, Callable[[], Table]]:
        def groups(fits: dict[str, Calibration]) -> Table:
            return stacked({name: fit.table for name, fit in fits.items()})

        def measures() -> Table:
            rows = []
            for kind, name, fit in self._fits():
                row: dict[str, Any] = {"score": name + self.where(kind)}
                for part in ("intercept", "slope", "observed_expected", "brier"):
                    own = getattr(fit, part)
                    row |= {part: own and own.value} | interval_cells(part, own)
                rows.append(row)
            return Table.of_rows(rows)

        by_group = {kind: partial(groups, fits) for kind, fits in self.results.items()}
        return {**by_group, "calibration-measures": measures}

    def methods(self) -> Iterator[Statement]:
        return (part for _, _, fit in self._fits() for part in fit.statements())

    def _of_curve(self, study: Study, name: str) -> Calibration:
        assert study.pieces is not None
        curve = study.pieces.curves[study.source.find(name)]
        method: Any = "wald" if self.request.published else "robust"
        try:
            return curve.calibration(level=self.request.level, method=method)
        except InputError as error:
            raise error.within(f"Calibration of {name!r}") from None

    def _fits(self) -> Iterator[tuple[str, str, Calibration]]:
        return ((kind, *each) for kind, fits in self.results.items() for each in fits.items())

    def _telling(self) -> Iterator[tuple[str, str, Calibration]]:
        """A formula's intercept and slope are perfect on its own cases, which says nothing."""
        return (each for each in self._fits() if not self.combined or each[0] != self.kind)

    def _by_key(self, name: str, prefix: str = "") -> dict[str, Calibration]:
        return {prefix + kind.replace("-", "_"): fits[name] for kind, fits in self.results.items()}


class DecisionCurves(OfRisks[DecisionCurve]):
    kind = "decision"

    def measure(self, study: Study, risks: dict[str, Any]) -> DecisionCurve:
        request = self.request
        if study.pieces:
            return study.pieces.decision_curve(list(risks))
        data = study.data
        given: Any = {
            "thresholds": request.risk_thresholds or None,
            "prevalence": request.prevalence,
        }
        return decision_curve(data.labels, risks, **given | self.row_options(data))

    def run(self) -> None:
        super().run()
        for kind, curve in self.results.items():
            self.note(kind, "Decision curve", curve.notes)

    def fields(self) -> dict[str, Any]:
        return {f"{kind.replace('-', '_')}_curve": curve for kind, curve in self.results.items()}

    def answers(self) -> Iterator[str]:
        kind, curve = list(self.results.items())[-1]
        if curve.reading:
            yield f"Net benefit{self.where(kind)}. {curve.reading}"

    def sections(self, detailed: bool) -> Iterator[Section]:
        for kind, curve in self.results.items():
            yield from (self.placed(kind, section) for section in curve.sections())

    def figures(self) -> Iterator[Figure]:
        for kind, curve in self.results.items():
            caption = f"Net benefit{self.where(kind)}, against treating all and treating none."
            yield plain_figure(kind, caption, curve.plot)

    def tables(self) -> dict[str, Callable[[], Table]]:
        return {kind: partial(getattr, curve, "table") for kind, curve in self.results.items()}

    def methods(self) -> Iterator[Statement]:
        return (part for curve in self.results.values() for part in curve.statements())
