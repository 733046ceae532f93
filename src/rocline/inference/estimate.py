"""Metrics with their confidence intervals."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from rocline.inputs.numbers import to_rate
from rocline.methods import Method
from rocline.phrasing import cell, ci_title, number, span
from rocline.results import OneLine, Table, Tabular
from rocline.sections import Section


@dataclass(frozen=True, repr=False)
class Estimate(OneLine):
    """A `value` with a two-sided interval at `level`, from `low` to `high`.

    `se` is None where none is used. `float(estimate)` and `f"{estimate:.3f}"` give the value.
    """

    value: float
    low: float
    high: float
    se: float | None
    level: float
    method: Method
    notes: tuple[str, ...] = ()

    def rescaled(self, factor: float, offset: float = 0.0) -> Estimate:
        """The estimate of `factor` x the metric + `offset`, for a positive factor."""
        value, low, high = (factor * end + offset for end in (self.value, self.low, self.high))
        se = None if self.se is None else factor * self.se
        return dataclasses.replace(self, value=value, low=low, high=high, se=se)

    def __float__(self) -> float:
        return float(self.value)

    def __format__(self, spec: str) -> str:
        return format(self.value, spec) if spec else str(self)

    @property
    def sentence(self) -> str:
        return f"{cell(self.value)} ({ci_title(self.level)} {limits(self)}; {self.method})"


@dataclass(frozen=True, repr=False, eq=False)
class Estimates(Tabular, Mapping[str, Estimate]):
    """Several estimates at one level, by name."""

    _estimates: Mapping[str, Estimate]
    notes: tuple[str, ...] = ()

    def __getitem__(self, name: str) -> Estimate:
        return self._estimates[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._estimates)

    def __len__(self) -> int:
        return len(self._estimates)

    def _fields(self) -> dict[str, Any]:
        return {**self._estimates, "notes": self.notes}

    @property
    def table(self) -> Table:
        """A row per estimate."""
        parts = ("value", "low", "high")
        return Table.of_rows(
            [{"name": name} | {p: getattr(e, p) for p in parts} for name, e in self.items()]
        )

    def sections(self) -> Iterator[Section]:
        rows = [(name, cell(each.value), limits(each)) for name, each in self.items()]
        yield Section("", ("", "Value", ci_title(next(iter(self.values())).level)), rows)


def to_level(level: Any, name: str = "level") -> float:
    """Check a confidence level."""
    return to_rate(level, name, ends=False)


def limits(estimate: Estimate | None, spell: Callable[[Any], str] = number) -> str:
    """'0.6301 to 0.8326', or nothing."""
    return "" if estimate is None else span(estimate.low, estimate.high, spell)
