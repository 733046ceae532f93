"""Tests of whether the scores' areas differ."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from rocline.analyses.comparison import Comparison, compare, compare_unpaired
from rocline.app.feature import Feature, if_defined, stacked
from rocline.app.features.curves import resampling
from rocline.app.options import Request
from rocline.methods import Statement
from rocline.results import Table
from rocline.sections import Section


def measures(request: Request) -> Iterator[dict[str, Any]]:
    """The keywords of each comparison to make: the AUC's first."""
    shared = {"level": request.level}
    resampled = shared | {
        "method": "bootstrap",
        "replicates": request.replicates,
        "rng": request.seed,
    }
    yield resampled if resampling(request) else shared
    if request.partial_fpr or request.partial_tpr:
        span = {"measure": "partial_auc", "fpr": request.partial_fpr, "tpr": request.partial_tpr}
        yield span | (resampled if request.bootstrap else shared | {"method": "guarded"})
    if request.bootstrap:
        yield resampled | {"measure": "average_precision"}


def comparison_methods(result: Comparison) -> Statement:
    cases = "on the cases with every score" if result.paired else "as separate samples"
    holm = ", with Holm's adjustment over the pairs," * (len(result.pairs) > 1)
    return result.method.stated(
        f"Differences in {result.measure} were tested {cases}{holm} by {{}}."
    )


class Comparisons(Feature):
    def run(self) -> None:
        request = self.request
        self.results: list[Comparison] = []
        if self.study.in_pieces:
            self.notes.append(
                "The scores are not compared: a paired test needs the rows in memory."
            )
        # With groups, it is they that are separate samples.
        elif request.unpaired and not request.by:
            curves = self.study.own_curves(request.scores)
            self.results = [compare_unpaired(curves, **measure) for measure in measures(request)]
        else:
            found = (if_defined(partial(self._paired, m), self.notes) for m in measures(request))
            self.results = list(filter(None, found))

    def fields(self) -> dict[str, Any]:
        return {"comparison": next(iter(self.results), None), "other_comparisons": self.results[1:]}

    def score_notes(self, name: str) -> Iterator[str]:
        own = [set(curve.notes) for curve in self.study.curves.values()]
        for note in (note for result in self.results for note in result.notes):
            if not all(note in notes for notes in own):
                yield f"Comparison: {note}"

    def sections(self, detailed: bool) -> Iterator[Section]:
        for result in self.results:
            cases = {(curve.n_pos, curve.n_neg) for curve in self.study.curves.values()}
            fewer = result.paired and cases != {(result.n_pos, result.n_neg)}
            gaps = (
                "Scores have gaps, so these areas differ from those of each score's own cases. "
                "--complete-cases uses these cases throughout."
            )
            yield from (section.saying(gaps * fewer) for section in result.sections())

    def tables(self) -> dict[str, Callable[[], Table]]:
        def table() -> Table:
            return stacked({result.measure: result.table for result in self.results}, None)

        return {"comparisons": table} if self.results else {}

    def methods(self) -> Iterator[Statement]:
        yield from map(comparison_methods, self.results)
        if self.results and self.request.bootstrap:
            yield Statement(f"Resampling used the random seed {self.request.seed}.")

    def _paired(self, measure: dict[str, Any]) -> Comparison:
        data, names = self.study.data, self.request.scores
        return compare(
            data.labels,
            {name: data.columns[name] for name in names},
            pos_label=data.pos_label,
            direction={name: self.request.direction_of(name) for name in names},
            order=data.orders,
            cluster=data.cluster,
            **data.row_options,
            **measure,
        )
