"""Observed against predicted risk in each grade or band of risk."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rocline.inference.p_values import SMALLEST_P
from rocline.inference.proportions import CellTotals, clopper_pearson, excess_p_values
from rocline.measures.outcomes import Outcomes
from rocline.methods import Method
from rocline.phrasing import cell, ci_title, p_value_cell, rate, span
from rocline.results import Table
from rocline.sections import LazyRows, Section

# As many distinct risks as a rating scale has are taken to be one.
_MOST_GRADES = 30
BINOMIAL = Method(
    "exact binomial and Jeffreys",
    "Clopper-Pearson limits and one-sided tests of more events than predicted, by the binomial "
    "distribution and by Jeffreys' beta distribution (on the effective sample size where cases "
    "are weighted or clustered)",
    "Clopper CJ, Pearson ES (1934). The use of confidence or fiducial limits illustrated in the "
    "case of the binomial. Biometrika 26:404-413.",
    "Brown LD, Cai TT, DasGupta A (2001). Interval estimation for a binomial proportion. Stat Sci"
    " 16:101-133.",
)


def risk_bands(rows: Outcomes, groups: int | None) -> NDArray[np.intp]:
    """Each row's band: one of `groups` equal shares, or by default a decile or a distinct risk."""
    edges = np.unique(rows.risk)
    if groups or len(edges) > _MOST_GRADES:
        edges = rows.quantiles(np.arange(1, groups or 10) / (groups or 10))
    return edges.searchsorted(rows.risk)


def risk_table(
    rows: Outcomes, group: NDArray[np.intp], names: Sequence[Any] | None, level: float, unit: float
) -> Table:
    """A row per group, by rising predicted risk. Counts are in multiples of the weights' `unit`."""
    used, group = np.unique(group, return_inverse=True)
    count, slot = len(used), 2 * group + ~rows.positive
    amounts, squares = (np.bincount(slot, own, 2 * count).reshape(-1, 2).T for own in rows[2:4])
    products = None
    if rows.cluster is not None:
        pairs, pair = np.unique(rows.cluster.astype(np.int64) * count + group, return_inverse=True)
        sides = [np.bincount(pair, rows.amount * own) for own in (rows.positive, ~rows.positive)]
        products = np.array([[np.bincount(pairs % count, a * b) for a in sides] for b in sides])
    cells, total = CellTotals(amounts, squares, products), amounts.sum(axis=0)
    observed, size = amounts[0] / total, cells.size(np.array([1, 0]), np.ones(2), level)
    lowest, highest, held = np.ones(count), np.zeros(count), rows.amount > 0
    np.minimum.at(lowest, group[held], rows.risk[held])
    np.maximum.at(highest, group[held], rows.risk[held])
    predicted = (np.bincount(group, rows.amount * rows.risk) / total).clip(lowest, highest)
    low, high = clopper_pearson(observed, size, level)
    p_value, p_jeffreys = np.maximum(excess_p_values(observed, size, predicted), SMALLEST_P)
    whole = unit == 1 and np.array_equal(rows.amount, rows.square)
    cases, events = (v.round().astype(np.int64) if whole else v * unit for v in (total, amounts[0]))
    group = np.arange(count) + 1 if names is None else np.fromiter(names, object, len(names))[used]
    columns = {"group": group, "lowest_risk": lowest, "highest_risk": highest, "cases": cases}
    columns |= {"events": events, "expected": predicted * total * unit, "predicted": predicted}
    columns |= {"observed": observed, "low": low, "high": high}
    columns |= {"p_value": p_value, "p_jeffreys": p_jeffreys}
    rising = predicted.argsort(kind="stable")
    return Table({name: column[rising] for name, column in columns.items()})


def risk_text(value: float) -> str:
    """A risk as a percentage, with the digits that small ones need."""
    return f"{value:.2%}" if 0.001 <= value < 0.02 else rate(value)


def risk_section(table: Table, graded: bool, level: float) -> Section:
    """The table as it is shown."""

    def amount(value: Any) -> str:
        return f"{value:,.1f}" if isinstance(value, float) else cell(value)

    def spell(row: int) -> list[str]:
        own = {name: table[name][row] for name in table}
        ends = dict.fromkeys(map(risk_text, (own["lowest_risk"], own["highest_risk"])))
        return [
            str(own["group"]) if graded else " to ".join(ends),
            *(amount(own[name]) for name in ("cases", "events")),
            *(risk_text(own[name]) for name in ("predicted", "observed")),
            span(own["low"], own["high"], risk_text),
            *(p_value_cell(own[name]) for name in ("p_value", "p_jeffreys")),
        ]

    numbers = ("Cases", "Events", "Predicted", "Observed", ci_title(level), "p", "Jeffreys p")
    head = ("Grade" if graded else "Risk", *numbers)
    return Section(f"Events by {head[0].lower()}", head, LazyRows(len(table), spell)).saying(
        "A small p-value means more events than predicted. p is exact; Jeffreys' runs small where "
        "fewer than about 20 events are expected."
    )
