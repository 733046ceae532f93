"""The curve of each score in each fold of a cross-validation."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from rocline.analyses.folds import CrossValidation, cross_validation
from rocline.app.feature import Figure, Headline, PerScore, plain_figure
from rocline.methods import Statement
from rocline.results import Table
from rocline.sections import Section


class Folds(PerScore[CrossValidation]):
    key = "folds"

    def run(self) -> None:
        self._data = self.study.data.every_repeat or self.study.data
        super().run()
        self._gaps = list(self._data.gap_notes([str(self.request.fold)], "fold"))
        if len(self.results) == 1 and not (self.request.band or self.request.binormal):
            self.leading_figure = "folds"

    def measure(self, name: str) -> CrossValidation:
        data, repeat = self._data, self.request.repeat
        fold, options = data.columns[str(self.request.fold)], data.options(name)
        return cross_validation(
            data.labels,
            data.columns[name],
            fold if repeat is None else {"repeat": data.columns[repeat], "fold": fold},
            cluster=data.cluster,
            level=self.request.level,
            method=self.request.formula,
            **options,
        )

    def score_fields(self, name: str) -> dict[str, Any]:
        return super().score_fields(name) | {"notes": self._gaps}

    def score_notes(self, name: str) -> Iterator[str]:
        yield from self._gaps
        own = self.study.curves[name].notes
        yield from (f"By fold: {note}" for note in self.results[name].notes if note not in own)

    def headlines(self) -> Iterator[Headline]:
        for name, own in list(self.ranked())[:2]:
            yield Headline.of(f"Mean AUC of {name} in folds", own.mean_auc, own.auc_interval())

    def sections(self, detailed: bool) -> Iterator[Section]:
        return (section for name, result in self.ranked() for section in result.sections(name))

    def figures(self) -> Iterator[Figure]:
        for name, result in self.ranked():
            yield plain_figure("folds", f"{name} in each fold.", result.plot)

    def tables(self) -> dict[str, Callable[[], Table]]:
        return {"folds": self.stacked(lambda result: result.table)}

    def methods(self) -> Iterator[Statement]:
        yield Statement("The AUC was averaged over the cross-validation folds, and also pooled.")
        if self.request.repeat is not None:
            yield Statement("The folds were those of all repeats; all else used the first repeat.")
        yield self.first.auc_interval().method.stated("The mean's interval comes from {}.")
        yield self.first.method.stated("Each fold's interval comes from {}.")
