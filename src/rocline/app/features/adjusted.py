"""Each score's curve among cases that are alike in their covariates."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from rocline.analyses.adjusted import AdjustedRoc, adjusted
from rocline.app.feature import Figure, Headline, PerScore, interval_cells, plain_figure
from rocline.inputs.column import Column
from rocline.inputs.covariates import Covariates
from rocline.io.layout.checks import present
from rocline.methods import Statement
from rocline.results import Table
from rocline.sections import Section


class Adjusted(PerScore[AdjustedRoc]):
    key = "adjusted"

    def run(self) -> None:
        super().run()
        self.resampled = any(result.replicates for result in self.results.values())
        if len(self.results) == 1:
            self.leading_figure = "adjusted"

    def measure(self, name: str) -> AdjustedRoc:
        request, data = self.request, self.study.data
        covariates = {each: data.columns[each] for each in request.covariates}
        for each in request.strata:
            codes, levels = data.columns[each].coded()
            covariates[each] = Column(codes, data.columns[each].missing(), levels)
        options = data.options(name)
        del options["sample_weight"], options["frequency"]
        known = {each: column.take(present(column)) for each, column in covariates.items()}
        if not Covariates(known).are_categories:
            options |= {"model": "linear", "replicates": request.replicates, "rng": request.seed}
        return adjusted(
            data.labels,
            data.columns[name],
            covariates=covariates,
            level=request.level,
            published=request.published or request.interval == "delong",
            **options,
        )

    def score_fields(self, name: str) -> dict[str, Any]:
        return {self.key: self.results[name].summary()}

    def score_row(self, name: str) -> dict[str, Any]:
        found = self.results[name].auc_interval()
        return {"adjusted_auc": found.value} | interval_cells("adjusted_auc", found)

    def score_notes(self, name: str) -> Iterator[str]:
        own = self.study.curves[name].notes
        return (f"Adjusted: {note}" for note in self.results[name].notes if note not in own)

    def headlines(self) -> Iterator[Headline]:
        if len(self.results) == 1:
            yield Headline.of("Adjusted AUC", self.first.auc, self.first.auc_interval())

    def sections(self, detailed: bool) -> Iterator[Section]:
        for name, result in self.ranked():
            own = list(result.sections())
            for section in own if detailed or len(self.results) < 2 else own[:1]:
                yield section._replace(title=f"{name}: {section.title}")

    def figures(self) -> Iterator[Figure]:
        for name, result in self.ranked():
            yield plain_figure("adjusted", f"{name}, pooled and adjusted.", result.plot)

    def tables(self) -> dict[str, Callable[[], Table]]:
        return {"adjusted": self.stacked(lambda own: Table({"fpr": own.fpr, "tpr": own.tpr}))}

    def methods(self) -> Iterator[Statement]:
        yield from dict.fromkeys(said for own in self.results.values() for said in own.statements)
