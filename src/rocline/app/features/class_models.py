"""Tests of whether multiclass models differ in their macro AUC."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from rocline.analyses.classes.comparison import compare_multiclass
from rocline.app.columns import model_columns
from rocline.app.data import read_data
from rocline.app.feature import Feature, Figure, plain_figure
from rocline.app.features.comparison import MOST_ANSWERS, answer, comparison_methods
from rocline.methods import Statement
from rocline.results import Table
from rocline.sections import Section


class ClassModels(Feature):
    def run(self) -> None:
        source, request = self.study.source, self.request
        columns = model_columns(source, request)
        every = tuple(name for own in columns.values() for name in own)
        data = read_data(source, replace(request, scores=every))
        self.result = compare_multiclass(
            data.labels,
            {model: {name: data.columns[name] for name in own} for model, own in columns.items()},
            level=request.level,
            reference=request.reference,
            alternative=request.alternative,
            margin=request.margin,
            method=None if request.formula in (None, "wilson") else "delong",
            skip_empty=request.skip_empty,
            direction=request.direction,
            **data.row_options,
        )
        self.notes += (f"Comparison: {note}" for note in self.result.notes)

    def fields(self) -> dict[str, Any]:
        return {"comparison": self.result}

    def facts(self) -> Iterator[tuple[str, str]]:
        yield "Described", ", ".join(self.request.scores)

    def answers(self) -> Iterator[str]:
        result = self.result
        if result.reference is not None or len(result.pairs) <= MOST_ANSWERS:
            yield from (answer(pair, result.measure) for pair in result.pairs)

    def sections(self, detailed: bool) -> Iterator[Section]:
        return self.result.sections()

    def figures(self) -> Iterator[Figure]:
        yield plain_figure("differences", "The differences in macro AUC.", self.result.plot)

    def tables(self) -> dict[str, Callable[[], Table]]:
        return {"comparisons": lambda: self.result.table}

    def methods(self) -> Iterator[Statement]:
        yield comparison_methods(self.result)
