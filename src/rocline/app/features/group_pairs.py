"""Tests of whether the scores' AUCs differ within each group."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from rocline.analyses.groups.paired import GroupComparisons, compare_by_group
from rocline.app.feature import Feature, Figure, if_defined, plain_figure, stacked
from rocline.app.features.comparison import (
    confidence_for,
    measures,
    paired_options,
    question,
    sidedness,
)
from rocline.app.features.groups import GroupTables
from rocline.inference.contrasts import Pair
from rocline.inference.literature import HOLM
from rocline.inference.p_values import CLAIMS
from rocline.methods import Statement
from rocline.results import Table
from rocline.sections import Section

_MOST_DRAWN = 6  # pairs in one figure
_MOST_NAMED = 4


class GroupPairs(Feature):
    def run(self) -> None:
        # By the one grouping column that they take, and under None for all columns together.
        self.results: dict[str | None, GroupComparisons] = {}
        if not self.study.compares:
            return
        asked = next(measures(self.request)) | question(self.study)
        if asked["method"] == "bootstrap":
            self.notes.append("Within groups, the scores are compared only by formula.")
            asked = {name: asked[name] for name in asked.keys() - {"replicates", "rng", "method"}}
        for column in (*self.study.required(GroupTables).alone, None):
            if found := if_defined(partial(self._compare, column, asked), self.notes):
                self.results[column] = found

    def fields(self) -> dict[str, Any]:
        alone = {column: own for column, own in self.results.items() if column is not None}
        return {"comparisons_by_group": self.results.get(None), "comparisons_by_column": alone}

    def score_notes(self, name: str) -> Iterator[str]:
        said = set.intersection(*(set(curve.notes) for curve in self.study.curves.values()))
        for column, result in self.results.items():
            title = f"Comparison by {self._title(column)}"
            yield from (f"{title}: {note}" for note in result.notes if note not in said)
            said.update(result.notes)

    def answers(self) -> Iterator[str]:
        for column in self.study.required(GroupTables).alone or [None]:
            if self.request.reference is None or column not in self.results:
                continue
            table, pair = self.results[column].table, self._pair(self.results[column])
            found = [
                f"{table['group'][row]} ({table['first'][row]} {table['difference'][row]:+.4f})"
                for row in np.flatnonzero(table["p_holm"] < 1 - confidence_for(pair))
            ]
            more = [f"{len(found) - _MOST_NAMED:,} more"] * (len(found) > _MOST_NAMED)
            margin = f" {'plus' if pair.null > 0 else 'less'} {abs(pair.null):g}" * bool(pair.null)
            claim = f"{CLAIMS[pair.alternative]} that of {pair.second}{margin}"
            where = ", ".join(found[:_MOST_NAMED] + more) or "no group"
            yield f"By {self._title(column)}, the data show an AUC that {claim} in {where}."

    def sections(self, detailed: bool) -> Iterator[Section]:
        return (section for result in self.results.values() for section in result.sections())

    def figures(self) -> Iterator[Figure]:
        for column, result in self.results.items():
            kind = "group-comparisons" if column is None else "comparisons-by-column"
            caption = f"Paired differences in AUC by {self._title(column)}."
            few = len(next(iter(result.comparisons.values())).pairs) <= _MOST_DRAWN
            yield plain_figure(kind, caption, result.plot)._replace(in_report=few)

    def tables(self) -> dict[str, Callable[[], Table]]:
        tables = {column: result.table for column, result in self.results.items()}
        made = {"group-comparisons": {"": tables.pop(None)}} if None in tables else {}
        made |= {"comparisons-by-column": {str(c): t for c, t in tables.items()}} if tables else {}
        return {kind: partial(stacked, own, "by") for kind, own in made.items()}

    def methods(self) -> Iterator[Statement]:
        for result in self.results.values():
            for method in result.methods:
                yield method.stated(
                    f"Within groups, differences in AUC were tested{sidedness(self._pair(result))} "
                    "on the cases with every score, with Holm's adjustment over each table, by {}.",
                    HOLM,
                )

    def _compare(self, column: str | None, asked: dict[str, Any]) -> GroupComparisons:
        if pieces := self.study.pieces:
            return pieces.compare_by_group(column, **asked)
        by = self.study.required(GroupTables).by(column)
        return compare_by_group(by=by, **paired_options(self.study), **asked)

    def _title(self, column: str | None) -> str:
        return column or " and ".join(self.request.by)

    @staticmethod
    def _pair(result: GroupComparisons) -> Pair:
        return next(iter(result.comparisons.values())).pairs[0]
