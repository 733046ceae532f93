"""The area under part of each curve."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from rocline.app.feature import PerScore
from rocline.app.features.curves import other_areas
from rocline.inference.estimate import Estimate, limits
from rocline.measures.areas import PartialAuc
from rocline.methods import Statement
from rocline.phrasing import cell, ci_title
from rocline.sections import Section

_MCCLISH = "McClish DK (1989). Analyzing a portion of the ROC curve. Med Decis Making 9:190-195."


class Partial(NamedTuple):
    """A partial area, with the intervals of its two forms."""

    area: PartialAuc
    raw_interval: Estimate | None = None
    standardized_interval: Estimate | None = None


class PartialAreas(PerScore[Partial]):
    def measure(self, name: str) -> Partial:
        request, curve = self.request, self.study.curves[name]
        span: dict[str, Any] = {"fpr": request.partial_fpr, "tpr": request.partial_tpr}
        area, options = curve.partial_auc(**span), span | other_areas(request)
        if min(curve.n_pos or 0, curve.n_neg or 0) < 2:
            return Partial(area)
        return Partial(
            area,
            curve.partial_auc_interval(request.level, **options),
            curve.partial_auc_interval(request.level, standardized=True, **options),
        )

    def score_fields(self, name: str) -> dict[str, Any]:
        parts = self.results[name]._asdict()
        return {"partial_auc": parts.pop("area").to_dict() | parts}

    def score_notes(self, name: str) -> tuple[str, ...]:
        return self.results[name].area.notes

    def sections(self, detailed: bool) -> Iterator[Section]:
        rows = [
            (name, cell(area.raw), limits(raw), cell(area.standardized), limits(standardized))
            for name, (area, raw, standardized) in self.ranked()
        ]
        area, ci = self.first.area, ci_title(self.request.level)
        title = f"Partial AUC, {area.axis.upper()} {area.low:g} to {area.high:g}"
        yield Section(title, ("Score", "Area", ci, "Standardized", ci), rows)

    def methods(self) -> Iterator[Statement]:
        area = self.first.area
        yield Statement(
            f"The partial AUC covers {'false' if area.axis == 'fpr' else 'true'} positive rates "
            f"from {area.low:g} to {area.high:g}, and was standardized as by McClish (1989).",
            (_MCCLISH,),
        )
        for interval in filter(None, (each.raw_interval for each in self.results.values())):
            yield interval.method.stated("Its intervals come from {}.")
