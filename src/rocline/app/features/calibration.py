"""Whether the predicted risks come true."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from rocline.analyses.calibration import Calibration, calibration
from rocline.app.data import read_data
from rocline.app.feature import (
    Figure,
    Headline,
    interval_cells,
    plain_figure,
    stacked,
)
from rocline.app.features.risks import OfRisks
from rocline.errors import InputError
from rocline.methods import Statement
from rocline.results import Table
from rocline.sections import Section

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from rocline.app.study import Study

# Below this mean risk, the groups crowd into a corner of linear axes.
_RARE = 0.03
_MOST_OVERLAID = 4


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
