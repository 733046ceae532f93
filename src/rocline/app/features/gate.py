"""Pass or fail: a floor for each AUC, and a margin for each challenger."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from rocline.app.feature import Feature
from rocline.app.features.applied import Applied
from rocline.app.features.class_models import ClassModels
from rocline.app.features.classes import ClassAverages
from rocline.app.features.combined import Combined
from rocline.app.features.comparison import Comparisons
from rocline.app.features.folds import Folds
from rocline.errors import InputError, option
from rocline.inputs.numbers import to_rate
from rocline.methods import Statement
from rocline.phrasing import cell, level_text
from rocline.results import Result
from rocline.sections import Section


@dataclass(frozen=True, repr=False)
class Check(Result):
    """One requirement: the `measure` of a `score` against a `limit`."""

    score: str
    measure: str
    value: float | None
    limit: float
    passed: bool


class Gate(Feature):
    def run(self) -> None:
        applied = self.study.feature(Applied)
        self._judged = applied.there if applied else self.study
        self._where = " on the second data set" * bool(applied)
        self.checks = [*self._floors(), *self._margins()]
        self.passed = all(check.passed for check in self.checks)

    def fields(self) -> dict[str, Any]:
        return {"gate": {"passed": self.passed, "checks": self.checks}}

    def answers(self) -> Iterator[str]:
        failed = dict.fromkeys(check.score for check in self.checks if not check.passed)
        yield f"The gate failed, for {', '.join(failed)}." if failed else "The gate passed."

    def sections(self, detailed: bool) -> Iterator[Section]:
        rows = [
            (c.score, c.measure, cell(c.value), cell(c.limit), "passed" if c.passed else "FAILED")
            for c in self.checks
        ]
        yield Section("Gate", ("", "Measure", "Value", "Limit", "Result"), rows, names=2)

    def methods(self) -> Iterator[Statement]:
        request = self.request
        if request.min_auc is not None:
            measure = self._aucs()[0]
            yield Statement(f"The gate required the {measure} to reach {request.min_auc:g}.")
        if request.gate:
            yield Statement(
                f"A score passed the gate if the whole {level_text(request.level)} interval of its "
                f"AUC minus that of {request.reference}{self._where} lay above {self._worst:g}."
            )

    @property
    def _worst(self) -> float:
        return 0.0 - (self.request.margin or 0.0)

    def _floors(self) -> Iterator[Check]:
        if self.request.min_auc is None:
            return
        floor = to_rate(self.request.min_auc, "min_auc")
        measure, aucs = self._aucs()
        yield from (Check(name, measure, auc, floor, auc >= floor) for name, auc in aucs.items())

    def _aucs(self) -> tuple[str, Mapping[str, float]]:
        """The AUCs that best tell what to expect on new cases, and what they are."""
        feature, measure = self.study.feature, f"AUC{self._where}"
        if models := feature(ClassModels):
            return models.result.measure, models.result.values
        if classes := feature(ClassAverages):
            return measure, {"macro average": classes.result.auc()}
        if combined := feature(Combined):
            if combined.comparison:
                return measure, {combined.name: combined.comparison.values[combined.name]}
            return "corrected AUC", {combined.name: combined.model.auc}
        if folds := self._judged.feature(Folds):
            return "mean AUC of the folds", {n: own.mean_auc for n, own in folds.results.items()}
        return measure, {name: curve.auc for name, curve in self._judged.curves.items()}

    def _margins(self) -> Iterator[Check]:
        if not self.request.gate:
            return
        models, scores = self.study.feature(ClassModels), self._judged.feature(Comparisons)
        results = [models.result] if models else scores and scores.results
        if self.request.alternative == "less":
            raise InputError(
                f"{option('gate')} asks for a higher AUC. Leave out {option('alternative')}."
            )
        if not results:
            raise InputError(
                f"{option('gate')} needs a comparison of two or more scores, with two or more "
                "cases of each class."
            )
        for pair in results[0].pairs:
            passed = pair.low is not None and pair.low > self._worst
            measure = f"lower limit of its lead over {pair.second}{self._where}"
            yield Check(pair.first, measure, pair.low, self._worst, passed)
