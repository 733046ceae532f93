"""Gains and lift in equal shares of the cases."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from rocline.app.feature import PerScore
from rocline.methods import Statement
from rocline.phrasing import fixed, percent, rate
from rocline.results import Table
from rocline.sections import LazyRows, Section

_HEAD = (
    *("", "Scores", "Cases", "Positives", "Rate", "Cases so far", "Positives so far"),
    *("Lift", "Lift so far", "KS"),
)


class Gains(PerScore[Table]):
    key = "gains"

    def measure(self, name: str) -> Table:
        assert self.request.gains is not None
        curve = self.study.curves[name]
        return curve.gains(self.request.gains, prevalence=self.request.prevalence)

    def sections(self, detailed: bool) -> Iterator[Section]:
        share = self.request.prevalence
        assumed = f" at prevalence {percent(share)}" if share else ""
        for name, table in self.ranked():
            rows = LazyRows(len(table), partial(_spelled, table))
            yield Section(f"Gains of {name}{assumed}", _HEAD, rows, names=2).saying(
                "Tied cases on a border are shared, so counts need not be whole."
            )

    def tables(self) -> dict[str, Callable[[], Table]]:
        return {"gains": self.stacked(lambda table: table)}

    def methods(self) -> Iterator[Statement]:
        yield Statement(
            f"Gains are given in {self.request.gains:,} equal shares of the cases, with tied "
            "scores spread evenly over the shares that they span."
        )


def _spelled(table: Table, row: int) -> list[str]:
    counted = ["", "", ""]
    if "cases" in table.columns:
        ends = (table[name][row] for name in ("first_score", "last_score"))
        scores = dict.fromkeys(f"{end:.6g}" if isinstance(end, float) else str(end) for end in ends)
        counts = (f"{table[name][row]:,.1f}".removesuffix(".0") for name in ("cases", "positives"))
        counted = [" to ".join(scores), *counts]
    return [
        str(table["quantile"][row]),
        *counted,
        *(rate(table[name][row]) for name in ("positive_rate", "share", "captured")),
        *(fixed(table[name][row], 2) for name in ("lift", "cumulative_lift")),
        fixed(table["ks"][row], 3),
    ]
