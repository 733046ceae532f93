"""A screen of very many scores, of which the best are then described."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from rocline.analyses.curve.roc import Roc
from rocline.analyses.markers import markers
from rocline.app.columns import DETAILED_OF_MANY
from rocline.app.feature import Feature
from rocline.methods import Statement
from rocline.results import Table
from rocline.sections import Section


class MarkerScreen(Feature):
    leading_table = "markers"

    def run(self) -> None:
        request, data = self.request, self.study.data
        self.result = markers(
            data.labels,
            {name: data.columns[name] for name in request.scores},
            pos_label=data.pos_label,
            direction=request.direction,
            alternative=request.alternative,
            level=request.level,
            method=request.formula,
            **data.row_options,
        )
        top = self.result.top(DETAILED_OF_MANY)
        self._best = [
            name for name, auc in zip(top["marker"], top["auc"], strict=True) if auc == auc
        ]
        self.notes += [
            f"Of {len(request.scores):,} scores, the {len(self._best)} with the smallest p-values "
            "are described. Having been picked as the best, they will do less well on new data.",
            *self.result.notes,
        ]

    def curves(self) -> dict[str, Roc]:
        return self.study.own_curves(self._best)

    def fields(self) -> dict[str, Any]:
        return {"markers": self.result}

    def sections(self, detailed: bool) -> Iterator[Section]:
        return self.result.sections()

    def tables(self) -> dict[str, Callable[[], Table]]:
        return {"markers": lambda: self.result.table}

    def methods(self) -> Iterator[Statement]:
        yield self.result.method.stated("In the table of all scores, intervals come from {}.")
        yield self.result.test_method.stated("Each score was tested by {}.")
