"""The table of diagnostic accuracy that a paper prints, ready to paste."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from rocline.app.feature import Feature
from rocline.app.features.curves import CurveAreas
from rocline.app.features.cutoffs import Cutoffs
from rocline.inference.estimate import Estimate
from rocline.phrasing import ci_title, fixed, number, percent, telling_decimals, with_signs
from rocline.results import Table
from rocline.sections import Section

# The header of each metric, its factor and its decimals.
_METRICS = {
    "sensitivity": ("Sensitivity, %", 100, 1),
    "specificity": ("Specificity, %", 100, 1),
    "ppv": ("PPV, %", 100, 1),
    "npv": ("NPV, %", 100, 1),
    "lr_positive": ("Positive likelihood ratio", 1, 2),
    "lr_negative": ("Negative likelihood ratio", 1, 2),
}
_COUNTS = {
    "tp": "True positives",
    "fp": "False positives",
    "fn": "False negatives",
    "tn": "True negatives",
}


class Manuscript(Feature):
    def sections(self, detailed: bool) -> Iterator[Section]:
        if detailed:  # few enough scores for a column each
            table = self._table()
            head, *rows = ([title, *table[title]] for title in table)
            chosen = any(self.study.request_for(name).picks_best for name in self.study.curves)
            assumed = self.request.prevalence
            yield Section("Diagnostic accuracy, as a manuscript gives it", head, rows).saying(
                "PPV and NPV are the positive and negative predictive values"
                + f" at prevalence {percent(assumed)}" * bool(assumed)
                + ".",
                "A cutoff that was chosen on these data will do less well on new data." * chosen,
            )

    def tables(self) -> dict[str, Callable[[], Table]]:
        return {"manuscript": self._table}

    def _table(self) -> Table:
        return Table.of_rows([self._row(name) for name in self.study.curves])

    def _row(self, name: str) -> dict[str, str]:
        cutoff, ci = self.study.required(Cutoffs).results[name], ci_title(self.request.level)
        point, interval = cutoff.point, self.study.required(CurveAreas).areas[name].auc_interval
        row = {
            "Score": name,
            f"AUC ({ci})": _cell(self.study.curves[name].auc, interval, 1, 2),
            "Cutoff": with_signs(point.condition_on("").strip()),
        }
        for part, (title, *form) in _METRICS.items():
            row[f"{title} ({ci})"] = _cell(getattr(point, part), cutoff.interval(part), *form)
        return row | {title: number(getattr(point, part)) for part, title in _COUNTS.items()}


def _cell(value: float | None, interval: Estimate | None, factor: int, decimals: int) -> str:
    """Such as "0.70 (0.65-0.75)", with more decimals if the two ends would read alike."""
    if value is None:
        return ""

    def spelled(each: float) -> str:
        return fixed(factor * each, decimals).replace("inf", "\N{INFINITY}")

    if interval is None:
        return spelled(value)
    decimals = telling_decimals(factor * interval.low, factor * interval.high, decimals)
    return f"{spelled(value)} ({spelled(interval.low)}\N{EN DASH}{spelled(interval.high)})"
