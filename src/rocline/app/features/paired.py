"""Paired tests beyond the areas: at cutoffs, at a fixed rate, and of whole curves."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from rocline.analyses.cutoff_comparison import CutoffComparison, compare_at
from rocline.analyses.shape_comparison import compare_curves
from rocline.app.feature import Feature, if_defined, stacked
from rocline.app.features.comparison import (
    MOST_ANSWERS,
    answer,
    paired_options,
    question,
    sidedness,
)
from rocline.app.features.cutoffs import Cutoffs
from rocline.inference.literature import HOLM
from rocline.methods import Statement
from rocline.results import Table
from rocline.sections import Section


class PairedRates(Feature):
    """Cutoffs are compared only if none was chosen on these data, which would bias the test."""

    def run(self) -> None:
        request, study = self.request, self.study
        self.results: list[CutoffComparison] = []
        if not study.compares or (request.unpaired and not request.by):
            request.refuse(["at_specificity", "at_sensitivity"], "to separate samples")
            return
        options = ({} if study.pieces else paired_options(study)) | question(study)
        options |= {"level": request.level, "alternative": request.alternative}
        if all(map(self._is_given, study.curves)):
            cutoffs = study.required(Cutoffs).results
            thresholds = {name: cutoff.point.threshold for name, cutoff in cutoffs.items()}
            compare: Any = study.pieces.compare_at if study.pieces else compare_at
            found = if_defined(lambda: compare(**options, thresholds=thresholds), self.notes)
            self.results += filter(None, [found])
        drawn: dict[str, Any] = {"replicates": request.replicates, "rng": request.seed}
        drawn["method"] = "bootstrap" if request.published else None
        for name in ("specificity", "sensitivity"):
            if (rate := getattr(request, f"at_{name}")) is not None:
                self.results.append(compare_at(**options | drawn | {name: rate}))
                self.resampled = True

    def fields(self) -> dict[str, Any]:
        return {"cutoff_comparisons": self.results}

    def score_notes(self, name: str) -> Iterator[str]:
        for result in self.results:
            yield from (note for _, pair in result.differences for note in pair.notes)

    def answers(self) -> Iterator[str]:
        for result in self.results:
            if self.request.reference is not None or len(result.pairs) < MOST_ANSWERS:
                for name, pair in result.differences:
                    said = answer(pair, name)
                    yield f"At {result.condition}: {said[0].lower()}{said[1:]}"

    def sections(self, detailed: bool) -> Iterator[Section]:
        return (section for result in self.results for section in result.sections())

    def tables(self) -> dict[str, Callable[[], Table]]:
        def table() -> Table:
            return stacked({result.condition: result.table for result in self.results}, "at")

        return {"cutoff-comparisons": table} if self.results else {}

    def methods(self) -> Iterator[Statement]:
        for result in self.results:
            holm = " with Holm's adjustment over the pairs" * (len(result.pairs) > 1)
            yield result.method.stated(
                f"Paired differences in {' and '.join(result.rates)} at {result.condition} were "
                f"tested{sidedness(result.differences[0][1])}{holm} by {{}}.",
                *[HOLM] * bool(holm),
            )

    def _is_given(self, name: str) -> bool:
        """Whether its threshold was typed, or is the only one, as of a yes/no test."""
        point = self.study.required(Cutoffs).results[name].point
        is_binary = len(self.study.curves[name].fpr) == 3 and 0 < point.tpr + point.fpr < 2
        return is_binary or bool(self.study.request_for(name).thresholds)


class WholeCurves(Feature):
    resampled = True

    def run(self) -> None:
        request, study = self.request, self.study
        if not request.by:
            request.refuse(["unpaired"], "to Venkatraman's test")
        self.result = compare_curves(
            **paired_options(study),
            reference=question(study)["reference"],
            replicates=request.replicates,
            rng=request.seed,
        )

    def fields(self) -> dict[str, Any]:
        return {"curve_comparison": self.result}

    def sections(self, detailed: bool) -> Iterator[Section]:
        return self.result.sections()

    def tables(self) -> dict[str, Callable[[], Table]]:
        return {"curve-comparisons": lambda: self.result.table}

    def methods(self) -> Iterator[Statement]:
        holm = ", with Holm's adjustment over the pairs," * (len(self.result.pairs) > 1)
        yield self.result.method.stated(
            f"Whole curves were compared, two-sided{holm or ','} by {{}}.", *[HOLM] * bool(holm)
        )
