"""The net benefit of acting on the predicted risks."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

from rocline.analyses.decision import DecisionCurve, decision_curve
from rocline.app.feature import (
    Figure,
    plain_figure,
)
from rocline.app.features.risks import OfRisks
from rocline.methods import Statement
from rocline.results import Table
from rocline.sections import Section

if TYPE_CHECKING:
    from rocline.app.study import Study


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
