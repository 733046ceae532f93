"""Pass or fail: a floor for each AUC, and a margin for each challenger."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from rocline.app.feature import Feature
from rocline.app.features.classes import Classes
from rocline.app.features.comparison import Comparisons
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
            yield Statement(f"An estimated AUC under {request.min_auc:g} failed the gate.")
        if request.gate:
            yield Statement(
                f"A score passed the gate if the whole {level_text(request.level)} interval of its "
                f"AUC minus that of {request.reference} lay above {self._worst:g}."
            )

    @property
    def _worst(self) -> float:
        return 0.0 - (self.request.margin or 0.0)

    def _floors(self) -> Iterator[Check]:
        if self.request.min_auc is None:
            return
        floor = to_rate(self.request.min_auc, "min_auc")
        aucs = {name: curve.auc for name, curve in self.study.curves.items()}
        if classes := self.study.feature(Classes):
            aucs = {"macro average": classes.result.auc()}
        yield from (Check(name, "AUC", auc, floor, auc >= floor) for name, auc in aucs.items())

    def _margins(self) -> Iterator[Check]:
        if not self.request.gate:
            return
        comparisons = self.study.feature(Comparisons)
        if self.request.alternative == "less":
            raise InputError(
                f"{option('gate')} asks for a higher AUC. Leave out {option('alternative')}."
            )
        if not (comparisons and comparisons.results):
            raise InputError(
                f"{option('gate')} needs a comparison of two or more scores, with two or more "
                "cases of each class."
            )
        for pair in comparisons.results[0].pairs:
            passed = pair.low is not None and pair.low > self._worst
            measure = f"lower limit of its lead over {pair.second}"
            yield Check(pair.first, measure, pair.low, self._worst, passed)
