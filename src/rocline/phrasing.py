"""Numbers and lists as they read in messages and summaries."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from decimal import ROUND_HALF_UP, Context, Decimal
from typing import Any

import numpy as np


def counted(count: int | np.integer[Any], noun: str, plural: str | None = None) -> str:
    """'1 row' or '1,200 rows'."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def both_counted(n_pos: int, n_neg: int) -> str:
    """'1 positive and 20 negatives'."""
    return f"{counted(n_pos, 'positive')} and {counted(n_neg, 'negative')}"


def listed(values: Sequence[object], most: int = 8) -> str:
    """Users' values, quoted, as "'a', 'b' and 'c'"."""
    # NumPy's values would name their types, as in np.datetime64('2020-01-05').
    words = [
        str(v) if hasattr(v, "dtype") and not isinstance(v, str) else repr(v) for v in values[:most]
    ]
    if len(values) > most:
        words.append(f"{len(values) - most:,} more")
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def fixed(value: float, decimals: int) -> str:
    """A number rounded as on paper: 0.85825 is 0.8583, whichever way its float errs."""
    if not math.isfinite(value):
        return str(value)
    on_paper = Decimal(f"{value:.15g}" if decimals > 10 else f"{value:.14g}")
    exact = Context(prec=400, rounding=ROUND_HALF_UP)
    return f"{exact.quantize(on_paper, Decimal(f'1e-{decimals}')):zf}"


def as_typed(value: float) -> str:
    """A number such as a time, with no digits added: '365' or '2.5'."""
    return f"{value:.12g}"


def telling_decimals(low: float, high: float, least: int) -> int:
    """The fewest decimals, from `least`, at which the ends of an interval differ."""
    return next((d for d in range(least, 7) if fixed(low, d) != fixed(high, d)), least)


def percent(rate: float | None) -> str:
    """A rate as a percentage that reads 0% or 100% only when it is."""
    if rate is None:
        return "undefined"
    if 0 < abs(rate) < 1e-9:
        return f"{100 * rate:.1g}%"
    gap = min(abs(rate), abs(1 - rate))
    decimals = max(1, -1 - math.floor(math.log10(gap))) if 0 < gap < 1e-3 else 1
    return fixed(100 * rate, decimals).rstrip("0").rstrip(".") + "%"


def cell(value: object) -> str:
    """Any result value, as short text."""
    if value is None or (isinstance(value, float | np.floating) and math.isnan(value)):
        return "undefined"
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, int | np.integer) and not isinstance(value, np.timedelta64):
        return f"{value:,}"
    if isinstance(value, float | np.floating):
        size = abs(float(value))
        return fixed(float(value), 4) if size == 0 or 1e-3 <= size < 1e9 else f"{value:.3g}"
    return str(value)


def number(value: Any) -> str:
    """A cell of a table: empty where there is no value, and the notes say why."""
    return "" if value is None or value != value else cell(value)


def rate(value: float | None) -> str:
    """A cell of a table: a percentage with one decimal, so that a column of them lines up."""
    if value is None or math.isnan(value):
        return ""
    text = percent(value)
    return text if "." in text else text.replace("%", ".0%")


def span(low: Any, high: Any, spell: Callable[[Any], str] = number) -> str:
    """'0.6301 to 0.8326', or nothing."""
    return f"{spell(low)} to {spell(high)}" if number(low) else ""


def with_signs(condition: str) -> str:
    """A condition such as "crp >= 50", as it is typeset."""
    return condition.replace(">=", "\N{GREATER-THAN OR EQUAL TO}").replace(
        "<=", "\N{LESS-THAN OR EQUAL TO}"
    )


def level_text(level: float) -> str:
    """'95%' or '99.95%'."""
    return f"{100 * level:.10g}%"


def ci_title(level: float) -> str:
    """'95% CI'."""
    return f"{level_text(level)} CI"


def p_text(p_value: float | None) -> str:
    """A p-value as it reads in a sentence."""
    if p_value is None:
        return "undefined"
    return "< 1e-300" if p_value < 1e-300 else f"{p_value:.3g}"


def p_value_cell(p_value: float | None) -> str:
    """A p-value as a cell of a table."""
    return number(p_value) and p_text(p_value)
