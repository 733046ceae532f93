"""Tests of whether the scores' AUCs differ within each group."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from rocline.analyses.groups.paired import GroupComparisons, compare_by_group
from rocline.app.feature import Feature, if_defined
from rocline.app.features.comparison import measures, paired_options, question, sidedness
from rocline.app.features.groups import Groups
from rocline.methods import Statement
from rocline.results import Table
from rocline.sections import Section


class GroupPairs(Feature):
    def run(self) -> None:
        study = self.study
        self.result: GroupComparisons | None = None
        if not study.compares:
            return
        asked = next(measures(self.request)) | question(study)
        if asked["method"] == "bootstrap":
            self.notes.append("Within groups, the scores are compared only by formula.")
            asked = {name: asked[name] for name in asked.keys() - {"replicates", "rng", "method"}}
        if study.pieces:
            compare = partial(study.pieces.compare_by_group, **asked)
        else:
            rows = paired_options(study) | {"by": study.required(Groups).by}
            del rows["cluster"]
            compare = partial(compare_by_group, **rows, **asked)
        self.result = if_defined(compare, self.notes)

    def fields(self) -> dict[str, Any]:
        return {"comparisons_by_group": self.result}

    def score_notes(self, name: str) -> Iterator[str]:
        own = [set(curve.notes) for curve in self.study.curves.values()]
        for note in self.result.notes if self.result else ():
            if not all(note in notes for notes in own):
                yield f"Comparison by group: {note}"

    def sections(self, detailed: bool) -> Iterator[Section]:
        yield from self.result.sections() if self.result else ()

    def tables(self) -> dict[str, Callable[[], Table]]:
        return {"group-comparisons": partial(getattr, self.result, "table")} if self.result else {}

    def methods(self) -> Iterator[Statement]:
        for result in filter(None, [self.result]):
            sides = sidedness(next(iter(result.comparisons.values())).pairs[0])
            for method in result.methods:
                yield method.stated(
                    f"Within groups, differences in AUC were tested{sides} on the cases with every "
                    "score, with Holm's adjustment over all groups and pairs, by {}."
                )
