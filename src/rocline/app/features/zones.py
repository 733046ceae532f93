"""Several cutoffs of one score, such as a rule-out and a rule-in pair, and the zones between."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

from rocline.app.feature import Feature, stacked
from rocline.app.features.cutoffs import published_only, typed_threshold
from rocline.methods import Statement
from rocline.phrasing import percent
from rocline.results import Table
from rocline.sections import Section

if TYPE_CHECKING:
    from rocline.analyses.curve.zones import Zones


class CutoffZones(Feature):
    def run(self) -> None:
        self.results: dict[str, Zones] = {}
        for name in self.study.curves:
            request = self.study.request_for(name)
            if request.rule_out is not None or len(request.thresholds) > 1:
                with self.study.naming(name):
                    self.results[name] = self._measure(name)

    def score_fields(self, name: str) -> dict[str, Any]:
        return {"zones": self.results.get(name)}

    def score_notes(self, name: str) -> tuple[str, ...]:
        return self.results[name].notes if name in self.results else ()

    def answers(self) -> Iterator[str]:
        for name, result in self.results.items():
            if len(result.zones) == 3:
                rule_in, _, rule_out = result.zones
                yield (
                    f"{name} {rule_out.condition} rules out, with sensitivity "
                    f"{percent(result.points[1].sensitivity)}, and {name} {rule_in.condition} "
                    f"rules in, with specificity {percent(result.points[0].specificity)}. "
                    f"The grey zone holds {percent(result.grey_share)} of cases."
                )

    def sections(self, detailed: bool) -> Iterator[Section]:
        return (each for name, result in self.results.items() for each in result.sections(name))

    def plot_options(self, name: str, kind: str) -> dict[str, Any]:
        return {"points": self.results[name].points} if name in self.results else {}

    def tables(self) -> dict[str, Callable[[], Table]]:
        tables = {name: result.table for name, result in self.results.items()}
        return {"zones": lambda: stacked(tables)} if tables else {}

    def methods(self) -> Iterator[Statement]:
        for name, result in self.results.items():
            if (request := self.study.request_for(name)).rule_out is not None:
                yield Statement(
                    "The rule-out and rule-in cutoffs were chosen on these data, as the best with "
                    f"sensitivity at least {percent(request.rule_out)} and with specificity at "
                    f"least {percent(request.rule_in)}."
                )
            yield Statement(
                "The likelihood ratio of a zone between cutoffs is its share of the positives over "
                "its share of the negatives."
            )
            for ratio in filter(None, (zone.likelihood_ratio for zone in result.zones)):
                yield ratio.method.stated("Its interval comes from {}.")

    def _measure(self, name: str) -> Zones:
        curve, request = self.study.curves[name], self.study.request_for(name)
        options: Any = {"level": request.level, "prevalence": request.prevalence}
        if request.published:
            self.request.refuse(["weight", "cluster"], "to zones with published methods only")
        if request.rule_out is None or request.rule_in is None:
            found = curve.zones([typed_threshold(t, curve) for t in request.thresholds], **options)
        else:
            found = curve.grey_zone(rule_out=request.rule_out, rule_in=request.rule_in, **options)
        if request.prespecified and request.thresholds:
            points = (
                curve.at(p.threshold, prevalence=request.prevalence, prespecified=True)
                for p in found.points
            )
            found = dataclasses.replace(found, points=tuple(points))
        if request.published:
            kept = (published_only(each, []) or each for each in found.intervals)
            found = dataclasses.replace(found, intervals=tuple(kept))
        return found
